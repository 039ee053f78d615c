"""What the threshold slider shows: every model's counts at each of its stops."""

from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.analysis.curves.histograms import score_range
from reportgen.analysis.curves.operating_points import operating_points, per_run
from reportgen.analysis.curves.roc_pr import sweeps_of_class
from reportgen.analysis.curves.stops import choose_stops
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import Array, amount, amounts
from reportgen.core.bins import snap
from reportgen.core.ranking import Ranking
from reportgen.core.thresholds import candidates_at
from reportgen.options.analysis import AnalysisOptions
from reportgen.results.records import Curve, GridCounts, OperatingPoint, ThresholdGrid
from reportgen.words.numbers import rounded_down


def threshold_grids(
    analysis: Analysis,
    options: AnalysisOptions,
    explored: list[int | None],
    curves: list[Curve],
) -> Iterator[ThresholdGrid]:
    """Count what the slider's stops flag, and find the operating points, for each explored class."""
    drawn = {(curve.model, curve.label): curve for curve in curves}
    in_use = [model.threshold for model in analysis.setup.models if model.threshold is not None]
    for label in explored:
        class_name = None if label is None else analysis.setup.classes[label]
        rankings = {model: sweep.ranking for model, sweep in sweeps_of_class(analysis, label).items()}
        points = [point for model in rankings for point in operating_points(analysis, options, model, label)]

        curves_of_class = [drawn[model, class_name] for model in rankings]
        stops = choose_stops(list(rankings.values()), curves_of_class, len(explored))
        thresholds = [*stops.thresholds, *_thresholds_of(points), *in_use]
        if in_use:
            start = in_use[0]
        elif analysis.setup.task.has_spans:  # Every span counts, as it does in the summary.
            start = min(score_range(ranking)[0] for ranking in rankings.values())
            thresholds.append(start)
        else:
            start = _middle(next(iter(rankings.values())))
        grid = _exact_grid(thresholds, rankings)

        yield ThresholdGrid(
            label=class_name,
            thresholds=grid.tolist(),
            start=int(np.abs(grid - start).argmin()),
            counts=[_counts(analysis, model, ranking, grid) for model, ranking in rankings.items()],
            points=points,
            complete=stops.has_every_score,
        )


def _thresholds_of(points: list[OperatingPoint]) -> list[float]:
    return [rounded_down(point.threshold, point.places) for point in points if point.threshold is not None]


def _exact_grid(thresholds: list[float], rankings: Mapping[str, Ranking]) -> Array:
    """Sort the distinct thresholds. On binned scores only a bin's edge has exact counts, so they move to one."""
    coarsest = max(ranking.level for ranking in rankings.values())
    grid = np.unique(snap(np.array(thresholds), coarsest))
    return np.asarray(grid + 0.0)  # This turns -0.0 into 0.0.


def _middle(ranking: Ranking) -> float:
    """Return 0 for scores of both signs, and otherwise the middle of their range."""
    low, high = score_range(ranking)
    return 0.0 if low < 0 < high else (low + high) / 2


def _counts(analysis: Analysis, model: str, ranking: Ranking, grid: Array) -> GridCounts:
    """Count the rows that one model flags at each threshold."""
    cuts = analysis.setup.model(model).as_scores(grid)
    flagged = per_run(analysis.models[model], candidates_at(ranking, cuts))
    return GridCounts(
        model=model,
        positives=amount(flagged.positives),
        negatives=amount(flagged.negatives),
        tp=amounts(flagged.tp),
        fp=amounts(flagged.fp),
    )
