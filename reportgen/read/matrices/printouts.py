"""Lines that only look like a table, since spaces line them up, as a grid of cells."""

import re
from collections.abc import Iterator

from reportgen.read.matrices.grid_cells import Grid, count_in
from reportgen.read.vocabulary import without_axis

_RULE = re.compile(r"[\s|+:=_─-╿-]*")  # a line of dashes or box drawing
_NAME_AFTER_COUNTS = re.compile(r"([\d\s]+)\|\s*(\D.*)")  # as Weka prints a row: 40 10 | a = yes
_ARROW_AND_REMARK = re.compile(r"\s*(?:<-|←).*")
_DIVIDER = r"\s*[|│\t，\[\]]\s*"
_WIDE_GAP = r"\s{2,}"
_ANY_GAP = r"\s+"


def printed_grids(lines: list[str]) -> Iterator[Grid]:
    """Yield each way to read the lines as a grid, starting with the one that keeps names of several words whole."""
    yield _as_grid(lines, [_tokens(line, _WIDE_GAP) for line in lines])
    words = [_tokens(line, _ANY_GAP) for line in lines]
    yield _as_grid(lines, words)
    yield _as_grid(lines, [_with_axis_words_joined(tokens) for tokens in words])


def _tokens(line: str, gap: str) -> list[str]:
    """Split a line at dividers and at the pattern `gap`. A row's name comes first, wherever it is printed."""
    if _RULE.fullmatch(line):
        return []
    if match := _NAME_AFTER_COUNTS.fullmatch(line.strip()):
        counts, name = match.groups()
        return [name, *counts.split()]
    without_remark = _ARROW_AND_REMARK.sub("", line).strip()
    return [token.strip("\"'") for token in re.split(f"{_DIVIDER}|{gap}", without_remark) if token]


def _is_axis_word(token: str) -> bool:
    """Tell whether a class after this token would be taken as that class on an axis."""
    class_name, _ = without_axis(f"{token} x")
    return class_name == "x"


def _with_axis_words_joined(tokens: list[str]) -> list[str]:
    """Join a word for an axis to the class after it, as in `Actual 1`."""
    joined: list[str] = []
    for token in tokens:
        if joined and _is_axis_word(joined[-1]):
            joined[-1] += f" {token}"
        else:
            joined.append(token)
    return joined


def _name_and_numbers(tokens: list[str]) -> list[str]:
    """Make a row of a name, and the run of numbers after it. The first token is part of the name, whatever it is."""
    name = tokens[:1]
    numbers = []
    for token in tokens[1:]:
        if count_in(token):
            numbers.append(token)
        elif numbers:
            break
        else:
            name.append(token)
    return [" ".join(name), *numbers]


def _as_grid(lines: list[str], tokens: list[list[str]]) -> Grid:
    """Make a row of each line's tokens. Where a run of rows with numbers starts, the line above is its header."""
    grid = [_name_and_numbers(line_tokens) for line_tokens in tokens]
    # Blank lines and rules are passed over: positions count the other lines, and `filled` gives their indices.
    filled = [index for index, line_tokens in enumerate(tokens) if line_tokens]
    widths = [len(grid[index]) - 1 for index in filled]
    for position in range(1, len(filled)):
        width = widths[position]
        if width < 2 or width == widths[position - 1]:
            continue
        header = position - 1
        if header > 0 and len(tokens[filled[header]]) == 1:
            header -= 1  # A lone word names the rows' axis.
        names = tokens[filled[header]]
        if len(names) < width or widths[header] == width or _continues_rows_of_numbers(widths, header):
            continue
        # The header's last names go over the numbers, and the others into the corner.
        grid[filled[header]] = [" ".join(names[:-width]), *names[-width:]]
        if header > 0:
            above = filled[header - 1]
            if len(grid[above]) == 1 and lines[above][0].isspace():
                grid[above].insert(0, "")  # It is indented to stand over the columns.
    return grid


def _continues_rows_of_numbers(widths: list[int], position: int) -> bool:
    return position > 0 and widths[position] > 1 and widths[position] == widths[position - 1]
