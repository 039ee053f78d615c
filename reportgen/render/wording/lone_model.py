"""What a lone model does, in plain words."""

from typing import NamedTuple

from reportgen.render.view import View
from reportgen.render.wording.headlines import averaged_over, baseline_of
from reportgen.words import numbers

_LEAST_CONFUSED_ROWS = 2


class _Confusion(NamedTuple):
    """The rows on which one class and another are mixed up. Confusions are compared by these fields, in order."""

    rows: float
    is_missed: bool  # The class is taken for the other one, and not the other way round.
    other_class: int


def _primary_value(view: View, model: str, key: str = "verdict.reaches") -> str:
    """Fill in a sentence with the model's value of the primary metric, its interval and the trivial baseline."""
    estimate = view.estimates.summary(model, *view.primary)
    assert estimate is not None
    over = averaged_over(view)
    if estimate.low is None:
        key += "_without_interval"
    return view.say(
        f"{key}_mean" if over else key,
        over=over,
        metric=view.metric(*view.primary),
        value=view.number(estimate.value),
        low=view.number(estimate.low),
        high=view.number(estimate.high),
        level=view.level,
        baseline=view.number(baseline_of(view, view.primary)),
    )


def _as_percent(view: View, model: str, metric: str) -> str | None:
    """Format a model's value as a percentage; None if it has no value."""
    estimate = view.estimates.summary(model, metric)
    if estimate is None or estimate.value is None:
        return None
    return numbers.whole_percent(estimate.value)


def _what_it_gets_right(view: View, model: str) -> str:
    """Say what share it gets right or finds; "" if it makes no predictions."""
    # A mean over groups of unlike sizes is not the share of all examples. Seeds have the same examples.
    over = averaged_over(view) if view.study.judged_over else ""
    ending = "_mean" if over else ""
    if view.task.has_rival_scores:
        accuracy = _as_percent(view, model, "accuracy")
        return view.say(f"verdict.gets_right{ending}", share=accuracy, over=over) if accuracy else ""

    average = "" if view.task.has_positive_class else "_micro"
    recall = _as_percent(view, model, f"recall{average}")
    precision = _as_percent(view, model, f"precision{average}")
    if recall is None:
        return ""
    if precision is None:
        return view.say("verdict.flags_none")
    key = "verdict.finds" if view.task.has_positive_class else "verdict.finds_labels"
    label = view.quote(view.results.positive or "")
    return view.say(key + ending, recall=recall, precision=precision, label=label, over=over)


def _commonest_confusion(view: View, model: str, label: str) -> _Confusion | None:
    """Find the largest wrong cell in a class's row or column of the confusion matrix."""
    index = view.class_index[label]
    cells = [cell for matrix in view.results.matrices if matrix.model == model for cell in matrix.cells]
    confusions = []
    for truth, predicted, rows in cells:
        if truth == index and predicted != index:
            confusions.append(_Confusion(rows=rows, is_missed=True, other_class=predicted))
        elif truth != index and predicted == index:
            confusions.append(_Confusion(rows=rows, is_missed=False, other_class=truth))
    return max(confusions, default=None)


def _weakest_class(view: View, model: str) -> str:
    """Name the weakest class, and its commonest confusion; "" if no class stands out."""
    if not view.chooses_class:
        return ""
    classes = view.results.classes
    distinct_f1s = {view.estimates.pooled_value(model, "f1", label) for label in classes} - {None}
    weakest_f1 = view.estimates.pooled_value(model, "f1", view.weakest_class)
    if len(distinct_f1s) < 2 or weakest_f1 is None:
        return ""

    values = {"label": view.quote(view.weakest_class), "value": view.number(weakest_f1)}
    confusion = _commonest_confusion(view, model, view.weakest_class)
    if confusion is None or confusion.rows < _LEAST_CONFUSED_ROWS:
        return view.say("verdict.weakest", **values)
    key = "verdict.weakest_missed" if confusion.is_missed else "verdict.weakest_takes_in"
    return view.say(key, other=view.quote(classes[confusion.other_class]), **values)


def describe_lone_model(view: View, model: str) -> tuple[str, str]:
    """Give a headline and its support. The trivial baseline is mentioned only if it is not beaten."""
    metric = view.metric(*view.primary)
    value = view.number(view.judged_value(model))
    if view.has_rivals:  # The others have no value of the primary metric.
        headline = view.say("verdict.plain", model=view.short(model), metric=metric, value=value)
        return headline, _primary_value(view, model)
    if baseline_of(view, view.primary) is not None and not view.results.verdict.decided:
        # Right labels can come with a poor log loss, which more examples would not mend.
        best_value = 1 if view.higher_is_better else 0
        is_perfect = view.estimates.value(model, "accuracy") == 1 and view.judged_value(model) == best_value
        # Another metric may well beat guessing, so the sentence names this one.
        headline = view.say("verdict.perfect_on_few" if is_perfect else "verdict.like_baseline", metric=metric)
        return headline, _primary_value(view, model, "verdict.against_baseline")
    if headline := _what_it_gets_right(view, model):
        return headline, _weakest_class(view, model) or _primary_value(view, model)
    return view.say("verdict.plain_alone", metric=metric, value=value), _primary_value(view, model)
