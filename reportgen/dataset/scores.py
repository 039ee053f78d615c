"""What each model's scores mean, and how they become predictions."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.dataset.classes import Classes
from reportgen.dataset.profile import Profile
from reportgen.findings import of_predictions
from reportgen.findings.finding import Finding, Level, warning_if
from reportgen.options.inputs import InputOptions
from reportgen.words.messages import listed, option, quoted, tr

PREDICTED = "predicted"


@dataclass(frozen=True)
class Scoring:
    """How a model's score columns become the scores of a batch.

    as_given: unchanged. complement: they are the negative class's. margin: the positive's less the negative's.
    confidence: in the predicted class.
    """

    kind: Literal["none", "as_given", "complement", "margin", "confidence"] = "none"
    classes: tuple[str, ...] = ()  # of the columns
    probabilities: bool = False
    predicts_by: Literal["threshold", "argmax"] | None = None  # None keeps the predictions as they were given
    threshold: float | None = None
    scale: float = 1.0  # 100 for percentages
    notes: tuple[Finding, ...] = ()
    prediction_note: Finding | None = None  # how the predictions were made

    def with_note(self, finding: Finding) -> "Scoring":
        """Return this with one more assumption."""
        return replace(self, notes=(*self.notes, finding))


def _is_confidence(profile: Profile, classes: int) -> bool:
    """Tell whether no score is under 1/K, and the score does not separate the predicted classes."""
    scores, by_pred = profile.scores, list(profile.by_pred.values())
    if scores is None or not by_pred:
        return False
    is_share = scores.low >= 1 / classes - 0.005 and scores.high <= 1
    is_percentage = scores.low >= 100 / classes - 0.5 and 90 <= scores.high <= 100
    overlap = len(by_pred) > 1 and max(stats.low for stats in by_pred) <= min(stats.high for stats in by_pred)
    return (is_share or is_percentage) and (classes > 2 or overlap)


def is_numbered_from_one(classes: Classes) -> bool:
    """Tell whether the classes are 1 and 2, of which tools score the second as often as the first."""
    return set(classes.names) == {classes.of(classes.spelling.name(number)) for number in "12"}


def rises_with(profile: Profile, classes: Classes) -> str | None:
    """Find the predicted class that has the higher scores."""
    means = {classes.of(label): float(stats.sums[0]) / stats.rows for label, stats in profile.by_pred.items()}
    return max(means, key=means.__getitem__) if len(set(means.values())) == 2 == len(means) else None


def _overlap(profile: Profile) -> float | None:
    """Return the share of the scores' range in which both predictions occur; 0 or less if they are a cut of it."""
    sides, scores = list(profile.by_pred.values()), profile.scores
    if len(sides) != 2 or scores is None or scores.high == scores.low:
        return None
    return (min(side.high for side in sides) - max(side.low for side in sides)) / (scores.high - scores.low)


def lone_score_of(profile: Profile, classes: Classes, given: str | None) -> str | None:
    """Return the class that a lone score is for, PREDICTED, or None if nothing says."""
    field, scores = profile.model.scores, profile.scores
    assert field is not None and scores is not None
    if given == PREDICTED and (profile.pred is None or scores.low < 0 or scores.high > 100):
        problem = tr("needs predicted labels, and scores from 0 to 1 (or to 100).")
        raise profile.error(f"{option('score_of', PREDICTED)} {problem}")
    if given:
        return PREDICTED if given == PREDICTED else classes.named(given, "score_of")
    if field.is_confidence:
        return PREDICTED
    if field.kind == "score" and field.classes:
        if classes.of(field.classes[0]) not in classes.names:
            problem = tr(
                "which of the classes {classes} is column {column} for?",
                classes=listed(classes.names),
                column=quoted(field.column),
            )
            raise profile.error(tr("{problem} Give {option:score_of}.", problem=problem))
        return classes.of(field.classes[0])
    return PREDICTED if _is_confidence(profile, max(2, len(classes.names))) else None


def _with_predictions(scoring: Scoring, profile: Profile, threshold: float | None, by_argmax: bool = False) -> Scoring:
    """Decide where the predictions come from: --threshold, the given labels, the highest score, or a natural cut."""
    scores, models = profile.scores, [profile.model.name]
    assert scores is not None
    if threshold is not None:
        if profile.pred is not None:
            scoring = replace(
                scoring, prediction_note=of_predictions.ThresholdOverrides(models=models, threshold=threshold)
            )
        return replace(scoring, predicts_by="threshold", threshold=threshold)
    if profile.pred is not None:
        return scoring
    if by_argmax:
        if len(scoring.classes) == 2:
            threshold = 0.5 if scoring.probabilities else 0.0
        return replace(
            scoring, predicts_by="argmax", threshold=threshold, prediction_note=of_predictions.Argmax(models=models)
        )
    if not (scores.within_unit or scores.low < 0 < scores.high):
        return replace(scoring, prediction_note=of_predictions.NoThreshold(models=models))
    threshold = 0.5 if scores.within_unit else 0.0
    cut = of_predictions.DefaultThreshold(models=models, threshold=threshold)
    return replace(scoring, predicts_by="threshold", threshold=threshold, prediction_note=cut)


