"""Fβ against β, and the values of β at which the lead changes."""

import numpy as np

from reportgen.analysis.compare.standings import TIE_DECIMALS
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import Name
from reportgen.core.arrays import Array
from reportgen.core.counts import TN, Cells
from reportgen.core.metrics import value_of
from reportgen.dataset.batch import Setup
from reportgen.results.records import FCurves

_USUAL_LOWEST_BETA = 0.25
_USUAL_HIGHEST_BETA = 4.0
_POINTS = 49


def f_curves(analysis: Analysis) -> FCurves | None:
    """Compute the curve of each model that has predictions; None if no model has."""
    betas = _betas_to_draw(analysis.plan.betas)
    values = {}
    for model, metrics in analysis.models.items():
        by_run = [_f_scores(counts, betas, analysis.setup) for counts in _counts_of_runs(metrics)]
        if by_run:
            values[model] = np.mean(by_run, axis=0).tolist()
    if not values:
        return None
    return FCurves(betas=betas, values=values, leaders=_changes_of_lead(betas, values))


def _betas_to_draw(asked: list[float]) -> list[float]:
    """Space values evenly on a log scale, and include those that were asked for."""
    low = np.log2(min(_USUAL_LOWEST_BETA, *asked))
    high = np.log2(max(_USUAL_HIGHEST_BETA, *asked))
    spaced = np.round(2 ** np.linspace(low, high, _POINTS), 5).tolist()
    return sorted({*spaced, *asked})


def _counts_of_runs(metrics: ScopeMetrics) -> list[Array]:
    """List the (4, classes) counts of each run in which some class occurs."""
    by_run = [run.summary.class_counts for run in metrics.runs]
    return [counts.mass for counts in by_run if counts is not None and _occurs(counts.mass).any()]


def _occurs(counts: Array) -> Array:
    """Mark the classes that are true or predicted: those with any count besides true negatives."""
    return np.asarray(counts[:TN].any(axis=0))


def _f_scores(counts: Array, betas: list[float], setup: Setup) -> Array:
    """Compute the positive class's Fβ at each β, or else the task's average over the classes that occur."""
    if setup.task.headline_average == "micro":
        counts = counts.sum(axis=1, keepdims=True)
    classes = _occurs(counts) if setup.positive is None else [setup.positive]
    cells = Cells(*counts[:, classes])
    by_beta = np.nan_to_num([value_of(Name("f", beta), cells) for beta in betas])
    return np.asarray(by_beta.mean(axis=1))


def _changes_of_lead(betas: list[float], values: dict[str, list[float]]) -> list[tuple[float, str]]:
    """List each β from which another model leads. A crossing is interpolated between two points."""
    models = list(values)
    scores = np.array(list(values.values()))  # (models, betas)
    best = scores.round(TIE_DECIMALS).argmax(axis=0)  # Of tied models, the first leads.
    changes = [(betas[0], models[best[0]])]
    for point in np.flatnonzero(np.diff(best)).tolist():
        old_leader = best[point]
        new_leader = best[point + 1]
        lead_before = scores[old_leader, point] - scores[new_leader, point]
        lead_after = scores[old_leader, point + 1] - scores[new_leader, point + 1]
        step = betas[point + 1] - betas[point]
        crossing = betas[point] + step * lead_before / (lead_before - lead_after)
        changes.append((float(crossing), models[new_leader]))
    return changes
