"""The delimiter and the header of a text table, judged from its first lines."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.errors import InputError
from reportgen.inputs.containers.header import Header, find_header
from reportgen.inputs.limits import LONGEST_LINE, MOST_COLUMNS
from reportgen.inputs.spelling import as_number

DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "spaces"}
NO_DELIMITER = "\x1f"  # for a single column


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    names: list[str]
    has_header: bool
    titles: tuple[tuple[str, ...], ...]
    lines_above_data: int


def records(
    lines: list[str], delimiter: str, strict: bool = False, quotes: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each record's stripped cells, after the number of lines read so far."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict, quoting=quoting)  # type: ignore[arg-type]
    for cells in reader:
        yield reader.line_num, [cell.strip() for cell in cells]


def split_lines(text: str) -> list[str]:
    """At line feeds only. A carriage return elsewhere would stop the csv module, so it becomes a space."""
    return [line.rstrip("\r").replace("\r", " ") + "\n" for line in text.removesuffix("\n").split("\n")]


@dataclass(frozen=True)
class _Trial:
    delimiter: str
    ends: list[int]
    rows: list[list[str]]
    header: Header

    @property
    def data(self) -> list[list[str]]:
        return [row for row in self.rows[self.header.start + bool(self.header.names) :] if any(row)]

    @property
    def agreement(self) -> float:
        rows = [row for row in self.rows[self.header.start :] if any(row)]
        return sum(len(row) == self.header.width for row in rows) / len(rows)

    @property
    def has_row_names(self) -> bool:
        """R writes no name over its row names."""
        names, data = self.header.names or [], self.data
        are_distinct = len({row[0] for row in data}) == len(data)
        return len(names) == self.header.width - 1 and are_distinct and all(row[-1] for row in data)

    @property
    def is_plausible(self) -> bool:
        if self.header.roles >= 2:
            return True
        if self.header.width < 2 or self.agreement < 0.6:
            return False
        if len(self.header.names or "ab") < 2 and not self.has_row_names:
            return False
        has_numbers = any(all(as_number(row[at]) is not None for row in self.data if row[at:]) for at in (0, -1))
        return self.delimiter != " " or bool(self.header.roles) or has_numbers or self._repeats_words

    @property
    def _repeats_words(self) -> bool:
        """Two columns of labels, as against one column of labels with a space in each."""
        return self.agreement == 1 and bool({row[0] for row in self.data} & {row[-1] for row in self.data})


def _trial(lines: list[str], delimiter: str) -> _Trial | None:
    if delimiter == " ":
        lines = [re.sub(r"^# ", "", lines[0]), *lines[1:]]  # numpy.savetxt's header
    parsed = list(records(lines, delimiter))
    rows = [cells for _, cells in parsed]
    return _Trial(delimiter, [end for end, _ in parsed], rows, find_header(rows)) if any(map(any, rows)) else None


def _is_one_column(lines: list[str], best: _Trial | None) -> bool:
    """Lists, sets and decimal commas hold delimiters that split nothing."""
    cells = [line.strip() for line in lines[1:] if line.strip()]
    if best is None or best.header.roles >= 2:
        return best is None
    is_list = all(cell[0] == "[" and cell.find("]") == len(cell) - 1 for cell in cells)
    is_decimal = all(re.fullmatch(r"0,\d+|[01]", cell) for cell in cells) and any(len(cell) > 4 for cell in cells)
    return bool(cells) and (is_list or is_decimal)


def sniff(text: str, name: str) -> Dialect:
    lines = split_lines(text)
    stated = re.fullmatch(r'"?sep=([\t;,| ])"?\s*', lines[0])  # Excel's hint
    if stated:
        lines[0] = "\n"
    candidates = [d for d in ([stated[1]] if stated else DELIMITERS) if d in text]
    if any(line.count(delimiter) > MOST_COLUMNS for line in lines for delimiter in candidates if delimiter != " "):
        raise InputError(f"{name}: a line has more than {MOST_COLUMNS:,} columns, which is the limit.")
    trials = [trial for delimiter in candidates if (trial := _trial(lines, delimiter)) and trial.is_plausible]
    best = max(
        trials,
        key=lambda t: (t.delimiter != " " or t.header.roles > 1, min(t.header.roles, 2), t.agreement > 0.9),
        default=None,
    )
    if _is_one_column(lines, best):
        best = _trial(lines, NO_DELIMITER)
    if best is None:
        raise InputError(f"{name}: the file is empty. It should hold a row for each example.")
    start, names, width, _ = best.header
    above = start + bool(names)
    flags = {cell for row in best.rows[above + 1 : above + 2] for cell in row} - {""}
    if names and flags and flags <= {"class", "meta", "ignore", "weight"} and "" in best.rows[above + 1]:
        above += 2  # Orange adds a row of types and a row of flags.
    return Dialect(
        best.delimiter,
        [""] * width if names is None else [""] * best.has_row_names + names,
        names is not None,
        tuple(tuple(row) for row in best.rows[:start] if any(row)),
        best.ends[above - 1] if above else 0,
    )
