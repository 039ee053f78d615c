"""Findings on tags and entities."""

from typing import Literal

from reportgen.findings.arguments import ClassNames, Count, MetricClass, MetricName, Name, QuotedList, Value
from reportgen.findings.finding import Finding, Level


class IllFormedTags(Finding):
    """Some predicted sequences break the rules of their scheme."""

    code = "ill_formed"
    level = Level.NOTE
    section = "matrix"
    doubts_input = True

    kind: Literal["counted", "dropped"]
    model: Name
    count: Count
    rows: Count
    scheme: Name


class StrictChangesLeader(Finding):
    """Another model has the better value if ill-formed tags make no entity."""

    code = "strict_leader"
    level = Level.WARNING
    section = "matrix"

    model: Name
    other: Name
    metric: MetricName
    label: MetricClass
    value: Value  # the other model's
    against: Value


class TypesOnOneSide(Finding):
    """Some types are only true and others only predicted, so they may be two names for one thing."""

    code = "types_differ"
    level = Level.WARNING
    section = "classes"
    doubts_input = True

    model: Name
    classes: ClassNames  # only true
    predicted: QuotedList
