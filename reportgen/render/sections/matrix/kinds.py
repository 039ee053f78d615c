"""Each model's entities by kind: right, of the wrong type, of the wrong boundary, missed or spurious."""

from reportgen.render.sections.common import best_model_first
from reportgen.render.sections.listings import listing_link
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.words import numbers

_KINDS = ("right", "wrong_type", "wrong_boundary", "missed", "spurious")


def kind_table(view: View) -> Table | None:
    """Tabulate the kinds, with a row for each model. There is no table unless the task has entities."""
    rows = []
    records = []
    for matrix in best_model_first(view, view.results.matrices):
        if matrix.entities is None:
            continue
        amounts = {kind: getattr(matrix.entities, kind) for kind in _KINDS}
        cells = [Cell(numbers.amount(amounts[kind]), rows=listing_link(view, matrix.model, kind)) for kind in _KINDS]
        rows.append([view.model_cell(matrix.model), *cells])
        records.append(
            {"model": matrix.model, **amounts, "predicted_wrong_boundary": matrix.entities.predicted_wrong_boundary}
        )
    if not rows:
        return None
    head = view.say.each("table.model", *(f"kinds.{kind}" for kind in _KINDS))
    caption = view.say.join(view.say("kinds.key"), view.say("kinds.seeds") if view.study.seeds else "")
    return Table(head, rows, caption=caption, records=records)
