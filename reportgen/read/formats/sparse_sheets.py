"""Sheets that a stray cell makes huge. The parser holds a full grid, so the gaps are closed before it sees them."""

import re
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array

_ADDRESS = re.compile(rb' r="([A-Z]{0,6})(\d{1,12})"')  # A row's address has no letters.
_DECLARED_EXTENT = re.compile(rb"<dimension [^>]*/>")
_LETTERS = 26
_WIDEST_GAP = 8


def column_number(letters: bytes) -> int:
    """Return 1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = number * _LETTERS + letter - ord("A") + 1
    return number


def _column_letters(number: int) -> bytes:
    """Return A for 1, and AA for 27."""
    letters = b""
    while number:
        number, last = divmod(number - 1, _LETTERS)
        letters = bytes([ord("A") + last]) + letters
    return letters


def _with_narrow_gaps(used: set[int]) -> dict[int, int]:
    """Give each used row or column a new number, so that none is more than _WIDEST_GAP from the one before."""
    ordered = sorted(used)
    gaps = np.minimum(np.diff(ordered, prepend=0), _WIDEST_GAP)
    return dict(zip(ordered, np.cumsum(gaps).tolist(), strict=True))


class CompactLayout(NamedTuple):
    """The new number of each row and column that is used, once wide gaps are closed. If empty, nothing is moved."""

    rows: dict[int, int]
    columns: dict[int, int]

    @classmethod
    def of(cls, sheets: list[bytes]) -> "CompactLayout":
        """Plan to close the gaps that all these sheets share."""
        addresses = [address for sheet in sheets for address in _ADDRESS.findall(sheet)]
        used_rows = {int(digits) for _, digits in addresses}
        used_letters = {letters for letters, _ in addresses if letters}
        used_columns = {column_number(letters) for letters in used_letters}
        return cls(rows=_with_narrow_gaps(used_rows), columns=_with_narrow_gaps(used_columns))

    def move_cells(self, sheet: bytes) -> bytes:
        """Rewrite the addresses in a sheet's XML."""
        return _ADDRESS.sub(self._new_address, _DECLARED_EXTENT.sub(b"", sheet))

    def _new_address(self, address: re.Match[bytes]) -> bytes:
        """Return the attribute for where a cell or a row goes."""
        letters, digits = address.groups()
        if letters:
            letters = _column_letters(self.columns[column_number(letters)])
        return b' r="%s%d"' % (letters, self.rows[int(digits)])

    def original_rows(self, rows: Array) -> Array:
        """Return the numbers that these rows of the compact sheet have in the workbook."""
        original, compact = np.array([(0, 0), *self.rows.items()]).T
        used_row_above = np.searchsorted(compact, rows, "right") - 1
        return np.asarray(original[used_row_above] + rows - compact[used_row_above])
