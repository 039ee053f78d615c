"""Confusion matrices that were found in a file, as tables in the plain layout that `columns` reads."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from reportgen.errors import InputError
from reportgen.findings.of_files import AroundMatrix
from reportgen.read.table import Place, Table, table_of
from reportgen.words.messages import message, quoted, suggestion

OUTCOMES = ("tp", "fp", "fn", "tn")
CORNERS = {"truth": "actual\\predicted", "pred": "predicted\\actual", None: ""}  # by what the rows are
_SHARE = re.compile(r"[01]?[.,]\d+|.*%")


@dataclass(frozen=True, kw_only=True)
class FoundMatrix:
    """A confusion matrix, or one row of TP, FP, FN and TN."""

    title: str = ""
    cells: list[list[str]]
    place: Place
    column_classes: Sequence[str] = ()  # or the outcomes' names
    row_classes: Sequence[str] = ()
    rows_are: str | None = None  # "truth" or "pred", if the file says
    unread: tuple[str, ...] = ()  # the headings of other columns beside it

    @property
    def holds_counts(self) -> bool:
        """Tell counts from shares. A cell of 0 or 1 could be either, and under half of the others may be shares."""
        telling_cells = [cell for row in self.cells for cell in row if cell not in ("", "0", "1")]
        shares = [cell for cell in telling_cells if _SHARE.fullmatch(cell)]
        return not shares or len(shares) * 2 < len(telling_cells)


def numbered_classes(count: int) -> list[str]:
    """Name classes 0, 1, 2..."""
    return [str(number) for number in range(count)]


def as_table(
    name: str,
    kind: str,
    matrices: list[FoundMatrix],
    *,
    wanted: str | None = None,
    has_other_content: bool = False,
) -> Table:
    """Make one table of a file's matrices. Those of shares are left out, if there are any of counts.

    `kind` is the file's format. `wanted` picks one of several matrices, by its title or its number.
    """
    matrices = [matrix for matrix in matrices if matrix.holds_counts] or matrices
    titles = _distinct_titles(matrices)
    tables = {title: _plain_table(name, kind, matrix) for title, matrix in zip(titles, matrices, strict=True)}
    if len(tables) == 1:
        table = tables[titles[0]]
    elif wanted is not None:
        table = tables[_wanted_title(name, titles, wanted)]
    else:
        table = replace(tables[titles[0]], matrices=tuple(tables.items()))
    if has_other_content:
        return table.with_notes(AroundMatrix(files=[name]))
    return table


def _distinct_titles(matrices: list[FoundMatrix]) -> list[str]:
    """Return each matrix's title, with its number added where the title is missing or shared."""
    uses = Counter(matrix.title for matrix in matrices)
    titles = []
    for number, matrix in enumerate(matrices, 1):
        if matrix.title and uses[matrix.title] == 1:
            titles.append(matrix.title)
        else:
            titles.append(f"{matrix.title or 'matrix'} {number}")
    return titles


def _wanted_title(name: str, titles: list[str], wanted: str) -> str:
    """Find a matrix by its title, or else by its number."""
    if wanted in titles:
        return wanted
    by_number = {str(number): title for number, title in enumerate(titles, 1)}
    if wanted in by_number:
        return by_number[wanted]
    choices = suggestion(wanted, titles)
    raise InputError(message("read.no_such_matrix", name=name, wanted=quoted(wanted), choices=choices))


def _plain_table(name: str, kind: str, matrix: FoundMatrix) -> Table:
    """Lay a matrix out with its classes in the header and the first column, and its orientation in the corner."""
    columns = []
    for cells in zip(*matrix.cells, strict=True):
        columns.append(pl.Series([cell or None for cell in cells], dtype=pl.String))
    if not matrix.column_classes:
        return table_of(name, kind, columns, matrix.place)
    header = list(matrix.column_classes)
    if matrix.row_classes:
        header.insert(0, CORNERS[matrix.rows_are])
        columns.insert(0, pl.Series(matrix.row_classes, dtype=pl.String))
    return replace(table_of(name, kind, columns, matrix.place, header), unread=matrix.unread)
