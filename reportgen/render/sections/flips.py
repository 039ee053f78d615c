"""What one model gets right that another gets wrong. The Mistakes section shows it, or else the Comparison."""

from reportgen.render.sections.common import cut_for_print
from reportgen.render.sections.listings import listing_link
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Flip
from reportgen.words import numbers

_MOST_PRINTED_ROWS = 8


def _only_right_cell(view: View, flip: Flip, *, right: str, wrong: str) -> Cell:
    """Count the examples that only one model gets right, with a link to them."""
    count = flip.only_a_right if right == flip.a else flip.only_b_right
    return Cell(numbers.amount(count), rows=listing_link(view, wrong, "flip", view.index[right]))


def _row(view: View, flip: Flip, *, new: str, old: str) -> list[Cell]:
    """Count the examples that the new model fixes, that it breaks, and that both get wrong."""
    # The list is of the rows that every model gets wrong, which are this pair's only if there are no others.
    both_wrong_link = listing_link(view, new, "all_wrong") if len(view.ranked) == 2 else ""
    return [
        view.model_cell(new),
        view.model_cell(old),
        _only_right_cell(view, flip, right=new, wrong=old),
        _only_right_cell(view, flip, right=old, wrong=new),
        Cell(numbers.amount(flip.both_wrong), rows=both_wrong_link),
    ]


def flip_table(view: View) -> Table | None:
    """Set each model against the champion; or else the leader against each of the others."""
    say = view.say
    champion = view.results.settings.champion
    reference = champion or view.ranked[0]
    rows_by_model = {}
    for flip in view.results.flips:
        if reference not in (flip.a, flip.b):
            continue
        other = flip.b if flip.a == reference else flip.a
        if champion:
            rows_by_model[other] = _row(view, flip, new=other, old=reference)
        else:
            rows_by_model[other] = _row(view, flip, new=reference, old=other)
    if not rows_by_model:
        return None

    shown = cut_for_print(view, view.best_first(rows_by_model), _MOST_PRINTED_ROWS)
    return Table(
        head=say.each("table.model", "flips.against", "flips.fixed", "flips.broken", "flips.both"),
        rows=[rows_by_model[model] for model in shown],
        caption=say.join(say("flips.key"), say("flips.seeds") if view.study.seeds else ""),
        labels=2,
        remark=say.showing("table.first_rows", len(shown), len(rows_by_model)),
        grouped=not champion,
        records=view.results.flips,
    )
