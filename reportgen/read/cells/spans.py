"""A column of cells as the spans that they mark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.matches import items_of_rows
from reportgen.read.cells.labels import Labels

UNTYPED = "entity"  # the type of spans that have none


@dataclass(frozen=True, kw_only=True)
class Spans:
    """The spans of `rows` sentences. The arrays have an entry for each span, in the order of the sentences."""

    rows: int
    names: Sequence[str]  # of the types

    row: Array
    start: Array  # in tokens or in characters, from 0
    end: Array  # just after the span
    codes: Array  # into `names`
    schemes: Array | None = None  # where tags made them: the bits of the `tags.Scheme`s in which each is well-formed
    scores: Array | None = None

    @property
    def types(self) -> Labels:
        """Return the type of each span."""
        return Labels(self.codes, self.names)

    def take(self, rows: Array) -> "Spans":
        """Select sentences."""
        items, new_row = items_of_rows(self.row, rows)
        return self._of_items(items, new_row, len(rows))

    def only(self, is_kept: Array) -> "Spans":
        """Keep the spans that are marked, and every sentence."""
        return self._of_items(is_kept, self.row[is_kept], self.rows)

    def _of_items(self, items: Array, row: Array, rows: int) -> "Spans":
        return Spans(
            rows=rows,
            names=self.names,
            row=row,
            start=self.start[items],
            end=self.end[items],
            codes=self.codes[items],
            schemes=None if self.schemes is None else self.schemes[items],
            scores=None if self.scores is None else self.scores[items],
        )


def join_spans(parts: Sequence[Spans]) -> Spans:
    """Join the spans of consecutive sentences. Each part has codes of its own."""
    names = list(dict.fromkeys(name for part in parts for name in part.names))
    code_of = {name: code for code, name in enumerate(names)}
    first_rows = np.cumsum([0, *(part.rows for part in parts)])

    def recoded(part: Spans) -> Array:
        return np.array([code_of[name] for name in part.names], np.intp)[part.codes]

    return Spans(
        rows=int(first_rows[-1]),
        names=names,
        row=np.concatenate([part.row + first for part, first in zip(parts, first_rows, strict=False)]),
        start=np.concatenate([part.start for part in parts]),
        end=np.concatenate([part.end for part in parts]),
        codes=np.concatenate([recoded(part) for part in parts]),
        schemes=_join_optional([part.schemes for part in parts if len(part.row)]),
        scores=_join_optional([part.scores for part in parts if len(part.row)]),
    )


def _join_optional(parts: Sequence[Array | None]) -> Array | None:
    """Concatenate arrays, unless there are none or some part lacks its own."""
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if present and len(present) == len(parts) else None
