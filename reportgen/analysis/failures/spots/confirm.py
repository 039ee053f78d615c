"""Counts the search's winners on all rows, and tests them on the half that did not propose them.

A run's sums have the shape (amounts, patterns, buckets). A row's pattern has a bit for each spot that it is in. The
held-out rows fall into buckets by their clusters, and one more bucket has all the other rows.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.failures.spots.conditions import meets_all
from reportgen.analysis.failures.spots.error_rates import ErrorRates
from reportgen.analysis.failures.spots.halves import independent_rows, is_held_out, unit_hashes
from reportgen.analysis.failures.spots.variables import LEAST_ROWS
from reportgen.core.arrays import Array, block_slices, dot, tally
from reportgen.core.distributions import binomial_tail, two_sided_p
from reportgen.dataset.batch import Batch, Piece, Scope, Setup
from reportgen.results.records import Condition, WeakSpot
from reportgen.study import Study

Spots = Sequence[Sequence[Condition]]

_HELD_OUT_BUCKETS = 256
_BUCKETS = _HELD_OUT_BUCKETS + 1

# With millions of rows, gaps too small to matter are significant.
_LEAST_RATIO = 1.25
_LEAST_GAP = 0.1


class _Amounts(NamedTuple):
    """What is summed over rows, in the order of the sums' first axis. Each is a number or an array."""

    rows: Any
    mass: Any
    wrong: Any
    expected: Any  # errors, given the true classes
    variance: Any  # of those errors

    @property
    def error_rate(self) -> Any:
        """Return the share that is wrong."""
        return self.wrong / self.mass


def count_piece(
    setup: Setup,
    error_rates: Mapping[Scope, ErrorRates],
    proposed: Mapping[Scope, Spots],
    piece: Piece,
) -> dict[Scope, Array]:
    """Sum one piece of the data, for each run that has spots to test."""
    sums = {}
    for run, batch in piece().items():
        if spots := proposed.get(run):
            sums[run] = _count(setup, error_rates[run], spots, batch)
    return sums


def _count(setup: Setup, error_rates: ErrorRates, spots: Spots, batch: Batch) -> Array:
    """Sum a batch by pattern and by bucket."""
    codes = _patterns(spots, batch) * _BUCKETS + _buckets(setup, batch)
    patterns = 1 << len(spots)
    cells = patterns * _BUCKETS
    sums = np.zeros((len(_Amounts._fields), cells))
    for block in block_slices(batch.size):
        amounts = _amounts_of_rows(error_rates, batch.take(block))
        sums += [tally(codes[block], amount, cells) for amount in amounts]
    return sums.reshape(-1, patterns, _BUCKETS)


def _patterns(spots: Spots, batch: Batch) -> Array:
    """Give each row a bit for each spot that it is in."""
    assert batch.features is not None
    patterns = np.zeros(batch.size, np.intp)
    for bit, conditions in enumerate(spots):
        patterns += meets_all(conditions, batch.features).astype(np.intp) << bit
    return patterns


def _buckets(setup: Setup, batch: Batch) -> Array:
    """Give each row its bucket. The last is for the rows that the test does not use."""
    hashes = unit_hashes(batch)
    is_tested = is_held_out(hashes) & independent_rows(setup, batch)
    return np.where(is_tested, (hashes % _HELD_OUT_BUCKETS).astype(np.intp), _HELD_OUT_BUCKETS)


def _amounts_of_rows(error_rates: ErrorRates, batch: Batch) -> _Amounts:
    """Return what each row adds to each sum."""
    weight = np.ones(batch.size) if batch.weight is None else batch.weight
    chance = error_rates.chance_wrong(batch)
    return _Amounts(
        rows=None,  # which `tally` takes as 1 a row
        mass=weight,
        wrong=weight * batch.is_wrong,
        expected=weight * chance,
        variance=weight**2 * chance * (1 - chance),
    )


