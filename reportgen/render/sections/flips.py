"""What one model gets right that another gets wrong."""

from reportgen.render.sections.examples import listing_link
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.words import numbers

_MOST_PRINTED = 8


def flip_table(view: View) -> Table | None:
    """Set each model against the champion; or else the leader against each of the others."""
    say, champion = view.say, view.results.settings.champion
    rows, reference = {}, champion or view.ranked[0]
    for flip in (each for each in view.results.flips if reference in (each.a, each.b)):
        alone = {flip.a: flip.only_a_right, flip.b: flip.only_b_right}
        other = flip.b if flip.a == reference else flip.a
        new, old = (other, reference) if champion else (reference, other)
        counts = [
            Cell(numbers.amount(alone[right]), rows=listing_link(view, wrong, "flip", view.index[right]))
            for right, wrong in ((new, old), (old, new))
        ]
        both = listing_link(view, new, "all_wrong") if len(view.ranked) == 2 else ""
        counts.append(Cell(numbers.amount(flip.both_wrong), rows=both))
        rows[other] = [view.model_cell(new), view.model_cell(old), *counts]
    shown = [rows[model] for model in view.best_first(rows)][: _MOST_PRINTED if view.printed else None]
    head = say.each("table.model", "flips.against", "flips.fixed", "flips.broken", "flips.both")
    caption = say.join(say("flips.key"), say("flips.seeds") if view.study.seeds else "")
    remark = say.showing("table.first_rows", len(shown), len(rows))
    return (
        Table(head, shown, caption, labels=2, remark=remark, grouped=not champion, records=view.results.flips)
        if rows
        else None
    )
