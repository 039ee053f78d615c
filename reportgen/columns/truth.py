"""Finding the truth: by name, then by values, and last by position. `_RULES` has the order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.columns.labels import (
    are_equivalent,
    could_flag_a_class,
    first_row_is_data,
    flags_field,
    label_field,
    only_candidate,
    overlap,
    unfamiliar_flags,
)
from reportgen.columns.model_columns import Field
from reportgen.columns.patterns import PLACEHOLDER, middles, worded_middles
from reportgen.columns.resemblance import parts_the_classes, ranks_the_truth
from reportgen.columns.sample import ColumnSample
from reportgen.errors import InputError
from reportgen.read.cells.labels import as_ids
from reportgen.read.cells.spelling import is_fraction
from reportgen.read.vocabulary import plain, role_of, words_of
from reportgen.words.messages import listed, message, quoted

# A column whose name suggests one of these roles is not the truth.
_OTHER_ROLES = ("other", "id", "row_number", "fold", "repeat", "count", "weight", "score", "model", "dataset", "pred")
_FEW_CLASSES = 20  # So many distinct values are plausible as classes, without other evidence.
_MOST_CLASSES_PER_PREDICTED_CLASS = 3
_FEWEST_CONTINUOUS_VALUES = 4


@dataclass
class _Search:
    """What the rules choose from."""

    sample: ColumnSample
    preds: Sequence[str]  # the columns that are, or are likely to be, predicted labels
    scores: Sequence[str]  # the columns that --score names

    @cached_property
    def weakly_named(self) -> list[str]:
        """List the columns such as `label` and `class`, whose names a prediction or a feature can have too."""
        named = self.sample.named("weak_truth", in_truth_file=True)
        return [column for column in named if column not in self.preds]

    @cached_property
    def candidates(self) -> list[str]:
        """List the columns that nothing rules out as the truth."""
        sample = self.sample
        columns = [column for column in sample.free(in_truth_file=True) if sample.role(column) not in _OTHER_ROLES]
        return [column for column in columns if column not in self.preds and not sample.is_index(column)]

    @cached_property
    def candidates_like_preds(self) -> list[str]:
        """List the candidates that hold the predictions' classes. Without a header, position decides instead."""
        if not self.sample.table.has_header:
            return []
        return self.with_predicted_classes(self.candidates)

    def with_predicted_classes(self, columns: Sequence[str]) -> list[str]:
        """Keep the columns that hold the predictions' classes."""
        sample = self.sample
        pairs = [(column, pred) for column in columns for pred in self.preds if _classes_fit(sample, column, pred)]
        exact = [(column, pred) for column, pred in pairs if sample.classes(column) == sample.classes(pred)]

        # A 0/1 feature must not win over a truth with one more class, which the model never predicts.
        best_exact = max((_accuracy(sample, column, pred) for column, pred in exact), default=-1.0)
        kept = [
            column for column, pred in pairs if (column, pred) in exact or _accuracy(sample, column, pred) > best_exact
        ]
        return list(dict.fromkeys(kept))


def _classes_fit(sample: ColumnSample, column: str, pred: str) -> bool:
    """Tell whether a column has the classes that are predicted, and not far more."""
    classes = sample.classes(column)
    predicted = sample.classes(pred)
    most_classes = max(_FEW_CLASSES, _MOST_CLASSES_PER_PREDICTED_CLASS * len(predicted))
    return overlap(predicted, classes) and len(classes) <= most_classes


def _accuracy(sample: ColumnSample, truth: str, pred: str) -> float:
    """Return the share of rows in which two columns have the same text, whatever its case."""
    true_texts = as_ids(sample.series(truth)).str.to_lowercase()
    predicted_texts = as_ids(sample.series(pred)).str.to_lowercase()
    is_right = (true_texts == predicted_texts).fill_null(False)
    return float(np.mean(is_right.to_numpy()))


