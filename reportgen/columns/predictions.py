"""Finding the predicted labels by their columns' names. `_RULES` has the order.

Where names do not help, `unnamed_predictions.py` goes by the values, once the scores are known.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from reportgen.columns.labels import (
    are_equivalent,
    flags_field,
    holds_scores,
    label_field,
    only_candidate,
    unfamiliar_flags,
)
from reportgen.columns.model_columns import ONLY_MODEL, Field, FieldsByModel
from reportgen.columns.patterns import Family
from reportgen.columns.resemblance import fits_classes
from reportgen.columns.responses import mostly_answers
from reportgen.columns.sample import ColumnSample
from reportgen.options.reading import ReadingOptions
from reportgen.read.cells.labels import is_list
from reportgen.read.vocabulary import plain

_MOST_COMPARED = 50  # columns that are compared in pairs


def likely_preds(sample: ColumnSample) -> list[str]:
    """List the columns that are likely to be predictions, before the truth is known."""
    named = sample.named("pred", in_truth_file=False)
    if not named:
        families = sample.worded_families("pred")
        named = list(families[0].values()) if families else []
    labels = [column for column in named if not sample.has_fractions(column)]
    return labels or _label_before_score(sample)


def _label_before_score(sample: ColumnSample) -> list[str]:
    """Find `label` and then `score`, the confidence in it, as PyCaret 2 and Hugging Face pipelines add them."""
    free = sample.free(in_truth_file=False)
    for label, score in pairwise(free):
        if plain(label) != "label" or plain(score) != "score" or not sample.has_fractions(score):
            continue
        classes = sample.classes(label)
        has_truth = any(sample.classes(column) == classes for column in free if column != label)
        if has_truth and sample.could_be_confidence(score, len(classes)):
            return [label]
    return []


def namesake_of_truth(sample: ColumnSample, truth: Field) -> str | None:
    """With a truth file, find the other file's column of the truth's name, which is the model's output."""
    if not sample.truth_file or len(truth.columns) > 1:
        return None
    truth_name = plain(sample.name(truth.column))
    for column in sample.free(in_truth_file=False):
        if plain(column) == truth_name:
            return column
    return None


@dataclass
class _Search:
    """What the rules choose from, and the tests that they share."""

    sample: ColumnSample
    truth: Field
    reading: ReadingOptions

    @cached_property
    def classes(self) -> set[str]:
        """Return the truth's classes; none if it holds sets."""
        return self.sample.classes(self.truth.column) if self.truth.kind == "label" else set()

    @cached_property
    def named(self) -> list[str]:
        """List the columns of labels whose whole name says that they are predictions."""
        return self.with_labels(self.sample.named("pred", in_truth_file=False))

    def with_labels(self, columns: Iterable[str]) -> list[str]:
        """Keep the columns that are neither empty nor scores."""
        sample = self.sample
        filled = [column for column in columns if sample.labels(column) or is_list(sample.series(column))]
        return [column for column in filled if not holds_scores(sample, column, self.classes)]

    def with_true_classes(self, columns: Iterable[str]) -> list[str]:
        """Keep the columns of labels that fit the truth's classes. Any do if the truth holds sets."""
        labels = self.with_labels(columns)
        if self.truth.holds_sets:
            return labels
        return [column for column in labels if fits_classes(self.sample, column, self.classes)]

    def names_a_class(self, family: Family) -> bool:
        """Tell whether a family is by class, as `pred_cat` is, and so not by model."""
        return any(self.sample.as_class(middle) in self.classes for middle in family)

    def claim_as_models(self, family: Family, columns: Sequence[str]) -> FieldsByModel:
        """Claim these columns of a family, each as one model's predictions."""
        return {
            middle: label_field(self.sample, column, "name") for middle, column in family.items() if column in columns
        }


def _flags(search: _Search) -> FieldsByModel:
    """`pred_cat` and `pred_dog`, or just `cat` and `dog`, each 0 or 1, beside a truth of such columns."""
    sample = search.sample
    truth = search.truth
    if truth.kind != "flags":
        return {}
    true_classes = set(map(sample.as_class, truth.classes))
    flags = unfamiliar_flags(sample, in_truth_file=False)
    for pattern, family in sample.families(flags, "pred").items():
        shared = true_classes.intersection(map(sample.as_class, sample.class_names(family)))
        has_most_classes = len(family) > 1 and len(shared) * 2 > len(truth.classes)
        if not has_most_classes or not (pattern.is_bare or pattern.names_role("pred")):
            continue
        if pattern.is_bare and sample.table.has_header:
            family = {name: column for name, column in family.items() if sample.spelling.name(name) in truth.classes}
        return {ONLY_MODEL: flags_field(sample, family, str(pattern), "name")}
    return {}


