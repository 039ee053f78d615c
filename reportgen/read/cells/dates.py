"""Dates as people write them. The time of day is left aside."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import polars as pl

from reportgen.read.cells.labels import as_text

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NUMBERS = {name: str(number) for number, name in enumerate(_MONTHS, 1)}
_LAST_SHORT_YEAR_AFTER_2000 = 68  # as in POSIX

_TIME_OF_DAY = r"(?:T|,?\s+)\d{1,2}:\d\d.*$"
_COMPACT_AS_FLOAT = r"^(\d{6,8})\.0$"
# 2025-03-04, 2025/3, 2025年3月4日
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})(?:\s*[-/.月]\s*(\d{1,2})\s*日?|\s*月)?")
# 20250304, 202503
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)?")
# 03/04/2025, 4.3.25
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)")
# 4th march 2025, 04-mar-25, march 2025
_DAY_THEN_MONTH_NAME = re.compile(r"(?:(\d{1,2})(?:st|nd|rd|th)?[-/ ]?)?([a-z]{3})[a-z]*\.?,?[-/ ]?(\d{4}|\d\d)")
# march 4, 2025
_MONTH_NAME_THEN_DAY = re.compile(r"([a-z]{3})[a-z]*\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})")


class _DateDigits(NamedTuple):
    """The parts of a date, not yet checked."""

    year: str
    month: str
    day: str | None


def day_texts(series: pl.Series) -> pl.Series:
    """Convert cells to text without the time of day, so that few are distinct."""
    days = as_text(series).str.strip_chars().str.replace(_TIME_OF_DAY, "")
    return days.str.replace(_COMPACT_AS_FLOAT, "${1}")


def day_orders(texts: Iterable[str]) -> set[bool]:
    """Tell, of dates such as 03/04/2025, whether the day can be first (True) and whether the month can (False)."""
    pairs = [(int(match[1]), int(match[2])) for match in map(_YEAR_LAST.fullmatch, texts) if match]
    if all(first == second for first, second in pairs):
        return {True}  # The order makes no difference.
    orders = set()
    if all(second <= len(_MONTHS) for _, second in pairs):
        orders.add(True)
    if all(first <= len(_MONTHS) for first, _ in pairs):
        orders.add(False)
    return orders


def parse_date(text: str, is_day_first: bool) -> date | None:
    """Read a date, or a month as its first day. A year of two digits is from 1969 to 2068."""
    digits = _split_date(text.casefold(), is_day_first)
    if digits is None:
        return None
    try:
        return date(_full_year(digits.year), int(digits.month), int(digits.day or 1))
    except ValueError:
        return None


def _full_year(digits: str) -> int:
    """Give a year of two digits its century."""
    year = int(digits)
    if len(digits) == 4:
        return year
    century = 2000 if year <= _LAST_SHORT_YEAR_AFTER_2000 else 1900
    return century + year


def _split_date(text: str, is_day_first: bool) -> _DateDigits | None:
    """Find the year, the month and the day in lower-case text."""
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        year, month, day = match.groups()
        return _DateDigits(year, month, day)
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = match.groups()
        if is_day_first:
            return _DateDigits(year, month=second, day=first)
        return _DateDigits(year, month=first, day=second)
    return _split_date_with_month_name(text)


def _split_date_with_month_name(text: str) -> _DateDigits | None:
    """Split a date that names its month. In `mar 04`, the number could be the day or the year, so that is no date."""
    if match := _MONTH_NAME_THEN_DAY.fullmatch(text):
        month_name, day, year = match.groups()
    elif match := _DAY_THEN_MONTH_NAME.fullmatch(text):
        day, month_name, year = match.groups()
    else:
        return None
    if month_name not in _MONTH_NUMBERS or (not day and len(year) < 4):
        return None
    return _DateDigits(year, _MONTH_NUMBERS[month_name], day)
