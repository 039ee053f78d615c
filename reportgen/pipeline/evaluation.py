"""The stages in their order, from inputs to `Results`. Data is read and analysed; a saved report is loaded."""

import dataclasses
import threading
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.gates import NoBaseline, check_gates, with_gates
from reportgen.options.all_options import OPTIONS, Options
from reportgen.pipeline import wrong_rows
from reportgen.pipeline.presentation import presentation_of, presented
from reportgen.pipeline.provenance import amended, provenance, without_outside_path
from reportgen.pipeline.wrong_rows import ErrorTable
from reportgen.results import storage
from reportgen.results.records import Presentation, Results, SavedFinding
from reportgen.runners import Progress, Runner, open_runner
from reportgen.words.addresses import is_address, public_address
from reportgen.words.messages import current_caller, message, option, speaking_to

if TYPE_CHECKING:
    from reportgen.analysis.assemble import Draft
    from reportgen.dataset.batch import Dataset

_DEFERRED_BELOW = 1_000_000  # rows x classes; a report that waits holds them in memory


class Evaluation(NamedTuple):
    """A report's results, and the table of wrong rows, which is empty unless rows were asked for."""

    results: Results
    errors: ErrorTable
    private: Sequence[SavedFinding] = ()  # whole findings, of which the results hold only a part
    was_saved: bool = False  # It was loaded, and no data was read.

    def private_notes(self) -> list[str]:
        """Say what the report leaves out, for the terminal."""
        from reportgen.render.view import View
        from reportgen.render.wording.findings import private_notes

        return private_notes(View(self.results), self.private)


class Deferred:
    """An evaluation that has its numbers, and is completed once, by the first thread that needs the rest."""

    def __init__(self, draft: "Draft", errors: ErrorTable, options: Options) -> None:
        self.numbers = draft.results
        self._state: Draft | Evaluation = draft
        self._errors = errors
        self._options = options
        self._caller = current_caller()  # A finding spells options as the caller does.
        self._lock = threading.Lock()

    def completed(self) -> Evaluation:
        """Return the whole evaluation, and let go of the draft's sorted scores."""
        with self._lock, speaking_to(self._caller):
            if not isinstance(self._state, Evaluation):
                self._state = _completed(self._state, self._errors, self._options)
            return self._state

    def __reduce__(self) -> tuple[type[Evaluation], tuple[object, ...]]:
        """Pickle and copy it as the whole evaluation."""
        return Evaluation, tuple(self.completed())


def _is_saved(location: str) -> bool:
    if not is_address(location):
        return storage.is_saved(location)
    from reportgen.pipeline import remote_reports

    return remote_reports.is_saved(location)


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
        raise InputError(message("pipeline.no_input"))
    if saved := [location for location in inputs if _is_saved(location)]:
        if len(inputs) > 1:
            raise InputError(message("pipeline.saved_among_inputs", location=public_address(saved[0])))
        return _evaluate_saved(saved[0], options, given)

    from reportgen.dataset.from_files import from_files

    presentation_of(options.presentation, Presentation())  # A slip here should show before the long work.
    with (
        open_runner(options.scale.scheduler, progress) as runner,
        from_files(inputs, options.inputs, runner) as dataset,
    ):
        return evaluate_dataset(dataset, inputs, options, runner)


def evaluate_dataset(dataset: "Dataset", inputs: Sequence[str], options: Options, runner: Runner) -> Evaluation:
    """Take rows that have been read through the remaining stages."""
    draft, errors = _drafted(dataset, inputs, options, runner)
    return _completed(draft, errors, options)


def evaluate_numbers_first(dataset: "Dataset", options: Options, runner: Runner) -> "Evaluation | Deferred":
    """Evaluate rows in memory. A small run puts off its charts and findings, which a training loop never asks for."""
    draft, errors = _drafted(dataset, [], options, runner)
    results = draft.results
    rows = sum(run.summary.total.rows for model in draft.analysis.models.values() for run in model.runs)
    # A gate or a baseline can be refused, and the caller should hear of that now.
    if options.analysis.gate or options.baseline.baseline or rows * len(results.classes) >= _DEFERRED_BELOW:
        return _completed(draft, errors, options)
    # The file of notes is read now, while it is what the caller meant.
    draft = dataclasses.replace(draft, results=presented(results, options.presentation))
    without_notes = dataclasses.replace(options.presentation, notes=None)
    return Deferred(draft, errors, dataclasses.replace(options, presentation=without_notes))


def _drafted(dataset: "Dataset", inputs: Sequence[str], options: Options, runner: Runner) -> tuple["Draft", ErrorTable]:
    """Do all that needs the rows."""
    from reportgen.analysis.assemble import analyse
    from reportgen.findings.merging import with_files_renamed
    from reportgen.operating.conditions import under_operating_conditions

    pictures_in = options.columns.images_in
    if options.columns.images and pictures_in and not Path(pictures_in).is_dir():
        raise InputError(message("pipeline.no_picture_folder", folder=pictures_in))
    dataset = under_operating_conditions(dataset, options.analysis, runner)

    errors = ErrorTable(options.columns.copied_to_errors, dataset.setup.task)
    draft = analyse(
        dataset,
        options.analysis,
        runner,
        provenance=provenance(inputs, dataset.sources, options),
        notes=[with_files_renamed(note, without_outside_path) for note in dataset.notes.in_order()],
        sink=errors.add,
    )
    return draft, errors


def _completed(draft: "Draft", errors: ErrorTable, options: Options) -> Evaluation:
    """Do all that needs the rows no more."""
    from reportgen.findings.privacy import part_by_privacy

    results = draft.completed()
    findings = part_by_privacy(results.findings, shows_data=bool(results.settings.show))
    results = replace(results, findings=findings.for_report)
    return Evaluation(_finished(results, options), errors, findings.for_terminal)


def _finished(results: Results, options: Options, is_saved: bool = False) -> Results:
    """Add what needs no data: the presentation, the series, the changes and the gates."""
    return gated(presented(results, options.presentation), options, is_saved)


def gated(results: Results, options: Options, is_saved: bool, earlier: Results | None = None) -> Results:
    """Add the series, the changes and the gates. `earlier` is a baseline that is in memory."""
    results = replace(results, series=options.baseline.series_name or results.series)

    rules = options.analysis.gates
    baseline: Results | NoBaseline = NoBaseline.NOT_GIVEN
    if earlier is not None:
        from reportgen.pipeline.baseline import against_results

        results, baseline = against_results(results, earlier), earlier
    elif options.baseline.baseline:
        from reportgen.pipeline.baseline import against_baseline  # It brings in all of the site.

        results, baseline = against_baseline(results, options.baseline.baseline, options, is_saved)
    if rules:
        results = with_gates(results, check_gates(results, rules, baseline))
    return results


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


def _evaluate_saved(location: str, options: Options, given: Collection[str]) -> Evaluation:
    """Load a saved report, and apply the options that need no data. Refuse the others."""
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
    return saved._replace(results=_finished(results, options, is_saved=True))
