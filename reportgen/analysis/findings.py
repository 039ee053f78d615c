"""What should worry a reader. A finding is a code with arguments; the locales hold the words."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.assessment import Assessment
from reportgen.analysis.estimates import amount
from reportgen.analysis.measure import Key
from reportgen.analysis.primary import RARE
from reportgen.analysis.slices import weak_slices
from reportgen.analysis.verdict import beats_baseline, is_clear_win, leaders
from reportgen.catalogue import headline
from reportgen.core.counts import FN, FP, TP
from reportgen.core.distributions import critical_value
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Comparison, Enclosure, Finding, Verdict, note, warning

_FEW_ROWS = 30
_FEW_ERRORS = 5
_POOR_ECE = 0.05
_CLASS_GAP = 0.1
_MOST_NAMES = 10
_GRAVEST_FIRST = (
    "scores_look_inverted",
    "no_better_than_baseline",
    "unpaired",
    "class_only_predicted",
    "weak_slice",
    "weak_class",
    "metrics_disagree",
    "imbalanced",
    "undefined_metric",
    "small_sample",
    "rows_dropped",
    "miscalibrated",
    "approximate",
    "assumed",
)


@dataclass(frozen=True)
class Evidence:
    assessment: Assessment
    comparisons: list[Comparison]
    enclosures: list[Enclosure]
    verdict: Verdict
    baselines: Mapping[str, float | None]  # of the primary metric, by model

    def named(self, labels: list[int]) -> dict[str, list[str] | int]:
        classes = self.assessment.plan.setup.classes
        return {"classes": [classes[label] for label in labels[:_MOST_NAMES]], "count": len(labels)}


def _inverted(evidence: Evidence) -> Iterator[Finding]:
    key = Key(headline(evidence.assessment.plan.setup.task, "roc_auc"))
    for model, own in evidence.assessment.models.items():
        if own.value(key) < 0.5 - 1e-12:
            yield warning("scores_look_inverted", model=model, metric=key.metric, value=own.value(key))


def _trivial(evidence: Evidence) -> Iterator[Finding]:
    assessment, key = evidence.assessment, evidence.assessment.primary.key
    for model, baseline in evidence.baselines.items():
        if beats_baseline(assessment, model, baseline) is False:
            value = assessment.models[model].value(key)
            yield warning(
                "no_better_than_baseline",
                model=model, metric=key.metric, label=assessment.label(key), value=value, baseline=baseline,
            )  # fmt: skip


def _unpaired(evidence: Evidence) -> Iterator[Finding]:
    first, *others = evidence.assessment.cohorts
    if others:
        yield warning("unpaired", models=first, others=[model for cohort in others for model in cohort])


def _imbalanced(evidence: Evidence) -> Iterator[Finding]:
    setup = evidence.assessment.plan.setup
    judged = [own for own in evidence.assessment.models.values() if own.reading.summary.counts is not None]
    if setup.task == "multilabel" or not judged:
        return
    summary = judged[0].reading.summary
    shares = summary.support.mass / summary.total.mass
    flattery = max(own.value(Key("accuracy")) - own.value(Key("balanced_accuracy")) for own in judged)
    if 1 - shares.max() < RARE or (shares.max() >= 5 * shares[shares > 0].min() and flattery >= 0.05):
        make = warning if flattery >= 0.05 or evidence.verdict.metric == "accuracy" else note
        yield make("imbalanced", label=setup.classes[int(shares.argmax())], share=float(shares.max()))


def _undefined(evidence: Evidence) -> Iterator[Finding]:
    assessment = evidence.assessment
    treatment = "skipped" if assessment.plan.skip_undefined else "zero"
    for model, own in assessment.models.items():
        in_truth = own.reading.summary.support.mass > 0
        if (counts := own.reading.summary.class_counts) is not None:
            predicted = counts.mass[TP] + counts.mass[FP] > 0
            if labels := np.flatnonzero(predicted & ~in_truth).tolist():
                yield warning("class_only_predicted", model=model, **evidence.named(labels))
            for metric, missing in (("precision", in_truth & ~predicted), ("recall", predicted & ~in_truth)):
                if labels := np.flatnonzero(missing).tolist():
                    make = warning if metric == "precision" else note
                    yield make("undefined_metric", kind=treatment, model=model, metric=metric, **evidence.named(labels))
        sweeps = own.reading.sweeps
        if labels := sorted(sweeps.by_class.keys() - sweeps.defined("roc_auc").keys()):
            yield note("undefined_metric", kind="one_sided", model=model, metric="roc_auc", **evidence.named(labels))


def _undefined_in_groups(evidence: Evidence) -> Iterator[Finding]:
    assessment = evidence.assessment
    for grouping in (g for g in assessment.plan.setup.groupings if g.kind != "slice"):
        metrics: dict[str, None] = {}
        names: dict[str, None] = {}
        for model in assessment.models:
            for at, group in assessment.groups(model, grouping.column).items():
                for key, measure in group.reading.measures.items():
                    if math.isnan(measure.value):
                        metrics[key.metric] = names[grouping.names[at]] = None
        if names:
            yield note(
                "undefined_metric",
                kind="groups",
                by=grouping.column,
                metrics=list(metrics),
                groups=list(names)[:_MOST_NAMES],
                count=len(names),
            )


def _small(evidence: Evidence) -> Iterator[Finding]:
    setup, models = evidence.assessment.plan.setup, evidence.assessment.models
    summary = min((own.reading.summary for own in models.values()), key=lambda own: own.total.rows)
    support = np.minimum(summary.support.rows, summary.support.effective) / setup.copies
    few = [int(label) for label in np.argsort(support, kind="stable") if 0 < support[label] <= _FEW_ROWS]
    if few:
        yield warning("small_sample", kind="classes", rows=max(1, round(float(support[few[0]]))), **evidence.named(few))
    if setup.clustered and setup.clusters < _FEW_ROWS:
        yield warning("small_sample", kind="clusters", clusters=setup.clusters)
    for model, own in models.items():
        if (counts := own.reading.summary.class_counts) is not None:
            errors = counts.mass[FN].sum() + (counts.mass[FP].sum() if setup.task == "multilabel" else 0)
            errors *= own.reading.summary.total.rows / own.reading.summary.total.mass / setup.copies
            if errors < _FEW_ERRORS:
                yield note("small_sample", kind="errors", model=model, errors=amount(round(errors)))


def _disagreement(evidence: Evidence) -> Iterator[Finding]:
    """The strongest case of another headline metric picking another model."""
    assessment, leader = evidence.assessment, evidence.verdict.leader
    primary, models, task = assessment.primary.key, assessment.models, assessment.plan.setup.task
    cases = []
    for key in (Key(headline(task, base)) for base in ("f1", "roc_auc", "average_precision")):
        best = leaders(models, key)
        if leader is None or not best or leader in best or best[0] in leaders(models, primary):
            continue
        if test := deciding_comparison([c for c in evidence.comparisons if c.metric == key.metric], leader, best[0]):
            cases.append((test.p_adjusted, key, best[0], is_clear_win(test, best[0], assessment.confidence)))
    if leader is None or not cases:
        return
    _, key, other, is_real = min(cases)
    if math.isnan(models[other].value(primary)):
        return
    cross = task == "binary" and any(
        {e.a, e.b} == {leader, other} and e.verdict == "cross" for e in evidence.enclosures
    )
    yield (warning if is_real else note)(
        "metrics_disagree",
        kind="cross" if cross else "plain",
        model=leader, metric=primary.metric, label=assessment.label(primary),
        value=models[leader].value(primary), against=models[other].value(primary),
        other=other, other_metric=key.metric,
        other_value=models[other].value(key), other_against=models[leader].value(key),
    )  # fmt: skip


def _weak_class(evidence: Evidence) -> Iterator[Finding]:
    """The leader's worst class, if even the top of its interval is well under the average."""
    assessment, leader = evidence.assessment, evidence.verdict.leader
    if leader is None or assessment.plan.setup.task == "binary":
        return
    own, classes = assessment.models[leader], assessment.plan.setup.classes
    overall, support = own.value(Key("f1_macro")), own.reading.summary.support.mass
    keys = [key for key in own.intervals if key.metric == "f1" and key.label is not None and support[key.label]]
    if not keys:
        return
    # Of many classes, some will look weak by chance alone.
    critical = critical_value(1 - (1 - assessment.confidence) / len(keys), own.design.df)
    worst = min(keys, key=lambda key: own.intervals[key].bounds(critical)[1])
    if own.intervals[worst].bounds(critical)[1] < overall - _CLASS_GAP:
        rates = {metric: own.value(Key(metric, worst.label)) for metric in ("precision", "recall")}
        known = {metric: None if math.isnan(value) else value for metric, value in rates.items()}
        yield note(
            "weak_class",
            model=leader,
            label=classes[worst.label or 0],
            value=own.value(worst),
            overall=overall,
            **known,
        )


