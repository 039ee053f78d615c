"""The command line's inputs: where each is, and what its model is called."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError, listed
from reportgen.inputs.containers.opening import STDIN
from reportgen.inputs.limits import MOST_GROUPS, MOST_MODELS


@dataclass(frozen=True)
class Located:
    model: str
    location: str


def _exists(text: str) -> bool:
    try:
        return Path(text).exists()
    except (OSError, ValueError):
        return False


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem


def locate_inputs(inputs: Sequence[str]) -> list[Located]:
    """Files are named by their stems; where those are equal, by the first folder upwards that differs."""
    given: list[tuple[str | None, str]] = []
    for text in inputs:
        name, _, location = text.partition("=")
        given.append((name, location) if name and location and not _exists(text) else (None, text))
    if twice := [own[1] for own, times in Counter(given).items() if times > 1]:
        raise InputError(f"{twice[0]} is given twice. Give each file once, or name them: a=FILE b=FILE.")
    if sum(location == STDIN for _, location in given) > 1:
        raise InputError("stdin can be read only once. Save it to a file first.")
    paths = {
        location: Path(location).resolve() if location.endswith(("..", ".")) else Path(location).absolute()
        for name, location in given
        if name is None
    }
    levels = {
        location: [_stem(path), *(parent.name for parent in path.parents), path.name]
        for location, path in paths.items()
    }
    names = {}
    for location, own in levels.items():
        rivals = [other for key, other in levels.items() if key != location and other[0] == own[0]]
        at = next(
            (at for at in range(len(own)) if own[at] and all(other[at : at + 1] != [own[at]] for other in rivals)), None
        )
        names[location] = "stdin" if location == STDIN else location if at is None else own[at]
    if len(set(names.values())) < len(names):
        names = {location: f"{own[1]}/{own[0]}" for location, own in levels.items()}
    located = [
        Located((name or names[location]).encode(errors="replace").decode(), location) for name, location in given
    ]
    if clash := {name for name, _ in given if name} & set(names.values()):
        raise InputError(f"Two inputs would be called {listed(clash)}. Name each, as in old=FILE new=FILE.")
    models = Counter(own.model for own in located)
    if len(models) > MOST_MODELS or max(models.values()) > MOST_GROUPS:
        raise InputError(
            f"The limit is {MOST_MODELS} models, and {MOST_GROUPS:,} folds of each. Parts of one table go in a folder."
        )
    return located
