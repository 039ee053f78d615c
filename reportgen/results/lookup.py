"""Finding numbers in a report."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from reportgen.catalogue import METRICS, Name, parse_name
from reportgen.errors import InputError
from reportgen.results.records import Basis, Challenge, Comparison, Estimate, Results
from reportgen.results.saved_study import SavedStudy
from reportgen.tasks import TASKS, Task
from reportgen.words.messages import joined, message, quoted, suggestion

MOST_WORKED_ROWS = 40  # A curve of so few rows keeps every score, for --explain.

_PRECEDENCE = {"wilcoxon": 3, "each_dataset": 3, "folds": 2, "corrected_t": 1}
_SOUND_DECIMALS = 15  # of a number that was taken from 1


def _one_less(share: float | None) -> float | None:
    return None if share is None else round(1 - share, _SOUND_DECIMALS)


class Estimates:
    """The one way to a model's value of a metric. The page, the gates, the changes, the site and Python all ask here.

    A metric has one value, the summary's. Only a view that has to pool the rows asks for another, and it says so.
    A lookup gives None where the report has no such estimate.
    """

    def __init__(self, results: Results) -> None:
        self._results = results
        self._rows = {(e.model, e.metric, e.label, e.by, e.group, e.across): e for e in results.estimates}

    @property
    def averaged(self) -> str | None:
        """Return the column of the data sets, or else of the folds, if there are any."""
        groups = SavedStudy.of(self._results).averaged
        return None if groups is None else groups.by

    def summary(self, model: str, metric: str, label: str | None = None) -> Estimate | None:
        """Find a metric's value: its mean over the data sets or the folds, or else that of all rows.

        Counts and the values of single classes have no mean, unless the summary shows them.
        """
        by = self._results.verdict.by
        mean = None if by is None else self.mean(model, metric, label, by)
        return mean or self.pooled(model, metric, label)

    def mean(self, model: str, metric: str, label: str | None, by: str) -> Estimate | None:
        """Find the mean over the groups of a column. There, a binary task's positive class goes without saying."""
        mean = self.across_groups(model, metric, label, by)
        if mean is None and label == self._results.positive:
            return self.across_groups(model, metric, None, by)
        return mean

    def value(self, model: str, metric: str, label: str | None = None) -> float | None:
        """Return a metric's value; None if it is undefined or absent."""
        estimate = self.summary(model, metric, label)
        return None if estimate is None else estimate.value

    def pooled(self, model: str, metric: str, label: str | None = None) -> Estimate | None:
        """Find the estimate of all rows together. With seeds, it is the mean over them."""
        return self._rows.get((model, metric, label, None, None, None))

    def pooled_value(self, model: str, metric: str, label: str | None = None) -> float | None:
        """Return the value of all rows together; None if it is undefined or absent."""
        estimate = self.pooled(model, metric, label)
        return None if estimate is None else estimate.value

    def in_group(self, model: str, metric: str, label: str | None, by: str, group: str) -> Estimate | None:
        """Find the estimate of one group of the column `by`. There too, the positive class may go without saying."""
        estimate = self._of_groups(model, metric, label, by, group, None)
        if estimate is None and label == self._results.positive:
            return self._of_groups(model, metric, None, by, group, None)
        return estimate

    def across_groups(
        self,
        model: str,
        metric: str,
        label: str | None,
        by: str,
        average: Literal["mean", "harmonic"] = "mean",
    ) -> Estimate | None:
        """Find the mean over the groups of a column. The harmonic one is the F of mean precision and mean recall."""
        return self._of_groups(model, metric, label, by, None, average)

    def _of_groups(
        self,
        model: str,
        metric: str,
        label: str | None,
        by: str,
        group: str | None,
        across: Literal["mean", "harmonic"] | None,
    ) -> Estimate | None:
        """Find an estimate of a column's groups. One that was not saved follows from its complement, if that was."""
        saved = self._rows.get((model, metric, label, by, group, across))
        complement_of = METRICS[metric].complement_of if metric in METRICS else None
        if saved is not None or complement_of is None:
            return saved
        other = self._rows.get((model, complement_of, label, by, group, across))
        if other is None:
            return None
        value, low, high = map(_one_less, (other.value, other.high, other.low))
        return replace(other, metric=metric, value=value, low=low, high=high)

    def basis(self, estimate: Estimate) -> Basis | None:
        """Tell whether an estimate is a mean or is pooled; None where it could not be the other."""
        if self.averaged is None or estimate.group is not None:
            return None
        return "pooled" if estimate.by is None else "mean"

    def require(self, model: str, metric: str, label: str | None, *, pooled: bool = False) -> Estimate:
        """Return the summary's estimate, or the pooled one. Raise an error that says why, if there is none."""
        results = self._results
        if model not in results.models:
            raise InputError(
                message("results.no_such_model", model=quoted(model), choices=suggestion(model, results.models))
            )
        find = self.pooled if pooled else self.summary
        estimate = find(model, metric, label)
        if estimate is None:
            reason = why_absent(metric, label, TASKS[results.task], results.classes)
            raise InputError(message("results.of_model", model=quoted(model), reason=reason))
        return estimate


