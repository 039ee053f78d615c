"""Small array helpers that the formulas share."""

import operator
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_LEAST_FOR_THREADS = 200_000  # array elements
_THREADS = 4
ROWS_AT_ONCE = 1 << 17  # Few enough for a block's temporaries to stay in cache.
ROUNDING = 1e-12  # the relative error that sums of weights are allowed, where they are held against a bound


def block_slices(size: int, length: int | None = None) -> list[slice]:
    """Cut `size` entries into blocks of at most `length`, which is by default `ROWS_AT_ONCE`."""
    length = length or ROWS_AT_ONCE
    return [slice(start, start + length) for start in range(0, size, length)]


def in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item], size: int) -> list[_Result]:
    """Map over threads when `size` array elements make it pay; numpy frees the GIL as it works."""
    if size < _LEAST_FOR_THREADS:
        return [work(item) for item in items]
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(work, items))


def at_once(first: Callable[[], _Item], second: Callable[[], _Result], size: int) -> tuple[_Item, _Result]:
    """Do two things side by side, when `size` array elements make it pay."""
    if size < _LEAST_FOR_THREADS:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(second)
        return first(), later.result()


def add_by_key(
    a: dict[_Item, _Result],
    b: dict[_Item, _Result],
    add: Callable[[Any, Any], _Result] = operator.add,
) -> dict[_Item, _Result]:
    """Merge two dicts, adding the values of the keys that both have."""
    return a | b | {key: add(value, b[key]) for key, value in a.items() if key in b}


def ratio(top: Any, bottom: Any) -> Array:
    """Divide, with NaN and no warning for 0/0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.true_divide(top, bottom))


def dot(a: Array, b: Array) -> float:
    """Return Σ a·b. BLAS would split the sum by core count, so results would differ between machines."""
    return float(np.einsum("i,i->", a, b, dtype=np.float64))


def total(values: Array, mass: Array | None) -> float:
    """Sum the values, each times its mass."""
    return float(values.sum(dtype=np.float64)) if mass is None else dot(values, mass)


def tally(codes: Array, mass: Array | None, size: int) -> Array:
    """Sum the rows' mass by code, for codes under `size`. A size of 0 stands for as many as occur."""
    if mass is None and size == 2 and codes.dtype.itemsize == 1:  # ten times as fast as bincount
        ones = np.count_nonzero(codes)
        return np.array([len(codes) - ones, ones], np.float64)
    # With so few sums, bincount waits on each addition.
    if mass is not None and size == 2 and len(codes) >= ROWS_AT_ONCE:
        return np.array([dot(mass, codes == 0), dot(mass, codes != 0)])
    # bincount first widens the codes, which is best done within the cache.
    if mass is None and len(codes) > 2 * ROWS_AT_ONCE > 16 * size:
        blocks = [codes[block] for block in block_slices(len(codes))]
        length = max(size, int(codes.max()) + 1)  # Each block must give as many sums.
        by_block = in_parallel(lambda block: tally(block, None, length), blocks, len(codes))
        return np.asarray(np.sum(by_block, axis=0))
    return np.bincount(codes, mass, minlength=size).astype(np.float64, copy=False)


def selected(values: Array, is_chosen: Array) -> Array:
    """Copy the values that are marked. numpy's `compress` would first list all their indices, at as much memory."""
    if len(values) <= ROWS_AT_ONCE:
        return np.compress(is_chosen, values)
    chosen = np.empty(np.count_nonzero(is_chosen), values.dtype)
    filled = 0
    for block in block_slices(len(values)):
        rows = np.flatnonzero(is_chosen[block])
        # In its default mode, `take` writes through a buffer.
        values[block].take(rows, out=chosen[filled : filled + len(rows)], mode="clip")
        filled += len(rows)
    return chosen


def run_starts(ordered: Array) -> Array:
    """Find where each run of equal values begins."""
    is_start = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


def amount(value: float) -> int | float:
    """Return a count as an integer, unless weights have made it fractional."""
    return int(value) if value == int(value) and value < 2**53 else float(value)


def amounts(values: Array) -> list[int | float]:
    """Return counts as integers, unless weights have made any of them fractional."""
    is_whole = (values == np.floor(values)).all() and (values < 2**53).all()
    counts: list[int | float] = (values.astype(np.int64) if is_whole else np.maximum(values, 0.0)).tolist()
    return counts


def to_single_precision(values: Array | float) -> Array:
    """Round to the nearest float32, but keep the type float64."""
    with np.errstate(over="ignore"):
        return np.asarray(values).astype(np.float32).astype(np.float64)
