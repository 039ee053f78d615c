"""Puts the commands together as one Typer program."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

import typer

from reportgen.cli import terminal
from reportgen.cli.commands import COMMANDS
from reportgen.cli.help import ProgramHelp
from reportgen.version import __version__


def _show_version(wanted: bool) -> None:
    if wanted:
        terminal.write(f"reportgen {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")


def _root(version: Annotated[bool, _VERSION] = False) -> None:
    pass


@cache
def _program(with_flags: frozenset[str]) -> typer.Typer:
    """Make the program. It lists every command, and those that are named have their flags."""
    app = typer.Typer(
        help="Turn a classifier's evaluation data into a report that a reviewer can trust. Start with: reportgen demo",
        cls=ProgramHelp,
        callback=_root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in COMMANDS:
        command.add_to(app, with_flags=command.name in with_flags)
    return app


def program_for(arguments: Sequence[str]) -> typer.Typer:
    """Return the program, with the flags of the commands that these arguments could call.

    Typer is slow to build hundreds of flags. A shell that asks for completions passes no arguments, and gets them all.
    """
    names = frozenset(command.name for command in COMMANDS)
    return _program(names.intersection(arguments) if arguments else names)
