"""Which folds or data sets several models have in common."""

import math

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.uncertainty.over_groups import GroupMeans


def _has_value(model: GroupMeans, group: int, key: Key) -> bool:
    return group in model.groups and not math.isnan(model.groups[group].value(key))


def shared_groups(key: Key, *models: GroupMeans) -> list[int]:
    """List the groups in which every model has a value of the metric."""
    return [group for group in models[0].groups if all(_has_value(model, group, key) for model in models)]


def have_same_folds(a: GroupMeans, b: GroupMeans) -> bool:
    """Tell whether two models' folds have the same names and the same counts of each class."""
    if a.groups.keys() != b.groups.keys():
        return False
    for fold in a.groups:
        rows_of_a = a.groups[fold].runs[0].summary.identity
        rows_of_b = b.groups[fold].runs[0].summary.identity
        if not rows_of_a.has_class_counts_of(rows_of_b):
            return False
    return True
