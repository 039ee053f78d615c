"""Joins the truth from a separate file to a table of predictions."""

from dataclasses import replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import DESIGN_ROLES, ModelColumns, roles_of
from reportgen.columns.sample import ColumnSample, locate
from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.findings.of_columns import JoinedById, JoinedByOrder
from reportgen.read.cells.labels import as_ids, is_list
from reportgen.read.cells.spelling import Spelling
from reportgen.read.table import Chunk, Request, Table
from reportgen.read.vocabulary import plain
from reportgen.words.messages import listed, message, quoted

_FEWEST_ROWS_TO_TELL_KEY = 6
_LEAST_SHARE_DISTINCT = 0.9  # of a key's cells. A stray duplicate must not hide that the rows are shuffled.


class JoinedTable(NamedTuple):
    """A table of predictions with the truth file's columns added."""

    table: Table
    truth_names: dict[str, str]  # from each added column to its name in the truth file


class _File(NamedTuple):
    """One side of the join."""

    table: Table
    rows: Chunk  # all of them

    @property
    def height(self) -> int:
        """Count the rows."""
        return self.rows.frame.height

    def ids(self, column: str) -> pl.Series:
        """Return a column's cells in the form in which ids are compared."""
        return as_ids(self.rows.frame.get_column(column))


class _IdColumns(NamedTuple):
    """The column to join by, in each file."""

    of_preds: str
    of_truth: str


def join_truth(table: Table, truth_table: Table, wanted_id: str | None) -> JoinedTable:
    """Add a truth file's columns to a table: by id if both have one, and else by order.

    `wanted_id` is the value of --id, which is empty to ask for a join by order.
    """
    preds = _read_file(table)
    truth = _read_file(truth_table)

    if id_columns := _id_columns(preds, truth, wanted_id):
        truth = truth._replace(rows=truth.rows.take(_truth_rows_by_id(preds, truth, id_columns)))
        keys = [id_columns.of_truth]
        if wanted_id is None:
            table = table.with_notes(JoinedById(files=[table.name], column=id_columns.of_preds))
    else:
        _check_same_height(preds, truth)
        keys = [] if wanted_id == "" else _shared_keys(preds, truth)
        table = table.with_notes(JoinedByOrder(files=[table.name]))

    keys += _shared_design(preds, truth)

    truth_names = {}
    for name in truth_table.columns:
        if name not in keys:
            column = f"{name} (truth file)" if name in table.columns else name
            truth_names[column] = name
    if not truth_names:
        raise truth_table.error(message("columns.truth_file_of_ids"))
    joined_rows = _side_by_side(preds.rows, truth.rows, truth_names)
    truth_roles = {column: truth_table.roles[name] for column, name in truth_names.items() if name in truth_table.roles}
    joined = replace(table.with_rows(joined_rows), roles={**table.roles, **truth_roles})
    return JoinedTable(table=joined, truth_names=truth_names)


def check_truth_header(truth_table: Table, sample: ColumnSample, models: list[ModelColumns]) -> None:
    """Refuse a column that has a role, if the truth file has its name more than once."""
    for _, field in roles_of(models):
        for column in field.columns:
            name = sample.truth_file.get(column)
            if name in truth_table.repeated:
                raise truth_table.error(message("columns.repeated_header", column=quoted(name)))


def _read_file(table: Table) -> _File:
    """Read a table. In a single column, a blank line may be an empty set or a gap; either way it keeps its place."""
    is_single_column = len(table.columns) == 1
    rows = table.read(Request(table.columns, keep_blank=is_single_column))
    if is_single_column:
        filled = np.flatnonzero(rows.frame.to_series().is_not_null().to_numpy())
        if len(filled):
            rows = rows.take(np.arange(filled[-1] + 1))  # without the blank lines at the end
    return _File(table, rows)


def _id_columns(preds: _File, truth: _File, wanted: str | None) -> _IdColumns | None:
    """Find the columns to join by. Of several that both files have, take the one with the most distinct ids."""
    if wanted == "":
        return None
    if wanted is not None:
        return _IdColumns(of_preds=locate(preds.table, wanted, "id"), of_truth=locate(truth.table, wanted, "id"))

    pred_ids = _named_like_ids(preds.table)
    truth_ids = _named_like_ids(truth.table)
    if not pred_ids or not truth_ids:
        return None
    pairs = [_IdColumns(ours, theirs) for ours in pred_ids for theirs in truth_ids if plain(ours) == plain(theirs)]
    if not pairs:
        raise _id_names_error(preds, pred_ids, truth, truth_ids)
    return max(pairs, key=lambda pair: truth.ids(pair.of_truth).n_unique())


def _id_names_error(preds: _File, pred_ids: list[str], truth: _File, truth_ids: list[str]) -> InputError:
    """Make the error for files whose columns of ids have different names."""
    problem = message(
        "columns.id_names_differ",
        file=preds.table.name,
        ids=listed(pred_ids),
        truth_file=truth.table.name,
        truth_ids=listed(truth_ids),
    )
    return InputError(problem)


def _named_like_ids(table: Table) -> list[str]:
    return [column for column in table.columns if table.role_of(column) in ("id", "row_number")]


