"""What the model of each input on the command line is called."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.homes import is_home, public_name
from reportgen.read.limits import MOST_GROUPS, MOST_MODELS
from reportgen.read.open import STDIN
from reportgen.words.addresses import is_address, path_on_disk, public_address, public_path, split_input
from reportgen.words.messages import listed, message


class Input(NamedTuple):
    """A file or a folder, and its model. Inputs of one name are one model's folds or seeds."""

    name: str  # empty until one has been found, if none was given
    location: str


def name_inputs(words: Sequence[str]) -> list[Input]:
    """Name each input. It is given as MODEL=path, or as a path alone."""
    given = [_parse_input(word) for word in words]
    _check_each_is_given_once(given)

    name_of_path = _names_of_paths([location for name, location in given if not name])
    clashes = {name for name, _ in given if name} & set(name_of_path.values())
    if clashes:
        raise InputError(message("dataset.input_names_clash", names=listed(clashes)))
    inputs = [Input(_printable(name or name_of_path[location]), location) for name, location in given]

    files_by_model = Counter(name for name, _ in inputs)
    if len(files_by_model) > MOST_MODELS or max(files_by_model.values()) > MOST_GROUPS:
        raise InputError(message("dataset.too_many_inputs", most_models=MOST_MODELS, most_folds=MOST_GROUPS))
    return inputs


def _parse_input(word: str) -> Input:
    """Split MODEL=path, unless a file is called just that."""
    name, location = split_input(word)
    if name and not os.path.lexists(word):
        return Input(name, location)
    return Input("", word)


def _check_each_is_given_once(inputs: Sequence[Input]) -> None:
    """Refuse a file that is given twice under one name, and stdin twice under any."""
    for given, times in Counter(inputs).items():
        if times > 1:
            raise InputError(message("dataset.input_given_twice", location=public_address(given.location)))
    if sum(given.location == STDIN for given in inputs) > 1:
        raise InputError(message("dataset.stdin_twice"))


def _printable(name: str) -> str:
    """Put a question mark for each byte of a file's name that is no text."""
    return name.encode(errors="replace").decode()


def _names_of_paths(locations: Sequence[str]) -> dict[str, str]:
    """Name files by their stems; where those are equal, by the first folder upwards that differs.

    If even those names are not all different, every file is named by its folder and its stem.
    A home folder names nothing, so files that differ only in that are numbered.
    """
    candidates = {location: _candidate_names(location) for location in locations}
    names = {location: _distinguishing_name(location, candidates) for location in candidates}
    if _are_usable(names):
        return names
    names = {location: f"{folder}/{stem}".lstrip("/") for location, (stem, folder, *_) in candidates.items()}
    if _are_usable(names):
        return names
    return {location: f"{name}-{number}" for number, (location, name) in enumerate(names.items(), start=1)}


def _are_usable(names: dict[str, str]) -> bool:
    return all(names.values()) and len(set(names.values())) == len(names)


def _candidate_names(location: str) -> list[str]:
    """List what a path could be called: its stem, then each folder upwards, and last its name with the suffix."""
    location = path_on_disk(location) or location
    if is_address(location):
        remote = PurePosixPath(public_path(location))
        stem = PurePosixPath(remote.name.removesuffix(".gz")).stem
        return [stem, *(folder.name for folder in remote.parents), remote.name]
    path = Path(location).resolve() if location.endswith(".") else Path(location).absolute()
    name = public_name(path)
    stem = name if path.is_dir() else Path(name.removesuffix(".gz")).stem
    below_home = list(takewhile(lambda folder: not is_home(folder), path.parents))
    unnamed = [""] * (len(path.parents) - len(below_home))
    return [stem, *(folder.name for folder in below_home), *unnamed, name]


def _distinguishing_name(location: str, candidates: dict[str, list[str]]) -> str:
    """Choose a path's first candidate that no path of the same stem has at that level. It is empty if there is none."""
    if location == STDIN:
        return "stdin"
    own = candidates[location]
    namesakes = [names for other, names in candidates.items() if other != location and names[0] == own[0]]
    for level, name in enumerate(own):
        taken = [names[level] for names in namesakes if level < len(names)]
        if name and name not in taken:
            return name
    return ""
