"""One model's table of classes by metrics."""

from collections.abc import Sequence

from reportgen.render.sections.side_by_side import AVERAGES
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View

MAIN_METRICS = ("support", "precision", "recall", "f1", "roc_auc", "average_precision")

_ROWS_OF_WHOLE_TABLES = 3000  # that a page has room for, over all models
_LEAST_ROWS_OF_EXCERPT = 10
_MOST_ROWS_OF_EXCERPT = 100
_PROBED_CLASSES = 50  # A metric gets a column if one of the first classes has it.


def _most_rows(view: View, model: str) -> int:
    """Count the classes that a model's table has room for. The best models' are whole, and the leader's always."""
    class_count = len(view.results.classes)
    rank = view.ranked.index(model) + 1
    if rank == 1 or rank * class_count <= _ROWS_OF_WHOLE_TABLES:
        return class_count
    share_of_rows = _ROWS_OF_WHOLE_TABLES // len(view.ranked) // 3
    return max(_LEAST_ROWS_OF_EXCERPT, min(_MOST_ROWS_OF_EXCERPT, share_of_rows))


def _present_metrics(view: View, model: str, wanted: Sequence[str], labels: list[str]) -> list[str]:
    """Keep the metrics that the model has for these classes."""
    probed = [*labels[:_PROBED_CLASSES], view.results.positive]
    return [metric for metric in wanted if any(view.estimates.pooled(model, metric, label) for label in probed)]


def _cell(view: View, model: str, metric: str, label: str | None, *, interval: bool) -> Cell:
    """Show one value. In a table that is taken alone, it is bold if no other model's is better."""
    cell = view.cell(view.estimates.pooled(model, metric, label), interval=interval)
    if not (view.whole and view.has_rivals and cell.text):
        return cell
    of_all_models = view.best_cells(view.ranked, metric, label, pooled=True)
    return cell._replace(strong=of_all_models[view.ranked.index(model)].strong)


def class_table(view: View, model: str, wanted: Sequence[str] = MAIN_METRICS, intervals: bool = True) -> Table:
    """Build one model's table of classes by metrics, with the averages over classes at its foot."""
    labels = view.classes_within(model, _most_rows(view, model))
    metrics = _present_metrics(view, model, wanted, labels)

    rows = []
    for label in labels:
        cells = [_cell(view, model, metric, label, interval=intervals) for metric in metrics]
        rows.append([view.class_cell(label), *cells])
    foot = []
    for average in AVERAGES:
        cells = [_cell(view, model, f"{metric}_{average}", None, interval=intervals) for metric in metrics]
        if any(cell.text for cell in cells):
            foot.append([Cell(view.say(f"classes.{average}")), *cells])

    return Table(
        head=[view.say("table.class"), *map(view.heading, metrics)],
        rows=rows,
        foot=foot,
        sortable=len(rows) > 2,
        remark=view.say.showing("table.weakest", len(labels), len(view.results.classes)),
    )
