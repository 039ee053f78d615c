"""Holds a data frame's own headings against the `classes` that were given beside it."""

from collections.abc import Sequence

from reportgen.errors import InputError
from reportgen.read.cells.spelling import as_number, canonical, loose
from reportgen.words.messages import message, quoted


def places_of_classes(classes: Sequence[str], headings: Sequence[str]) -> list[int]:
    """Find each class's place among as many headings: by name if they name every class, and else in order.

    A heading that is the word for another class than the one in its place is refused.
    """
    named = _classes_named_by(headings, classes)
    if set(named) == set(classes):
        return [named.index(name) for name in classes]
    for heading, name, in_its_place in zip(headings, named, classes, strict=True):
        if name and name != in_its_place and as_number(name) is None:
            problem = message("read.heading_of_other_class", heading=quoted(heading), label=quoted(in_its_place))
            raise InputError(problem)
    return list(range(len(classes)))


def _classes_named_by(headings: Sequence[str], classes: Sequence[str]) -> list[str | None]:
    """Find the class that each heading spells, also after a prefix that all share, as in `p_cat` and `p_dog`."""
    by_spelling = {_spelling(name): name for name in classes}
    # A number after a prefix may be only a place, as in `column_0`.
    by_word = {spelling: name for spelling, name in by_spelling.items() if as_number(spelling) is None}
    prefix = _shared_prefix(headings)

    def class_named_by(heading: str) -> str | None:
        if heading in classes:
            return heading
        return by_spelling.get(_spelling(heading)) or by_word.get(_spelling(heading.removeprefix(prefix)))

    return [class_named_by(heading) for heading in headings]


def _shared_prefix(headings: Sequence[str]) -> str:
    """Return the longest start of all headings that ends in an underscore."""
    first = headings[0]
    starts = [first[: place + 1] for place, character in enumerate(first) if character == "_"]
    shared = [start for start in starts if all(heading.startswith(start) for heading in headings)]
    return max(shared, key=len, default="")


def _spelling(text: str) -> str:
    return loose(canonical(text))
