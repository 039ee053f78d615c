"""Confusion matrices that were found in a file, as tables in the plain layout that `columns` reads."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from reportgen.errors import InputError
from reportgen.findings import of_files
from reportgen.read.table import Place, Table, table_of, unnamed
from reportgen.words.messages import quoted, suggestion, tr

OUTCOMES = ("tp", "fp", "fn", "tn")
CORNERS = {"truth": "actual\\predicted", "pred": "predicted\\actual", None: ""}  # by what the rows are


class Found(NamedTuple):
    """A matrix, or one row of TP, FP, FN and TN."""

    title: str
    cells: list[list[str]]
    place: Place
    across: Sequence[str] = ()
    down: Sequence[str] = ()
    rows_are: str | None = None  # "truth" or "pred", if the file says
    unread: tuple[str, ...] = ()  # the headings of other columns beside it

    @property
    def holds_counts(self) -> bool:
        """Tell counts from shares."""
        shares = [cell for row in self.cells for cell in row if re.fullmatch(r"[01]?[.,]\d+|.*%", cell)]
        return len(shares) * 2 < sum(cell not in ("", "0", "1") for row in self.cells for cell in row) or not shares


def _table(name: str, kind: str, found: Found) -> Table:
    columns = [
        pl.Series([cell or None for cell in column], dtype=pl.String) for column in zip(*found.cells, strict=True)
    ]
    if not found.across:
        return table_of(name, kind, columns, found.place)
    named = dict(zip(found.across, columns, strict=True))
    if found.down:
        named = {CORNERS[found.rows_are] or unnamed(0): pl.Series(found.down, dtype=pl.String)} | named
    return replace(table_of(name, kind, named, found.place), unread=found.unread)


def as_table(name: str, kind: str, found: list[Found], wanted: str | None, has_more: bool) -> Table:
    """Make one table of a file's matrices. `wanted` picks one; `has_more` says that the file holds other things."""
    found = [each for each in found if each.holds_counts] or found
    times = Counter(each.title for each in found)
    titles = [
        e.title if e.title and times[e.title] == 1 else f"{e.title or 'matrix'} {at}" for at, e in enumerate(found, 1)
    ]
    tables = {title: _table(name, kind, each) for title, each in zip(titles, found, strict=True)}
    if wanted is not None and len(tables) > 1:
        chosen = dict(zip(map(str, range(1, len(titles) + 1)), titles, strict=True)) | {t: t for t in titles}
        if wanted not in chosen:
            raise InputError(
                tr(
                    "{name}: {option:sheet} {wanted} is no matrix. {choices}",
                    name=name,
                    wanted=quoted(wanted),
                    choices=suggestion(wanted, titles),
                ),
            )
        tables = {chosen[wanted]: tables[chosen[wanted]]}
    table = replace(next(iter(tables.values())), matrices=tuple(tables.items()) if len(tables) > 1 else ())
    return table.with_notes(of_files.AroundMatrix(files=[name])) if has_more else table
