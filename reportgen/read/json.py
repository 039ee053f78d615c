"""JSON (records, columns, or pandas' other orients) and JSON Lines.

The standard library parses them: it takes Python's NaN, and mixed types are then ours to judge.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.read.limits import DEEPEST_JSON, MOST_COLUMNS, MOST_SHEET_CELLS
from reportgen.read.table import Place, Table, counted_place, table_of
from reportgen.read.values import from_values
from reportgen.read.vocabulary import class_list, role_of

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def _check_depth(data: bytes, name: str) -> None:
    brackets = np.frombuffer(_STRING.sub(b"", data).translate(None, _NOT_BRACKETS), np.uint8)
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    if len(steps) and np.cumsum(steps, dtype=np.int32).max() > DEEPEST_JSON:
        raise InputError(f"{name}: the JSON is nested more than {DEEPEST_JSON} deep, which is the limit. Flatten it.")


def _parse(text: str, name: str, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        at, reason = line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
        raise InputError(f"{name}, line {at}: not valid JSON ({reason}). Mend it, or export the file again.") from None


def _is_ranking(value: Any) -> bool:
    """Tell whether this is what a Hugging Face pipeline returns: a list of labels with their scores."""
    is_list = isinstance(value, list) and bool(value)
    return is_list and all(isinstance(item, dict) and item.keys() == {"label", "score"} for item in value)


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a record's values, with dotted names for nested ones."""
    if "sequence" in record and all(isinstance(record.get(key), list) for key in ("labels", "scores")):
        # A zero-shot pipeline orders each row's scores by that row's labels.
        pairs = zip(record["labels"], record["scores"], strict=False)
        record = record | {"scores": [{"label": label, "score": score} for label, score in pairs]}
        del record["labels"]
    for key, value in record.items():
        if _is_ranking(value) and len(value) == 1:
            value = value[0]
        elif _is_ranking(value):
            key, value = "scores", {str(item["label"]): item["score"] for item in value}
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _from_columns(name: str, columns: dict[Any, list[Any]], place: Place) -> Table:
    series = {str(key).encode(errors="replace").decode(): from_values(values) for key, values in columns.items()}
    return table_of(name, "json", series, place)


def _from_rows(name: str, rows: list[Any], place: Place) -> Table:
    for at, row in enumerate(rows):
        if isinstance(row, dict) != isinstance(rows[0], dict):
            raise InputError(f"{place(at)}: records and bare values are mixed. Make every row an object.")
    if rows and isinstance(rows[0], dict):
        records = [dict(_flatten(row)) for row in rows]
        keys = dict.fromkeys(key for record in records for key in record)
        if len(keys) > MOST_COLUMNS or len(keys) * len(rows) > max(MOST_SHEET_CELLS, 4 * sum(map(len, records))):
            raise InputError(f"{name}: the records have {len(keys):,} different keys. Give each the same keys.")
        return _from_columns(name, {key: [record.get(key) for record in records] for key in keys}, place)
    is_grid = all(isinstance(row, list) and len(row) == len(rows[0]) > 1 for row in rows)
    columns = zip(*rows, strict=True) if is_grid else [rows]
    return table_of(name, "json", [from_values(column) for column in columns], place)


def _count_roles(keys: dict[str, Any]) -> int:
    return sum(role_of(key) is not None for key in islice(keys, 100))


def _from_object(name: str, content: dict[str, Any]) -> Table:
    place, data = counted_place(name, "record"), content.get("data")
    if isinstance(names := content.get("columns"), list) and isinstance(data, list):
        if not all(isinstance(row, list) and len(row) == len(names) for row in data):
            raise InputError(f"{name}: each row of `data` needs a value for each of `columns`.")
        return _from_rows(name, [dict(zip(map(str, names), row, strict=True)) for row in data], place)
    lists = {key: value for key, value in content.items() if isinstance(value, list)}
    nested = [value for value in lists.values() if value and isinstance(value[0], dict)]
    if len(nested) == 1 and not any(role_of(key) in ("truth", "weak_truth") for key in lists):
        return _from_rows(name, nested[0], place)
    if lists:
        listing = class_list({key: len(value) for key, value in lists.items()})
        classes = None if listing is None else tuple(map(str, from_values(lists.pop(listing))))
        return replace(_from_columns(name, lists, place), classes=classes)
    if not content or not all(isinstance(value, dict) for value in content.values()):
        return _from_rows(name, [content], place)
    inner = dict.fromkeys(key for value in content.values() for key in value)
    if _count_roles(inner) > _count_roles(content):
        return _from_rows(name, [{"id": key} | record for key, record in content.items()], place)
    return _from_columns(name, {key: [column.get(row) for row in inner] for key, column in content.items()}, place)


def read_json(path: Path, name: str) -> Table:
    """Read a whole UTF-8 file of JSON or JSON Lines."""
    data = path.read_bytes()
    _check_depth(data, name)
    text = data.decode("utf-8-sig", errors="replace")
    if re.fullmatch(r"\s*\[\[[\d\s\[\]]+\]\]\s*", text):  # a matrix as numpy prints it
        text = re.sub(r"(?<=[\d\]])\s+(?=[\d\[])", ",", text)
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > 1 and lines[0][1].rstrip()[-1] in "}]" and lines[1][1].lstrip()[0] in "{[":
        rows = [_parse(line, name, at) for at, line in lines]
        numbers = [at for at, _ in lines]
        return _from_rows(name, rows, lambda row: f"{name}, line {numbers[row]}")
    content = _parse(text, name, 1)
    if isinstance(content, dict):
        return _from_object(name, content)
    return _from_rows(name, content if isinstance(content, list) else [], counted_place(name, "record"))
