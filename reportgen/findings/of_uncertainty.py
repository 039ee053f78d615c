"""Findings on how far the intervals and the numbers can be trusted."""

from typing import Literal

from reportgen.findings.arguments import ClassNames, Count, Models, Name, TinyNumber
from reportgen.findings.finding import Finding, Level


class SmallClasses(Finding):
    """Some classes have few examples."""

    code = "small_sample"
    level = Level.WARNING
    section = "classes"

    rows: Count  # of the smallest class
    classes: ClassNames
    count: Count
    kind: str = "classes"


class FewClusters(Finding):
    """The rows come in only a few clusters."""

    code = "small_sample"
    level = Level.WARNING
    section = "classes"

    clusters: Count
    kind: str = "clusters"


class UnevenWeights(Finding):
    """Uneven weights leave `count` examples as informative as `rows`."""

    code = "small_sample"
    level = Level.WARNING
    section = "classes"

    rows: Count
    count: Count
    kind: str = "weights"


class FewErrors(Finding):
    """A model makes hardly any errors."""

    code = "small_sample"
    level = Level.NOTE
    section = "classes"

    model: Name
    errors: Count
    kind: str = "errors"


class NearPerfect(Finding):
    """AP is so near 1 that a difference rests on a few examples."""

    code = "near_perfect"
    section = "comparison"

    level: Level
    models: Models


class CertainProbabilities(Finding):
    """Some probabilities are exactly 0 or 1, so the log loss cannot be bounded."""

    code = "certain_probabilities"
    section = "calibration"
    is_summarised = False

    level: Level
    models: Models


class FewSeeds(Finding):
    """The seeds are so few that they can agree by chance."""

    code = "few_seeds"
    section = "groups"

    level: Level
    count: Count  # of the model that has the fewest


class ScoresBinned(Finding):
    """A stream's scores went into bins, which moves ROC AUC, or else AP, by at most `bound`."""

    code = "approximate"
    level = Level.NOTE

    kind: Literal["overall", "groups", "ap_overall", "ap_groups"]
    bound: TinyNumber
