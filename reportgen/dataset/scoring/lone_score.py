"""A model with only one score a row: is it for the positive class, the negative one, or the predicted one?

`find_lone_scores` says what is known before the positive class is chosen, and `interpret_lone_score` does the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.dataset.classes.find import Classes
from reportgen.dataset.profile import Profile
from reportgen.dataset.scoring.natural_cut import is_on_unit_scale
from reportgen.dataset.scoring.records import Scoring, ScoringContext
from reportgen.findings.of_predictions import Confidence, ScoreTurned, ScoreUnrelated, ScoreUnused
from reportgen.tasks import Task
from reportgen.words.messages import joined, listed, message, quoted

PREDICTED = "predicted"

# For each model with a lone score: the class that it is for, PREDICTED, or None if nothing says.
LoneScores = Mapping[str, str | None]

# A confidence is at least 1/K but for rounding. As percentages, the highest is near 100.
_ROUNDING_OF_SHARE = 0.005
_ROUNDING_OF_PERCENTAGE = 0.5
_LEAST_TOP_PERCENTAGE = 90

# How many rows each prediction needs to show that it is a cut of the score, or that it has nothing to do with it.
_ROWS_TO_SHOW_CUT = 3
_ROWS_TO_SHOW_UNRELATED = 10
_UNRELATED_OVERLAP = 0.6

_MOST_PLAUSIBLE_CLASSES = 20  # beside a lone score and no predictions


def find_lone_scores(profiles: Sequence[Profile], classes: Classes, task: Task, given: str | None) -> LoneScores:
    """Say, for each model that has only one score, what that score is for. `given` is --score-of."""
    lone = [profile for profile in profiles if profile.scores and profile.model.name not in classes.scored]
    if lone and task.has_label_sets:
        raise lone[0].error(message("dataset.lone_score_in_multilabel"))
    return {profile.model.name: _scored_class(profile, classes, given) for profile in lone}


def _scored_class(profile: Profile, classes: Classes, given: str | None) -> str | None:
    """Tell what a lone score is for: by the option, else by its column's name, else by its values."""
    field = profile.model.scores
    scores = profile.scores
    assert field is not None and scores is not None
    if given == PREDICTED:
        if profile.pred is None or scores.low < 0 or scores.high > 100:
            raise profile.error(message("dataset.cannot_be_confidence"))
        return PREDICTED
    if given:
        return classes.named(given, "score_of")
    if field.is_confidence:
        return PREDICTED
    if field.kind == "score" and field.classes:
        named = classes.of(field.classes[0])
        if named not in classes.names:
            column = quoted(field.column)
            raise profile.error(message("dataset.column_of_no_class", classes=listed(classes.names), column=column))
        return named
    return PREDICTED if _looks_like_confidence(profile, max(2, len(classes.names))) else None


def _looks_like_confidence(profile: Profile, class_count: int) -> bool:
    """Tell whether no score is under 1/K, and the score does not separate the predicted classes."""
    scores = profile.scores
    by_pred = list(profile.scores_by_pred.values())
    if scores is None or not by_pred:
        return False
    is_share = scores.low >= 1 / class_count - _ROUNDING_OF_SHARE and scores.high <= 1
    is_percentage = (
        scores.low >= 100 / class_count - _ROUNDING_OF_PERCENTAGE and _LEAST_TOP_PERCENTAGE <= scores.high <= 100
    )
    if not is_share and not is_percentage:
        return False
    if class_count > 2:
        return True
    return len(by_pred) > 1 and max(stats.low for stats in by_pred) <= min(stats.high for stats in by_pred)


def is_numbered_from_one(classes: Classes) -> bool:
    """Tell whether the classes are 1 and 2, of which tools score the second as often as the first."""
    return set(classes.names) == {classes.of_text("1"), classes.of_text("2")}


def class_of_higher_scores(profile: Profile, classes: Classes) -> str | None:
    """Find which of two predicted classes has the higher mean score, if one has."""
    means = {classes.of(label): float(stats.sums[0]) / stats.rows for label, stats in profile.scores_by_pred.items()}
    if len(means) != 2 or len(set(means.values())) != 2:
        return None
    return max(means, key=lambda name: means[name])


@dataclass(frozen=True, kw_only=True)
class _Overlap:
    """How far the scores of a model's two predictions overlap."""

    share: float  # of the scores' range, in which both occur; negative if there is a gap between them
    fewest_rows: int  # of the rarer prediction

    @property
    def shows_cut(self) -> bool:
        """Tell whether the predictions are plainly a cut of the score."""
        return self.share < 0 and self.fewest_rows >= _ROWS_TO_SHOW_CUT

    @property
    def shows_unrelated(self) -> bool:
        """Tell whether the predictions plainly do not follow the score."""
        return self.share > _UNRELATED_OVERLAP and self.fewest_rows >= _ROWS_TO_SHOW_UNRELATED


