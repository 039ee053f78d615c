"""What is said of a matrix's errors: how many there are, and which classes are confused."""

from reportgen.render.sections.matrix.counts import Counts, Entry
from reportgen.render.sections.matrix.heat_map import NAME_WIDTH
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.words import numbers

_MOST_CONFUSIONS = 5
_FEW_CLASSES = 3  # Of so few, no confusions are listed.
_SOUND_DECIMALS = 6  # of a sum of weights


def describe_errors(view: View, counts: Counts) -> str:
    """Say how many examples are wrong; in a binary task, of which kind."""
    if view.task.has_positive_class and not counts.only_true:
        positive = view.class_index[view.weakest_class]
        negative = 1 - positive
        misses = numbers.amount(counts.amount(positive, negative))
        false_alarms = numbers.amount(counts.amount(negative, positive))
        return view.say("matrix.binary_errors", missed=misses, false=false_alarms)
    unanswered = sum(counts.only_true)
    wrong = sum(entry.amount for entry in counts.entries if entry.is_error) + unanswered
    total = sum(entry.amount for entry in counts.entries) + unanswered
    return view.say(
        "matrix.errors",
        wrong=numbers.amount(round(wrong, _SOUND_DECIMALS)),
        total=numbers.amount(round(total, _SOUND_DECIMALS)),
    )


def _quoted(view: View, label: str) -> str:
    """Quote a class as the matrix names it, so that long names leave the counts in sight."""
    return view.say("join.quoted", name=view.short(label, NAME_WIDTH))


def _other_classes(view: View, errors: list[Entry], index: int) -> str:
    """List the classes that these errors confuse with the class at `index`, each with its count."""
    items = []
    for error in errors[:_MOST_CONFUSIONS]:
        other = view.results.classes[error.other_than(index)]
        items.append(view.say("script.counted", name=_quoted(view, other), count=numbers.amount(error.amount)))
    return view.say.series(items, len(errors))


def describe_class(view: View, counts: Counts, name: str) -> str:
    """Say what a class is confused with, in both directions. `scripts/matrix.js` does so for the reader's choice."""
    say = view.say
    label = _quoted(view, name)
    index = view.class_index[name]
    errors = counts.errors()

    if misses := [error for error in errors if error.truth == index]:
        of_misses = say("script.taken_for", label=label, others=_other_classes(view, misses, index))
    else:
        of_misses = say("script.not_taken_for", label=label)
    if false_alarms := [error for error in errors if error.predicted == index]:
        of_false_alarms = say("script.taken_as", label=label, others=_other_classes(view, false_alarms, index))
    else:
        of_false_alarms = say("script.not_taken_as", label=label)
    return say.join(of_misses, of_false_alarms)


def commonest_confusions(view: View, counts: Counts) -> Table | None:
    """Tabulate the largest cells off the diagonal, if there are more than a few classes."""
    classes = view.results.classes
    errors = [error for error in counts.errors() if error.amount]
    if not errors or len(classes) <= _FEW_CLASSES:
        return None
    rows = [
        [
            view.class_cell(classes[error.truth], NAME_WIDTH),
            view.class_cell(classes[error.predicted], NAME_WIDTH),
            Cell(numbers.amount(error.amount)),
            Cell(numbers.percent(counts.share_of_row(error.truth, error.predicted))),
        ]
        for error in errors[:_MOST_CONFUSIONS]
    ]
    head = view.say.each("matrix.truth", "matrix.predicted", "table.support", "matrix.of_class")
    return Table(head, rows, caption=view.say("matrix.confusions"), labels=2)
