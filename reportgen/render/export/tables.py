"""The sections' tables by name, whole, and as tidy records."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from reportgen.catalogue import f_name
from reportgen.errors import InputError
from reportgen.render import gates
from reportgen.render.sections import (
    abstaining,
    by_dataset,
    changes,
    classes,
    flips,
    groups,
    matrix,
)
from reportgen.render.sections.comparison import differences, ranking
from reportgen.render.sections.curves import operating_points
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording import headlines, raters, spots
from reportgen.results.records import Estimate, Groups
from reportgen.words.messages import message, quoted, suggestion

Record = dict[str, Any]
_NAMING = ("model", "a", "b", "by", "group", "class", "metric")  # These columns come first.


def _with_fields_of(name: Cell, table: Table) -> Table:
    """Give a table's tidy records the fields of a name that is not shown."""
    rows = [[first._replace(fields=name.fields + first.fields), *others] for first, *others in table.rows]
    return replace(table, rows=rows)


def _rows_and_foot(table: Table) -> list[list[Cell]]:
    """List all rows. The foot's averages lose their estimates, which keeps them out of the tidy records."""
    foot = [[cell._replace(estimate=None) for cell in row] for row in table.foot]
    return table.rows + foot


def _end_to_end(heading: str, parts: list[tuple[Cell, Table]]) -> Table:
    """Join tables under a first column of their names. If their columns differ, the result has those of all."""
    tables = [table for _, table in parts]
    first = tables[0]
    have_same_columns = all(table.head == first.head for table in tables)
    head = first.head
    if not have_same_columns:
        head = list(dict.fromkeys(column for table in tables for column in table.head))

    rows = []
    for name, table in parts:
        for row in _rows_and_foot(table):
            if have_same_columns:
                rows.append([name, *row])
            else:
                by_column = dict(zip(table.head, row, strict=True))
                rows.append([name, *(by_column.get(column, Cell("")) for column in head)])
    records = [record for table in tables for record in table.records]
    return Table([heading, *head], rows, caption=first.caption, labels=first.labels + 1, grouped=True, records=records)


def _stacked(heading: str, parts: Iterable[tuple[Cell, Table | None]], always_named: bool = False) -> Table | None:
    """Join the named tables that have rows. A lone one needs no column of names, unless it is `always_named`."""
    with_rows = [(name, table) for name, table in parts if table and table.rows]
    if not with_rows:
        return None
    if len(with_rows) == 1 and not always_named:
        return _with_fields_of(*with_rows[0])
    return _end_to_end(heading, with_rows)


def _by_model(view: View, build: Callable[[str], Table | None]) -> Table | None:
    parts = [(view.model_cell(model), build(model)) for model in view.ranked]
    return _stacked(view.say("table.model"), parts)


def _by_grouping(view: View, build: Callable[[Groups], Table | None]) -> Table | None:
    """Build a table for each column of groups, and join them."""
    parts = []
    for grouping in view.study.groupings:
        name = view.name_cell(grouping.by)._replace(fields=(("by", grouping.by),))
        parts.append((name, build(grouping)))
    return _stacked(view.say("export.by"), parts)


def _by_task(view: View, build: Callable[[View, str], Table | None]) -> Table | None:
    """Build a table for each model; and for each data set too, where those have different classes."""
    parts = []
    for name, part in by_dataset.views(view).items():
        cell = view.name_cell(name)._replace(fields=(("group", name),))
        table = _by_model(part, partial(build, part))
        if table is not None and table.records:
            table = replace(table, records=[{"group": name} | _flattened(record) for record in table.records])
        parts.append((cell, table))
    return _stacked(view.say("table.dataset"), parts) if parts else _by_model(view, partial(build, view))


def _classes(view: View) -> Table | None:
    return _by_task(view, partial(classes.class_table, intervals=False))


def _f_beta(view: View) -> Table | None:
    """Tabulate each class's Fβ at the report's values of β."""
    metrics = [f_name(beta) for beta in view.results.settings.betas]

    def of_model(model: str) -> Table | None:
        return classes.class_table(view, model, metrics, intervals=False) if view.makes_predictions(model) else None

    return _by_model(view, of_model) if "f_beta" in view.sections else None


def _matrices(view: View) -> Table | None:
    return _by_task(view, matrix.count_table)


def _datasets(view: View) -> Table | None:
    content = ranking.build(view)
    return content.get("table") if content else None


