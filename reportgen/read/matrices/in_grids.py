"""Finding confusion matrices in a grid of cells, by the classes that head both their rows and their columns."""

import re
from collections.abc import Iterator
from itertools import takewhile

from reportgen.read.matrices.as_tables import FoundMatrix, as_table
from reportgen.read.matrices.captions import row_axis_in_grid, title_above
from reportgen.read.matrices.grid_cells import Grid, aliases, cell_at, count_in, is_margin, sign_as_word
from reportgen.read.matrices.outline import Outline, find_outline
from reportgen.read.table import Place, Table
from reportgen.read.vocabulary import without_axis

_SCORE = re.compile(r"0\.\d{3}")
_ROWS_SEARCHED_FOR_NAMES = 5  # under a possible header
_HEADER_AND_CAPTION_ROWS = 2


def matrices_in_grid(name: str, kind: str, grid: Grid, place: Place, wanted: str | None) -> Table | None:
    """Read the matrices that name their classes, if a grid has any. `kind` and `wanted` are as for `as_table`."""
    outlines = list(_outlines(grid))
    if not outlines:
        return None
    matrices = [_read_matrix(grid, outline, place) for outline in outlines]
    filled_rows = sum(map(any, grid))
    rows_of_matrices = sum(len(outline.rows) + _HEADER_AND_CAPTION_ROWS for outline in outlines)
    return as_table(name, kind, matrices, wanted=wanted, has_other_content=filled_rows > rows_of_matrices)


def _outlines(grid: Grid) -> Iterator[Outline]:
    """Yield the outline of each matrix, from the top. One that overlaps an earlier one is skipped."""
    taken: set[tuple[int, int]] = set()
    for header_row, header in enumerate(grid):
        for name_column in _possible_name_columns(grid, header_row):
            corner = cell_at(grid, header_row, name_column)
            if (header_row, name_column) in taken or count_in(corner):
                continue
            outline = find_outline(grid, header_row, name_column)
            if outline is None:
                continue
            cells = {(row, column) for row in (header_row, *outline.rows) for column in outline.columns}
            headings = [header[column] for column in outline.columns]
            if cells.isdisjoint(taken) and len(set(headings)) == len(headings):
                taken |= cells
                yield outline


def _possible_name_columns(grid: Grid, header_row: int) -> list[int]:
    """List the columns in which one of a row's cells comes again just below, as a class of a matrix would."""
    headings = [cell for cell in grid[header_row] if cell]
    holds_scores = sum(bool(_SCORE.match(heading)) for heading in headings) > 1
    if len(headings) < 2 or holds_scores:
        return []
    known = frozenset[str]().union(*map(aliases, headings))
    columns = set()
    for row in grid[header_row + 1 : header_row + 1 + _ROWS_SEARCHED_FOR_NAMES]:
        columns |= {column for column, cell in enumerate(row) if cell and aliases(cell) & known}
    return sorted(columns)


def _read_matrix(grid: Grid, outline: Outline, place: Place) -> FoundMatrix:
    """Take a matrix out of its grid, with one name for each class on both axes."""
    header = grid[outline.header_row]
    row_names = _without_axis_words([grid[row][outline.name_column] for row in outline.rows])
    column_names = _without_axis_words([header[column] for column in outline.columns])
    row_classes = dict(zip(outline.rows, row_names, strict=True))
    column_classes = dict(zip(outline.columns, column_names, strict=True))
    is_binary = len(outline.diagonal) == 2
    for row, column in outline.diagonal.items():
        name = _fuller_name(row_classes[row], column_classes[column])
        row_classes[row] = column_classes[column] = sign_as_word(name) if is_binary else name

    counts = []
    for row in outline.rows:
        cells = [cell_at(grid, row, column) for column in outline.columns]
        counts.append([count_in(cell) or cell for cell in cells])

    last_column = max(outline.name_column, *outline.columns)
    return FoundMatrix(
        title=title_above(grid, outline.header_row),
        cells=counts,
        place=lambda row: place(outline.rows[row]),
        column_classes=list(column_classes.values()),
        row_classes=list(row_classes.values()),
        rows_are=row_axis_in_grid(grid, outline),
        unread=tuple(takewhile(bool, header[last_column + 1 :])),
    )


def _without_axis_words(headings: list[str]) -> list[str]:
    """Drop the word for the axis, if it is on every class. One class may well be called `predicted value`."""
    names_and_axes = [without_axis(heading) for heading in headings]
    first_axis, *other_axes = [axis for _, axis in names_and_axes]
    is_on_first_only = first_axis and not any(other_axes)  # as a merged cell is printed
    is_on_all = all(axis or is_margin(name) for name, axis in names_and_axes)
    if is_on_all or is_on_first_only:
        return [name for name, _ in names_and_axes]
    return headings


def _fuller_name(row_name: str, column_name: str) -> str:
    """Choose between a class's two names: `yes` from `a` and `a = yes`, and `N (Normal)` over `N`. Else the row's."""
    shorter, longer = sorted((row_name, column_name), key=len)
    _, _, explanation = longer.partition(" = ")
    if explanation:
        return explanation
    return longer if longer.startswith(f"{shorter} (") else row_name
