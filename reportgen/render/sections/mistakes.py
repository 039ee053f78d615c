"""Where the models fail: weak spots, what one model fixes and breaks, and the rows themselves."""

from reportgen.render.sections import examples
from reportgen.render.sections.flips import flip_table
from reportgen.render.view import Values, View
from reportgen.render.wording.spots import describe_search, spot_name, spot_numbers


def _spots(view: View) -> list[Values]:
    found = sorted(enumerate(view.results.weak_spots), key=lambda each: view.ranked.index(each[1].model))
    return [
        {
            "model": view.model_cell(spot.model),
            "name": spot_name(view, spot),
            "numbers": spot_numbers(view, spot),
            "rows": examples.listing_link(view, spot.model, "spot", at),
        }
        for at, spot in found
    ]


def build(view: View) -> Values | None:
    """Build the section, if rows or weak spots were asked for."""
    browser = examples.build(view)
    if not (browser or view.results.search):
        return None
    return {
        "search": describe_search(view),
        "spots": _spots(view),
        "flips": flip_table(view) if view.results.listings else None,
        "browser": browser,
    }
