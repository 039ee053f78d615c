"""The rows that only one of two paired models gets right, and those that both get wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

import numpy as np

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.covariances import pair_up
from reportgen.analysis.uncertainty.influence import Paired
from reportgen.core.arrays import Array, amount
from reportgen.dataset.batch import Batch, Scope
from reportgen.results.records import Flip


def paired_rivals(runs: list[ScopeMetrics]) -> list[Paired]:
    """Group the runs of the models that have predictions, and share their rows in every run."""
    rivals, sizes = [], Counter(run.scope.model for run in runs)
    for paired in pair_up(run for run in runs if run.summary.counts is not None):
        whole = [model for model, size in Counter(run.model for run in paired).items() if size == sizes[model]]
        if len(whole) > 1:
            rivals.append(tuple(run for run in paired if run.model in whole))
    return rivals


def _both_wrong(batches: list[Batch]) -> Array:
    """Count, for each pair of runs, the rows that both get wrong. The diagonal has each one's own."""
    wrong, mass = [batch.is_wrong for batch in batches], batches[0].mass
    if mass is None:
        bits = np.array([np.packbits(each) for each in wrong])
        return np.array([np.bitwise_count(bits & row).sum(axis=1) for row in bits], float)
    stacked = np.array(wrong)
    return np.array([np.einsum("an,n->a", stacked[:, each], mass[each]) for each in wrong])


def count_flips(wanted: Iterable[Paired], batches: Mapping[Scope, Batch]) -> dict[Paired, Array]:
    """Count one piece of the data."""
    return {runs: _both_wrong([batches[run] for run in runs]) for runs in wanted if runs[0] in batches}


def flips(counts: Mapping[Paired, Array]) -> Iterator[Flip]:
    """Give each pair of models its counts. With seeds, they are means over all pairs of runs."""
    for runs, both in counts.items():
        places = {run.model: [at for at, other in enumerate(runs) if other.model == run.model] for run in runs}
        for a, b in combinations(places, 2):
            shared = both[np.ix_(places[a], places[b])].mean()
            only_b, only_a = (max(0.0, both.diagonal()[places[model]].mean() - shared) for model in (a, b))
            yield Flip(a, b, amount(only_a), amount(only_b), amount(shared))
