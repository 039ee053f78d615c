"""`metrics.json`: writing it, and reading one that may be damaged or from another version."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from reportgen.errors import InputError
from reportgen.results.records import FORMAT_VERSION, Results
from reportgen.results.validation import first_fault
from reportgen.words.messages import listed, message

FILE_NAME = "metrics.json"

HEAD_BYTES = 4096


class _Envelope(msgspec.Struct):
    """The keys that every version of our formats has."""

    format: Any = None
    version: Any = None


def readable_format(data: bytes, newest: int, place: str) -> object:
    """Return the name of a file's format. One of ours from a later release is refused before the rest is read."""
    envelope = msgspec.json.decode(data, type=_Envelope)
    is_ours = str(envelope.format).startswith("reportgen")
    if is_ours and isinstance(envelope.version, int) and envelope.version > newest:
        raise InputError(message("results.later_version", place=place, version=envelope.version, newest=newest))
    return envelope.format


def to_json(results: Results) -> bytes:
    """Encode compact JSON with a line for each record, so that two reports can be compared with diff."""
    lines = []
    for key, value in msgspec.to_builtins(results).items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            text = b"[\n" + b",\n".join(map(msgspec.json.encode, value)) + b"\n]"
        else:
            text = msgspec.json.encode(value)
        lines.append(b'"%s":%s' % (key.encode(), text))
    return b"{" + b",\n".join(lines) + b"}\n"


def from_json(data: bytes, place: str) -> Results:
    """Decode and check a report. `place` names it in errors."""
    try:
        data = data.decode(json.detect_encoding(data)).encode()  # PowerShell's > writes UTF-16.
        if readable_format(data, FORMAT_VERSION, place) != "reportgen":
            raise InputError(message("results.not_a_report", place=place))
        results = msgspec.json.decode(data, type=Results)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(message("results.damaged", place=place, fault=error)) from None
    if fault := first_fault(results):
        raise InputError(message("results.damaged", place=place, fault=fault))
    return results


def starts_like_a_report(start: bytes, read_rest: Callable[[], bytes]) -> bool:
    """Look for our keys. A tool that sorts keys moves the mark to the middle, and damage can destroy it."""
    head = b"".join(start.split())
    if b'"format":"reportgen"' in head or b'"estimates":[' in head:
        return True
    has_sorted_keys = b'"classes":[' in head or b'"baselines":[' in head
    return has_sorted_keys and b'"reportgen"' in read_rest()


def _reads_like_a_report(file: Path) -> bool:
    with file.open("rb") as stream:
        return starts_like_a_report(stream.read(HEAD_BYTES), stream.read)


def is_saved(location: str) -> bool:
    """Tell a saved report, even a damaged one, from data."""
    path = Path(location)
    file = path / FILE_NAME if os.path.isdir(path) else path  # noqa: PTH112 - Path.is_dir raises on an overlong name
    if file.suffix.lower() != ".json" or not os.access(file, os.R_OK) or not file.is_file():
        return False
    return (path / "index.html").exists() or _reads_like_a_report(file)


def report_folder(path: Path) -> Path | None:
    """Return the folder that has a saved report's other files; None for a copy of metrics.json under another name."""
    if path.is_dir():
        return path
    return path.parent if path.name == FILE_NAME else None


def load(path: Path) -> Results:
    """Read a report from its folder or its file."""
    file = path / FILE_NAME if path.is_dir() else path
    runs = path / "runs"
    if not file.exists() and runs.is_dir():
        names = sorted(run.name for run in runs.iterdir())
        raise InputError(message("results.is_a_site", path=path, runs=listed(names), example=runs / "NAME"))
    try:
        data = file.read_bytes()
    except OSError as error:
        raise InputError(message("results.unreadable", file=file, cause=error.strerror)) from None
    return from_json(data, str(file))


def schema() -> dict[str, Any]:
    """Return the JSON Schema of `metrics.json`."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Results)}
