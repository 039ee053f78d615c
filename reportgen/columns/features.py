"""The columns that describe an example: which of them can be searched for weak spots, and as what."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Feature
from reportgen.columns.sample import Sample
from reportgen.findings import of_columns
from reportgen.findings.finding import Finding
from reportgen.read.cells.labels import as_text, is_list
from reportgen.read.vocabulary import UNSPACED, is_outcome
from reportgen.words.messages import option, repeated_option

_FEW_TEXTS = 30  # So few are categories, however long.
_PICTURE = re.compile(r"\.(png|jpe?g|gif|bmp|webp|tiff?)\s*$", re.IGNORECASE)
_MOST_LOOKED_AT = 12  # for a hint


def _numbers_the_rows(sample: Sample, column: str) -> bool:
    """Tell whether whole numbers never repeat, and are in order or leave few gaps."""
    values = sample.numbers(column)
    if values is None or sample.has_fractions(column) or not sample.is_unique(column):
        return False
    return bool((np.diff(values) > 0).all() or np.ptp(values) <= 2 * sample.table.rows)


def _is_id(sample: Sample, column: str) -> bool:
    return sample.role(column) in ("id", "row_number") or sample.is_index(column) or _numbers_the_rows(sample, column)


def _holds_text(cells: pl.Series) -> bool:
    """Tell whether the cells are prose: many different ones, mostly of several words."""
    filled = as_text(cells).drop_nulls()
    is_prose = filled.str.contains(rf"\p{{L}}\w*\W*\s+\W*\w|[{UNSPACED}].*[{UNSPACED}].*[{UNSPACED}]")
    return filled.n_unique() > _FEW_TEXTS and 2 * is_prose.sum() > len(filled)


def _holds_pictures(cells: pl.Series) -> bool:
    return cells.dtype == pl.String and bool(_PICTURE.search(cells.drop_nulls().first() or ""))  # type: ignore[arg-type]


def _feature(sample: Sample, name: str, column: str) -> Feature | None:
    cells = sample.series(column)
    if is_outcome(name) or is_list(cells) or _is_id(sample, column):
        return None
    if cells.dtype != pl.Boolean and sample.is_numeric(column):
        return Feature(name, column, "number")
    if _holds_pictures(cells):
        return None
    if _holds_text(cells):
        return Feature(name, column, "text")
    return None if sample.is_unique(column) else Feature(name, column, "category")


def find_features(sample: Sample, columns: Mapping[str, str]) -> tuple[Feature, ...]:
    """Keep, of these columns by name, those that are no ids, and whose names do not say that they are outcomes."""
    return tuple(filter(None, (_feature(sample, name, column) for name, column in columns.items())))


def usage_hint(sample: Sample, unused: Iterable[str]) -> list[Finding]:
    """Suggest the options that would put unused columns to use."""
    columns = [column for column in list(unused)[:_MOST_LOOKED_AT] if not is_outcome(sample.name(column))]
    features = find_features(sample, {sample.name(column): column for column in columns})
    texts = [feature.name for feature in features if feature.kind == "text"]
    others = [feature.name for feature in features] or [sample.name(c) for c in columns if not sample.is_index(c)]
    pictures = [sample.name(column) for column in columns if _holds_pictures(sample.series(column))]
    words = [repeated_option("show", (texts or others)[:1])] if others and others != pictures else []
    words += [repeated_option("images", pictures[:1])] if pictures else []
    words += [option("discover")] if features else []
    return [of_columns.CouldShow(options=" ".join(words))] if words else []
