"""A confusion matrix laid out as a heat map. `scripts/matrix.js` lays out the same for another class."""

import math
from typing import Literal, NamedTuple

from rich.cells import cell_len

from reportgen.findings.of_models import WeakClass
from reportgen.render.sections.matrix.counts import Counts
from reportgen.render.tables import Cell
from reportgen.render.view import MANY_CLASSES, View
from reportgen.words import numbers

SHADES = 8  # of each hue
NAME_WIDTH = 24

# Numbers of classes.
_SMALL = 6  # Such a matrix has room for its zeros and its shares.
_CROWDED = 10  # A larger one has room for fewer digits, and for hardly any name over a column.
_EXCERPT = 16  # that are shown of many classes
_COLUMNS_FOR_NONE = 2  # whose room the entities' column for none takes
_NEIGHBOURHOOD = 6  # a weak class, and those that it is most confused with
_ALWAYS_NAMED = 4  # So few columns are never numbered.

_WIDTH_OF_ALL_COLUMNS = 90  # in terminal cells
_CROWDED_COLUMN_WIDTH = 3
_CROWDED_DIGITS = 2
_LEAST_DARKEST_ERROR = 0.25  # An error gets the darkest shade only if it is at least this share of its row.

# By row and column, with the positive class first.
_BINARY_OUTCOMES = (("TP", "FN"), ("FP", "TN"))


class Square(NamedTuple):
    """One cell of a heat map."""

    amount: float
    text: str
    shade: str  # a class of the style sheets: none, void, hit1 to hit8, or miss1 to miss8
    share: str  # of its row
    outcome: str = ""  # TP, FN, FP or TN, in a binary task


class ClassLine(NamedTuple):
    """One class's row of a heat map, and the margins of its column."""

    name: Cell
    number: str  # stands for the class over its column, where names would not fit
    squares: list[Square]
    row_total: float
    column_total: float
    recall: str
    precision: str


class HeatMap(NamedTuple):
    """All classes of a matrix, or an excerpt of them."""

    lines: list[ClassLine]
    unanswered: float  # the total of the column for none
    none_row: list[Square]  # Only entities have one, and they always have the column too.
    none_row_total: float
    size: Literal["small", "medium", "large"]
    square_width: float  # in ems
    names_width: float  # in ems
    remark: str  # that it is an excerpt, if it is


def _excerpt(view: View, counts: Counts) -> list[int]:
    """Pick some of many classes: the weak ones, each with those that it is confused with; then the most confused."""
    errors_first = sorted(counts.largest_first(), key=lambda entry: not entry.is_error)
    weak_labels = [finding.label for finding in WeakClass.among(view.results.findings)]
    picked = []
    for label in (view.weakest_class, *weak_labels):
        index = view.class_index[label]
        neighbours = [entry.other_than(index) for entry in errors_first if entry.involves(index)]
        picked += [index, *neighbours][:_NEIGHBOURHOOD]
    for entry in errors_first:
        picked += [entry.truth, entry.predicted]
    room = _EXCERPT - _COLUMNS_FOR_NONE if counts.only_predicted else _EXCERPT
    return list(dict.fromkeys(picked))[:room]


def _shown_classes(view: View, counts: Counts) -> list[int]:
    """List the indices of the classes to show. A positive class comes first."""
    classes = view.results.classes
    indices = list(range(len(classes)))
    if view.task.has_positive_class:
        return sorted(indices, key=lambda index: classes[index] != view.results.positive)
    if len(classes) <= MANY_CLASSES:
        return indices
    return _excerpt(view, counts)


class Shading:
    """Shades hits by their share of the class, and errors on a separate scale, or they would not show."""

    def __init__(self, counts: Counts, *, shows_zeros: bool) -> None:
        self._counts = counts
        self._shows_zeros = shows_zeros
        error_shares = [
            counts.share_of_class(truth, predicted)
            for (truth, predicted), amount in counts.amounts.items()
            if truth != predicted and amount
        ]
        self._darkest_error = max([_LEAST_DARKEST_ERROR, *error_shares])

    def step(self, truth: int, predicted: int) -> int:
        """Return the depth of a filled cell's shade, from 1 to `SHADES`."""
        share = self._counts.share_of_class(truth, predicted)
        depth = share if truth == predicted else math.sqrt(share / self._darkest_error)
        return max(1, math.ceil(depth * SHADES))

    def square(self, truth: int, predicted: int) -> Square:
        """Show one cell."""
        amount = self._counts.amount(truth, predicted)
        if truth == predicted == self._counts.none:  # Nobody can count what is rightly left unmarked.
            return Square(amount=0, text="", shade="void", share="")
        if not amount:
            text = numbers.amount(amount) if self._shows_zeros else ""
            return Square(amount=amount, text=text, shade="none", share="")
        hue = "hit" if truth == predicted else "miss"
        step = self.step(truth, predicted)
        of_row = numbers.percent(self._counts.share_of_row(truth, predicted))
        return Square(amount=amount, text=numbers.amount(amount), shade=f"{hue}{step}", share=of_row)


