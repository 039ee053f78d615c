"""Finding the column of sampling weights."""

from collections.abc import Collection

import numpy as np

from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.model_columns import Field
from reportgen.columns.resemblance import kappa_above_chance, ranks_the_truth
from reportgen.columns.sample import ColumnSample, locate
from reportgen.read.vocabulary import plain
from reportgen.words.messages import message, quoted


def find_weights(groups: RowGroups, truth: Field, slices: Collection[str]) -> None:
    """Claim `sample_weight`; or `weight`, if no column is left over. Among features it may be a body's, so ask."""
    sample = groups.sample
    if not groups.is_open("weight") or "count" in groups:
        return
    named = [column for column in sample.named("weight") if column not in slices]
    groups.take_first("weight", filter(sample.is_numeric, named))
    if "weight" in groups:
        return

    left_over = [column for column in sample.unfamiliar() if column not in slices]
    shown = [locate(sample.table, wanted, "show") for wanted in groups.options.show]
    for column in left_over:
        if plain(sample.name(column)) != "weight" or column in shown or not _could_weigh_rows(sample, column):
            continue
        if len(left_over) > 1 or _looks_like_output(sample, column, truth):
            raise sample.table.error(message("columns.weight_or_feature", column=quoted(sample.name(column))))
        groups.take_first("weight", [column])


def _could_weigh_rows(sample: ColumnSample, column: str) -> bool:
    """Tell whether a column holds numbers that differ, and of which none is negative."""
    values = sample.numbers(column)
    if values is None or np.any(values < 0):
        return False
    return sample.varies(column)


def _looks_like_output(sample: ColumnSample, column: str, truth: Field) -> bool:
    """Tell whether a column follows the truth as a model's scores or predictions do."""
    if truth.kind != "label":
        return False
    return ranks_the_truth(sample, column, truth) or kappa_above_chance(sample, column, truth.column) > 0
