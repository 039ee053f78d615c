"""How `--help` is laid out: the options that most people need come first, and a switch shows no type."""

from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

from reportgen.options.declaration import Option
from reportgen.options.output import OutputOptions

_COMMON_PANEL = "Common options"
_COMMON = (
    "output",
    "pdf",
    "truth",
    "pred",
    "score",
    "positive",
    "threshold",
    "slice",
    "show",
    "gate",
    "baseline",
    "lang",
)
_SHORT_HELP = 24  # options; so few are taken in at a glance


def in_panels(options: Sequence[Option]) -> list[tuple[str, Option]]:
    """List a command's options in the order of its help, each with the heading that it comes under."""
    by_name = {option.name: option for option in options}
    common = [by_name[name] for name in _COMMON if name in by_name] if len(options) > _SHORT_HELP else []
    others = [option for option in options if option not in common]
    return [(_COMMON_PANEL, option) for option in common] + [(option.record.panel, option) for option in others]


def _hide_types_of_switches(parameters: Sequence[Any]) -> None:
    """Keep Typer from showing <bool> after a flag that takes no value. Its own flags are among them."""
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = " "


class CommandHelp(TyperCommand):
    """A command whose `--help` flag has no panel to itself, which would come first."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Print the help."""
        _hide_types_of_switches(self.get_params(ctx))
        help_flag: Any = self.get_help_option(ctx)  # Its class differs between Typer's versions.
        help_flag.rich_help_panel = OutputOptions.panel
        super().format_help(ctx, formatter)


class ProgramHelp(TyperGroup):
    """The program, with the list of its commands."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Print the help."""
        _hide_types_of_switches(self.get_params(ctx))
        super().format_help(ctx, formatter)
