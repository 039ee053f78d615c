"""What a lone model does, in plain words."""

from reportgen.render.view import View
from reportgen.render.wording.headlines import averaged_over, baseline_of
from reportgen.words import numbers


def _reaches(view: View, model: str, key: str = "verdict.reaches") -> str:
    estimate = view.estimates.summary(model, *view.primary)
    assert estimate is not None
    value, low, high = map(view.number, (estimate.value, estimate.low, estimate.high))
    over, baseline = averaged_over(view), view.number(baseline_of(view, view.primary))
    figures = {"value": value, "low": low, "high": high, "level": view.level, "baseline": baseline}
    return view.say(f"{key}_mean" if over else key, over=over, metric=view.metric(*view.primary), **figures)


def _does(view: View, model: str) -> str:
    """Say how many of 100 it gets right or finds; "" if it makes no predictions."""

    def share(metric: str) -> str | None:
        estimate = view.estimates.summary(model, metric)
        return None if estimate is None or estimate.value is None else numbers.of_100(estimate.value)

    if view.task.has_rival_scores:
        return view.say("verdict.gets_right", share=right) if (right := share("accuracy")) else ""
    recall, precision = (
        share(base if view.task.has_positive_class else f"{base}_micro") for base in ("recall", "precision")
    )
    if recall is None:
        return ""
    key = "verdict.finds" if view.task.has_positive_class else "verdict.finds_labels"
    label = view.quote(view.results.positive or "")
    return view.say(key if precision else "verdict.flags_none", recall=recall, precision=precision, label=label)


def _weakest(view: View, model: str) -> str:
    """Name the weakest class, and the larger of its two commonest confusions; "" if no class stands out."""
    label, classes = view.weakest_class, view.results.classes
    scores = {view.estimates.pooled_value(model, "f1", each) for each in classes} - {None}
    if (
        view.task.has_positive_class
        or len(scores) < 2
        or (f1 := view.estimates.pooled_value(model, "f1", label)) is None
    ):
        return ""
    at, names = view.class_index[label], {"label": view.quote(label), "value": view.number(f1)}
    cells = [cell for matrix in view.results.matrices if matrix.model == model for cell in matrix.cells]
    errors = [(count, truth == at, truth + pred - at) for truth, pred, count in cells if (truth == at) != (pred == at)]
    count, is_missed, other = max(errors, default=(0, False, 0))
    if count < 2:
        return view.say("verdict.weakest", **names)
    key = "verdict.weakest_missed" if is_missed else "verdict.weakest_takes_in"
    return view.say(key, other=view.quote(classes[other]), **names)


def describe_lone_model(view: View, model: str) -> tuple[str, str]:
    """Give the answer in two sentences. The trivial baseline is mentioned only if it is not beaten."""
    if view.has_rivals:  # The others have no value of the primary metric.
        value, metric = view.number(view.judged_value(model)), view.metric(*view.primary)
        return view.say("verdict.plain", model=view.short(model), metric=metric, value=value), _reaches(view, model)
    if baseline_of(view, view.primary) is not None and not view.results.verdict.decided:
        return view.say("verdict.like_baseline"), _reaches(view, model, "verdict.against_baseline")
    if does := _does(view, model):
        return does, _weakest(view, model) or _reaches(view, model)
    value, metric = view.number(view.judged_value(model)), view.metric(*view.primary)
    return view.say("verdict.plain_alone", metric=metric, value=value), _reaches(view, model)
