"""From inputs to `Results`: data is read and analysed; a saved report is loaded."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from reportgen.changes import compared, without_changes
from reportgen.errors import InputError, option, tr
from reportgen.gates import check_same_task, judge
from reportgen.options import ANALYSIS, COLUMNS, READING, Options, panel
from reportgen.pipeline import wrong_rows
from reportgen.pipeline.baseline import find_baseline
from reportgen.pipeline.provenance import provenance, without_paths
from reportgen.pipeline.wrong_rows import ErrorTable
from reportgen.results import storage
from reportgen.results.records import Presentation, Results, note, warning
from reportgen.rules import parse_rule
from reportgen.runners import Progress, Runner, open_runner
from reportgen.tasks.task import SECTIONS

if TYPE_CHECKING:
    from reportgen.dataset.batch import Dataset

_LONGEST_NOTES = 1 << 20
_NEED_NO_DATA = ("gate", "baseline", "series")


class Evaluation(NamedTuple):
    """A report's results, and the table of wrong rows, which is empty unless rows were asked for."""

    results: Results
    errors: ErrorTable


def _read_notes(location: str) -> str:
    place = f"{option('notes')} {location}"
    try:
        if Path(location).stat().st_size > _LONGEST_NOTES:
            raise InputError(tr("{place}: the file is over 1 MB, which is the limit. Shorten it.", place=place))
        return Path(location).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(
            tr("{place}: {strerror}. Give a Markdown file.", place=place, strerror=error.strerror),
        ) from None
    except UnicodeDecodeError:
        raise InputError(tr("{place}: the text is not UTF-8. Save it as UTF-8.", place=place)) from None


def _presentation(options: Options, saved: Presentation) -> Presentation:
    title = saved.title if options.title is None else options.title.encode(errors="replace").decode() or None
    notes = _read_notes(options.notes) if options.notes else saved.notes
    sections = [name for name in SECTIONS if name in options.sections] if options.sections else saved.sections
    sections = [] if "all" in options.sections else sections
    explain = saved.explain if options.explain is None else options.explain
    return Presentation(options.lang or saved.lang, options.paper or saved.paper, title, notes, sections, explain)


def _with_changes(results: Results, location: str, options: Options) -> tuple[Results, Results | None]:
    """Set the results against the baseline, and return that too. A bad one is an error if a gate needs it."""
    results = without_changes(results)
    try:
        if (found := find_baseline(location, results, options)) is None:
            return replace(results, findings=[*results.findings, note("no_baseline", kind="first")]), None
        name, baseline = found
        check_same_task(results, baseline)
    except InputError:
        if any(parse_rule(rule).is_on_change for rule in options.gate):
            raise
        return replace(results, findings=[warning("no_baseline", kind="unusable"), *results.findings]), None
    return compared(results, baseline, name), baseline


def finish(results: Results, options: Options) -> Results:
    """Add what needs no data: the presentation, the series, the changes and the gates."""
    presentation, baseline = _presentation(options, results.presentation), None
    results = replace(results, presentation=presentation, series=options.series or results.series)
    if options.baseline:
        results, baseline = _with_changes(results, options.baseline, options)
    return replace(results, gates=judge(results, options.gate, baseline)) if options.gate else results


def evaluate_dataset(dataset: "Dataset", inputs: Sequence[str], options: Options, runner: Runner) -> Evaluation:
    """Analyse rows that have been read."""
    from reportgen.analysis.assemble import analyse

    errors = ErrorTable(list(dict.fromkeys([*options.show, *filter(None, [options.images])])))
    results = analyse(dataset, provenance(inputs, dataset.sources, options), options, errors.add, runner)
    return Evaluation(finish(replace(results, findings=list(map(without_paths, results.findings))), options), errors)


def load_saved(path: Path) -> Evaluation:
    """Open a saved report, with the wrong rows that lie beside it."""
    results = storage.load(path)
    is_whole = results.listings and (path.is_dir() or path.name == storage.FILE_NAME)
    return Evaluation(results, wrong_rows.load(path if path.is_dir() else path.parent) if is_whole else ErrorTable())


def _reload(location: str, options: Options, given: Collection[str]) -> Evaluation:
    results, errors = load_saved(Path(location))
    if options.positive is not None and options.positive == results.positive:
        results = replace(results, settings=replace(results.settings, positive_guessed=False))
        given = set(given) - {"positive"}
    for name in given:
        if panel(name) in (COLUMNS, READING, ANALYSIS) and name not in _NEED_NO_DATA:
            problem = tr(
                "{flag} needs the data, and {location} is a saved report.",
                flag=option(name),
                location=location,
            )
            raise InputError(tr("{problem} Give the data file instead.", problem=problem))
    return Evaluation(finish(results, options), errors)


def evaluate_inputs(
    inputs: Sequence[str],
    options: Options,
    given: Collection[str],
    progress: Progress | None = None,
) -> Evaluation:
    """Evaluate files, or load a saved report.

    `given` names the options that were passed outright. A config file's do not apply to a saved report.
    """
    if not inputs:
        raise InputError(tr("Give a file to read."))
    if saved := next(filter(storage.is_saved, inputs), None):
        if len(inputs) > 1:
            problem = tr("{saved} is a saved report, which holds no rows to compare.", saved=saved)
            raise InputError(tr("{problem} Give it alone, or as {option:baseline}.", problem=problem))
        return _reload(saved, options, given)
    from reportgen.dataset.from_files import from_files

    _presentation(options, Presentation())  # A slip here should show before the long work.
    with open_runner(options.scheduler, progress) as runner, from_files(inputs, options, runner) as dataset:
        return evaluate_dataset(dataset, inputs, options, runner)
