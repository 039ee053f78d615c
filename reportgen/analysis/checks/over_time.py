"""Breaks in time, as findings."""

from collections.abc import Iterator

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.compare.breaks import PREVALENCE, Break, Stretch
from reportgen.analysis.measured import Analysis
from reportgen.findings.finding import Finding, warning_if
from reportgen.findings.of_models import BreakKind, ChangedOverTime


def changes(evidence: Evidence) -> Iterator[Finding]:
    """Report each model's first measure that changed, and a change in the share of positives."""
    reported_models = set()
    for change in evidence.breaks:
        if change.key == PREVALENCE or change.model not in reported_models:
            reported_models.add(change.model)
            yield _as_finding(evidence.analysis, change)


def _as_finding(analysis: Analysis, change: Break) -> ChangedOverTime:
    """Describe a break. One in the data is a note, and one in a model a warning."""
    periods = analysis.setup.study.periods
    assert periods is not None
    stretch = change.stretch
    is_of_data = change.key == PREVALENCE
    return ChangedOverTime(
        level=warning_if(not is_of_data),
        kind=_kind(stretch, is_of_data),
        model=change.model,
        by=periods.column,
        metric=change.key.metric,
        label=analysis.label(change.key),
        value=stretch.inside,
        against=stretch.outside,
        period=periods.names[stretch.first],
        until=periods.names[-1 if stretch.last is None else stretch.last],
    )


def _kind(stretch: Stretch, is_of_data: bool) -> BreakKind:
    """Say whether a break lasts, and whether it is the data's and not a model's."""
    if stretch.last is None:
        return "data_since" if is_of_data else "since"
    if stretch.last == stretch.first:
        return "data_once" if is_of_data else "once"
    return "data_during" if is_of_data else "during"
