"""The stages in their order, from inputs to `Results`. Data is read and analysed; a saved report is loaded."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.gates import NoBaseline, check_gates, with_gates
from reportgen.options.all_options import Options
from reportgen.pipeline.evaluated import Evaluation
from reportgen.pipeline.presentation import presentation_of, presented
from reportgen.pipeline.provenance import provenance, without_outside_path
from reportgen.pipeline.saved_reports import is_saved_report, load_with_options
from reportgen.pipeline.wrong_rows import ErrorTable
from reportgen.results.records import Presentation, Results
from reportgen.rules import parse_rule
from reportgen.runners import Progress, Runner, open_runner
from reportgen.words.addresses import public_address
from reportgen.words.messages import message

if TYPE_CHECKING:
    from reportgen.analysis.assemble import Draft
    from reportgen.dataset.batch import Dataset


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
    if saved := [location for location in inputs if is_saved_report(location)]:
        if len(inputs) > 1:
            raise InputError(message("pipeline.saved_among_inputs", location=public_address(saved[0])))
        loaded = load_with_options(saved[0], options, given)
        return loaded._replace(results=_finished(loaded.results, options, is_saved=True))

    from reportgen.dataset.from_files import from_files

    presentation_of(options.presentation, Presentation())  # A slip here should show before the long work.
    with (
        open_runner(options.scale.scheduler, progress) as runner,
        from_files(inputs, options.inputs, runner) as dataset,
    ):
        return evaluate_dataset(dataset, inputs, options, runner)


def evaluate_dataset(dataset: "Dataset", inputs: Sequence[str], options: Options, runner: Runner) -> Evaluation:
    """Take rows that have been read through the remaining stages."""
    draft, errors = make_draft(dataset, inputs, options, runner)
    return complete_draft(draft, errors, options)


def make_draft(
    dataset: "Dataset", inputs: Sequence[str], options: Options, runner: Runner
) -> tuple["Draft", ErrorTable]:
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


def complete_draft(draft: "Draft", errors: ErrorTable, options: Options) -> Evaluation:
    """Do all that needs the rows no more."""
    from reportgen.findings.privacy import part_by_privacy

    results = draft.completed()
    findings = part_by_privacy(results.findings, shows_data=bool(results.settings.show))
    results = replace(results, findings=findings.for_report)
    return Evaluation(_finished(results, options), errors, findings.for_terminal)


def _finished(results: Results, options: Options, is_saved: bool = False) -> Results:
    """Add what needs no data: the presentation, the series, the changes and the gates."""
    return gated(presented(results, options.presentation), options, is_saved)


def _rules_to_check_again(results: Results) -> tuple[str, ...]:
    """List a report's own rules if any is on a change, since that outcome does not hold for another baseline."""
    rules = tuple(dict.fromkeys(gate.rule for gate in results.gates))
    return rules if any(parse_rule(rule).is_on_change for rule in rules) else ()


def gated(results: Results, options: Options, is_saved: bool, earlier: Results | None = None) -> Results:
    """Add the series, the changes and the gates. `earlier` is a baseline that is in memory."""
    results = replace(results, series=options.baseline.series_name or results.series)

    has_baseline = earlier is not None or bool(options.baseline.baseline)
    if has_baseline and not options.analysis.gate:
        options = options.changed(gate=_rules_to_check_again(results))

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
