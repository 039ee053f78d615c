"""Finding confusion matrices in a grid of cells, by the classes that head both their rows and their columns."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from reportgen.read.cells.spelling import as_number, canonical, is_fraction, loose
from reportgen.read.matrices.as_tables import Found
from reportgen.read.table import Place
from reportgen.read.vocabulary import (
    MARGIN_RATES,
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    TOTALS,
    axis_of,
    plain,
    without_axis,
    words_of,
)

Grid = Sequence[Sequence[str]]  # Rows can differ in length.
_OUTCOME = r"(?:TP|FP|FN|TN|(?:true|false) (?:positive|negative)s?)"
_REMARKED = re.compile(rf"(?i)(?:{_OUTCOME}\s*[:=：]?\s*\(?)?(\d[\d,.]*)\)?\s*(?:[(（][^()]*[)）]|{_OUTCOME})?")
_SIGNS = {"+": "positive", "present": "positive", "-": "negative", "−": "negative", "absent": "negative"}
_SIDE = r"(?P<side>\b(?:rows?|columns?|cols?)\b|行|列)"
_REMARKS = [
    re.compile(rf"(?i)(?P<what>\w+(?: \w+)?)\s*(?:[(（]|\b(?:in|on) (?:the )?){_SIDE}(?!\s*[:=：]| are)"),
    re.compile(rf"(?i){_SIDE}\s*(?:[:=：为是]|are|is|->)\s*(?P<what>\w+(?: \w+)?)"),
]
_MOST_ROWS_PER_HEAD = 10
_MEASUREMENT = re.compile(r"0\.\d{3}")
_OTHER_AXIS: dict[str | None, str | None] = {"truth": "pred", "pred": "truth", None: None}


@lru_cache(1 << 14)
def count_in(cell: str) -> str | None:
    """Return the number in a cell such as `40`, `TP = 40` or `40 (80%)`; None if it has none."""
    if found := _REMARKED.fullmatch(cell):
        return found[1]
    return cell if as_number(re.sub(r"[\s'%]", "", cell)) is not None else None


def _is_whole(cell: str) -> bool:
    count = count_in(cell) or ""
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}(?:[,.' ]\d{3})+", count)
    return bool(is_grouped) or (as_number(count) is not None and not is_fraction(count))


@cache
def _keys(cell: str) -> frozenset[str]:
    """List what a heading may be known by on the other axis: `N (Normal)` by N, and `Test positive` by its sign."""
    names = {cell, without_axis(cell)[0]}
    names |= {re.split(r"\s+=\s|\s*[(（](?=.+[)）]$)", name)[0] for name in names}
    keys = {loose(canonical(_SIGNS.get(name.casefold(), name))) for name in names if name}
    keys |= {f"{as_number(name):g}" for name in names if as_number(name) is not None and re.search("[eE０-９]", name)}
    words = keys - {"0", "1"}
    return frozenset(keys | {sign for sign, of in (("\0+", POSITIVE_WORDS), ("\0-", NEGATIVE_WORDS)) if words & of})


def _cell(grid: Grid, row: int, column: int) -> str:
    return grid[row][column] if 0 <= row < len(grid) and column < len(grid[row]) else ""


def _is_margin(name: str) -> bool:
    return bool((TOTALS | MARGIN_RATES).intersection([plain(name), *map(str.casefold, words_of(name)[-1:])]))


class _Block(NamedTuple):
    head: int
    labels: int  # the column of the rows' names
    rows: list[int]
    columns: list[int]
    twins: dict[int, int]  # from a row to the column of its class


def _twin(name: str, heads: dict[int, str]) -> int | None:
    exact = [at for at, head in heads.items() if without_axis(head)[0] == without_axis(name)[0]]
    alike = exact or [at for at, head in heads.items() if _keys(head) & _keys(name)]
    return alike[0] if len(alike) == 1 else None


def _block(grid: Grid, head: int, labels: int) -> _Block | None:
    """Try one row as the names of the columns, and one column as the names of the rows."""
    heads = {at: cell for at, cell in enumerate(grid[head]) if cell and at != labels}
    body = (at for at in range(head + 1, len(grid)) if any(grid[at]))
    rows, twins = list[int](), dict[int, int]()
    for at in body:
        name, numbers = _cell(grid, at, labels), sum(count_in(_cell(grid, at, c)) is not None for c in heads)
        if not rows and not numbers and at <= head + 2 and _twin(name, heads) is None:
            continue  # a line that names the rows' axis
        twin = _twin(name, heads) if name else None
        follows = at == (rows or [at - 1])[-1] + 1 or (not any(map(any, grid[rows[-1] + 1 : at])) and twin is not None)
        if twin in twins.values() and at == rows[-1] + 1 and numbers:
            return None  # rows of examples, with a score for each class
        is_class_or_total = name and numbers >= len(twins) and numbers > 1 and list(grid[at]) != list(grid[head])
        if not follows or twin in twins.values() or (twin is None and not is_class_or_total):
            break
        rows.append(at)
        if len(rows) > _MOST_ROWS_PER_HEAD * len(heads):
            return None  # rows of examples; without this, each would be followed to the end of the file
        if twin is not None:
            twins[at] = twin
    classes = {at for at in twins if not _is_margin(_cell(grid, at, labels))}
    if len(classes) < 2:
        return None
    # A heading without a twin is a total, or a class on one axis only. Other statistics are not whole.
    rows = [at for at in rows if at in twins or all(_is_whole(_cell(grid, at, c) or "0") for c in twins.values())]
    low, high = min(twins.values()), max(twins.values())
    while low - 1 in heads and axis_of(heads[low - 1]) is None:
        low -= 1
    while high + 1 in heads:
        high += 1

    def holds_counts(column: int) -> bool:
        cells = [_cell(grid, at, column) for at in classes]
        return any(cells) and all(_is_whole(cell or "0") for cell in cells)

    columns = [c for c in range(low, high + 1) if c in twins.values() or (c in heads and holds_counts(c))]
    numbers = sum(count_in(_cell(grid, at, c) or "0") is not None for at in twins for c in twins.values())
    nameless = [c for c in (low - 1, high + 1) if c > labels and not _cell(grid, head, c)]
    if any(map(holds_counts, nameless)):
        return None  # It would be read without one of its columns.
    is_matrix = numbers * 2 > len(twins) ** 2 and len(twins) * 2 >= min(len(rows), len(columns))
    return _Block(head, labels, rows, columns, twins) if is_matrix else None


def axis_in_prose(lines: Sequence[str]) -> str | None:
    """Find what the rows are in a remark such as "rows = actual, columns = predicted"."""
    for found in (found for pattern in _REMARKS for line in lines for found in pattern.finditer(line)):
        if axis := next(filter(None, map(axis_of, [*found["what"].split(), found["what"][:2]])), None):
            return axis if found["side"].casefold().startswith(("row", "行")) else _OTHER_AXIS[axis]
    return None


def _rows_are(grid: Grid, block: _Block) -> str | None:
    """Find what the rows are, from the words in, beside and over the matrix; the surest first."""
    head, labels, first = block.head, block.labels, block.rows[0]
    down = {without_axis(_cell(grid, at, labels))[1] for at in block.twins} - {None}
    across = {without_axis(grid[head][at])[1] for at in block.twins.values()} - {None}
    outside = [c for c in range(min(block.columns)) if c != labels]
    beside = [_cell(grid, at, c) for at in block.rows for c in outside]
    beside += [cell for row in grid[head + 1 : first] for cell in row]
    over = [cell for row in grid[max(0, head - 2) : head] for cell in row[min(labels + 1, *block.columns) :]]
    corner = " ".join(grid[head][: min(block.columns)] if labels < min(block.columns) else [_cell(grid, head, labels)])
    sides = re.split(r"[\\/|＼／]| vs\.? |_(?=prediction$|label$)(?<!ed_)(?<!pred_)", corner)
    points_across = bool(re.search(r"->|→", sides[0]))
    clues = [
        *(down if len(down) == 1 else ()),
        *(map(_OTHER_AXIS.get, across) if len(across) == 1 else ()),
        *map(axis_of, beside),
        _OTHER_AXIS[axis_of(sides[0])] if points_across else axis_of(sides[0]),
        *(_OTHER_AXIS[axis_of(cell)] for cell in (*sides[1:], *over) if len(words_of(cell)) <= 3),
        axis_in_prose([" ".join(row) for row in grid[max(0, head - 4) : head]]),
    ]
    return next(filter(None, clues), None)


def _class_names(names: list[str]) -> list[str]:
    """Drop the word for the axis, if it is on every class. One class may well be called `predicted value`."""
    split = [without_axis(name) for name in names]
    on_first_only = split[0][1] and not any(axis for _, axis in split[1:])  # as a merged cell is printed
    is_on_all = all(axis or _is_margin(name) for name, axis in split)
    return [name for name, _ in split] if is_on_all or on_first_only else names


def title_above(grid: Grid, row: int) -> str:
    """Find the nearest line above that could name a model."""
    for cells in reversed(grid[max(0, row - 4) : row]):
        text = " ".join(filter(None, cells))
        if sum(count_in(cell) is not None for cell in cells if cell) > 1:
            break
        text = re.sub(r"(?i)confusion[\s_]*matri(?:x|ces)(?: for| of)?|混淆矩阵", "", text).strip(" #*=-–—:：()`_")
        if text and not (axis_of(text) and len(words_of(text)) <= 2 and plain(text) != "test"):
            return text[:60]
    return ""


def _found(grid: Grid, block: _Block, place: Place) -> Found:
    down = dict(zip(block.rows, _class_names([grid[at][block.labels] for at in block.rows]), strict=True))
    across = dict(zip(block.columns, _class_names([grid[block.head][at] for at in block.columns]), strict=True))
    for row, column in block.twins.items():
        names = sorted((down[row], across[column]), key=len)
        fuller = names[1].partition(" = ")[2] or (names[1] if names[1].startswith(f"{names[0]} (") else down[row])
        down[row] = across[column] = _SIGNS.get(fuller.casefold(), fuller) if len(block.twins) == 2 else fuller
    cells = [[_cell(grid, row, column) for column in block.columns] for row in block.rows]
    return Found(
        title_above(grid, block.head),
        [[count_in(cell) or cell for cell in row] for row in cells],
        lambda row: place(block.rows[row]),
        list(across.values()),
        list(down.values()),
        _rows_are(grid, block),
        tuple(takewhile(bool, grid[block.head][max(block.labels, *block.columns) + 1 :])),
    )


def named_matrices(grid: Grid, place: Place) -> Iterator[tuple[Found, int]]:
    """Yield each matrix, with the number of rows that it takes up."""
    taken: set[tuple[int, int]] = set()
    for head, row in enumerate(grid):
        if sum(bool(_MEASUREMENT.match(cell)) for cell in row) > 1:
            continue  # scores, and no classes
        known = frozenset[str]().union(*map(_keys, row))
        below = [other for other in grid[head + 1 : head + 6] if any(other)]
        columns = {at for other in below for at, cell in enumerate(other) if cell and _keys(cell) & known}
        for labels in sorted(columns) if sum(map(bool, row)) > 1 else ():
            corner = _cell(grid, head, labels)
            if (head, labels) in taken or count_in(corner) or not (block := _block(grid, head, labels)):
                continue
            cells = {(at, column) for at in (head, *block.rows) for column in block.columns}
            names = [grid[head][column] for column in block.columns]
            if not cells & taken and len(set(names)) == len(names):
                taken |= cells
                yield _found(grid, block, place), len(block.rows) + 1
