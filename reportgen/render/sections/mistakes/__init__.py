"""The Mistakes section: weak spots, what one model fixes and breaks, and the rows themselves."""

from reportgen.render.sections.flips import flip_table
from reportgen.render.sections.listings import listing_link
from reportgen.render.sections.mistakes.browser import build_browser
from reportgen.render.view import Values, View
from reportgen.render.wording.spots import describe_search, spot_name, spot_numbers


def _weak_spots(view: View) -> list[Values]:
    """Describe the weak spots, the best model's first, each with a link to its rows."""
    return [
        {
            "model": view.model_cell(model),
            "name": spot_name(view, spot),
            "numbers": spot_numbers(view, spot),
            "rows": listing_link(view, model, "spot", index),
        }
        for model in view.ranked
        for index, spot in enumerate(view.results.weak_spots)
        if spot.model == model
    ]


def build(view: View) -> Values | None:
    """Build the section, if rows or weak spots were asked for."""
    browser = build_browser(view)
    if not (browser or view.results.search):
        return None
    return {
        "search": describe_search(view),
        "spots": _weak_spots(view),
        "flips": flip_table(view) if view.results.listings else None,
        "browser": browser,
    }
