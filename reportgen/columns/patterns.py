"""Column names that differ in one part, such as `prob_cat` and `prob_dog`.

That part is called the middle. It names a class or a model.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reportgen.read.vocabulary import role_of, role_words

Family = dict[str, str]  # from the middle, such as `cat`, to the column

PLACEHOLDER = "{class}"  # stands for the middle in an option's pattern

# Lengths in characters. Beyond them, a name is not searched for a prefix or a suffix.
_NAME_LIMIT = 300
_PREFIX_LIMIT = 80
_SUFFIX_LIMIT = 40

# `pred_cat` can hold a score, and `label_cat` the truth.
_STAND_IN_ROLES = {"score": "pred", "truth": "weak_truth"}


class Pattern(NamedTuple):
    """What surrounds the middle of a column's name."""

    before: str
    after: str
    target: str = ""  # the truth column's name, which some tools work in: `P (Species=setosa)`

    def __str__(self) -> str:
        return self.before + PLACEHOLDER + self.after

    @property
    def is_bare(self) -> bool:
        """Tell whether the whole name is the middle."""
        return not self.before and not self.after

    def middle(self, column: str) -> str | None:
        """Return the part that differs, or None if the name does not fit."""
        middle = column.removeprefix(self.before).removesuffix(self.after)
        if middle and self.before + middle + self.after == column:
            return middle
        return None

    def names_role(self, role: str) -> bool:
        """Tell whether the pattern has one of the role's words, and not just fillers."""
        words = self.before.replace(self.target, "") + self.after
        return role_of(words) in (role, _STAND_IN_ROLES.get(role, role))


@cache
def _is_affix(text: str, role: str) -> bool:
    """Tell whether a text is only punctuation and up to four of the words that a role's names are made of."""
    gap = r"[\s_.:=/()\[\]（）-]{0,3}"
    return bool(re.fullmatch(f"{gap}(?:{role_words(role)}{gap}){{0,4}}", text, re.IGNORECASE))


def _is_word_boundary(left: str, right: str) -> bool:
    """Tell whether a word can end between two characters: `prob|Cat` and `p|0`, but not `p|rice`."""
    both_letters = all(char.isascii() and char.isalpha() for char in (left, right))
    return not both_letters or (left.islower() and right.isupper())


def _word_boundaries(name: str) -> list[int]:
    if len(name) >= _NAME_LIMIT:
        return []
    return [cut for cut in range(1, len(name)) if _is_word_boundary(name[cut - 1], name[cut])]


def patterns(column: str, role: str, target: str = "") -> Iterator[tuple[Pattern, str]]:
    """Yield each way to read a name as the role's words around a middle, together with that middle."""
    starts = [0]
    ends = [len(column)]
    for cut in _word_boundaries(column):
        if cut < _PREFIX_LIMIT and _is_affix(column[:cut].replace(target, ""), role):
            starts.append(cut)
        if len(column) - cut < _SUFFIX_LIMIT and _is_affix(column[cut:], role):
            ends.append(cut)

    for start in starts:
        before = column[:start]
        target_in_name = target if target in before else ""
        for end in ends:
            if end > start:
                yield Pattern(before, column[end:], target_in_name), column[start:end]


def middles(column: str, role: str) -> list[str]:
    """List the parts of a name that could be a class or a model. The whole name is one of them."""
    return [middle for _, middle in patterns(column, role)]


def worded_middles(column: str, role: str) -> set[str]:
    """Return the parts of a name that stand beside one of the role's words, as `fine` does in `pred_fine`."""
    return {middle for pattern, middle in patterns(column, role) if pattern.names_role(role)}


def pattern_around(wanted_middle: str, column: str, role: str, target: str = "") -> Pattern:
    """Return the pattern by which a name has this middle."""
    return next(pattern for pattern, middle in patterns(column, role, target) if middle == wanted_middle)
