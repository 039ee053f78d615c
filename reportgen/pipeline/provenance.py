"""What a report records of its own making. It never holds an absolute path."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.options import ANALYSIS, COLUMNS, FIELDS, READING, Options, flag, is_path
from reportgen.results.records import Finding, Provenance, Source
from reportgen.version import __version__


def _now() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH") or None
    if epoch is not None and not (epoch.isdecimal() and len(epoch) < 12):
        raise InputError(f"SOURCE_DATE_EPOCH is {epoch!r}. Set it to whole seconds since 1970, or unset it.")
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(None if epoch is None else int(epoch)))


def shortened(location: str) -> str:
    path = Path(location)
    return (path.name if path.is_absolute() else location).encode(errors="replace").decode()


def _input_word(text: str) -> str:
    name, mark, location = text.partition("=")
    return f"{name}={shortened(location)}" if mark and not Path(text).is_absolute() else shortened(text)


def option_words(options: Options, panels: Sequence[str], shorten: bool = True) -> list[str]:
    """The options that are not at their defaults, as a command would give them."""
    words = []
    for name, option in FIELDS.items():
        value = getattr(options, name)
        if option.metadata["panel"] in panels and value != option.default:
            for item in value if isinstance(value, tuple) else [value]:
                words += (
                    [flag(name)]
                    if item is True
                    else [flag(name), shortened(item) if shorten and is_path(name) else str(item)]
                )
    return words


def provenance(inputs: Sequence[str], sources: Sequence[Source], options: Options) -> Provenance:
    words = [
        *map(_input_word, inputs),
        *option_words(options, (COLUMNS, READING, ANALYSIS)),
        *["--stream"] * options.stream,
    ]
    named = [replace(source, name=shortened(source.name)) for source in sources]
    return Provenance(__version__, _now(), named, ["reportgen", "build", *words] if inputs else [])


def without_paths(finding: Finding) -> Finding:
    files = finding.args.get("files")
    return (
        replace(finding, args=finding.args | {"files": list(map(shortened, files))})
        if isinstance(files, list)
        else finding
    )
