"""Column names that differ in one part, such as `prob_cat` and `prob_dog`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reportgen.read.vocabulary import role_of, role_words

Family = dict[str, str]  # from the part that differs, such as `cat`, to the column


class Pattern(NamedTuple):
    """What surrounds the part of a column's name that differs."""

    before: str
    after: str
    target: str = ""  # the truth column's name, which some tools work in: `P (Species=setosa)`

    def __str__(self) -> str:
        return f"{self.before}{{class}}{self.after}"

    def middle(self, column: str) -> str | None:
        """Return the part that differs, or None if the name does not fit."""
        middle = column.removeprefix(self.before).removesuffix(self.after)
        return middle if middle and self.before + middle + self.after == column else None

    def names_role(self, role: str) -> bool:
        """Tell whether the pattern has one of the role's words, and not just fillers."""
        found = role_of(self.before.replace(self.target, "") + self.after)
        return found == role or (role, found) in (("score", "pred"), ("truth", "weak_truth"))


@cache
def _is_affix(text: str, role: str) -> bool:
    gap = r"[\s_.:=/()\[\]（）-]{0,3}"
    return bool(re.fullmatch(f"{gap}(?:{role_words(role)}{gap}){{0,4}}", text, re.IGNORECASE))


def _is_break(left: str, right: str) -> bool:
    """Tell whether a word can end between two characters: `prob|Cat` and `p|0`, but not `p|rice`."""
    both_letters = all(char.isascii() and char.isalpha() for char in (left, right))
    return not both_letters or (left.islower() and right.isupper())


def patterns(column: str, role: str, target: str = "") -> Iterator[tuple[Pattern, str]]:
    """Yield each way to read a name as the role's words around a class or a model, with that class or model."""
    breaks = [at for at in range(1, len(column)) if _is_break(column[at - 1], column[at])] if len(column) < 300 else []
    starts = [0, *(at for at in breaks if at < 80 and _is_affix(column[:at].replace(target, ""), role))]
    ends = [len(column), *(at for at in breaks if len(column) - at < 40 and _is_affix(column[at:], role))]
    for start in starts:
        for end in (end for end in ends if end > start):
            yield Pattern(column[:start], column[end:], target if target in column[:start] else ""), column[start:end]
