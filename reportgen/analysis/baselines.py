"""What a model scores without looking at its input."""

import math

import numpy as np

from reportgen.analysis.assessment import Assessment
from reportgen.analysis.count_measures import formulas
from reportgen.analysis.measure import Key
from reportgen.analysis.summary import Plan
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array
from reportgen.core.count_metrics import without_slopes

# Always answering "yes", or always "no", is perfect at these, which makes no useful yardstick.
_ONE_SIDED = ("recall", "specificity", "fpr", "npv")


def _guessing_rates(plan: Plan, shares: Array) -> Array:
    """How often each strategy names each class: in proportion, the most common answer, always positive."""
    if plan.setup.task == "multilabel":
        return np.stack([shares, shares > 0.5, shares > 0])
    always = np.arange(len(shares))
    rates = [shares, always == np.argmax(shares)]
    return np.stack(rates if plan.setup.positive is None else [*rates, always == plan.setup.positive])


def _from_counts(plan: Plan, shares: Array) -> dict[Key, float]:
    rate = _guessing_rates(plan, shares)
    expected = np.stack([shares * rate, (1 - shares) * rate, shares * (1 - rate), (1 - shares) * (1 - rate)])
    values: dict[Key, float] = {}
    for formula in formulas(plan, without_slopes(expected)):
        name = parse_name(formula.name)
        if name.base not in _ONE_SIDED or (name.average and plan.setup.task != "multilabel" and name.base == "recall"):
            best = np.fmax.reduce(formula.result.value, axis=0).round(14).tolist()
            values |= {Key(formula.name, at if formula.per_class else None): value for at, value in enumerate(best)}
    return values


def _from_scores(plan: Plan, shares: Array) -> dict[Key, float]:
    """Every row gets the class shares as its scores."""
    seen = shares[shares > 0]
    if not len(seen):
        return {}
    values = {Key(f"roc_auc_{average}"): 0.5 for average in ("macro", "weighted")}
    for label, share in enumerate(shares.tolist()):
        values |= {Key("roc_auc", label): 0.5, Key("average_precision", label): share}
    values[Key("average_precision_macro")] = float(seen.mean())
    values[Key("average_precision_weighted")] = float((seen**2).sum() / seen.sum())
    entropy, brier = float(-(seen * np.log(seen)).sum()), float((shares * (1 - shares)).sum())
    if plan.setup.task == "multilabel":
        absent = 1 - shares[shares < 1]
        entropy = (entropy - float((absent * np.log(absent)).sum())) / len(shares)
        values[Key("hamming_loss")] = float(np.minimum(shares, 1 - shares).mean())
    values |= {Key(f"top{k}_accuracy"): float(np.sort(shares)[-k:].sum()) for k in (3, 5)}
    return values | {
        Key("log_loss"): entropy,
        Key("brier"): brier / (1 if plan.setup.task == "multiclass" else len(shares)),
    }


def trivial_values(assessment: Assessment, model: str) -> dict[Key, float]:
    """For the overall metrics that the model has, and the primary one."""
    plan, own = assessment.plan, assessment.models[model]
    summary = own.reading.summary
    shares = np.minimum(summary.support.mass / summary.total.mass, 1.0)
    values = _from_counts(plan, shares) | _from_scores(plan, shares)
    if plan.setup.positive is not None:
        values |= {Key(key.metric): value for key, value in values.items() if key.label == plan.setup.positive}
    return {
        key: value + 0.0
        for key, value in values.items()
        if (key.label is None or key == assessment.primary.key) and key in own.intervals and not math.isnan(value)
    }