def precedence(comparison: Comparison) -> int:
    """Rank the tests of one pair: that over data sets decides, else that over folds."""
    return _PRECEDENCE.get(comparison.test, 0)


def deciding_comparison(of_metric: Iterable[Comparison], one: str, other: str) -> Comparison | None:
    """Pick, of one metric's comparisons, the test that decides for this pair."""
    tests = [comparison for comparison in of_metric if {comparison.a, comparison.b} == {one, other}]
    return max(tests, key=precedence, default=None)


def deciding_first(challenges: Iterable[Challenge]) -> list[Challenge]:
    """Sort challenges so that the one which decides comes first: any that is promoted, else any that is unsure."""
    return sorted(challenges, key=lambda challenge: ("promote", "unsure", "keep").index(challenge.decision))


def _why_not_of_class(metric: str, label: str | None, task: Task, classes: Sequence[str]) -> str | None:
    """Say what is wrong with the class that was named with a metric, or with naming none."""
    name = parse_name(metric)
    is_per_class = name.metric.per_class and not name.average
    if label is not None and label not in classes:
        return message("results.no_such_class", label=quoted(label), choices=suggestion(label, classes))
    if label is not None and not is_per_class:
        return message("results.not_per_class", metric=metric, label=label)
    if label is None and is_per_class and task.has_spans:
        sentence = "entities.name_type" if name.metric.averages else "entities.name_type_alone"
        return message(sentence, metric=metric, label=classes[0])
    if label is None and is_per_class and not task.has_positive_class:
        sentence = "results.name_class_or_average" if name.metric.averages else "results.name_class"
        return message(sentence, task=task.name, metric=metric, label=classes[0])
    return None


def _how_to_get(name: Name) -> list[str]:
    """List the sentences that say what would bring a metric."""
    if name.base == "f" and name.parameter != 1:
        return [message("results.needs_beta", beta=name.parameter_text)]
    if name.base == "accuracy_majority":
        return [message("results.needs_samples")]
    if name.base == "cost":
        return [message("results.needs_costs")]
    sentences = []
    if name.metric.need != "truth":
        sentences.append(message(f"results.needs_{name.metric.need}"))
    if name.base == "value@top":
        sentences.append(message("results.needs_value"))
    elif name.metric.on_request or name.parameter not in (None, 1):
        sentences.append(message("results.needs_request"))
    return sentences


def _why_of_other_task(name: Name, task: Task, class_count: int) -> str | None:
    """Say that no output of a model would bring a metric, since it is for another kind of task; else None."""
    metric = str(name)
    if task.has_one_label and (name.metric.label_sets_only or name.average == "samples"):
        return message("results.label_sets_only", metric=metric)
    if task.has_positive_class and name.average and name.metric.need == "scores":
        return message("results.no_average_of_areas", metric=metric, area=name.base)
    if name.average in ("ovo", "ovo_harmonic") and not task.has_rival_scores:
        return message("results.multiclass_only", metric=metric, least=3)
    least_classes = name.metric.least_classes
    if least_classes and not (task.has_rival_scores and class_count >= least_classes):
        return message("results.multiclass_only", metric=metric, least=least_classes)
    return None


def why_absent(metric: str, label: str | None, task: Task, classes: Sequence[str]) -> str:
    """Say why a known metric has no estimate, and what would bring it."""
    if reason := _why_not_of_class(metric, label, task, classes):
        return reason
    name = parse_name(metric)
    if task.has_spans and name.base == "cost":
        return message("entities.no_cost")
    if name.metric.is_of_abstaining and not task.has_metric(name.metric):
        return message("results.one_label_only", metric=metric)
    if name.metric.one_label_only and task.has_label_sets:
        return message("results.not_for_label_sets", metric=metric)
    if not task.has_metric(name.metric):
        return message("entities.no_negatives" if task.has_spans else "results.binary_only", metric=metric)
    if reason := _why_of_other_task(name, task, len(classes)):
        return reason
    remedies = _how_to_get(name)
    if task.has_spans and name.metric.need == "scores":
        remedies = [message("entities.needs_scores")]
    if task.has_label_sets and (name.base == "accuracy" or name.average == "samples"):
        remedies.append(message("results.not_from_label_counts"))
    return joined(message("results.absent", task=task.name, metric=metric), *remedies)
