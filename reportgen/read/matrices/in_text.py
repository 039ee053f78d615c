"""Finding confusion matrices in text that is no plain table: printouts, logs and Markdown."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby

from reportgen.read.formats.header import find_header
from reportgen.read.formats.markdown import markdown_cells
from reportgen.read.matrices.as_tables import OUTCOMES, Found, as_table
from reportgen.read.matrices.in_grids import Grid, axis_in_prose, count_in, named_matrices, title_above
from reportgen.read.table import Place, Table, counted_place
from reportgen.read.vocabulary import role_of, without_axis

MOST_LINES = 1000
_FEW_LINES = 60
_RULE = re.compile(r"[\s|+:=_─-╿-]*")
_NUMBERS = re.compile(r"[\s\[]*\d+\.?(?:[\s,;]+\d+\.?)+[\s,\]]*")
_NESTED = re.compile(r"\[\s*(?:\[(?:\s*+\d++\.?+(?![\d.]),?+)++\s*\][\s,]*+)++\]")
_PAIR = re.compile(
    r"(?i)(?<![^\W\d])((?:true|false)[ _]?[a-z]+|[tf][pn]|[真假][正反负阳阴][例性])(?: ?[(（]\w+[)）])?"
    r"""["'*)]*[\s:=：,，;|*]+(\d+(?:,\d{3})*)(?![\d%]|\.\d)""",
)


def _tokens(line: str, gap: str) -> list[str]:
    if named_last := re.fullmatch(r"([\d\s]+)\|\s*(\D.*)", line.strip()):
        return [named_last[2], *named_last[1].split()]
    tokens = re.split(rf"\s*[|│\t，\[\]]\s*|{gap}", re.sub(r"\s*(?:<-|←).*", "", line).strip())
    return [token.strip("\"'") for token in tokens if token]


def _with_axis_words(tokens: list[str]) -> list[str]:
    """Join a word for an axis to the class after it, as in `Actual 1`."""
    joined: list[str] = []
    for token in tokens:
        if joined and without_axis(f"{joined[-1]} x")[0] == "x":
            joined[-1] += f" {token}"
        else:
            joined.append(token)
    return joined


def _as_row(tokens: list[str]) -> list[str]:
    """Give a name, and the numbers after it."""
    start = next((at for at, token in enumerate(tokens) if at and count_in(token)), len(tokens))
    end = next((at for at in range(start, len(tokens)) if not count_in(tokens[at])), len(tokens))
    return [" ".join(tokens[:start]), *tokens[start:end]]


def _aligned(lines: list[str], gap: str, joins_words: bool) -> Grid:
    """Make a grid of lines that only look like a table. A heading's last names go over the numbers below it."""
    tokens = [[] if _RULE.fullmatch(line) else _tokens(line, gap) for line in lines]
    tokens = list(map(_with_axis_words, tokens)) if joins_words else tokens
    grid = list(map(_as_row, tokens))
    filled = [at for at, row in enumerate(tokens) if row]
    widths = [len(grid[at]) - 1 for at in filled]
    for place, width in enumerate(widths):
        if width < 2 or not place or widths[place - 1] == width:
            continue
        head = place - 1 - (place > 1 and len(tokens[filled[place - 1]]) == 1)
        names = tokens[filled[head]]
        if len(names) >= width and widths[head] != width and not (head and 1 < widths[head] == widths[head - 1]):
            grid[filled[head]] = [" ".join(names[:-width]), *names[-width:]]
            if head and len(grid[filled[head - 1]]) == 1 and lines[filled[head - 1]][0].isspace():
                grid[filled[head - 1]].insert(0, "")  # It is indented to stand over the columns.
    return grid


