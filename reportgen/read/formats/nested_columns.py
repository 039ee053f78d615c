"""Nested Arrow columns as flat ones, under the dotted names that `json_records.py` gives the same fields in JSON."""

import re
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import NamedTuple

import polars as pl
from polars.datatypes import DataTypeClass

from reportgen.read.formats.json_records import scores_name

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
    """Flatten the fields of one level. A ranking, and a zero-shot pipeline's lists, give a score for each label."""
    if _is_zero_shot_output(fields):
        fields = dict(fields)
        if scores := _by_key(frame, keys=fields["labels"].cells, values=fields["scores"]):
            del fields["labels"], fields["scores"]
            fields |= {f"scores.{label}": score for label, score in scores.items()}
    ranking_lengths = {key: _longest_list(frame, field.cells) for key, field in fields.items() if _is_ranking(field)}
    full_rankings = sum(length > 1 for length in ranking_lengths.values())
    for key, field in fields.items():
        length = ranking_lengths.get(key, 0)
        if length == 1:
            yield from _of_field(frame, _first_item(field), prefix + key)
        elif length > 1 and (scores := _scores_by_label(frame, field)):
            name = scores_name(key, is_only_ranking=full_rankings == 1)
            yield from _of_record(frame, scores, f"{prefix}{name}.")
        else:
            yield from _of_field(frame, field, prefix + key)


def _is_zero_shot_output(fields: Mapping[str, _Field]) -> bool:
    has_lists = all(key in fields and isinstance(fields[key].dtype, pl.List) for key in ("labels", "scores"))
    return has_lists and "sequence" in fields


def _is_ranking(field: _Field) -> bool:
    """Tell whether this is what a Hugging Face pipeline returns: lists of labels with their scores."""
    item = field.dtype.inner if isinstance(field.dtype, pl.List) else None
    return isinstance(item, pl.Struct) and item.to_schema().keys() == {"label", "score"}


def _longest_list(frame: pl.LazyFrame, lists: pl.Expr) -> int:
    return frame.select(lists.list.len().max()).collect(engine="streaming").item() or 0


def _first_item(lists: _Field) -> _Field:
    assert isinstance(lists.dtype, pl.List)
    return _Field(lists.cells.list.first(), lists.dtype.inner)


def _scores_by_label(frame: pl.LazyFrame, ranking: _Field) -> dict[str, _Field]:
    item_type = _first_item(ranking).dtype
    assert isinstance(item_type, pl.Struct)
    scores = _Field(_of_each_item(ranking.cells, "score"), pl.List(item_type.to_schema()["score"]))
    return _by_key(frame, keys=_of_each_item(ranking.cells, "label"), values=scores)


def _of_field(frame: pl.LazyFrame, field: _Field, name: str) -> Iterator[FlatColumn]:
    """Flatten one field, by its type."""
    cells, dtype = field
    if isinstance(dtype, pl.BaseExtension):  # such as a fixed-shape tensor
        yield from _of_field(frame, _Field(cells.ext.storage(), dtype.ext_storage()), name)
    elif isinstance(dtype, pl.Struct):
        yield from _of_record(frame, _struct_fields(cells, dtype), f"{name}.")
    elif isinstance(dtype, pl.Map):
        entries = cells.map.entries()
        values = _Field(_of_each_item(entries, "value"), pl.List(dtype.value))
        by_key = _by_key(frame, keys=_of_each_item(entries, "key"), values=values)
        yield from _of_record(frame, by_key, f"{name}.") if by_key else [FlatColumn(name, entries)]
    elif isinstance(dtype, pl.List) and isinstance(dtype.inner, pl.Struct):
        yield FlatColumn(name, cells)
        yield from _of_field(frame, _first_item(field), f"{name}.0")
    elif isinstance(dtype, pl.Datetime):
        yield FlatColumn(name, _without_offset_zone(cells, dtype))
    else:
        yield FlatColumn(name, cells)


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
