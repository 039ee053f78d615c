"""Runs both passes over the rows, and gives every measure its interval."""

from functools import partial

from reportgen.analysis.compare.flips import paired_rivals
from reportgen.analysis.compare.primary import check_present, choose_primary, compared_keys
from reportgen.analysis.measure.first_pass import summarise_piece
from reportgen.analysis.measure.from_summary import measure_groups, measure_runs
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan, keys_of, make_plan
from reportgen.analysis.measure.summary import merge_pieces
from reportgen.analysis.measured import Analysis
from reportgen.analysis.second_pass import SecondPass
from reportgen.analysis.sketches.sampling import plan_samples
from reportgen.analysis.sketches.sketcher import Sketcher
from reportgen.analysis.uncertainty.averaging import average_runs
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.analysis.uncertainty.influence_plan import plan_influences
from reportgen.analysis.uncertainty.pairing import pair_up
from reportgen.analysis.uncertainty.scope_intervals import add_intervals
from reportgen.analysis.undecided import UndecidedRows
from reportgen.core.arrays import add_by_key
from reportgen.dataset.batch import Dataset
from reportgen.options.analysis import AnalysisOptions
from reportgen.rules import parse_metric
from reportgen.runners import Runner


def run_passes(dataset: Dataset, options: AnalysisOptions, runner: Runner) -> Analysis:
    """Compute every metric of every scope, with its interval.

    The rows are read twice, since how far a row moves a metric is known only once the metric is.
    """
    setup = dataset.setup
    plan = make_plan(dataset, options)
    pieces = list(enumerate(dataset.pieces))

    # The first pass reduces each scope's rows to a summary.
    summaries = runner.fold("counting", partial(summarise_piece, plan), pieces, partial(merge_pieces, plan))
    undecided = UndecidedRows(dataset, plan, runner)
    summaries = undecided.added_to(summaries)

    # The values follow from the summaries. Groups come last, because what they get depends on the primary metric.
    runner.progress("measuring", 0, 0)
    runs = measure_runs(plan, summaries)
    primary, primary_reason = choose_primary(plan, options.primary_metric, runs)
    for metric in options.metric:
        check_present(plan, "metric", parse_metric(metric), runs)
    measured = runs + measure_groups(plan, summaries, primary, runs)

    # The second pass sums the rows' influences, samples rows for the sketches, and counts the errors that models share.
    pairings = pair_up(measured)
    asked = _asked_keys(plan, options, primary)
    second_pass = SecondPass(
        setup=setup,
        influences=plan_influences(plan, measured, pairings, compared_keys(plan, primary)),
        samplings=plan_samples(plan, measured, asked),
        rivals=paired_rivals(runs),
    )
    sums = second_pass.run(runner, pieces)
    of_undecided = undecided.second_pass(measured, second_pass.influences)

    # The intervals follow from the influences: first those of single runs, and then those of their means.
    covariances = Covariances(add_by_key(sums.influence_sums, of_undecided.influence_sums), setup.study)
    measured = add_intervals(plan, measured, covariances)
    scopes = average_runs(plan, primary, measured, covariances)

    # The sketches let a later report be paired with this one.
    sketcher = Sketcher(
        plan=plan,
        asked=asked,
        samplings=second_pass.samplings,
        scans=sums.scans,
        of_undecided=of_undecided.by_bucket,
        covariances=covariances,
        measured=measured,
    )

    return Analysis(
        plan=plan,
        confidence=options.confidence,
        primary=primary,
        primary_reason=primary_reason,
        scopes=scopes,
        pairings=pairings,
        covariances=covariances,
        sketcher=sketcher,
        both_wrong=sums.both_wrong,
    )


def _asked_keys(plan: Plan, options: AnalysisOptions, primary: Key) -> list[Key]:
    """List the primary metric, those that were requested, those that gates test, and the agreement with raters."""
    gated = keys_of(plan.setup, [(rule.metric, rule.label) for rule in options.gates])
    of_raters = [Key("rater_agreement")] if plan.setup.raters else []
    return [primary, *plan.requested, *gated, *of_raters]
