"""Joins the truth from a separate file to a table of predictions."""

from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.columns.sample import locate
from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.findings import of_columns
from reportgen.read.cells.labels import as_ids
from reportgen.read.table import Chunk, Request, Table
from reportgen.read.vocabulary import plain, role_of
from reportgen.words.messages import listed, quoted, tr


def _all_rows(table: Table) -> Chunk:
    """Read a table. In a single column, a blank line may be an empty set or a gap; either way it keeps its place."""
    chunk = table.read(Request(table.columns, keep_blank=len(table.columns) == 1))
    filled = np.flatnonzero(chunk.frame.to_series().is_not_null().to_numpy())
    return chunk.take(np.arange(filled[-1] + 1)) if len(table.columns) == 1 and len(filled) else chunk


def _ids(chunk: Chunk, column: str) -> pl.Series:
    ids = as_ids(chunk.frame.get_column(column))
    if ids.has_nulls():
        problem = tr("the id is missing, so the row cannot be joined. Fill it in, or delete the row.")
        raise chunk.error(ids.is_null().arg_true()[0], column, problem)
    return ids


def _rows_by_id(preds: Chunk, truth: Chunk, columns: tuple[str, str], files: tuple[str, str]) -> Array:
    """Find the truth's row for each prediction. `columns` and `files` give the predictions' first."""
    wanted, held = _ids(preds, columns[0]), _ids(truth, columns[1])
    if len(twice := (~held.is_first_distinct()).arg_true()):
        problem = tr("the id {held} is there twice. Give each example one truth.", held=quoted(held[twice[0]]))
        raise truth.error(twice[0], columns[1], problem)
    positions = pl.DataFrame({"id": held}).with_row_index("row")
    rows = pl.DataFrame({"id": wanted}).join(positions, on="id", how="left", maintain_order="left")["row"]
    if len(unknown := rows.is_null().arg_true()):
        problem = tr(
            "{files} has no id {wanted} ({count:,} such rows).",
            files=files[1],
            wanted=quoted(wanted[unknown[0]]),
            count=len(unknown),
        )
        raise preds.error(unknown[0], columns[0], tr("{problem} Are the files of one test set?", problem=problem))
    if len(unused := np.flatnonzero(np.bincount(rows.to_numpy(), minlength=len(held)) == 0)):
        problem = tr(
            "{files} has no row for the id {held} ({count:,} such ids).",
            files=files[0],
            held=quoted(held[int(unused[0])]),
            count=len(unused),
        )
        raise truth.error(unused[0], columns[1], tr("{problem} Predict every example.", problem=problem))
    return rows.to_numpy()


def _shared_keys(table: Table, preds: Chunk, truth: Chunk) -> list[str]:
    """List the columns that both have, and that tell the rows apart. Refuse one that is in another order."""
    shared = []
    for column in (c for c in preds.frame.columns if c in truth.frame.columns and truth.frame.height > 5):
        ours, theirs = (as_ids(chunk.frame.get_column(column)) for chunk in (preds, truth))
        if theirs.n_unique() == len(theirs) and ours.sort().equals(theirs.sort()):
            if not ours.equals(theirs):
                raise table.error(
                    tr(
                        "column {column} has the truth file's values in another order. "
                        "Join by it with {option:id} {column}.",
                        column=quoted(column),
                    ),
                )
            shared.append(column)
    return shared


def _id_columns(table: Table, truth_table: Table, truth: Chunk, wanted: str | None) -> tuple[str, str] | None:
    if wanted is not None:
        return (locate(table, wanted, "id"), locate(truth_table, wanted, "id")) if wanted else None
    ours, theirs = ([c for c in side.columns if role_of(c) in ("id", "row_number")] for side in (table, truth_table))
    if pairs := [(a, b) for a in ours for b in theirs if plain(a) == plain(b)]:
        return max(pairs, key=lambda pair: as_ids(truth.frame.get_column(pair[1])).n_unique())
    if ours and theirs:
        raise InputError(
            tr(
                "{table} has the ids {ours}, and {truth_table} has {theirs}. Give the id column the same name in "
                "both; or join by order with {option:id=}.",
                table=table.name,
                ours=listed(ours),
                truth_table=truth_table.name,
                theirs=listed(theirs),
            ),
        )
    return None


def join_truth(table: Table, truth_table: Table, wanted_id: str | None) -> tuple[Table, dict[str, str]]:
    """Return the joined table, and the names that its new columns have in the truth file."""
    preds, truth = _all_rows(table), _all_rows(truth_table)
    if ids := _id_columns(table, truth_table, truth, wanted_id):
        truth = truth.take(_rows_by_id(preds, truth, ids, (table.name, truth_table.name)))
        keys = [ids[1]]
        if wanted_id is None:
            table = table.with_notes(of_columns.JoinedById(files=[table.name], column=ids[0]))
    elif preds.frame.height != truth.frame.height:
        raise InputError(
            tr(
                "{table} has {preds:,} rows and {truth_table} has {truth:,}, so they cannot be joined by order. "
                "Give both an id column, and name it with {option:id}.",
                table=table.name,
                preds=preds.frame.height,
                truth_table=truth_table.name,
                truth=truth.frame.height,
            ),
        )
    else:
        keys = [] if wanted_id == "" else _shared_keys(table, preds, truth)
        table = table.with_notes(of_columns.JoinedByOrder(files=[table.name]))
    added = {f"{c} (truth file)" if c in table.columns else c: c for c in truth_table.columns if c not in keys}
    if not added:
        raise truth_table.error(tr("there is no column beside the ids. It should hold the true labels."))
    frame = preds.frame.hstack([truth.frame.get_column(name).alias(column) for column, name in added.items()])
    joined = replace(
        preds,
        frame=frame,
        place=lambda row: tr("{place} (with {other_place})", place=preds.place(row), other_place=truth.place(row)),
    )
    return table.with_rows(joined), added
