"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import shlex
from dataclasses import replace
from pathlib import Path

import typer

from reportgen.cli import terminal
from reportgen.cli.signatures import Call, Inputs, command, named, redefined
from reportgen.errors import InputError
from reportgen.options.all_options import options_in
from reportgen.options.analysis import AnalysisOptions, BaselineOptions
from reportgen.options.columns import ColumnOptions
from reportgen.options.output import PresentationOptions, PublishingOptions
from reportgen.options.reading import FileOptions, ReadingOptions, ScaleOptions
from reportgen.ownership.on_disk import check_is_ours
from reportgen.pipeline.evaluated import Evaluation
from reportgen.pipeline.evaluation import evaluate_inputs
from reportgen.results.records import Results
from reportgen.results.storage import to_json
from reportgen.shipped import shipped_folder
from reportgen.words.messages import message
from reportgen.words.text import clean

GATE_FAILED = 1  # the exit code

_DATA = Inputs("INPUT", "A data file or a folder of parts, MODEL=FILE, - for stdin, or a saved report.")
_SAVED_REPORT = Inputs("REPORT", "A report's folder, or its metrics.json.")

_READING = options_in(ColumnOptions, ReadingOptions, FileOptions, ScaleOptions)
_EVALUATING = options_in(ColumnOptions, ReadingOptions, FileOptions, AnalysisOptions, BaselineOptions, ScaleOptions)
_REPORTING = _EVALUATING + options_in(PresentationOptions)
_RUN_NAME = [redefined("name", help="The name it will be published under, so that it is not its own baseline.")]


def _evaluate(call: Call) -> Evaluation:
    with terminal.progress_bar(call.options.output.quiet) as progress:
        return evaluate_inputs(call.inputs, call.options, call.given, progress)


def _tell_assumptions(call: Call, evaluated: Evaluation, before_summary: bool = False) -> None:
    """Print how the data was read, and what the report leaves out. A saved report's build has done so.

    What the summary says in full is not said before it too.
    """
    from reportgen.findings.finding import Assumption
    from reportgen.findings.of_cells import RowsDropped
    from reportgen.findings.of_columns import CouldShow, UnusedColumns
    from reportgen.render.view import View
    from reportgen.render.wording.findings import concerns, describe_findings

    if call.options.output.quiet or evaluated.was_saved:
        return
    view = View(evaluated.results)
    in_summary = [finding.text for finding in concerns(view) if finding.is_about_input] if before_summary else []
    terminal.note(describe_findings(view, Assumption, RowsDropped, UnusedColumns, CouldShow, unless_in=in_summary))
    terminal.note(evaluated.private_notes())


def _exit_by_gates(results: Results) -> None:
    if not all(gate.passed for gate in results.gates):
        raise typer.Exit(GATE_FAILED)


def _tell_summary(results: Results, folder: Path | None = None) -> None:
    """Print the report's first screen, and the command for the rest if the report was saved in a folder."""
    from reportgen.render.export.one_screen import screen_text
    from reportgen.render.view import View

    view = View(results)
    terminal.write(screen_text(view) + "\n")
    if folder:
        terminal.write(view.say("terminal.more", command=clean(shlex.join(["reportgen", "metrics", str(folder)]))))


def _tell_paths(call: Call, paths: list[Path]) -> None:
    """Print the files that were written, and open the first if that was asked for."""
    for path in paths:
        terminal.write(clean(str(path)))
    if call.options.output.open:
        import webbrowser

        if not webbrowser.open(paths[0].resolve().as_uri()):
            terminal.warn([message("cli.no_browser")])


def _build(call: Call, tells_assumptions: bool) -> None:
    """Write the report, and print its summary."""
    from reportgen.pipeline import saving

    output = call.options.output
    folder = Path(output.output or "report")
    saving.check_folder(folder, call.files_read, with_pdf=output.pdf)
    with terminal.progress_bar(output.quiet) as progress:
        evaluated = evaluate_inputs(call.inputs, call.options, call.given, progress)
        keeps_baseline = saving.fails_against_folder(evaluated.results, call.options.baseline.baseline, folder)
        if keeps_baseline:
            warnings = [message("pipeline.baseline_kept", folder=folder)]
        else:
            progress("writing", 0, 0)
            warnings = saving.save_report(evaluated, folder, call.options.presentation, with_pdf=output.pdf)
    if tells_assumptions:
        _tell_assumptions(call, evaluated, before_summary=True)
    terminal.warn(warnings)
    if keeps_baseline:
        _tell_summary(evaluated.results)
    else:
        _tell_summary(evaluated.results, folder)
        _tell_paths(call, [folder / saving.PAGE, folder / saving.PDF] if output.pdf else [folder / saving.PAGE])
    _exit_by_gates(evaluated.results)


@command(_DATA, named("output", "pdf", "open") + _REPORTING + _RUN_NAME)
def build(call: Call) -> None:
    """Write the report: index.html, metrics.json, metrics.csv, summary.md and, with --pdf, report.pdf."""
    _build(call, tells_assumptions=True)


_PDF_FILE = redefined("output", metavar="FILE", help="The PDF; default 'report.pdf'.")


