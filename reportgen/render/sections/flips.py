"""What one model gets right that another gets wrong. The Mistakes section shows it, or else the Comparison."""

from typing import Literal

from msgspec.structs import replace

from reportgen.render.sections.common import cut_for_print
from reportgen.render.sections.listings import listing_link
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Flip
from reportgen.words import numbers

_MOST_PRINTED_ROWS = 8


def _reference(view: View) -> str:
    """Name the model that is in every row of the table."""
    return view.results.settings.champion or view.results.verdict.leader or view.ranked[0]


def _is_set_against(view: View, model: str, other: str) -> bool:
    """Tell whether `model` comes first of a pair, and so is the one that fixes and breaks.

    A challenger is set against the champion. Otherwise the better model is set against the worse.
    """
    reference = _reference(view)
    if reference not in (model, other):
        return view.ranked.index(model) < view.ranked.index(other)
    return reference == (other if view.results.settings.champion else model)


def kind_of_flip(view: View, *, right: str, wrong: str) -> Literal["fixed", "broken"]:
    """Say what the examples are called that one model gets right and another wrong."""
    return "fixed" if _is_set_against(view, right, wrong) else "broken"


def _directed(view: View, flip: Flip) -> Flip:
    """Turn a pair so that `a` is set against `b`, whatever order the models were given in."""
    if _is_set_against(view, flip.a, flip.b):
        return flip
    return replace(flip, a=flip.b, b=flip.a, only_a_right=flip.only_b_right, only_b_right=flip.only_a_right)


def _row(view: View, flip: Flip) -> list[Cell]:
    """Count the examples that `a` fixes, that it breaks, and that both get wrong, each with a link to them."""
    # The list is of the rows that every model gets wrong, which are this pair's only if there are no others.
    both_wrong_link = listing_link(view, flip.a, "all_wrong") if len(view.ranked) == 2 else ""
    return [
        view.model_cell(flip.a),
        view.model_cell(flip.b),
        Cell(numbers.amount(flip.only_a_right), rows=listing_link(view, flip.b, "flip", view.index[flip.a])),
        Cell(numbers.amount(flip.only_b_right), rows=listing_link(view, flip.a, "flip", view.index[flip.b])),
        Cell(numbers.amount(flip.both_wrong), rows=both_wrong_link),
    ]


def _head(view: View) -> list[str]:
    counts = view.say.each("flips.fixed", "flips.broken", "flips.both")
    if view.study.weighted:
        counts = [view.say("flips.weighted", heading=heading) for heading in counts]
    return [*view.say.each("table.model", "flips.against"), *counts]


def _caption(view: View) -> str:
    say = view.say
    return say.join(
        say("flips.key"),
        "" if view.results.settings.champion else say("flips.from_leader"),
        say("flips.weights") if view.study.weighted else "",
        say("flips.seeds") if view.study.seeds else "",
    )


def flip_table(view: View) -> Table | None:
    """Set each model against the champion; or else the leader against each of the others."""
    reference = _reference(view)
    flips = [_directed(view, flip) for flip in view.results.flips]
    with_reference = [flip for flip in flips if reference in (flip.a, flip.b)]
    by_other_model = {flip.b if flip.a == reference else flip.a: flip for flip in with_reference}
    if not by_other_model:
        return None

    shown = cut_for_print(view, view.best_first(by_other_model), _MOST_PRINTED_ROWS)
    return Table(
        head=_head(view),
        rows=[_row(view, by_other_model[model]) for model in shown],
        caption=_caption(view),
        labels=2,
        remark=view.say.showing("table.first_rows", len(shown), len(by_other_model)),
        grouped=not view.results.settings.champion,
        records=flips,
    )
