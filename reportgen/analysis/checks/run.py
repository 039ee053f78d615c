"""What should worry a reader. A finding is a code with arguments; the locales hold the words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.checks.breaks import breaks
from reportgen.analysis.checks.cautions import MOST_NAMES, cautions, first_names
from reportgen.analysis.checks.gaps import unequal_errors
from reportgen.analysis.checks.slices import weak_slices
from reportgen.analysis.checks.splits import training_findings
from reportgen.analysis.compare.baselines import beats_baseline, trivial_values
from reportgen.analysis.compare.standings import Design
from reportgen.analysis.compare.verdict import is_clear_win, leaders
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.passes import Analysis
from reportgen.catalogue import Name
from reportgen.core.counts import FP, TP
from reportgen.findings import of_models, of_study, of_uncertainty
from reportgen.findings.finding import Assumption, Finding, Level, warning_if
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Comparison, Enclosure, Verdict
from reportgen.tasks.task import RARE_SHARE
from reportgen.words.messages import repeated_option

_POOR_ECE = 0.05
_CLASS_GAP = 0.1
_GAP_THAT_MATTERS = 0.005
_LEAST_GAP = 0.001
_MOST_FLAGS = 200
_FEW_FLAGGED = 0.1
_POOR_RATIO = 1.5  # of the risk that is claimed to that which is seen


@dataclass(frozen=True)
class Evidence:
    """What the findings are drawn from."""

    analysis: Analysis
    design: Design
    comparisons: list[Comparison]
    enclosures: list[Enclosure]
    verdict: Verdict


def _inverted(evidence: Evidence) -> Iterator[Finding]:
    key = Key(evidence.analysis.setup.task.headline("roc_auc"))
    for model, metrics in evidence.analysis.models.items():
        interval, value = metrics.intervals.get(key), evidence.design.judged[model].value(key)
        if interval and interval.ends(evidence.analysis.confidence)[1] < 0.5 and value < 0.5:
            yield of_models.ScoresLookInverted(model=model, metric=key.metric, value=value)


def _no_better_than_baseline(evidence: Evidence) -> Iterator[Finding]:
    analysis, key = evidence.analysis, evidence.analysis.primary
    for model, metrics in evidence.design.judged.items():
        if beats_baseline(analysis, metrics) is False:
            value, baseline = metrics.value(key), trivial_values(analysis, metrics, primary_only=True)[key]
            yield of_models.NoBetterThanBaseline(
                model=model, metric=key.metric, label=analysis.label(key), value=value, baseline=baseline
            )


def _unpaired(evidence: Evidence) -> Iterator[Finding]:
    first, *others = evidence.analysis.paired_models
    if others:
        declaration = of_study.UnpairedOnDatasets if evidence.design.ranks else of_study.Unpaired
        yield declaration(models=first, others=[model for models in others for model in models])


def _seeds_differ(evidence: Evidence) -> Iterator[Finding]:
    runs = {
        model: {run.summary.identity.alignment for run in metrics.runs}
        for model, metrics in evidence.analysis.models.items()
    }
    if models := [model for model, test_sets in runs.items() if len(test_sets) > 1]:
        yield of_study.SeedsDiffer(models=models)


def _only_predicted(evidence: Evidence) -> Iterator[Finding]:
    setup = evidence.analysis.setup
    for model, metrics in evidence.analysis.models.items():
        if labels := metrics.summary.only_predicted:
            true = [name for name, rows in zip(setup.classes, metrics.summary.support.mass, strict=True) if rows]
            classes = first_names(evidence.analysis, labels)
            if not setup.task.has_label_sets and not setup.checks_answers and 1 < len(true) <= _MOST_FLAGS:
                options = repeated_option("classes", true)
                yield of_models.AnswerOnlyPredicted(model=model, classes=classes, count=len(labels), options=options)
            else:
                yield of_models.ClassOnlyPredicted(model=model, classes=classes, count=len(labels))


def _only_mistakes(evidence: Evidence) -> Iterator[Finding]:
    """Report a model without one right row. People often save a model's errors alone."""
    models = evidence.analysis.models
    wrong = [model for model, each in models.items() if (c := each.summary.class_counts) and not c.mass[TP].any()]
    if wrong := [model for model in wrong if models[model].value(Key("accuracy")) == 0]:
        yield of_models.OnlyMistakes(models=wrong)


