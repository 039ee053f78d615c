"""What the words round a confusion matrix say: its title, and whether its rows are the truth or the predictions."""

import re
from collections.abc import Iterator, Sequence

from reportgen.read.matrices.grid_cells import Grid, cell_at, count_in
from reportgen.read.matrices.outline import Outline
from reportgen.read.vocabulary import axis_of, plain, without_axis, words_of

_OTHER_AXIS: dict[str | None, str | None] = {"truth": "pred", "pred": "truth", None: None}

_SIDE = r"(?P<side>\b(?:rows?|columns?|cols?)\b|行|列)"
_WHAT = r"(?P<what>\w+(?: \w+)?)"
_REMARKS = [
    re.compile(rf"(?i){_WHAT}\s*(?:[(（]|\b(?:in|on) (?:the )?){_SIDE}(?!\s*[:=：]| are)"),  # actual (rows)
    re.compile(rf"(?i){_SIDE}\s*(?:[:=：为是]|are|is|->)\s*{_WHAT}"),  # rows = actual
]
# What separates the two axes in a corner such as `actual\predicted`.
_CORNER_DIVIDER = re.compile(r"[\\/|＼／]| vs\.? |_(?=prediction$|label$)(?<!ed_)(?<!pred_)")
_ARROW = re.compile(r"->|→")
_CONFUSION_MATRIX = re.compile(r"(?i)confusion[\s_]*matri(?:x|ces)(?: for| of)?|混淆矩阵")
_TITLE_DECORATION = " #*=-–—:：()`_"

_CAPTION_ROWS = 4  # above the header, searched for a title or a remark
_AXIS_LABEL_ROWS = 2  # above the header, searched for the columns' axis
_MOST_AXIS_LABEL_WORDS = 3
_LONGEST_TITLE = 60


def title_above(grid: Grid, row: int) -> str:
    """Find the nearest line above that could name a model. The search ends at a row of numbers."""
    for cells in reversed(_rows_above(grid, row, _CAPTION_ROWS)):
        filled = [cell for cell in cells if cell]
        if sum(count_in(cell) is not None for cell in filled) > 1:
            break
        text = _CONFUSION_MATRIX.sub("", " ".join(filled)).strip(_TITLE_DECORATION)
        if text and not _is_only_an_axis(text):
            return text[:_LONGEST_TITLE]
    return ""


def _rows_above(grid: Grid, row: int, most: int) -> Grid:
    return grid[max(0, row - most) : row]


def _is_only_an_axis(text: str) -> bool:
    """Tell whether a line is a word or two such as `Predicted class`. `Test` may as well name a split."""
    return bool(axis_of(text)) and len(words_of(text)) <= 2 and plain(text) != "test"


def row_axis_in_prose(lines: Sequence[str]) -> str | None:
    """Find what the rows are, "truth" or "pred", in a remark such as "rows = actual, columns = predicted"."""
    for pattern in _REMARKS:
        for line in lines:
            for remark in pattern.finditer(line):
                if axis := _row_axis_of_remark(remark["side"], remark["what"]):
                    return axis
    return None


def _row_axis_of_remark(side: str, what: str) -> str | None:
    """Return what the rows are, if the rows or the columns (`side`) are said to be `what`."""
    is_about_rows = side.casefold().startswith(("row", "行"))
    first_chinese_word = what[:2]
    for word in [*what.split(), first_chinese_word]:
        if axis := axis_of(word):
            return axis if is_about_rows else _OTHER_AXIS[axis]
    return None


def row_axis_in_grid(grid: Grid, outline: Outline) -> str | None:
    """Find what a matrix's rows are, "truth" or "pred", from the words in, beside and over it."""
    for axis in _clues(grid, outline):
        if axis:
            return axis
    return None


def _clues(grid: Grid, outline: Outline) -> Iterator[str | None]:
    """Yield what each place says that the rows are, the most reliable first. None is a place that does not say."""
    row_names = [cell_at(grid, row, outline.name_column) for row in outline.diagonal]
    yield _axis_in_class_names(row_names)

    column_names = [grid[outline.header_row][column] for column in outline.diagonal.values()]
    yield _OTHER_AXIS[_axis_in_class_names(column_names)]

    for cell in _cells_beside_rows(grid, outline):
        yield axis_of(cell)

    first_part, *later_parts = _CORNER_DIVIDER.split(_corner(grid, outline))
    points_at_columns = _ARROW.search(first_part)
    yield _OTHER_AXIS[axis_of(first_part)] if points_at_columns else axis_of(first_part)

    for cell in [*later_parts, *_cells_over_columns(grid, outline)]:
        if len(words_of(cell)) <= _MOST_AXIS_LABEL_WORDS:
            yield _OTHER_AXIS[axis_of(cell)]

    yield row_axis_in_prose([" ".join(row) for row in _rows_above(grid, outline.header_row, _CAPTION_ROWS)])


def _axis_in_class_names(names: list[str]) -> str | None:
    """Return the axis that names such as `Predicted cat` mention, unless they disagree."""
    axes = {axis for _, axis in map(without_axis, names) if axis}
    return axes.pop() if len(axes) == 1 else None


def _cells_beside_rows(grid: Grid, outline: Outline) -> list[str]:
    """List the cells left of the counts, but for the rows' names; then those between the header and the first row."""
    left_columns = [column for column in range(outline.columns[0]) if column != outline.name_column]
    left = [cell_at(grid, row, column) for row in outline.rows for column in left_columns]
    between = [cell for row in grid[outline.header_row + 1 : outline.rows[0]] for cell in row]
    return left + between


def _corner(grid: Grid, outline: Outline) -> str:
    """Return the header's text left of the counts, or over the rows' names if those are not on the left."""
    if outline.name_column < outline.columns[0]:
        return " ".join(grid[outline.header_row][: outline.columns[0]])
    return cell_at(grid, outline.header_row, outline.name_column)


def _cells_over_columns(grid: Grid, outline: Outline) -> list[str]:
    first_column = min(outline.name_column + 1, outline.columns[0])
    return [cell for row in _rows_above(grid, outline.header_row, _AXIS_LABEL_ROWS) for cell in row[first_column:]]
