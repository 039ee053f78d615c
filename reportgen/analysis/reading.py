"""Every measure of one scope, read off its summary."""

from dataclasses import dataclass

from reportgen.analysis.count_measures import count_measures, mean_measures
from reportgen.analysis.measure import Key, Measure
from reportgen.analysis.score_measures import Sweeps, make_sweeps, score_measures
from reportgen.analysis.summary import Plan, Scope, Summary
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array


@dataclass(frozen=True)
class Reading:
    summary: Summary
    measures: dict[Key, Measure]
    slopes: dict[str, Array]
    sweeps: Sweeps


def _is_for_groups(plan: Plan, key: Key) -> bool:
    """Groups get the metrics that sum up a model. All of them would make the report many times larger."""
    name = parse_name(key.metric)
    if key.label is not None or not name.metric.per_group:
        return False
    if name.average is None:
        return True
    return name.base != "specificity" and (name.average == "macro" or plan.setup.task != "binary")


def read(plan: Plan, scope: Scope, summary: Summary, primary: Key | None = None) -> Reading:
    """For a group, `primary` is kept besides the usual metrics."""
    overall, positive = scope.by is None, plan.setup.positive
    labels = list(range(len(plan.setup.classes)))
    if not overall:
        labels = sorted({label for label in (positive, primary and primary.label) if isinstance(label, int)})
    sweeps = make_sweeps(plan, summary, overall or (primary is not None and primary.metric.endswith("_micro")))
    measures, slopes = count_measures(plan, summary, labels, overall)
    measures |= score_measures(plan, summary, sweeps, labels, overall) | mean_measures(plan, summary)
    if positive is not None:
        measures = {Key(key.metric): own for key, own in measures.items() if key.label == positive} | measures
    if not overall:
        measures = {key: own for key, own in measures.items() if key == primary or _is_for_groups(plan, key)}
    return Reading(summary, measures, slopes, sweeps)
