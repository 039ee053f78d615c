"""The public surface. It may grow, and nothing in it may go. Run this file to pin what has been added."""

import inspect
import json
from pathlib import Path

import typer.main

import reportgen
from reportgen.catalogue import METRICS
from reportgen.cli.program import program_for
from reportgen.options.all_options import OPTIONS

PINNED = Path(__file__).with_name("surface.json")


def flags(command):
    names = (name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts))
    return " ".join(sorted(name for name in names if name[0] == "-"))


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return ", ".join(str(parameter.replace(annotation=parameter.empty)) for parameter in parameters)


def surface():
    methods = {f"Report.{name}": method for name, method in vars(reportgen.Report).items() if not name.startswith("_")}
    functions = {name: export for name in reportgen.__all__ if inspect.isfunction(export := getattr(reportgen, name))}
    return {
        "commands": {
            name: flags(command) for name, command in typer.main.get_command(program_for([])).commands.items()
        },
        "config": " ".join(sorted(OPTIONS)),
        "metrics": {name: " ".join(metric.averages) for name, metric in METRICS.items()},
        "exports": " ".join(reportgen.__all__),
        "functions": {name: signature(function) for name, function in (functions | methods).items()},
    }


def test_the_surface_is_as_pinned():
    assert surface() == json.loads(PINNED.read_bytes())


if __name__ == "__main__":
    PINNED.write_text(json.dumps(surface(), indent=1) + "\n", encoding="utf-8")
