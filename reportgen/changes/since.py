"""Adds to a report what is known of its baseline: the changes since it, or why there are none."""

from collections.abc import Iterator

from msgspec.structs import replace

from reportgen.changes.comparer import Comparer
from reportgen.changes.matching import positive_differs, same_examples
from reportgen.changes.outcome import is_pooled
from reportgen.changes.regressions import regressed_classes
from reportgen.findings.finding import Finding
from reportgen.findings.of_changes import (
    ClassRegressed,
    FirstRun,
    OtherMatching,
    OtherPositiveClass,
    OtherTestSet,
    PooledClassRegressed,
    UnusableBaseline,
)
from reportgen.results.records import Change, Earlier, Results
from reportgen.tasks import TASKS

_SOUND_DECIMALS = 12
_CODES_ON_A_BASELINE = frozenset(
    finding.code for finding in (ClassRegressed, FirstRun, OtherPositiveClass, OtherTestSet, UnusableBaseline)
)


def tested_metrics(results: Results) -> list[tuple[str, str | None]]:
    """List the primary metric, those that were asked for, the other headline ones, and each class's rates."""
    metrics = [(results.verdict.metric, results.verdict.label), *results.settings.metrics]
    metrics += [(metric, None) for metric in TASKS[results.task].headline_metrics]
    if results.raters:
        metrics.append(("rater_agreement", None))
    metrics += [(metric, label) for metric in ("f1", "recall", "precision") for label in results.classes]
    return list(dict.fromkeys(metrics))


def _changes(results: Results, earlier: Results) -> Iterator[Change]:
    """Test each model's changes."""
    metrics = tested_metrics(results)
    comparer = Comparer(results, earlier)
    for model in results.models:
        for metric, label in metrics:
            if change := comparer.change(model, metric, label):
                yield change


def _as_finding(results: Results, fall: Change) -> ClassRegressed:
    """Describe a class's fall."""
    declaration = PooledClassRegressed if is_pooled(results, fall) else ClassRegressed
    return declaration(
        model=fall.model,
        metric=fall.metric,
        label=fall.label or "",
        value=round(fall.before + fall.difference, _SOUND_DECIMALS),
        against=fall.before,
    )


def without_changes(results: Results) -> Results:
    """Return the results as they are with no baseline."""
    findings = [finding for finding in results.findings if finding.code not in _CODES_ON_A_BASELINE]
    return replace(results, changes=[], since=None, findings=findings)


def compared(results: Results, earlier: Results, name: str, digest: str | None = None) -> Results:
    """Return the results with their changes since an earlier report, and a warning if its test is another."""
    results = without_changes(results)
    is_same_test = same_examples(results, earlier)
    warnings: list[Finding] = []
    if not is_same_test:
        warnings.append(OtherTestSet(rows=results.rows, before=earlier.rows))
    if positive_differs(results, earlier):
        warnings.append(OtherPositiveClass(label=str(results.positive), positive=str(earlier.positive)))
    if results.settings.strict != earlier.settings.strict:
        warnings.append(OtherMatching())
    results = replace(results, changes=list(_changes(results, earlier)))
    warnings += [_as_finding(results, fall) for fall in regressed_classes(results)]
    return replace(
        results,
        since=Earlier(name=name, created=earlier.provenance.created, same_examples=is_same_test, digest=digest),
        findings=[warning.saved() for warning in warnings] + results.findings,
    )


def as_first_run(results: Results) -> Results:
    """Return the results as those of a series that has no earlier run."""
    results = without_changes(results)
    return replace(results, findings=[*results.findings, FirstRun().saved()])


def with_unusable_baseline(results: Results) -> Results:
    """Return the results with a warning that they could not be set against their baseline."""
    results = without_changes(results)
    return replace(results, findings=[UnusableBaseline().saved(), *results.findings])
