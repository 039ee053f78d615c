"""Where the header is, among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.inputs.spelling import as_number, canonical, is_fraction
from reportgen.inputs.vocabulary import MISSING_WORDS, role_of

Row = Sequence[str]
_MOST_TITLES = 50


class Header(NamedTuple):
    start: int  # the index of the header, or of the first row of data
    names: list[str] | None
    width: int
    roles: int  # how many roles its names suggest


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _below(rows: Sequence[Row], at: int, column: int) -> list[str]:
    return [row[column] for row in rows[at + 1 :] if column < len(row) and row[column]]


def _roles(rows: Sequence[Row], at: int) -> int:
    """A cell that comes again further down is a label, such as `target` or `True`, whatever it says."""
    named = [(role, column) for column, cell in enumerate(rows[at][:60]) if cell and (role := role_of(cell))]
    return len({role for role, column in named if not _is_label(rows, at, column)})


def _is_label(rows: Sequence[Row], at: int, column: int) -> bool:
    cell = rows[at][column]
    others = [row for row in rows[at + 1 :] if row != rows[at] or len(set(row)) == 1]
    if canonical(cell) in ("True", "False") and not any(map(role_of, set(rows[at]) - {cell})):
        return True
    return any(column < len(row) and row[column] == cell for row in others)


def _is_number(cell: str) -> bool:
    return as_number(cell.strip("*%")) is not None or cell.casefold() in MISSING_WORDS


def _is_header(rows: Sequence[Row], at: int) -> bool:
    """For a row without a usual name: whether it differs in kind from the rows below."""
    row = rows[at]
    columns = [_below(rows, at, column) for column in range(min(len(row), 60))]
    texts = [bool(cell) and not _is_number(cell) for cell in row]
    if any(is_text and cells and all(map(_is_number, cells)) for is_text, cells in zip(texts, columns, strict=False)):
        return True
    if len(row) > 1 and not row[0] and all(row[1:]) and len(columns[0]) == sum(map(any, rows[at + 1 :])):
        return True  # an unnamed index, or the corner of a matrix
    seen = {canonical(cell) for cells in columns for cell in cells}
    if list(row) == [str(n) for n in range(len(row))] and len(row) > 1:  # pandas numbers its columns
        return (
            not seen.intersection(row)
            or len(rows) - at == len(row) + 1 < len(seen)
            or any(cells and all(map(is_fraction, cells)) for cells in columns)
        )
    return all(texts) and not seen.intersection(map(canonical, row)) and not any(cell[0] == "[" for cell in row)


def find_header(rows: Sequence[Row]) -> Header:
    """`rows` hold stripped cells, and at least one is not blank."""
    used = [at for at, row in enumerate(rows) if any(row)]
    width = Counter(len(rows[at]) for at in reversed(used[len(used) // 3 :])).most_common(1)[0][0]

    def could_head(row: Row) -> bool:
        return _filled(row) >= 2 or (width <= 2 and len(row) <= width and bool(row[-1]) and (width == 1 or not row[0]))

    early = [at for at in used[:_MOST_TITLES] if could_head(rows[at])]
    full = [at for at in early if len(rows[at]) in (width, width - 1) and _filled(rows[at]) * 2 > width - 1]
    # Past the first row of numbers, a usual name is somebody's data.
    data = next(
        (at for at in full[1:] if all(_is_number(cell) for cell in rows[at][1:] or rows[at] if cell)), len(rows)
    )
    roles = {at: _roles(rows, at) for at in early if at <= data}
    best = max(roles, key=lambda at: (roles[at], _filled(rows[at])), default=used[0])
    first = next(iter(full), used[0])
    if (
        first != best
        and _is_header(rows, first)
        and _filled(rows[first]) >= _filled(rows[best])
        and roles.get(best) == 1
    ):
        best = first  # One usual word further down proves little.
    if roles.get(best):
        return Header(best, list(rows[best]), width, roles[best])
    if len(rows[first]) == width - 1 or _is_header(rows, first):
        return Header(first, list(rows[first]), width, 0)
    return Header(next(at for at in used if len(rows[at]) == width or _is_number(rows[at][0])), None, width, 0)