def _imbalanced(evidence: Evidence) -> Iterator[Finding]:
    setup = evidence.analysis.setup
    judged = [metrics for metrics in evidence.analysis.models.values() if metrics.summary.counts is not None]
    if setup.task.has_label_sets or not judged:
        return
    summary = judged[0].summary
    shares = summary.support.mass / summary.total.mass
    commonest = setup.classes[int(shares.argmax())]
    values = {m.scope.model: (m.value(Key("accuracy")), m.value(Key("balanced_accuracy"))) for m in judged}
    model, (accuracy, balanced) = max(values.items(), key=lambda item: item[1][0] - item[1][1])
    flatters = accuracy - balanced >= 0.05
    if 1 - shares.max() < RARE_SHARE:
        yield of_models.Imbalanced(
            level=warning_if(flatters or evidence.verdict.metric == "accuracy"),
            label=commonest,
            share=float(shares.max()),
        )
    elif flatters and shares.max() >= 5 * shares[shares > 0].min():
        yield of_models.WorseOnRareClasses(
            model=model, value=accuracy, against=balanced, label=commonest, share=float(shares.max())
        )


def _undefined(evidence: Evidence) -> Iterator[Finding]:
    analysis = evidence.analysis
    treatment: Literal["skipped", "zero"] = "skipped" if analysis.plan.skip_undefined else "zero"
    for model, metrics in analysis.models.items():
        in_truth = metrics.summary.support.mass > 0
        if (counts := metrics.summary.class_counts) is not None:
            predicted = counts.mass[TP] + counts.mass[FP] > 0
            for metric, missing in (("precision", in_truth & ~predicted), ("recall", predicted & ~in_truth)):
                if labels := np.flatnonzero(missing).tolist():
                    level = warning_if(metric == "precision")
                    yield of_models.UndefinedMetric(
                        level=level,
                        kind=treatment,
                        model=model,
                        metric=metric,
                        classes=first_names(analysis, labels),
                        count=len(labels),
                    )
        sweeps = metrics.sweeps
        if labels := sorted(sweeps.by_class.keys() - sweeps.defined(Name("roc_auc")).keys()):
            yield of_models.UndefinedMetric(
                level=Level.NOTE,
                kind="one_sided",
                model=model,
                metric="roc_auc",
                classes=first_names(analysis, labels),
                count=len(labels),
            )


def _undefined_in_groups(evidence: Evidence) -> Iterator[Finding]:
    analysis = evidence.analysis
    for grouping in analysis.setup.study.replicates:
        metrics: dict[str, None] = {}
        names: dict[str, None] = {}
        for model in analysis.models:
            for at, group in analysis.groups(model, grouping).items():
                for key, measure in group.measures.items():
                    if math.isnan(measure.value):
                        metrics[key.metric] = names[grouping.names[at]] = None
        if names:
            yield of_models.UndefinedInGroups(
                metrics=list(metrics), count=len(names), by=grouping.column, groups=list(names)[:MOST_NAMES]
            )


def _flags_too_little(evidence: Evidence) -> Iterator[Finding]:
    """Report a threshold that flags far fewer rows than there are positives. F1 then says little of the model."""
    setup = evidence.analysis.setup
    for model in setup.models if setup.positive is not None and not setup.thresholds_chosen else ():
        metrics = evidence.analysis.models[model.name]
        tp, fp, positives = (metrics.value(Key(name)) for name in ("tp", "fp", "support"))
        if model.threshold is not None and tp + fp < _FEW_FLAGGED * positives:
            yield of_models.FlagsTooLittle(
                model=model.name, threshold=model.threshold, count=round(tp + fp), rows=round(positives)
            )


def _leads_by_enough(a: ScopeMetrics, b: ScopeMetrics, key: Key) -> bool:
    """Tell whether a's lead matters. Near a perfect score, a tenth of what is left does."""
    left = 1 - b.value(key) if key.direction > 0 else b.value(key)
    return key.direction * (a.value(key) - b.value(key)) >= min(_GAP_THAT_MATTERS, max(_LEAST_GAP, left / 10))


def _disagreement(evidence: Evidence) -> Iterator[Finding]:
    """Report the strongest case of another headline metric picking another model."""
    analysis, leader = evidence.analysis, evidence.verdict.leader
    primary, models, task = analysis.primary, evidence.design.judged, analysis.setup.task
    cases, bases = [], ("f1", "roc_auc", "average_precision")[any(_flags_too_little(evidence)) :]
    for key in (Key(task.headline(base)) for base in bases):
        best = leaders(models, key)
        if leader is None or not best:
            continue
        ours, theirs = models[leader], models[best[0]]
        if not (_leads_by_enough(ours, theirs, primary) and _leads_by_enough(theirs, ours, key)):
            continue
        if test := deciding_comparison([c for c in evidence.comparisons if c.metric == key.metric], leader, best[0]):
            cases.append((test.p, key, best[0], is_clear_win(test, best[0], 1 - analysis.confidence)))
    if leader is None or not cases:
        return
    _, key, other, is_real = min(cases)
    cross = (
        task.has_positive_class
        and evidence.design.by is None
        and {leader, other} in [{e.a, e.b} for e in evidence.enclosures if e.verdict == "cross"]
    )
    yield of_models.MetricsDisagree(
        level=warning_if(is_real),
        kind="cross" if cross else "plain",
        model=leader,
        metric=primary.metric,
        label=analysis.label(primary),
        value=models[leader].value(primary),
        against=models[other].value(primary),
        other=other,
        other_metric=key.metric,
        other_value=models[other].value(key),
        other_against=models[leader].value(key),
    )


