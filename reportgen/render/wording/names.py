"""Short forms of long names that stay distinct from each other."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise, takewhile

from rich.cells import cell_len, set_cell_size

from reportgen.words.text import clean, short

_WORD = re.compile(r"[^\W_]+")


def _shared_start(name: str, other: str) -> int:
    """Count the characters that two names start with alike."""
    are_alike = (ours == theirs for ours, theirs in zip(name, other, strict=False))
    return sum(takewhile(bool, are_alike))


def _cut_at_difference(name: str, shared: int, most: int) -> str:
    """Show a name's start, one ellipsis, and the words from where its `shared` first characters end."""
    if cell_len(name) <= most:
        return name
    earliest = max(0, shared - most // 4)
    word_starts = [word.start() for word in _WORD.finditer(name) if earliest <= word.start() <= shared]
    start = word_starts[0] if word_starts else earliest

    rest = name[start:]
    room = most - most // 4 - 1
    if cell_len(rest) > room:
        fitting = len(set_cell_size(rest, room).rstrip())
        word_ends = [word.end() for word in _WORD.finditer(rest) if shared - start < word.end() <= fitting]
        rest = rest[: max(word_ends, default=fitting)]

    head = set_cell_size(name, most - 1 - cell_len(rest)).rstrip()
    if len(head) >= start:  # Nothing would be left out between them.
        return f"{set_cell_size(name, most - 1).rstrip()}…"
    return f"{head}…{rest}"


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
