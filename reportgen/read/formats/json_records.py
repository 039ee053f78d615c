"""Parsed JSON rows and columns as a table. Nested fields get dotted names."""

from collections.abc import Iterator
from typing import Any

from reportgen.errors import InputError
from reportgen.read.cells.spelling import without_surrogates
from reportgen.read.formats.values import from_values
from reportgen.read.limits import MOST_COLUMNS, MOST_SHEET_CELLS
from reportgen.read.table import Place, Table, table_of
from reportgen.words.messages import message

Record = dict[str, Any]
_NESTED_TYPES = frozenset([dict, list])
_MOST_CELLS_PER_VALUE = 4  # in a large table; records with different keys leave cells empty


def is_records(value: Any) -> bool:
    """Tell whether this is a list of objects, by its first item."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def flattened(record: Record) -> Record:
    """Return a record's values, with dotted names for nested ones."""
    return dict(_flat_fields(record, prefix=""))


def _flat_fields(record: Record, prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield each value that is no object, with its dotted name. A ranking of labels becomes a score for each."""
    if _is_zero_shot_output(record):
        record = _with_ranking(record)
    for key, value in record.items():
        if _is_ranking(value):
            if len(value) == 1:
                value = value[0]
            else:
                key = scores_name(key, is_only_ranking=not _has_other_ranking(record, key))
                value = {str(item["label"]): item["score"] for item in value}
        if isinstance(value, dict):
            yield from _flat_fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
        if is_records(value):  # as in `choices.0.message.content`
            yield from _flat_fields(value[0], f"{prefix}{key}.0.")


def _is_ranking(value: Any) -> bool:
    """Tell whether this is what a Hugging Face pipeline returns: a list of labels with their scores."""
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(item, dict) and item.keys() == {"label", "score"} for item in value)


def _has_other_ranking(record: Record, key: str) -> bool:
    return any(other != key and _is_ranking(value) and len(value) > 1 for other, value in record.items())


def scores_name(key: str, is_only_ranking: bool) -> str:
    """Name the scores of the ranking under a key. Those of several models' rankings must stay apart."""
    return "scores" if is_only_ranking else f"{key}.scores"


def _is_zero_shot_output(record: Record) -> bool:
    return "sequence" in record and all(isinstance(record.get(key), list) for key in ("labels", "scores"))


def _with_ranking(record: Record) -> Record:
    """Pair a zero-shot pipeline's scores with its labels, which are in another order in each row."""
    pairs = zip(record["labels"], record["scores"], strict=False)
    ranked = record | {"scores": [{"label": label, "score": score} for label, score in pairs]}
    del ranked["labels"]
    return ranked


def table_from_columns(name: str, columns: dict[str, list[Any]], place: Place) -> Table:
    """Make a table of named lists of values."""
    return table_of(name, "json", map(from_values, columns.values()), place, header=map(without_surrogates, columns))


def table_from_rows(name: str, rows: list[Any], place: Place) -> Table:
    """Make a table of records; of lists of one length, which have a cell each; or of one column of other values."""
    are_records = is_records(rows)
    for position, row in enumerate(rows):
        if isinstance(row, dict) != are_records:
            raise InputError(message("read.mixed_records", place=place(position)))
    if are_records:
        return _table_from_records(name, rows, place)
    is_grid = all(isinstance(row, list) and len(row) == len(rows[0]) > 1 for row in rows)
    columns = zip(*rows, strict=True) if is_grid else [rows]
    return table_of(name, "json", [from_values(column) for column in columns], place)


def _table_from_records(name: str, rows: list[Record], place: Place) -> Table:
    """Make a column of each key that some record has. Refuse records that share too few of their keys."""
    records = [row if _NESTED_TYPES.isdisjoint(map(type, row.values())) else flattened(row) for row in rows]
    keys = dict.fromkeys(key for record in records for key in record)
    value_count = sum(map(len, records))
    most_cells = max(MOST_SHEET_CELLS, _MOST_CELLS_PER_VALUE * value_count)
    if len(keys) > MOST_COLUMNS or len(keys) * len(records) > most_cells:
        raise InputError(message("read.too_many_keys", name=name, keys=len(keys)))
    columns = {key: [record.get(key) for record in records] for key in keys}
    return table_from_columns(name, columns, place)
