"""Finding the truth: by name, and then by values."""

from collections.abc import Sequence

import numpy as np

from reportgen.columns.labels import are_equivalent, flags_field, label_field, one_of, overlap
from reportgen.columns.model_columns import Field
from reportgen.columns.patterns import patterns
from reportgen.columns.sample import Sample
from reportgen.errors import InputError
from reportgen.read.cells.labels import as_ids
from reportgen.read.cells.spelling import is_fraction, loose
from reportgen.read.vocabulary import plain, role_of, words_of
from reportgen.words.messages import listed, names_remedy, quoted, tr

_NOT_LABELS = ("other", "id", "row_number", "fold", "repeat", "count", "weight", "score", "model", "dataset", "pred")


def _agreement(sample: Sample, one: str, other: str) -> float:
    left, right = (as_ids(sample.series(column)).str.to_lowercase() for column in (one, other))
    return float(np.mean((left == right).fill_null(False).to_numpy()))


def _sharing_classes(sample: Sample, candidates: Sequence[str], preds: Sequence[str]) -> list[str]:
    """Keep the candidates that hold the predictions' classes."""
    classes = sample.classes
    pairs = [(c, p) for c in candidates for p in preds if overlap(classes(p), classes(c))]
    pairs = [(c, p) for c, p in pairs if len(classes(c)) <= max(20, 3 * len(classes(p)))]
    exact = [(c, p) for c, p in pairs if classes(c) == classes(p)]
    # A 0/1 feature must not win over a truth with one more class, which the model never predicts.
    best = max((_agreement(sample, *pair) for pair in exact), default=-1.0)
    return list(dict.fromkeys(c for c, p in pairs if (c, p) in exact or _agreement(sample, c, p) > best))


def _sharing_scored_classes(sample: Sample, candidates: Sequence[str]) -> list[str]:
    """Keep the candidates whose labels turn up in the names of score columns."""
    numeric = filter(sample.has_fractions, sample.unfamiliar(in_truth_file=False))
    scored = {loose(sample.spelling.name(middle)) for column in numeric for _, middle in patterns(column, "score")}
    return [c for c in candidates if 0 < len(sample.classes(c)) <= 2 * len(sample.classes(c) & scored)]


def _truth_flags(sample: Sample) -> Field | None:
    """Find 0/1 columns: with a truth word in their names, or bare beside predictions of the same names."""
    unfamiliar = sample.unfamiliar(in_truth_file=True)
    flags = [column for column in unfamiliar if not sample.is_vector(column) and sample.is_flags(column)]
    if len(flags) < 2:
        return None
    families = sample.families(flags, "truth")
    worded = [pattern for pattern in families if pattern.names_role("truth") and len(families[pattern]) > 1]
    if best := max(worded, key=lambda pattern: (len(families[pattern]), len(str(pattern))), default=None):
        return flags_field(sample, families[best], str(best), "name")
    predicted = {
        middle
        for column in sample.unfamiliar(in_truth_file=False)
        for pattern, middle in patterns(column, "score")
        if pattern.names_role("score") or (sample.truth_file and middle == column)
    }
    bare = {sample.name(column): column for column in flags if sample.name(column) in predicted}
    if len(bare) < 2 and sample.truth_file and flags == unfamiliar:
        bare = {sample.name(column): column for column in flags}
    return flags_field(sample, bare, "{class}", "values") if len(bare) > 1 else None


def _by_position(sample: Sample) -> str | None:
    """Pick a truth file's one column, or the one that the other file has too; without a header, the first labels."""
    rest = sample.unfamiliar(in_truth_file=True)
    if sample.truth_file:
        twins = [column for column in rest if sample.name(column) in sample.free(in_truth_file=False)]
        return next((columns[0] for columns in (twins, rest) if len(columns) == 1), None)
    labels = [column for column in rest if not sample.has_fractions(column)]
    return labels[0] if not sample.table.has_header and len(labels) in (1, 2) and len(rest) > 1 else None


def _with_word(columns: Sequence[str], *roles: str) -> list[str]:
    """Keep the columns that have a word for a role in a longer name, as `actual_churn` does."""
    return [column for column in columns if any(role_of(word) in roles for word in words_of(column))]


