"""The net benefit of acting on a model's probabilities (Vickers and Elkin, 2006)."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import Array
from reportgen.core.distributions import critical_value
from reportgen.core.ranking import Side
from reportgen.dataset.batch import Model
from reportgen.results.records import DecisionCurve

_POINTS = 20
_LARGEST_STEP = 0.045  # between two risks


def decision_curves(analysis: Analysis) -> Iterator[DecisionCurve]:
    """Give the net benefit of each binary model that has probabilities. The first one's rows set the risks for all."""
    positive = analysis.setup.positive
    if positive is None:
        return
    risks = None
    for model in analysis.setup.models:
        metrics = analysis.models[model.name]
        ranking = metrics.summary.rankings.get(positive)
        if ranking is None or not model.probabilities:
            continue
        if not ranking.positives.total or not ranking.negatives.total:
            continue

        prevalence = ranking.positives.total / metrics.summary.total.mass
        if risks is None:
            risks = _risks(prevalence)
        benefit, standard_error = _net_benefit(model, metrics, positive, risks)
        critical = critical_value(analysis.confidence, max(1, metrics.dependence.df))
        yield DecisionCurve(
            model=model.name,
            prevalence=prevalence,
            thresholds=risks.tolist(),
            benefit=_to_five_digits(benefit),
            margin=_to_five_digits(critical * standard_error),
        )


def _risks(prevalence: float) -> Array:
    """Choose round thresholds, up to about ten times the share of positives."""
    step = min(_LARGEST_STEP, float(f"{prevalence / 2:.1g}"))
    return (step * np.arange(1, _POINTS + 1)).round(12)


def _net_benefit(model: Model, metrics: ScopeMetrics, positive: int, risks: Array) -> tuple[Array, Array]:
    """Return the net benefit at each risk, and its standard error.

    It is a mean over rows: a true positive gains 1, a false one loses the odds of the risk, and the rest gain nothing.
    """
    total = metrics.summary.total
    ranking = metrics.summary.rankings[positive]
    cuts = model.as_scores(risks)
    tp, tp_squares = _flagged(ranking.positives, cuts)
    fp, fp_squares = _flagged(ranking.negatives, cuts)
    unflagged_squares = total.squares - tp_squares - fp_squares

    odds = risks / (1 - risks)
    benefit = (tp - fp * odds) / total.mass
    scatter = tp_squares * (1 - benefit) ** 2 + fp_squares * (odds + benefit) ** 2 + unflagged_squares * benefit**2

    # A cluster's rows often share their class, which ROC AUC does not feel. So allow for their being all alike.
    rows_per_cluster = total.rows / (metrics.dependence.clusters or total.rows)
    design_effect = max(metrics.design_effect(positive), rows_per_cluster)
    return benefit, np.sqrt(scatter.clip(0) * design_effect) / total.mass


def _flagged(side: Side, cuts: Array) -> tuple[Array, Array]:
    """Sum the weights of the rows that score at least each cut, and their squares."""
    starts = np.searchsorted(side.scores, cuts)
    return side.mass_from(starts), side.squares_from(starts)


def _to_five_digits(values: Array) -> list[float]:
    return [float(f"{value:.5g}") for value in values]
