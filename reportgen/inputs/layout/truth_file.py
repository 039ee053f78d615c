"""Joins the truth from its own file to a table of predictions."""

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs import cells
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.layout.columns import locate
from reportgen.inputs.table import Chunk, Request, Table
from reportgen.inputs.vocabulary import plain, role_of
from reportgen.results.records import Finding


def _whole(table: Table) -> Chunk:
    """In a single column, a blank line may be an empty set or a gap; either way it keeps its place."""
    chunk = table.whole(Request(table.columns, keep_blank=len(table.columns) == 1))
    filled = np.flatnonzero(chunk.frame.to_series().is_not_null().to_numpy())
    return Chunk(chunk.frame[: filled[-1] + 1], chunk.place) if len(table.columns) == 1 and len(filled) else chunk


def _id_like(table: Table) -> list[str]:
    return [column for column in table.columns if role_of(column) in ("id", "row_number")]


def _keys(chunk: Chunk, column: str) -> pl.Series:
    keys = cells.keys(chunk.frame.get_column(column))
    for row in keys.is_null().arg_true()[:1]:
        raise chunk.fault(row, column, "the id is missing, so the row cannot be joined. Fill it in, or delete the row.")
    return keys


def _rows_by_id(own: Chunk, own_id: str, truth: Chunk, truth_id: str, names: tuple[str, str]) -> Array:
    wanted, held = _keys(own, own_id), _keys(truth, truth_id)
    for row in (~held.is_first_distinct()).arg_true()[:1]:
        raise truth.fault(row, truth_id, f"the id {quoted(held[row])} is there twice. Give each example one truth.")
    positions = pl.DataFrame({"id": held}).with_row_index("row")
    rows = pl.DataFrame({"id": wanted}).join(positions, on="id", how="left", maintain_order="left")["row"]
    for row in rows.is_null().arg_true()[:1]:
        problem = (
            f"{names[1]} has no id {quoted(wanted[row])} ({rows.null_count():,} such rows). Are "
            "the files of one test set?"
        )
        raise own.fault(row, own_id, problem)
    unused = np.flatnonzero(np.bincount(rows.to_numpy(), minlength=len(held)) == 0)
    if len(unused):
        problem = (
            f"{names[0]} has no row for the id {quoted(held[int(unused[0])])} ({len(unused):,} such "
            "ids). Predict every example."
        )
        raise truth.fault(unused[0], truth_id, problem)
    return rows.to_numpy()


def _shared_keys(table: Table, own: Chunk, truth: Chunk) -> list[str]:
    """Columns that both have, and that tell the truth's rows apart. In another order, they belie a join by order."""
    shared = []
    for column in (c for c in own.frame.columns if c in truth.frame.columns and truth.frame.height > 5):
        mine, theirs = (cells.keys(chunk.frame.get_column(column)) for chunk in (own, truth))
        if theirs.n_unique() == len(theirs) and mine.sort().equals(theirs.sort()):
            if not mine.equals(theirs):
                raise InputError(
                    f"{table.name}: column {quoted(column)} has the truth file's values in another order. "
                    f"Join by it with --id {quoted(column)}."
                )
            shared.append(column)
    return shared


def _ids(table: Table, truth_table: Table, truth: Chunk, wanted: str | None) -> tuple[str, str] | None:
    if wanted is not None:
        return (locate(table, wanted, "id"), locate(truth_table, wanted, "id")) if wanted else None
    mine, theirs = _id_like(table), _id_like(truth_table)
    pairs = [(a, b) for a in mine for b in theirs if plain(a) == plain(b)]
    if pairs:
        return max(pairs, key=lambda pair: cells.keys(truth.frame.get_column(pair[1])).n_unique())
    if mine and theirs:
        raise InputError(
            f"{table.name} has the ids {listed(mine)}, and {truth_table.name} has {listed(theirs)}. "
            "Give the id column the same name in both; or join by order with --id ''."
        )
    return None


def join_truth(
    table: Table, truth_table: Table, wanted_id: str | None, notes: list[Finding]
) -> tuple[Table, dict[str, str]]:
    """The joined table, and the names that its new columns have in the truth file."""
    own, truth = _whole(table), _whole(truth_table)
    if ids := _ids(table, truth_table, truth, wanted_id):
        truth = truth.take(_rows_by_id(own, ids[0], truth, ids[1], (table.name, truth_table.name)))
        redundant = [ids[1]]
        notes += [assumed("joined_by_id", ["--id", ids[0]], files=[table.name], column=ids[0])] * (wanted_id is None)
    elif own.frame.height != truth.frame.height:
        raise InputError(
            f"{table.name} has {own.frame.height:,} rows and {truth_table.name} has {truth.frame.height:,}, so they "
            "cannot be joined by order. Give both an id column, and name it with --id."
        )
    else:
        redundant = [] if wanted_id == "" else _shared_keys(table, own, truth)
        notes.append(assumed("joined_by_order", files=[table.name]))
    borrowed = {f"{c} (truth file)" if c in table.columns else c: c for c in truth_table.columns if c not in redundant}
    frame = own.frame.hstack([truth.frame.get_column(name).alias(column) for column, name in borrowed.items()])
    if not borrowed:
        raise InputError(f"{truth_table.name}: there is no column beside the ids. It should hold the true labels.")
    return table.holding(Chunk(frame, lambda row: f"{own.place(row)} (with {truth.place(row)})")), borrowed
