"""Findings on the earlier report that this one is set against."""

from reportgen.findings.arguments import ClassName, Count, Quoted
from reportgen.findings.finding import Finding, Level


class OtherTestSet(Finding):
    """The baseline was made on other examples."""

    code = "baseline_differs"
    level = Level.WARNING
    section = "changes"

    rows: Count
    before: Count


class OtherPositiveClass(Finding):
    """The baseline has another positive class, `positive`."""

    code = "baseline_differs"
    level = Level.WARNING
    section = "changes"

    label: ClassName
    positive: Quoted
    kind: str = "positive"


class FirstRun(Finding):
    """The series has no earlier run."""

    code = "no_baseline"
    level = Level.NOTE

    kind: str = "first"


class UnusableBaseline(Finding):
    """The baseline cannot be read, or is of another task."""

    code = "no_baseline"
    level = Level.WARNING

    kind: str = "unusable"
