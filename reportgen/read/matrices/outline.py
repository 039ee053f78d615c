"""Which rows and columns of a grid make up a confusion matrix, given where the names of its classes would be."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.read.matrices.grid_cells import Grid, aliases, cell_at, count_in, is_margin, is_whole_or_empty
from reportgen.read.vocabulary import axis_of, without_axis

_MOST_ROWS_PER_HEADING = 10
_MOST_AXIS_LINES = 2  # between the header and the first row of counts


@dataclass(frozen=True, kw_only=True)
class Outline:
    """Where a matrix is in its grid."""

    header_row: int  # has the columns' names
    name_column: int  # has the rows' names
    rows: list[int]
    columns: list[int]
    diagonal: dict[int, int]  # from a row to the column of the same class


def find_outline(grid: Grid, header_row: int, name_column: int) -> Outline | None:
    """Try one row as the names of the columns, and one column as the names of the rows."""
    return _Candidate(grid, header_row, name_column).outline()


class _Body(NamedTuple):
    """The rows under a header."""

    rows: list[int]
    diagonal: dict[int, int]


class _Candidate:
    """A header row and a column of names, which may turn out to frame a matrix."""

    def __init__(self, grid: Grid, header_row: int, name_column: int) -> None:
        self.grid = grid
        self.header_row = header_row
        self.name_column = name_column
        self.headings = {column: cell for column, cell in enumerate(grid[header_row]) if cell and column != name_column}

    def outline(self) -> Outline | None:
        """Return the matrix's outline, or None if these are not the names of one."""
        body = self._body()
        if body is None:
            return None
        diagonal = body.diagonal
        class_rows = [row for row in diagonal if not is_margin(self._name_of(row))]
        if len(class_rows) < 2:
            return None

        span = self._column_span(diagonal)
        if self._has_nameless_counts_beside(span, class_rows):
            return None  # It would be read without one of its columns.

        # A name off the diagonal is a total, or a class on one axis only. Other statistics are not whole.
        rows = [row for row in body.rows if row in diagonal or self._row_holds_counts(row, diagonal)]
        columns = [
            column for column in span if column in diagonal.values() or self._is_count_column(column, class_rows)
        ]
        half_are_on_both_axes = len(diagonal) * 2 >= min(len(rows), len(columns))
        if not half_are_on_both_axes or not self._is_mostly_numbers(diagonal):
            return None
        return Outline(
            header_row=self.header_row,
            name_column=self.name_column,
            rows=rows,
            columns=columns,
            diagonal=diagonal,
        )

    def _body(self) -> _Body | None:
        """Follow the rows under the header for as long as they belong. Return None if they are rows of examples."""
        rows: list[int] = []
        diagonal: dict[int, int] = {}
        for row in range(self.header_row + 1, len(self.grid)):
            if not any(self.grid[row]):
                continue
            numbers = self._count_numbers(row)
            class_column = self._column_of_class(self._name_of(row))
            is_adjacent = not rows or row == rows[-1] + 1

            if class_column in diagonal.values():
                is_example_with_scores = is_adjacent and numbers > 0
                return None if is_example_with_scores else _Body(rows, diagonal)
            if class_column is not None:
                diagonal[row] = class_column
            elif not rows and self._may_name_the_axis(row, numbers):
                continue
            elif not (is_adjacent and self._may_be_class_or_total(row, numbers, len(diagonal))):
                break

            rows.append(row)
            if len(rows) > _MOST_ROWS_PER_HEADING * len(self.headings):
                return None  # Without this, each row of examples would be followed to the end of the file.
        return _Body(rows, diagonal)

    def _name_of(self, row: int) -> str:
        return cell_at(self.grid, row, self.name_column)

    def _count_numbers(self, row: int) -> int:
        return sum(count_in(cell_at(self.grid, row, column)) is not None for column in self.headings)

    def _column_of_class(self, name: str) -> int | None:
        """Find the one column that is headed by this class: by the same name, or else by an alias."""
        if not name:
            return None
        class_name, _ = without_axis(name)
        columns = [column for column, heading in self.headings.items() if without_axis(heading)[0] == class_name]
        if not columns:
            columns = [column for column, heading in self.headings.items() if aliases(heading) & aliases(name)]
        return columns[0] if len(columns) == 1 else None

    def _may_name_the_axis(self, row: int, numbers: int) -> bool:
        """Tell whether a row could be a line such as `Actual`, just under the header."""
        return numbers == 0 and row <= self.header_row + _MOST_AXIS_LINES

    def _may_be_class_or_total(self, row: int, numbers: int, classes_so_far: int) -> bool:
        """Tell whether a row whose name heads no column still has a name and enough numbers to belong."""
        if not self._name_of(row) or numbers < max(2, classes_so_far):
            return False
        return list(self.grid[row]) != list(self.grid[self.header_row])

    def _column_span(self, diagonal: dict[int, int]) -> range:
        """Widen the diagonal's columns over the headings next to them, but not over a word for an axis on the left."""
        first = min(diagonal.values())
        while first - 1 in self.headings and axis_of(self.headings[first - 1]) is None:
            first -= 1
        last = max(diagonal.values())
        while last + 1 in self.headings:
            last += 1
        return range(first, last + 1)

    def _row_holds_counts(self, row: int, diagonal: dict[int, int]) -> bool:
        return all(is_whole_or_empty(cell_at(self.grid, row, column)) for column in diagonal.values())

    def _column_holds_counts(self, column: int, class_rows: list[int]) -> bool:
        cells = [cell_at(self.grid, row, column) for row in class_rows]
        return any(cells) and all(map(is_whole_or_empty, cells))

    def _is_count_column(self, column: int, class_rows: list[int]) -> bool:
        return column in self.headings and self._column_holds_counts(column, class_rows)

    def _has_nameless_counts_beside(self, span: range, class_rows: list[int]) -> bool:
        """Tell whether a column without a heading, just left or right of the span, holds counts too."""
        for column in (span.start - 1, span.stop):
            is_nameless = column > self.name_column and not cell_at(self.grid, self.header_row, column)
            if is_nameless and self._column_holds_counts(column, class_rows):
                return True
        return False

    def _is_mostly_numbers(self, diagonal: dict[int, int]) -> bool:
        """Tell whether over half of the square that the diagonal spans is numbers, or empty."""
        cells = [cell_at(self.grid, row, column) for row in diagonal for column in diagonal.values()]
        numbers = sum(not cell or count_in(cell) is not None for cell in cells)
        return numbers * 2 > len(cells)