def _overlap(profile: Profile) -> _Overlap | None:
    """Measure the overlap. None unless there are two predictions, and the scores vary."""
    scores = profile.scores
    if len(profile.scores_by_pred) != 2 or scores is None or scores.high == scores.low:
        return None
    first, second = profile.scores_by_pred.values()
    shared_range = min(first.high, second.high) - max(first.low, second.low)
    return _Overlap(share=shared_range / (scores.high - scores.low), fewest_rows=min(first.rows, second.rows))


def interpret_lone_score(profile: Profile, scored_class: str | None, context: ScoringContext) -> Scoring:
    """Say what a model's only score means. `scored_class` is what `find_lone_scores` says of it."""
    if scored_class == PREDICTED and not context.is_against_rest:
        return _as_confidence(profile, context)
    is_of_another_class = scored_class not in (None, context.positive)
    if context.positive is None or (context.is_against_rest and is_of_another_class):
        return _leave_out_or_refuse(profile, context)
    if scored_class is None:
        _refuse_possible_confidence(profile, context)
        scored_class = _class_shown_by_predictions(profile, context)
    return _as_binary_score(profile, scored_class or context.positive, context.positive)


def _as_confidence(profile: Profile, context: ScoringContext) -> Scoring:
    """Take the score as the probability, or the percentage, of the predicted class."""
    assert profile.model.scores is not None and profile.scores is not None
    is_inferred = not context.score_of and not profile.model.scores.is_confidence
    return Scoring(
        kind="confidence",
        classes=(context.positive,) if context.positive else (),
        are_probabilities=True,
        scale=100.0 if profile.scores.high > 1 else 1.0,
        notes=(Confidence(models=[profile.model.name]),) if is_inferred else (),
    )


def _leave_out_or_refuse(profile: Profile, context: ScoringContext) -> Scoring:
    """Deal with one score beside several classes. It is left out if nobody asked for it and predictions remain."""
    field = profile.model.scores
    assert field is not None
    classes = context.classes.names
    is_asked_for = field.found_by == "given" or bool(context.score_of)
    if profile.pred is not None and not is_asked_for:
        return Scoring(kind="none", notes=(ScoreUnused(models=[profile.model.name], column=field.column),))
    if profile.pred is None and len(classes) > _MOST_PLAUSIBLE_CLASSES:
        raise profile.error(message("dataset.looks_like_regression", count=len(classes)))
    problem = message("dataset.one_score_many_classes", classes=listed(classes))
    could_be_confidence = profile.pred is not None and profile.scores is not None and profile.scores.within_unit
    raise profile.error(joined(problem, message("dataset.if_confidence") if could_be_confidence else ""))


def _refuse_possible_confidence(profile: Profile, context: ScoringContext) -> None:
    """Refuse scores from 0.5 to 1 whose rows are all predicted negative. They can be read in two opposite ways."""
    assert profile.scores is not None
    predicted = [context.classes.of(label) for label in profile.scores_by_pred]
    are_all_negative = len(predicted) == 1 and predicted[0] != context.positive
    if are_all_negative and profile.scores.within_unit and profile.scores.low >= 0.5:
        raise profile.error(message("dataset.confidence_or_positive", positive=quoted(context.positive)))


def _class_shown_by_predictions(profile: Profile, context: ScoringContext) -> str | None:
    """Tell from the predictions which class the score is for: if they are a cut of it, or the classes are 1 and 2."""
    overlap = _overlap(profile)
    if overlap is None or context.is_against_rest:
        return None
    if overlap.shows_cut or is_numbered_from_one(context.classes):
        return class_of_higher_scores(profile, context.classes)
    return None


def _as_binary_score(profile: Profile, scored_class: str, positive: str) -> Scoring:
    """Take the score as that of one of two classes, and reverse it if that is the negative one."""
    field = profile.model.scores
    assert field is not None and profile.scores is not None
    models = [profile.model.name]
    scoring = Scoring(
        kind="as_given" if scored_class == positive else "complement",
        classes=(positive,),
        are_probabilities=profile.scores.within_unit,
        reversed_from=1.0 if is_on_unit_scale(profile) else 0.0,
    )
    overlap = _overlap(profile)
    if overlap and overlap.shows_unrelated and field.found_by != "given":
        scoring = scoring.with_note(ScoreUnrelated(models=models, column=field.column))
    if scored_class != positive:
        scoring = scoring.with_note(ScoreTurned(models=models, label=scored_class, positive=positive))
    return scoring
