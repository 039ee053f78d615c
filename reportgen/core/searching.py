"""Searching and ordering large arrays, faster than numpy's searchsorted and argsort do."""

import numpy as np

from reportgen.core.arrays import Array, run_starts

_CELLS_PER_VALUE = 2
_STEPS = 4  # along a cell, before a binary search takes over
_LEAST_TO_PACK = 1 << 14  # values


class SortedIndex:
    """Finds places among distinct ascending values. A table over even cells of their range leads close to each."""

    def __init__(self, ordered: Array) -> None:
        self._low = float(ordered[0])
        self._last = _CELLS_PER_VALUE * len(ordered)
        span = float(ordered[-1]) - self._low
        self._scale = min(1e150, self._last / (span or 1.0))
        beyond_all = np.iinfo(ordered.dtype).max if ordered.dtype.kind == "u" else np.inf
        self._padded = np.append(ordered, ordered.dtype.type(beyond_all))
        sizes = np.bincount(self._cells(ordered), minlength=self._last + 1)
        self._starts = (np.cumsum(sizes) - sizes).astype(np.int32 if len(ordered) < 2**31 else np.intp)

    def _cells(self, values: Array) -> Array:
        cells = np.subtract(values, self._low, dtype=np.float64)
        cells *= self._scale
        return np.asarray(np.clip(cells, 0, self._last, out=cells).astype(np.intp))

    def find(self, values: Array) -> tuple[Array, Array]:
        """Count the entries below each value, and tell whether the next one equals it."""
        places = self._starts.take(self._cells(values)).astype(np.intp)
        found = self._padded.take(places)
        rows = np.flatnonzero(found < values)  # those that have not reached their place
        for _ in range(_STEPS):
            onward = places.take(rows) + 1
            entries = self._padded.take(onward)
            places[rows] = onward
            found[rows] = entries
            rows = rows[entries < values.take(rows)]
        rows = rows[np.argsort(values.take(rows))]  # In ascending order, the searches miss the cache far less.
        places[rows] = np.searchsorted(self._padded, values.take(rows))
        found[rows] = self._padded.take(places.take(rows))
        return places, found == values


def _runs_round(keys: Array, low_bits: int, places: Array) -> Array:
    """List the places of the ascending keys that differ only in their low bits from one at these ascending places."""
    leading = keys.take(places) & ~low_bits
    leading = leading[run_starts(leading)]
    starts = np.searchsorted(keys, leading)
    sizes = np.searchsorted(keys, leading | low_bits, "right") - starts
    return np.asarray(np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes))


def sorted_with_order(values: Array) -> tuple[Array, Array]:
    """Return floats in ascending order, and where each came from.

    Each position is packed under its value's leading bits, so that one vectorised sort does nearly all the work.
    """
    if len(values) < _LEAST_TO_PACK:
        order = np.argsort(values)
        return values.take(order), order
    keys = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # Adding 0 turns -0.0 into 0.0.
    if keys.min() < 0:  # The bits of negative floats run the other way.
        keys ^= (keys >> 63) & np.iinfo(np.int64).max
    positions = (1 << len(values).bit_length()) - 1
    keys &= ~positions
    keys |= np.arange(len(values))
    keys.sort()
    order = keys & positions
    ordered = values.take(order)
    falls = np.flatnonzero(ordered[1:] < ordered[:-1])
    if len(falls):  # Values with equal leading bits are as they came.
        rows = _runs_round(keys, positions, falls)
        mended = rows.take(np.argsort(ordered.take(rows), kind="stable"))
        order[rows] = order.take(mended)
        ordered[rows] = ordered.take(mended)
    return ordered, order
