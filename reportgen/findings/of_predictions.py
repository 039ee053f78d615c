"""What was assumed about scores, and how they became predictions."""

from typing import Literal

from reportgen.findings.arguments import ClassNames, Count, Models, Name, Quoted, Threshold
from reportgen.findings.finding import Assumption, Finding, Level


class ByPosition(Assumption):
    """Score columns without class names were matched to the classes in order."""

    level: Level
    models: Models
    classes: ClassNames
    count: Count
    kind: str = "by_position"


class ByMeaning(Assumption):
    """The score columns 0 and 1 were matched to a negative and a positive word."""

    classes: ClassNames
    kind: str = "by_meaning"


class Unscored(Assumption):
    """Some classes have no score."""

    level = Level.WARNING

    models: Models
    classes: ClassNames
    kind: str = "unscored"


class Confidence(Assumption):
    """A lone score was taken as the confidence in the prediction."""

    models: Models
    kind: str = "confidence"

    @property
    def pin(self) -> list[str]:
        return ["--score-of", "predicted"]


class ScoreTurned(Assumption):
    """A score of the negative class was reversed."""

    models: Models
    label: Quoted
    positive: Quoted
    kind: str = "turned"


class Margin(Assumption):
    """The difference of two class scores was used as the positive class's."""

    models: Models
    positive: Quoted
    kind: str = "margin"


class ScoreUnused(Assumption):
    """A lone score beside several classes was left out."""

    models: Models
    column: Quoted
    kind: str = "score_unused"

    @property
    def pin(self) -> list[str]:
        return ["--score", ""]


class ScoreUnrelated(Assumption):
    """The predictions do not follow the column that was taken as their score."""

    level = Level.WARNING

    models: Models
    column: Quoted
    kind: str = "score_unrelated"


class DefaultThreshold(Assumption):
    """The predictions were cut from the scores at the natural threshold."""

    models: Models
    threshold: Threshold
    kind: str = "threshold"

    @property
    def pin(self) -> list[str]:
        return ["--threshold", f"{self.threshold:g}"]


class ThresholdOverrides(Assumption):
    """Given predictions were replaced by a cut of the scores."""

    models: Models
    threshold: Threshold
    kind: str = "threshold_overrides"


class Argmax(Assumption):
    """The prediction is the class with the highest score."""

    models: Models
    kind: str = "argmax"


class NoThreshold(Assumption):
    """The scores have no natural threshold, so there are no predictions."""

    models: Models
    kind: str = "no_threshold"


class Tuned(Assumption):
    """A threshold was chosen on a split. The kind says by what."""

    kind: Literal["tuned_f1", "tuned_cost", "tuned_target"]
    rule: Name
    model: Name
    group: Quoted
    threshold: Threshold


class SafeThreshold(Assumption):
    """The threshold that would meet the target with confidence."""

    model: Name
    group: Quoted
    threshold: Threshold
    kind: str = "safe"


class NoSafeThreshold(Assumption):
    """The split is too small for any threshold to meet the target with confidence."""

    model: Name
    group: Quoted
    kind: str = "no_safe"


class ScoresNotProbabilities(Finding):
    """Class scores are logits or margins, or do not add up to 1."""

    code = "scores_not_probabilities"
    section = "curves"
    doubts_input = True

    level: Level
    kind: Literal[
        "rivals",  # logits of classes that compete, which changes each class's curves
        "logits",  # other logits
        "shares",  # none is negative
        "margins",  # an estimator's `decision_function`
    ]
    models: Models
