"""Gives each command its flags, from the one list in `options`."""

import glob
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.errors import flag, set_language
from reportgen.options import FIELDS, OUTPUT, Options, checked, read_config

_OF_THE_SITE = ("to", "remote", "prefix")  # A baseline may be on it.
# for when a config file switches them on
_CAN_BE_SWITCHED_OFF = ("pdf", "open", "stream", "drop_missing", "softmax", "discover", "explain")
_CONFIG_HELP = "Options in TOML; default reportgen.toml, then pyproject.toml."


@dataclass(frozen=True)
class Call:
    """What a command was called with."""

    inputs: list[str]
    options: Options
    given: dict[str, Any]  # the flags, without what the config file adds


def expanded(inputs: list[str]) -> list[str]:
    """Expand patterns, as Windows' shells do not. A path that exists is taken as it is."""
    paths = map(os.path.expanduser, inputs)
    return [each for path in paths for each in ([path] if os.path.lexists(path) else sorted(glob.glob(path)) or [path])]  # noqa: PTH207


def in_panels(*panels: str) -> list[str]:
    """List the options in these panels of the help."""
    return [name for name, option in FIELDS.items() if option.metadata["panel"] in panels]


def _parameter(name: str, kind: Any, info: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, info])


def _flag(name: str, changes: dict[str, str]) -> inspect.Parameter:
    option = FIELDS[name]
    about = dict(option.metadata) | changes
    kind: Any = float if "float" in str(option.type) else str
    if "bool" in str(option.type):
        kind = bool
    names = [f"{flag(name)}/--no-{flag(name)[2:]}" if name in _CAN_BE_SWITCHED_OFF else flag(name)]
    names += {"output": ["-o"], "quiet": ["-q"]}.get(name, [])
    metavar = about["value"] or " "
    panel = about["panel"]
    info = typer.Option(*names, help=about["help"], metavar=metavar, rich_help_panel=panel, show_default=False)
    return _parameter(name, (list[kind] if option.default == () else kind) | None, info)


def command(
    app: typer.Typer,
    names: Iterable[str],
    inputs: tuple[str, str] | None,
    **changes: dict[str, str],
) -> Callable[[Callable[[Call], None]], Callable[[Call], None]]:
    """Register a command with these options. `inputs` is its argument's name and help; `changes` reword options."""

    def register(run: Callable[[Call], None]) -> Callable[[Call], None]:
        def invoke(paths: list[str] | None = None, config: str | None = None, **flags: Any) -> None:
            given = checked({name: value for name, value in flags.items() if value != []})
            config_path = Path(config) if config else None
            from_file = read_config(config_path) if inputs else {}
            # Every command may be run beside one config file, so each takes only the keys that it has flags for.
            keys = {*flags, *(_OF_THE_SITE if "baseline" in flags else ())} - changes.keys()
            values = {key: value for key, value in from_file.items() if key in keys} | given
            set_language(values.get("lang"))
            try:
                run(Call(expanded(paths or []) if sys.platform == "win32" else paths or [], Options(**values), given))
            except typer.Exit:
                raise
            except BaseException:
                if values.get("debug"):
                    traceback.print_exc()
                raise

        parameters = [_flag(name, changes.get(name, {})) for name in (*names, "quiet", "debug")]
        if inputs:
            paths = typer.Argument(metavar=inputs[0], help=inputs[1], show_default=False)
            config = typer.Option("--config", metavar="FILE", help=_CONFIG_HELP, rich_help_panel=OUTPUT)
            parameters.insert(0, _parameter("paths", list[str] | None, paths))
            parameters.append(_parameter("config", str | None, config))
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(run.__name__, help=run.__doc__)(invoke)
        return run

    return register
