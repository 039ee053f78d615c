"""Predictions that are held against a list of classes, as a language model's must be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reportgen.columns.model_columns import ModelColumns
from reportgen.dataset.classes.labels_seen import class_numbers
from reportgen.dataset.classes.responses import gives_responses
from reportgen.dataset.profile import Profile
from reportgen.dataset.reading.predictions import OTHER_ANSWER, with_pipeline_labels
from reportgen.findings.finding import Finding, warning_if
from reportgen.findings.of_cells import NoValidAnswer
from reportgen.read.cells.spelling import loose
from reportgen.words.messages import joined, listed, message, names_remedy

_EXAMPLES = 5
_SHARE_TO_WARN = 0.05  # of the rows, without a valid answer


def valid_answers(tables: Sequence[list[ModelColumns]], given_classes: Sequence[str]) -> tuple[str, ...]:
    """Return the classes that predictions are held against, if there is a list.

    In Python, `classes` beside a score for each class names those columns, and limits nothing.
    """
    models = [model for table in tables for model in table]
    if any(model.is_from_python and len(model.score_classes) > 1 for model in models):
        return ()
    names = map(models[0].spelling.name, given_classes)
    return tuple(dict.fromkeys(names))


def without_invalid_answers(profiles: list[Profile], classes: Sequence[str]) -> tuple[list[Profile], list[Finding]]:
    """Take the answers that are none of the classes out of the profiles, and say what they were."""
    cleaned = []
    notes = []
    for profile in profiles:
        if invalid := _invalid_answers(profile, classes):
            notes.append(_note(profile, invalid))
            profile = _without(profile, invalid)
        cleaned.append(profile)
    if notes and not any(profile.pred for profile in cleaned):
        problem = message("dataset.no_valid_answers", classes=listed(classes), remedy=names_remedy())
        has_responses = any(gives_responses(profile.model) for profile in profiles)
        raise profiles[0].error(joined(problem, message("dataset.if_own_format") if has_responses else ""))
    return cleaned, notes


def _invalid_answers(profile: Profile, classes: Sequence[str]) -> Counter[str]:
    """Count the rows of each prediction that is neither on the list nor in the truth. Sets are not checked."""
    field = profile.model.pred
    if not classes or field is None or field.kind != "label" or not profile.pred:
        return Counter()
    on_list = set(map(loose, classes))
    in_truth = set(map(loose, profile.truth))
    valid = on_list | in_truth
    if on_list.isdisjoint(in_truth):  # The classes are names for numbers.
        valid.update(class_numbers(len(classes)))
    valid = with_pipeline_labels(valid)
    return Counter({label: rows for label, rows in profile.pred.items() if loose(label) not in valid})


def _without(profile: Profile, invalid: Counter[str]) -> Profile:
    assert profile.pred is not None
    scores_by_pred = {label: stats for label, stats in profile.scores_by_pred.items() if label not in invalid}
    return replace(profile, pred=profile.pred - invalid, scores_by_pred=scores_by_pred)


def _note(profile: Profile, invalid: Counter[str]) -> Finding:
    """Count a model's invalid answers, and name the commonest."""
    examples = [label for label, _ in invalid.most_common() if label != OTHER_ANSWER]
    are_rows_examples = profile.model.column("count") is None  # If not, the matrix has the count.
    return NoValidAnswer(
        level=warning_if(invalid.total() >= _SHARE_TO_WARN * profile.rows),
        kind="counted" if are_rows_examples else "text",
        model=profile.model.name,
        answers=examples[:_EXAMPLES],
        invalid=invalid.total(),
        rows=profile.rows,
    )
