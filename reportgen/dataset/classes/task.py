"""Decides whether the task is binary, multiclass, multilabel or one of entities. From here on, code asks the `Task`."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.dataset.classes.find import Classes, find_classes
from reportgen.dataset.limits import check_limit
from reportgen.dataset.profile import Profile
from reportgen.errors import InputError
from reportgen.options.reading import ReadingOptions
from reportgen.read.cells.spelling import natural_order
from reportgen.read.limits import MOST_CLASSES
from reportgen.read.vocabulary import OPPOSITES
from reportgen.tasks import TASKS, Task
from reportgen.words.messages import listed, message, quoted


def decide_classes_and_task(
    profiles: Sequence[Profile], listed_classes: Sequence[str], reading: ReadingOptions
) -> tuple[Classes, Task]:
    """Find the classes. The task is the one that is given, or else follows from them."""
    has_entities = _has_entities(profiles)
    has_sets = _has_label_sets(profiles)
    classes = find_classes(profiles, listed_classes, reading.task, has_sets or has_entities)
    check_limit(classes.names, MOST_CLASSES, "dataset.too_many_classes")
    if not classes.names:
        raise profiles[0].error(message("entities.none" if has_entities else "dataset.no_labels"))

    if has_entities:
        return classes, TASKS["entities"]
    if reading.task == "entities":
        raise profiles[0].error(message("entities.no_sequences", column=quoted(profiles[0].model.truth.column)))
    if has_sets:
        return classes, TASKS["multilabel"]
    if reading.task == "multilabel":
        raise InputError(message("dataset.multilabel_needs_sets"))
    if reading.task == "multiclass":
        return classes, TASKS["multiclass"]

    if len(classes.names) == 1:
        classes = _with_second_class(classes, reading)
    if reading.task == "binary" and len(classes.names) > 2 and not reading.positive:
        raise InputError(message("dataset.binary_needs_positive", classes=listed(classes.names)))
    is_binary = reading.task == "binary" or len(classes.names) == 2
    return classes, TASKS["binary" if is_binary else "multiclass"]


def _has_entities(profiles: Sequence[Profile]) -> bool:
    """Tell whether the rows are sentences with spans. All models must agree."""
    without = [profile for profile in profiles if not profile.model.truth.holds_entities]
    if 0 < len(without) < len(profiles):
        raise without[0].error(message("entities.beside_labels"))
    return not without


def _has_label_sets(profiles: Sequence[Profile]) -> bool:
    """Tell whether a row can have several labels. All models must agree."""
    has_sets = [profile.model.is_multilabel for profile in profiles]
    if any(has_sets) and not all(has_sets):
        raise InputError(message("dataset.labels_and_sets"))
    return has_sets[0]


def _with_second_class(classes: Classes, reading: ReadingOptions) -> Classes:
    """Add the other class, where a binary test set happens to hold only one."""
    [only] = classes.names
    if reading.positive and reading.positive.casefold() != only.casefold():
        other = reading.positive
    elif opposite := opposite_of(only):
        other = opposite
    elif reading.task == "binary" or reading.positive:
        other = f"not {only}"
    else:
        return classes
    return replace(classes, names=natural_order({only, other}))


def opposite_of(label: str) -> str | None:
    """Return the usual opposite of a label, such as No for Yes, in the same letter case."""
    opposites = OPPOSITES | {no: yes for yes, no in OPPOSITES.items()} | {"-1": "1"}
    opposite = opposites.get(label) or opposites.get(label.casefold())
    if opposite is None:
        return None
    if label.isupper():
        return opposite.upper()
    return opposite.title() if label.istitle() else opposite
