"""Each model's colour, with a dash and a shape for grey print. After Okabe and Ito, and Paul Tol."""

from typing import NamedTuple

_LIGHT = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#b0559a",
    "#a67c00",
    "#3f9fd8",
    "#332288",
    "#882255",
    "#117733",
    "#6e6e6e",
    "#8a8a22",
    "#3a9a8a",
)
_DARK = (
    "#56a8e6",
    "#f08a3c",
    "#2ec69a",
    "#e08fc8",
    "#e6b422",
    "#9ad3f5",
    "#9d8df1",
    "#e0668f",
    "#6cc070",
    "#b0b0b0",
    "#cccc55",
    "#7fd6c8",
)
_DASHES = ((1, 0), (7, 3), (2, 2), (9, 3, 2, 3), (4, 4))
_SHAPES = {
    "circle": "M0,-1A1,1 0 1 0 0,1A1,1 0 1 0 0,-1Z",
    "square": "M-.9,-.9H.9V.9H-.9Z",
    "triangle": "M0,-1.15L1.15,.9H-1.15Z",
    "diamond": "M0,-1.25L1.25,0L0,1.25L-1.25,0Z",
}
POSITIVE, NEGATIVE = "#7b4ea3", "#8c959f"


class Style(NamedTuple):
    light: str
    dark: str
    dash: tuple[int, ...]
    shape: str  # an SVG path around the origin


def style(index: int) -> Style:
    shapes = list(_SHAPES.values())
    return Style(
        _LIGHT[index % len(_LIGHT)],
        _DARK[index % len(_DARK)],
        _DASHES[index % len(_DASHES)],
        shapes[index % len(shapes)],
    )
