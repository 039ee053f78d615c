"""Which metric the verdict rests on, and which others are compared."""

import math
from collections.abc import Sequence

from reportgen.analysis.measure import Key
from reportgen.analysis.scope import ScopeMetrics
from reportgen.analysis.summary import Plan
from reportgen.catalogue import f_name, headline, parse_name
from reportgen.core.metrics import DECLARATIONS
from reportgen.errors import InputError, option
from reportgen.results.lookup import why_absent
from reportgen.results.records import Why
from reportgen.rules import parse_metric, parse_rule

RARE = 0.2


def _given(plan: Plan, text: str, models: Sequence[ScopeMetrics]) -> Key:
    (metric, label), task, classes = parse_metric(text), plan.setup.task, plan.setup.classes
    name, key = parse_name(metric), Key(metric, classes.index(label) if label in classes else None)
    if DECLARATIONS[name.base].interval is None or name.average in ("ovo", "ovo_harmonic"):
        problem = f"it has no interval, so no verdict can rest on it. Try {headline(task, 'f1')}."
        raise InputError(f"{option('primary')} {text}: {problem}")
    if not any(key in model.measures for model in models) or (label is not None and label not in classes):
        raise InputError(f"{option('primary')} {text}: {why_absent(metric, label, task, classes)}")
    return key


def choose_primary(plan: Plan, text: str | None, models: Sequence[ScopeMetrics]) -> tuple[Key, Why]:
    """Return the metric that was asked for, or else the usual one that the most models have; and the reason."""
    if text is not None:
        return _given(plan, text, models), "chosen"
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


def gated_keys(plan: Plan, gates: Sequence[str]) -> list[Key]:
    """List the metrics that gates name."""
    classes = plan.setup.classes
    rules = (rule for rule in map(parse_rule, gates) if rule.label is None or rule.label in classes)
    return [Key(rule.metric, None if rule.label is None else classes.index(rule.label)) for rule in rules]


def compared_keys(plan: Plan, primary: Key) -> list[Key]:
    """List the metrics on which models are tested against each other, the primary one first."""
    bases = [*map(f_name, plan.betas), "roc_auc", "average_precision"]
    return list(dict.fromkeys([primary, Key("accuracy"), *(Key(headline(plan.setup.task, base)) for base in bases)]))
