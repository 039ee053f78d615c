"""Which metric the verdict rests on, and which others are compared."""

import math
from collections.abc import Sequence

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Plan
from reportgen.catalogue import f_name, parse_name
from reportgen.core.metrics import DECLARATIONS
from reportgen.errors import InputError
from reportgen.results.lookup import why_absent
from reportgen.tasks.task import ClassBalance, PrimaryReason
from reportgen.words.messages import option


def check_present(plan: Plan, name: str, wanted: tuple[str, str | None], models: Sequence[ScopeMetrics]) -> Key:
    """Return the key of a metric that an option names. Refuse one that no model has."""
    (metric, label), classes = wanted, plan.setup.classes
    key = Key(metric, classes.index(label) if label in classes else None)
    if not any(key in model.measures for model in models) or (label is not None and label not in classes):
        raise InputError(f"{option(name)} {metric}: {why_absent(metric, label, plan.setup.task, classes)}")
    return key


def _given(plan: Plan, wanted: tuple[str, str | None], models: Sequence[ScopeMetrics]) -> Key:
    name, instead = parse_name(wanted[0]), f"Try {plan.setup.task.headline('f1')}."
    if DECLARATIONS[name.base].interval is None or name.average in ("ovo", "ovo_harmonic"):
        raise InputError(f"{option('primary')} {name}: it has no interval, so no verdict can rest on it. {instead}")
    if not name.metric.has_direction:
        raise InputError(f"{option('primary')} {name}: neither more nor less of it is better. {instead}")
    return check_present(plan, "primary", wanted, models)


def choose_primary(
    plan: Plan,
    wanted: tuple[str, str | None] | None,
    models: Sequence[ScopeMetrics],
) -> tuple[Key, PrimaryReason]:
    """Return the metric that was asked for, or else the usual one that the most models have; and the reason."""
    if wanted is not None:
        return _given(plan, wanted, models), "chosen"
    positive = plan.setup.positive
    summary = models[0].summary
    balance = ClassBalance(
        positive_share=None if positive is None else summary.support.mass[positive] / summary.total.mass,
        has_stray_classes=any(model.summary.only_predicted for model in models),
    )
    choices = plan.setup.task.primary_candidates(balance)
    metric = max(choices, key=lambda name: sum(not math.isnan(model.value(Key(name))) for model in models))
    return Key(metric), choices[metric]


def compared_keys(plan: Plan, primary: Key) -> list[Key]:
    """List the metrics on which models are tested against each other, the primary one first."""
    bases = [*map(f_name, plan.betas), "roc_auc", "average_precision"]
    return list(
        dict.fromkeys(
            [primary, *plan.requested, Key("accuracy"), *(Key(plan.setup.task.headline(base)) for base in bases)],
        ),
    )
