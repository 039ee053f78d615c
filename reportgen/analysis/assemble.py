"""Puts the parts of the analysis together as one `Results`."""

import hashlib
from functools import partial

from msgspec.structs import replace

from reportgen.analysis.checks.gaps import gaps
from reportgen.analysis.checks.run import Evidence, find
from reportgen.analysis.compare.baselines import trivial_values
from reportgen.analysis.compare.champion import challenges, check_champion
from reportgen.analysis.compare.comparisons import compare
from reportgen.analysis.compare.flips import flips
from reportgen.analysis.compare.standings import find_design
from reportgen.analysis.compare.verdict import decide
from reportgen.analysis.curves import chart_data
from reportgen.analysis.curves.decision_curves import decision_curves
from reportgen.analysis.curves.thresholds import explored_labels, threshold_grids
from reportgen.analysis.estimates import all_estimates, group_sizes
from reportgen.analysis.failures.wrong_rows import WrongRowSink, with_failures
from reportgen.analysis.passes import Analysis, run_passes
from reportgen.core.arrays import amount, at_once
from reportgen.dataset.batch import Dataset
from reportgen.findings.finding import Finding
from reportgen.options.analysis import AnalysisOptions
from reportgen.results.records import Baseline, ModelFacts, Provenance, Rank, Results, Settings
from reportgen.runners import Runner


def _test_set(analysis: Analysis) -> str:
    """Hash the class counts and the first labels, by name, so that a class which is only predicted changes nothing."""
    summary, classes = next(iter(analysis.models.values())).runs[0].summary, analysis.setup.classes
    support = [(name, rows) for name, rows in zip(classes, summary.support.rows.tolist(), strict=True) if rows]
    first_labels = [
        classes[truth] if isinstance(truth, int) else [c for c, has in zip(classes, truth, strict=True) if has]
        for truth in summary.first_truths
    ]
    return hashlib.sha256(ascii([support, first_labels]).encode()).hexdigest()[:16]


def analyse(
    dataset: Dataset,
    options: AnalysisOptions,
    runner: Runner,
    *,
    provenance: Provenance,
    notes: list[Finding],
    with_working: bool,
    sink: WrongRowSink,
) -> Results:
    """Compute all that a report holds. With --show or --images, every wrong row is given to `sink`."""
    setup = dataset.setup
    check_champion(setup, options.champion)
    analysis = run_passes(dataset, options, with_working, runner)
    runner.progress("comparing", 0, 0)
    design = find_design(analysis)
    comparisons = compare(analysis, design)
    verdict = decide(analysis, design, comparisons)
    trials = challenges(analysis, design, options.champion, options.margin or 0.0) if options.champion else []
    verdict = replace(verdict, decision=trials[0].decision if trials else None)
    shown = verdict.leader or setup.models[0].name
    trivial = trivial_values(analysis, analysis.models[shown])
    if design.by:
        trivial |= trivial_values(analysis, design.judged[shown])
    explored = explored_labels(analysis, options)
    enclosures, curves = at_once(
        partial(chart_data.enclosures, analysis, verdict.leader),
        partial(chart_data.drawn_curves, analysis, explored),
        int(analysis.models[shown].rows),
    )
    facts = [
        ModelFacts(model.name, amount(metrics.rows), model.threshold, *analysis.sketched[model.name][:2])
        for model, metrics in zip(setup.models, analysis.models.values(), strict=True)
    ]
    findings = find(Evidence(analysis, design, comparisons, enclosures, verdict), notes)
    results = Results(
        format="reportgen",
        version=1,
        task=setup.task.name,
        classes=list(setup.classes),
        positive=None if setup.positive is None else setup.classes[setup.positive],
        models=list(analysis.models),
        rows=facts[0].rows,
        verdict=verdict,
        findings=[finding.saved() for finding in findings],
        estimates=all_estimates(analysis),
        comparisons=comparisons,
        enclosures=enclosures,
        settings=Settings(
            options.confidence,
            analysis.plan.betas,
            options.zero_division,
            options.costs,
            list(setup.shown_columns),
            setup.study.weighted,
            setup.study.clustered,
            setup.positive_guessed,
            setup.study.report_on,
            options.champion or None,
            options.margin,
            options.requested,
            options.tune_on,
            options.prevalence,
        ),
        provenance=replace(provenance, test_set=_test_set(analysis)),
        model_facts=facts,
        baselines=[Baseline(key.metric, value, analysis.label(key)) for key, value in trivial.items()],
        groups=group_sizes(analysis),
        matrices=list(chart_data.matrices(analysis)),
        f_curves=chart_data.f_curves(analysis),
        curves=curves,
        threshold_grids=list(threshold_grids(analysis, options, explored, curves)),
        calibrations=list(chart_data.calibrations(analysis)),
        histograms=list(chart_data.histograms(analysis)),
        flips=list(flips(analysis.both_wrong)),
        challenges=trials,
        gaps=list(gaps(analysis)),
        decision_curves=list(decision_curves(analysis)),
        sketches=[sketch for model in analysis.sketched.values() for sketch in model.sketches],
        ranks=[Rank(*rank) for rank in design.mean_ranks.items()],
        omnibus=design.omnibus,
        critical_difference=design.critical_difference(options.confidence),
    )
    return with_failures(results, dataset, analysis, options, sink, runner)
