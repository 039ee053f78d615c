"""A report's files, written whole or not at all."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from reportgen import files
from reportgen.errors import InputError
from reportgen.options.output import PresentationOptions
from reportgen.ownership import marks, shapes
from reportgen.ownership.on_disk import Kind, Output, check_is_ours, is_ours, write_one, write_recorded
from reportgen.pipeline import wrong_rows
from reportgen.pipeline.evaluated import Evaluation
from reportgen.pipeline.wrong_rows import ErrorTable
from reportgen.render.export import comment, summaries
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.rules import parse_rule
from reportgen.site.place import is_kept_by_a_site
from reportgen.words.messages import folder_option, message

PAGE = "index.html"
PDF = "report.pdf"
_CSV = "metrics.csv"
_SUMMARY = "summary.md"

PDF_KIND = Kind.of_shape("pdf", shapes.is_pdf)
_JUNIT_KIND = Kind.of_shape("junit", shapes.is_junit)
# The files that every report has.
_KINDS = {
    PAGE: Kind.of_shape("page", shapes.is_page),
    _CSV: Kind.of_shape("estimates", partial(shapes.is_table, header=marks.CSV_HEADER.split(","))),
    _SUMMARY: Kind.of_shape("summary", shapes.is_summary),
    storage.FILE_NAME: Kind.of_shape("results", shapes.is_results),
}


@dataclass
class _Plan:
    """The files to write, in order, and warnings for the user. None deletes the file."""

    outputs: dict[str, Output | None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def _check_no_input_is_replaced(folder: Path, inputs: Iterable[str]) -> None:
    """Refuse to write over a file that this run reads. Only metrics.json may be both, since it is read whole."""
    read = {Path(location).resolve() for location in inputs}
    replaced = [folder / name for name in (PAGE, _CSV, _SUMMARY, PDF)]
    errors = folder / wrong_rows.FILE_NAME
    if errors.resolve() in read and is_ours(errors, wrong_rows.KIND):
        replaced.append(errors)
    for path in replaced:
        if path.resolve() in read:
            raise InputError(message("pipeline.report_over_input", path=path, flag=folder_option()))


def check_folder(folder: Path, inputs: Iterable[str], *, with_pdf: bool) -> None:
    """Refuse a folder where a report would destroy something. Call it before the long work too, to fail at once."""
    if folder.exists() and not folder.is_dir():
        raise InputError(message("pipeline.folder_is_file", folder=folder, flag=folder_option()))
    # A site's files have the shapes of a report's, and its ledger is not beside a run's.
    if folder.is_dir() and is_kept_by_a_site(folder):
        raise InputError(message("pipeline.folder_of_site", folder=folder, flag=folder_option()))
    for name, kind in _KINDS.items():
        check_is_ours(folder / name, kind, folder_option())
    if with_pdf:
        check_is_ours(folder / PDF, PDF_KIND, folder_option())
    _check_no_input_is_replaced(folder, inputs)


def fails_against_folder(results: Results, baseline: str | None, folder: Path) -> bool:
    """Tell whether a gate on a change failed against the report in this folder.

    That report must then stay: in its place, the failed one would let a second try pass.
    """
    if not baseline or not any(parse_rule(gate.rule).is_on_change for gate in results.gates if not gate.passed):
        return False
    return os.path.realpath(baseline) in (os.path.realpath(folder), os.path.realpath(folder / storage.FILE_NAME))


def _text_files(results: Results, options: PresentationOptions) -> dict[str, bytes]:
    """Render the files that every report has. metrics.json is last, since it makes the folder a report."""
    from reportgen.render.page import render_page

    table = summaries.csv_text(results)
    return {
        PAGE: render_page(results, options),
        _CSV: table.encode("utf-8" if table.isascii() else "utf-8-sig"),  # Excel needs the byte order mark.
        _SUMMARY: comment.markdown(results).encode() + b"\n" + marks.PAGE_MARK + b"\n",
        storage.FILE_NAME: storage.to_json(results),
    }


def _plan_pdf(plan: _Plan, folder: Path, pdf: bytes | None, metrics: bytes) -> None:
    """Plan to write the PDF, or to delete one that is of other numbers."""
    if pdf is not None:
        plan.outputs[PDF] = Output(PDF_KIND, pdf)
        return
    earlier = folder / storage.FILE_NAME
    if is_ours(folder / PDF, PDF_KIND) and not (earlier.is_file() and earlier.read_bytes() == metrics):
        plan.outputs[PDF] = None
        plan.warnings.append(message("pipeline.removed_pdf", path=folder / PDF))


def _plan_errors(plan: _Plan, path: Path, errors: ErrorTable) -> None:
    """Plan to write the wrong rows, or to delete an earlier report's. A file with the user's work in it stays."""
    is_untouched = is_ours(path, wrong_rows.KIND)
    if errors and (is_untouched or not os.path.lexists(path)):
        plan.outputs[path.name] = Output(wrong_rows.KIND, errors)
    elif errors:
        plan.warnings.append(message("pipeline.errors_not_written", path=path))
    elif is_untouched:
        plan.outputs[path.name] = None
        plan.warnings.append(message("pipeline.removed_errors", path=path))


def _warnings_on_sections(results: Results) -> list[str]:
    """Warn of a section that was asked for in vain. It is no error, since one config file may serve several tasks."""
    from reportgen.render.sections import describe_inapplicable
    from reportgen.render.view import View

    return describe_inapplicable(View(results)) if results.presentation.sections else []


def save_report(evaluated: Evaluation, folder: Path, options: PresentationOptions, *, with_pdf: bool) -> list[str]:
    """Write a report's files, and return warnings for the user."""
    plan = _Plan()
    pdf = None
    if with_pdf:
        from reportgen.render.pdf import render_pdf

        pdf, plan.warnings = render_pdf(evaluated.results, options)
    texts = _text_files(evaluated.results, options)

    with files.locked(folder):  # What is left of an earlier report depends on which build came last.
        check_folder(folder, [options.notes] if options.notes else [], with_pdf=with_pdf)
        # The PDF goes first: it is the file that a viewer may have locked, and must never be older than the numbers.
        _plan_pdf(plan, folder, pdf, texts[storage.FILE_NAME])
        _plan_errors(plan, folder / wrong_rows.FILE_NAME, evaluated.errors)
        plan.outputs |= {name: Output(_KINDS[name], content) for name, content in texts.items()}
        write_recorded(folder, plan.outputs)
    return _warnings_on_sections(evaluated.results) + plan.warnings


def save_pdf(results: Results, path: Path, options: PresentationOptions) -> list[str]:
    """Write the PDF alone, and return warnings for the user."""
    from reportgen.render.pdf import render_pdf

    content, warnings = render_pdf(results, options)
    write_one(path, Output(PDF_KIND, content), "-o")
    return _warnings_on_sections(results) + warnings


def save_junit(results: Results, path: Path) -> None:
    """Write the gates as JUnit XML."""
    write_one(path, Output(_JUNIT_KIND, summaries.junit(results)), "--junit")
