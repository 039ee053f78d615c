"""The Confusion matrix section: each model's matrix, and its commonest confusions."""

from reportgen.render.sections.common import best_model_first
from reportgen.render.sections.matrix import confusions
from reportgen.render.sections.matrix.counts import Counts
from reportgen.render.sections.matrix.heat_map import NAME_WIDTH, Shading, heat_map, margins_for_excerpts
from reportgen.render.sections.matrix.kinds import kind_table
from reportgen.render.sections.matrix.standalone import count_table, figures
from reportgen.render.tables import Pane
from reportgen.render.view import MANY_CLASSES, Values, View
from reportgen.results.records import Matrix

__all__ = ["build", "count_table", "figures", "kind_table"]

_MOST_STORED_CELLS = 40_000  # that the page keeps, to show any class's confusions

# Matrices stand side by side where they are this small and this few.
_MOST_CLASSES_SIDE_BY_SIDE = 3
_MOST_SIDE_BY_SIDE = 6
_MOST_PRINTED_SIDE_BY_SIDE = 3


def _for_script(view: View, matrix: Matrix) -> Values:
    """Give a matrix's filled cells. Where it is shown as an excerpt, add their shades and the margins."""
    class_count = len(view.results.classes)
    counts = Counts(matrix, class_count)
    filled = [place for place, amount in counts.amounts.items() if amount]
    stored: Values = {"cells": [(*place, counts.amounts[place]) for place in filled]}
    if class_count > MANY_CLASSES:
        shading = Shading(counts, shows_zeros=False)
        stored["steps"] = [shading.step(*place) for place in filled]
        stored |= margins_for_excerpts(view, matrix.model)
    return stored


def _store_cells(view: View, matrices: list[Matrix]) -> None:
    """Give the page's script the cells of the best models' matrices, as far as it has room."""
    classes = view.results.classes
    by_model = {}
    room = _MOST_STORED_CELLS
    for matrix in matrices:
        room -= len(matrix.cells)
        if room < 0:
            break
        by_model[view.index[matrix.model]] = _for_script(view, matrix)
    view.store.facts["matrices"] = by_model

    short_names = [view.short(label, NAME_WIDTH) for label in classes]
    view.store.facts["tiny"] = {index: name for index, name in enumerate(short_names) if name != classes[index]}


def _pane(view: View, matrix: Matrix) -> Pane:
    """Build one model's heat map, and what is said of its errors."""
    counts = Counts(matrix, len(view.results.classes))
    content = {
        "heat_map": heat_map(view, counts),
        "errors": confusions.describe_errors(view, counts),
        "of_class": "" if view.task.has_positive_class else confusions.describe_class(view, counts, view.weakest_class),
        "confusions": confusions.commonest_confusions(view, counts),
    }
    return Pane(view.model_cell(matrix.model), content)


def build(view: View) -> Values | None:
    """Build the section, with a pane for each model that has a matrix."""
    filled = (matrix for matrix in view.results.matrices if matrix.cells or matrix.unanswered or matrix.entities)
    matrices = best_model_first(view, filled)
    row_count = len(view.results.classes) + view.task.has_spans  # Spans have a row for none.
    has_few_classes = row_count <= _MOST_CLASSES_SIDE_BY_SIDE
    if view.printed:
        shown = matrices[: _MOST_PRINTED_SIDE_BY_SIDE if has_few_classes else 1]
    else:
        shown = matrices
        if not view.task.has_positive_class:
            _store_cells(view, matrices)
    if not shown:
        return None
    return {
        "panes": [_pane(view, matrix) for matrix in shown],
        "side_by_side": view.has_rivals and has_few_classes and len(shown) <= _MOST_SIDE_BY_SIDE,
        "remark": view.say.showing("table.best_models", len(shown), len(matrices)),
        "kinds": kind_table(view),
    }
