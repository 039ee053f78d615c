"""Findings on how the models perform."""

from typing import Literal

from reportgen.findings.arguments import (
    ClassName,
    ClassNames,
    Count,
    MetricClass,
    MetricName,
    MetricNames,
    Models,
    Name,
    OptionsToPaste,
    OtherMetricName,
    PValue,
    Quoted,
    QuotedList,
    Risk,
    Share,
    Spot,
    Threshold,
    Value,
    ValueOrUndefined,
)
from reportgen.findings.finding import Finding, Level


class OnlyMistakes(Finding):
    """No prediction is right, as when a file lists the errors alone."""

    code = "only_mistakes"
    level = Level.WARNING
    section = "matrix"
    doubts_input = True

    models: Models


class ScoresLookInverted(Finding):
    """A model's ROC AUC is clearly below chance."""

    code = "scores_look_inverted"
    level = Level.WARNING
    section = "curves"
    doubts_input = True

    model: Name
    metric: MetricName
    value: Value


class NoBetterThanBaseline(Finding):
    """A model's interval does not clear the trivial baseline."""

    code = "no_better_than_baseline"
    level = Level.WARNING
    section = "classes"

    model: Name
    metric: MetricName
    label: MetricClass
    value: Value
    baseline: Value


class PossibleLeak(Finding):
    """A model is all but perfect on many rows."""

    code = "possible_leak"
    level = Level.WARNING
    section = "classes"
    doubts_input = True

    model: Name
    metric: MetricName
    value: Value


class IdenticalModels(Finding):
    """Several models have the same result on every example."""

    code = "identical_models"
    level = Level.NOTE
    section = "comparison"
    doubts_input = True

    models: Models


class ClassOnlyPredicted(Finding):
    """A model predicts classes that no example has."""

    code = "class_only_predicted"
    level = Level.WARNING
    section = "matrix"
    doubts_input = True

    model: Name
    classes: ClassNames
    count: Count


class AnswerOnlyPredicted(Finding):
    """A model predicts classes that no example has, and --classes could make them invalid answers."""

    code = "class_only_predicted"
    level = Level.WARNING
    section = "matrix"
    doubts_input = True

    model: Name
    classes: ClassNames
    count: Count
    options: OptionsToPaste  # --classes, with each class that some example has
    kind: str = "listable"


class FlagsTooLittle(Finding):
    """A threshold flags far fewer rows than there are positives."""

    code = "flags_too_little"
    level = Level.WARNING
    section = "curves"

    model: Name
    threshold: Threshold
    count: Count  # of the rows that are flagged
    rows: Count  # that are positive


BreakKind = Literal["since", "once", "during", "data_since", "data_once", "data_during"]


class ChangedOverTime(Finding):
    """A stretch of periods is unlike the rest: for a model, or with the data kinds, in the share of positives."""

    code = "changed_over_time"
    section = "groups"

    level: Level
    kind: BreakKind
    model: Name
    by: Quoted
    metric: MetricName
    label: MetricClass
    value: Value  # in the stretch
    against: Value  # in the other periods
    period: Name  # the stretch's first
    until: Name  # and its last


class UnequalErrors(Finding):
    """Recall or FPR differs between two slices by more than chance."""

    code = "unequal_errors"
    level = Level.WARNING
    section = "groups"

    model: Name
    by: Quoted
    metric: MetricName
    group: Quoted  # the slice with more errors
    other_group: Quoted
    value: Value  # in `group`
    against: Value  # in `other_group`


class WeakSlice(Finding):
    """A model is worse on a slice than overall, by more than chance."""

    code = "weak_slice"
    level = Level.WARNING
    section = "groups"

    model: Name
    by: Quoted
    group: Quoted
    metric: MetricName
    label: MetricClass
    value: Value
    overall: Value
    rows: Count  # of the slice
    p: PValue  # with Holm's correction


class WeakClass(Finding):
    """The leader's F1 on one class is well under its average."""

    code = "weak_class"
    level = Level.NOTE
    section = "classes"

    model: Name
    label: ClassName
    value: Value
    overall: Value  # macro F1
    precision: ValueOrUndefined
    recall: ValueOrUndefined


class WeakSpotFound(Finding):
    """The search found rows on which a model fails more."""

    code = "weak_spot"
    level = Level.WARNING
    section = "mistakes"

    model: Name
    spot: Spot


class MetricsDisagree(Finding):
    """Another headline metric has another leader. With the kind `cross`, the two models' curves cross."""

    code = "metrics_disagree"
    section = "comparison"

    level: Level
    kind: Literal["plain", "cross"]
    model: Name  # the leader on the primary metric
    metric: MetricName
    label: MetricClass
    value: Value
    against: Value  # the other model's value of the primary metric
    other: Name  # the leader on the other metric
    other_metric: OtherMetricName
    other_value: Value
    other_against: Value  # the first model's value of the other metric


class Imbalanced(Finding):
    """One class is so common that always answering it has a high accuracy."""

    code = "imbalanced"
    section = "classes"

    level: Level
    label: ClassName
    share: Share


class OneClass(Finding):
    """Every example is of the same class."""

    code = "one_class"
    level = Level.WARNING
    section = "classes"
    doubts_input = True

    label: ClassName


class WorseOnRareClasses(Finding):
    """A model's accuracy is well above its balanced accuracy."""

    code = "imbalanced"
    level = Level.WARNING
    section = "classes"

    model: Name
    value: Value  # its accuracy
    against: Value  # its balanced accuracy
    label: ClassName  # the commonest class
    share: Share
    kind: str = "rare"


class UndefinedMetric(Finding):
    """A metric has no value for some classes.

    Averages count them as 0 with the kind `zero`, and leave them out with `skipped`. The kind `one_sided` is for
    ROC AUC, where a class has only positives or only negatives.
    """

    code = "undefined_metric"
    section = "classes"

    level: Level
    kind: Literal["zero", "skipped", "one_sided"]
    model: Name
    metric: MetricName
    classes: ClassNames
    count: Count


class UndefinedInGroups(Finding):
    """Metrics have no value in some folds, data sets or seeds."""

    code = "undefined_metric"
    level = Level.NOTE
    section = "groups"

    metrics: MetricNames
    count: Count  # of the groups
    by: Quoted
    groups: QuotedList
    kind: str = "groups"


class Miscalibrated(Finding):
    """A model's calibration error is more than chance would give."""

    code = "miscalibrated"
    level = Level.NOTE
    section = "calibration"

    model: Name
    value: Value  # its ECE


class WrongRiskLevel(Finding):
    """A model's mean probability is far from the share of positives."""

    code = "miscalibrated"
    level = Level.NOTE
    section = "calibration"

    model: Name
    claimed: Risk
    observed: Risk
    kind: str = "level"


PictureFault = Literal["missing", "remote", "outside", "huge", "damaged"]


class NoPicture(Finding):
    """Some pictures cannot be shown. The kind says why."""

    code = "no_picture"
    level = Level.WARNING
    section = "mistakes"
    doubts_input = True

    kind: PictureFault
    count: Count
    row: Name  # the number of the first row with this fault
