"""The cells in and round a confusion matrix: which hold counts, and which headings name the same class."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from reportgen.read.cells.spelling import as_number, canonical, is_fraction, loose
from reportgen.read.vocabulary import (
    MARGIN_RATES,
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    TOTALS,
    plain,
    without_axis,
    words_of,
)

Grid = Sequence[Sequence[str]]  # Rows can differ in length.

_OUTCOME = r"(?:TP|FP|FN|TN|(?:true|false) (?:positive|negative)s?)"
_OUTCOME_BEFORE = rf"(?:{_OUTCOME}\s*[:=：]?\s*\(?)?"
_REMARK_AFTER = rf"\)?\s*(?:[(（][^()]*[)）]|{_OUTCOME})?"
_COUNT_WITH_REMARKS = re.compile(rf"{_OUTCOME_BEFORE}(\d[\d,.]*){_REMARK_AFTER}", re.IGNORECASE)
_GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.' ]\d{3})+")
_EXPLANATION = re.compile(r"\s+=\s|\s*[(（](?=.+[)）]$)")  # where one starts, in `a = yes` or `N (Normal)`
_EXPONENT_OR_WIDE_DIGIT = re.compile("[eE０-９]")
_SIGNS = {"+": "positive", "present": "positive", "-": "negative", "−": "negative", "absent": "negative"}
# Aliases that all words for the positive class share, and all for the negative. No heading is spelled like them.
_ANY_POSITIVE = "\0+"
_ANY_NEGATIVE = "\0-"


def cell_at(grid: Grid, row: int, column: int) -> str:
    """Return a cell, which is empty if it is past the grid's end."""
    return grid[row][column] if 0 <= row < len(grid) and column < len(grid[row]) else ""


@lru_cache(1 << 14)
def count_in(cell: str) -> str | None:
    """Return the number in a cell such as `40`, `TP = 40` or `40 (80%)`; None if it has none."""
    if match := _COUNT_WITH_REMARKS.fullmatch(cell):
        return match[1]
    is_number = as_number(re.sub(r"[\s'%]", "", cell)) is not None
    return cell if is_number else None


def is_whole_or_empty(cell: str) -> bool:
    """Tell whether a cell could be a count: a whole number, or nothing for 0."""
    if not cell:
        return True
    count = count_in(cell) or ""
    if _GROUPED_THOUSANDS.fullmatch(count):
        return True
    return as_number(count) is not None and not is_fraction(count)


def sign_as_word(heading: str) -> str:
    """Return `positive` for a heading such as `+` or `present`, `negative` for its opposite, and else the heading."""
    return _SIGNS.get(heading.casefold(), heading)


@cache
def aliases(heading: str) -> frozenset[str]:
    """List what a heading may be known by on the other axis: `N (Normal)` by N, and `Test positive` by its sign."""
    class_name, _ = without_axis(heading)
    names = {heading, class_name}
    names |= {_EXPLANATION.split(name)[0] for name in names}

    known_as = {loose(canonical(sign_as_word(name))) for name in names if name}
    for name in names:
        number = as_number(name)
        if number is not None and _EXPONENT_OR_WIDE_DIGIT.search(name):
            known_as.add(f"{number:g}")

    words = known_as - {"0", "1"}
    if words & POSITIVE_WORDS:
        known_as.add(_ANY_POSITIVE)
    if words & NEGATIVE_WORDS:
        known_as.add(_ANY_NEGATIVE)
    return frozenset(known_as)


def is_margin(heading: str) -> bool:
    """Tell whether a heading, or its last word, names a total or a rate beside the matrix."""
    last_word = [word.casefold() for word in words_of(heading)[-1:]]
    return any(name in TOTALS or name in MARGIN_RATES for name in [plain(heading), *last_word])
