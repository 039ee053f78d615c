"""Which metric the verdict rests on, and which others are compared."""

import math
from collections.abc import Sequence

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.catalogue import f_name, parse_name
from reportgen.core.metrics import DECLARATIONS
from reportgen.errors import InputError
from reportgen.options.analysis import MetricOfClass
from reportgen.results.lookup import why_absent
from reportgen.tasks import Task
from reportgen.tasks.task import ClassBalance, PrimaryReason
from reportgen.words.messages import message, option

_AVERAGES_WITHOUT_INTERVAL = ("ovo", "ovo_harmonic")


def check_present(plan: Plan, name: str, wanted: MetricOfClass, models: Sequence[ScopeMetrics]) -> Key:
    """Return the key of the metric that the option `name` asks for. Refuse one that no model has."""
    metric, label = wanted
    classes = plan.setup.classes
    if label is None or label in classes:
        key = Key(metric, None if label is None else classes.index(label))
        if any(key in model.measures for model in models):
            return key
    reason = why_absent(metric, label, plan.setup.task, classes)
    raise InputError(message("analysis.metric_absent", flag=option(name), reason=reason))


def choose_primary(
    plan: Plan,
    wanted: MetricOfClass | None,
    models: Sequence[ScopeMetrics],
) -> tuple[Key, PrimaryReason]:
    """Return the metric that was asked for, or else the usual one that the most models have; and the reason."""
    task = plan.setup.task
    if wanted is not None:
        metric, _ = wanted
        _check_can_be_primary(metric, task)
        return check_present(plan, "primary", wanted, models), "chosen"

    def models_with(metric: str) -> int:
        return sum(not math.isnan(model.value(Key(metric))) for model in models)

    reasons = task.primary_candidates(_class_balance(plan.setup.positive, models))
    metric = max(reasons, key=models_with)
    return Key(metric), reasons[metric]


def _check_can_be_primary(metric: str, task: Task) -> None:
    """Refuse a metric that has no interval, or no better direction."""
    name = parse_name(metric)
    instead = task.headline("f1")
    if DECLARATIONS[name.base].interval is None or name.average in _AVERAGES_WITHOUT_INTERVAL:
        raise InputError(message("analysis.primary_without_interval", metric=str(name), instead=instead))
    if not name.metric.has_direction:
        raise InputError(message("analysis.primary_without_direction", metric=str(name), instead=instead))


def _class_balance(positive: int | None, models: Sequence[ScopeMetrics]) -> ClassBalance:
    """Describe the classes. The share of positives is that of the first model's rows."""
    summary = models[0].summary
    return ClassBalance(
        positive_share=None if positive is None else summary.support.mass[positive] / summary.total.mass,
        has_stray_classes=any(model.summary.only_predicted for model in models),
    )


def compared_keys(plan: Plan, primary: Key) -> list[Key]:
    """List the metrics on which models are tested against each other, the primary one first."""
    f_scores = [f_name(beta) for beta in plan.betas]
    headlines = [Key(plan.setup.task.headline(metric)) for metric in (*f_scores, "roc_auc", "average_precision")]
    keys = [primary, *plan.requested, Key("accuracy"), *headlines]
    if plan.setup.raters:
        keys.append(Key("rater_agreement"))
    return list(dict.fromkeys(keys))
