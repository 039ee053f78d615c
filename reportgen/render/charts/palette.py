"""Each model's colour, with a dash and a shape for grey print. After Okabe and Ito, and Paul Tol."""

from typing import NamedTuple

_COLOURS = (  # on a light page, and on a dark one
    ("#0072b2", "#56a8e6"),
    ("#d55e00", "#f08a3c"),
    ("#009e73", "#2ec69a"),
    ("#b0559a", "#e08fc8"),
    ("#a67c00", "#e6b422"),
    ("#3f9fd8", "#9ad3f5"),
    ("#332288", "#9d8df1"),
    ("#882255", "#e0668f"),
    ("#117733", "#6cc070"),
    ("#6e6e6e", "#b0b0b0"),
    ("#8a8a22", "#cccc55"),
    ("#3a9a8a", "#7fd6c8"),
)
_DASHES = ((1, 0), (7, 3), (2, 2), (9, 3, 2, 3), (4, 4))
_SHAPES = (
    "M0,-1A1,1 0 1 0 0,1A1,1 0 1 0 0,-1Z",  # circle
    "M-.9,-.9H.9V.9H-.9Z",  # square
    "M0,-1.15L1.15,.9H-1.15Z",  # triangle
    "M0,-1.25L1.25,0L0,1.25L-1.25,0Z",  # diamond
)
# The two classes in a histogram of scores.
POSITIVE = "#7b4ea3"
NEGATIVE = "#8c959f"


class Style(NamedTuple):
    """How one model is drawn."""

    light: str
    dark: str
    dash: tuple[int, ...]
    shape: str  # an SVG path around the origin


def style(index: int) -> Style:
    """Return the style of the model at an index."""
    light, dark = _COLOURS[index % len(_COLOURS)]
    return Style(light=light, dark=dark, dash=_DASHES[index % len(_DASHES)], shape=_SHAPES[index % len(_SHAPES)])


def shade(name: str, steps: int) -> dict[str, str | float]:
    """Return the colour of a matrix's cell, such as hit3 or miss8, as the style sheets have it."""
    if name == "none":
        return {"fill": "#f5f6f8", "opacity": 1.0}
    fill = "#70a9d8" if name.startswith("hit") else "#ec8738"
    step = int(name[-1])
    return {"fill": fill, "opacity": step / steps}
