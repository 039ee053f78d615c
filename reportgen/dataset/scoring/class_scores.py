"""A model with a score for each class: whether those are probabilities, and which of them count."""

from reportgen.dataset.profile import Profile
from reportgen.dataset.scoring.records import Scoring, ScoringContext
from reportgen.findings.finding import Level
from reportgen.findings.of_predictions import Margin, ScoresNotProbabilities
from reportgen.words.messages import listed, message, quoted


def interpret_class_scores(profile: Profile, context: ScoringContext) -> Scoring:
    """Say what the scores of a model that has one for each class mean."""
    assert profile.scores is not None
    scored = tuple(context.classes.scored[profile.model.name])
    if context.task.has_label_sets:
        scoring = Scoring(kind="as_given", classes=scored, are_probabilities=profile.scores.within_unit)
        return _noting_if_not_probabilities(scoring, profile, are_rivals=False)

    covers_truth = set(map(context.classes.of, profile.truth)).issubset(scored)
    if profile.pred is None and not profile.sums_to_one and not covers_truth:
        raise profile.error(message("dataset.too_few_scores_to_predict", classes=listed(scored)))
    positive = context.positive
    if positive is not None and positive not in scored:
        raise profile.error(message("dataset.positive_has_no_score", positive=quoted(positive), classes=listed(scored)))

    if positive is not None and len(scored) == 2 and not profile.sums_to_one:
        note = Margin(models=[profile.model.name], positive=positive)
        scoring = Scoring(kind="margin", classes=scored, notes=(note,))
    else:
        scoring = Scoring(kind="as_given", classes=scored, are_probabilities=profile.sums_to_one)
    if not covers_truth:
        return scoring
    return _noting_if_not_probabilities(scoring, profile, are_rivals=scoring.kind != "margin")


def _noting_if_not_probabilities(scoring: Scoring, profile: Profile, are_rivals: bool) -> Scoring:
    """Point out class scores that are no probabilities. Where rival classes have raw logits, their curves suffer."""
    assert profile.scores is not None
    if scoring.are_probabilities:
        return scoring
    models = [profile.model.name]
    if profile.model.scores and profile.model.scores.are_margins:
        note = ScoresNotProbabilities(level=Level.NOTE, kind="margins", models=models)
    elif profile.scores.low >= 0:
        note = ScoresNotProbabilities(level=Level.NOTE, kind="shares", models=models)
    elif are_rivals:
        note = ScoresNotProbabilities(level=Level.WARNING, kind="rivals", models=models)
    else:
        note = ScoresNotProbabilities(level=Level.NOTE, kind="logits", models=models)
    return scoring.with_note(note)
