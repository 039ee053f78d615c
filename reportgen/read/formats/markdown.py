"""Tables in Markdown."""

import re

import polars as pl

from reportgen.errors import InputError
from reportgen.read.table import Table, column_names, counted_place, table_of
from reportgen.words.messages import tr

_RULE = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*")


def rules(lines: list[str]) -> list[int]:
    """List the lines that lie under a table's header."""
    return [at for at, line in enumerate(lines) if at and "|" in lines[at - 1] and _RULE.fullmatch(line)]


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    plain = (re.sub(r"(\*\*|`|(?<!\w)__)(.+?)\1", r"\2", re.sub(r"<br ?/?>|&nbsp;", " ", cell)) for cell in cells)
    return [re.sub(r"\\([|_*])", r"\1", cell).strip() for cell in plain]


def markdown_cells(lines: list[str]) -> list[list[str]]:
    """Split each line of a text that has tables into its cells. Prose is one cell, and a rule none."""
    under_headers = set(rules(lines))
    return [[] if at in under_headers else _cells(line) for at, line in enumerate(lines)] if under_headers else []


def read_markdown(name: str, lines: list[str]) -> Table:
    """Read the one table of a Markdown file."""
    first, *others = rules(lines)
    if others:
        raise InputError(
            tr(
                "{name}, line {others}: a second table starts here. Keep one table in the file.",
                name=name,
                others=others[0],
            ),
        )
    end = next((at for at in range(first + 1, len(lines)) if "|" not in lines[at]), len(lines))
    (names, _), rows = column_names(_cells(lines[first - 1])), list(map(_cells, lines[first + 1 : end]))
    place = counted_place(name, "line", first + 2)
    for at, row in enumerate(rows):
        if len(row) != len(names):
            raise InputError(
                tr(
                    "{place}: this row has {count} cells where {other_count} are expected. Mend it.",
                    place=place(at),
                    count=len(row),
                    other_count=len(names),
                ),
            )
    columns = {column: pl.Series([row[at] or None for row in rows], dtype=pl.String) for at, column in enumerate(names)}
    return table_of(name, "markdown", columns, place)
