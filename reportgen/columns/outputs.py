"""Settles the truth and each model's output, from the options and then from the rules."""

from typing import NamedTuple

from reportgen.columns.entities import find_entity_columns
from reportgen.columns.entity_fields import as_entities
from reportgen.columns.label_sets import split_into_sets
from reportgen.columns.labels import given_labels
from reportgen.columns.leftovers import set_other_tasks_aside
from reportgen.columns.model_columns import ONLY_MODEL, Field, FieldsByModel
from reportgen.columns.predictions import find_preds, likely_preds
from reportgen.columns.resemblance import ranks_the_truth
from reportgen.columns.responses import preds_in_prose, with_responses_marked
from reportgen.columns.sample import ColumnSample, locate
from reportgen.columns.score_rules import find_scores
from reportgen.columns.scores import ScoreSearch, given_class_scores, given_scores
from reportgen.columns.truth import check_is_not_regression, find_truth
from reportgen.columns.unnamed_predictions import preds_behind_confidence, preds_by_values
from reportgen.errors import InputError
from reportgen.findings.of_columns import ScoreUnread
from reportgen.options.columns import ColumnOptions
from reportgen.options.inputs import InputOptions
from reportgen.words.messages import listed, message, option, quoted

_MOST_SCORES_SUGGESTED = 3


class Outputs(NamedTuple):
    """The truth, and what the models made of it. There are predictions, or scores, or both."""

    truth: Field
    preds: FieldsByModel
    scores: FieldsByModel


def find_outputs(sample: ColumnSample, options: InputOptions, majority: Field | None = None) -> Outputs:
    """Claim the truth, the predictions and the scores. `majority` stands for a truth that the raters vote on."""
    given = options.columns
    score_names = _distinct_names(given.score)

    # What the options name is claimed first, so that no rule takes it for something else.
    truth = given_labels(sample, given.truth, "truth") if given.truth else majority
    preds = {name: given_labels(sample, name, "pred") for name in _distinct_names(given.pred)}
    score_columns = [locate(sample.table, name, "score") for name in score_names]
    sample.claim(score_columns)

    infers_preds = not given.pred and len(score_names) < 2
    if entity_columns := find_entity_columns(sample, truth, preds, options):
        truth, preds = entity_columns
        infers_preds = False

    truth = _settle_truth(sample, truth, preds, score_columns)
    if infers_preds:
        preds = _preds_by_name(sample, truth, options)

    if entities := as_entities(sample, [truth, *preds.values()], options):
        return _outputs_of_entities(sample, entities, list(preds), given)

    preds = _with_responses_marked(sample, truth, preds, options)
    labels = split_into_sets(sample, [truth, *preds.values()], options)
    scores = _settle_scores(ScoreSearch(sample, labels, models=list(preds)), given)

    if infers_preds and not preds:
        preds = _with_responses_marked(sample, truth, _unnamed_preds(sample, truth, scores, options), options)
    if not scores and not given.score:
        _note_unread_score(sample)
    if not preds and not scores and majority is not None:
        raise sample.table.error(message("raters.no_output"))
    if not preds and not scores:
        raise _no_output_error(sample, truth)

    # Predictions that were found after the scores may hold sets too.
    truth, *pred_fields = split_into_sets(sample, [truth, *preds.values()], options)
    return Outputs(truth=truth, preds=dict(zip(preds, pred_fields, strict=True)), scores=scores)


def _outputs_of_entities(sample: ColumnSample, fields: list[Field], models: list[str], given: ColumnOptions) -> Outputs:
    """Gather the truth, which is the first field, and each model's entities. Their scores can only be in the spans."""
    truth, *preds = fields
    if any(given.score) or given.class_scores:
        raise sample.table.error(message("entities.score_column"))
    if not preds:
        raise _no_output_error(sample, truth)
    return Outputs(truth=truth, preds=dict(zip(models, preds, strict=True)), scores={})


