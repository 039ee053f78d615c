"""JSON (records, columns, or pandas' other orients) and JSON Lines.

The standard library parses them: it takes Python's NaN, and mixed types are then ours to judge.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.findings import of_files
from reportgen.options.reading import FileOptions
from reportgen.read.formats import json_lines
from reportgen.read.formats.json_lines import Lines, line_place
from reportgen.read.formats.values import from_values
from reportgen.read.limits import DEEPEST_JSON, MOST_COLUMNS, MOST_SHEET_CELLS
from reportgen.read.matrices.as_tables import as_table
from reportgen.read.matrices.in_json import json_matrices, shared_start
from reportgen.read.table import Place, Table, counted_place, table_of
from reportgen.read.vocabulary import class_list, role_of, split_of, words_of
from reportgen.words.messages import listed, quoted, suggestion, tr

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_NESTED = frozenset([dict, list])
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def _check_depth(data: bytes, name: str) -> None:
    brackets = np.frombuffer(_STRING.sub(b"", data).translate(None, _NOT_BRACKETS), np.uint8)
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    if len(steps) and np.cumsum(steps, dtype=np.int32).max() > DEEPEST_JSON:
        raise InputError(
            tr(
                "{name}: the JSON is nested more than {deepest_json} deep, which is the limit. Flatten it.",
                name=name,
                deepest_json=DEEPEST_JSON,
            ),
        )


def _parse(text: str, name: str, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        at, reason = line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
        raise InputError(
            tr(
                "{name}, line {at}: not valid JSON ({reason}). Mend it, or export the file again.",
                name=name,
                at=at,
                reason=reason,
            ),
        ) from None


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
        if _is_records(value):  # as in `choices.0.message.content`
            yield from _flatten(value[0], f"{prefix}{key}.0.")


def _from_columns(name: str, columns: dict[Any, list[Any]], place: Place) -> Table:
    series = {str(key).encode(errors="replace").decode(): from_values(values) for key, values in columns.items()}
    return table_of(name, "json", series, place)


def _from_rows(name: str, rows: list[Any], place: Place) -> Table:
    for at, row in enumerate(rows):
        if isinstance(row, dict) != isinstance(rows[0], dict):
            raise InputError(
                tr("{place}: records and bare values are mixed. Make every row an object.", place=place(at)),
            )
    if rows and isinstance(rows[0], dict):
        records = [row if _NESTED.isdisjoint(map(type, row.values())) else dict(_flatten(row)) for row in rows]
        keys = dict.fromkeys(key for record in records for key in record)
        if len(keys) > MOST_COLUMNS or len(keys) * len(rows) > max(MOST_SHEET_CELLS, 4 * sum(map(len, records))):
            raise InputError(
                tr(
                    "{name}: the records have {count:,} different keys. Give each the same keys.",
                    name=name,
                    count=len(keys),
                ),
            )
        return _from_columns(name, {key: [record.get(key) for record in records] for key in keys}, place)
    is_grid = all(isinstance(row, list) and len(row) == len(rows[0]) > 1 for row in rows)
    columns = zip(*rows, strict=True) if is_grid else [rows]
    return table_of(name, "json", [from_values(column) for column in columns], place)


def _count_roles(keys: dict[str, Any]) -> int:
    return sum(role_of(key) is not None for key in islice(keys, 100))


def _has_labels(keys: Iterable[str]) -> bool:
    """Tell whether some of these names is one for the truth or a prediction."""
    words = (word for key in islice(keys, 300) for word in (key.rpartition(".")[2], *words_of(key)))
    return any(role_of(word) in ("truth", "weak_truth", "pred") for word in words)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _lists(content: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Yield the lists at any depth of nested objects, with dotted names."""
    for key, value in content.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, value


def _from_lists(name: str, lists: dict[str, list[Any]], place: Place) -> Table:
    """Make columns of the lists. One that is no model's output, and of another length, is left unread."""
    listing = class_list({key: len(value) for key, value in lists.items()})
    classes = None if listing is None else tuple(map(str, from_values(lists.pop(listing))))
    roles = {key: role_of(key.rpartition(".")[2]) for key in lists}
    sizes = {len(lists[key]) for key, role in roles.items() if role in ("truth", "weak_truth")}
    unread = [
        k for k, v in lists.items() if sizes and len(v) not in sizes and not _has_labels([k]) and roles[k] != "score"
    ]
    kept = [key for key in lists if key not in unread]
    shared = shared_start([key.split(".")[:-1] for key in kept])
    table = _from_columns(name, {".".join(key.split(".")[shared:]): lists[key] for key in kept}, place)
    return replace(table, classes=classes, unread=tuple(unread))


def _from_nested_records(name: str, lists: dict[str, list[Any]], wanted: str | None) -> Table:
    """Read the list of records that has labels. Several that are alike are models, or splits."""
    keys = {path: dict(_flatten(rows[0])).keys() for path, rows in lists.items()}
    chosen = [path for path in lists if _has_labels(keys[path])] or [max(lists, key=lambda path: len(lists[path]))]
    if wanted is not None and wanted not in lists:
        raise InputError(
            tr(
                "{name}: {option:sheet} {wanted} is no list of records. {choices}",
                name=name,
                wanted=quoted(wanted),
                choices=suggestion(wanted, lists),
            ),
        )
    longest = max(chosen, key=lambda path: len(lists[path]))
    chosen = [wanted] if wanted else [path for path in chosen if keys[path] == keys[longest]]
    rows = [row for path in chosen for row in lists[path]]
    if len(chosen) > 1:
        parts = [path.split(".") for path in chosen]
        titles = ["/".join(part for part in each if not all(part in other for other in parts)) for each in parts]
        column = "split" if all(map(split_of, titles)) else "model"
        if column in keys[longest] or not all(isinstance(row, dict) for row in rows):
            raise InputError(
                tr(
                    "{name}: the lists {chosen} could each be the data. Choose with {option:sheet}.",
                    name=name,
                    chosen=listed(chosen),
                ),
            )
        rows = [{column: title} | row for title, path in zip(titles, chosen, strict=True) for row in lists[path]]
    table = _from_rows(name, rows, counted_place(name, "record"))
    others = tuple(path for path in lists if path not in chosen)
    return replace(table, unread=others).with_notes(of_files.Records(files=[name], entries=chosen))


