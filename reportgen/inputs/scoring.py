"""What each model's scores mean, and how they become predictions. Decided once per model."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.errors import listed, quoted
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.classes import Classes, Entrant
from reportgen.inputs.positive import PREDICTED, named_class
from reportgen.inputs.spelling import Spelling
from reportgen.options import Options
from reportgen.results.records import Finding


@dataclass(frozen=True)
class Scoring:
    """How a model's score lines are turned into those of a batch.

    lines: kept as they are. turned: the other class's. margin: the positive's less the other's.
    confidence: in the predicted class.
    """

    form: Literal["none", "lines", "turned", "margin", "confidence"] = "none"
    read: tuple[str, ...] = ()  # the names of the lines as the table has them
    classes: tuple[str, ...] = ()  # what those lines are of
    probabilities: bool = False
    predicts_by: Literal["labels", "threshold", "argmax"] | None = "labels"
    threshold: float | None = None
    scale: float = 1.0


def _is_confidence(entrant: Entrant, classes: int) -> bool:
    """No score is under 1/K, and the score does not separate the predicted classes."""
    scores, by_pred = entrant.facts.scores, list(entrant.facts.by_pred.values())
    if scores is None or not by_pred or (entrant.scores and entrant.scores.names):
        return False
    in_range = (scores.low >= 1 / classes - 0.005 and scores.high <= 1) or (
        scores.low >= 100 / classes - 0.5 and 90 <= scores.high <= 100
    )
    return in_range and (
        classes > 2 or (len(by_pred) > 1 and max(own.low for own in by_pred) <= min(own.high for own in by_pred))
    )


def lone_score_of(
    entrant: Entrant, classes: Classes, spelling: Spelling, options: Options, notes: list[Finding]
) -> str | None:
    """The class that a lone score is of, PREDICTED, or None if nothing says."""
    field, scores = entrant.scores, entrant.facts.scores
    assert field is not None and scores is not None
    if options.score_of == PREDICTED:
        if entrant.facts.pred is None or scores.low < 0 or scores.high > 100:
            raise entrant.refusal("--score-of predicted needs predicted labels, and scores from 0 to 1 (or to 100).")
        return PREDICTED
    if options.score_of:
        return named_class(options.score_of, "--score-of", classes, spelling)
    if field.form == "score" and field.names:
        if classes.spelt(field.names[0]) not in classes.names:
            raise entrant.refusal(
                f"which of the classes {listed(classes.names)} is column "
                f"{quoted(field.columns[0])} for? Give --score-of."
            )
        return classes.spelt(field.names[0])
    if _is_confidence(entrant, max(2, len(classes.names))):
        notes.append(assumed("confidence", ["--score-of", PREDICTED], models=[entrant.name]))
        return PREDICTED
    return None


def _with_threshold(scoring: Scoring, entrant: Entrant, options: Options, notes: list[Finding]) -> Scoring:
    scores, models = entrant.facts.scores, [entrant.name]
    assert scores is not None
    if options.threshold is not None:
        notes += [assumed("threshold_overrides", models=models, threshold=options.threshold)] * (
            entrant.facts.pred is not None
        )
        return replace(scoring, predicts_by="threshold", threshold=options.threshold)
    if entrant.facts.pred is not None:
        return scoring
    if len(scoring.classes) > 1 and scoring.predicts_by == "argmax":
        notes.append(assumed("argmax", models=models))
        is_pair = len(scoring.classes) == 2
        return replace(scoring, threshold=(0.5 if scoring.probabilities else 0.0) if is_pair else None)
    threshold = 0.5 if scores.within_unit else 0.0 if scores.low < 0 < scores.high else None
    if threshold is None:
        notes.append(assumed("no_threshold", models=models))
        return replace(scoring, predicts_by=None)
    notes.append(assumed("threshold", ["--threshold", f"{threshold:g}"], models=models, threshold=threshold))
    return replace(scoring, predicts_by="threshold", threshold=threshold)


def _of_lone(
    entrant: Entrant, of: str | None, classes: Classes, positive: str | None, options: Options, notes: list[Finding]
) -> Scoring:
    field, scores, models = entrant.scores, entrant.facts.scores, [entrant.name]
    assert field is not None and scores is not None
    read, is_collapsed = field.names or ("",), len(classes.names) > 2
    if of == PREDICTED and not (positive and is_collapsed):
        scoring = Scoring(
            "confidence", read, (positive,) if positive else (), True, scale=100.0 if scores.high > 1 else 1.0
        )
        return _with_threshold(scoring, entrant, options, notes) if positive else scoring
    if positive is None or (is_collapsed and of not in (None, positive)):
        if entrant.facts.pred is not None and field.why != "given" and not options.score_of:
            notes.append(assumed("score_unused", ["--score", ""], models=models, column=field.columns[0]))
            return Scoring()
        if len(classes.names) > 20 and entrant.facts.pred is None:
            raise entrant.refusal(
                f"the truth has {len(classes.names):,} different values beside one score. That looks like "
                "regression data, or ids: check --truth."
            )
        raise entrant.refusal(
            f"one score cannot rank the classes {listed(classes.names)}. Give a score for each (--class-scores), "
            "or --score-of predicted, or judge one against the rest with --task binary --positive CLASS."
        )
    if (
        of is None
        and scores.within_unit
        and scores.low >= 0.5
        and list(map(classes.spelt, entrant.facts.by_pred)) not in ([], [positive])
        and len(entrant.facts.by_pred) == 1
    ):
        raise entrant.refusal(
            f"every row is predicted negative with a score of 0.5 or more. Give --score-of predicted if that is the "
            f"confidence in the prediction, else --score-of {quoted(positive)}."
        )
    if len(ranges := list(entrant.facts.by_pred.values())) == 2 and min(own.rows for own in ranges) >= 10:
        shared = min(own.high for own in ranges) - max(own.low for own in ranges)
        if shared > 0.6 * (scores.high - scores.low) and field.why != "given":
            notes.append(assumed("score_unrelated", risky=True, models=models, column=field.columns[0]))
    if of not in (None, positive):
        notes.append(assumed("turned", models=models, label=of, positive=positive))
    scoring = Scoring("lines" if of in (None, positive) else "turned", read, (positive,), scores.within_unit)
    return _with_threshold(scoring, entrant, options, notes)


def settle_scoring(
    entrant: Entrant,
    of: str | None,
    classes: Classes,
    task: str,
    positive: str | None,
    options: Options,
    notes: list[Finding],
) -> Scoring:
    facts = entrant.facts
    if options.threshold is not None and facts.scores is not None and task == "multiclass":
        raise entrant.refusal(
            "--threshold cuts one class's score. Add --task binary --positive CLASS, or leave it out."
        )
    if facts.scores is None:
        return Scoring()
    if entrant.name not in classes.scored:
        return _of_lone(entrant, of, classes, positive, options, notes)
    scored = tuple(classes.scored[entrant.name])
    if task == "multilabel":
        return _with_threshold(
            Scoring("lines", entrant.score_names, scored, facts.scores.within_unit), entrant, options, notes
        )
    if (
        facts.pred is None
        and not facts.sums_to_one
        and not {classes.spelt(label) for label in facts.truth} <= set(scored)
    ):
        raise entrant.refusal(
            f"only {listed(scored)} have a score, so no prediction can be made. Give each class one, or --pred."
        )
    if positive is not None and positive not in scored:
        raise entrant.refusal(
            f"there is no score for the positive class {quoted(positive)}, only for {listed(scored)}."
        )
    is_margin = positive is not None and len(scored) == 2 and not facts.sums_to_one
    notes += [assumed("margin", models=[entrant.name], positive=positive)] * is_margin
    scoring = Scoring("margin" if is_margin else "lines", entrant.score_names, scored, facts.sums_to_one, "argmax")
    scoring = _with_threshold(scoring, entrant, options, notes)
    return replace(scoring, predicts_by="labels") if facts.pred is not None and options.threshold is None else scoring
