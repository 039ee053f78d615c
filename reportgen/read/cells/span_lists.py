"""Cells that list a sentence's spans, each a record or a triple of its start, its end and its type."""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from reportgen.read.cells.spans import UNTYPED
from reportgen.read.cells.spelling import as_number, without_surrogates
from reportgen.read.limits import LARGEST_NUMBER
from reportgen.read.vocabulary import SPAN_FIELDS, SPAN_OFFSETS, plain
from reportgen.words.messages import message, quoted

_MOST_OFFSET = 2**31 - 2
_NUMPY_SCALAR = re.compile(r"\b(?:np\.\w+|tensor)\(([^(),]*)[^()]*\)")  # as in np.float32(0.99)
_GAP_BETWEEN_RECORDS = re.compile(r"\}\s+\{")  # numpy prints an array of records without commas
_TRIPLES = (list, tuple, np.ndarray)


class SpanError(Exception):
    """A cell that is no list of spans. The argument is the message that says why."""


class Span(NamedTuple):
    """One span, as it is written."""

    start: int
    end: int
    type: str
    score: Any = None
    text: Any = None


class _Keys(NamedTuple):
    """What the records of one shape call each part of a span."""

    start: str
    end: str
    type: str | None
    score: str | None
    text: str | None


@lru_cache(maxsize=256)
def _keys_of(keys: tuple[Any, ...]) -> _Keys | None:
    """Find a span's parts among a record's keys. One without a type must have no unknown key that could be it."""
    by_name = {plain(str(key)): key for key in keys}
    offsets = next(((by_name[start], by_name[end]) for start, end in SPAN_OFFSETS if {start, end} <= {*by_name}), None)
    if offsets is None:
        return None
    found = {
        part: next((by_name[name] for name in names if name in by_name), None) for part, names in SPAN_FIELDS.items()
    }
    if found["type"] is None and not {*keys} <= {*offsets, *found.values()}:
        return None
    return _Keys(*offsets, type=found["type"], score=found["score"], text=found["text"])


def _unwrapped(record: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Bring out the span that Label Studio keeps under `value`."""
    inner = record.get("value")
    return {"score": record.get("score"), **inner} if isinstance(inner, dict) else record


def is_span(item: Any) -> bool:
    """Tell whether an item of a list has the shape of a span. Three numbers do not, since a vector may be those."""
    if isinstance(item, Mapping):
        return _keys_of(tuple(_unwrapped(item))) is not None
    if not isinstance(item, _TRIPLES) or len(item) not in (3, 4):
        return False
    first, second, third = map(_is_number, item[:3])
    return second and first != third and isinstance(item[2 if first else 0], str)


def _is_number(value: Any) -> bool:
    return as_number(value) is not None if isinstance(value, str) else isinstance(value, Real)


def as_json(item: Any) -> str:
    """Write a span as JSON, whichever of numpy's types its values have."""
    try:
        return json.dumps(item, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value))
    except (TypeError, ValueError):  # It is refused when it is read, with its row.
        return str(item)


def listed_items(cells: pl.Series) -> Iterator[Sequence[Any] | None]:
    """Yield the items of each cell, which is a list or prints one; None for an empty cell."""
    for cell in cells.to_list():
        if isinstance(cell, list):
            yield [_parsed(item) if isinstance(item, str) else item for item in cell]
        elif cell is None or not str(cell).strip():
            yield None
        else:
            items = _parsed(str(cell).strip())
            is_list = isinstance(items, list | tuple | set)
            yield list(items) if is_list else [items]


def _parsed(text: str) -> Any:
    """Parse JSON, or what Python prints. Any other text is returned as it is."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        literal = _GAP_BETWEEN_RECORDS.sub("}, {", _NUMPY_SCALAR.sub(r"\1", text))
    try:
        return ast.literal_eval(literal)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def parse_span(item: Any) -> Span:
    """Read a record; or a triple with the type last or first, and perhaps a score or the text after it."""
    if isinstance(item, dict):
        start, end, kind, score, text = _parts_of_record(item)
    elif isinstance(item, list | tuple) and len(item) in (3, 4):
        start, end, kind = item[:3] if _is_number(item[0]) else (item[1], item[2], item[0])
        last = item[3] if len(item) == 4 else None
        score, text = (last, None) if isinstance(last, float) else (None, last)
    else:
        raise SpanError(message("entities.not_a_span", span=quoted(item)))

    if isinstance(kind, list) and len(kind) == 1:
        [kind] = kind
    if not isinstance(kind, str | int):
        raise SpanError(message("entities.span_without_type", span=quoted(item)))
    span = Span(_offset(start), _offset(end), without_surrogates(str(kind)), score, text)
    if span.end < span.start:
        raise SpanError(message("entities.span_backwards", start=str(span.start), end=str(span.end)))
    return span


def _parts_of_record(item: dict[Any, Any]) -> tuple[Any, ...]:
    """Return a record's start, end, type, score and text."""
    record = _unwrapped(item)
    keys = _keys_of(tuple(record))
    if keys is None:
        raise SpanError(message("entities.not_a_span", span=quoted(item)))
    kind = UNTYPED if keys.type is None else record[keys.type]
    if keys.type == "entity" and "index" in record and str(kind).startswith(("B-", "I-", "LABEL_")):
        raise SpanError(message("entities.ungrouped_tokens", tag=quoted(kind)))
    return record[keys.start], record[keys.end], kind, record.get(keys.score), record.get(keys.text)


def _offset(value: Any) -> int:
    """Read a whole number from 0, which may be written as a float or as text."""
    number: Any = as_number(value) if isinstance(value, str) else value
    if type(number) not in (int, float) or not 0 <= number <= _MOST_OFFSET or number % 1:
        raise SpanError(message("entities.bad_offset", offset=quoted(value)))
    return int(number)


def score_of(span: Span) -> float:
    """Read the score of a span that has one."""
    number: Any = as_number(span.score) if isinstance(span.score, str) else span.score
    if type(number) not in (int, float) or not abs(number) < LARGEST_NUMBER:
        raise SpanError(message("entities.bad_span_score", score=quoted(span.score)))
    return float(number)
