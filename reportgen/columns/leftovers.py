"""The columns that no role took: those of another task, and those that may be another model's."""

import re

import numpy as np

from reportgen.columns.labels import are_equivalent
from reportgen.columns.model_columns import Field, ModelColumns
from reportgen.columns.patterns import pattern_around, worded_middles
from reportgen.columns.resemblance import (
    MODEL_KAPPA,
    are_distinctive,
    kappa_above_chance,
    mostly_classes,
    ranks_the_truth,
    restates_scores,
)
from reportgen.columns.sample import ColumnSample
from reportgen.findings.finding import Finding
from reportgen.findings.of_columns import OtherOutput
from reportgen.read.vocabulary import role_of, words_of

_MOST_COLUMNS_FOR_TASKS = 300
_MOST_COLUMNS_FOR_OUTPUTS = 100
_WIDE_RANGE = 0.5  # A feature can lie between 0 and 1 too, but seldom fills that range.


def set_other_tasks_aside(sample: ColumnSample, truth: Field) -> None:
    """Leave out `true_coarse` and `pred_coarse` where the truth is `true_fine`; or `topic_pred` beside `mood`."""
    truth_name = sample.name(truth.column)
    task = min(worded_middles(truth_name, "truth"), key=len, default=truth_name)
    if truth.kind != "label" or role_of(task):
        return
    free = sample.free()[:_MOST_COLUMNS_FOR_TASKS]
    if not any(_mentions(sample.name(column), task) for column in free):
        return

    other_tasks = _other_tasks(sample, free, truth_name, task)
    sample.target = task
    for column in free:
        name = sample.name(column)
        if not _mentions(name, task) and any(_mentions(name, other) for other in other_tasks):
            sample.claim([column])


def _other_tasks(sample: ColumnSample, columns: list[str], truth_name: str, task: str) -> set[str]:
    """Find the tasks whose truths are named as this task's is. A name without a truth word must have an output."""
    pattern = pattern_around(task, truth_name, "truth")
    labels = [column for column in columns if not sample.has_fractions(column)]
    middles = {pattern.middle(sample.name(column)) for column in labels}
    tasks = {middle for middle in middles if middle and not role_of(middle)}
    if task != truth_name:
        return tasks

    predicted: set[str] = set()
    for column in columns:
        predicted |= worded_middles(column, "pred") | worded_middles(column, "score")
    return tasks & predicted


def _mentions(name: str, task: str) -> bool:
    """Tell whether a column's name has the task as a word of its own."""
    return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(task)}(?![A-Za-z0-9])", name))


def other_outputs(sample: ColumnSample, models: list[ModelColumns]) -> list[Finding]:
    """Warn of unused columns that look like a model's output."""
    first = models[0]
    taken = {*first.slices.values(), *first.shown, first.images}
    free = sample.free(in_truth_file=False)
    unused = [column for column in free if column not in taken and not sample.is_index(column)]
    # Those with a familiar word come first, since not all are looked at.
    unused.sort(key=lambda column: not any(map(role_of, words_of(column))))

    outputs = [column for column in unused[:_MOST_COLUMNS_FOR_OUTPUTS] if _looks_like_output(sample, column, models)]
    if not outputs:
        return []
    return [OtherOutput(files=[sample.table.name], columns=outputs, count=len(outputs))]


def _looks_like_output(sample: ColumnSample, column: str, models: list[ModelColumns]) -> bool:
    """Tell whether a column looks like scores or predictions that these models do not already have."""
    if models[0].truth.kind != "label":
        return _has_output_word(sample, column) and sample.role(column) is None and not sample.is_numeric(column)
    if sample.has_fractions(column):
        return _looks_like_scores(sample, column, models)
    return _looks_like_predictions(sample, column, models)


def _has_output_word(sample: ColumnSample, column: str) -> bool:
    """Tell whether a column's name, or a word in it, is one for predictions or scores."""
    roles = {sample.role(column), *map(role_of, words_of(column))}
    return "pred" in roles or "score" in roles


def _looks_like_scores(sample: ColumnSample, column: str, models: list[ModelColumns]) -> bool:
    """Tell whether a column of fractions looks like another model's scores."""
    is_named = _has_output_word(sample, column)
    is_wide = sample.is_numeric(column) and np.ptp(sample.complete_cases([column])) >= _WIDE_RANGE
    is_lone_score = (is_named or is_wide) and ranks_the_truth(sample, column, models[0].truth)
    is_score_vector = is_named and sample.is_vector(column)
    if not is_lone_score and not is_score_vector:
        return False
    scores_in_use = [model.scores for model in models if model.scores]
    return not restates_scores(sample, column, scores_in_use)


def _looks_like_predictions(sample: ColumnSample, column: str, models: list[ModelColumns]) -> bool:
    """Tell whether a column of labels looks like another model's predictions."""
    truth = models[0].truth.column
    classes = sample.classes(truth)
    if sample.role(column) in ("other", "truth") or not mostly_classes(sample, column, classes):
        return False
    preds_in_use = [model.pred.column for model in models if model.pred and model.pred.kind == "label"]
    if any(are_equivalent(sample, [column, other]) for other in (truth, *preds_in_use)):
        return False
    if _has_output_word(sample, column) or are_distinctive(classes):
        return True
    return kappa_above_chance(sample, column, truth) >= MODEL_KAPPA