@command(_DATA, [_PDF_FILE, *named("open"), *_REPORTING])
def pdf(call: Call) -> None:
    """Write the PDF alone."""
    from reportgen.pipeline import saving
    from reportgen.render.export.one_screen import gates_outcome
    from reportgen.render.view import View

    path = Path(call.options.output.output or saving.PDF)
    if path.is_dir():
        path /= saving.PDF
    check_is_ours(path, saving.PDF_KIND, "-o")
    with terminal.progress_bar(call.options.output.quiet) as progress:
        evaluated = evaluate_inputs(call.inputs, call.options, call.given, progress)
        progress("typesetting", 0, 0)
        warnings = saving.save_pdf(evaluated.results, path, call.options.presentation)
    _tell_assumptions(call, evaluated, before_summary=True)
    terminal.warn(warnings)
    if not evaluated.was_saved:
        _tell_summary(evaluated.results)
    elif outcome := gates_outcome(View(evaluated.results)):  # It explains the exit code.
        terminal.write(outcome + "\n")
    _tell_paths(call, [path])
    _exit_by_gates(evaluated.results)


@command(_DATA, named("format") + _EVALUATING + named("lang", "title"))
def metrics(call: Call) -> None:
    """Print the numbers: all that build prints, with the tests, the thresholds, the groups and the classes."""
    from reportgen.render.export import comment, plain, summaries

    evaluated = _evaluate(call)
    results = evaluated.results
    _tell_assumptions(call, evaluated)
    match call.options.output.format:
        case "table":
            terminal.write(plain.summary_text(results, with_classes=True))
        case "csv":
            terminal.write(summaries.csv_text(results).encode())
        case "markdown":
            terminal.write(comment.markdown(results).encode())
        case "json":
            terminal.write(to_json(results))
    _exit_by_gates(results)


_EXPORTED_FILE = redefined(
    "output",
    metavar="FILE",
    help="The file. Its suffix picks the format: svg, pdf, png; tex, md, csv, xlsx.",
)


@command(_DATA, [*named("chart", "table"), _EXPORTED_FILE, *_EVALUATING, *named("lang")])
def export(call: Call) -> None:
    """Write one chart or one table, for a paper. With neither, list their names."""
    from reportgen.pipeline import exporting

    path = exporting.export_path(call.options.output, call.files_read)
    evaluated = _evaluate(call)
    if path:
        exporting.save_export(evaluated, path, call.options.output)
    _tell_assumptions(call, evaluated)
    terminal.write(clean(str(path)) if path else exporting.names_text(evaluated))


@command(_DATA, _READING + named("lang"))
def inspect(call: Call) -> None:
    """Show how the input is read and why, with the options that would pin that reading."""
    from reportgen.cli.inspection import inspection_text

    evaluated = _evaluate(call)
    terminal.write(inspection_text(evaluated.results, call.inputs, call.options))
    terminal.note(evaluated.private_notes())


@command(_DATA, named("junit") + _EVALUATING + _RUN_NAME + named("lang"))
def check(call: Call) -> None:
    """Pass or fail on gates, for CI. Exits with 1 if a gate fails."""
    from reportgen.findings.of_changes import FirstRun, OtherTestSet
    from reportgen.pipeline import saving
    from reportgen.render.export import plain
    from reportgen.render.view import View
    from reportgen.render.wording.findings import describe_findings

    evaluated = _evaluate(call)
    results = evaluated.results
    if not results.gates:
        raise InputError(message("cli.nothing_to_check"))
    _tell_assumptions(call, evaluated)
    view = View(results)
    terminal.warn(describe_findings(view, OtherTestSet, FirstRun))
    if call.options.output.junit:
        saving.save_junit(results, Path(call.options.output.junit))
    if change := plain.change_text(view):
        terminal.write(change + "\n")
    terminal.write(plain.gates_text(view))
    _exit_by_gates(results)


_PUBLISHING = [
    *options_in(PublishingOptions),
    *named("series"),
    redefined("pdf", help="Give the run a PDF, even if the report has none."),
    *named("lang"),
    redefined("title", help="The site's title."),
    *named("templates", "font"),
]


@command(_SAVED_REPORT, _PUBLISHING)
def publish(call: Call) -> None:
    """Add a report to a static site, in a folder, in a bucket or on a git branch."""
    from reportgen.pipeline.publishing import publish_report

    options = call.options
    if "to" in call.given or "branch" in call.given:
        # A flag that names one kind of place overrules the config file's other kind.
        options = options.changed(to=call.given.get("to"), branch=call.given.get("branch"))
    outcome = publish_report(call.inputs, options.site, call.given)
    terminal.warn(outcome.warnings)
    terminal.write("\n".join(map(clean, outcome.lines)))


@command(None, named("output", "pdf", "open", "lang"))
def demo(call: Call) -> None:
    """Build a report on a shipped example: three models, cross-validated on the Wisconsin breast cancer data."""
    from reportgen.render.wording.language import language

    lang = call.options.presentation.lang or "en"
    options = call.options.changed(
        positive="malignant",
        slice=("symmetry",),
        show=("id",),
        target=("recall>=0.98",),
        title=language(lang)("page.demo"),
        notes=str(shipped_folder("templates") / f"demo-{lang}.md"),
    )
    data = shipped_folder("examples") / "breast_cancer.csv"
    _build(replace(call, inputs=[str(data)], options=options), tells_assumptions=False)  # Our own file holds no doubt.


COMMANDS = (build, pdf, metrics, export, inspect, check, publish, demo)  # in the order of the help
