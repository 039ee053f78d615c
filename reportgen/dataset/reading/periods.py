"""The time column, cut into periods."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from reportgen.dataset.reading.bands import Bands, TableColumn, find_bands
from reportgen.errors import InputError
from reportgen.read.cells.dates import day_orders, day_texts, parse_date
from reportgen.read.cells.labels import Labels
from reportgen.read.table import Request, Segment
from reportgen.runners import Runner
from reportgen.words.messages import message, quoted

_MOST_PERIODS = 31
_PERIODS_ALWAYS_ALLOWED = 6  # however few the rows
_ROWS_PER_PERIOD = 100  # that a period should have at least
_MOST_DAYS = 100_000
_BANDS_OF_NUMBERS = 12  # where time is given as numbers


def _week_of(day: date) -> str:
    year, week, _ = day.isocalendar()
    return f"{year}-W{week:02}"


def _month_of(day: date) -> str:
    return f"{day.year}-{day.month:02}"


def _quarter_of(day: date) -> str:
    return f"{day.year}-Q{(day.month + 2) // 3}"


def _year_of(day: date) -> str:
    return str(day.year)


# Each names the period that a day lies in. The shortest come first.
_Calendar = Callable[[date], str]
_WHOLE_MONTHS: tuple[_Calendar, ...] = (_month_of, _quarter_of, _year_of)
_ALL_CALENDARS: tuple[_Calendar, ...] = (date.isoformat, _week_of, *_WHOLE_MONTHS)


@dataclass(frozen=True)
class Periods:
    """Days, weeks, months, quarters or years."""

    names: list[str]  # in order
    codes: Mapping[str, int]  # of each date as it is written

    def labels(self, series: pl.Series) -> Labels:
        """Put each cell in its period. One that is missing gets the name None."""
        missing_code = len(self.names)
        codes = day_texts(series).replace_strict(self.codes, default=missing_code, return_dtype=pl.UInt16)
        return Labels(codes.fill_null(missing_code).to_numpy().astype(np.uint16), [*self.names, None])


def find_periods(columns: Sequence[TableColumn], streamed: bool, runner: Runner) -> Periods | Bands:
    """Cut the time column of all tables into periods. A column of numbers is cut into bands."""
    first = columns[0]
    texts = _distinct_texts(columns, runner)
    days = _parse_days(texts, first)

    not_dates = texts - days.keys()
    if not_dates or all(map(_is_decimal_fraction, texts)):  # 2025.1 is a number before it is a month.
        bands = None
        if texts:
            bands = find_bands(columns, streamed, runner, count=_BANDS_OF_NUMBERS, most_exact=_MOST_PERIODS)
        if bands is None:
            example = min(not_dates, key=lambda text: (text[:1].isdigit(), text), default="")
            raise _error(first, "dataset.not_a_date", example=quoted(example))
        return bands

    period_of = _choose_calendar(days.values(), first.model.table.rows)
    names = sorted({period_of(day) for day in days.values()})
    if len(names) < 2:
        raise _error(first, "dataset.one_day", day=names[0])
    return Periods(names, {text: names.index(period_of(day)) for text, day in days.items()})


def _error(column: TableColumn, sentence: str, **fields: str) -> InputError:
    return column.model.table.error(message(sentence, column=quoted(column.name), **fields))


def _is_decimal_fraction(text: str) -> bool:
    return text.count(".") == 1 and text.replace(".", "").isdecimal()


def _distinct_texts(columns: Sequence[TableColumn], runner: Runner) -> set[str]:
    """Collect the days as the tables write them, without the missing cells."""
    texts: set[str] = set()
    for model, column in columns:
        of_table = runner.fold("reading", partial(_texts_of_part, column), model.table.parts(), _bounded_union)
        texts |= of_table - model.spelling.missing - {""}
    return texts


def _texts_of_part(column: str, part: Segment) -> set[str]:
    cells = part.read(Request((column,))).frame.to_series()
    distinct = day_texts(cells).drop_nulls().unique()
    return set(distinct.sort().head(_MOST_DAYS))


def _bounded_union(earlier: set[str], later: set[str]) -> set[str]:
    return earlier if len(earlier) > _MOST_DAYS else earlier | later


def _parse_days(texts: set[str], column: TableColumn) -> dict[str, date]:
    """Read the texts that are dates. Refuse them unless they show whether the day or the month comes first."""
    orders = day_orders(texts)
    if len(orders) != 1:
        example = min(text for text in texts if parse_date(text, True) != parse_date(text, False))
        sentence = "dataset.day_or_month" if orders else "dataset.mixed_date_orders"
        raise _error(column, sentence, example=quoted(example))
    [is_day_first] = orders
    days = {}
    for text in texts:
        if day := parse_date(text, is_day_first):
            days[text] = day
    return days


def _choose_calendar(days: Collection[date], rows: int) -> _Calendar:
    """Choose the shortest period that gives few enough of them, and enough rows in each."""
    most = min(_MOST_PERIODS, max(_PERIODS_ALWAYS_ALLOWED, rows // _ROWS_PER_PERIOD))
    are_months = all(day.day == 1 for day in days)
    calendars = _WHOLE_MONTHS if are_months else _ALL_CALENDARS
    for period_of in calendars:
        if len(set(map(period_of, days))) <= most:
            return period_of
    return _year_of
