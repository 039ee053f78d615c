"""The data behind the report's matrices and charts."""

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np

from reportgen.analysis.measure.summary import Totals
from reportgen.analysis.passes import Analysis
from reportgen.catalogue import Name
from reportgen.core import calibration, curves
from reportgen.core.arrays import Array, amount, amounts, in_parallel
from reportgen.core.counts import Cells, Confusion
from reportgen.core.distributions import critical_value
from reportgen.core.enclosure import enclosure
from reportgen.core.intervals import wilson_bounds
from reportgen.core.metrics import value_of
from reportgen.core.ranking import Ranking, Side
from reportgen.core.sweep import Sweep
from reportgen.results.lookup import MOST_WORKED_ROWS
from reportgen.results.records import (
    Band,
    Calibration,
    CalibrationBin,
    Curve,
    Enclosure,
    FCurves,
    Histogram,
    Lead,
    Matrix,
)

MOST_ENCLOSURES = 3000
_HISTOGRAM_BINS = 20


def matrices(analysis: Analysis) -> Iterator[Matrix]:
    """List each model's confusion matrix. Here and below, counts over seeds are those of one run, on average."""
    for model, metrics in analysis.models.items():
        if isinstance(counts := metrics.summary.counts, Confusion):
            valid, unanswered = counts.answered(), amounts(metrics.per_run(counts.unanswered))
            cells = zip(valid.truth.tolist(), valid.pred.tolist(), amounts(metrics.per_run(valid.mass)), strict=True)
            yield Matrix(model, list(cells), unanswered if any(unanswered) else [])


def _f_scores(counts: Array, betas: list[float], positive: int | None) -> Array:
    """Compute the positive class's Fβ at each β, or the mean over the classes that occur."""
    cells = Cells(*(counts[:, counts[:3].any(axis=0)] if positive is None else counts[:, [positive]]))
    return np.asarray(np.nan_to_num([value_of(Name("f", beta), cells) for beta in betas]).mean(axis=1))


def f_curves(analysis: Analysis) -> FCurves | None:
    """Compute Fβ against β, and where the lead changes."""
    asked = analysis.plan.betas
    low, high = np.log2(min(0.25, *asked)), np.log2(max(4.0, *asked))
    betas = sorted({*np.round(2 ** np.linspace(low, high, 49), 5).tolist(), *asked})
    values = {}
    for model, metrics in analysis.models.items():
        runs = [counts.mass for run in metrics.runs if (counts := run.summary.class_counts) and counts.mass[:3].any()]
        if runs:
            values[model] = np.mean(
                [_f_scores(counts, betas, analysis.setup.positive) for counts in runs],
                axis=0,
            ).tolist()
    if not values:
        return None
    names, table = list(values), np.array(list(values.values()))
    best = table.round(12).argmax(axis=0)
    leaders = [(betas[0], names[best[0]])]
    for at in np.flatnonzero(np.diff(best)).tolist():
        before, after = table[best[at], at : at + 2] - table[best[at + 1], at : at + 2]
        crossing = float(betas[at] + (betas[at + 1] - betas[at]) * before / (before - after))
        leaders.append((crossing, names[best[at + 1]]))
    return FCurves(betas, values, leaders)


def _band(analysis: Analysis, model: str, label: int, points: curves.Vertices) -> Band:
    metrics = analysis.models[model]
    total, support = metrics.summary.total, metrics.summary.support
    others = Totals(*(whole - part[label] for whole, part in zip(total, support, strict=True)))
    rows = (metrics.dependence.trials(metrics.per_run(float(n))) for n in (support.effective[label], others.effective))
    positives, negatives = rows
    critical = critical_value(analysis.confidence, max(1, metrics.dependence.df))
    return Band(*curves.roc_band(points, positives, negatives, critical))


