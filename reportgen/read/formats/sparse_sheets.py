"""Sheets that a stray cell makes huge. The parser holds a full grid, so the gaps are closed before it sees them."""

import re
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array

_CELL = re.compile(rb'( r=")([A-Z]{0,6})(\d{1,12})"')
_LARGE_GRID = 1_000_000
_SPARSE = 20  # places for each cell
_WIDEST_GAP = 8


def column_number(letters: bytes) -> int:
    """Return 1 for A, and 27 for AA."""
    return sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters)))


def _letters(number: int) -> bytes:
    return b"" if not number else _letters((number - 1) // 26) + bytes([65 + (number - 1) % 26])


def is_sparse(rows: int, columns: int, cells: int) -> bool:
    """Tell whether a sheet's grid is large, and nearly empty."""
    return rows * columns > max(_LARGE_GRID, _SPARSE * cells)


def _closer(used: set[int]) -> dict[int, int]:
    ordered = sorted(used)
    return dict(zip(ordered, np.cumsum(np.minimum(np.diff(ordered, prepend=0), _WIDEST_GAP)).tolist(), strict=True))


class Squeeze(NamedTuple):
    """Where each row and each column that is used goes."""

    rows: dict[int, int]
    columns: dict[int, int]

    @classmethod
    def of(cls, sheets: list[bytes]) -> "Squeeze":
        """Plan to close the gaps that all these sheets share."""
        found = [cell for sheet in sheets for cell in _CELL.findall(sheet)]
        letters = {letters for _, letters, _ in found if letters}
        return cls(_closer({int(row) for *_, row in found}), _closer(set(map(column_number, letters))))

    def applied(self, sheet: bytes) -> bytes:
        """Move a sheet's cells."""

        def moved(cell: re.Match[bytes]) -> bytes:
            letters = _letters(self.columns[column_number(cell[2])]) if cell[2] else b""
            return b'%s%s%d"' % (cell[1], letters, self.rows[int(cell[3])])

        return _CELL.sub(moved, re.sub(rb"<dimension [^>]*/>", b"", sheet))

    def real_rows(self, rows: Array) -> Array:
        """Return the numbers that these rows have in the workbook."""
        real, moved = np.array([(0, 0), *self.rows.items()]).T
        at = np.searchsorted(moved, rows, "right") - 1
        return np.asarray(real[at] + rows - moved[at])