def _with_word(columns: Sequence[str], *roles: str) -> list[str]:
    """Keep the columns that have a word for a role in a longer name, as `actual_churn` does."""
    return [column for column in columns if any(role_of(word) in roles for word in words_of(column))]


def _claim_by_name(sample: ColumnSample, columns: Sequence[str]) -> Field | None:
    """Claim the column that a rule found by its name, if there is any."""
    if not columns:
        return None
    return only_candidate(sample, columns, "truth", "name")


def _claim_by_values(sample: ColumnSample, columns: Sequence[str]) -> Field | None:
    """Claim the column that a rule found by its values, if there is any. Of several, a truth word decides."""
    if not columns:
        return None
    worded = _with_word(columns, "truth", "weak_truth")
    return only_candidate(sample, worded or columns, "truth", "values")


def _truth_name(search: _Search) -> Field | None:
    """`y_true` or `actual`. Of several such columns, those with the predictions' classes come first."""
    named = search.sample.named("truth", in_truth_file=True)
    return _claim_by_name(search.sample, search.with_predicted_classes(named) or named)


def _weak_name_with_predicted_classes(search: _Search) -> Field | None:
    """`label` or `target`, with the same classes as `pred`."""
    return _claim_by_name(search.sample, search.with_predicted_classes(search.weakly_named))


def _name_within_prediction_name(search: _Search) -> Field | None:
    """`Survived` beside `Survived_pred`."""
    sample = search.sample
    predicted = {middle for pred in search.preds for middle in middles(pred, "pred")}
    for column in search.candidates:
        if sample.name(column) in predicted:
            return label_field(sample, column, "name")
    return None


def _weak_name(search: _Search) -> Field | None:
    """`label` beside scores alone, or beside predictions that spell the classes another way.

    A feature can be called `class`, so a column of any name that has the predictions' classes is preferred. But
    labels that are as many as the predicted ones may be their names, and then both columns are candidates.
    """
    sample = search.sample
    like_preds = search.candidates_like_preds
    if not like_preds:
        return _claim_by_name(sample, search.weakly_named)

    predicted_classes = len(sample.classes(search.preds[0]))
    named = [column for column in search.weakly_named if len(sample.classes(column)) == predicted_classes]
    if not named:
        return None
    if are_equivalent(sample, named + like_preds):
        return _claim_by_name(sample, like_preds)  # Take it in the predictions' words.
    return _claim_by_name(sample, named + like_preds)


def _worded_flags(search: _Search) -> Field | None:
    """`true_cat` and `true_dog`, each 0 or 1."""
    sample = search.sample
    families = sample.families(unfamiliar_flags(sample, in_truth_file=True), "truth")
    worded = [pattern for pattern, family in families.items() if pattern.names_role("truth") and len(family) > 1]
    if not worded:
        return None
    largest = max(worded, key=lambda pattern: (len(families[pattern]), len(str(pattern))))
    return flags_field(sample, families[largest], str(largest), "name")


def _flags_named_in_outputs(search: _Search) -> Field | None:
    """`cat` and `dog`, each 0 or 1, beside `cat_pred` or `prob_cat`; or in a truth file, beside `cat` and `dog`."""
    sample = search.sample
    outputs = sample.unfamiliar(in_truth_file=False)
    predicted = {middle for column in outputs for role in ("pred", "score") for middle in worded_middles(column, role)}
    if sample.truth_file:
        predicted.update(outputs)
    predicted = {name.casefold() for name in predicted}

    named = [column for column in sample.free(in_truth_file=True) if sample.name(column).casefold() in predicted]
    flags = [column for column in named if could_flag_a_class(sample, column)]
    if len(flags) < 2:
        return None
    return flags_field(sample, sample.by_name(flags), PLACEHOLDER, "values")


