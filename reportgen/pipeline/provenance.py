"""What a report records of its making. A path from outside the working folder is cut to its name."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from reportgen.errors import InputError, flag
from reportgen.options import ANALYSIS, COLUMNS, FIELDS, READING, Options, is_path, panel
from reportgen.results.records import Finding, Provenance, Source
from reportgen.version import __version__


def _now() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH") or None
    if epoch is not None and not (epoch.isdecimal() and len(epoch) < 12):
        raise InputError(f"SOURCE_DATE_EPOCH is {epoch!r}. Set it to whole seconds since 1970, or unset it.")
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(None if epoch is None else int(epoch)))


def _leads_outside(path: Path) -> bool:
    return bool(path.anchor) or ".." in path.parts


def _shorten(location: str) -> str:
    path = Path(location)
    return (path.name if _leads_outside(path) else location).encode(errors="replace").decode()


def _input_word(text: str) -> str:
    name, mark, location = text.partition("=")
    return f"{name}={_shorten(location)}" if mark and not _leads_outside(Path(name)) else _shorten(text)


def option_words(options: Options, panels: Sequence[str], shorten: bool = True) -> list[str]:
    """List the options that are not at their defaults, as a command would give them."""
    words = []
    for name, declared in FIELDS.items():
        value = getattr(options, name)
        if panel(name) in panels and value != declared.default:
            for item in value if isinstance(value, tuple) else [value]:
                words.append(flag(name))
                if isinstance(item, dict):
                    words.append("names.json")  # A command can take them only from a file.
                elif item is not True:
                    words.append(_shorten(item) if shorten and is_path(name) else str(item))
    return words


def provenance(inputs: Sequence[str], sources: Sequence[Source], options: Options) -> Provenance:
    """Record the version, the time, the files and the command."""
    command = ["reportgen", "build", *map(_input_word, inputs), *option_words(options, (COLUMNS, READING, ANALYSIS))]
    if options.stream:
        command.append("--stream")
    named = [replace(source, name=_shorten(source.name)) for source in sources]
    return Provenance(__version__, _now(), named, command if inputs else [])


def without_paths(finding: Finding) -> Finding:
    """Cut the outside paths in a finding down to their files' names."""
    if isinstance(files := finding.args.get("files"), list):
        return replace(finding, args=finding.args | {"files": list(map(_shorten, files))})
    return finding
