"""Finding confusion matrices in text that is no plain table: printouts, logs and Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from reportgen.read.formats.delimiters import SPACES
from reportgen.read.formats.header import Header, find_header
from reportgen.read.formats.markdown import markdown_cells
from reportgen.read.matrices.as_tables import OUTCOMES, FoundMatrix, as_table, numbered_classes
from reportgen.read.matrices.captions import row_axis_in_prose, title_above
from reportgen.read.matrices.grid_cells import Grid
from reportgen.read.matrices.in_grids import matrices_in_grid
from reportgen.read.matrices.printouts import printed_grids
from reportgen.read.table import Place, Table, counted_place
from reportgen.read.vocabulary import role_of, words_of

_RUN_OF_NUMBERS = re.compile(r"\[?\s*-?\d+(?:[\s,]+-?\d+){2,}\s*\]?")
_MOST_LINES_UNDER_USUAL_HEADER = 60  # A longer file with such a header is rows of examples.
_CAPTION_LINES = 3

_LINE_OF_NUMBERS = re.compile(r"[\s\[]*\d+\.?(?:[\s,;]+\d+\.?)+[\s,\]]*")
_NESTED_LIST = re.compile(r"\[\s*(?:\[(?:\s*+\d++\.?+(?![\d.]),?+)++\s*\][\s,]*+)++\]")
_START_OF_MATRIX = re.compile(r"(?:\w+\()?\[|^[\s\d]")  # within its first line: a bracket, `array([` or a number
_NAMED_COUNT = re.compile(
    r"(?i)(?<![^\W\d])"
    r"(?P<name>(?:true|false)[ _]?[a-z]+|[tf][pn]|[真假][正反负阳阴][例性])"
    r"(?: ?[(（]\w+[)）])?"  # an abbreviation, as in `True positives (TP)`
    r"""["'*)]*[\s:=：,，;|*]+"""
    r"(?P<count>\d+(?:,\d{3})*)(?![\d%]|\.\d)"
)


class _NumberBlock(NamedTuple):
    """Rows of whole numbers, and the indices of the lines that they are on."""

    lines: range
    rows: list[list[str]]

    @property
    def is_square(self) -> bool:
        return all(len(row) == len(self.rows) for row in self.rows)


def matrices_in_text(name: str, lines: list[str], cells: Grid, delimiter: str, wanted: str | None) -> Table | None:
    """Read the matrices in a short text, if it has any. `cells` are its lines, split at the delimiter.

    Matrices that name their classes are looked for first, then squares of numbers, then counts that are written out.
    """
    header = find_header(cells)
    if _is_usual_header(header) and len(lines) > _MOST_LINES_UNDER_USUAL_HEADER:
        return None
    if _has_sequences_of_numbers(header, cells):
        return None
    place = counted_place(name, "line")
    for grid in _possible_grids(lines, cells, delimiter):
        if table := matrices_in_grid(name, "text", grid, place, wanted):
            return table

    filled_lines = sum(bool(line.strip()) for line in lines)
    matrices = [] if _is_usual_header(header) else list(_squares_of_numbers(lines, place))
    if matrices:
        if _is_plain_table(matrices, header, filled_lines):
            return None
        lines_of_matrices = sum(len(matrix.cells) + 1 for matrix in matrices)
    else:
        matrices = [] if _heads_examples(header) else list(_written_out_counts(lines, place))
        lines_of_matrices = len(OUTCOMES) * len(matrices)
    if not matrices:
        return None
    return as_table(name, "text", matrices, wanted=wanted, has_other_content=filled_lines > lines_of_matrices)


def _is_usual_header(header: Header) -> bool:
    """Tell whether a header names every column, and several of its names suggest roles."""
    return header.roles >= 2 and header.width == len(header.names or ())


def _has_sequences_of_numbers(header: Header, cells: Grid) -> bool:
    """Tell whether a column of predictions and another have a run of numbers in a cell, as numbered tags are saved."""
    names = header.names or ()
    if not any(role_of(word) == "pred" for name in names for word in words_of(name)):
        return False
    rows = [row for row in cells if len(row) == len(names)]
    return any(sum(bool(_RUN_OF_NUMBERS.fullmatch(cell.strip())) for cell in row) > 1 for row in rows)


