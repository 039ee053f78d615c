"""The data behind the report's matrices and charts."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from reportgen.analysis.assessment import Assessment
from reportgen.analysis.estimates import amount, amounts
from reportgen.core import calibration, curves
from reportgen.core.arrays import Array, in_parallel
from reportgen.core.count_metrics import f_by_beta
from reportgen.core.counts import Confusion
from reportgen.core.distributions import critical_value
from reportgen.core.enclosure import enclosure
from reportgen.core.intervals import wilson_bounds
from reportgen.core.ranking import Ranking, Side
from reportgen.core.sweep import Sweep
from reportgen.results.records import Calibration, CalibrationBin, Curve, Enclosure, FCurves, Histogram, Lead, Matrix

MOST_ENCLOSURES = 3000
_HISTOGRAM_BINS = 20


def matrices(assessment: Assessment) -> Iterator[Matrix]:
    for model, own in assessment.models.items():
        if isinstance(counts := own.reading.summary.counts, Confusion):
            yield Matrix(
                model, list(zip(counts.truth.tolist(), counts.pred.tolist(), amounts(counts.mass), strict=True))
            )


def f_curves(assessment: Assessment) -> FCurves | None:
    asked = assessment.plan.betas
    low, high = np.log2(min(0.25, *asked)), np.log2(max(4.0, *asked))
    betas = sorted({*np.round(2 ** np.linspace(low, high, 49), 5).tolist(), *asked})
    values = {}
    for model, own in assessment.models.items():
        if (counts := own.reading.summary.class_counts) is not None and counts.mass[:3].any():
            values[model] = f_by_beta(counts.mass, betas, assessment.plan.setup.positive)
    if not values:
        return None
    names, table = list(values), np.array(list(values.values()))
    best = table.round(12).argmax(axis=0)
    leaders = [(betas[0], names[best[0]])]
    for at in np.flatnonzero(np.diff(best)).tolist():
        before, after = table[best[at], at : at + 2] - table[best[at + 1], at : at + 2]
        leaders.append(
            (float(betas[at] + (betas[at + 1] - betas[at]) * before / (before - after)), names[best[at + 1]])
        )
    return FCurves(betas, values, leaders)


def drawn_curves(assessment: Assessment) -> list[Curve]:
    def drawn(task: tuple[str, str | None, Sweep]) -> Curve:
        model, label, sweep = task
        points = curves.thinned(curves.vertices(sweep))
        totals = amount(sweep.positives), amount(sweep.negatives)
        return Curve(model, *totals, points.threshold.tolist(), amounts(points.tp), amounts(points.fp), label)

    tasks: list[tuple[str, str | None, Sweep]] = []
    for model, own in assessment.models.items():
        sweeps, classes = own.reading.sweeps, assessment.plan.setup.classes
        named = [(None, sweeps.micro), *((classes[label], sweep) for label, sweep in sorted(sweeps.by_class.items()))]
        tasks += [(model, label, sweep) for label, sweep in named if sweep and sweep.positives and sweep.negatives]
    return in_parallel(drawn, tasks, max((len(sweep.score) for *_, sweep in tasks), default=0))


def enclosures(assessment: Assessment, leader: str | None) -> list[Enclosure]:
    """For every pair that shares rows; for the leader's pairs only, where all would be too many."""
    setup = assessment.plan.setup
    sweeps = {model: own.reading.sweeps.by_class for model, own in assessment.models.items()}
    pairs = [(a, b) for a, b in combinations(sweeps, 2) if sweeps[a] and sweeps[b] and assessment.are_paired(a, b)]
    if len(pairs) * len(setup.classes) > MOST_ENCLOSURES:
        pairs = [pair for pair in pairs if leader in pair]
    records = []
    for label, name in enumerate(setup.classes if pairs else ()):
        paths = {
            model: curves.vertices(own[label])
            for model, own in sweeps.items()
            if label in own and own[label].positives and own[label].negatives
        }
        for a, b in (pair for pair in pairs if pair[0] in paths and pair[1] in paths):
            verdict, crossings, stretches = enclosure(paths[a], paths[b], not setup.weighted)
            leads = [Lead(a if own.a_leads else b, own.recall, own.fpr, own.area) for own in stretches]
            records.append(Enclosure(a, b, verdict, None if setup.task == "binary" else name, crossings, leads))
    return records


def calibrations(assessment: Assessment) -> Iterator[Calibration]:
    for model, own in assessment.models.items():
        if (sums := own.reading.summary.reliability) is None:
            continue
        critical, bins = critical_value(assessment.confidence, max(1, own.design.df)), []
        for at in np.flatnonzero(sums.mass):
            mass, observed = float(sums.mass[at]), float(sums.hits[at] / sums.mass[at])
            low, high = wilson_bounds(observed, own.design.trials(float(sums.effective_rows[at])), critical)
            bins.append(CalibrationBin(amount(mass), float(sums.claimed[at]) / mass, observed, low, high))
        yield Calibration(model, bins)


def score_range(ranking: Ranking) -> tuple[float, float]:
    """(0, 1) for scores that lie within it."""
    ends = np.concatenate([side.scores[[0, -1]] for side in (ranking.positives, ranking.negatives) if len(side.scores)])
    low, high = float(ends.min()), float(ends.max())
    return (0.0, 1.0) if low >= 0 and high <= 1 else (low, high)


def _between(side: Side, edges: Array) -> list[int | float]:
    return amounts(-np.diff(np.concatenate([[side.total], side.at_least(edges[1:-1]), [0.0]])))


def histograms(assessment: Assessment) -> Iterator[Histogram]:
    """Binary: the score, by true class. Otherwise: the probabilities, by whether they came true."""
    positive = assessment.plan.setup.positive
    for model, own in assessment.models.items():
        summary = own.reading.summary
        if positive is not None and (ranking := summary.rankings.get(positive)):
            low, high = score_range(ranking)
            edges = low + ((high - low) or 1.0) * np.arange(_HISTOGRAM_BINS + 1) / _HISTOGRAM_BINS
            yield Histogram(
                model, edges.tolist(), _between(ranking.positives, edges), _between(ranking.negatives, edges)
            )
        elif sums := summary.reliability:
            edges = np.arange(calibration.BINS + 1) / calibration.BINS
            yield Histogram(model, edges.tolist(), amounts(sums.hits), amounts(sums.mass - sums.hits))
