"""Which metric the verdict rests on, and which others are compared."""

import math
from collections.abc import Sequence

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Plan
from reportgen.catalogue import f_name, headline, parse_name
from reportgen.core.metrics import DECLARATIONS
from reportgen.errors import InputError, option
from reportgen.results.lookup import why_absent
from reportgen.results.records import Why

RARE = 0.2


def check_present(plan: Plan, name: str, wanted: tuple[str, str | None], models: Sequence[ScopeMetrics]) -> Key:
    """Return the key of a metric that an option names. Refuse one that no model has."""
    (metric, label), classes = wanted, plan.setup.classes
    key = Key(metric, classes.index(label) if label in classes else None)
    if not any(key in model.measures for model in models) or (label is not None and label not in classes):
        raise InputError(f"{option(name)} {metric}: {why_absent(metric, label, plan.setup.task, classes)}")
    return key


def _given(plan: Plan, wanted: tuple[str, str | None], models: Sequence[ScopeMetrics]) -> Key:
    name, instead = parse_name(wanted[0]), f"Try {headline(plan.setup.task, 'f1')}."
    if DECLARATIONS[name.base].interval is None or name.average in ("ovo", "ovo_harmonic"):
        raise InputError(f"{option('primary')} {name}: it has no interval, so no verdict can rest on it. {instead}")
    if not name.metric.has_direction:
        raise InputError(f"{option('primary')} {name}: neither more nor less of it is better. {instead}")
    return check_present(plan, "primary", wanted, models)


def choose_primary(
    plan: Plan,
    wanted: tuple[str, str | None] | None,
    models: Sequence[ScopeMetrics],
) -> tuple[Key, Why]:
    """Return the metric that was asked for, or else the usual one that the most models have; and the reason."""
    if wanted is not None:
        return _given(plan, wanted, models), "chosen"
    positive, summary = plan.setup.positive, models[0].summary
    choices: dict[str, Why] = {"f1_macro": "many_classes"}
    if plan.setup.task == "multiclass" and any(model.summary.only_predicted for model in models):
        choices = {"balanced_accuracy": "stray_classes"}
    elif positive is not None and summary.support.mass[positive] / summary.total.mass < RARE:
        choices = {"average_precision": "rare_positives", "f1": "binary_labels"}
    elif positive is not None:
        choices = {"roc_auc": "balanced", "f1": "binary_labels"}
    for fallback in ("accuracy", headline(plan.setup.task, "average_precision")):
        choices.setdefault(fallback, "fallback")
    metric = max(choices, key=lambda name: sum(not math.isnan(model.value(Key(name))) for model in models))
    return Key(metric), choices[metric]


def compared_keys(plan: Plan, primary: Key) -> list[Key]:
    """List the metrics on which models are tested against each other, the primary one first."""
    bases = [*map(f_name, plan.betas), "roc_auc", "average_precision"]
    return list(
        dict.fromkeys(
            [primary, *plan.requested, Key("accuracy"), *(Key(headline(plan.setup.task, base)) for base in bases)],
        ),
    )
