"""Gives each command its flags, from the options' declarations."""

import glob
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from reportgen.cli.help import CommandHelp, in_panels
from reportgen.errors import InputError
from reportgen.options.all_options import OPTIONS, Options
from reportgen.options.declaration import Option
from reportgen.options.output import OutputOptions
from reportgen.options.values import checked, read_config, usual_config_file
from reportgen.words.addresses import split_input, without_secrets
from reportgen.words.messages import flag, message, quoted, set_language

_OF_EVERY_COMMAND = ("quiet", "debug")
_OF_THE_SITE = ("remote", "prefix")  # A baseline may be on it.
_CONFIG_HELP = "Options in TOML; default reportgen.toml, then pyproject.toml."


@dataclass(frozen=True, kw_only=True)
class Call:
    """What a command was called with."""

    inputs: list[str]
    options: Options
    given: dict[str, Any]  # the flags, without what the config file adds

    @property
    def files_read(self) -> list[str]:
        """List the paths that the command may read, which no output may replace."""
        # MODEL=path is listed whole too, since a file may be called just that.
        without_models = [location for _, location in map(split_input, self.inputs)]
        return [*self.inputs, *without_models, *self.options.files_read]


class Inputs(NamedTuple):
    """How the help describes a command's arguments."""

    metavar: str
    help: str


Action = Callable[[Call], None]


def named(*names: str) -> list[Option]:
    """List the options of these names."""
    return [OPTIONS[name] for name in names]


def redefined(name: str, **changes: Any) -> Option:
    """Return an option that means something else to one command, which so does not take it from a config file."""
    return replace(OPTIONS[name], **changes)


def expanded(inputs: list[str]) -> list[str]:
    """Expand patterns, as Windows' shells do not. A path that exists is taken as it is."""
    paths = []
    for pattern in map(os.path.expanduser, inputs):
        matches = [] if os.path.lexists(pattern) else sorted(glob.glob(pattern))  # noqa: PTH207
        paths += matches or [pattern]
    return paths


def _parameter(name: str, annotation: Any, info: Any) -> inspect.Parameter:
    """Make a parameter that is None unless it is given, so that a config file can fill it in."""
    annotated = Annotated[annotation | None, info]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotated)


def _flag(option: Option, panel: str) -> inspect.Parameter:
    """Make the parameter from which Typer builds an option's flag."""
    spelling = flag(option.name)
    if option.negatable:
        spelling += "/" + flag(f"no_{option.name}")
    spellings = [spelling, option.short_flag] if option.short_flag else [spelling]
    info = typer.Option(
        *spellings,
        help=option.help,
        metavar=option.metavar,
        rich_help_panel=panel,
        show_default=False,
    )
    value_type: Any = option.value_type
    # Typer would keep only the last of an option's values, so it is made to collect them all.
    return _parameter(option.name, bool if value_type is bool else list[value_type], info)


def _one_value(name: str, values: list[Any] | None) -> Any:
    """Return the value of an option that takes one, if it was given. Refuse two that differ."""
    first, *others = values or [None]
    for other in others:
        if other != first:
            raise InputError(message("options.given_twice", flag=flag(name), first=quoted(first), second=quoted(other)))
    return first


def _given_flags(flags: dict[str, Any], options: Sequence[Option]) -> dict[str, Any]:
    """Give each flag's value the shape of its declaration."""
    values = {}
    for option in options:
        value = flags[option.name]
        if option.is_repeatable:
            values[option.name] = value or None
        elif option.value_type is bool:
            values[option.name] = value
        else:
            values[option.name] = _one_value(option.name, value)
    return values


def _parameters(options: Sequence[Option], inputs: Inputs | None) -> list[inspect.Parameter]:
    """List a command's parameters. One that has inputs also reads a config file."""
    flags = [_flag(option, panel) for panel, option in in_panels(options)]
    if inputs is None:
        return flags
    paths = typer.Argument(metavar=inputs.metavar, hidden=True)  # Typer's panel would show its Python type.
    config = typer.Option("--config", metavar="FILE", help=_CONFIG_HELP, rich_help_panel=OutputOptions.panel)
    return [_parameter("paths", list[str], paths), *flags, _parameter("config", list[str], config)]


def _from_config(location: str | None, options: Sequence[Option]) -> dict[str, Any]:
    """Read a command's options from the config file. All commands share one, so each takes only its own keys."""
    path = Path(location) if location else usual_config_file()
    if path is None:
        return {}
    names = {option.name for option in options if option == OPTIONS[option.name]}
    if "baseline" in names:
        names.update(_OF_THE_SITE)
    return {name: value for name, value in read_config(path).items() if name in names}


def _run(action: Action, paths: list[str], values: dict[str, Any], given: dict[str, Any]) -> None:
    """Run a command. With --debug, a failure also prints its traceback."""
    if sys.platform == "win32":
        paths = expanded(paths)
    try:
        action(Call(inputs=paths, options=Options.of(values), given=given))
    except typer.Exit:
        raise
    except BaseException:
        if values.get("debug"):
            sys.stderr.write(without_secrets(traceback.format_exc()))
        raise


@dataclass(frozen=True)
class Command:
    """A command. Its name and its help are those of its action."""

    action: Action
    inputs: Inputs | None
    options: Sequence[Option]

    @property
    def name(self) -> str:
        """Return the word that calls it."""
        return self.action.__name__

    @property
    def help(self) -> str:
        """Say what it does, and what its arguments are."""
        summary = inspect.getdoc(self.action) or ""
        return f"{summary}\n\n{self.inputs.metavar}: {self.inputs.help}" if self.inputs else summary

    def add_to(self, app: typer.Typer, with_flags: bool) -> None:
        """Give Typer a function whose signature has the flags, and which calls the action."""

        def invoke(paths: list[str] | None = None, config: list[str] | None = None, **flags: Any) -> None:
            """Lay the flags over the config file, and run the action."""
            set_language(_one_value("lang", flags.get("lang")))
            given = checked(_given_flags(flags, self.options))
            values = _from_config(_one_value("config", config), self.options) if self.inputs else {}
            values |= given
            set_language(values.get("lang"))
            _run(self.action, paths or [], values, given)

        parameters = _parameters(self.options, self.inputs) if with_flags else []
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(self.name, cls=CommandHelp, help=self.help)(invoke)


def command(inputs: Inputs | None, options: Sequence[Option]) -> Callable[[Action], Command]:
    """Declare a function as the command of its name, with these options."""
    return lambda action: Command(action, inputs, [*options, *named(*_OF_EVERY_COMMAND)])
