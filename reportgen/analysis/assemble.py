"""Puts the parts of the analysis together as one `Results`."""

import hashlib
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.checks.run import in_reading_order, run_checks
from reportgen.analysis.compare.baselines import baselines
from reportgen.analysis.compare.breaks import Break, find_breaks
from reportgen.analysis.compare.champion import challenge_champion, check_champion
from reportgen.analysis.compare.comparisons import compare
from reportgen.analysis.compare.flips import flips
from reportgen.analysis.compare.standings import Standings, find_standings
from reportgen.analysis.compare.unread import models_with_decisive_unread
from reportgen.analysis.compare.verdict import decide
from reportgen.analysis.curves.coverage import coverage_curves
from reportgen.analysis.curves.dataset_classes import classes_by_dataset, have_different_classes
from reportgen.analysis.curves.decision_curves import decision_curves
from reportgen.analysis.curves.enclosures import enclosures
from reportgen.analysis.curves.explored import explored_labels
from reportgen.analysis.curves.f_beta import f_curves
from reportgen.analysis.curves.histograms import histograms
from reportgen.analysis.curves.matrices import matrices
from reportgen.analysis.curves.reliability import calibrations
from reportgen.analysis.curves.roc_pr import drawn_curves
from reportgen.analysis.curves.slider import threshold_grids
from reportgen.analysis.estimates import all_estimates, group_counts, group_sizes
from reportgen.analysis.failures.gaps import gaps
from reportgen.analysis.failures.run import check_discover, find_failures
from reportgen.analysis.failures.wrong_rows import WrongRowSink
from reportgen.analysis.measured import Analysis
from reportgen.analysis.passes import run_passes
from reportgen.analysis.raters import describe_raters
from reportgen.core.arrays import amount, at_once
from reportgen.dataset.batch import Dataset
from reportgen.findings.finding import Finding
from reportgen.options.analysis import AnalysisOptions
from reportgen.results.records import Curve, ModelFacts, Provenance, Rank, Results, Settings, ThresholdGrid
from reportgen.runners import Runner

