"""What a report records of its making. A path from outside the working folder is cut to its name."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.homes import public_name
from reportgen.options.all_options import Options, options_in
from reportgen.options.analysis import AnalysisOptions, BaselineOptions
from reportgen.options.columns import ColumnOptions
from reportgen.options.declaration import Option
from reportgen.options.reading import FileOptions, ReadingOptions
from reportgen.results.records import Provenance, Source
from reportgen.version import __version__
from reportgen.words.addresses import is_address, links_of, public_address, public_path, public_word, split_input
from reportgen.words.messages import flag, message
from reportgen.words.text import encodable

_MOST_EPOCH_DIGITS = 11


def _now() -> str:
    """Return the time in UTC, or that of SOURCE_DATE_EPOCH, which makes a build reproducible."""
    seconds = None
    if epoch := os.environ.get("SOURCE_DATE_EPOCH"):
        if not epoch.isdecimal() or len(epoch) > _MOST_EPOCH_DIGITS:
            raise InputError(message("pipeline.bad_epoch", value=repr(epoch)))
        seconds = int(epoch)
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _leads_outside(path: Path) -> bool:
    return bool(path.anchor) or ".." in path.parts


def without_outside_path(location: str) -> str:
    """Cut a path down to its name, unless it lies in the working folder; and an address to its public part."""
    if is_address(location):
        is_on_disk = links_of(location)[-1].startswith(("file:", "local:"))
        return encodable(public_name(Path("/", public_path(location))) if is_on_disk else public_address(location))
    path = Path(location)
    return encodable(public_name(path) if _leads_outside(path) else location)


def _input_word(text: str) -> str:
    """Record an input, which is a path or MODEL=path."""
    model, location = split_input(text)
    if model and not _leads_outside(Path(model)):
        return f"{model}={without_outside_path(location)}"
    return without_outside_path(public_word(text))


def _words_of(option: Option, value: object, spell_path: Callable[[str], str]) -> list[str]:
    """Spell one value of an option as a command would give it."""
    if value is True:
        return [flag(option.name)]
    if value is False:
        return [flag(f"no_{option.name}")]
    if isinstance(value, dict):
        return [flag(option.name), f"{option.name}.json"]  # A command can take a dict only from a file.
    return [flag(option.name), spell_path(str(value)) if option.is_path else str(value)]


def option_words(options: Options, wanted: Iterable[Option], spell_path: Callable[[str], str] = str) -> list[str]:
    """List those of the wanted options that are not at their defaults, as a command would give them."""
    words = []
    for option in wanted:
        value = options.value(option)
        if value == option.default:
            continue
        items = value if option.is_repeatable else [value]
        for item in items:
            words += _words_of(option, item, spell_path)
    return words


def _command(inputs: Sequence[str], options: Options) -> list[str]:
    """List the words of the command that would give the same numbers."""
    recorded = options_in(ColumnOptions, ReadingOptions, FileOptions, AnalysisOptions, BaselineOptions)
    command = ["reportgen", "build", *map(_input_word, inputs)]
    command += option_words(options, recorded, without_outside_path)
    if options.scale.stream:
        command.append(flag("stream"))
    return command


def provenance(inputs: Sequence[str], sources: Sequence[Source], options: Options) -> Provenance:
    """Record the version, the time, the files and the command. Data from Python has no command."""
    return Provenance(
        reportgen=__version__,
        created=_now(),
        sources=[replace(source, name=without_outside_path(source.name)) for source in sources],
        command=_command(inputs, options) if inputs else [],
    )
