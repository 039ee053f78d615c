"""The public surface. It may grow, by a deliberate edit of surface.json; nothing in it may go."""

import inspect
import json
from pathlib import Path

import typer.main

import reportgen
from reportgen.catalogue import METRICS
from reportgen.cli.commands import app
from reportgen.options import FIELDS


def surface():
    methods = {f"Report.{name}": own for name, own in vars(reportgen.Report).items() if not name.startswith("_")}
    functions = {name: own for name in reportgen.__all__ if inspect.isfunction(own := getattr(reportgen, name))}
    return {
        "commands": {
            name: " ".join(
                sorted(flag for own in command.params for flag in (*own.opts, *own.secondary_opts) if flag[0] == "-")
            )
            for name, command in typer.main.get_command(app).commands.items()
        },
        "config": " ".join(sorted(FIELDS)),
        "metrics": {name: " ".join(metric.averages) for name, metric in METRICS.items()},
        "exports": " ".join(reportgen.__all__),
        "functions": {
            name: ", ".join(
                str(own.replace(annotation=own.empty)) for own in inspect.signature(function).parameters.values()
            )
            for name, function in (functions | methods).items()
        },
    }


def test_the_surface_is_as_pinned():
    assert surface() == json.loads(Path(__file__).with_name("surface.json").read_bytes())
