"""Short forms of long names that stay distinct from each other."""

import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from rich.cells import cell_len, set_cell_size

from reportgen.words.text import clean, short


def _shared_start(name: str, other: str) -> int:
    return len(os.path.commonprefix([name, other]))  # noqa: RUF071 - These are not paths.


def _cut_at_difference(name: str, shared: int, most: int) -> str:
    """Show a name's start, and then go on from a little before the end of its `shared` first characters."""
    head = set_cell_size(name, most // 4).rstrip()
    rest = name[max(len(head), shared - most // 6) :]
    room = most - cell_len(head) - 2  # Two cells are for the ellipses.
    middle = set_cell_size(rest, room).rstrip()
    return f"{head}…{middle}…" if cell_len(rest) > room else f"{head}…{middle}"


def _told_apart(names: list[str], most: int) -> list[str]:
    """Shorten names that would look alike, each round the place where it parts from the one most like it."""
    shared = dict.fromkeys(names, 0)
    for name, following in pairwise(sorted(names)):  # The name that is most like another is sorted next to it.
        length = _shared_start(name, following)
        shared[name] = max(shared[name], length)
        shared[following] = length
    return [_cut_at_difference(name, shared[name], most) for name in names]


class Names:
    """Shortens the names of a report's classes, models and groups."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(dict.fromkeys(map(clean, names)))
        self._by_width: dict[int, dict[str, str]] = {}

    def _short_forms(self, most: int) -> dict[str, str]:
        """Give every name a short form of its own. One that is still taken gets a number."""
        lookalikes = defaultdict(list)
        for name in self._names:
            lookalikes[short(name, most)].append(name)

        short_forms: dict[str, str] = {}
        taken = set()
        for plain_form, names in lookalikes.items():
            forms = _told_apart(names, most) if len(names) > 1 else [plain_form]
            for name, form in zip(names, forms, strict=True):
                short_forms[name] = f"{form} ({len(short_forms) + 1})" if form in taken else form
                taken.add(form)
        return short_forms

    def __call__(self, name: str, most: int = 60) -> str:
        """Cut a name to about `most` terminal cells."""
        surely_fits = len(name) * 2 <= most  # No character is wider than two cells.
        if surely_fits and name.isprintable():
            return name
        if most not in self._by_width:
            self._by_width[most] = self._short_forms(most)
        return self._by_width[most].get(clean(name)) or short(name, most)