def _family_around_prediction_name(search: _Search) -> FieldsByModel:
    """`pred_final` and `pred_svm`: several models, of which some have a name that would pass alone."""
    sample = search.sample
    if not search.named or search.truth.holds_sets:
        return {}
    for family in sample.worded_families("pred", with_named=True):
        columns = search.with_true_classes(family.values())
        adds_to_named = set(search.named) < set(columns)
        if adds_to_named and not search.names_a_class(family) and _all_differ(sample, columns):
            return search.claim_as_models(family, columns)
    return {}


def _all_differ(sample: ColumnSample, columns: list[str]) -> bool:
    """Tell whether no column says the same as another in other words."""
    pairs = combinations(columns[:_MOST_COMPARED], 2)
    return not any(are_equivalent(sample, pair) for pair in pairs)


def _tags_of_several_models(search: _Search) -> FieldsByModel:
    """`pred` and `pred_crf`, or `bert` and `crf`, among sentences that were gathered from tagged tokens."""
    if not search.sample.table.has_tags or len(search.named) < 2:
        return {}
    return {column: label_field(search.sample, column, "values") for column in search.named}


def _prediction_name(search: _Search) -> FieldsByModel:
    """`y_pred` or `predicted`. Of several such columns, those with the truth's classes come first."""
    if not search.named:
        return {}
    columns = search.with_true_classes(search.named) or search.named
    return {ONLY_MODEL: only_candidate(search.sample, columns, "pred", "name")}


def _family_of_models(search: _Search) -> FieldsByModel:
    """`pred_svm` and `pred_forest`, with the truth's classes; or `churn_pred` beside `churn`, with any labels."""
    sample = search.sample
    for family in sample.worded_families("pred"):
        columns = search.with_true_classes(family.values())
        others = [column for column in family.values() if column not in columns]
        columns += [column for column in others if mostly_answers(sample, column, search.truth, search.reading)]
        if not columns and sample.target in family:
            columns = search.with_labels([family[sample.target]])
        if not columns or search.names_a_class(family):
            continue
        are_probabilities = sample.sum_to_one(filter(sample.is_numeric, columns))
        if not are_probabilities:
            return search.claim_as_models(family, columns)
    return {}


def _same_name_as_in_truth_file(search: _Search) -> FieldsByModel:
    """`Survived`, where the truth file has `Survived` too.

    `y_true` beside scores is a copy of the truth instead. It is set aside, so that no later rule takes it.
    """
    sample = search.sample
    namesake = namesake_of_truth(sample, search.truth)
    if namesake is None:
        return {}
    if sample.role(namesake) == "truth" and sample.named("score", in_truth_file=False):
        sample.claim([namesake])
        return {}
    if not search.with_labels([namesake]):
        return {}
    return {ONLY_MODEL: label_field(sample, namesake, "name")}


def _weak_truth_name(search: _Search) -> FieldsByModel:
    """`label` beside `groundtruth`, beside a truth that was named, or before its confidence."""
    sample = search.sample
    candidates = _weakly_named_candidates(sample, search.truth)
    columns = search.with_true_classes(candidates)
    if not columns:
        called_label = [column for column in search.with_labels(candidates) if plain(column) == "label"]
        columns = [column for column in called_label if len(sample.classes(column)) <= len(search.classes)]
    if not columns:
        return {}
    if not sample.truth_file and _is_copy_of_truth(sample, columns[0], search.truth):
        return {}
    return {ONLY_MODEL: only_candidate(sample, columns, "pred", "values")}


def _weakly_named_candidates(sample: ColumnSample, truth: Field) -> list[str]:
    """List the columns such as `label` and `class` that can be predictions, given how clearly the truth is known."""
    weakly_named = sample.named("weak_truth", in_truth_file=False)
    if sample.truth_file or sample.role(truth.column) == "truth":
        return weakly_named
    truth_rests_on_weak_name = truth.found_by == "name" and sample.role(truth.column) is not None
    if truth_rests_on_weak_name and not sample.named("score"):
        return []
    return [column for column in weakly_named if plain(column) == "label"]


def _is_copy_of_truth(sample: ColumnSample, column: str, truth: Field) -> bool:
    """Tell whether a column only repeats the truth. With a confidence beside it, it is a model without a mistake."""
    classes = len(sample.classes(column))
    has_confidence = any(sample.could_be_confidence(score, classes) for score in sample.named("score"))
    return not has_confidence and are_equivalent(sample, [column, truth.column])


# A rule claims the predictions and returns them, or returns none to leave it to the next. It refuses a table that it
# could read in two ways.
_RULES: tuple[Callable[[_Search], FieldsByModel], ...] = (
    _flags,
    _tags_of_several_models,
    _family_around_prediction_name,
    _prediction_name,
    _family_of_models,
    _same_name_as_in_truth_file,
    _weak_truth_name,
)


def find_preds(sample: ColumnSample, truth: Field, reading: ReadingOptions) -> FieldsByModel:
    """Claim the columns whose names say that they are predictions."""
    search = _Search(sample, truth, reading)
    for rule in _RULES:
        if preds := rule(search):
            return preds
    return {}