def _truth_file_of_flags(search: _Search) -> Field | None:
    """A truth file of `cat` and `dog`, each 0 or 1, and no other unfamiliar column."""
    sample = search.sample
    if not sample.truth_file:
        return None
    flags = unfamiliar_flags(sample, in_truth_file=True)
    if len(flags) < 2 or flags != sample.unfamiliar(in_truth_file=True):
        return None
    return flags_field(sample, sample.by_name(flags), PLACEHOLDER, "values")


def _predicted_classes(search: _Search) -> Field | None:
    """`species`, with the same classes as `pred`."""
    return _claim_by_values(search.sample, search.candidates_like_preds)


def _scored_classes(search: _Search) -> Field | None:
    """`species`, which holds cat and dog, beside `prob_cat` and `prob_dog`. Half of its classes are enough."""
    sample = search.sample
    scores = filter(sample.has_fractions, sample.unfamiliar(in_truth_file=False))
    scored = {sample.as_class(middle) for column in scores for middle in middles(column, "score")}

    def is_scored(column: str) -> bool:
        classes = sample.classes(column)
        return bool(classes) and len(classes & scored) * 2 >= len(classes)

    return _claim_by_values(sample, list(filter(is_scored, search.candidates)))


def _truth_word_in_name(search: _Search) -> Field | None:
    """`actual_churn`, with a few classes."""
    sample = search.sample
    worded = _with_word(search.candidates, "truth")
    return _claim_by_name(sample, [column for column in worded if 1 < len(sample.classes(column)) <= _FEW_CLASSES])


def _lone_column_of_truth_file(search: _Search) -> Field | None:
    """`Survived` in a truth file: its one unfamiliar column that the other file has too, or its only one."""
    sample = search.sample
    if not sample.truth_file:
        return None
    unfamiliar = sample.unfamiliar(in_truth_file=True)
    other_file = sample.free(in_truth_file=False)
    in_both_files = [column for column in unfamiliar if sample.name(column) in other_file]
    for columns in (in_both_files, unfamiliar):
        if len(columns) == 1:
            return label_field(sample, columns[0], "position")
    return None


def _first_labels_without_header(search: _Search) -> Field | None:
    """Rows such as `cat,dog` or `1,0.83` without a header: the first of one or two columns of labels."""
    sample = search.sample
    if sample.truth_file or sample.table.has_header:
        return None
    unfamiliar = sample.unfamiliar()
    labels = [column for column in unfamiliar if not sample.has_fractions(column)]
    if len(unfamiliar) < 2 or len(labels) not in (1, 2):
        return None
    return label_field(sample, labels[0], "position")


def _two_classes_that_scores_rank(search: _Search) -> Field | None:
    """`Survived` beside `xgb`: the one column of two classes, which probabilities rank.

    Scores rank a feature too, so among other columns its name must help, as `final_label` does, or `churn_flag`
    beside `p_churn`. Classes that a score parts without a mistake were probably made from it.
    """
    sample = search.sample
    if search.preds:
        return None
    fractions = search.scores or list(filter(sample.has_fractions, sample.free(in_truth_file=False)))
    labels = [column for column in search.candidates if not sample.has_fractions(column)]
    has_features = len(labels) > 1 or not all(map(sample.within_unit, fractions))

    found = []
    for column in labels:
        truth = Field.of_labels(column, "values")
        scores = [score for score in fractions if ranks_the_truth(sample, score, truth)]
        if not scores or any(parts_the_classes(sample, score, column) for score in scores):
            continue
        is_alone = not has_features and len(scores) == len(fractions)
        if is_alone or _with_word([column], "weak_truth") or _is_named_in_scores(column, scores):
            found.append(column)
    return _claim_by_values(sample, found)


