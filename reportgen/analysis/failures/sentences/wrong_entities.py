"""The lines of `errors.csv` for entities: one for each entity that is not right."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from reportgen.analysis.failures.sentences.fitting import Located, Locator
from reportgen.analysis.failures.wrong_rows import WrongRows, copied_cells
from reportgen.dataset.batch import Batch
from reportgen.read.cells.labels import as_text
from reportgen.read.table import as_array

_BLOCK = 5000  # sentences, which are Python objects for a while
_SCHEMA = {
    "place": pl.Int64,  # of the sentence in its block
    "kind": pl.String,
    "truth": pl.String,
    "predicted": pl.String,
    "entity": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
    "confidence": pl.Float64,
}


def _lines(sentences: list[Located]) -> Iterator[tuple[object, ...]]:
    """Yield a line for each wrong entity. Its offsets are those of the input."""
    for place, (entities, _, text) in enumerate(sentences):
        for entity in entities:
            if entity.error:
                words = text.plain[slice(*text.place(entity.start, entity.end))] if text else None
                yield place, entity.error, entity.truth, entity.predicted, words, entity.start, entity.end, entity.score


def _readable(cells: pl.Series, column: int, sentences: list[Located]) -> pl.Series:
    """Give a column as text, with the plain sentence in place of a list of its tokens."""
    plain = [located.text.plain if located.text and located.column == column else None for located in sentences]
    texts = pl.Series(plain, dtype=pl.String)
    others = texts.is_null().arg_true()
    return texts.scatter(others, as_text(cells.gather(others))) if len(others) else texts


def wrong_entities(model: str, batch: Batch, locator: Locator) -> Iterator[WrongRows]:
    """Yield a batch's wrong entities in blocks. There is always one, so that a file without errors has its header."""
    wrong = np.flatnonzero(batch.is_wrong)
    for rows in np.array_split(wrong, len(wrong) // _BLOCK + 1):
        sentences = list(locator.locate(batch, rows))
        lines = pl.DataFrame(list(_lines(sentences)), schema=_SCHEMA, orient="row")
        places = lines.drop_in_place("place")
        columns = [_readable(cells, column, sentences) for column, cells in enumerate(copied_cells(batch, rows))]
        yield WrongRows(
            model=model,
            facts={"row": pl.Series(as_array(batch.row_numbers)[rows]).gather(places), **lines.to_dict()},
            cells=[texts.gather(places) for texts in columns],
        )
