"""Where the header is, among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.read.cells.spelling import as_number, canonical, is_fraction
from reportgen.read.cells.token_tags import are_token_tags, could_be_tag, is_tag_sequence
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


def find_header(rows: Sequence[Row]) -> Header:
    """Find the header among rows of stripped cells, of which at least one is not blank.

    It is the row whose names suggest the most roles, or else the first full row if that is unlike the data.
    """
    used = [index for index, row in enumerate(rows) if any(row)]
    width = _usual_width([rows[index] for index in used])
    if _start_with_tags([rows[index] for index in used], width):
        return Header(start=used[0], names=None, width=width, roles=0)
    candidates = [index for index in used[:_MOST_TITLES] if _could_be_header(rows[index], width)]
    full = [index for index in candidates if _is_full(rows[index], width)]
    first_full = full[0] if full else used[0]

    roles = {index: _count_roles(rows, index) for index in _above_the_data(rows, candidates, full)}
    best = max(roles, key=lambda index: (roles[index], _count_filled(rows[index])), default=used[0])
    is_first_as_full = _count_filled(rows[first_full]) >= _count_filled(rows[best])
    if roles.get(best) == 1 and is_first_as_full and _differs_from_data(rows, first_full):
        best = first_full  # One usual word further down proves little.

    if roles.get(best):
        return Header(start=best, names=list(rows[best]), width=width, roles=roles[best])
    if len(rows[first_full]) == width - 1 or _differs_from_data(rows, first_full):
        return Header(start=first_full, names=list(rows[first_full]), width=width, roles=0)
    first_data = next(index for index in used if len(rows[index]) == width or _is_number(rows[index][0]))
    return Header(start=first_data, names=None, width=width, roles=0)


def title_rows(rows: Sequence[Row], header: Header) -> tuple[tuple[str, ...], ...]:
    """Return the rows above the header that are not blank."""
    return tuple(tuple(row) for row in rows[: header.start] if any(row))


def _start_with_tags(rows: Sequence[Row], width: int) -> bool:
    """Tell whether the last column holds tags from the first row on, one a cell or a sentence's.

    A word such as `label` is then only a token.
    """
    if len(rows[0]) != width or not (could_be_tag(rows[0][-1]) or is_tag_sequence(rows[0][-1])):
        return False
    cells = [row[-1] for row in rows if len(row) == width and row[-1]]
    labels = {label for cell in cells for label in (cell.split() if is_tag_sequence(cell) else [cell])}
    return labels == {"O"} or are_token_tags(labels)


def _count_filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_number(cell: str) -> bool:
    """Tell whether a cell could be in a column of numbers, as a word for a missing one could."""
    return as_number(cell.strip("*%")) is not None or cell.casefold() in MISSING_WORDS


def _usual_width(rows: Sequence[Row]) -> int:
    """Return the commonest number of cells, past the first third of the rows. Of equals, the last row's wins."""
    widths = Counter(len(row) for row in reversed(rows[len(rows) // 3 :]))
    width, _ = widths.most_common(1)[0]
    return width


def _could_be_header(row: Row, width: int) -> bool:
    """Tell a possible header from a title. A lone name heads only a single column, or one beside an unnamed index."""
    if _count_filled(row) >= 2:
        return True
    if width > 2 or len(row) > width or not row[-1]:
        return False
    return width == 1 or not row[0]


def _is_full(row: Row, width: int) -> bool:
    """Tell whether a row is as wide as the data or one cell short, and at least half filled."""
    return len(row) in (width, width - 1) and _count_filled(row) * 2 >= width


def _above_the_data(rows: Sequence[Row], candidates: list[int], full: list[int]) -> list[int]:
    """Drop the candidates past the first full row of numbers, where a usual name is somebody's data."""
    for full_row in full[1:]:
        if _is_row_of_numbers(rows[full_row]):
            return [index for index in candidates if index <= full_row]
    return candidates


def _is_row_of_numbers(row: Row) -> bool:
    """Tell whether a row holds only numbers, after a first cell that may name it."""
    cells = row[1:] or row
    return all(_is_number(cell) for cell in cells if cell)


def _count_roles(rows: Sequence[Row], index: int) -> int:
    """Count the different roles that a row's cells suggest as names."""
    roles = set()
    for column, cell in enumerate(rows[index][:_COLUMNS_LOOKED_AT]):
        role = role_of(cell)
        if role and not _is_label(rows, index, column):
            roles.add(role)
    return len(roles)


def _is_label(rows: Sequence[Row], index: int, column: int) -> bool:
    """Tell whether a cell such as `target` or `True` is data, because it comes again further down."""
    row = rows[index]
    cell = row[column]
    if canonical(cell) in ("True", "False") and not any(role_of(other) for other in set(row) - {cell}):
        return True
    # A copy of the whole row may be the header again, unless all its cells are the same.
    below = [other for other in rows[index + 1 :] if other != row or len(set(other)) == 1]
    return any(column < len(other) and other[column] == cell for other in below)


def _filled_cells(rows: Sequence[Row], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column]]


def _differs_from_data(rows: Sequence[Row], index: int) -> bool:
    """Tell whether a row without a usual name is a header, because it differs in kind from the rows below."""
    row = rows[index]
    below = rows[index + 1 :]
    columns = [_filled_cells(below, column) for column in range(min(len(row), _COLUMNS_LOOKED_AT))]
    if any(_is_text_over_numbers(cell, cells) for cell, cells in zip(row, columns, strict=False)):
        return True

    lacks_only_first_cell = len(row) > 1 and not row[0] and all(row[1:])
    if lacks_only_first_cell and len(columns[0]) == sum(map(any, below)):
        return True  # an unnamed index, or the corner of a matrix

    values_below = {canonical(cell) for cells in columns for cell in cells}
    if _is_numbered_from_zero(row):  # as pandas numbers its columns
        is_over_square_of_counts = len(below) == len(row) and len(values_below) > len(row) + 1
        has_fractions = any(cells and all(map(is_fraction, cells)) for cells in columns)
        return values_below.isdisjoint(row) or is_over_square_of_counts or has_fractions

    are_words = all(_is_text(cell) and not cell.startswith("[") for cell in row)
    return are_words and values_below.isdisjoint(map(canonical, row))


def _is_text(cell: str) -> bool:
    return bool(cell) and not _is_number(cell)


def _is_text_over_numbers(cell: str, cells_below: list[str]) -> bool:
    return _is_text(cell) and bool(cells_below) and all(map(_is_number, cells_below))


def _is_numbered_from_zero(row: Row) -> bool:
    return len(row) > 1 and all(cell == str(position) for position, cell in enumerate(row))
