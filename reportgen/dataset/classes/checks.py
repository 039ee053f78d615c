"""Refuses labels that look like something else: scores, ids, another coding of the classes, or sets."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.columns.label_sets import likely_separator, one_or_several
from reportgen.dataset.classes.aliases import resolved
from reportgen.dataset.classes.labels_seen import MOST_NAMED_IN_NOTE
from reportgen.dataset.profile import Profile
from reportgen.dataset.reading.cells import MOST_CLASSES_SPELT_OUT
from reportgen.findings.finding import Finding
from reportgen.findings.of_cells import SoftLabels
from reportgen.read.cells.spelling import as_number, is_fraction, natural_order
from reportgen.read.vocabulary import are_opposites
from reportgen.words.messages import joined, listed, message, names_remedy, option, quoted, repeated_option

# A column may hold ids if it has more different labels than this, and than this share of the rows.
_IDS_ABOVE_COUNT = 50
_IDS_ABOVE_SHARE = 0.9
_ROWS_PER_CLASS_TO_SEE_RECODING = 10
_EXAMPLES = 3
_EXAMPLES_OF_EACH_SIDE = 4


def check_soft_labels(profile: Profile) -> list[Finding]:
    """Refuse a truth with values between 0 and 1, or warn if the model predicts them too."""
    fractions = natural_order(filter(is_fraction, profile.truth))
    is_within_unit = all(number is not None and 0 <= number <= 1 for number in map(as_number, profile.truth))
    if not fractions or not is_within_unit:
        return []
    outputs = {*(profile.pred or ()), *profile.model.score_classes}
    if outputs.isdisjoint(fractions):
        raise profile.error(message("dataset.soft_labels", labels=listed(fractions, _EXAMPLES)))
    return [SoftLabels(classes=fractions[:MOST_NAMED_IN_NOTE])]


def check_labels(profile: Profile, aliases: Mapping[str, str], *, has_sets: bool, is_task_given: bool) -> None:
    """Refuse a model's labels if they look like something else. Some doubts are settled by giving the task."""
    labels = _ModelLabels(
        profile=profile,
        truth=set(resolved(profile.truth, aliases)),
        pred=set(resolved(profile.pred or (), aliases)),
    )
    labels.refuse_scores()
    if not has_sets and profile.scores is None:
        labels.refuse_ids()
    labels.refuse_disjoint()
    if not has_sets and not is_task_given:
        labels.refuse_two_codings()
        labels.refuse_unsplit_sets()


@dataclass(frozen=True, kw_only=True)
class _ModelLabels:
    """The classes in one model's truth and in its predictions, with a method for each check."""

    profile: Profile
    truth: set[str]
    pred: set[str]

    def refuse_scores(self) -> None:
        """Refuse predictions with fractions, where the truth has none."""
        fractions = list(filter(is_fraction, self.pred))
        if fractions and not any(map(is_fraction, self.truth)):
            raise self.profile.error(message("dataset.predictions_are_scores", example=quoted(min(fractions))))

    def refuse_ids(self) -> None:
        """Refuse a truth or predictions in which nearly every row has a label of its own."""
        if self._look_like_ids(self.truth):
            raise self.profile.error(_ids_problem("truth", self.truth))
        if self._look_like_ids(self.pred):
            remedy = message("dataset.if_own_words", flags=self._classes_option())
            raise self.profile.error(joined(_ids_problem("pred", self.pred), remedy))

    def refuse_disjoint(self) -> None:
        """Refuse predictions that share no label with the truth, unless they are just its opposite, as no to yes."""
        if not self.truth or not self.pred or self.truth & self.pred:
            return
        labels = self.truth | self.pred
        if len(labels) > 2 or not are_opposites(labels):
            raise self.profile.error(message("dataset.no_shared_label", **self._examples(), remedy=names_remedy()))

    def refuse_two_codings(self) -> None:
        """Refuse classes that are numbered in two ways, if there are rows enough to tell."""
        has_rows_enough = self.profile.rows >= _ROWS_PER_CLASS_TO_SEE_RECODING * len(self.truth)
        if has_rows_enough and _are_two_codings(self.truth, self.pred):
            raise self.profile.error(message("dataset.two_codings", **self._examples()))

    def refuse_unsplit_sets(self) -> None:
        """Refuse labels that could each be several, with a separator between them."""
        labels = self.truth | self.pred
        separator, _ = likely_separator(labels)
        if not separator:
            return
        problem = one_or_several(labels, separator)
        separator_in_truth, _ = likely_separator(self.truth)
        if not separator_in_truth:
            problem = joined(problem, message("dataset.if_no_valid_answer", flags=self._classes_option()))
        raise self.profile.error(problem)

    def _look_like_ids(self, labels: set[str]) -> bool:
        """Tell whether the labels are nearly as many as the rows, and most are not on the other side."""
        are_many = len(labels) > max(_IDS_ABOVE_COUNT, _IDS_ABOVE_SHARE * self.profile.rows)
        return are_many and len(self.truth & self.pred) * 2 < len(labels)

    def _examples(self) -> dict[str, str]:
        """Quote the first labels of each side, for a message."""
        return {
            "truth": listed(natural_order(self.truth), _EXAMPLES_OF_EACH_SIDE),
            "pred": listed(natural_order(self.pred), _EXAMPLES_OF_EACH_SIDE),
        }

    def _classes_option(self) -> str:
        """Spell --classes, with the truth's classes if they are few."""
        if len(self.truth) > MOST_CLASSES_SPELT_OUT:
            return option("classes")
        return repeated_option("classes", natural_order(self.truth))


def _ids_problem(role: str, labels: set[str]) -> str:
    return message("dataset.labels_are_ids", labels=listed(natural_order(labels), _EXAMPLES), flag=option(role))


def _are_two_codings(truth: set[str], pred: set[str]) -> bool:
    """Tell whether numbered classes were shifted, as 1 and 2 against 0 and 1. Of two classes, any other pair counts."""
    if len(truth) != len(pred) or truth == pred:
        return False
    shifts = set()
    for true_label, predicted_label in zip(natural_order(truth), natural_order(pred), strict=True):
        true_number = as_number(true_label)
        predicted_number = as_number(predicted_label)
        if true_number is None or predicted_number is None:
            return False
        shifts.add(true_number - predicted_number)
    return len(truth) == 2 or len(shifts) == 1
