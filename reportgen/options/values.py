"""Options' values as people give them, in a config file or as Python keywords, checked against their declarations."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec

from reportgen.errors import InputError
from reportgen.options.all_options import OPTIONS
from reportgen.options.analysis import BRANCH_MARK
from reportgen.options.declaration import Option
from reportgen.words.addresses import is_address, public_address
from reportgen.words.messages import message, option, quoted, suggestion

_USUAL_CONFIG_FILES = ("reportgen.toml", "pyproject.toml")


def _as_builtin(value: Any, declared: Option) -> Any:
    """Turn a path, or a value of numpy, pandas or Polars, into one of Python's own."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "to_list"):
        value = value.to_list()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if declared.value_type is str and isinstance(value, int | float):
        return str(value)  # `positive = 1` is the class "1".
    return value


def _in_declared_shape(value: Any, declared: Option) -> Any:
    """Give a value the shape of its declaration: a list for a repeatable option, in which a dict's items are K=V."""
    value = _as_builtin(value, declared)
    if isinstance(value, list | tuple) and dict[str, str] in get_args(declared.annotation):
        value = dict(enumerate(value))  # A list of names is of the classes 0, 1, 2...
    if isinstance(value, Mapping):
        value = {_as_builtin(key, declared): _as_builtin(item, declared) for key, item in value.items()}
    if not declared.is_repeatable:
        return value
    if isinstance(value, dict) and declared.takes_pairs:
        return [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [_as_builtin(item, declared) for item in value]
    return [value]


def _converted(value: Any, declared: Option, place: str) -> Any:
    """Convert a value to its declared type. `place` says where it was given."""
    try:
        return msgspec.convert(_in_declared_shape(value, declared), declared.annotation)
    except msgspec.ValidationError as error:
        raise InputError(message("options.wrong_type", place=place, error=error, help=declared.help)) from None


def _check_address(value: Any, declared: Option, place: str) -> None:
    """Refuse an address where only a path will do. It would be taken for a folder called `s3:`."""
    if declared.is_path and not declared.takes_address and isinstance(value, str) and is_address(value):
        raise InputError(message("remote.path_only", place=place, address=public_address(value)))


def checked(values: Mapping[str, Any], config_file: Path | None = None) -> dict[str, Any]:
    """Check the names and the types of options' values. A value of None was not given, and is left out."""
    result = {}
    for key, value in values.items():
        name = key.replace("-", "_")
        if name not in OPTIONS:
            sentence = "options.unknown_in_file" if config_file else "options.unknown"
            choices = suggestion(name, OPTIONS)
            raise InputError(message(sentence, file=config_file, name=quoted(key), choices=choices))
        if value is not None:
            place = f"{config_file}: {key}" if config_file else option(name)
            result[name] = _converted(value, OPTIONS[name], place)
            _check_address(result[name], OPTIONS[name], place)
    return result


def _read_table(path: Path) -> dict[str, Any]:
    """Read the table of options in a TOML file: all of it, or its [tool.reportgen]."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(message("options.config_unreadable", file=path, cause=error.strerror)) from None
    except (ValueError, RecursionError) as error:
        raise InputError(message("options.config_not_toml", file=path, error=error)) from None
    # Options that stand beside a [tool] table must not be passed over.
    has_only_tables = all(isinstance(value, dict) for value in table.values())
    if path.name != "pyproject.toml" and not ("tool" in table and has_only_tables):
        return table
    for key in ("tool", "reportgen"):
        table = table.get(key, {})
        if not isinstance(table, dict):
            raise InputError(message("options.config_not_a_table", file=path))
    return table


def usual_config_file() -> Path | None:
    """Find reportgen.toml, or else pyproject.toml, in the working folder."""
    paths = map(Path, _USUAL_CONFIG_FILES)
    return next((path for path in paths if path.is_file()), None)


def read_config(path: Path) -> dict[str, Any]:
    """Read the options in a config file. Its paths start from its own folder."""
    values = checked(_read_table(path), path)
    for name, value in values.items():
        is_path = OPTIONS[name].is_path and isinstance(value, str) and value != ""
        if is_path and not value.startswith(BRANCH_MARK) and not is_address(value):
            # No shell has seen the ~.
            values[name] = str(path.parent / os.path.expanduser(value))  # noqa: PTH111 - Path's raises on ~name
    return values
