"""Which class is the positive one. The scores' AUC never has a say."""

from collections import Counter
from collections.abc import Sequence

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.classes import Classes, Entrant
from reportgen.inputs.spelling import Spelling, canonical
from reportgen.inputs.vocabulary import OPPOSITES
from reportgen.results.records import Finding

PREDICTED = "predicted"


def named_class(wanted: str, option: str, classes: Classes, spelling: Spelling) -> str:
    for label in (canonical(wanted), spelling.name(wanted)):
        if classes.spelt(label) in classes.names:
            return classes.spelt(label)
    booleans = {"1": "True", "0": "False", "True": "1", "False": "0"}
    alike = [
        name
        for name in classes.names
        if name.casefold() == wanted.casefold() or name == booleans.get(canonical(wanted))
    ]
    if len(alike) != 1:
        raise InputError(f"{option} {quoted(wanted)} is not one of the classes. {suggestion(wanted, classes.names)}")
    return alike[0]


def opposite(label: str) -> str | None:
    """The class that must be there too when only one occurs."""
    pairs = OPPOSITES | {no: yes for yes, no in OPPOSITES.items()} | {"-1": "1"}
    other = pairs.get(label) or pairs.get(label.casefold())
    return other and (other.upper() if label.isupper() else other.title() if label.istitle() else other)


def _conventional(classes: Classes, spelling: Spelling) -> str | None:
    """A class that `--names` or a score column renamed still counts under its first name."""
    usual = {word.casefold() for word in OPPOSITES}
    renamed = [classes.spelt(spelling.name(word)) for word in ("1", "True")]
    for found in (
        [name for name in classes.names if name.casefold() in usual],
        list({n for n in renamed if n in classes.names}),
    ):
        if len(found) == 1:
            return found[0]
    return None


def _rises_with(entrant: Entrant, classes: Classes) -> str | None:
    means = {classes.spelt(label): float(own.sums[0]) / own.rows for label, own in entrant.facts.by_pred.items()}
    return max(means, key=means.__getitem__) if len(set(means.values())) == 2 == len(means) else None


def choose_positive(
    classes: Classes, spelling: Spelling, entrants: Sequence[Entrant], lone: dict[str, str | None], notes: list[Finding]
) -> str:
    """`lone` holds the models with a lone score of one class, and that class where it is known."""
    unnamed = [entrant for entrant in entrants if entrant.name in lone and lone[entrant.name] is None]
    clues = (
        ("positive_named", next((label for label in lone.values() if label), None)),
        ("positive_usual", _conventional(classes, spelling)),
        ("positive_rises", next(filter(None, (_rises_with(entrant, classes) for entrant in unnamed)), None)),
    )
    kind, label = next(((kind, label) for kind, label in clues if label), ("positive_rarer", None))
    if label is None and unnamed:
        raise unnamed[0].refusal(
            f"nothing says which class of {quoted(unnamed[0].truth_column)} the score is for: {listed(classes.names)}. "
            "Give --positive with the class that a high score points to."
        )
    if label is None:
        support = Counter[str]()
        for name, amount in entrants[0].facts.truth.items():
            support[classes.spelt(name)] += amount
        label = min(reversed(classes.names), key=lambda name: support[name])
    notes.append(assumed(kind, ["--positive", label], label=label))
    return label
