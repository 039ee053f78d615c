"""Whether a model agrees with a rater as often as another rater does, in words and as a table."""

from typing import NamedTuple

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import BesideRaters, Raters
from reportgen.words import numbers

# Two rates are called close only if the whole interval of their difference is within this.
_CLOSE = 0.05
_MOST_MODELS = 8


class RatersVerdict(NamedTuple):
    """What is said of the raters at the top of a report."""

    headline: str  # empty if no model can be set beside them
    support: str
    panel: str  # how well they agree with one another, and which items count
    is_as_good: bool  # The model is shown to be close to them, or ahead.


def _outcome(beside: BesideRaters) -> str:
    """Say what the interval shows. One that holds 0 shows nothing, unless it is narrow."""
    if beside.low > 0:
        return "more"
    if beside.high < 0:
        return "less"
    if beside.low >= -_CLOSE:
        return "close" if beside.high <= _CLOSE else "not_far_behind"
    return "unsure"


def _best_first(view: View, raters: Raters) -> list[BesideRaters]:
    by_model = {beside.model: beside for beside in raters.models}
    return [by_model[model] for model in view.best_first(by_model)]


def _support(view: View, raters: Raters, beside: BesideRaters) -> str:
    """Give the two rates and their difference, and say whom they hold for."""
    rates = view.say(
        "raters.rates",
        with_raters=view.number(beside.with_raters),
        among_raters=view.number(beside.among_raters),
        difference=view.difference(beside.difference),
        level=view.level,
        low=view.difference(beside.low),
        high=view.difference(beside.high),
    )
    models = len(raters.models)
    widened = view.say("raters.widened", count=models) if models > 1 else ""
    pooled = view.say("raters.pooled") if view.study.test_sets else ""
    return view.say.join(rates, pooled, widened, view.say("raters.only_these", count=len(raters.names)))


def _panel(view: View, raters: Raters) -> str:
    """Say how well the raters agree with one another, and which items were left out of what."""
    say = view.say

    def with_interval(value: float | None, low: float | None, high: float | None) -> str:
        interval = "" if low is None else numbers.interval(low, high, view.digits)
        return f"{view.number(value)} {interval}".strip()

    sentences = [
        say(
            "raters.panel" if raters.alpha is not None else "raters.panel_without_alpha",
            items=numbers.amount(raters.items),
            agreement=with_interval(raters.agreement, raters.agreement_low, raters.agreement_high),
            alpha=with_interval(raters.alpha, raters.alpha_low, raters.alpha_high),
        )
    ]
    if any(beside.among_raters != raters.agreement for beside in raters.models) and not view.study.seeds:
        sentences.append(say("raters.of_rows", model=view.short(view.results.models[0])))
    if raters.no_majority is not None:
        sentences.append(say("raters.majority"))
    split = (raters.no_majority or raters.unrated) - raters.unrated
    for key, count in (("split", split), ("rated_once", raters.rated_once), ("unrated", raters.unrated)):
        if count:
            sentences.append(say(f"raters.{key}", count=numbers.amount(count)))
    return say.join(*sentences)


def describe_raters(view: View) -> RatersVerdict | None:
    """Set the leading model beside the raters, if the report has any."""
    raters = view.results.raters
    if raters is None:
        return None
    if not raters.models:
        return RatersVerdict("", "", _panel(view, raters), is_as_good=False)
    leader = _best_first(view, raters)[0]
    outcome = _outcome(leader)
    subject = view.short(leader.model) if view.has_rivals else view.say("raters.the_model")
    return RatersVerdict(
        headline=view.say(f"raters.{outcome}", model=subject, margin=numbers.exact(_CLOSE)),
        support=_support(view, raters, leader),
        panel=_panel(view, raters),
        is_as_good=outcome not in ("less", "unsure"),
    )


def rater_table(view: View) -> Table | None:
    """Tabulate each model beside the raters. A summary needs it only for several models."""
    raters = view.results.raters
    if raters is None or len(raters.models) < (1 if view.whole else 2):
        return None
    records = _best_first(view, raters)[: None if view.whole else _MOST_MODELS]
    rows = [
        [
            view.model_cell(beside.model),
            Cell(view.number(beside.with_raters)),
            Cell(view.number(beside.among_raters)),
            Cell(view.difference(beside.difference), note=view.difference_interval(beside.low, beside.high)),
        ]
        for beside in records
    ]
    head = view.say.each("table.model", "raters.with_model", "raters.with_rater", "raters.difference")
    remark = view.say.showing("table.best_models", len(rows), len(raters.models))
    return Table(head, rows, remark=remark, records=records)