def _target_named_in_scores(search: _Search) -> Field | None:
    """`target_churn` beside `churn_proba`, however weak the model is, unless a cut of the scores gives it."""
    sample = search.sample
    if search.preds:
        return None
    fractions = search.scores or filter(sample.has_fractions, sample.free(in_truth_file=False))
    probabilities = list(filter(sample.within_unit, fractions))

    found = []
    for column in _with_word(search.candidates, "weak_truth"):
        if len(sample.classes(column)) != 2 or _with_word([column], "pred"):
            continue
        scores = [score for score in probabilities if _is_named_in_scores(column, [score])]
        if scores and not any(parts_the_classes(sample, score, column) for score in scores):
            found.append(column)
    return _claim_by_name(sample, found)


def _is_named_in_scores(column: str, scores: Sequence[str]) -> bool:
    """Tell whether a word of a column's name is what a score is of, as in `p_churn`."""
    scored = {plain(middle) for score in scores for middle in worded_middles(score, "score")}
    return not scored.isdisjoint(map(plain, [column, *words_of(column)]))


# A rule claims the truth and returns it, or returns None to leave it to the next. It refuses a table that it could
# read in two ways.
_RULES: tuple[Callable[[_Search], Field | None], ...] = (
    _truth_name,
    _weak_name_with_predicted_classes,
    _flags_named_in_outputs,
    _name_within_prediction_name,
    _weak_name,
    _worded_flags,
    _truth_file_of_flags,
    _predicted_classes,
    _scored_classes,
    _truth_word_in_name,
    _lone_column_of_truth_file,
    _first_labels_without_header,
    _two_classes_that_scores_rank,
    _target_named_in_scores,
)


def find_truth(sample: ColumnSample, preds: Sequence[str], scores: Sequence[str]) -> Field:
    """Claim the truth's columns. `preds` are known or likely to be predicted labels, and `scores` were given."""
    search = _Search(sample, preds, scores)
    for rule in _RULES:
        if truth := rule(search):
            return truth
    raise _no_truth_error(sample, has_output=bool(preds or scores or sample.named("score")))


def _no_truth_error(sample: ColumnSample, has_output: bool) -> InputError:
    """Make the error for a table in which no rule finds the truth."""
    table = sample.table
    headings = [heading for row in (table.columns, *table.titles) for heading in row]
    words = {plain(word) for heading in headings for word in heading.split()}
    if {"precision", "recall"} <= words:
        return table.error(message("columns.finished_metrics"))

    columns = listed(map(sample.name, table.columns), most=12)
    if len(table.columns) == 1 and not sample.truth_file:
        return table.error(message("columns.only_one_column", column=columns))
    if first_row_is_data(sample):
        return table.error(message("columns.first_row_is_data"))
    if table.details["format"] == "json" and all(_holds_lists_of_lists(sample, column) for column in table.columns):
        return table.error(message("columns.nameless_rows", columns=columns))
    key = "columns.no_truth_beside_output" if has_output else "columns.no_truth"
    return table.error(message(key, columns=columns))


def _holds_lists_of_lists(sample: ColumnSample, column: str) -> bool:
    """Tell whether each cell is a whole table, which the reader of JSON keeps as text."""
    cells = sample.series(column)
    return cells.dtype == pl.String and bool(cells.str.starts_with("[[").all())


def check_is_not_regression(sample: ColumnSample, truth: Field) -> None:
    """Refuse a truth of continuous numbers, or of a share for each class."""
    if truth.kind == "flags" or not sample.has_fractions(truth.column):
        return
    name = quoted(sample.name(truth.column))
    vectors = sample.vectors(truth.column)
    if vectors is not None and not ((vectors < 0) | (vectors > 1)).any():
        raise sample.table.error(message("columns.soft_labels", column=name))

    values = sample.labels(truth.column)
    seldom_repeat = len(values) >= _FEWEST_CONTINUOUS_VALUES and len(values) * 2 > sample.rows
    if len(values) > _FEW_CLASSES or seldom_repeat:
        example = max(sorted(values), key=is_fraction)
        key = "columns.regression_or_soft_labels" if sample.within_unit(truth.column) else "columns.regression"
        raise sample.table.error(message(key, column=name, example=quoted(example)))
