"""The sections' tables by name, whole, and as tidy records."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import msgspec

from reportgen.catalogue import f_name
from reportgen.errors import InputError
from reportgen.render import gates
from reportgen.render.sections import changes, classes, differences, flips, groups, matrix, operating_points, ranking
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording import headlines, spots
from reportgen.words.messages import quoted, suggestion

Record = dict[str, Any]
_NAMING = ("model", "a", "b", "by", "group", "class", "metric", "truth")  # These columns come first.


def _stacked(view: View, heading: str, parts: Iterable[tuple[Cell, Table | None]], keep: bool = False) -> Table | None:
    """Join tables end to end, under a column that tells them apart. A lone one needs none, unless to `keep` it."""
    found = [(name, table) for name, table in parts if table and table.rows]
    if not found:
        return None
    if len(found) == 1 and not keep:
        name, table = found[0]
        return replace(
            table,
            rows=[[row[0]._replace(fields=name.fields + row[0].fields), *row[1:]] for row in table.rows],
        )
    head = list(dict.fromkeys(text for _, table in found for text in table.head))
    is_alike = all(table.head == found[0][1].head for _, table in found)
    rows = []
    for name, table in found:
        for row in table.rows + [[cell._replace(estimate=None) for cell in row] for row in table.foot]:
            cells = dict(zip(table.head, row, strict=True))
            rows.append([name, *(row if is_alike else (cells.get(text, Cell("")) for text in head))])
    first, records = found[0][1], [record for _, table in found for record in table.records]
    head = [heading, *(first.head if is_alike else head)]
    return Table(head, rows, first.caption, labels=first.labels + 1, grouped=True, records=records)


def _by_model(view: View, build: Callable[[str], Table | None]) -> Table | None:
    return _stacked(view, view.say("table.model"), ((view.model_cell(model), build(model)) for model in view.ranked))


def _by_grouping(view: View, build: Callable[[Any], Table | None]) -> Table | None:
    parts = ((view.name_cell(each.by)._replace(fields=(("by", each.by),)), build(each)) for each in view.results.groups)
    return _stacked(view, view.say("export.by"), parts)


def _f_beta(view: View, model: str) -> Table | None:
    names = list(map(f_name, view.results.settings.betas))
    return (
        classes.class_table(view, model, names, intervals=False) if view.estimates.pooled(model, "accuracy") else None
    )


def _thresholds(view: View) -> Table | None:
    grids = view.results.threshold_grids
    parts = ((view.class_cell(grid.label), operating_points.point_table(view, grid)) for grid in grids)
    return _stacked(view, view.say("table.class"), parts, keep=not view.task.has_positive_class)


_BUILDERS: dict[str, Callable[[View], Table | None]] = {
    "summary": headlines.headline_table,
    "classes": lambda view: _by_model(view, lambda model: classes.class_table(view, model, intervals=False)),
    "f_beta": lambda view: _by_model(view, lambda model: _f_beta(view, model)),
    "metrics": classes.overall_table,
    "matrix": lambda view: _by_model(view, lambda model: matrix.count_table(view, model)),
    "comparison": differences.every_test,
    "datasets": lambda view: (ranking.build(view) or {}).get("table"),
    "flips": flips.flip_table,
    "thresholds": _thresholds,
    "groups": lambda view: _by_grouping(view, lambda each: groups.whole_table(view, each)),
    "gaps": lambda view: _by_grouping(view, lambda each: groups.gap_table(view, each, view.ranked)),
    "changes": changes.every_change,
    "gates": gates.gate_table,
    "weak_spots": spots.spot_table,
}


def table_names(view: View) -> list[str]:
    """List the tables that a report has. A matrix is not built for that, since it can be huge."""
    built = ((name, None if name == "matrix" else build(view)) for name, build in _BUILDERS.items())
    return [name for name, table in built if (table and table.rows) or (name == "matrix" and view.results.matrices)]


def named_table(view: View, name: str) -> Table:
    """Build a table, with every row and every model."""
    table = _BUILDERS[name](view) if name in _BUILDERS else None
    if table is None or not table.rows:
        raise InputError(f"This report has no table {quoted(name)}. {suggestion(name, table_names(view))}")
    return table


def _fields_of(row: list[Cell]) -> list[Record]:
    """Give a row's names and numbers: one record, or one for each model where the models stand side by side."""
    names = {key: value for cell in row for key, value in cell.fields}
    by_model: dict[str, Record] = {}
    for estimate in filter(None, (cell.estimate for cell in row)):
        record = by_model.setdefault(estimate.model, {"model": estimate.model} | names)
        if estimate.group is not None:
            record |= {"by": estimate.by, "group": estimate.group}
        key = (
            estimate.metric if estimate.label in (None, names.get("class")) else f"{estimate.metric}[{estimate.label}]"
        )
        more = {"low": estimate.low, "high": estimate.high, "sd": estimate.sd}
        record |= {key: estimate.value} | {f"{key}_{part}": value for part, value in more.items() if value is not None}
    return list(by_model.values())


def _flattened(record: Any) -> Record:
    content = (
        msgspec.to_builtins(record)
        if isinstance(record, dict)
        else {field.encode_name: getattr(record, field.name) for field in msgspec.structs.fields(record)}
    )
    return {key: value for key, value in content.items() if not isinstance(value, list)}


def tidy(table: Table) -> dict[str, list[Any]]:
    """Give a table as columns of plain values, at full precision, without its rows of averages."""
    records = list(map(_flattened, table.records)) or [each for row in table.rows for each in _fields_of(row)]
    if table.is_transposed:
        merged: dict[str, Record] = {}
        for record in records:
            merged.setdefault(record["model"], {}).update(record)
        records = list(merged.values())
    keys = sorted(dict.fromkeys(key for record in records for key in record), key=lambda key: key not in _NAMING)
    return {key: [record.get(key) for record in records] for key in keys}
