"""The counts that the working starts from."""

from typing import NamedTuple

from reportgen.render.view import View


class Outcomes(NamedTuple):
    """The counts that precision, recall and Fβ are made of."""

    tp: float
    fp: float
    fn: float


def outcomes_of_class(view: View, model: str, label: str) -> Outcomes:
    """Look up a class's counts over all rows; 0 where there are none."""
    return Outcomes(
        tp=view.estimates.pooled_value(model, "tp", label) or 0,
        fp=view.estimates.pooled_value(model, "fp", label) or 0,
        fn=view.estimates.pooled_value(model, "fn", label) or 0,
    )