_HASH_DIGITS = 16


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Results without their charts, sketches, trivial baselines and findings, and what those follow from."""

    results: Results
    analysis: Analysis
    standings: Standings
    breaks: list[Break]
    options: AnalysisOptions
    explored: list[int | None]
    findings: list[Finding]  # those that need no check

    def completed(self) -> Results:
        """Add the rest. This reads the data no more and refuses nothing, so it can wait until it is needed."""
        analysis = self.analysis
        verdict = self.results.verdict
        main_model = verdict.leader or analysis.setup.models[0].name

        def curves_and_grids() -> tuple[list[Curve], list[ThresholdGrid]]:
            curves = drawn_curves(analysis, self.explored)
            return curves, list(threshold_grids(analysis, self.options, self.explored, curves))

        drawn, compared_curves = at_once(
            curves_and_grids,
            partial(enclosures, analysis, verdict.leader),
            int(analysis.models[main_model].rows),
        )
        curves, grids = drawn

        is_one_task = not have_different_classes(analysis)
        evidence = Evidence(
            analysis=analysis,
            standings=self.standings,
            comparisons=self.results.comparisons,
            enclosures=compared_curves,
            verdict=verdict,
            breaks=self.breaks,
            options=self.options,
            is_one_task=is_one_task,
        )
        findings = in_reading_order([*run_checks(evidence), *self.findings])
        return replace(
            self.results,
            model_facts=_model_facts(analysis),
            sketches=[sketch for sketched in analysis.sketched.values() for sketch in sketched.sketches],
            baselines=baselines(analysis, self.standings, main_model),
            findings=[finding.saved() for finding in findings],
            # The charts
            matrices=list(matrices(analysis)) if is_one_task else [],
            by_dataset=[] if is_one_task else list(classes_by_dataset(analysis)),
            f_curves=f_curves(analysis),
            curves=curves,
            enclosures=compared_curves,
            threshold_grids=grids,
            calibrations=list(calibrations(analysis)),
            histograms=list(histograms(analysis)),
            decision_curves=list(decision_curves(analysis)),
            coverage_curves=list(coverage_curves(analysis)),
        )


def analyse(
    dataset: Dataset,
    options: AnalysisOptions,
    runner: Runner,
    *,
    provenance: Provenance,
    notes: list[Finding],
    sink: WrongRowSink,
) -> Draft:
    """Compute a report's numbers, and all else that reads the rows or can refuse an option.

    `notes` are the findings from reading the data. With --show or --images, every wrong row is given to `sink`.
    """
    setup = dataset.setup
    check_champion(setup, options.champion)
    check_discover(setup, options.discover)
    analysis = run_passes(dataset, options, runner)

    runner.progress("comparing", 0, 0)
    standings = find_standings(analysis)
    comparisons = compare(analysis, standings)
    breaks = find_breaks(analysis)
    challenges = challenge_champion(analysis, standings, breaks, options.champion, options.margin)
    verdict = decide(analysis, standings, comparisons, challenges)
    unread = models_with_decisive_unread(analysis, standings, verdict, comparisons, challenges, options)
    verdict = replace(verdict, unread=unread)

    explored = explored_labels(analysis, options)
    failures = find_failures(dataset, analysis, options, runner, leader=verdict.leader, sink=sink)

    results = Results(
        # What was evaluated, and how
        format="reportgen",
        version=1,
        task=setup.task.name,
        classes=list(setup.classes),
        positive=None if setup.positive is None else setup.classes[setup.positive],
        models=list(analysis.models),
        model_facts=[],
        rows=amount(analysis.models[setup.models[0].name].rows),
        groups=group_sizes(analysis),
        settings=_settings(analysis, options),
        provenance=replace(provenance, test_set=_test_set_hash(analysis)),
        # The numbers
        estimates=all_estimates(analysis),
        group_counts=list(group_counts(analysis)),
        findings=[],
        enclosures=[],
        raters=describe_raters(dataset, analysis, runner),
        # Which model is better
        verdict=verdict,
        comparisons=comparisons,
        challenges=challenges,
        flips=list(flips(analysis.both_wrong)),
        ranks=[Rank(model=model, mean_rank=rank) for model, rank in standings.mean_ranks.items()],
        omnibus=standings.omnibus,
        critical_difference=standings.critical_difference(options.confidence),
        # Where the models fail
        gaps=list(gaps(analysis)),
        search=failures.search,
        weak_spots=failures.weak_spots,
        examples=failures.rows.examples,
        listings=failures.rows.listings,
        mistakes=failures.rows.mistakes,
        pictures=failures.rows.pictures,
        labels_checked=failures.labels_checked,
    )
    return Draft(
        results=results,
        analysis=analysis,
        standings=standings,
        breaks=breaks,
        options=options,
        explored=explored,
        findings=[*notes, *failures.findings],
    )


def _model_facts(analysis: Analysis) -> list[ModelFacts]:
    """Record each model's number of rows, its threshold, and the hashes that identify its rows."""
    return [
        ModelFacts(
            name=model.name,
            rows=amount(analysis.models[model.name].rows),
            threshold=model.threshold,
            items=model.items,
            examples=analysis.sketched[model.name].examples,
            buckets=analysis.sketched[model.name].buckets,
            answers=model.answers,
        )
        for model in analysis.setup.models
    ]


def _settings(analysis: Analysis, options: AnalysisOptions) -> Settings:
    """Record the options that the numbers depend on."""
    setup = analysis.setup
    return Settings(
        confidence=options.confidence,
        betas=analysis.plan.betas,
        zero_division=options.zero_division,
        costs=options.costs,
        show=list(setup.shown_columns),
        weighted=setup.study.weighted,
        clustered=setup.study.clustered,
        positive_guessed=setup.positive_guessed,
        axes_guessed=setup.axes_guessed,
        strict=setup.is_strict,
        clusters_are_sentences=setup.study.clusters_are_sentences,
        report_on=setup.study.report_on,
        champion=options.champion or None,
        margin=options.margin,
        metrics=options.requested,
        tune_on=options.tune_on,
        prevalence=options.prevalence,
    )


def _test_set_hash(analysis: Analysis) -> str:
    """Hash the class counts and the first labels, by name, so that a class which is only predicted changes nothing."""
    classes = analysis.setup.classes
    first_model = next(iter(analysis.models.values()))
    summary = first_model.runs[0].summary
    class_counts = [(name, rows) for name, rows in zip(classes, summary.support.rows.tolist(), strict=True) if rows]
    first_labels = [_by_name(truth, classes) for truth in summary.first_truths.values()]
    return hashlib.sha256(ascii([class_counts, first_labels]).encode()).hexdigest()[:_HASH_DIGITS]


def _by_name(truth: int | list[bool], classes: tuple[str, ...]) -> str | list[str]:
    """Name a row's class, or its labels."""
    if isinstance(truth, int):
        return classes[truth]
    return [name for name, has_label in zip(classes, truth, strict=True) if has_label]
