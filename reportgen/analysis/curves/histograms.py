"""The histograms of the scores."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.measured import Analysis
from reportgen.core import calibration
from reportgen.core.arrays import Array, amounts
from reportgen.core.ranking import Ranking, Side
from reportgen.results.records import Histogram

_BINS = 20
UNIT_RANGE = (0.0, 1.0)


def score_range(ranking: Ranking) -> tuple[float, float]:
    """Return the lowest and the highest score; (0, 1) for scores that lie within it."""
    sides = [side.scores for side in (ranking.positives, ranking.negatives) if len(side.scores)]
    ends = np.concatenate([ascending[[0, -1]] for ascending in sides])
    low = float(ends.min())
    high = float(ends.max())
    return UNIT_RANGE if low >= 0 and high <= 1 else (low, high)


def histograms(analysis: Analysis) -> Iterator[Histogram]:
    """Bin the scores by true class; outside binary tasks, the probabilities by whether they came true."""
    positive = analysis.setup.positive
    for model, metrics in analysis.models.items():
        summary = metrics.summary
        if positive is not None and positive in summary.rankings:
            ranking = summary.rankings[positive]
            edges = _even_edges(ranking)
            cuts = analysis.setup.model(model).as_scores(edges)
            positives = _mass_between(ranking.positives, cuts)
            negatives = _mass_between(ranking.negatives, cuts)
        elif summary.reliability is not None:
            edges = np.arange(calibration.BINS + 1) / calibration.BINS
            positives = summary.reliability.hits
            negatives = summary.reliability.mass - positives
        else:
            continue
        yield Histogram(
            model=model,
            edges=edges.tolist(),
            positives=amounts(metrics.per_run(positives)),
            negatives=amounts(metrics.per_run(negatives)),
        )


def _even_edges(ranking: Ranking) -> Array:
    """Cut the range of the scores into equal bins. Where all scores are the same, the range is taken to be 1."""
    low, high = score_range(ranking)
    width = (high - low) or 1.0
    return low + width * np.arange(_BINS + 1) / _BINS


def _mass_between(side: Side, edges: Array) -> Array:
    """Sum the rows in each bin. The first and the last bin are open-ended."""
    at_or_above = np.concatenate([[side.total], side.at_least(edges[1:-1]), [0.0]])
    return -np.diff(at_or_above)
