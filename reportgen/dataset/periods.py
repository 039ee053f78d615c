"""The time column, cut into periods."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ModelColumns
from reportgen.dataset.bands import Bands, find_bands
from reportgen.read.cells.dates import day_orders, day_texts, parse_date
from reportgen.read.cells.labels import Labels
from reportgen.read.table import Request, Segment
from reportgen.runners import Runner
from reportgen.words.messages import option, quoted, tr

TIME = "\x1ftime"  # The time column's key among the slices' bands.
_MOST_PERIODS, _FEWEST_PERIODS = 31, 6
_LEAST_ROWS = 100  # that a period should have
_MOST_DAYS = 100_000
_NUMBER_PERIODS = 12
_NAMERS: tuple[Callable[[date], str], ...] = (
    date.isoformat,
    lambda day: f"{day.isocalendar().year}-W{day.isocalendar().week:02}",
    lambda day: f"{day.year}-{day.month:02}",
    lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    lambda day: str(day.year),
)


@dataclass(frozen=True)
class Periods:
    """Days, weeks, months, quarters or years."""

    names: list[str]  # in order
    codes: Mapping[str, int]  # of each date as it is written

    def labels(self, series: pl.Series) -> Labels:
        """Put each cell in its period. One that is missing gets the name None."""
        codes = day_texts(series).replace_strict(self.codes, default=len(self.names), return_dtype=pl.UInt16)
        return Labels(codes.fill_null(len(self.names)).to_numpy().astype(np.uint16), [*self.names, None])


def _distinct(column: str, part: Segment) -> set[str]:
    texts = day_texts(part.read(Request((column,))).frame.to_series()).drop_nulls().unique()
    return set(texts.sort().head(_MOST_DAYS))


def _union(a: set[str], b: set[str]) -> set[str]:
    return a if len(a) > _MOST_DAYS else a | b


def find_periods(tables: Sequence[ModelColumns], streamed: bool, runner: Runner) -> Periods | Bands:
    """Choose the shortest period that gives few enough of them, and enough rows in each. Numbers are cut into bands."""
    columns, texts = [model.column("time") or "" for model in tables], set[str]()
    for model, column in zip(tables, columns, strict=True):
        found = runner.fold("reading", partial(_distinct, column), model.table.parts(), _union)
        texts |= found - model.spelling.missing - {""}
    table, place, orders = tables[0].table, f"{option('time')} {quoted(columns[0])}:", day_orders(texts)
    if len(orders) != 1:
        example = quoted(min(text for text in texts if parse_date(text, True) != parse_date(text, False)))
        problem = tr("day cannot be told from month") if orders else tr("some have the day first, and others the month")
        raise table.error(
            tr(
                "{place} in dates such as {example}, {problem}. Write them year first, as 2025-03-31.",
                place=place,
                example=example,
                problem=problem,
            ),
        )
    days = {text: parse_date(text, *orders) for text in texts}
    known = {text: day for text, day in days.items() if day}
    # 2025.1 is a number before it is a month.
    if len(known) < len(days) or all(text.count(".") == 1 and text.replace(".", "").isdecimal() for text in days):
        if days and (bands := find_bands(tables, columns, streamed, runner, _NUMBER_PERIODS, _MOST_PERIODS)):
            return bands
        odd = quoted(min(days.keys() - known.keys(), key=lambda text: (text[:1].isdigit(), text), default=""))
        raise table.error(
            tr("{place} {odd} is no date. Give dates such as 2025-03-31 throughout, or numbers.", place=place, odd=odd),
        )
    most = min(_MOST_PERIODS, max(_FEWEST_PERIODS, table.rows // _LEAST_ROWS))
    namers = _NAMERS[2:] if all(day.day == 1 for day in known.values()) else _NAMERS
    namer = next((each for each in namers if len(set(map(each, known.values()))) <= most), namers[-1])
    names = sorted(set(map(namer, known.values())))
    if len(names) < 2:
        raise table.error(
            tr(
                "{place} all rows are of one day, {names}. For shorter periods, give ordered numbers.",
                place=place,
                names=names[0],
            ),
        )
    return Periods(names, {text: names.index(namer(day)) for text, day in known.items()})