def _thresholds(view: View) -> Table | None:
    grids = view.results.threshold_grids if "curves" in view.sections else []
    parts = [(view.class_cell(grid.label), operating_points.point_table(view, grid)) for grid in grids]
    return _stacked(view.say("table.class"), parts, always_named=not view.task.has_positive_class)


def _groups(view: View) -> Table | None:
    return _by_grouping(view, lambda grouping: groups.whole_table(view, grouping))


def _gaps(view: View) -> Table | None:
    return _by_grouping(view, lambda grouping: groups.gap_table(view, grouping, view.ranked))


_BUILDERS: dict[str, Callable[[View], Table | None]] = {
    "summary": headlines.headline_table,
    "classes": _classes,
    "f_beta": _f_beta,
    "metrics": classes.overall_table,
    "matrix": _matrices,
    "kinds": matrix.kind_table,
    "comparison": differences.every_test,
    "datasets": _datasets,
    "flips": flips.flip_table,
    "raters": raters.rater_table,
    "thresholds": _thresholds,
    "cuts": abstaining.cut_table,
    "groups": _groups,
    "gaps": _gaps,
    "changes": changes.every_change,
    "gates": gates.gate_table,
    "weak_spots": spots.spot_table,
}


def _has_table(view: View, name: str) -> bool:
    """Tell whether the report has any rows for a table."""
    if name == "matrix":  # It can be huge, so it is not built just to find out.
        return any(task.matrices for task in view.results.by_dataset) or bool(view.results.matrices)
    table = _BUILDERS[name](view)
    return table is not None and bool(table.rows)


def table_names(view: View) -> list[str]:
    """List the tables that a report has."""
    return [name for name in _BUILDERS if _has_table(view, name)]


def named_table(view: View, name: str) -> Table:
    """Build a table, with every row and every model."""
    table = _BUILDERS[name](view) if name in _BUILDERS else None
    if table is None or not table.rows:
        choices = suggestion(name, table_names(view))
        raise InputError(message("render.no_such_table", name=quoted(name), choices=choices))
    return table


def _estimate_fields(estimate: Estimate, class_of_row: object) -> Record:
    """Give an estimate's group, value, interval and SD as fields. Their names hold its class, unless its row does."""
    fields: Record = {}
    if estimate.group is not None:
        fields |= {"by": estimate.by, "group": estimate.group}
    name = estimate.metric
    if estimate.label not in (None, class_of_row):
        name += f"[{estimate.label}]"
    fields[name] = estimate.value
    for part, value in (("low", estimate.low), ("high", estimate.high), ("sd", estimate.sd)):
        if value is not None:
            fields[f"{name}_{part}"] = value
    return fields


def _records_of_row(row: list[Cell]) -> list[Record]:
    """Give a row's names and numbers: one record, or one for each model where the models stand side by side."""
    names = {key: value for cell in row for key, value in cell.fields}
    by_model: dict[str, Record] = {}
    for estimate in (cell.estimate for cell in row if cell.estimate):
        record = by_model.setdefault(estimate.model, {"model": estimate.model} | names)
        record.update(_estimate_fields(estimate, names.get("class")))
    return list(by_model.values())


def _flattened(record: Any) -> Record:
    """Turn a dictionary or a record of the results into plain fields, without those that hold several values."""
    if isinstance(record, dict):
        fields = msgspec.to_builtins(record)
    else:
        fields = {field.encode_name: getattr(record, field.name) for field in msgspec.structs.fields(record)}
        fields.pop("flips", None)  # It is a pair, but null in most changes.
    return {key: value for key, value in fields.items() if not isinstance(value, list)}


def _one_for_each_model(records: list[Record]) -> list[Record]:
    """Merge each model's records into one."""
    merged: dict[str, Record] = {}
    for record in records:
        merged.setdefault(record["model"], {}).update(record)
    return list(merged.values())


def tidy(table: Table) -> dict[str, list[Any]]:
    """Give a table as columns of plain values, at full precision, without its rows of averages."""
    if table.records:
        records = [_flattened(record) for record in table.records]
    else:
        records = [record for row in table.rows for record in _records_of_row(row)]
    if table.is_transposed:
        records = _one_for_each_model(records)
    keys = list(dict.fromkeys(key for record in records for key in record))
    if not any(isinstance(record, dict) for record in table.records):  # Those are in order, and a key may be a class.
        keys.sort(key=lambda key: key not in _NAMING)
    return {key: [record.get(key) for record in records] for key in keys}
