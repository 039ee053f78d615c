"""Counts the search's winners on all rows, and tests them on the half that did not propose them."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from reportgen.analysis.failures.spots.conditions import LEAST_ROWS, meets_all
from reportgen.analysis.failures.spots.halves import Expectation, independent_rows, is_held_out, unit_hashes
from reportgen.analysis.measure.summary import block_slices
from reportgen.core.arrays import Array, dot, tally
from reportgen.core.distributions import binomial_tail, two_sided_p
from reportgen.dataset.batch import Batch, Piece, Scope, Setup
from reportgen.results.records import Condition, WeakSpot

Spots = Sequence[Sequence[Condition]]
_BUCKETS = 256  # of the held-out half's clusters. One more has all the other rows.
_ROWS, _MASS, _WRONG, _EXPECTED, _VARIANCE = range(5)
# With millions of rows, gaps too small to matter are significant.
_LEAST_RATIO, _LEAST_GAP = 1.25, 0.1


def _count(setup: Setup, expectation: Expectation, spots: Spots, batch: Batch) -> Array:
    """Return (amounts, patterns, buckets) sums. A row's pattern has a bit for each spot that it is in."""
    assert batch.features is not None
    patterns = sum(meets_all(spot, batch.features).astype(np.intp) << at for at, spot in enumerate(spots))
    hashes = unit_hashes(batch)
    is_tested = is_held_out(hashes) & independent_rows(setup, batch)
    codes = patterns * (_BUCKETS + 1) + np.where(is_tested, (hashes % _BUCKETS).astype(np.intp), _BUCKETS)
    sums = np.zeros((5, (_BUCKETS + 1) << len(spots)))
    for block in block_slices(batch.size):
        part = batch.take(block)
        weight, expected = np.ones(part.size) if part.weight is None else part.weight, expectation.chance_wrong(part)
        amounts = (None, weight, weight * part.is_wrong, weight * expected, weight**2 * expected * (1 - expected))
        sums += [tally(codes[block], amount, sums.shape[1]) for amount in amounts]
    return sums.reshape(5, -1, _BUCKETS + 1)


def count_piece(
    setup: Setup,
    expectations: Mapping[Scope, Expectation],
    found: Mapping[Scope, Spots],
    piece: Piece,
) -> dict[Scope, Array]:
    """Count one piece of the data."""
    return {run: _count(setup, expectations[run], found[run], rows) for run, rows in piece().items() if found.get(run)}


def _p_value(inside: Array, outside: Array, are_independent: bool) -> float:
    """Test whether a spot has more than its share of the errors. Each side has (amounts, buckets) sums."""
    here, there = inside.sum(axis=1), outside.sum(axis=1)
    if not (here[_EXPECTED] > 0 and there[_EXPECTED] > 0 and here[_VARIANCE] > 0):
        return 1.0
    errors, share = here[_WRONG] + there[_WRONG], here[_EXPECTED] / (here[_EXPECTED] + there[_EXPECTED])
    # Errors that are common vary less than a count does, and weighted ones more.
    dispersion = (1 - share) * here[_VARIANCE] / here[_EXPECTED] + share * there[_VARIANCE] / there[_EXPECTED]
    p = binomial_tail(here[_WRONG] / dispersion, errors / dispersion, share)
    if are_independent or not errors:
        return p
    scale = errors / (here[_EXPECTED] + there[_EXPECTED])
    residuals = [side[_WRONG] - scale * side[_EXPECTED] for side in (inside, outside)]
    excess = (1 - share) * residuals[0] - share * residuals[1]  # A few clusters alone cannot make this large.
    return max(p, two_sided_p(excess.sum() / math.sqrt(dot(excess, excess))) / 2) if excess.sum() > 0 else 1.0


def _matters(here: Array, there: Array) -> bool:
    """Tell whether the errors are clearly more, both as they are and for the mix of classes."""
    if here[_ROWS] < LEAST_ROWS or not there[_EXPECTED] > 0:
        return False
    rate = here[_WRONG] / here[_MASS]
    usual = there[_WRONG] / there[_EXPECTED] * here[_EXPECTED] / here[_MASS]
    return bool(rate > there[_WRONG] / there[_MASS] and (rate >= _LEAST_RATIO * usual or rate >= usual + _LEAST_GAP))


def confirmed(setup: Setup, model: str, spots: Spots, sums: Array, tests: int, level: float) -> Iterator[WeakSpot]:
    """Yield the spots that hold after Bonferroni's correction. Each must hold outside those before it."""
    patterns = np.arange(sums.shape[1])
    is_left = np.ones(len(patterns), bool)
    for at, conditions in enumerate(spots):
        is_in = (patterns >> at) % 2 == 1
        inside, outside = (sums[:, is_left & side].sum(axis=1) for side in (is_in, ~is_in))
        p = min(
            1.0, tests * _p_value(inside[:, :-1], outside[:, :-1], not (setup.study.clustered or setup.study.weighted))
        )
        here, there = (sums[:, side].sum(axis=(1, 2)) for side in (is_in, ~is_in))
        if p < level and _matters(inside.sum(axis=1), outside.sum(axis=1)) and _matters(here, there):
            rate, rest = (min(1.0, float(side[_WRONG] / side[_MASS])) for side in (here, there))
            columns = list(dict.fromkeys(condition.column for condition in conditions))
            share = float(here[_WRONG] / (here[_WRONG] + there[_WRONG]))
            yield WeakSpot(model, columns, list(conditions), int(here[_ROWS]), rate, rest, float(p), share)
            is_left &= ~is_in
