"""Finding confusion matrices under the keys of a JSON file."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from reportgen.read.matrices.as_tables import OUTCOMES, Found
from reportgen.read.matrices.in_grids import axis_in_prose
from reportgen.read.table import counted_place
from reportgen.read.vocabulary import CLASS_LISTS, plain, role_of, without_axis
from reportgen.words.messages import tr

_MOST_ITEMS = 1000
_Path = tuple[str, ...]
_GENERIC = re.compile(r"(?i)confusion[ _-]?matri(?:x|ces)|(?<![a-z])(?:cm|matrix)(?![a-z])|混淆矩阵")


def _are_numbers(values: Any) -> bool:
    return all(type(value) in (int, float) and value >= 0 for value in values)


def _text(value: float) -> str:
    return repr(value).removesuffix(".0")


def _square(value: Any, lists: list[list[Any]], stated: str | None, place: str) -> Found | None:
    """Read a list of rows, or a dict of them. `lists` may name the classes, the nearest first."""
    if not isinstance(value, list | dict) or len(value) < 2:
        return None
    if isinstance(value, list):
        if not all(isinstance(row, list) and len(row) == len(value) and _are_numbers(row) for row in value):
            return None
        numbers = list(range(len(value))) if stated else []
        down = across = list(map(str, next((names for names in lists if len(names) == len(value)), numbers)))
        rows = value
    else:
        if not all(isinstance(row, dict) and _are_numbers(row.values()) for row in value.values()):
            return None
        down, across = list(value), list(dict.fromkeys(key for row in value.values() for key in row))
        bare_down, bare_across = ({without_axis(key)[0] for key in keys} for keys in (down, across))
        if len(bare_down & bare_across) < 2:
            return None
        rows = [[row.get(key, 0) for key in across] for row in value.values()]
    cells = [list(map(_text, row)) for row in rows]
    return Found("", cells, counted_place(place, "row"), across, down, stated)


def _stated(record: dict[str, Any]) -> str | None:
    """Find what the rows are, from keys such as "rows": "actual"."""
    remarks = [f"{key}: {value}".replace("_", " ") for key, value in record.items() if isinstance(value, str)]
    return axis_in_prose(remarks)


def _walk(
    name: str,
    value: Any,
    path: _Path,
    lists: list[list[Any]],
    stated: str | None,
) -> Iterator[tuple[_Path, Found]]:
    place = tr("{name}, key {key}", name=name, key=".".join(path)) if path else name
    if found := _square(value, lists, stated, place):
        yield path, found
    elif isinstance(value, list) and len(value) <= _MOST_ITEMS:
        for at, item in enumerate(value, 1):
            names = [v for k, v in item.items() if _names_a_model(k, v)] if isinstance(item, dict) else []
            yield from _walk(name, item, (*path, str(next(iter(names), at))), lists, stated)
    elif isinstance(value, dict):
        outcomes = {role_of(key): count for key, count in value.items() if role_of(key) in OUTCOMES}
        counts: list[str] = []
        if len(outcomes) == len(OUTCOMES) and _are_numbers(outcomes.values()):
            counts = list(map(_text, outcomes.values()))
            yield path, Found("", [counts], lambda _: place, [str(outcome).upper() for outcome in outcomes])
        lists = [v for k, v in value.items() if isinstance(v, list) and plain(k) in CLASS_LISTS] + lists
        inner = [each for k, v in value.items() for each in _walk(name, v, (*path, k), lists, _stated(value) or stated)]
        seen = [sorted(counts)]
        for below, found in inner:  # One record often has the same counts in two forms.
            cells, is_own = sorted(cell for row in found.cells for cell in row), len(below) == len(path) + 1
            if not (is_own and cells in seen and _GENERIC.search(below[-1])):
                yield below, found
            seen += [cells] if is_own else []


def _names_a_model(key: str, value: Any) -> bool:
    return isinstance(value, str) and (plain(key) == "name" or role_of(key) in ("model", "split", "dataset"))


def shared_start(paths: list[list[str]]) -> int:
    """Count the keys that all paths begin with."""
    return len(list(takewhile(lambda keys: len(set(keys)) == 1, zip(*paths, strict=False))))


def json_matrices(name: str, content: Any) -> list[Found]:
    """List the matrices, each called by the keys that tell it from the others."""
    found = list(_walk(name, content, (), [], None))
    found = [pair for pair in found if pair[1].holds_counts] or found
    paths = [[_GENERIC.sub("", key).strip(" _-.") for key in path] for path, _ in found]
    shared = shared_start(paths) if len(paths) > 1 else 0
    titles = ["/".join(filter(None, path[shared:])) for path in paths]
    titled = [each._replace(title=title) for title, (_, each) in zip(titles, found, strict=True)]
    # A summary at the top often repeats one model's matrix.
    return [e for e in titled if e.title or not any(other.title and other.cells == e.cells for other in titled)]