def _squares(view: View, counts: Counts, shown: list[int]) -> list[list[Square]]:
    """Show the cells of these classes, row by row."""
    columns = counts.columns(shown)
    shading = Shading(counts, shows_zeros=len(shown) <= _SMALL)
    rows = [[shading.square(truth, predicted) for predicted in columns] for truth in counts.rows(shown)]
    if view.task.has_positive_class and len(shown) == len(columns) == 2:
        for row, outcomes in zip(rows, _BINARY_OUTCOMES, strict=True):
            for column, outcome in enumerate(outcomes):
                row[column] = row[column]._replace(outcome=outcome)
    return rows


def _needs_numbers(view: View, column_count: int) -> bool:
    """Tell whether the classes' names are too wide to stand over so many columns."""
    room = _CROWDED_COLUMN_WIDTH if column_count > _CROWDED else _WIDTH_OF_ALL_COLUMNS // column_count
    return column_count > _ALWAYS_NAMED and any(cell_len(label) > room for label in view.results.classes)


def _margin(view: View, model: str, metric: str, label: str, digits: int) -> str:
    return numbers.decimal(view.estimates.pooled_value(model, metric, label), digits)


def margins_for_excerpts(view: View, model: str) -> dict[str, list[str]]:
    """Format every class's recall and precision, for whichever excerpt the reader's choice brings."""
    return {
        metric: [_margin(view, model, metric, label, _CROWDED_DIGITS) for label in view.results.classes]
        for metric in ("recall", "precision")
    }


def _lines(view: View, counts: Counts, shown: list[int], squares: list[list[Square]]) -> list[ClassLine]:
    """Give each class its row, with its margins. These count all classes, shown or not."""
    is_numbered = _needs_numbers(view, len(shown))
    digits = _CROWDED_DIGITS if len(shown) > _CROWDED else 3
    lines = []
    for row, index in enumerate(shown):
        label = view.results.classes[index]
        line = ClassLine(
            name=view.name_cell(label, NAME_WIDTH)._replace(label=index),
            number=str(row + 1) if is_numbered else "",
            squares=squares[row],
            row_total=counts.row_totals[index],
            column_total=counts.column_totals[index],
            recall=_margin(view, counts.model, "recall", label, digits),
            precision=_margin(view, counts.model, "precision", label, digits),
        )
        lines.append(line)
    return lines


def _size(class_count: int) -> Literal["small", "medium", "large"]:
    if class_count <= _SMALL:
        return "small"
    return "medium" if class_count <= _EXCERPT else "large"


def _square_width(view: View, lines: list[ClassLine]) -> float:
    """Return the width in ems that the widest heading of a column needs, within bounds."""
    widest = max(cell_len(line.number or line.name.text) for line in lines)
    letter_width = 0.8 if view.task.has_spans else 0.58  # Types are mostly written in capitals.
    return round(min(5.6, max(1.9, letter_width * widest)), 1)


def _names_width(lines: list[ClassLine]) -> float:
    """Return the width in ems of the column of names."""
    widest = max(cell_len(line.name.text) for line in lines)
    return round(2 + 0.55 * widest, 1)


def heat_map(view: View, counts: Counts) -> HeatMap:
    """Lay out a model's matrix."""
    shown = _shown_classes(view, counts)
    squares = _squares(view, counts, shown)
    lines = _lines(view, counts, shown, squares)
    return HeatMap(
        lines=lines,
        unanswered=counts.column_totals[counts.none],
        none_row=squares[-1] if counts.only_predicted else [],
        none_row_total=counts.row_totals[counts.none],
        size=_size(len(shown)),
        square_width=_square_width(view, lines),
        names_width=_names_width(lines),
        remark=view.say.showing("matrix.excerpt", len(shown), len(view.results.classes)),
    )
