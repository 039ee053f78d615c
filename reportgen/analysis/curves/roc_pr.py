"""The ROC and precision-recall curves, thinned for drawing."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core import curves
from reportgen.core.arrays import amount, amounts, in_parallel
from reportgen.core.distributions import critical_value
from reportgen.core.sweep import Sweep
from reportgen.results.lookup import MOST_WORKED_ROWS
from reportgen.results.records import Band, Curve


class _FullCurve(NamedTuple):
    """One model's curve for one class, before it is thinned."""

    model: str
    label: int | None  # None for the micro average
    sweep: Sweep


def _has_curve(analysis: Analysis, sweep: Sweep) -> bool:
    """Tell whether there are positives and negatives. PR alone needs only positives, and anything with a score."""
    if analysis.setup.task.has_true_negatives:
        return sweep.has_both_classes
    return bool(sweep.positives and (len(sweep.score) or sweep.negatives))


def sweeps_of_class(analysis: Analysis, label: int | None) -> dict[str, Sweep]:
    """Return the sweep of each model that has a curve for this class; for None, of all classes together."""
    sweeps = {}
    for model, metrics in analysis.models.items():
        sweep = metrics.sweeps.micro if label is None else metrics.sweeps.by_class.get(label)
        if sweep is not None and _has_curve(analysis, sweep):
            sweeps[model] = sweep
    return sweeps


def drawn_curves(analysis: Analysis, explored: Collection[int | None]) -> list[Curve]:
    """Thin each ROC and PR curve for drawing. Those of the `explored` classes keep more detail, and get a band."""
    full_curves = list(_full_curves(analysis))
    longest = max((len(curve.sweep.score) for curve in full_curves), default=0)
    return in_parallel(partial(_drawn, analysis, explored), full_curves, longest)


def _full_curves(analysis: Analysis) -> Iterator[_FullCurve]:
    """Yield each model's micro average, and then its classes in order."""
    for model, metrics in analysis.models.items():
        micro = metrics.sweeps.micro
        if micro is not None and _has_curve(analysis, micro):
            yield _FullCurve(model, None, micro)
        for label, sweep in sorted(metrics.sweeps.by_class.items()):
            if _has_curve(analysis, sweep):
                yield _FullCurve(model, label, sweep)


def _drawn(analysis: Analysis, explored: Collection[int | None], curve: _FullCurve) -> Curve:
    """Make the record of one curve."""
    model, label, sweep = curve
    metrics = analysis.models[model]
    ranked = sweep.ranking.positives.total + sweep.negatives if analysis.setup.task.has_spans else metrics.rows
    if ranked <= MOST_WORKED_ROWS:
        points = curves.every_score(sweep.ranking)
    else:
        in_detail = label is None or label in explored
        points = curves.thinned(curves.vertices(sweep, curves.visible_steps(sweep)), in_detail)

    band = None
    if label is not None and label in explored and analysis.setup.task.has_true_negatives:
        band = _band(metrics, label, points, analysis.confidence)

    return Curve(
        model=model,
        label=None if label is None else analysis.setup.classes[label],
        positives=amount(metrics.per_run(sweep.positives)),
        negatives=amount(metrics.per_run(sweep.negatives)),
        thresholds=points.threshold.tolist(),
        tp=amounts(metrics.per_run(points.tp)),
        fp=amounts(metrics.per_run(points.fp)),
        places=curves.safe_places(sweep.ranking, points.threshold).tolist(),
        band=band,
    )


def _band(metrics: ScopeMetrics, label: int, points: curves.Vertices, confidence: float) -> Band:
    """Make pointwise intervals round one class's ROC curve."""
    support = metrics.summary.support
    other_classes = metrics.summary.negatives
    positives = metrics.dependence.trials(metrics.per_run(float(support.effective[label])))
    negatives = metrics.dependence.trials(metrics.per_run(float(other_classes.effective[label])))
    critical = critical_value(confidence, max(1, metrics.dependence.df))
    fpr, low, high = curves.roc_band(points, positives, negatives, critical)
    return Band(fpr=fpr, low=low, high=high)