def _weak_class(evidence: Evidence) -> Iterator[Finding]:
    """Report the leader's worst class, if even the top of its interval is well under the average."""
    analysis, leader = evidence.analysis, evidence.verdict.leader
    if leader is None or analysis.setup.task.has_positive_class:
        return
    metrics = analysis.models[leader]
    overall, support = metrics.value(Key("f1_macro")), metrics.summary.support.mass
    keys = [key for key in metrics.intervals if key.metric == "f1" and key.label is not None and support[key.label]]
    if not keys:
        return
    # Of many classes, some will look weak by chance alone.
    confidence = 1 - (1 - analysis.confidence) / len(keys)
    worst = min(keys, key=lambda key: metrics.intervals[key].ends(confidence)[1])
    if metrics.intervals[worst].ends(confidence)[1] < overall - _CLASS_GAP:
        rates = {metric: metrics.value(Key(metric, worst.label)) for metric in ("precision", "recall")}
        known = {metric: None if math.isnan(value) else value for metric, value in rates.items()}
        label = analysis.setup.classes[worst.label or 0]
        yield of_models.WeakClass(model=leader, label=label, value=metrics.value(worst), overall=overall, **known)


def _miscalibrated(evidence: Evidence) -> Iterator[Finding]:
    for model, metrics in evidence.analysis.models.items():
        bins = metrics.summary.reliability
        if bins and bins.ece > max(_POOR_ECE, 2 * bins.ece_by_chance * math.sqrt(metrics.dependence.copies)):
            yield of_models.Miscalibrated(model=model, value=bins.ece)
        elif bins and (positive := evidence.analysis.setup.positive) is not None:
            # Rare risks can be several times too high, and ECE still small.
            mass = bins.mass.sum()
            claimed, observed = float(bins.claimed.sum() / mass), float(bins.hits.sum() / mass)
            low, high = sorted((claimed, observed))
            variance = high * metrics.design_effect(positive) / metrics.summary.total.effective
            if high >= _POOR_RATIO * low and high - low > 3 * math.sqrt(variance):
                yield of_models.WrongRiskLevel(model=model, claimed=claimed, observed=observed)


def _approximate(evidence: Evidence) -> Iterator[Finding]:
    for kind in ("overall", "groups"):
        scopes = [m for scope, m in evidence.analysis.scopes.items() if (scope.by is None) == (kind == "overall")]
        if binned := [sweep for metrics in scopes for sweep in metrics.sweeps.by_class.values() if sweep.ranking.level]:
            yield of_uncertainty.ScoresBinned(kind=kind, bound=max(sweep.tie_bound for sweep in binned))


_GRAVEST_FIRST = (
    _only_mistakes,
    _inverted,
    _no_better_than_baseline,
    _unpaired,
    _only_predicted,
    lambda evidence: breaks(evidence.analysis),
    _flags_too_little,
    lambda evidence: training_findings(evidence.analysis),
    lambda evidence: unequal_errors(evidence.analysis),
    lambda evidence: weak_slices(evidence.analysis),
    _weak_class,
    _disagreement,
    _imbalanced,
    _undefined,
    _undefined_in_groups,
    lambda evidence: cautions(evidence.analysis, evidence.design),
    _seeds_differ,
    _miscalibrated,
    _approximate,
)


def _precedence(finding: Finding) -> tuple[bool, bool]:
    """Put first the doubts about how the data was read, since every number rests on that."""
    is_assumption = isinstance(finding, Assumption)
    return (True, is_assumption) if finding.level is Level.NOTE else (False, not is_assumption)


def find(evidence: Evidence, notes: list[Finding]) -> list[Finding]:
    """List the findings, with the `notes` from reading the data: warnings first, and the gravest first."""
    findings = [finding for check in _GRAVEST_FIRST for finding in check(evidence)] + notes
    return sorted(findings, key=_precedence)
