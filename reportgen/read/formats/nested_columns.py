"""Nested Arrow columns as flat ones, under the dotted names that `json_records.py` gives the same fields in JSON."""

import re
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import NamedTuple

import polars as pl
from polars.datatypes import DataTypeClass

_OFFSET_ZONE = re.compile(r"([+-])(\d\d):?(\d\d)")
_MOST_KEYS = 2_000  # A map with more stays one column. Its keys are then data, and no names.


class FlatColumn(NamedTuple):
    """A column, or a field at any depth of one."""

    name: str
    cells: pl.Expr


class _Field(NamedTuple):
    """Cells that may still be nested."""

    cells: pl.Expr
    dtype: pl.DataType | DataTypeClass


def flat_columns(frame: pl.LazyFrame) -> list[FlatColumn]:
    """List a frame's columns, with their fields in the place of those that are nested.

    The keys of a map and the labels of a ranking are not in the schema, so such a column is read to find them.
    """
    schema = frame.collect_schema()
    fields = {name: _Field(pl.nth(position), dtype) for position, (name, dtype) in enumerate(schema.items())}
    return list(_of_record(frame, fields, prefix=""))


def _of_record(frame: pl.LazyFrame, fields: Mapping[str, _Field], prefix: str) -> Iterator[FlatColumn]:
    """Flatten the fields of one level. A zero-shot pipeline's scores are paired with its labels."""
    if _is_zero_shot_output(fields):
        fields = dict(fields)
        if scores := _by_key(frame, keys=fields["labels"].cells, values=fields["scores"]):
            del fields["labels"], fields["scores"]
            fields |= {f"scores.{label}": score for label, score in scores.items()}
    for key, field in fields.items():
        yield from _of_field(frame, field, prefix, key)


def _is_zero_shot_output(fields: Mapping[str, _Field]) -> bool:
    has_lists = all(key in fields and isinstance(fields[key].dtype, pl.List) for key in ("labels", "scores"))
    return has_lists and "sequence" in fields


def _of_field(frame: pl.LazyFrame, field: _Field, prefix: str, key: str) -> Iterator[FlatColumn]:
    """Flatten one field, by its type."""
    cells, dtype = field
    name = prefix + key
    if isinstance(dtype, pl.BaseExtension):  # such as a fixed-shape tensor
        yield from _of_field(frame, _Field(cells.ext.storage(), dtype.ext_storage()), prefix, key)
    elif isinstance(dtype, pl.Struct):
        yield from _of_record(frame, _struct_fields(cells, dtype), f"{name}.")
    elif isinstance(dtype, pl.Map):
        entries = cells.map.entries()
        values = _Field(_of_each_item(entries, "value"), pl.List(dtype.value))
        by_key = _by_key(frame, keys=_of_each_item(entries, "key"), values=values)
        yield from _of_record(frame, by_key, f"{name}.") if by_key else [FlatColumn(name, entries)]
    elif isinstance(dtype, pl.List) and isinstance(dtype.inner, pl.Struct):
        yield from _of_records(frame, cells, dtype.inner, prefix, key)
    elif isinstance(dtype, pl.Datetime):
        yield FlatColumn(name, _without_offset_zone(cells, dtype))
    else:
        yield FlatColumn(name, cells)


def _of_records(frame: pl.LazyFrame, lists: pl.Expr, item: pl.Struct, prefix: str, key: str) -> Iterator[FlatColumn]:
    """Flatten lists of structs: a ranking to a score for each label, and any other to the fields of its first item."""
    name = prefix + key
    first_item = _struct_fields(lists.list.first(), item)
    if first_item.keys() == {"label", "score"}:
        longest = frame.select(lists.list.len().max()).collect(engine="streaming").item()
        if longest == 1:
            yield from _of_record(frame, first_item, f"{name}.")
            return
        values = _Field(_of_each_item(lists, "score"), pl.List(first_item["score"].dtype))
        if scores := _by_key(frame, keys=_of_each_item(lists, "label"), values=values):
            yield from _of_record(frame, scores, f"{prefix}scores.")
            return
    yield FlatColumn(name, lists)
    yield from _of_record(frame, first_item, f"{name}.0.")


def _struct_fields(cells: pl.Expr, dtype: pl.Struct) -> dict[str, _Field]:
    return {field.name: _Field(cells.struct.field(field.name), field.dtype) for field in dtype.fields}


def _of_each_item(lists: pl.Expr, field: str) -> pl.Expr:
    return lists.list.eval(pl.element().struct.field(field))


def _by_key(frame: pl.LazyFrame, keys: pl.Expr, values: _Field) -> dict[str, _Field]:
    """Turn a list of keys and a list of values into a field for each key. Return none if the keys are too many."""
    assert isinstance(values.dtype, pl.List)
    keys = keys.cast(pl.List(pl.String))
    all_keys = frame.select(keys.explode().alias("key")).drop_nulls()
    distinct = all_keys.unique(maintain_order=True).head(_MOST_KEYS + 1).collect(engine="streaming").to_series()
    if len(distinct) > _MOST_KEYS:
        return {}
    fields = {}
    for key in distinct:
        position = keys.list.eval(pl.element() == key).list.arg_max()
        value = values.cells.list.get(position, null_on_oob=True)
        fields[key] = _Field(pl.when(keys.list.contains(pl.lit(key))).then(value), values.dtype.inner)
    return fields


def _without_offset_zone(times: pl.Expr, dtype: pl.Datetime) -> pl.Expr:
    """Turn times in a zone such as +05:30, with which Polars cannot work, into what the clock showed there."""
    zone = _OFFSET_ZONE.fullmatch(dtype.time_zone or "")
    if zone is None:
        return times
    sign, hours, minutes = zone.groups()
    offset = timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    return times.to_physical().cast(pl.Datetime(dtype.time_unit)) + offset
