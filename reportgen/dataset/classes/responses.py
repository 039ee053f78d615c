"""Where a model gives responses and no classes are listed, the valid answers are the truth's classes."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import get_args

from reportgen.columns.model_columns import ModelColumns
from reportgen.columns.responses import MOST_TRUE_CLASSES, are_free_text
from reportgen.columns.sample import ColumnSample
from reportgen.dataset.classes.task import opposite_of
from reportgen.dataset.profile import Profile
from reportgen.dataset.reading.predictions import UNREAD
from reportgen.read.cells.spelling import loose, natural_order
from reportgen.results.records import AnswerRule, AnswersRead
from reportgen.words.messages import message


def gives_responses(model: ModelColumns) -> bool:
    """Tell whether detection took a model's predictions for responses."""
    return model.pred is not None and model.pred.holds_responses


def check_extract(pattern: str, models: Sequence[ModelColumns]) -> None:
    """Refuse a pattern that cannot be used, or that has no responses to be used on."""
    from reportgen.read.responses.own_pattern import check_pattern

    check_pattern(pattern)
    if not any(map(gives_responses, models)):
        raise models[0].table.error(message("dataset.extract_without_labels"))


def sampled_true_classes(models: Sequence[ModelColumns]) -> tuple[str, ...]:
    """Return the truth's classes as far as the tables' samples show, if some model gives responses."""
    if not any(map(gives_responses, models)):
        return ()
    labelled = [model for model in models if model.truth.kind == "label"]
    labels = [ColumnSample(model.table, model.spelling).labels(model.truth.column) for model in labelled]
    return _with_implied_classes(set().union(*labels), models)


def all_true_classes(runs: Sequence[Profile]) -> tuple[str, ...]:
    """Return the truth's classes in all rows, if some model gives responses. The samples may have missed either."""
    models = [run.model for run in runs]
    labels: set[str] = set().union(*(run.truth for run in runs))
    if not any(map(gives_responses, models)) and not _has_stray_text(runs, labels):
        return ()
    return _with_implied_classes(labels, models)


def _has_stray_text(runs: Sequence[Profile], true_labels: set[str]) -> bool:
    """Tell whether predictions that were read as labels have free text among them."""
    if not 0 < len(true_labels) <= MOST_TRUE_CLASSES or any(run.model.truth.kind != "label" for run in runs):
        return False
    strays: set[str] = set()
    for run in runs:
        if run.pred and run.model.pred and run.model.pred.kind == "label" and "count" not in run.model.others:
            strays |= run.pred.keys() - true_labels - set(run.model.score_classes)
    return are_free_text(strays, true_labels)


def _with_implied_classes(labels: Collection[str], models: Sequence[ModelColumns]) -> tuple[str, ...]:
    """Add the classes that have no row: those with a score column, and `no` where every truth is `yes`."""
    known = set(map(loose, labels))
    classes = set(labels)
    for model in models:
        if known <= set(map(loose, model.score_classes)):
            classes.update(name for name in model.score_classes if loose(name) not in known)
    if len(classes) == 1 and (opposite := opposite_of(min(classes))):
        classes.add(opposite)
    return tuple(natural_order(classes))


def answers_read(runs: Sequence[Profile]) -> AnswersRead | None:
    """Count what each rule read in one model's runs. None for a model that gives plain labels."""
    counts = sum((run.read_by for run in runs), Counter[str]())
    only_plain_labels = counts.keys() <= {"whole", UNREAD} and not any(gives_responses(run.model) for run in runs)
    if only_plain_labels:
        return None
    by_rule = {rule: round(counts[rule]) for rule in get_args(AnswerRule) if counts[rule]}
    return AnswersRead(by_rule=dict(by_rule), unread=round(counts[UNREAD]))
