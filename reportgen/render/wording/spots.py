"""Weak spots in words."""

from msgspec.structs import asdict

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Condition, WeakSpot
from reportgen.words import numbers

_SIGNS = {"=": "=", "<=": "≤", ">": ">"}
_COLUMN_NAME_WIDTH = 40
_MOST_NAMED_COLUMNS = 12


def _condition(view: View, condition: Condition) -> str:
    """Put one test of a cell into words or signs."""
    column = view.short(condition.column, _COLUMN_NAME_WIDTH)
    value = condition.value
    if value is None:
        return view.say("spots.blank", column=column)
    if condition.op == "has":
        return view.say("spots.has", column=column, word=view.quote(str(value)))
    shown_value = view.short(value) if isinstance(value, str) else numbers.exact(value)
    return f"{column} {_SIGNS[condition.op]} {shown_value}"


def spot_name(view: View, spot: WeakSpot) -> str:
    """Give a spot's conditions, as in "region = x and age > 55"."""
    conditions = [_condition(view, condition) for condition in spot.conditions]
    if len(conditions) == 1:
        return conditions[0]
    return view.say("spots.both", first=conditions[0], second=conditions[1])


def _percent_digits(error_rate: float) -> int:
    """Return how many decimals a percentage needs, which is more for a rarer error."""
    if error_rate >= 0.05:
        return 0
    return 1 if error_rate >= 0.005 else 2


def spot_numbers(view: View, spot: WeakSpot) -> str:
    """Say how much worse a spot is, and how large."""
    digits = _percent_digits(spot.rest_error_rate)
    return view.say(
        "spots.numbers",
        rate=numbers.percent(spot.error_rate, digits),
        rest=numbers.percent(spot.rest_error_rate, digits),
        count=numbers.whole(spot.rows),
        share=numbers.percent(spot.share_of_errors, 0),
    )


def describe_spot(view: View, spot: WeakSpot) -> str:
    """Put a spot in one line, with its model if there are several."""
    text = view.say("join.titled", title=spot_name(view, spot), text=spot_numbers(view, spot))
    if view.has_rivals:
        return view.say("spots.of_model", model=view.short(spot.model), text=text)
    return text


def spot_table(view: View) -> Table:
    """Tabulate the weak spots."""
    head = view.say.each(
        "table.model",
        "spots.where",
        "table.rows",
        "spots.wrong",
        "spots.elsewhere",
        "spots.of_errors",
    )
    rows = []
    records = []
    for spot in view.results.weak_spots:
        name = spot_name(view, spot)
        row = [
            view.model_cell(spot.model),
            Cell(name),
            Cell(numbers.whole(spot.rows)),
            Cell(numbers.percent(spot.error_rate)),
            Cell(numbers.percent(spot.rest_error_rate)),
            Cell(numbers.percent(spot.share_of_errors)),
        ]
        rows.append(row)
        records.append({"model": spot.model, "spot": name} | asdict(spot))
    return view.fit_model_column(Table(head, rows, labels=2, records=records), 0)


def _column_names(view: View, columns: list[str]) -> str:
    return view.say.series(map(view.quote, columns[:_MOST_NAMED_COLUMNS]), len(columns))


def describe_search(view: View) -> str:
    """Say which columns were searched for weak spots, whether any was found, and which columns were left out."""
    search = view.results.search
    if search is None:
        return ""
    if view.results.weak_spots:
        key = "spots.found"
    elif search.columns:
        key = "spots.none"
    else:
        key = "spots.no_columns"
    sentences = [view.say(key, columns=_column_names(view, search.columns))]
    if search.outcomes:
        left_out = _column_names(view, search.outcomes)
        sentences.append(view.say("spots.outcomes", columns=left_out, count=len(search.outcomes)))
    return view.say.join(*sentences)
