"""Finding the predicted labels. They come by model: by the part of their names that differs, or "" for the only one."""

from collections.abc import Iterable
from itertools import combinations, pairwise

from reportgen.columns.labels import are_equivalent, flags_field, holds_scores, is_text, label_field, one_of, overlap
from reportgen.columns.model_columns import Field
from reportgen.columns.resemblance import LIKE_A_MODEL, agreement, are_words, mostly_classes
from reportgen.columns.sample import Sample
from reportgen.read.cells.labels import is_list
from reportgen.read.cells.spelling import loose
from reportgen.read.vocabulary import plain
from reportgen.words.messages import listed, quoted, tr

_MOST_TRIED = 60


def _label_before_score(sample: Sample) -> list[str]:
    """Find `label` and then `score`, the confidence in it, as PyCaret 2 and Hugging Face pipelines add them."""
    free = sample.free(in_truth_file=False)
    for label, score in pairwise(free):
        if (plain(label), plain(score)) == ("label", "score") and sample.has_fractions(score):
            classes = sample.classes(label)
            has_truth = any(sample.classes(column) == classes for column in free if column != label)
            if has_truth and sample.could_be_confidence(score, len(classes)):
                return [label]
    return []


def likely_preds(sample: Sample) -> list[str]:
    """List the columns that are likely to be predictions, before the truth is known."""
    named = sample.named("pred", in_truth_file=False) or next(iter(sample.worded_families("pred")), {}).values()
    return [column for column in named if not sample.has_fractions(column)] or _label_before_score(sample)


def _pred_flags(sample: Sample, truth: Field) -> Field | None:
    flags = [c for c in sample.unfamiliar(in_truth_file=False) if not sample.is_vector(c) and sample.is_flags(c)]
    for pattern, family in sample.families(flags, "pred").items():
        is_bare = str(pattern) == "{class}"
        shared = set(sample.class_names(family)).intersection(truth.classes)
        if (is_bare or pattern.names_role("pred")) and len(family) > 1 and len(shared) * 2 > len(truth.classes):
            if is_bare and sample.table.has_header:
                family = {middle: c for middle, c in family.items() if sample.spelling.name(middle) in truth.classes}
            return flags_field(sample, family, str(pattern), "name")
    return None


def twin_of(sample: Sample, truth: Field) -> str | None:
    """With a truth file, find the other file's column of the truth's name, which is the model's output."""
    if not sample.truth_file or len(truth.columns) > 1:
        return None
    return next((c for c in sample.free(in_truth_file=False) if plain(c) == plain(sample.name(truth.column))), None)


def _is_copy(sample: Sample, column: str, truth: Field) -> bool:
    """Tell whether a column only repeats the truth. With a confidence beside it, it is a model without a mistake."""
    classes = len(sample.classes(column))
    has_confidence = any(sample.could_be_confidence(score, classes) for score in sample.named("score"))
    return not has_confidence and are_equivalent(sample, [column, truth.column])


def _fits(sample: Sample, column: str, classes: set[str]) -> bool:
    return overlap(sample.classes(column), classes) or (
        is_text(sample, column) and mostly_classes(sample, column, classes)
    )