def _unusable_score(profile: Profile, classes: Classes, options: InputOptions) -> Scoring:
    """Leave out, or refuse, one score beside several classes."""
    field = profile.model.scores
    assert field is not None
    if profile.pred is not None and field.found_by != "given" and not options.columns.score_of:
        return Scoring(
            notes=(of_predictions.ScoreUnused(models=[profile.model.name], column=field.column),),
        )
    if len(classes.names) > 20 and profile.pred is None:
        raise profile.error(
            tr(
                "the truth has {count:,} different values beside one score. That looks like regression data, or "
                "ids: check {option:truth}.",
                count=len(classes.names),
            ),
        )
    raise profile.error(
        tr(
            "one score cannot rank the classes {classes}. Give a score for each ({option:class_scores}), or "
            "{flag}, or judge one against the rest with {option:task=binary} {option:positive} CLASS.",
            classes=listed(classes.names),
            flag=option("score_of", PREDICTED),
        ),
    )


def lone_scoring(
    profile: Profile, of: str | None, classes: Classes, positive: str | None, options: InputOptions
) -> Scoring:
    """Interpret a model's only score. `of` is what `lone_score_of` says."""
    field, scores, models = profile.model.scores, profile.scores, [profile.model.name]
    assert field is not None and scores is not None
    is_against_rest = positive is not None and len(classes.names) > 2
    if of == PREDICTED and not is_against_rest:
        scoring = Scoring("confidence", (positive,) if positive else (), True, scale=100.0 if scores.high > 1 else 1.0)
        if not (options.columns.score_of or field.is_confidence):
            scoring = scoring.with_note(of_predictions.Confidence(models=models))
        return _with_predictions(scoring, profile, options.reading.thresholds.of(profile.model.name))
    if positive is None or (is_against_rest and of not in (None, positive)):
        return _unusable_score(profile, classes, options)
    predicted = list(map(classes.of, profile.by_pred))
    if of is None and scores.within_unit and scores.low >= 0.5 and len(predicted) == 1 and predicted != [positive]:
        raise profile.error(
            tr(
                "every row is predicted negative with a score of 0.5 or more. Give {flag} if that is the "
                "confidence in the prediction, else {option:score_of} {positive}.",
                flag=option("score_of", PREDICTED),
                positive=quoted(positive),
            ),
        )
    overlap, fewest = _overlap(profile), min((side.rows for side in profile.by_pred.values()), default=0)
    if of is None and overlap is not None and not is_against_rest:
        is_cut = overlap < 0 and fewest >= 3
        of = rises_with(profile, classes) if is_cut or is_numbered_from_one(classes) else None
    scoring = Scoring("as_given" if of in (None, positive) else "complement", (positive,), scores.within_unit)
    if overlap is not None and overlap > 0.6 and fewest >= 10 and field.found_by != "given":
        scoring = scoring.with_note(of_predictions.ScoreUnrelated(models=models, column=field.column))
    if of is not None and of != positive:
        scoring = scoring.with_note(of_predictions.ScoreTurned(models=models, label=of, positive=positive))
    return _with_predictions(scoring, profile, options.reading.thresholds.of(profile.model.name))


def _with_doubt(scoring: Scoring, profile: Profile, changes_curves: bool) -> Scoring:
    """Point out class scores that are no probabilities. Where rival classes have raw logits, their curves suffer."""
    assert profile.scores is not None
    if scoring.probabilities:
        return scoring
    if profile.scores.low >= 0:
        return scoring.with_note(
            of_predictions.ScoresNotProbabilities(level=Level.NOTE, kind="shares", models=[profile.model.name])
        )
    level = warning_if(changes_curves)
    return scoring.with_note(
        of_predictions.ScoresNotProbabilities(
            level=level, kind="rivals" if changes_curves else "logits", models=[profile.model.name]
        )
    )


def class_scoring(
    profile: Profile, classes: Classes, task: str, positive: str | None, options: InputOptions
) -> Scoring:
    """Interpret a model that has a score for each class."""
    scored = tuple(classes.scored[profile.model.name])
    assert profile.scores is not None
    if task == "multilabel":
        scoring = Scoring("as_given", scored, profile.scores.within_unit)
        return _with_predictions(
            _with_doubt(scoring, profile, False),
            profile,
            options.reading.thresholds.of(profile.model.name),
        )
    if profile.pred is None and not profile.sums_to_one and not set(map(classes.of, profile.truth)) <= set(scored):
        problem = tr("only {scored} have a score, so no prediction can be made.", scored=listed(scored))
        raise profile.error(tr("{problem} Give each class one, or {option:pred}.", problem=problem))
    if positive is not None and positive not in scored:
        raise profile.error(
            tr(
                "there is no score for the positive class {positive}, only for {scored}.",
                positive=quoted(positive),
                scored=listed(scored),
            ),
        )
    scoring = Scoring("as_given", scored, profile.sums_to_one)
    if positive is not None and len(scored) == 2 and not profile.sums_to_one:
        scoring = Scoring("margin", scored).with_note(
            of_predictions.Margin(models=[profile.model.name], positive=positive)
        )
    if set(map(classes.of, profile.truth)) <= set(scored):
        scoring = _with_doubt(scoring, profile, scoring.kind != "margin")
    return _with_predictions(scoring, profile, options.reading.thresholds.of(profile.model.name), by_argmax=True)
