"""Refuses rows that would pass for examples, and are none."""

from reportgen.columns.sample import ColumnSample
from reportgen.read.cells.labels import as_text
from reportgen.read.table import BLOCK_ROWS, Request
from reportgen.read.vocabulary import SUMMARIES, plain
from reportgen.words.messages import listed, message, names_remedy, quoted

_MOST_FOOTER_ROWS = 3
_FEWEST_ROWS_TO_TELL_FOOTER = 20


def check_for_footer(sample: ColumnSample) -> None:
    """Refuse one of the last rows if it starts with a word such as Total or Accuracy, and no other row does."""
    table = sample.table
    if not table.has_header or table.details["format"] not in ("text", "xlsx"):
        return
    first_column = table.columns[0]
    if sample.series(first_column).dtype.is_nested():
        return
    last_segment = table.segments[-1]
    last_block_start = (len(last_segment) - 1) // BLOCK_ROWS * BLOCK_ROWS
    last_block = last_segment.cut(last_block_start, len(last_segment)).read(Request((first_column,)))

    cells = list(enumerate(as_text(last_block.frame.to_series())))
    for row, cell in cells[-_MOST_FOOTER_ROWS:]:
        is_given_class = cell in sample.spelling.renames.values()
        if plain(cell or "") not in SUMMARIES or is_given_class:
            continue
        occurrences = (as_text(sample.series(first_column)) == cell).sum()
        if occurrences <= 1 and sample.rows >= _FEWEST_ROWS_TO_TELL_FOOTER:
            raise last_block.error(row, first_column, message("columns.footer", cell=quoted(cell)))


def check_is_no_matrix(sample: ColumnSample) -> None:
    """Refuse a square of counts whose rows and columns name different things."""
    first, *others = sample.table.columns
    is_square = sample.rows > 1 and sample.rows == len(others)
    if not is_square or not sample.is_unique(first) or sample.is_numeric(first):
        return
    are_whole = all(sample.is_numeric(column) and not sample.has_fractions(column) for column in others)
    if not are_whole:
        return
    too_large_for_labels = sample.complete_cases(others).max(initial=0) > len(others)
    if too_large_for_labels:
        problem = message(
            "columns.matrix_axes_differ",
            rows=listed(sample.series(first)),
            columns=listed(others),
            names_option=names_remedy(),
        )
        raise sample.table.error(problem)
