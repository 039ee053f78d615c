"""For each pair of models, whether one's curve lies wholly above the other's."""

from collections.abc import Iterator
from itertools import combinations

from reportgen.analysis.curves.roc_pr import sweeps_of_class
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import in_parallel
from reportgen.core.curves import vertices
from reportgen.core.enclosure import enclosure
from reportgen.results.records import Enclosure, Lead

_MOST_ENCLOSURES = 3000  # pairs x classes


def enclosures(analysis: Analysis, leader: str | None) -> list[Enclosure]:
    """Compare the curves of every pair that shares rows; of the leader's pairs only, where all are too many."""
    if not analysis.setup.task.has_true_negatives:
        return []
    classes = analysis.setup.classes
    models = [model for model, metrics in analysis.models.items() if metrics.sweeps.by_class and not metrics.seeds]
    pairs = [(a, b) for a, b in combinations(models, 2) if analysis.are_paired(a, b)]
    if len(pairs) * len(classes) > _MOST_ENCLOSURES:
        pairs = [pair for pair in pairs if leader in pair]
    if not pairs:
        return []
    return [record for label in range(len(classes)) for record in _of_class(analysis, label, pairs)]


def _of_class(analysis: Analysis, label: int, pairs: list[tuple[str, str]]) -> Iterator[Enclosure]:
    """Compare one class's curves, for the pairs in which both models have one."""
    setup = analysis.setup
    in_pairs = {model for pair in pairs for model in pair}
    sweeps = {model: sweep for model, sweep in sweeps_of_class(analysis, label).items() if model in in_pairs}
    size = sum(len(sweep.score) for sweep in sweeps.values())
    curves = dict(zip(sweeps, in_parallel(vertices, sweeps.values(), size), strict=True))

    whole_counts = not setup.study.weighted
    for a, b in pairs:
        if a not in curves or b not in curves:
            continue
        verdict, crossings, stretches = enclosure(curves[a], curves[b], whole_counts)
        leads = [
            Lead(model=a if stretch.a_leads else b, recall=stretch.recall, fpr=stretch.fpr, area=stretch.area)
            for stretch in stretches
        ]
        yield Enclosure(
            a=a,
            b=b,
            label=None if setup.task.has_positive_class else setup.classes[label],
            verdict=verdict,
            crossings=crossings,
            leads=leads,
        )
