"""Which of the planned metrics a scope gets: all of them overall, and only a few in a group."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.catalogue import Name, parse_name
from reportgen.tasks import Task


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What is computed for a scope."""

    is_overall: bool  # The scope is all of a run's rows, and no group.
    labels: list[int]  # the classes that get values of their own
    wants_count_metric: Callable[[Name], bool]
    with_micro_sweep: bool


def select_all(plan: Plan) -> Selection:
    """Select every metric of every class."""
    return Selection(
        is_overall=True,
        labels=list(range(len(plan.setup.classes))),
        wants_count_metric=lambda name: True,
        with_micro_sweep=True,
    )


def select_for_groups(plan: Plan, primary: Key) -> Selection:
    """Select what is needed for the primary metric, those that were asked for by group, and the usual few."""
    asked = [primary, *plan.for_groups]
    asked_metrics = {key.metric for key in asked}
    averages = {plan.setup.task.headline_average, *(parse_name(metric).average for metric in asked_metrics)}
    labels = {plan.setup.positive, *(key.label for key in asked)}

    @cache
    def is_wanted(name: Name) -> bool:
        metric = str(name)
        return metric in asked_metrics or is_for_groups(plan, Key(metric))

    return Selection(
        is_overall=False,
        labels=sorted(label for label in labels if label is not None),
        wants_count_metric=is_wanted,
        with_micro_sweep="micro" in averages,
    )


def is_kept_in_groups(plan: Plan, primary: Key, key: Key) -> bool:
    """Tell whether groups get a measure: the primary one, one that was asked for by group, or one of the usual few."""
    return key == primary or is_for_groups(plan, key)


def is_for_groups(plan: Plan, key: Key) -> bool:
    """Tell whether groups get a metric even if it is not the primary one."""
    return key in plan.for_groups or _is_usual_for_groups(key, plan.setup.task)


@lru_cache(1 << 10)
def _is_usual_for_groups(key: Key, task: Task) -> bool:
    """Tell whether groups get a metric unasked. Giving them all would make the report many times larger."""
    name = parse_name(key.metric)
    if key.label is not None or not name.metric.per_group:
        return False
    if name.average is None:
        return True
    if name.base == "specificity":
        return False
    return name.average == "macro" or not task.has_positive_class
