"""Dates as people write them. The time of day is left aside."""

import re
from collections.abc import Iterable
from datetime import date

import polars as pl

from reportgen.read.cells.labels import as_text

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME_OF_DAY = r"(?:T|,?\s+)\d{1,2}:\d\d.*$"
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})(?:\s*[-/.月]\s*(\d{1,2})\s*日?|\s*月)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)?")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)")
_DAY_AND_NAME = re.compile(r"(?:(\d{1,2})(?:st|nd|rd|th)?[-/ ]?)?([a-z]{3})[a-z]*\.?,?[-/ ]?(\d{4}|\d\d)")
_NAME_AND_DAY = re.compile(r"([a-z]{3})[a-z]*\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})")


def day_texts(series: pl.Series) -> pl.Series:
    """Convert cells to text without the time of day, so that few are distinct."""
    return as_text(series).str.strip_chars().str.replace(_TIME_OF_DAY, "").str.replace(r"^(\d{6,8})\.0$", "${1}")


def day_orders(texts: Iterable[str]) -> set[bool]:
    """Tell, of dates such as 03/04/2025, whether the day can be first (True) and whether the month can (False)."""
    pairs = [(int(found[1]), int(found[2])) for found in map(_YEAR_LAST.fullmatch, texts) if found]
    if all(first == second for first, second in pairs):
        return {True}
    return {is_day_first for is_day_first in (True, False) if all(pair[is_day_first] <= 12 for pair in pairs)}


def _parts(text: str, is_day_first: bool) -> tuple[str, str | int, str | None] | None:
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return found[1], found[2], found[3]
    if found := _YEAR_LAST.fullmatch(text):
        return (found[3], found[2], found[1]) if is_day_first else (found[3], found[1], found[2])
    if (found := _NAME_AND_DAY.fullmatch(text)) and found[1] in _MONTHS:
        return found[3], _MONTHS.index(found[1]) + 1, found[2]
    if (found := _DAY_AND_NAME.fullmatch(text)) and found[2] in _MONTHS and (found[1] or len(found[3]) == 4):
        return found[3], _MONTHS.index(found[2]) + 1, found[1]
    return None


def parse_date(text: str, is_day_first: bool) -> date | None:
    """Read a date, or a month as its first day. A year of two digits is from 1969 to 2068, as in POSIX."""
    if (parts := _parts(text.casefold(), is_day_first)) is None:
        return None
    year = int(parts[0])
    try:
        return date(
            year + (0 if len(parts[0]) == 4 else 1900 if year > 68 else 2000),
            int(parts[1]),
            int(parts[2] or 1),
        )
    except ValueError:
        return None
