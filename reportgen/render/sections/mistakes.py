"""The errors that each model was surest of."""

from reportgen.render import numbers
from reportgen.render.tables import Cell, Pane, Table
from reportgen.render.view import Values, View


def _table(view: View, model: str) -> Table:
    say = view.say
    columns = view.results.settings.show
    rows = []
    mistakes = [mistake for mistake in view.results.mistakes if mistake.model == model]
    for mistake in mistakes:
        texts = [view.short(text, 200 if view.printed else 500) for text in mistake.shown]
        for labels in (mistake.truth, mistake.predicted):
            texts.append(view.short(say("join.comma").join(labels), 120) or say("mistakes.no_label"))
        rows.append([*map(Cell, texts), Cell(numbers.decimal(mistake.score, 4))])
    has_scores = any(mistake.score is not None for mistake in mistakes)
    head = [*map(view.short, columns), *say.each("matrix.truth", "matrix.predicted", "chart.score")]
    table = Table(head, rows, say("mistakes.caption" if has_scores else "mistakes.unranked"), labels=len(head) - 1)
    return table if has_scores else table.without_column(len(head) - 1)


def build(view: View) -> Values | None:
    """Build the section, with a pane for each model that has mistakes."""
    models = view.best_first({mistake.model for mistake in view.results.mistakes})[: 1 if view.printed else None]
    every = {mistake.model for mistake in view.results.mistakes}
    remark = view.say.showing("table.best_models", len(models), len(every))
    panes = [Pane(view.model_cell(model), _table(view, model)) for model in models]
    return {"panes": panes, "remark": remark} if panes else None