def _runs_of_numbers(lines: list[str]) -> list[tuple[range, list[list[str]]]]:
    """List each nested list of numbers, or else each run of lines that hold only numbers, with its rows."""
    text, runs = "".join(lines), []
    for found in _NESTED.finditer(text):
        first = text.count("\n", 0, found.start())
        rows = [re.findall(r"\d+", row) for row in found[0].split("]")]
        runs.append((range(first, first + 1 + found[0].count("\n")), list(filter(None, rows))))
    if runs:
        return runs
    for is_numbers, group in groupby(range(len(lines)), lambda at: bool(_NUMBERS.fullmatch(lines[at].strip()))):
        if is_numbers and (span := list(group)):
            runs.append((range(span[0], span[-1] + 1), [re.findall(r"\d+", lines[at]) for at in span]))
    return runs if all(len(row) == len(rows) for _, rows in runs for row in rows) else []  # else rows of data


def _bare_matrices(lines: list[str], place: Place) -> Iterator[Found]:
    """Find squares of whole numbers among lines of other things."""
    for span, rows in _runs_of_numbers(lines):
        if len(rows) > 1 and all(len(row) == len(rows) for row in rows):
            before = re.split(r"(?:\w+\()?\[|^[\s\d]", lines[span[0]])[0]
            above = [line.strip() for line in (*lines[max(0, span[0] - 3) : span[0]], before)]
            numbers = list(map(str, range(len(rows)))) if (axis := axis_in_prose(above)) else []
            title = title_above([line.split() for line in above], len(above))
            yield Found(title, rows, partial(_row_place, place, span), numbers, numbers, axis)


def _row_place(place: Place, span: range, row: int) -> str:
    return place(span[min(row, len(span) - 1)])


def _outcomes(lines: list[str], place: Place) -> Iterator[Found]:
    """Find counts that are written out, as in `TP=40 FN=10 FP=5 TN=45`."""
    counts, title = dict[str, str](), ""
    for at, line in enumerate(lines):
        for pair in _PAIR.finditer(line):
            if (outcome := role_of(pair[1])) not in OUTCOMES or outcome is None:
                continue
            if outcome in counts or not counts:
                before = [[other.strip()] for other in (*lines[max(0, at - 3) : at], line[: pair.start()])]
                counts, title = {}, title_above(before, len(before))
            counts[outcome] = pair[2]
            if len(counts) == len(OUTCOMES):
                names = [name.upper() for name in counts]
                yield Found(title, [list(counts.values())], partial(_row_place, place, range(at, at + 1)), names)
                counts = {}


def matrices_in_grid(name: str, kind: str, grid: Grid, place: Place, wanted: str | None) -> Table | None:
    """Read the matrices that name their classes, if a grid has any."""
    found = list(named_matrices(grid, place))
    has_more = sum(map(any, grid)) > sum(height + 1 for _, height in found)
    return as_table(name, kind, [each for each, _ in found], wanted, has_more) if found else None


def matrices_in_text(name: str, lines: list[str], cells: Grid, delimiter: str, wanted: str | None) -> Table | None:
    """Read the matrices in a short text. `cells` are its lines, split at the delimiter."""
    place, header = counted_place(name, "line"), find_header(cells)
    has_columns = header.roles >= 2 and header.width == len(header.names or ())
    if has_columns and len(lines) > _FEW_LINES:
        return None
    printed = (_aligned(lines, *way) for way in ((r"\s{2,}", False), (r"\s+", False), (r"\s+", True)))
    # Split at spaces, a header is seldom in line with its numbers.
    for grid in chain([markdown_cells(lines), [] if delimiter == " " else cells], printed, [cells]):
        if table := matrices_in_grid(name, "text", grid, place, wanted):
            return table
    filled = sum(bool(line.strip()) for line in lines)
    bare = [] if has_columns else list(_bare_matrices(lines, place))
    if len(bare) == 1 and len(bare[0].cells) == header.width and filled == header.width + bool(header.names):
        return None  # a plain table
    is_of_examples = any(role_of(column) in ("truth", "pred", "score") for column in header.names or ())
    found = bare or ([] if has_columns and is_of_examples else list(_outcomes(lines, place)))
    has_more = filled > sum(len(each.cells) + 1 if bare else len(OUTCOMES) for each in found)
    return as_table(name, "text", found, wanted, has_more) if found else None
