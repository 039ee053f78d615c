"""`metrics.json`: writing it, and reading one that may be damaged or from another version."""

import json
import os
from pathlib import Path
from typing import Any

import msgspec

from reportgen.errors import InputError, listed, tr
from reportgen.results.records import FORMAT_VERSION, Results
from reportgen.results.validation import first_fault

FILE_NAME = "metrics.json"


class _Envelope(msgspec.Struct):
    format: Any = None
    version: Any = None


def readable_format(data: bytes, newest: int, place: str) -> object:
    """Return the name of a file's format. One of ours from a later release is refused before the rest is read."""
    envelope = msgspec.json.decode(data, type=_Envelope)
    if str(envelope.format).startswith("reportgen") and isinstance(envelope.version, int) and envelope.version > newest:
        raise InputError(
            tr(
                "{place}: this has format version {version}, and this reportgen reads up to version {newest}. "
                "Upgrade reportgen.",
                place=place,
                version=envelope.version,
                newest=newest,
            ),
        )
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
    remedy = tr("Restore the file, or build the report again from its data.")
    try:
        data = data.decode(json.detect_encoding(data)).encode()  # PowerShell's > writes UTF-16.
        if readable_format(data, FORMAT_VERSION, place) != "reportgen":
            raise InputError(
                tr("{place}: this is not a reportgen report. Give a folder that `build` wrote.", place=place),
            )
        results = msgspec.json.decode(data, type=Results)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            tr("{place}: the saved report is damaged: {error}. {remedy}", place=place, error=error, remedy=remedy),
        ) from None
    if fault := first_fault(results):
        raise InputError(
            tr("{place}: the saved report is damaged: {fault}. {remedy}", place=place, fault=fault, remedy=remedy),
        )
    return results


def is_saved(location: str) -> bool:
    """Tell a saved report, even a damaged one, from data."""
    path = Path(location)
    file = path / FILE_NAME if os.path.isdir(path) else path  # noqa: PTH112 - Path.is_dir raises on an overlong name
    if file.suffix.lower() != ".json" or not os.access(file, os.R_OK) or not file.is_file():
        return False
    # A tool that sorts keys moves the mark to the middle, and damage can destroy it.
    with file.open("rb") as stream:
        head = b"".join(stream.read(4096).split())
        if b'"format":"reportgen"' in head or b'"estimates":[' in head or (path / "index.html").exists():
            return True
        return (b'"classes":[' in head or b'"baselines":[' in head) and b'"reportgen"' in stream.read()


def load(path: Path) -> Results:
    """Read a report from its folder or its file."""
    file = path / FILE_NAME if path.is_dir() else path
    if not file.exists() and (path / "runs").is_dir():
        runs = listed(sorted(run.name for run in (path / "runs").iterdir()))
        raise InputError(
            tr(
                "{path} is a site, with the runs {runs}. Give one of them, as {other_path}.",
                path=path,
                runs=runs,
                other_path=path / "runs" / "NAME",
            ),
        )
    try:
        data = file.read_bytes()
    except OSError as error:
        raise InputError(
            tr("{file}: {strerror}. Give a folder that `reportgen build` wrote.", file=file, strerror=error.strerror),
        ) from None
    return from_json(data, str(file))


def schema() -> dict[str, Any]:
    """Return the JSON Schema of `metrics.json`."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Results)}
