"""What is decided about a model's scores, and what that decision starts from."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.dataset.classes.find import Classes
from reportgen.findings.finding import Finding
from reportgen.options.reading import Thresholds
from reportgen.tasks import Task


@dataclass(frozen=True, kw_only=True)
class ScoringContext:
    """What has been settled, or given, for all models before their scores are interpreted."""

    task: Task
    classes: Classes
    positive: str | None
    thresholds: Thresholds
    score_of: str | None  # the option, as it was given

    @property
    def is_against_rest(self) -> bool:
        """Tell whether one of several classes is judged against all others."""
        return self.positive is not None and len(self.classes.names) > 2


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """How a model's score columns become the scores of a batch. The kinds are:

    none        it has no scores, or they are not used
    as_given    they stay as they are
    complement  a lone score is the negative class's, and is reversed
    margin      the positive class's score less the negative's is used
    confidence  a lone score is the probability of the predicted class
    """

    kind: Literal["none", "as_given", "complement", "margin", "confidence"]
    classes: tuple[str, ...] = ()  # of the columns
    are_probabilities: bool = False
    scale: float = 1.0  # 100 for percentages
    reversed_from: float = 0.0  # A complement is this less the score: 1 on the scale from 0 to 1, else 0.
    predicts_by: Literal["threshold", "argmax"] | None = None  # None keeps the predictions as they were given
    threshold: float | None = None
    notes: tuple[Finding, ...] = ()
    prediction_note: Finding | None = None  # how the predictions were made

    @property
    def has_scores(self) -> bool:
        """Tell whether the model has scores that are used."""
        return self.kind != "none"

    def with_note(self, note: Finding) -> "Scoring":
        """Return this with one more assumption."""
        return replace(self, notes=(*self.notes, note))
