"""A confusion matrix with each cell marked as TP, FP, FN or TN of one class."""

from collections import defaultdict
from typing import NamedTuple

from reportgen.render.sections.matrix.counts import Counts
from reportgen.render.view import View
from reportgen.render.wording.formulas import count

_MOST_CLASSES = 10
_NAMED_OF_MANY = 8  # The rest are put together.
_WIDTH_OF_ALL_NAMES = 90  # in terminal cells
_OTHERS = -1  # in place of an index, for the classes that are put together


class MarkedCell(NamedTuple):
    """A count, and what it is for the class."""

    text: str
    outcome: str  # tp, fp, fn or tn; empty where there is no count


class MarkedMatrix(NamedTuple):
    """The matrix, and the filled cells that add up to the class's FP and FN."""

    names: list[str]  # of the columns; the rows have the first of them
    rows: list[list[MarkedCell]]
    false_positives: list[float]
    false_negatives: list[float]


def _shown_classes(view: View, counts: Counts, marked: int) -> list[int]:
    """List the indices of the rows. Of many classes, those least confused with the marked one are put together."""
    indices = list(range(len(view.results.classes)))
    if len(indices) > _MOST_CLASSES:
        confused = [entry.other_than(marked) for entry in counts.largest_first() if entry.involves(marked)]
        nearest = list(dict.fromkeys([marked, *confused]))
        return [*sorted(nearest[:_NAMED_OF_MANY]), _OTHERS]
    if view.task.has_positive_class:
        return sorted(indices, key=lambda index: index != marked)
    return indices


def _merged_amounts(counts: Counts, kept: list[int]) -> dict[tuple[int, int], float]:
    """Add up the cells of the classes that have no row and column of their own. An empty cell gives 0."""
    amounts = defaultdict[tuple[int, int], float](int)
    for (truth, predicted), amount in counts.amounts.items():
        row = truth if truth in kept else _OTHERS
        column = predicted if predicted in kept else _OTHERS
        amounts[row, column] += amount
    return amounts


def _outcome(truth: int, predicted: int, marked: int) -> str:
    if predicted == marked:
        return "tp" if truth == marked else "fp"
    return "fn" if truth == marked else "tn"


def _column_name(view: View, counts: Counts, index: int, width: int) -> str:
    """Name a class, the classes that are put together, or none."""
    if index == _OTHERS:
        return view.say("working.others")
    if index == counts.none:
        return view.say("matrix.unanswered")
    return view.short(view.results.classes[index], width)


def marked_matrix(view: View, model: str, label: str) -> MarkedMatrix | None:
    """Lay out a model's matrix round one class, if it has a matrix."""
    matrix = next((matrix for matrix in view.results.matrices if matrix.model == model), None)
    if matrix is None:
        return None
    counts = Counts(matrix, len(view.results.classes))
    marked = view.class_index[label]
    shown = _shown_classes(view, counts, marked)
    truths = counts.rows(shown)
    columns = counts.columns(shown)
    amounts = _merged_amounts(counts, kept=columns)

    rows = [
        [MarkedCell(count(amounts[truth, predicted]), _outcome(truth, predicted, marked)) for predicted in columns]
        for truth in truths
    ]
    if counts.only_predicted:  # Nobody can count what is rightly left unmarked.
        rows[-1][-1] = MarkedCell(text="", outcome="")
    down_column = [amounts[truth, marked] for truth in truths if truth != marked]
    along_row = [amounts[marked, predicted] for predicted in columns if predicted != marked]
    return MarkedMatrix(
        names=[_column_name(view, counts, index, _WIDTH_OF_ALL_NAMES // len(columns)) for index in columns],
        rows=rows,
        false_positives=[amount for amount in down_column if amount],
        false_negatives=[amount for amount in along_row if amount],
    )
