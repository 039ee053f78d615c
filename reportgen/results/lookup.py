"""Finding numbers in a report."""

from collections.abc import Iterable
from typing import Literal

from reportgen.catalogue import parse_name
from reportgen.errors import InputError, option, quoted, suggestion
from reportgen.results.records import Comparison, Estimate, Results
from reportgen.tasks import TASKS, Task

MOST_WORKED_ROWS = 40  # A curve of so few rows keeps every score, for --explain.
_MOST_PLACES = 15  # that a float holds


class Estimates:
    """The one way to a model's value of a metric. The page, the gates, the changes, the site and Python all ask here.

    A metric has several estimates where there are folds or data sets, so each caller says which it means.
    A lookup gives None where the report has no such estimate.
    """

    def __init__(self, results: Results) -> None:
        self._results = results
        self._rows = {(e.model, e.metric, e.label, e.by, e.group, e.across): e for e in results.estimates}

    def summary(self, model: str, metric: str, label: str | None = None) -> Estimate | None:
        """Find the estimate that the summary shows: the mean over data sets or folds, or else that of all rows."""
        by = self._results.verdict.by
        if by is None:
            return self.pooled(model, metric, label)
        return self.across_groups(model, metric, label, by)

    def pooled(self, model: str, metric: str, label: str | None = None) -> Estimate | None:
        """Find the estimate of all rows together. With seeds, it is the mean over them."""
        return self._rows.get((model, metric, label, None, None, None))

    def pooled_value(self, model: str, metric: str, label: str | None = None) -> float | None:
        """Return the value of all rows together; None if it is undefined or absent."""
        estimate = self.pooled(model, metric, label)
        return None if estimate is None else estimate.value

    def in_group(self, model: str, metric: str, label: str | None, by: str, group: str) -> Estimate | None:
        """Find the estimate of one group of the column `by`."""
        return self._rows.get((model, metric, label, by, group, None))

    def across_groups(
        self,
        model: str,
        metric: str,
        label: str | None,
        by: str,
        average: Literal["mean", "harmonic"] = "mean",
    ) -> Estimate | None:
        """Find the mean over the groups of a column. The harmonic one is the F of mean precision and mean recall."""
        return self._rows.get((model, metric, label, by, None, average))

    def require_pooled(self, model: str, metric: str, label: str | None) -> Estimate:
        """Return the estimate of all rows together, or raise an error that says why there is none."""
        results = self._results
        if model not in results.models:
            raise InputError(f"There is no model {quoted(model)}. {suggestion(model, results.models)}")
        estimate = self.pooled(model, metric, label)
        if estimate is None:
            reason = why_absent(metric, label, TASKS[results.task], results.classes)
            raise InputError(f"Model {quoted(model)}: {reason}")
        return estimate


def rounded_down(threshold: float, places: int | None) -> float:
    """Shorten a threshold to so many decimals. Where that is not known to be safe, it stays as it is."""
    if places is None or places > _MOST_PLACES or abs(threshold) >= 10 ** (_MOST_PLACES - places):
        return threshold
    nearest = round(threshold, places)
    return (nearest if nearest <= threshold else round(nearest - 10**-places, places)) + 0.0


def precedence(comparison: Comparison) -> int:
    """Rank the tests of one pair: that over data sets decides, else that over folds."""
    return {"wilcoxon": 2, "each_dataset": 2, "corrected_t": 1}.get(comparison.test, 0)


def deciding_comparison(of_metric: Iterable[Comparison], one: str, other: str) -> Comparison | None:
    """Pick, of one metric's comparisons, the test that decides for this pair."""
    tests = [comparison for comparison in of_metric if {comparison.a, comparison.b} == {one, other}]
    return max(tests, key=precedence, default=None)


def why_absent(metric: str, label: str | None, task: Task, classes: Iterable[str]) -> str:
    """Say why a known metric has no row, and what would bring it."""
    name, classes = parse_name(metric), list(classes)
    if label is not None and label not in classes:
        return f"There is no class {quoted(label)}. {suggestion(label, classes)}"
    if label is not None and (name.average or not name.metric.per_class):
        return f"{metric} is not a per-class metric: leave out [{label}]."
    if label is None and name.metric.per_class and not name.average and not task.has_positive_class:
        average = f" or {metric}_macro" if name.metric.averages else ""
        return f"In a {task.name} task, name a class, as in {metric}[{classes[0]}]{average}."
    if name.metric.binary_only and not task.has_positive_class:
        remedy = f"To judge one class against the rest, give {option('task', 'binary')} and {option('positive')}."
        return f"{metric} is for a binary task. {remedy}"
    remedy = {
        "truth": "",
        "predictions": f"It needs predicted labels, or scores and {option('threshold')}.",
        "answers": f"It needs one predicted label a row, and {option('classes')}.",
        "scores": "It needs scores.",
        "probabilities": "It needs scores that are probabilities.",
    }[name.metric.need]
    if name.base == "f" and name.parameter != 1:
        remedy = f"Evaluate with {option('beta')} {name.parameter:g}, on data that has predictions."
    elif name.base == "value@top":
        remedy += f" Give {option('value')}, and name it in {option('metric')}."
    elif name.metric.on_request or name.parameter not in (None, 1):
        remedy += f" Evaluate with it named in {option('metric')}."
    return f"This {task.name} evaluation has no {metric}. {remedy}"
