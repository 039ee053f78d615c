"""What a report records of its making. A path from outside the working folder is cut to its name."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.homes import is_home, public_name
from reportgen.options.all_options import OPTIONS, Options, options_in
from reportgen.options.analysis import AnalysisOptions, BaselineOptions
from reportgen.options.columns import ColumnOptions
from reportgen.options.declaration import Option
from reportgen.options.output import PresentationOptions
from reportgen.options.reading import FileOptions, ReadingOptions
from reportgen.options.values import read_config, usual_config_file
from reportgen.results.records import Provenance, Source
from reportgen.version import __version__
from reportgen.words.addresses import is_address, path_on_disk, public_address, public_word, split_input
from reportgen.words.messages import flag, message
from reportgen.words.text import encodable

_MOST_EPOCH_DIGITS = 11
_RECORDED = options_in(ColumnOptions, ReadingOptions, FileOptions, AnalysisOptions, BaselineOptions)
_WITHOUT_CONFIG = ["--config", os.devnull]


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
    if on_disk := path_on_disk(location):
        return encodable(public_name(Path(on_disk)))
    if is_address(location):
        return encodable(public_address(location))
    path = Path(location)
    return encodable(public_name(path) if _leads_outside(path) else location)


def path_in_command(location: str) -> str:
    """Spell a path so that a command finds it from the working folder. One outside it is cut to its name."""
    path = Path(location)
    if not path.is_absolute() or ".." in path.parts:
        return without_outside_path(location)
    working = Path.cwd()
    way_down = [folder for folder in (path, *path.parents) if folder.is_relative_to(working)]
    # What lies in a home folder or in the root is no project's own, and the names on the way may be private.
    if not way_down or working.parent == working or any(map(is_home, way_down)):
        return without_outside_path(location)
    return encodable(str(path.relative_to(working)))


def _input_word(text: str) -> str:
    """Record an input, which is a path or MODEL=path."""
    model, location = split_input(text)
    if model and not _leads_outside(Path(model)):
        return f"{model}={path_in_command(location)}"
    word = path_in_command(public_word(text))
    return f"./{word}" if word.startswith("-") and word != "-" else word  # It must not be taken for a flag.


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


def _overrules_usual_config(options: Options) -> bool:
    """Tell whether the working folder's config file has a value that this run did not take."""
    path = usual_config_file()
    try:
        values = read_config(path) if path else {}
    except InputError:  # This run did not read it, and the command must not either.
        return True
    shaping = [*_RECORDED, *options_in(PresentationOptions)]
    return any(options.value(option) != values[option.name] for option in shaping if option.name in values)


def _baseline_words(options: Options) -> list[str]:
    """Spell the run's name, where it keeps a run of that name from being the baseline."""
    return option_words(options, [OPTIONS["name"]]) if options.baseline.baseline else []


def _command(inputs: Sequence[str], options: Options) -> list[str]:
    """List the words of the command that would give the same numbers. It spells out a config file's options."""
    command = ["reportgen", "build", *map(_input_word, inputs)]
    command += option_words(options, _RECORDED, path_in_command)
    command += _baseline_words(options)
    if options.scale.stream:
        command.append(flag("stream"))
    if _overrules_usual_config(options):
        command += _WITHOUT_CONFIG
    return command


def _without_option(command: list[str], name: str) -> list[str]:
    """Take an option that has a value out of a command, however often it is there."""
    kept = []
    words = iter(command)
    for word in words:
        if word == flag(name):
            next(words, None)
        else:
            kept.append(word)
    return kept


def amended(saved: Provenance, options: Options) -> Provenance:
    """Put into a saved report's command the gates, the baseline and the series that now replace its own."""
    if not saved.command:
        return saved
    command = saved.command
    for option in _RECORDED:
        if not option.needs_data and (words := option_words(options, [option], path_in_command)):
            command = _without_option(command, option.name) + words
    if name_words := _baseline_words(options):
        command = _without_option(command, "name") + name_words
    return replace(saved, command=command)


def provenance(inputs: Sequence[str], sources: Sequence[Source], options: Options) -> Provenance:
    """Record the version, the time, the files and the command. Data from Python has no command."""
    return Provenance(
        reportgen=__version__,
        created=_now(),
        sources=[replace(source, name=without_outside_path(source.name)) for source in sources],
        command=_command(inputs, options) if inputs else [],
    )
