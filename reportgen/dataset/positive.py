"""Which class is the positive one. The scores' AUC never has a say."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

from reportgen.dataset.classes import Classes
from reportgen.dataset.profile import Profile
from reportgen.dataset.scores import is_numbered_from_one, rises_with
from reportgen.findings.of_cells import PositiveClue
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.spelling import natural_order
from reportgen.read.vocabulary import OPPOSITES, POSITIVE_WORDS
from reportgen.words.messages import listed, quoted, tr

BY_RARITY: Final = "positive_rarer"
BY_GUESS: Final = "positive_one"


def _opposite(label: str) -> str | None:
    pairs = OPPOSITES | {no: yes for yes, no in OPPOSITES.items()} | {"-1": "1"}
    other = pairs.get(label) or pairs.get(label.casefold())
    if other and label.isupper():
        return other.upper()
    return other.title() if other and label.istitle() else other


def with_both_classes(classes: Classes, options: InputOptions) -> Classes:
    """Add the other class, where a binary test set happens to hold only one."""
    if len(classes.names) != 1 or options.reading.task in ("multiclass", "multilabel"):
        return classes
    only = classes.names[0]
    other = (
        options.reading.positive
        if options.reading.positive and options.reading.positive.casefold() != only.casefold()
        else _opposite(only)
    )
    if other is None and (options.reading.task == "binary" or options.reading.positive):
        other = f"not {only}"
    return replace(classes, names=natural_order({only, other})) if other else classes


def _conventional(classes: Classes) -> str | None:
    """Find the class called 1, True or yes. One that --names or a score column renamed still counts."""
    usual = [name for name in classes.names if name.casefold() in POSITIVE_WORDS]
    renamed = list({classes.of(classes.spelling.name(word)) for word in ("1", "True")}.intersection(classes.names))
    return next((found[0] for found in (usual, renamed) if len(found) == 1), None)


def choose_positive(
    classes: Classes, profiles: Sequence[Profile], lone: Mapping[str, str | None]
) -> tuple[str, PositiveClue]:
    """Return the positive class, and the kind of clue that chose it.

    `lone` holds the models with a lone score of one class, and that class where it is known.
    """
    unnamed = [profile for profile in profiles if lone.get(profile.model.name, "") is None]
    rising = next(filter(None, (rises_with(profile, classes) for profile in unnamed)), None)
    is_usual = not (unnamed and is_numbered_from_one(classes))
    clues: dict[PositiveClue, str | None] = {
        "positive_named": next(filter(None, lone.values()), None),
        "positive_usual": _conventional(classes) if is_usual else None,
        "positive_rises": rising,
        BY_GUESS: _conventional(classes),
    }
    for clue, label in clues.items():
        if label:
            return label, clue
    if unnamed:
        raise unnamed[0].error(
            tr(
                "nothing says which class of {column} the score is for: {classes}. Give {option:positive} with the "
                "class that a high score points to.",
                column=quoted(unnamed[0].model.truth.column),
                classes=listed(classes.names),
            ),
        )
    support = Counter[str]()
    for label, amount in profiles[0].truth.items():
        support[classes.of(label)] += amount
    return min(reversed(classes.names), key=lambda name: support[name]), BY_RARITY
