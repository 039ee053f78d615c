"""The columns that describe an example: which of them can be searched for weak spots, and as what."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Feature, FeatureKind
from reportgen.columns.sample import ColumnSample
from reportgen.findings.finding import Finding
from reportgen.findings.of_columns import CouldShow
from reportgen.read.cells.labels import as_text, is_list
from reportgen.read.vocabulary import UNSPACED, is_outcome
from reportgen.words.messages import option, repeated_option

_FEW_TEXTS = 30  # So few are categories, however long.
_MOST_COLUMNS_FOR_HINT = 12
_PICTURE = re.compile(r"\.(png|jpe?g|gif|bmp|webp|tiff?)\s*$", re.IGNORECASE)
# Two words, or three characters of a script that has no spaces. The syntax is Polars'.
_PROSE = rf"\p{{L}}\w*\W*\s+\W*\w|[{UNSPACED}].*[{UNSPACED}].*[{UNSPACED}]"


def find_features(sample: ColumnSample, columns: Mapping[str, str]) -> tuple[Feature, ...]:
    """Keep, of these columns by name, those that are no ids, and whose names do not say that they are outcomes."""
    features = []
    for name, column in columns.items():
        if is_outcome(name):
            continue
        if kind := _feature_kind(sample, column):
            features.append(Feature(name=name, column=column, kind=kind))
    return tuple(features)


def _feature_kind(sample: ColumnSample, column: str) -> FeatureKind | None:
    """Say how a column can be searched; None if it holds lists, ids or pictures."""
    cells = sample.series(column)
    if is_list(cells) or _is_id(sample, column):
        return None
    if cells.dtype != pl.Boolean and sample.is_numeric(column):
        return "number"
    if _holds_pictures(cells):
        return None
    if _holds_text(cells):
        return "text"
    if sample.is_unique(column):
        return None
    return "category"


def _is_id(sample: ColumnSample, column: str) -> bool:
    return sample.role(column) in ("id", "row_number") or sample.is_index(column) or _numbers_the_rows(sample, column)


def _numbers_the_rows(sample: ColumnSample, column: str) -> bool:
    """Tell whether whole numbers never repeat, and are in order or leave few gaps."""
    values = sample.numbers(column)
    if values is None or sample.has_fractions(column) or not sample.is_unique(column):
        return False
    are_in_order = (np.diff(values) > 0).all()
    return bool(are_in_order or np.ptp(values) <= 2 * sample.table.rows)


def _holds_text(cells: pl.Series) -> bool:
    """Tell whether the cells are prose: many different ones, mostly of several words."""
    filled = as_text(cells).drop_nulls()
    return filled.n_unique() > _FEW_TEXTS and _is_mostly_prose(filled)


def _is_mostly_prose(filled: pl.Series) -> bool:
    return 2 * filled.str.contains(_PROSE).sum() > len(filled)


def _holds_pictures(cells: pl.Series) -> bool:
    """Tell whether the first filled cell is the path of a picture."""
    if cells.dtype != pl.String:
        return False
    first = cells.drop_nulls().first()
    return isinstance(first, str) and bool(_PICTURE.search(first))


def _is_worth_showing(sample: ColumnSample, column: str, of_entities: bool) -> bool:
    """Tell whether a column holds what the model read: text, or for entities also words. Numbers and ids do not."""
    cells = sample.series(column)
    if is_list(cells):
        return of_entities
    if _is_id(sample, column) or sample.is_numeric(column) or _holds_pictures(cells):
        return False
    filled = as_text(cells).drop_nulls()
    is_category = filled.n_unique() <= min(_FEW_TEXTS, len(filled) // 2)
    return not is_category and (of_entities or _is_mostly_prose(filled))


def usage_hint(sample: ColumnSample, unused: Sequence[str], of_entities: bool) -> list[Finding]:
    """Suggest the options that would put unused columns to use."""
    columns = [column for column in unused[:_MOST_COLUMNS_FOR_HINT] if not is_outcome(sample.name(column))]
    features = find_features(sample, sample.by_name(columns))
    texts = [sample.name(column) for column in columns if _is_worth_showing(sample, column, of_entities)]
    pictures = [sample.name(column) for column in columns if _holds_pictures(sample.series(column))]

    suggestions = []
    if texts:
        suggestions.append(repeated_option("show", texts[:1]))
    if pictures:
        suggestions.append(repeated_option("images", pictures[:1]))
    if features and not of_entities:
        suggestions.append(option("discover"))
    if not suggestions:
        return []
    return [CouldShow(options=" ".join(suggestions))]
