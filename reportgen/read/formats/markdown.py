"""Tables in Markdown, as markdown-it parses them."""

import re
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from reportgen.errors import InputError
from reportgen.read.formats.summary_lines import start_of_summary, starts_with_units, with_left_out_noted
from reportgen.read.table import Table, counted_place, table_of
from reportgen.words.messages import message

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_RULE = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*")  # the line under a header: |---|--:|
_LINE_BREAK_TAG = re.compile(r"<br ?/?>")


class _Row(NamedTuple):
    """A table's header, or one of its rows."""

    line_index: int
    cells: list[str]  # padded or cut to the header's width
    width_as_written: int


def has_markdown_table(lines: list[str]) -> bool:
    """Tell whether some line is the rule under a table's header. Other files are spared the parser's import."""
    return bool(_rule_indices(lines))


def _rule_indices(lines: list[str]) -> list[int]:
    return [index for index, (above, line) in enumerate(pairwise(lines), 1) if "|" in above and _RULE.fullmatch(line)]


@cache
def _parser() -> "MarkdownIt":
    """Return a parser that knows no block but the table, so that one is also found in a code fence or indented."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero", {"html": True}).enable(
        ["table", "emphasis", "backticks", "escape", "entity", "html_inline"]
    )


def _plain_text(inline: "Token") -> str:
    """Return a cell's text without its markup. Tags other than line breaks stay, since `<unk>` can be a label."""
    text = "".join(child.content for child in inline.children or ())
    return _LINE_BREAK_TAG.sub(" ", text).replace("\N{NO-BREAK SPACE}", " ").strip()


def _without_outer_bars(line: str) -> str:
    return line.strip().removeprefix("|").removesuffix("|")


def _width_as_written(line: str) -> int:
    """Count a line's cells. The parser pads a short row and cuts a long one, without saying so."""
    inner = _without_outer_bars(line)
    return inner.count("|") - inner.count("\\|") + 1


def _tables(lines: list[str]) -> list[list[_Row]]:
    """List the rows of each table, its header first."""
    # Prose is blanked, since Markdown would take a line of it straight under a table for a row.
    source = "".join(line if "|" in line else "\n" for line in lines)
    tables: list[list[_Row]] = []
    for token, following in pairwise(_parser().parse(source)):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open" and token.map:
            index = token.map[0]
            tables[-1].append(_Row(index, cells=[], width_as_written=_width_as_written(lines[index])))
        elif token.type in ("th_open", "td_open"):
            current_row = tables[-1][-1]
            current_row.cells.append(_plain_text(following))
    return tables


def markdown_cells(lines: list[str]) -> list[list[str]]:
    """Split each line of a text that has tables into its cells. Prose is one cell, and a rule has none."""
    rules = _rule_indices(lines)
    if not rules:
        return []
    rows = [row for table in _tables(lines) for row in table]
    parsed = {row.line_index: row.cells for row in rows if row.width_as_written <= len(row.cells)}
    parsed |= {index: [] for index in rules}
    return [parsed[index] if index in parsed else _split_at_bars(line) for index, line in enumerate(lines)]


def _split_at_bars(line: str) -> list[str]:
    """Split a line that is no proper row, so that a matrix with a mistyped rule is not lost among the others."""
    return [_plain_text(_parser().parseInline(cell)[0]) for cell in _without_outer_bars(line).split("|")]


def _only_table(name: str, lines: list[str]) -> list[_Row]:
    """Return the rows of a file's table. Refuse a second table, and one that the parser does not take for a table."""
    first_rule, *other_rules = _rule_indices(lines)
    if other_rules:
        header_line = other_rules[0]  # The rule's index, from 0, is the number of the line above it.
        raise InputError(message("read.second_table", name=name, line=header_line))
    tables = _tables(lines)
    if [table[0].line_index for table in tables] != [first_rule - 1]:
        raise InputError(message("read.bad_markdown_rule", name=name, line=first_rule + 1))
    return tables[0]


def read_markdown(name: str, lines: list[str]) -> Table:
    """Read the one table of a Markdown file."""
    header, *rows = _only_table(name, lines)
    width = len(header.cells)
    written = [row.cells[: row.width_as_written] for row in rows]
    has_units = starts_with_units(written)
    start = 1 if has_units else 0
    stop = start_of_summary(written, width) or len(rows)
    rows = rows[start:stop]

    place = counted_place(name, "line", header.line_index + 3 + start)  # past the header and the rule, counted from 1
    for position, row in enumerate(rows):
        if row.width_as_written != width:
            raise InputError(
                message("read.uneven_markdown_row", place=place(position), cells=row.width_as_written, width=width)
            )
    columns = [pl.Series([row.cells[column] or None for row in rows], dtype=pl.String) for column in range(width)]
    table = table_of(name, "markdown", columns, place, header=header.cells)
    return with_left_out_noted(table, has_units, written[stop:])
