"""Parsing JSON and JSON Lines.

The standard library parses them: it takes Python's NaN, and mixed types are then ours to judge.
"""

import json
import re
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.options.reading import FileOptions
from reportgen.read.formats import json_lines
from reportgen.read.formats.json_layouts import table_from_list, table_from_object
from reportgen.read.formats.json_lines import NumberedLines, line_place
from reportgen.read.formats.json_records import table_from_rows
from reportgen.read.limits import DEEPEST_JSON
from reportgen.read.table import Place, Table, counted_place
from reportgen.words.messages import message

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_NUMPY_MATRIX = re.compile(r"\s*\[\[[\d\s\[\]]+\]\]\s*")  # as numpy prints one: without commas
_GAP_BETWEEN_ITEMS = re.compile(r"(?<=[\d\]])\s+(?=[\d\[])")
_LINES_LOOKED_AT = 20


def read_json(path: Path, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Read a UTF-8 file of JSON, whole; or of JSON Lines, in batches if it is long."""
    if _is_long_json_lines(path):
        return json_lines.read_in_batches(path, name, partial(_batch_table, name), cleanup)

    data = path.read_bytes()
    _check_depth(data, name)
    text = data.decode("utf-8-sig", errors="replace")
    if _NUMPY_MATRIX.fullmatch(text):
        text = _GAP_BETWEEN_ITEMS.sub(",", text)
    lines = _filled_lines(text.split("\n"))
    if not lines:
        raise InputError(message("read.empty_file", name=name))
    if _are_json_lines(lines):
        return table_from_list(name, _parse_lines(lines, name), _place_of(lines, name), options)

    content = _parse(text, name, first_line=1)
    if isinstance(content, dict):
        return table_from_object(name, content, options)
    rows = content if isinstance(content, list) else []
    return table_from_list(name, rows, counted_place(name, "record"), options)


def _filled_lines(lines: list[str]) -> NumberedLines:
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


def _are_json_lines(lines: NumberedLines) -> bool:
    """Tell whether the first line closes an object or a list, and the second opens one."""
    if len(lines) < 2:
        return False
    (_, first), (_, second) = lines[:2]
    return first.rstrip().endswith(("}", "]")) and second.lstrip().startswith(("{", "["))


def _is_long_json_lines(path: Path) -> bool:
    """Tell whether a file is JSON Lines of several batches."""
    if path.stat().st_size <= 2 * json_lines.BATCH_BYTES:
        return False
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as stream:
        start = stream.read(json_lines.BATCH_BYTES)
    is_printed_matrix = start.lstrip().startswith("[[")
    return not is_printed_matrix and _are_json_lines(_filled_lines(start.split("\n", _LINES_LOOKED_AT)))


def _check_depth(data: bytes, name: str) -> None:
    """Refuse JSON that is nested past the limit, by counting its brackets before it is parsed."""
    brackets = np.frombuffer(_STRING.sub(b"", data).translate(None, _NOT_BRACKETS), np.uint8)
    is_opening = (brackets == ord("[")) | (brackets == ord("{"))
    steps = np.where(is_opening, np.int8(1), np.int8(-1))
    if len(steps) and np.cumsum(steps, dtype=np.int32).max() > DEEPEST_JSON:
        raise InputError(message("read.json_too_deep", name=name, most=DEEPEST_JSON))


def _parse(text: str, name: str, first_line: int) -> Any:
    """Parse a text that starts on the file's line `first_line`."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        reason = getattr(error, "msg", error)
        raise InputError(message("read.invalid_json", name=name, line=line, reason=reason)) from None


def _parse_lines(lines: NumberedLines, name: str) -> list[Any]:
    return [_parse(line, name, number) for number, line in lines]


def _place_of(lines: NumberedLines, name: str) -> Place:
    return line_place(name, [number for number, _ in lines])


def _batch_table(name: str, lines: NumberedLines) -> Table:
    _check_depth("\n".join(line for _, line in lines).encode(), name)
    return table_from_rows(name, _parse_lines(lines, name), _place_of(lines, name))