def _miscalibrated(evidence: Evidence) -> Iterator[Finding]:
    for model, own in evidence.assessment.models.items():
        bins = own.reading.summary.reliability
        if bins and bins.ece > max(_POOR_ECE, 2 * bins.ece_by_chance * math.sqrt(own.design.copies)):
            yield note("miscalibrated", model=model, value=bins.ece)


def _approximate(evidence: Evidence) -> Iterator[Finding]:
    bounds: dict[bool, list[float]] = {True: [], False: []}
    for scope, own in evidence.assessment.scopes.items():
        for sweep in own.reading.sweeps.by_class.values():
            if sweep.ranking.level:
                bounds[scope.by is None].append(sweep.tie_bound)
    for kind, own_bounds in (("overall", bounds[True]), ("groups", bounds[False])):
        if own_bounds:
            yield note("approximate", kind=kind, bound=max(own_bounds))


_CHECKS = (
    _inverted, _trivial, _unpaired, _imbalanced, _undefined, _undefined_in_groups,
    _small, _disagreement, _weak_class, _miscalibrated, _approximate,
)  # fmt: skip


def find(evidence: Evidence, from_reading: list[Finding]) -> list[Finding]:
    """Warnings before notes, the gravest first."""
    findings = [*from_reading, *weak_slices(evidence.assessment)]
    findings += [finding for check in _CHECKS for finding in check(evidence)]
    return sorted(findings, key=lambda finding: (finding.level == "note", _GRAVEST_FIRST.index(finding.code)))