def confirmed(
    study: Study,
    model: str,
    spots: Spots,
    sums: Array,
    *,
    tests: int,
    alpha: float,
) -> Iterator[WeakSpot]:
    """Yield the spots that hold after Bonferroni's correction for `tests`. Each must hold outside those before it."""
    are_independent = not study.clustered and not study.weighted
    patterns = np.arange(sums.shape[1])
    is_left = np.ones(len(patterns), bool)
    for bit, conditions in enumerate(spots):
        is_inside = (patterns >> bit) % 2 == 1

        # Of the rows that are in no earlier spot, as (amounts, buckets)
        left_inside = sums[:, is_left & is_inside].sum(axis=1)
        left_outside = sums[:, is_left & ~is_inside].sum(axis=1)
        p = min(1.0, tests * _p_value(_held_out(left_inside), _held_out(left_outside), are_independent))
        holds_on_its_own = p < alpha and _matters(_total(left_inside), _total(left_outside))

        inside = _Amounts._make(sums[:, is_inside].sum(axis=(1, 2)))
        outside = _Amounts._make(sums[:, ~is_inside].sum(axis=(1, 2)))
        if holds_on_its_own and _matters(inside, outside):
            yield WeakSpot(
                model=model,
                columns=list(dict.fromkeys(condition.column for condition in conditions)),
                conditions=list(conditions),
                rows=int(inside.rows),
                error_rate=min(1.0, float(inside.error_rate)),
                rest_error_rate=min(1.0, float(outside.error_rate)),
                p=float(p),
                share_of_errors=float(inside.wrong / (inside.wrong + outside.wrong)),
            )
            is_left &= ~is_inside


def _held_out(by_bucket: Array) -> Array:
    return by_bucket[:, :_HELD_OUT_BUCKETS]


def _total(by_bucket: Array) -> _Amounts:
    return _Amounts._make(by_bucket.sum(axis=1))


def _p_value(inside_by_bucket: Array, outside_by_bucket: Array, are_independent: bool) -> float:
    """Test whether a spot has more than its share of the errors. Each side has (amounts, buckets) sums.

    The test is binomial. With clusters or weights, a test over the buckets must agree with it.
    """
    inside = _total(inside_by_bucket)
    outside = _total(outside_by_bucket)
    if not (inside.expected > 0 and outside.expected > 0 and inside.variance > 0):
        return 1.0
    errors = inside.wrong + outside.wrong
    expected_errors = inside.expected + outside.expected
    share = inside.expected / expected_errors

    # Errors that are common vary less than a count does, and weighted ones more.
    dispersion = (1 - share) * inside.variance / inside.expected + share * outside.variance / outside.expected
    binomial_p = binomial_tail(inside.wrong / dispersion, errors / dispersion, share)
    if are_independent or not errors:
        return binomial_p

    scale = errors / expected_errors
    excess = (1 - share) * _residuals(inside_by_bucket, scale) - share * _residuals(outside_by_bucket, scale)
    if excess.sum() > 0:
        z = excess.sum() / math.sqrt(dot(excess, excess))  # A few clusters alone cannot make this large.
        return max(binomial_p, two_sided_p(z) / 2)
    return 1.0


def _residuals(by_bucket: Array, scale: float) -> Array:
    """Return each bucket's errors less those expected, which `scale` brings to the total that was seen."""
    amounts = _Amounts._make(by_bucket)
    return np.asarray(amounts.wrong - scale * amounts.expected)


def _matters(inside: _Amounts, outside: _Amounts) -> bool:
    """Tell whether the errors inside are clearly more, both as they are and for the mix of classes."""
    if inside.rows < LEAST_ROWS or not outside.expected > 0:
        return False
    rate = inside.error_rate
    usual_rate = outside.wrong / outside.expected * inside.expected / inside.mass  # for the classes inside
    is_well_above_usual = rate >= _LEAST_RATIO * usual_rate or rate >= usual_rate + _LEAST_GAP
    return bool(rate > outside.error_rate and is_well_above_usual)
