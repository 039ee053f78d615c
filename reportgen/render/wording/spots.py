"""Weak spots in words."""

from msgspec.structs import asdict

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Condition, WeakSpot
from reportgen.words import numbers

_SIGNS = {"=": "=", "<=": "≤", ">": ">"}


def _condition(view: View, condition: Condition) -> str:
    column, value = view.short(condition.column, 40), condition.value
    if value is None:
        return view.say("spots.blank", column=column)
    if condition.op == "has":
        return view.say("spots.has", column=column, word=view.quote(str(value)))
    return f"{column} {_SIGNS[condition.op]} {view.short(value) if isinstance(value, str) else numbers.exact(value)}"


def spot_name(view: View, spot: WeakSpot) -> str:
    """Give a spot's conditions, as in "region = x and age > 55"."""
    first, *others = (_condition(view, condition) for condition in spot.conditions)
    return view.say("spots.both", first=first, second=others[0]) if others else first


def spot_numbers(view: View, spot: WeakSpot) -> str:
    """Say how much worse a spot is, and how large."""
    digits = 0 if spot.rest_error_rate >= 0.05 else 1 if spot.rest_error_rate >= 0.005 else 2
    rate, rest = (numbers.percent(share, digits) for share in (spot.error_rate, spot.rest_error_rate))
    share = numbers.percent(spot.share_of_errors, 0)
    return view.say("spots.numbers", rate=rate, rest=rest, count=numbers.whole(spot.rows), share=share)


def describe_spot(view: View, spot: WeakSpot) -> str:
    """Put a spot in one line, with its model if there are several."""
    text = view.say("join.titled", title=spot_name(view, spot), text=spot_numbers(view, spot))
    return view.say("spots.of_model", model=view.short(spot.model), text=text) if view.has_rivals else text


def spot_table(view: View) -> Table:
    """Tabulate the weak spots."""
    rows, records = [], []
    for spot in view.results.weak_spots:
        shares = map(numbers.percent, (spot.error_rate, spot.rest_error_rate, spot.share_of_errors))
        rows.append(
            [view.model_cell(spot.model), *map(Cell, (spot_name(view, spot), numbers.whole(spot.rows), *shares))]
        )
        records.append({"model": spot.model, "spot": spot_name(view, spot)} | asdict(spot))
    head = view.say.each(
        "table.model",
        "spots.where",
        "table.rows",
        "spots.wrong",
        "spots.elsewhere",
        "spots.of_errors",
    )
    return view.fit_model_column(Table(head, rows, labels=2, records=records), 0)


def describe_search(view: View) -> str:
    """Say what was searched, and if so, that nothing was found."""
    say, search = view.say, view.results.search
    if search is None:
        return ""

    def named(columns: list[str]) -> str:
        return say.series(map(view.quote, columns[:12]), len(columns))

    outcome = "found" if view.results.weak_spots else "none" if search.columns else "no_columns"
    left_out = say("spots.outcomes", columns=named(search.outcomes), count=len(search.outcomes))
    return say.join(say(f"spots.{outcome}", columns=named(search.columns)), left_out if search.outcomes else "")
