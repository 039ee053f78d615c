"""Short forms of long names that stay distinct from each other."""

import os
from collections import defaultdict
from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size

from reportgen.words.text import clean, short


def _at_difference(names: list[str], most: int) -> list[str]:
    """Show the start of each name, and then the place where it parts from the name that is most like it."""
    result, ordered = {}, sorted(names)
    for at, name in enumerate(ordered):
        neighbours = ordered[max(0, at - 1) : at] + ordered[at + 1 : at + 2]
        alike = max(len(os.path.commonprefix([name, other])) for other in neighbours)  # noqa: RUF071
        head = set_cell_size(name, most // 4).rstrip()
        rest = name[max(len(head), alike - most // 6) :]
        room = most - cell_len(head) - 2
        result[name] = f"{head}…{set_cell_size(rest, room).rstrip()}{'…' if cell_len(rest) > room else ''}"
    return [result[name] for name in names]


class Names:
    """Shortens the names of a report's classes, models and groups."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(dict.fromkeys(map(clean, names)))
        self._by_length: dict[int, dict[str, str]] = {}

    def _shortened(self, most: int) -> dict[str, str]:
        alike, result, taken = defaultdict(list), dict[str, str](), set[str]()
        for name in self._names:
            alike[short(name, most)].append(name)
        for text, names in alike.items():
            for name, shown in zip(names, _at_difference(names, most) if names[1:] else [text], strict=True):
                result[name] = f"{shown} ({len(result) + 1})" if shown in taken else shown
                taken.add(shown)
        return result

    def __call__(self, name: str, most: int = 60) -> str:
        """Cut a name to about `most` terminal cells."""
        if len(name) * 2 <= most and name.isprintable():
            return name
        if most not in self._by_length:
            self._by_length[most] = self._shortened(most)
        return self._by_length[most].get(clean(name)) or short(name, most)
