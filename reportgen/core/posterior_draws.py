"""Draws of a 2x2 table from its posterior, from which a binary task's count metrics take their intervals."""

import threading
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.counts import Cells, without_slopes

_DRAWS = 4000

# RandomState is used because numpy promises that its stream never changes. Making one costs more than a cell's draws,
# so there is only this one, which is set to its place in the stream before each use.
_RANDOM = np.random.RandomState(0)
_RANDOM_LOCK = threading.Lock()
_START = _RANDOM.get_state()


class _Drawn(NamedTuple):
    """The draws of a table's first cells, and where they have left the random stream."""

    cells: tuple[Array, ...]
    state: Any


def drawn_counts(counts: Array) -> list[float]:
    """Pick, of (4, 2) counts, the class's that are drawn. Their sizes decide, so renaming classes changes nothing."""
    by_class: list[list[float]] = counts.T.tolist()
    return min(by_class)


def binary_draws(counts: Array) -> Cells:
    """Draw 2x2 tables from the Dirichlet of these counts + 0.5, which have shape (4, 2)."""
    tables = counts.T.tolist()
    drawn_class = tables.index(drawn_counts(counts))
    # Classes are the last axis but lie apart in memory, which makes sums over them several times faster.
    draws = np.empty((4, 2, _DRAWS))
    of_drawn = draws[:, drawn_class]
    of_drawn[:] = _draw_cells(tuple(tables[drawn_class])).cells
    if tables[0] == tables[1]:  # Neither class comes first, so each gets the other's draws too.
        of_drawn[:, _DRAWS // 2 :] = of_drawn[::-1, : _DRAWS // 2]
    draws[:, 1 - drawn_class] = of_drawn[::-1]  # One class's TP, FP, FN and TN are the other's TN, FN, FP and TP.
    return without_slopes(draws.swapaxes(1, 2))


@lru_cache(128)
def _draw_cells(counts: tuple[float, ...]) -> _Drawn:
    """Draw each cell in turn from one stream. Tables that begin with the same counts share those cells' draws."""
    if not counts:
        return _Drawn(cells=(), state=_START)
    earlier = _draw_cells(counts[:-1])
    with _RANDOM_LOCK:
        _RANDOM.set_state(earlier.state)
        last = _RANDOM.standard_gamma(counts[-1] + 0.5, _DRAWS)
        return _Drawn(cells=(*earlier.cells, last), state=_RANDOM.get_state())