def _from_object(name: str, content: dict[str, Any], options: FileOptions) -> Table:
    place, data = counted_place(name, "record"), content.get("data")
    if isinstance(names := content.get("columns"), list) and isinstance(data, list):
        if not all(isinstance(row, list) and len(row) == len(names) for row in data):
            raise InputError(tr("{name}: each row of `data` needs a value for each of `columns`.", name=name))
        return _from_rows(name, [dict(zip(map(str, names), row, strict=True)) for row in data], place)
    lists = dict(_lists(content))
    records = {path: rows for path, rows in lists.items() if _is_records(rows)}
    roles = {role_of(path.rpartition(".")[2]) for path in lists if path not in records}
    has_columns = "truth" in roles or ("weak_truth" in roles and bool(roles & {"pred", "score"}))
    has_examples = has_columns or any(_has_labels(dict(_flatten(rows[0]))) and rows[1:] for rows in records.values())
    is_by_column = bool(content) and all(isinstance(value, dict) for value in content.values())
    inner = dict.fromkeys(key for value in content.values() for key in value) if is_by_column else {}
    if len(inner.keys() & content.keys()) > 1 and not lists:  # a matrix, with its columns outermost as pandas has them
        columns = {key: [column.get(row) for row in inner] for key, column in content.items()}
        return _from_columns(name, {"": list(inner)} | columns, place)
    if not (has_examples or not options.may_be_matrix) and (found := json_matrices(name, content)):
        return as_table(name, "json", found, options.sheet, has_more=False)
    if is_by_column and not (has_columns or records) and (not lists or len(lists) >= len(content)):
        if _count_roles(inner) > _count_roles(content):
            return _from_rows(name, [{"id": key} | record for key, record in content.items()], place)
        return _from_columns(name, {key: [column.get(row) for row in inner] for key, column in content.items()}, place)
    if records and not has_columns and not (len(records) < len(lists) and "weak_truth" in roles and not has_examples):
        return _from_nested_records(name, records, options.sheet)
    return _from_lists(name, lists, place) if lists else _from_rows(name, [content], place)


def _from_list(name: str, rows: list[Any], place: Place, options: FileOptions) -> Table:
    """Read rows of examples, unless they are records of models that each hold a matrix."""
    first = dict(_flatten(rows[0])) if _is_records(rows) else {}
    is_flat = not any(isinstance(value, list | dict) for value in rows[0].values()) if first else not _is_cube(rows)
    is_of_examples = any(role_of(key.rpartition(".")[2]) in ("truth", "pred") for key in first)
    if not (is_flat or is_of_examples or not options.may_be_matrix) and (found := json_matrices(name, rows)):
        return as_table(name, "json", found, options.sheet, has_more=False)
    return _from_rows(name, rows, place)


def _is_cube(rows: list[Any]) -> bool:
    return bool(rows) and isinstance(rows[0], list) and bool(rows[0]) and isinstance(rows[0][0], list)


def _are_lines(lines: Lines) -> bool:
    return len(lines) > 1 and lines[0][1].rstrip()[-1] in "}]" and lines[1][1].lstrip()[0] in "{["


def _parse_lines(lines: Lines, name: str) -> tuple[list[Any], Place]:
    return [_parse(line, name, at) for at, line in lines], line_place(name, [at for at, _ in lines])


def _batch_table(name: str, lines: Lines) -> Table:
    _check_depth("\n".join(line for _, line in lines).encode(), name)
    return _from_rows(name, *_parse_lines(lines, name))


def _is_long_log(path: Path) -> bool:
    """Tell whether a file is JSON Lines of several batches."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as stream:
        start = [(0, line) for line in stream.read(json_lines.BATCH_BYTES).split("\n", 20) if line.strip()]
    is_printed_matrix = bool(start) and start[0][1].lstrip().startswith("[[")
    return path.stat().st_size > 2 * json_lines.BATCH_BYTES and _are_lines(start) and not is_printed_matrix


def read_json(path: Path, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Read a UTF-8 file of JSON, whole; or of JSON Lines, in batches if it is long."""
    if _is_long_log(path):
        return json_lines.read_in_batches(path, name, partial(_batch_table, name), cleanup)
    data = path.read_bytes()
    _check_depth(data, name)
    text = data.decode("utf-8-sig", errors="replace")
    if re.fullmatch(r"\s*\[\[[\d\s\[\]]+\]\]\s*", text):  # a matrix as numpy prints it
        text = re.sub(r"(?<=[\d\]])\s+(?=[\d\[])", ",", text)
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise InputError(tr("{name}: the file is empty. It should hold a row for each example.", name=name))
    if _are_lines(lines):
        return _from_list(name, *_parse_lines(lines, name), options)
    content = _parse(text, name, 1)
    if isinstance(content, dict):
        return _from_object(name, content, options)
    return _from_list(name, content if isinstance(content, list) else [], counted_place(name, "record"), options)