def _no_truth(sample: Sample) -> InputError:
    table = sample.table
    columns = listed(map(sample.name, table.columns), 12)
    above = {plain(cell) for row in (table.columns, *table.titles) for name in row for cell in name.split()}
    if {"precision", "recall"} <= above:
        return table.error(
            tr(
                "this is a table of finished metrics, which has lost the counts behind them. Give a row for each "
                "example, or the confusion matrix.",
            ),
        )
    if len(table.columns) == 1 and not sample.truth_file:
        return table.error(
            tr(
                "there is one column, {columns}. If it holds predictions, give the truth with {option:truth_file}. "
                "If it is several, give {option:delimiter}. A confusion matrix needs the same classes on both axes.",
                columns=columns,
            ),
        )
    return table.error(
        tr(
            "cannot tell which column holds the true labels; there are {columns}. Name it with {option:truth}, "
            "and the model's output with {option:pred} or {option:score}; or give {option:truth_file}.",
            columns=columns,
        ),
    )


def check_is_no_matrix(sample: Sample) -> None:
    """Refuse a square of counts whose rows and columns name different things. It would pass for a few examples."""
    first, *others = sample.table.columns
    if not 1 < len(sample.series(first)) == len(others) or not sample.is_unique(first) or sample.is_numeric(first):
        return
    are_counts = all(sample.is_numeric(c) and not sample.has_fractions(c) for c in others)
    if are_counts and sample.stacked(others).max(initial=0) > len(others):
        raise sample.table.error(
            tr(
                "this looks like a confusion matrix, but its rows are {series} and its columns {others}. Give both "
                "the same names, or {remedy}.",
                series=listed(sample.series(first)),
                others=listed(others),
                remedy=names_remedy(),
            ),
        )


def find_truth(sample: Sample, preds: Sequence[str]) -> Field:
    """Claim the truth's columns. `preds` are those that are, or are likely to be, predicted labels."""
    strong = sample.named("truth", in_truth_file=True)
    weak = [column for column in sample.named("weak_truth", in_truth_file=True) if column not in preds]
    if named := _sharing_classes(sample, strong, preds) or strong or _sharing_classes(sample, weak, preds):
        return one_of(sample, named, "truth", "name")
    others = [c for c in sample.free(in_truth_file=True) if sample.role(c) not in _NOT_LABELS and c not in preds]
    others = [column for column in others if not sample.is_index(column)]
    predicted = {middle for column in preds for _, middle in patterns(column, "pred")}  # as in `Survived_pred`
    if named := [column for column in others if sample.name(column) in predicted]:
        return label_field(sample, named[0], "name")
    sharing = _sharing_classes(sample, others, preds) if sample.table.has_header else []
    # A feature can be called `class`. But labels that are as many as the predicted ones may be their names.
    if weak := [c for c in weak if not sharing or len(sample.classes(c)) == len(sample.classes(preds[0]))]:
        is_recoded = bool(sharing) and are_equivalent(sample, weak + sharing)  # Take it in the predictions' words.
        return one_of(sample, sharing if is_recoded else weak + sharing, "truth", "name")
    if flags := _truth_flags(sample):
        return flags
    if sharing := sharing or _sharing_scored_classes(sample, others):
        return one_of(sample, _with_word(sharing, "truth", "weak_truth") or sharing, "truth", "values")
    if worded := [c for c in _with_word(others, "truth") if 1 < len(sample.classes(c)) <= 20]:
        return one_of(sample, worded, "truth", "name")
    if column := _by_position(sample):
        return label_field(sample, column, "position")
    raise _no_truth(sample)


def check_is_not_regression(sample: Sample, truth: Field) -> None:
    """Refuse a truth of continuous numbers, or of a share for each class."""
    if truth.kind == "flags" or not sample.has_fractions(truth.column):
        return
    name, values, vectors = quoted(sample.name(truth.column)), sample.labels(truth.column), sample.vectors(truth.column)
    if vectors is not None and not ((vectors < 0) | (vectors > 1)).any():
        raise sample.table.error(
            tr("the truth column {name} holds soft labels. Give each row's likeliest class instead.", name=name),
        )
    if len(values) > 20 or (len(values) > 3 and len(values) * 2 > len(sample.series(truth.column))):
        example = quoted(max(sorted(values), key=is_fraction))
        rounding = tr("If they are soft labels, round them to 0 or 1. ") if sample.within_unit(truth.column) else ""
        raise sample.table.error(
            tr(
                "the truth column {name} holds continuous numbers, such as {example}. That is regression data, and "
                "reportgen judges classifiers. {rounding}If the labels are in another column, give {option:truth}.",
                name=name,
                example=example,
                rounding=rounding,
            ),
        )