def _heads_examples(header: Header) -> bool:
    roles = (role_of(name) for name in header.names or ())
    return _is_usual_header(header) and any(role in ("truth", "pred", "score") for role in roles)


def _is_plain_table(squares: list[FoundMatrix], header: Header, filled_lines: int) -> bool:
    """Tell whether one square of numbers is the whole file, but for a header."""
    header_lines = 1 if header.names else 0
    return len(squares) == 1 and len(squares[0].cells) == header.width == filled_lines - header_lines


def _possible_grids(lines: list[str], cells: Grid, delimiter: str) -> Iterator[Grid]:
    """Yield the ways to split the lines into cells, the likeliest first."""
    yield markdown_cells(lines)
    if delimiter == SPACES:  # Split at spaces, a header is seldom in line with its numbers.
        yield from printed_grids(lines)
        yield cells
    else:
        yield cells
        yield from printed_grids(lines)


def _place_on_lines(place: Place, lines: range) -> Place:
    """Return the `Place` of a matrix's rows, which are on these lines or share the last of them."""
    return lambda row: place(lines[min(row, len(lines) - 1)])


def _caption_lines(lines: list[str], index: int, start_of_line: str) -> list[str]:
    """Return the text before a matrix: the lines above its first, and what precedes it on that line."""
    above = lines[max(0, index - _CAPTION_LINES) : index]
    return [line.strip() for line in (*above, start_of_line)]


def _nested_lists(lines: list[str]) -> list[_NumberBlock]:
    """Find each list of lists of whole numbers, as Python and numpy print them."""
    text = "".join(lines)
    blocks = []
    for match in _NESTED_LIST.finditer(text):
        first_line = text.count("\n", 0, match.start())
        line_count = match[0].count("\n") + 1
        rows = [re.findall(r"\d+", row) for row in match[0].split("]")]
        blocks.append(_NumberBlock(range(first_line, first_line + line_count), [row for row in rows if row]))
    return blocks


def _runs_of_number_lines(lines: list[str]) -> list[_NumberBlock]:
    """Find each run of lines that hold only numbers. Unless all are square, they are rows of data and none is given."""

    def holds_only_numbers(index: int) -> bool:
        return bool(_LINE_OF_NUMBERS.fullmatch(lines[index].strip()))

    blocks = []
    for are_numbers, run in groupby(range(len(lines)), holds_only_numbers):
        if are_numbers:
            indices = list(run)
            rows = [re.findall(r"\d+", lines[index]) for index in indices]
            blocks.append(_NumberBlock(range(indices[0], indices[-1] + 1), rows))
    return blocks if all(block.is_square for block in blocks) else []


def _squares_of_numbers(lines: list[str], place: Place) -> Iterator[FoundMatrix]:
    """Find squares of whole numbers among lines of other things."""
    for block in _nested_lists(lines) or _runs_of_number_lines(lines):
        if len(block.rows) < 2 or not block.is_square:
            continue
        first_line = block.lines[0]
        start_of_line = _START_OF_MATRIX.split(lines[first_line])[0]
        caption = _caption_lines(lines, first_line, start_of_line)
        rows_are = row_axis_in_prose(caption)
        classes = numbered_classes(len(block.rows)) if rows_are else []
        yield FoundMatrix(
            title=title_above([line.split() for line in caption], len(caption)),
            cells=block.rows,
            place=_place_on_lines(place, block.lines),
            column_classes=classes,
            row_classes=classes,
            rows_are=rows_are,
        )


def _written_out_counts(lines: list[str], place: Place) -> Iterator[FoundMatrix]:
    """Find counts that are written out, as in `TP=40 FN=10 FP=5 TN=45`. An outcome that comes again starts anew."""
    counts: dict[str, str] = {}
    title = ""
    for index, line in enumerate(lines):
        for match in _NAMED_COUNT.finditer(line):
            outcome = role_of(match["name"])
            if outcome not in OUTCOMES:
                continue
            if outcome in counts or not counts:
                caption = _caption_lines(lines, index, line[: match.start()])
                title = title_above([[text] for text in caption], len(caption))
                counts = {}
            counts[outcome] = match["count"]
            if len(counts) == len(OUTCOMES):
                yield FoundMatrix(
                    title=title,
                    cells=[list(counts.values())],
                    place=_place_on_lines(place, range(index, index + 1)),
                    column_classes=[name.upper() for name in counts],
                )
                counts = {}
