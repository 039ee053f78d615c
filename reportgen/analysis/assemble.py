"""Puts the parts of the analysis together as one `Results`."""

import hashlib

from msgspec.structs import replace

from reportgen.analysis import figures
from reportgen.analysis.assessment import Assessment, assess
from reportgen.analysis.baselines import trivial_values
from reportgen.analysis.comparisons import compare
from reportgen.analysis.estimates import all_estimates, amount, group_sizes
from reportgen.analysis.explorer import threshold_grids
from reportgen.analysis.findings import Evidence, find
from reportgen.analysis.verdict import decide
from reportgen.dataset.batch import Dataset
from reportgen.options import Options
from reportgen.results.records import Baseline, Mistake, ModelFacts, Provenance, Results, Settings
from reportgen.runners import Runner


def _mistakes(assessment: Assessment) -> list[Mistake]:
    name = assessment.plan.setup.classes.__getitem__
    return [
        Mistake(model, list(map(name, wrong.truth)), list(map(name, wrong.predicted)), wrong.score, list(wrong.shown))
        for model, own in assessment.models.items()
        for wrong in own.reading.summary.mistakes
    ]


def _test_set(assessment: Assessment) -> str:
    """By class names, so that a class which is only predicted changes nothing."""
    summary, classes = next(iter(assessment.models.values())).reading.summary, assessment.plan.setup.classes
    support = [(name, rows) for name, rows in zip(classes, summary.support.rows.tolist(), strict=True) if rows]
    opening = [
        classes[own] if isinstance(own, int) else [c for c, has in zip(classes, own, strict=True) if has]
        for own in summary.opening
    ]
    return hashlib.sha256(ascii([support, opening]).encode()).hexdigest()[:16]


def analyse(dataset: Dataset, provenance: Provenance, options: Options, runner: Runner) -> Results:
    setup = dataset.setup
    assessment = assess(dataset, options, runner)
    runner.progress("Comparing and drawing up", 0, 0)
    trivial = {model: trivial_values(assessment, model) for model in assessment.models}
    baselines = {model: values.get(assessment.primary.key) for model, values in trivial.items()}
    comparisons = compare(assessment)
    verdict = decide(assessment, comparisons, baselines)
    enclosures = figures.enclosures(assessment, verdict.leader)
    facts = [
        ModelFacts(model.name, amount(own.reading.summary.total.rows), model.threshold)
        for model, own in zip(setup.models, assessment.models.values(), strict=True)
    ]
    return Results(
        format="reportgen",
        version=1,
        task=setup.task,
        classes=list(setup.classes),
        positive=None if setup.positive is None else setup.classes[setup.positive],
        models=list(assessment.models),
        rows=facts[0].rows,
        verdict=verdict,
        findings=find(Evidence(assessment, comparisons, enclosures, verdict, baselines), dataset.notes),
        estimates=all_estimates(assessment),
        comparisons=comparisons,
        enclosures=enclosures,
        settings=Settings(
            options.confidence,
            list(options.betas),
            options.zero_division,
            options.costs,
            list(dict.fromkeys(options.show)),
            setup.weighted,
            setup.clustered,
            setup.positive_guessed,
        ),
        provenance=replace(provenance, test_set=_test_set(assessment)),
        model_facts=facts,
        baselines=[
            Baseline(key.metric, value, assessment.label(key))
            for key, value in trivial[verdict.leader or facts[0].name].items()
        ],
        groups=group_sizes(assessment),
        matrices=list(figures.matrices(assessment)),
        f_curves=figures.f_curves(assessment),
        curves=figures.drawn_curves(assessment),
        threshold_grids=list(threshold_grids(assessment, options)),
        calibrations=list(figures.calibrations(assessment)),
        histograms=list(figures.histograms(assessment)),
        mistakes=_mistakes(assessment),
    )