def find_preds(sample: Sample, truth: Field) -> dict[str, Field]:
    """Claim the columns whose names say that they are predictions."""
    classes = sample.classes(truth.column) if truth.kind == "label" else set()

    def usable(columns: Iterable[str]) -> list[str]:
        filled = [column for column in columns if sample.labels(column) or is_list(sample.series(column))]
        return [column for column in filled if not holds_scores(sample, column, classes)]

    def fitting(columns: Iterable[str]) -> list[str]:
        return [c for c in usable(columns) if truth.holds_sets or _fits(sample, c, classes)]

    def distinct(columns: list[str]) -> bool:
        return not any(are_equivalent(sample, pair) for pair in combinations(columns[:50], 2))

    if truth.kind == "flags" and (flags := _pred_flags(sample, truth)):
        return {"": flags}
    named = usable(sample.named("pred", in_truth_file=False))
    for family in sample.worded_families("pred", widely=True) if named and not truth.holds_sets else ():
        found = fitting(family.values())
        are_classes = any(loose(sample.spelling.name(middle)) in classes for middle in family)
        if set(named) < set(found) and not are_classes and distinct(found):
            return {middle: label_field(sample, c, "name") for middle, c in family.items() if c in found}
    if named:
        return {"": one_of(sample, fitting(named) or named, "pred", "name")}
    for family in sample.worded_families("pred"):
        found = fitting(family.values()) or usable(c for middle, c in family.items() if middle == sample.target)
        are_classes = any(loose(sample.spelling.name(middle)) in classes for middle in family)
        if found and not are_classes and not sample.sum_to_one(filter(sample.is_numeric, found)):
            return {middle: label_field(sample, c, "name") for middle, c in family.items() if c in found}
    twin = twin_of(sample, truth)
    if twin and sample.role(twin) == "truth" and sample.named("score", in_truth_file=False):
        sample.claim([twin])  # a copy of the truth beside the scores
    elif twin and usable([twin]):
        return {"": label_field(sample, twin, "name")}
    # `label` is the prediction beside `groundtruth`, beside a truth that was named, and before its confidence.
    weak = sample.named("weak_truth", in_truth_file=False)
    if not sample.truth_file and sample.role(truth.column) != "truth":
        is_clear = truth.found_by != "name" or sample.role(truth.column) is None or bool(sample.named("score"))
        weak = [column for column in weak if is_clear and plain(column) == "label"]
    called_label = [column for column in usable(weak) if plain(column) == "label"]
    beside = fitting(weak) or [column for column in called_label if len(sample.classes(column)) <= len(classes)]
    if not beside or (not sample.truth_file and _is_copy(sample, beside[0], truth)):
        return {}
    return {"": one_of(sample, beside, "pred", "values")}


def preds_behind_confidence(sample: Sample, truth: Field, scores: Field) -> dict[str, Field]:
    """Claim the labels, whatever their column is called, that a lone score which is never under 1/K belongs to."""
    classes = sample.classes(truth.column) if truth.kind == "label" else set()
    if scores.kind != "score" or scores.classes or not sample.could_be_confidence(scores.column, len(classes)):
        return {}
    free = [*sample.unfamiliar(in_truth_file=False), *sample.named("weak_truth", in_truth_file=False)]
    found = [column for column in free if overlap(sample.classes(column), classes)]
    if found and truth.found_by == "name" and sample.role(truth.column) != "truth":
        raise sample.table.error(
            tr(
                "{column} looks like confidence in a prediction, but which of {names} is that? Give {option:truth} "
                "and {option:pred}.",
                column=quoted(scores.column),
                names=listed([*truth.columns, *found]),
            ),
        )
    return {"": one_of(sample, found, "pred", "values")} if found else {}


def _among_others(sample: Sample, truth: Field, fitting: list[str], unfamiliar: int) -> list[str]:
    """Keep the columns that are models, in a table that has other things too."""
    if truth.holds_sets:
        return fitting
    if are_words(sample.classes(truth.column)):
        are_copies = all(are_equivalent(sample, [column, truth.column]) for column in fitting)
        return [] if are_copies else fitting
    kappas = {column: agreement(sample, column, truth.column) for column in fitting[:_MOST_TRIED]}
    if max(kappas.values(), default=0) < LIKE_A_MODEL:
        return []
    return (
        fitting if len(fitting) * 2 >= unfamiliar and len(fitting) <= _MOST_TRIED else list(filter(kappas.get, kappas))
    )


def remaining_preds(sample: Sample, truth: Field, has_scores: bool) -> dict[str, Field]:
    """Claim the columns with unfamiliar names that hold the truth's classes, unless they could well be features."""
    rest = sample.unfamiliar(in_truth_file=False)
    if has_scores and sample.table.has_header:
        return {}
    if truth.holds_sets:
        fitting = [column for column in rest if is_list(sample.series(column)) and not sample.has_fractions(column)]
    else:
        classes = sample.classes(truth.column)
        is_alone = len(rest) == 1 and (bool(sample.truth_file) or not sample.table.has_header)
        fitting = [column for column in rest if is_alone or _fits(sample, column, classes)]
        fitting = [column for column in fitting if not holds_scores(sample, column, classes)]
    if len(fitting) < len(rest) and not (len(fitting) == 1 and is_text(sample, fitting[0])):
        fitting = _among_others(sample, truth, fitting, len(rest))
    return {c: label_field(sample, c, "values" if sample.table.has_header else "position") for c in fitting}
