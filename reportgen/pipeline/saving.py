"""A report's files, written whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from reportgen import files
from reportgen.errors import InputError, tr
from reportgen.options import Options
from reportgen.pipeline import wrong_rows
from reportgen.pipeline.wrong_rows import ErrorTable
from reportgen.render.export import summaries
from reportgen.results import storage
from reportgen.results.records import Results

PAGE, PDF = "index.html", "report.pdf"
_MARKS = {
    PAGE: files.PAGE_MARK,
    "metrics.csv": files.CSV_HEADER.encode(),
    "summary.md": files.PAGE_MARK,
    storage.FILE_NAME: files.JSON_MARK,
}


def check_folder(folder: Path, options: Options, inputs: Iterable[str] = ()) -> None:
    """Refuse a folder where a report would destroy something. Call it before the long work too, to fail at once."""
    if folder.exists() and not folder.is_dir():
        raise InputError(
            tr("{folder} is a file, and a report is a folder. Choose another place with -o.", folder=folder),
        )
    for name, mark in (_MARKS | ({PDF: files.PDF_MARK} if options.pdf else {})).items():
        files.check_is_ours(folder / name, mark, "choose another folder with -o")
    read = {
        Path(path).resolve()
        for path in (*inputs, options.notes, options.names, options.truth_file)
        if isinstance(path, str)
    }
    for path in (folder / name for name in (*_MARKS, PDF, wrong_rows.FILE_NAME) if name != storage.FILE_NAME):
        if path.resolve() in read and (path.name != wrong_rows.FILE_NAME or files.is_ours(path, wrong_rows.MARK)):
            raise InputError(
                tr("{path} is an input, and the report would replace it. Choose another folder with -o.", path=path),
            )


def _error_table(errors: ErrorTable, path: Path) -> tuple[dict[str, ErrorTable | None], list[str]]:
    """Plan to write the wrong rows, or to delete an earlier report's. A file of the user's by that name stays."""
    if files.is_ours(path, wrong_rows.MARK):
        return {path.name: errors or None}, [] if errors else [
            tr("Removed {path}, which was of the earlier report.", path=path),
        ]
    if errors and os.path.lexists(path):
        return {}, [
            tr(
                "The wrong rows were not written, since {path} is not reportgen's. Move it away, and build again.",
                path=path,
            ),
        ]
    return {path.name: errors} if errors else {}, []


def save_report(results: Results, errors: ErrorTable, folder: Path, options: Options) -> list[str]:
    """Write a report's files, and return warnings for the user."""
    from reportgen.render.page import render_page

    check_folder(folder, options)
    data, table = storage.to_json(results), summaries.csv_text(results)
    contents: dict[str, bytes | ErrorTable | None] = {}
    pdf, remarks = None, list[str]()
    if options.pdf:
        from reportgen.render.pdf import render_pdf

        pdf, remarks = render_pdf(results, options)
    page, summary = render_page(results, options), summaries.markdown(results).encode()

    with files.locked(folder):  # What is left of an earlier report depends on which build came last.
        earlier = folder / storage.FILE_NAME
        # The PDF goes first: it is the file that a viewer may have locked, and must never be older than the numbers.
        if pdf:
            contents[PDF] = pdf
        elif files.is_ours(folder / PDF, files.PDF_MARK) and not (earlier.is_file() and earlier.read_bytes() == data):
            contents[PDF] = None
            remarks.append(
                tr("Removed {folder}, which was of the earlier report. Add --pdf for a new one.", folder=folder / PDF),
            )
        of_errors, warnings = _error_table(errors, folder / wrong_rows.FILE_NAME)
        contents |= {
            **of_errors,
            PAGE: page,
            "metrics.csv": table.encode("utf-8" if table.isascii() else "utf-8-sig"),  # Excel needs the mark.
            "summary.md": summary + b"\n" + files.PAGE_MARK + b"\n",
            storage.FILE_NAME: data,
        }
        files.write_all({folder / name: content for name, content in contents.items()})
    return remarks + warnings


def save_pdf(results: Results, path: Path, options: Options) -> list[str]:
    """Write the PDF alone, and return warnings for the user."""
    from reportgen.render.pdf import render_pdf

    files.check_is_ours(path, files.PDF_MARK, "choose another file with -o")
    content, remarks = render_pdf(results, options)
    files.write_all({path: content})
    return remarks


def save_junit(results: Results, path: Path) -> None:
    """Write the gates as JUnit XML."""
    files.check_is_ours(path, summaries.JUNIT_MARK, "choose another file with --junit")
    files.write_all({path: summaries.junit(results)})