def _truth_rows_by_id(preds: _File, truth: _File, columns: _IdColumns) -> Array:
    """Find the truth's row for each prediction. Each example needs one truth, and at least one prediction."""
    pred_ids = _complete_ids(preds, columns.of_preds)
    truth_ids = _complete_ids(truth, columns.of_truth)

    repeated = (~truth_ids.is_first_distinct()).arg_true()
    if len(repeated):
        row = repeated[0]
        raise truth.rows.error(row, columns.of_truth, message("columns.repeated_id", id=quoted(truth_ids[row])))

    row_by_id = pl.DataFrame({"id": truth_ids}).with_row_index("row")
    truth_rows = pl.DataFrame({"id": pred_ids}).join(row_by_id, on="id", how="left", maintain_order="left")["row"]
    unknown = truth_rows.is_null().arg_true()
    if len(unknown):
        row = unknown[0]
        problem = message("columns.unknown_id", file=truth.table.name, id=quoted(pred_ids[row]), count=len(unknown))
        raise preds.rows.error(row, columns.of_preds, problem)

    unpredicted = np.flatnonzero(np.bincount(truth_rows.to_numpy(), minlength=len(truth_ids)) == 0)
    if len(unpredicted):
        row = int(unpredicted[0])
        first_id = quoted(truth_ids[row])
        problem = message("columns.unpredicted_id", file=preds.table.name, id=first_id, count=len(unpredicted))
        raise truth.rows.error(row, columns.of_truth, problem)
    return truth_rows.to_numpy()


def _complete_ids(file: _File, column: str) -> pl.Series:
    """Return a file's ids, and refuse a gap among them."""
    ids = file.ids(column)
    if ids.has_nulls():
        first_gap = ids.is_null().arg_true()[0]
        raise file.rows.error(first_gap, column, message("columns.missing_id"))
    return ids


def _check_same_height(preds: _File, truth: _File) -> None:
    """Refuse to join files of different lengths by order."""
    if preds.height != truth.height:
        problem = message(
            "columns.heights_differ",
            file=preds.table.name,
            rows=preds.height,
            truth_file=truth.table.name,
            truth_rows=truth.height,
        )
        raise InputError(problem)


def _shared_keys(preds: _File, truth: _File) -> list[str]:
    """List the columns that both files have alike, and that tell the rows apart.

    Refuse files that some column, under any name, shows to be in different orders.
    """
    if truth.height < _FEWEST_ROWS_TO_TELL_KEY:
        return []
    truth_keys = _possible_keys(truth.table)
    pred_keys = _possible_keys(preds.table) if truth_keys else {}

    shared = []
    for ours, theirs in product(pred_keys, truth_keys):
        have_one_name = plain(ours) == plain(theirs)
        are_texts = pred_keys[ours] == truth_keys[theirs] == "text"
        if not (have_one_name or are_texts or ours in _named_like_ids(preds.table)):
            continue  # Any two counters have the same numbers.
        pred_ids = preds.ids(ours)
        truth_ids = truth.ids(theirs)
        if _are_shuffled(pred_ids, truth_ids, are_texts):
            if have_one_name:
                raise preds.table.error(message("columns.key_in_another_order", column=quoted(ours)))
            raise _id_names_error(preds, [ours], truth, [theirs])
        if ours == theirs and pred_ids.equals(truth_ids):
            shared.append(theirs)
    return shared


def _possible_keys(table: Table) -> dict[str, Literal["number", "text"]]:
    """Find the columns whose sampled cells hardly ever repeat, and say what each holds. Labels are no keys."""
    sample = ColumnSample(table, Spelling())
    keys: dict[str, Literal["number", "text"]] = {}
    for column in table.columns:
        cells = sample.series(column)
        if is_list(cells) or sample.role(column) in ("truth", "weak_truth", "pred"):
            continue
        if as_ids(cells).n_unique() >= _LEAST_SHARE_DISTINCT * sample.rows:
            keys[column] = "number" if sample.is_numeric(column) else "text"
    return keys


def _are_shuffled(ours: pl.Series, theirs: pl.Series, are_texts: bool) -> bool:
    """Tell whether the same ids stand in other rows.

    Of texts, most are enough. Numbers must all be the same, since one file may count from 0 and the other from 1.
    """
    if ours.equals(theirs):
        return False
    if not are_texts:
        return ours.sort().equals(theirs.sort())
    is_known = ours.is_in(theirs.implode()).fill_null(False)
    is_misplaced = is_known & ours.ne_missing(theirs)
    return is_known.sum() * 2 > len(ours) and is_misplaced.any()


def _shared_design(preds: _File, truth: _File) -> list[str]:
    """List the columns such as `split` that the joined files have alike. A second copy would get another role."""
    in_both = [column for column in truth.table.columns if column in preds.table.columns]
    of_design = [column for column in in_both if preds.table.role_of(column) in (*DESIGN_ROLES, "run")]
    return [column for column in of_design if preds.ids(column).equals(truth.ids(column))]


def _side_by_side(preds: Chunk, truth: Chunk, truth_names: dict[str, str]) -> Chunk:
    """Put the truth's columns beside the predictions'. A message about a row then names its place in both files."""

    def place(row: int) -> str:
        return message("columns.joined_place", place=preds.place(row), truth_place=truth.place(row))

    added = [truth.frame.get_column(name).alias(column) for column, name in truth_names.items()]
    return replace(preds, frame=preds.frame.hstack(added), place=place)
