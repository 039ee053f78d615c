"""Reading a column of cells as labels."""

import polars as pl
import pytest

from reportgen.read.cells.labels import parse_labels
from reportgen.read.cells.spelling import Spelling


@pytest.mark.parametrize("last", ["no", "maybe", None])
def test_labels_past_the_first_cells_are_read(last):
    cells = ["yes", "no"] * 1000 + [last]
    labels = parse_labels(pl.Series(cells), Spelling())
    assert [labels.names[code] for code in labels.codes] == cells
