"""Findings on the earlier report that this one is set against."""

from reportgen.findings.arguments import ClassName, Count, Name, OtherMetricName, Quoted, Value
from reportgen.findings.finding import Finding, Level


class ClassRegressed(Finding):
    """A class's recall or precision has fallen since the baseline, by enough to matter and by more than chance."""

    code = "class_regressed"
    level = Level.WARNING
    section = "changes"

    model: Name
    metric: OtherMetricName
    label: ClassName
    value: Value
    against: Value  # in the baseline


class PooledClassRegressed(ClassRegressed):
    """The fall is in the pooled rows, where the summary gives means over folds or data sets."""

    kind: str = "pooled"


class OtherTestSet(Finding):
    """The baseline was made on other examples."""

    code = "baseline_differs"
    level = Level.WARNING
    section = "changes"
    doubts_input = True

    rows: Count
    before: Count


class OtherPositiveClass(Finding):
    """The baseline has another positive class, `positive`."""

    code = "baseline_differs"
    level = Level.WARNING
    section = "changes"
    doubts_input = True

    label: ClassName
    positive: Quoted
    kind: str = "positive"


class OtherMatching(Finding):
    """Entities were matched strictly in only one of the two reports."""

    code = "baseline_differs"
    level = Level.WARNING
    section = "changes"
    doubts_input = True

    kind: str = "matching"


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
