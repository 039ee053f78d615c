"""The rows that only one of two paired models gets right, and those that both get wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

import numpy as np

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.pairing import Paired, pair_up
from reportgen.core.arrays import Array, amount
from reportgen.dataset.batch import Batch, Scope
from reportgen.results.records import Flip


def paired_rivals(runs: list[ScopeMetrics]) -> list[Paired]:
    """Group the runs of the models that have predictions, and share their rows in every run."""
    runs_in_all = Counter(run.scope.model for run in runs)
    with_predictions = [run for run in runs if run.summary.counts is not None]
    rivals = []
    for paired in pair_up(with_predictions):
        runs_here = Counter(run.model for run in paired)
        complete_models = [model for model, count in runs_here.items() if count == runs_in_all[model]]
        if len(complete_models) > 1:
            rivals.append(tuple(run for run in paired if run.model in complete_models))
    return rivals


def count_flips(wanted: Iterable[Paired], batches: Mapping[Scope, Batch]) -> dict[Paired, Array]:
    """Count the errors that paired runs share, in one piece of the data."""
    counts = {}
    for runs in wanted:
        if runs[0] in batches:
            counts[runs] = _both_wrong([batches[run] for run in runs])
    return counts


def _both_wrong(batches: list[Batch]) -> Array:
    """Count, for each pair of runs, the rows that both get wrong. The diagonal has each run's own errors."""
    errors = [batch.is_wrong for batch in batches]
    mass = batches[0].mass
    if mass is None:
        packed = np.array([np.packbits(is_wrong) for is_wrong in errors])
        return np.array([np.bitwise_count(packed & of_run).sum(axis=1) for of_run in packed], float)
    stacked = np.array(errors)
    return np.array([np.einsum("an,n->a", stacked[:, is_wrong], mass[is_wrong]) for is_wrong in errors])


def flips(counts: Mapping[Paired, Array]) -> Iterator[Flip]:
    """Give each pair of models its counts. With seeds, they are means over all pairs of runs."""
    for runs, both_wrong in counts.items():
        places = defaultdict(list)
        for place, run in enumerate(runs):
            places[run.model].append(place)
        errors = {model: both_wrong.diagonal()[own].mean() for model, own in places.items()}
        for a, b in combinations(places, 2):
            shared_errors = both_wrong[np.ix_(places[a], places[b])].mean()
            yield Flip(
                a=a,
                b=b,
                only_a_right=amount(max(0.0, errors[b] - shared_errors)),
                only_b_right=amount(max(0.0, errors[a] - shared_errors)),
                both_wrong=amount(shared_errors),
            )