def drawn_curves(analysis: Analysis, explored: Collection[int]) -> list[Curve]:
    """Thin each ROC and PR curve for drawing. Those of the `explored` classes keep more detail, and get a band."""

    def drawn(task: tuple[str, int | None, Sweep]) -> Curve:
        model, label, sweep = task
        points = curves.thinned(curves.vertices(sweep, curves.visible_steps(sweep)), label is None or label in explored)
        if analysis.models[model].rows <= MOST_WORKED_ROWS:
            points = curves.every_score(sweep.ranking)
        per_run = analysis.models[model].per_run
        return Curve(
            model,
            amount(per_run(sweep.positives)),
            amount(per_run(sweep.negatives)),
            points.threshold.tolist(),
            amounts(per_run(points.tp)),
            amounts(per_run(points.fp)),
            None if label is None else analysis.setup.classes[label],
            curves.safe_places(sweep.ranking, points.threshold).tolist(),
            _band(analysis, model, label, points) if label is not None and label in explored else None,
        )

    tasks: list[tuple[str, int | None, Sweep]] = []
    for model, metrics in analysis.models.items():
        named = [(None, metrics.sweeps.micro), *sorted(metrics.sweeps.by_class.items())]
        tasks += [(model, label, sweep) for label, sweep in named if sweep and sweep.positives and sweep.negatives]
    return in_parallel(drawn, tasks, max((len(sweep.score) for *_, sweep in tasks), default=0))


def enclosures(analysis: Analysis, leader: str | None) -> list[Enclosure]:
    """Compare the curves of every pair that shares rows; of the leader's pairs only, where all are too many."""
    setup = analysis.setup
    sweeps = {model: metrics.sweeps.by_class for model, metrics in analysis.models.items() if not metrics.seeds}
    pairs = [(a, b) for a, b in combinations(sweeps, 2) if sweeps[a] and sweeps[b] and analysis.are_paired(a, b)]
    if len(pairs) * len(setup.classes) > MOST_ENCLOSURES:
        pairs = [pair for pair in pairs if leader in pair]
    records = []
    for label, name in enumerate(setup.classes if pairs else ()):
        every = {model: by_class.get(label) for model, by_class in sweeps.items()}
        found = {model: swept for model, swept in every.items() if swept and swept.positives and swept.negatives}
        size = sum(len(swept.score) for swept in found.values())
        paths = dict(zip(found, in_parallel(curves.vertices, found.values(), size), strict=True))
        for a, b in (pair for pair in pairs if pair[0] in paths and pair[1] in paths):
            verdict, crossings, stretches = enclosure(paths[a], paths[b], not setup.study.weighted)
            leads = [Lead(a if part.a_leads else b, part.recall, part.fpr, part.area) for part in stretches]
            records.append(Enclosure(a, b, verdict, None if setup.task.has_positive_class else name, crossings, leads))
    return records


def calibrations(analysis: Analysis) -> Iterator[Calibration]:
    """List each model's reliability bins, with Wilson intervals."""
    for model, metrics in analysis.models.items():
        if (sums := metrics.summary.reliability) is None:
            continue
        critical, bins = critical_value(analysis.confidence, max(1, metrics.dependence.df)), []
        for at in np.flatnonzero(sums.mass):
            mass, observed = float(sums.mass[at]), float(sums.hits[at] / sums.mass[at])
            low, high = wilson_bounds(observed, metrics.dependence.trials(float(sums.effective_rows[at])), critical)
            bins.append(
                CalibrationBin(amount(metrics.per_run(mass)), float(sums.claimed[at]) / mass, observed, low, high),
            )
        yield Calibration(model, bins, sums.ece_by_chance * metrics.dependence.copies**0.5)


def score_range(ranking: Ranking) -> tuple[float, float]:
    """Return the lowest and the highest score; (0, 1) for scores that lie within it."""
    ends = np.concatenate([side.scores[[0, -1]] for side in (ranking.positives, ranking.negatives) if len(side.scores)])
    low, high = float(ends.min()), float(ends.max())
    return (0.0, 1.0) if low >= 0 and high <= 1 else (low, high)


def _between(side: Side, edges: Array) -> Array:
    return -np.diff(np.concatenate([[side.total], side.at_least(edges[1:-1]), [0.0]]))


def histograms(analysis: Analysis) -> Iterator[Histogram]:
    """Bin the scores by true class; outside binary tasks, the probabilities by whether they came true."""
    positive = analysis.setup.positive
    for model, metrics in analysis.models.items():
        summary = metrics.summary
        if positive is not None and (ranking := summary.rankings.get(positive)):
            low, high = score_range(ranking)
            edges = low + ((high - low) or 1.0) * np.arange(_HISTOGRAM_BINS + 1) / _HISTOGRAM_BINS
            positives, negatives = (_between(side, edges) for side in (ranking.positives, ranking.negatives))
        elif sums := summary.reliability:
            edges = np.arange(calibration.BINS + 1) / calibration.BINS
            positives, negatives = sums.hits, sums.mass - sums.hits
        else:
            continue
        yield Histogram(model, edges.tolist(), amounts(metrics.per_run(positives)), amounts(metrics.per_run(negatives)))
