"""Settles each model's `Scoring`: first what its scores mean, then where its predictions come from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reportgen.dataset.profile import Profile
from reportgen.dataset.scoring.class_scores import interpret_class_scores
from reportgen.dataset.scoring.lone_score import LoneScores, interpret_lone_score
from reportgen.dataset.scoring.natural_cut import EVEN_MARGIN, EVEN_PROBABILITY, natural_threshold
from reportgen.dataset.scoring.records import Scoring, ScoringContext
from reportgen.errors import InputError
from reportgen.findings.of_predictions import Argmax, DefaultThreshold, NoThreshold, ThresholdOverrides
from reportgen.options.reading import Thresholds
from reportgen.words.messages import message, quoted, suggestion


def decide_scorings(
    profiles: Sequence[Profile], lone_scores: LoneScores, context: ScoringContext
) -> dict[str, Scoring]:
    """Return each model's scoring, by its name."""
    scorings = {profile.model.name: _scoring(profile, lone_scores, context) for profile in profiles}
    _check_thresholds_are_used(context, scorings)
    return scorings


def _scoring(profile: Profile, lone_scores: LoneScores, context: ScoringContext) -> Scoring:
    """Interpret one model's scores. Its predictions come from --threshold, else its own labels, else its scores."""
    name = profile.model.name
    if context.task.has_spans:
        return _of_spans(profile, context)
    if profile.scores is None:
        return Scoring(kind="none")
    if context.task.has_rival_scores and _any_given(context.thresholds):
        raise profile.error(message("dataset.threshold_in_multiclass"))

    is_lone = name in lone_scores
    if is_lone:
        scoring = interpret_lone_score(profile, lone_scores[name], context)
    else:
        scoring = interpret_class_scores(profile, context)
    if not scoring.has_scores:
        return scoring

    threshold = context.thresholds.of(name)
    if threshold is not None:
        return _at_given_threshold(scoring, profile, threshold)
    if profile.pred is not None:
        return scoring
    if is_lone or context.task.has_label_sets:
        return _at_natural_threshold(scoring, profile)
    return _by_highest_score(scoring, profile)


def _of_spans(profile: Profile, context: ScoringContext) -> Scoring:
    """Use the scores of a model's spans, if they have any. Without --threshold, every span counts."""
    name = profile.model.name
    spans = profile.span_scores
    if spans is None or not spans.scored:
        return Scoring(kind="none")
    if spans.unscored:
        raise profile.error(message("entities.partly_scored", model=quoted(name), count=spans.unscored))
    return Scoring(kind="as_given", classes=tuple(context.classes.names), threshold=context.thresholds.of(name))


def _at_given_threshold(scoring: Scoring, profile: Profile, threshold: float) -> Scoring:
    """Cut the scores at the threshold, even if the model has predictions of its own."""
    note = None
    if profile.pred is not None:
        note = ThresholdOverrides(models=[profile.model.name], threshold=threshold)
    return replace(scoring, predicts_by="threshold", threshold=threshold, prediction_note=note)


def _at_natural_threshold(scoring: Scoring, profile: Profile) -> Scoring:
    """Cut the scores where both classes are as likely. If that is unknown, they give no predictions."""
    threshold = natural_threshold(profile)
    if threshold is None:
        return replace(scoring, prediction_note=NoThreshold(models=[profile.model.name]))
    note = DefaultThreshold(models=[profile.model.name], threshold=threshold)
    return replace(scoring, predicts_by="threshold", threshold=threshold, prediction_note=note)


def _by_highest_score(scoring: Scoring, profile: Profile) -> Scoring:
    """Predict the class with the highest score. Between two classes, that amounts to a threshold."""
    threshold = None
    if len(scoring.classes) == 2:
        threshold = EVEN_PROBABILITY if scoring.are_probabilities else EVEN_MARGIN
    note = Argmax(models=[profile.model.name])
    return replace(scoring, predicts_by="argmax", threshold=threshold, prediction_note=note)


def _any_given(thresholds: Thresholds) -> bool:
    return bool(thresholds.by_model) or thresholds.for_others is not None


def _check_thresholds_are_used(context: ScoringContext, scorings: Mapping[str, Scoring]) -> None:
    """Refuse a threshold that has no scores to cut."""
    thresholds = context.thresholds
    with_scores = [name for name, scoring in scorings.items() if scoring.has_scores]
    for name in thresholds.by_model:
        if name not in with_scores:
            choices = suggestion(name, with_scores)
            raise InputError(message("dataset.threshold_of_unknown_model", model=quoted(name), choices=choices))
    if _any_given(thresholds) and not with_scores:
        sentence = "entities.threshold_without_scores" if context.task.has_spans else "dataset.threshold_without_scores"
        raise InputError(message(sentence))
