"""Where the header is, among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.read.cells.spelling import as_number, canonical, is_fraction
from reportgen.read.vocabulary import MISSING_WORDS, role_of

Row = Sequence[str]
_MOST_TITLES = 50
_COLUMNS_LOOKED_AT = 60


class Header(NamedTuple):
    """A table's header, or the place where it would be."""

    start: int  # the index of the header, or else of the first row of data
    names: list[str] | None
    width: int  # of the data
    roles: int  # how many roles its names suggest


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_label(rows: Sequence[Row], at: int, column: int) -> bool:
    """Tell whether a cell such as `target` or `True` is data, because it comes again further down."""
    cell = rows[at][column]
    others = [row for row in rows[at + 1 :] if row != rows[at] or len(set(row)) == 1]
    if canonical(cell) in ("True", "False") and not any(map(role_of, set(rows[at]) - {cell})):
        return True
    return any(column < len(row) and row[column] == cell for row in others)


def _count_roles(rows: Sequence[Row], at: int) -> int:
    roles = [role_of(cell) for cell in rows[at][:_COLUMNS_LOOKED_AT]]
    return len({role for column, role in enumerate(roles) if role and not _is_label(rows, at, column)})


def _is_number(cell: str) -> bool:
    return as_number(cell.strip("*%")) is not None or cell.casefold() in MISSING_WORDS


def _differs_from_data(rows: Sequence[Row], at: int) -> bool:
    """Tell whether a row without a usual name is a header, because it differs in kind from the rows below."""
    row, below = rows[at], rows[at + 1 :]
    columns = [
        [other[column] for other in below if column < len(other) and other[column]]
        for column in range(min(len(row), _COLUMNS_LOOKED_AT))
    ]
    texts = [bool(cell) and not _is_number(cell) for cell in row]
    if any(is_text and cells and all(map(_is_number, cells)) for is_text, cells in zip(texts, columns, strict=False)):
        return True
    if len(row) > 1 and not row[0] and all(row[1:]) and len(columns[0]) == sum(map(any, below)):
        return True  # an unnamed index, or the corner of a matrix
    seen = {canonical(cell) for cells in columns for cell in cells}
    if list(row) == [str(n) for n in range(len(row))] and len(row) > 1:  # pandas numbers its columns
        has_fractions = any(cells and all(map(is_fraction, cells)) for cells in columns)
        return not seen.intersection(row) or len(rows) - at == len(row) + 1 < len(seen) or has_fractions
    return all(texts) and not seen.intersection(map(canonical, row)) and not any(cell[0] == "[" for cell in row)


def find_header(rows: Sequence[Row]) -> Header:
    """Find the header among rows of stripped cells, of which at least one is not blank."""
    used = [at for at, row in enumerate(rows) if any(row)]
    width = Counter(len(rows[at]) for at in reversed(used[len(used) // 3 :])).most_common(1)[0][0]

    def could_head(row: Row) -> bool:
        return _filled(row) >= 2 or (width <= 2 and len(row) <= width and bool(row[-1]) and (width == 1 or not row[0]))

    early = [at for at in used[:_MOST_TITLES] if could_head(rows[at])]
    full = [at for at in early if len(rows[at]) in (width, width - 1) and _filled(rows[at]) * 2 > width - 1]
    # Past the first row of numbers, a usual name is somebody's data.
    numeric = (at for at in full[1:] if all(_is_number(cell) for cell in rows[at][1:] or rows[at] if cell))
    last = next(numeric, len(rows))
    roles = {at: _count_roles(rows, at) for at in early if at <= last}
    best = max(roles, key=lambda at: (roles[at], _filled(rows[at])), default=used[0])
    first = next(iter(full), used[0])
    if roles.get(best) == 1 and _filled(rows[first]) >= _filled(rows[best]) and _differs_from_data(rows, first):
        best = first  # One usual word further down proves little.
    if roles.get(best):
        return Header(best, list(rows[best]), width, roles[best])
    if len(rows[first]) == width - 1 or _differs_from_data(rows, first):
        return Header(first, list(rows[first]), width, 0)
    return Header(next(at for at in used if len(rows[at]) == width or _is_number(rows[at][0])), None, width, 0)
