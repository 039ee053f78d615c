"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli import terminal
from reportgen.cli.signatures import Call, command, in_panels
from reportgen.errors import InputError
from reportgen.files import PDF_MARK, check_is_ours
from reportgen.options import ANALYSIS, COLUMNS, LOOK, PUBLISHING, READING, SCALE
from reportgen.pipeline.evaluation import evaluate_inputs
from reportgen.render.text import clean
from reportgen.results.records import Results
from reportgen.results.storage import is_saved
from reportgen.shipped import shipped_folder
from reportgen.version import __version__

app = typer.Typer(
    help="Turn a classifier's evaluation data into a report that a reviewer can trust. Start with: reportgen demo",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_INPUTS = ("INPUT", "A data file or a folder of parts, MODEL=FILE, - for stdin, or a saved report.")
_EVALUATING = in_panels(COLUMNS, READING, ANALYSIS, SCALE)
_REPORTING = [*_EVALUATING, *in_panels(LOOK)]


def _show_version(wanted: bool) -> None:
    if wanted:
        terminal.write(f"reportgen {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")


@app.callback()
def _root(version: Annotated[bool, _VERSION] = False) -> None:
    pass


def _evaluate(call: Call) -> Results:
    with terminal.progress_bar(call.options.quiet) as progress:
        return evaluate_inputs(call.inputs, call.options, call.given, progress).results


def _tell_assumptions(call: Call, results: Results) -> None:
    from reportgen.render.view import View
    from reportgen.render.wording.findings import describe_findings

    if not call.options.quiet and not any(map(is_saved, call.inputs)):
        terminal.note(describe_findings(View(results), "assumed", "rows_dropped", "unused_columns", "could_show"))


def _exit_by_gates(results: Results) -> None:
    if not all(gate.passed for gate in results.gates):
        raise typer.Exit(1)


def _finish(call: Call, results: Results, path: Path, remarks: list[str]) -> None:
    from reportgen.render.export import plain

    _tell_assumptions(call, results)
    terminal.warn(remarks)
    terminal.write(f"{plain.summary_text(results)}\n\n{clean(str(path))}")
    if call.options.pdf and path.suffix != ".pdf":
        terminal.write(clean(str(path.with_name("report.pdf"))))
    if call.options.open:
        import webbrowser

        if not webbrowser.open(path.resolve().as_uri()):
            terminal.warn(["No browser could be started. Open the file yourself."])
    _exit_by_gates(results)


@command(app, ["output", "pdf", "open", *_REPORTING], _INPUTS)
def build(call: Call) -> None:
    """Write the report: index.html, metrics.json, metrics.csv, summary.md and, with --pdf, report.pdf."""
    from reportgen.pipeline import saving

    folder = Path(call.options.output or "report")
    saving.check_folder(folder, call.options, call.inputs)
    with terminal.progress_bar(call.options.quiet) as progress:
        results, errors = evaluate_inputs(call.inputs, call.options, call.given, progress)
        progress("Writing the report", 0, 0)
        remarks = saving.save_report(results, errors, folder, call.options)
    _finish(call, results, folder / saving.PAGE, remarks)


@command(
    app,
    ["output", "open", *_REPORTING],
    _INPUTS,
    output={"value": "FILE", "help": "The PDF; default 'report.pdf'."},
)
def pdf(call: Call) -> None:
    """Write the PDF alone."""
    from reportgen.pipeline import saving

    path = Path(call.options.output or saving.PDF)
    path = path / saving.PDF if path.is_dir() else path
    check_is_ours(path, PDF_MARK, "choose another file with -o")
    with terminal.progress_bar(call.options.quiet) as progress:
        results = evaluate_inputs(call.inputs, call.options, call.given, progress).results
        progress("Typesetting", 0, 0)
        remarks = saving.save_pdf(results, path, call.options)
    _finish(call, results, path, remarks)


@command(app, ["format", *_EVALUATING, "lang", "title"], _INPUTS)
def metrics(call: Call) -> None:
    """Print the numbers."""
    from reportgen.render.export import plain, summaries
    from reportgen.results.storage import to_json

    results = _evaluate(call)
    _tell_assumptions(call, results)
    if call.options.format == "table":
        terminal.write(plain.summary_text(results, with_classes=True))
    else:
        write = {"csv": summaries.csv_text, "markdown": summaries.markdown}.get(call.options.format)
        terminal.write(write(results).encode() if write else to_json(results))
    _exit_by_gates(results)


@command(
    app,
    ["chart", "table", "output", *_EVALUATING, "lang"],
    _INPUTS,
    output={"value": "FILE", "help": "The file. Its suffix picks the format: svg, pdf, png; tex, md, csv, xlsx."},
)
def export(call: Call) -> None:
    """Write one chart or one table, for a paper. With neither, list their names."""
    from reportgen.pipeline import exporting

    path = exporting.export_path(call.options, call.inputs)
    with terminal.progress_bar(call.options.quiet) as progress:
        evaluated = evaluate_inputs(call.inputs, call.options, call.given, progress)
    if path:
        exporting.save_export(evaluated, path, call.options)
    _tell_assumptions(call, evaluated.results)
    terminal.write(clean(str(path)) if path else exporting.names_text(evaluated))


@command(app, [*in_panels(COLUMNS, READING, SCALE), "lang"], _INPUTS)
def inspect(call: Call) -> None:
    """Show how the input is read and why, with the options that would pin that reading."""
    from reportgen.cli.inspection import inspection_text

    terminal.write(inspection_text(_evaluate(call), call.inputs, call.options))


@command(app, ["junit", *_EVALUATING, "lang"], _INPUTS)
def check(call: Call) -> None:
    """Pass or fail on gates, for CI. Exits with 1 if a gate fails."""
    from reportgen.pipeline import saving
    from reportgen.render.export import plain
    from reportgen.render.view import View
    from reportgen.render.wording.findings import describe_findings

    results = _evaluate(call)
    if not results.gates:
        raise InputError("There is nothing to check. Give a gate, such as --gate 'f1_macro>=0.8'.")
    _tell_assumptions(call, results)
    view = View(results)
    terminal.warn(describe_findings(view, "baseline_differs", "no_baseline"))
    if call.options.junit:
        saving.save_junit(results, Path(call.options.junit))
    terminal.write("\n\n".join(filter(None, [plain.change_text(view), plain.gates_text(view)])))
    _exit_by_gates(results)


@command(
    app,
    [*in_panels(PUBLISHING), "series", "pdf", "lang", "title", "templates", "font"],
    ("REPORT", "A report's folder, or its metrics.json."),
    title={"help": "The site's title."},
    pdf={"help": "Give the run a PDF, even if the report has none."},
)
def publish(call: Call) -> None:
    """Add a report to a static site, in a folder or on a git branch."""
    from reportgen.pipeline.publishing import publish_report

    # A flag that names one kind of place overrules the config file's other kind.
    options = call.options
    if call.given.keys() & {"to", "branch"}:
        options = replace(options, to=call.given.get("to"), branch=call.given.get("branch"))
    lines, remarks = publish_report(call.inputs, options, call.given)
    terminal.warn(remarks)
    terminal.write("\n".join(map(clean, lines)))


@command(app, ["output", "pdf", "open", "lang"], None)
def demo(call: Call) -> None:
    """Build a report on a shipped example: three models, cross-validated on the Wisconsin breast cancer data."""
    from reportgen.render.wording.language import language

    title = language(call.options.lang or "en")("page.demo")
    options = replace(
        call.options,
        positive="malignant",
        slice=("symmetry",),
        show=("id",),
        target=("recall>=0.98",),
        title=title,
    )
    options = replace(options, notes=str(shipped_folder("templates") / f"demo-{options.lang or 'en'}.md"))
    build(Call([str(shipped_folder("examples") / "breast_cancer.csv")], options, call.given))
