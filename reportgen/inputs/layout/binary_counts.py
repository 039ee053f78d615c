"""Rows of TP, FP, FN and TN: a 2x2 matrix for each model, fold or run."""

import numpy as np
import polars as pl

from reportgen.errors import quoted
from reportgen.inputs import cells
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.layout.columns import Columns, locate
from reportgen.inputs.layout.counted import counted_table, read_counts
from reportgen.inputs.layout.records import Field, Layout
from reportgen.inputs.table import Chunk, Request, Table
from reportgen.inputs.vocabulary import SUMMARIES, plain
from reportgen.options import Options
from reportgen.results.records import Finding

KINDS = ("tp", "fp", "fn", "tn")


def _row_owners(view: Columns, chunk: Chunk, options: Options) -> dict[str, Field]:
    owners = {}
    for option in ("model", "fold", "repeat", "dataset"):
        if wanted := getattr(options, option):
            owners[option] = Field("label", (locate(view.table, wanted, option),), "given")
            view.claim(owners[option].columns)
    for option in ("model", "fold", "repeat", "dataset"):
        if (
            getattr(options, option) is None
            and (named := view.named(option))
            and (option != "repeat" or "fold" in owners)
        ):
            owners[option] = Field("label", (named[0],), "name")
            view.claim(named[:1])
    keys = [cells.text(chunk.frame.get_column(field.columns[0])) for field in owners.values()]
    is_told_apart = chunk.frame.height == (pl.DataFrame(keys).n_unique() if keys else 1)
    texts = [column for column in view.free() if view.numbers(column) is None]
    rest = texts or [c for c in view.free() if view.is_unique(c) and not view.is_index(c)] or view.plain_free()
    if rest and not is_told_apart:
        raise view.refusal(
            f"each row is a confusion matrix, but of what? Say what column {quoted(rest[0])} names, "
            "with --model, --fold or --dataset."
        )
    return owners


def _without_summaries(view: Columns, chunk: Chunk, notes: list[Finding]) -> Chunk:
    """A row called Total or Mean would count the others twice."""
    names = [cells.text(chunk.frame.get_column(column)) for column in view.free()]
    is_summary = np.array([[plain(cell or "") in SUMMARIES for cell in own] for own in names]).any(axis=0)
    if not is_summary.any() or is_summary.all():
        return chunk
    notes.append(assumed("summary_rows", files=[view.table.name]))
    return chunk.take(np.flatnonzero(~is_summary))


def read_binary_rows(view: Columns, options: Options, notes: list[Finding]) -> tuple[Table, Layout]:
    columns = [view.named(kind)[0] for kind in KINDS]
    view.claim(columns)
    if (by_class := view.named("weak_truth")) and len(view.labels(by_class[0])) > 1:
        raise view.refusal(
            "these counts are for each class against the rest, which does not say what was confused with what. "
            "Give the confusion matrix, or the rows."
        )
    chunk = _without_summaries(view, view.table.whole(Request(view.table.columns)), notes)
    owners, size = _row_owners(view, chunk, options), chunk.frame.height
    if size > 1 and not owners:
        chunk = Chunk(chunk.frame.with_columns(pl.int_range(1, size + 1).alias("row")), chunk.place)
        owners["dataset"] = Field("label", ("row",), "position")
    yes = options.positive or "positive"
    no = {"1": "0", "0": "1", "negative": "positive"}.get(yes, "negative")
    counts = read_counts(chunk, columns, gaps_are_zero=False).ravel()
    return counted_table(
        view.table,
        chunk,
        np.repeat(np.arange(size), 4),
        [yes, no, yes, no] * size,
        [yes, yes, no, no] * size,
        counts,
        owners,
    )
