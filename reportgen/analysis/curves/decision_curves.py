"""The net benefit of acting on a model's probabilities (Vickers and Elkin, 2006)."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.passes import Analysis
from reportgen.core.distributions import critical_value
from reportgen.results.records import DecisionCurve

_POINTS = 20


def decision_curves(analysis: Analysis) -> Iterator[DecisionCurve]:
    """Give each model's net benefit, at risks of up to ten times the share of positives."""
    positive, risks = analysis.setup.positive, None
    for model in analysis.setup.models:
        metrics = analysis.models[model.name]
        ranking = metrics.summary.rankings.get(-1 if positive is None else positive)
        if ranking is None or not (model.probabilities and ranking.positives.total and ranking.negatives.total):
            continue
        total, sides = metrics.summary.total, (ranking.positives, ranking.negatives)
        share = ranking.positives.total / total.mass
        if risks is None:
            step = min(0.045, float(f"{share / 2:.1g}"))
            risks = (step * np.arange(1, _POINTS + 1)).round(12)
        odds, starts = risks / (1 - risks), [np.searchsorted(side.scores, risks) for side in sides]
        tp, fp = (side.mass_from(start) for side, start in zip(sides, starts, strict=True))
        of_tp, of_fp = (side.squares_from(start) for side, start in zip(sides, starts, strict=True))
        benefit = (tp - fp * odds) / total.mass
        scatter = (
            of_tp * (1 - benefit) ** 2 + of_fp * (odds + benefit) ** 2 + (total.squares - of_tp - of_fp) * benefit**2
        )
        # A cluster's rows often share their class, which ROC AUC does not feel. So allow for their being all alike.
        effect = max(metrics.design_effect(positive), total.rows / (metrics.dependence.clusters or total.rows))
        error = np.sqrt(scatter.clip(0) * effect) / total.mass
        half = critical_value(analysis.confidence, max(1, metrics.dependence.df)) * error
        values, halves = ([float(f"{value:.5g}") for value in each] for each in (benefit, half))
        yield DecisionCurve(model.name, share, risks.tolist(), values, halves)
