"""Finding numbers in a report."""

from collections.abc import Iterable

from reportgen.catalogue import parse_name
from reportgen.errors import InputError, option, quoted, suggestion
from reportgen.results.records import Comparison, Estimate, Results

LEAST_SETS_TO_RANK = 6  # With fewer data sets, no outcome of the signed-rank test has p under 0.05.
MOST_WORKED_ROWS = 40  # A curve of so few rows keeps every score, for --explain.
_MOST_PLACES = 15  # that a float holds


class Estimates:
    """An index of a report's estimates."""

    def __init__(self, estimates: Iterable[Estimate]) -> None:
        self._rows = {(e.model, e.metric, e.label, e.by, e.group, e.across): e for e in estimates}

    def get(
        self,
        model: str,
        metric: str,
        label: str | None = None,
        by: str | None = None,
        group: str | None = None,
        across: str | None = None,
    ) -> Estimate | None:
        """Find one estimate."""
        return self._rows.get((model, metric, label, by, group, across))  # type: ignore[arg-type]

    def value(self, model: str, metric: str, label: str | None = None) -> float | None:
        """Return a value over all rows; None if it is undefined or absent."""
        estimate = self.get(model, metric, label)
        return None if estimate is None else estimate.value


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


def why_absent(metric: str, label: str | None, task: str, classes: Iterable[str]) -> str:
    """Say why a known metric has no row, and what would bring it."""
    name, classes = parse_name(metric), list(classes)
    if label is not None and label not in classes:
        return f"There is no class {quoted(label)}. {suggestion(label, classes)}"
    if label is not None and (name.average or not name.metric.per_class):
        return f"{metric} is not a per-class metric: leave out [{label}]."
    if label is None and name.metric.per_class and not name.average and task != "binary":
        average = f" or {metric}_macro" if name.metric.averages else ""
        return f"In a {task} task, name a class, as in {metric}[{classes[0]}]{average}."
    if name.metric.binary_only and task != "binary":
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
    return f"This {task} evaluation has no {metric}. {remedy}"


def require(results: Results, estimates: Estimates, model: str, metric: str, label: str | None) -> Estimate:
    """Return the estimate over all rows, or raise an error that says what is amiss."""
    if model not in results.models:
        raise InputError(f"There is no model {quoted(model)}. {suggestion(model, results.models)}")
    estimate = estimates.get(model, metric, label)
    if estimate is None:
        raise InputError(f"Model {quoted(model)}: {why_absent(metric, label, results.task, results.classes)}")
    return estimate
