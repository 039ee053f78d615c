"""The columns that no role took: those of another task, and those that may be another model's."""

import re

import numpy as np

from reportgen.columns.labels import are_equivalent
from reportgen.columns.model_columns import Field, ModelColumns
from reportgen.columns.patterns import patterns
from reportgen.columns.resemblance import (
    LIKE_A_MODEL,
    agreement,
    are_words,
    mostly_classes,
    ranks_the_truth,
    restates_scores,
)
from reportgen.columns.sample import Sample
from reportgen.findings import of_columns
from reportgen.findings.finding import Finding
from reportgen.read.vocabulary import role_of, words_of

_MOST_LOOKED_AT = 100


def _subjects(name: str, role: str) -> set[str]:
    """List what a name such as `pred_fine` says its role is of."""
    return {middle for pattern, middle in patterns(name, role) if pattern.names_role(role)}


def _mentions(name: str, subject: str) -> bool:
    return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(subject)}(?![A-Za-z0-9])", name))


def set_other_tasks_aside(sample: Sample, truth: Field) -> None:
    """Leave out `true_coarse` and `pred_coarse` where the truth is `true_fine`; or `topic_pred` beside `mood`."""
    name, free = sample.name(truth.column), sample.free()[: 3 * _MOST_LOOKED_AT]
    task = min(_subjects(name, "truth"), key=len, default=name)
    if truth.kind != "label" or role_of(task) or not any(_mentions(sample.name(column), task) for column in free):
        return
    predicted = {subject for column in free for role in ("pred", "score") for subject in _subjects(column, role)}
    pattern = next(pattern for pattern, middle in patterns(name, "truth") if middle == task)
    others = {pattern.middle(sample.name(column)) or "" for column in free if not sample.has_fractions(column)}
    others = {other for other in others if other and (task != name or other in predicted) and not role_of(other)}
    sample.target = task
    for column in free:
        if not _mentions(sample.name(column), task) and any(_mentions(sample.name(column), each) for each in others):
            sample.claim([column])


def _looks_like_output(sample: Sample, column: str, models: list[ModelColumns]) -> bool:
    truth, scores = models[0].truth, [model.scores for model in models if model.scores]
    is_named = bool({"pred", "score"} & {sample.role(column), *map(role_of, words_of(column))})
    if truth.kind != "label":
        return is_named and sample.role(column) is None and not sample.is_numeric(column)
    if sample.has_fractions(column):
        # A feature can lie between 0 and 1 too, but seldom fills that range.
        is_wide = sample.is_numeric(column) and np.ptp(sample.stacked([column])) >= 0.5
        is_lone_score = (is_named or is_wide) and ranks_the_truth(sample, column, truth)
        could_be_score = is_lone_score or (is_named and sample.is_vector(column))
        return could_be_score and not restates_scores(sample, column, scores)
    classes = sample.classes(truth.column)
    if sample.role(column) in ("other", "truth") or not mostly_classes(sample, column, classes):
        return False
    labels = [truth.column, *(model.pred.column for model in models if model.pred and model.pred.kind == "label")]
    if any(are_equivalent(sample, [column, other]) for other in labels):
        return False
    return is_named or are_words(classes) or agreement(sample, column, truth.column) >= LIKE_A_MODEL


def other_outputs(sample: Sample, models: list[ModelColumns]) -> list[Finding]:
    """Warn of unused columns that look like a model's output."""
    taken = {*models[0].slices.values(), *models[0].shown, models[0].images}
    free = [c for c in sample.free(in_truth_file=False) if c not in taken and not sample.is_index(c)]
    free.sort(key=lambda column: not any(map(role_of, words_of(column))))
    if found := [column for column in free[:_MOST_LOOKED_AT] if _looks_like_output(sample, column, models)]:
        return [of_columns.OtherOutput(files=[sample.table.name], columns=found, count=len(found))]
    return []