def _distinct_names(names: tuple[str, ...]) -> list[str]:
    """List the columns of a repeatable option once each, without the empty name that stands for none."""
    return [name for name in dict.fromkeys(names) if name]


def _settle_truth(
    sample: ColumnSample, given_truth: Field | None, given_preds: FieldsByModel, score_columns: list[str]
) -> Field:
    """Find the truth if it was not given, check it, and let the later rules know what the task is called."""
    truth = given_truth
    if truth is None:
        pred_columns = [field.column for field in given_preds.values()]
        truth = find_truth(sample, pred_columns or likely_preds(sample), score_columns)
    check_is_not_regression(sample, truth)
    if truth.kind == "label" and sample.role(truth.column) is None:
        sample.target = sample.name(truth.column)
    set_other_tasks_aside(sample, truth)
    return truth


def _preds_by_name(sample: ColumnSample, truth: Field, options: InputOptions) -> FieldsByModel:
    """Find the predictions by name. Where one model's scores were given, several predictions are other models'."""
    given = options.columns
    preds = find_preds(sample, truth, options.reading)
    has_given_scores = any(given.score) or bool(given.class_scores)
    if len(preds) > 1 and has_given_scores:
        return {}
    return preds


def _settle_scores(search: ScoreSearch, given: ColumnOptions) -> FieldsByModel:
    """Claim the scores that the options name, or else those that the rules find."""
    if given.class_scores:
        return {ONLY_MODEL: given_class_scores(search, given.class_scores)}
    if given.score:
        return given_scores(search, _distinct_names(given.score))
    if given.pred and len(search.models) > 1:
        return {}
    return find_scores(search)


def _with_responses_marked(
    sample: ColumnSample, truth: Field, preds: FieldsByModel, options: InputOptions
) -> FieldsByModel:
    return {model: with_responses_marked(sample, truth, pred, options.reading) for model, pred in preds.items()}


def _unnamed_preds(sample: ColumnSample, truth: Field, scores: FieldsByModel, options: InputOptions) -> FieldsByModel:
    """Find the predictions by their values, or by a confidence that must be in some prediction."""
    given = options.columns
    preds = preds_by_values(sample, truth, has_scores=bool(scores))
    if in_prose := preds_in_prose(sample, truth, options.reading, has_scores=bool(scores), has_labels=bool(preds)):
        preds |= in_prose
        return {column: preds[column] for column in sample.table.columns if column in preds}
    if preds:
        return preds
    if len(scores) == 1 and given.score_of in (None, "predicted"):
        [lone_scores] = scores.values()
        return preds_behind_confidence(sample, truth, lone_scores)
    return {}


def _note_unread_score(sample: ColumnSample) -> None:
    if unread := sample.named("score", in_truth_file=False):
        sample.notes.append(ScoreUnread(column=unread[0]))


def _no_output_error(sample: ColumnSample, truth: Field) -> InputError:
    """Make the error for a table that has a truth and nothing to judge. It suggests the likeliest scores."""
    table = sample.table
    truth_names = listed(map(sample.name, truth.columns))
    free = sample.free(in_truth_file=False)
    if all(sample.role(column) in ("id", "row_number") or sample.is_index(column) for column in free):
        return table.error(message("columns.no_output_and_no_columns", truth=truth_names))

    others = listed(free, most=12)
    fractions = list(filter(sample.has_fractions, sample.unfamiliar(in_truth_file=False)))
    # One score ranks no more than two classes.
    if not fractions or len(sample.classes(truth.column)) != 2:
        return table.error(message("columns.no_output", truth=truth_names, others=others))

    fractions.sort(key=lambda column: not ranks_the_truth(sample, column, truth))
    example = " ".join(f"{option('score')} {quoted(column)}" for column in fractions[:_MOST_SCORES_SUGGESTED])
    return table.error(message("columns.no_output_with_example", truth=truth_names, others=others, example=example))
