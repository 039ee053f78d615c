"""The classes that the leader gains and loses most on, against its nearest rival."""

from typing import NamedTuple

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View

_MOST_EACH_WAY = 5


class _Shift(NamedTuple):
    """The leader's value for a class, less the rival's."""

    difference: float
    label: str


def _largest_shifts(view: View, leader: str, rival: str, metric: str) -> list[_Shift]:
    """List the largest gains and the largest losses, in descending order."""
    shifts = []
    for label in view.results.classes:
        of_leader = view.estimates.pooled_value(leader, metric, label)
        of_rival = view.estimates.pooled_value(rival, metric, label)
        if of_leader is not None and of_rival is not None:
            shifts.append(_Shift(of_leader - of_rival, label))
    shifts.sort(reverse=True)
    gains = [shift for shift in shifts if shift.difference > 0]
    losses = [shift for shift in shifts if shift.difference < 0]
    return gains[:_MOST_EACH_WAY] + losses[-_MOST_EACH_WAY:]


def class_shift_table(view: View) -> Table | None:
    """Tabulate the shifts in F1; or in average precision, where one of the two models has only scores."""
    say = view.say
    leader = view.results.verdict.leader
    rival = view.results.verdict.rival
    if view.task.has_positive_class or leader is None or rival is None:
        return None
    both_have_f1 = view.makes_predictions(leader) and view.makes_predictions(rival)
    metric = "f1" if both_have_f1 else "average_precision"

    rows = [
        [
            view.class_cell(shift.label),
            view.cell(view.estimates.pooled(leader, metric, shift.label)),
            view.cell(view.estimates.pooled(rival, metric, shift.label)),
            Cell(view.difference(shift.difference)),
        ]
        for shift in _largest_shifts(view, leader, rival, metric)
    ]
    if not rows:
        return None
    head = [say("table.class"), view.short(leader), view.short(rival), say("comparison.difference")]
    caption = say("comparison.shifts", metric=say.metric(metric), a=view.short(leader), b=view.short(rival))
    return Table(head, rows, caption=caption)
