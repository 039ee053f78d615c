"""Opens a saved report, in a folder or at an address."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.options.all_options import OPTIONS, Options
from reportgen.pipeline import wrong_rows
from reportgen.pipeline.evaluated import Evaluation
from reportgen.pipeline.provenance import amended
from reportgen.pipeline.wrong_rows import ErrorTable
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.words.addresses import is_address, public_address
from reportgen.words.messages import message, option


def is_saved_report(location: str) -> bool:
    """Tell whether an input is a saved report, and not data."""
    if not is_address(location):
        return storage.is_saved(location)
    from reportgen.pipeline import remote_reports

    return remote_reports.is_saved(location)


def _load_remote(address: str) -> tuple[Results, ErrorTable]:
    from reportgen.pipeline.remote_reports import fetch_report, files_beside

    report = fetch_report(address)
    if not report.results.listings:
        return report.results, ErrorTable()
    with files_beside(report, [wrong_rows.FILE_NAME]) as folder:
        return report.results, wrong_rows.load(folder)


def _load_local(path: Path) -> tuple[Results, ErrorTable]:
    results = storage.load(path)
    folder = storage.report_folder(path)
    if results.listings and folder is not None:
        return results, wrong_rows.load(folder)
    return results, ErrorTable()


def load_saved(location: str) -> Evaluation:
    """Open a saved report, with the wrong rows that lie beside it."""
    results, errors = _load_remote(location) if is_address(location) else _load_local(Path(location))
    return Evaluation(results, errors, was_saved=True)


def load_with_options(location: str, options: Options, given: Collection[str]) -> Evaluation:
    """Open a saved report for a run with these options, and refuse those that need the data."""
    saved = load_saved(location)
    results = saved.results
    needing_data = [name for name in given if OPTIONS[name].needs_data]

    positive = options.reading.positive
    if positive is not None and positive == results.positive:
        # This changes no number. It only confirms a guess, which a gate may ask for.
        results = replace(results, settings=replace(results.settings, positive_guessed=False))
        needing_data = [name for name in needing_data if name != "positive"]

    if needing_data:
        raise InputError(
            message("pipeline.needs_data", flag=option(needing_data[0]), location=public_address(location))
        )
    results = replace(results, provenance=amended(results.provenance, options))
    return saved._replace(results=results)
