"""Whether cells such as `a|b` are sets of labels, or labels that happen to hold a separator."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from reportgen.inputs.spelling import as_number

_SEPARATORS = "|;,，、；"


class Evidence(NamedTuple):
    separator: str
    is_plain: bool  # a part also stands alone, or the same parts come in two orders


def evidence_of_sets(cells: Collection[str]) -> Evidence | None:
    """Parts of a set turn up in other cells. Parts of a name, as in `tench, Tinca tinca`, do not."""
    for separator in _SEPARATORS:
        if separator == "," and all(as_number(cell) is not None for cell in cells):
            continue
        parts = [[part.strip() for part in cell.split(separator)] for cell in cells]
        several = [own for own in parts if len(own) > 1]
        seen = Counter(part for own in parts for part in set(own))
        recurring = [seen[part] > 1 for own in several for part in own]
        if several and sum(recurring) * 2 > len(recurring):
            alone = {own[0] for own in parts if len(own) == 1}
            is_reordered = len({frozenset(own) for own in several}) < len({tuple(own) for own in several})
            return Evidence(separator, is_reordered or any(alone.intersection(own) for own in several))
    spaced = [cell.split() for cell in cells if " " in cell]
    are_sets = len(spaced) > 1 and all(word in cells for words in spaced for word in words)
    return Evidence(" ", False) if are_sets else None


def separator_of(cells: Collection[str]) -> str:
    """For cells that are known to be sets."""
    if evidence := evidence_of_sets(cells):
        return evidence.separator
    present = next((mark for mark in _SEPARATORS if any(mark in cell for cell in cells)), None)
    words = Counter(word for cell in cells for word in set(cell.split()))
    spaced = [words[word] > 1 for cell in cells if " " in cell for word in cell.split()]
    return present or (" " if sum(spaced) * 2 > len(spaced) else "|")
