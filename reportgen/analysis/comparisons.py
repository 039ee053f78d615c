"""Tests between each pair of models."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np

from reportgen.analysis.assessment import Assessment
from reportgen.analysis.estimates import folds_per_repeat
from reportgen.analysis.measure import Key
from reportgen.analysis.primary import compared_keys
from reportgen.analysis.summary import Scope
from reportgen.catalogue import parse_name
from reportgen.core import differences
from reportgen.core.differences import Difference
from reportgen.core.intervals import is_zero
from reportgen.results.records import Comparison, Test


def _on_rows(assessment: Assessment, key: Key, a: str, b: str) -> tuple[Test, Difference]:
    setup, confidence = assessment.plan.setup, assessment.confidence
    first, second = assessment.scopes[Scope(a)], assessment.scopes[Scope(b)]
    of_a, of_b, df = first.intervals[key], second.intervals[key], min(first.design.df, second.design.df)
    if not assessment.are_paired(a, b):
        return "unpaired", differences.mover(of_a, of_b, 0.0, confidence, df)

    var_a, var_b, covariance = assessment.covariance(key, a, b)
    gap, variance = of_a.value - of_b.value, var_a + var_b - 2 * covariance
    is_plain = not (setup.weighted or setup.clustered or setup.copies > 1)
    if key.metric == "accuracy" and is_plain:
        # For right-or-wrong rows, n²·variance = (rows where the models differ) - n·gap².
        rows = first.reading.summary.total.rows
        differing, lead = round(rows * rows * variance + rows * gap * gap), round(rows * gap)
        return "mcnemar", differences.mcnemar((differing + lead) // 2, (differing - lead) // 2, rows, confidence)

    name = parse_name(key.metric)
    if variance <= 1e-12 * (var_a + var_b) or is_zero(variance):
        # Models that move in step on this sample are not known to everywhere: claim no correlation.
        return "mover", differences.mover(of_a, of_b, 0.0, confidence, df)
    if name.metric.need == "predictions" and key.metric != "accuracy" and key.metric not in first.reading.summary.means:
        correlation = 0.0 if is_zero(var_a) or is_zero(var_b) else covariance / math.sqrt(var_a * var_b)
        return "mover", differences.mover(of_a, of_b, correlation, confidence, df)
    test: Test = "delong" if key.metric == "roc_auc" and is_plain else "influence"
    return test, differences.wald(gap, variance, confidence, df)


def _on_folds(assessment: Assessment, key: Key, a: str, b: str) -> Difference | None:
    """None where the models do not share their folds, or the folds' differences have no scatter."""
    grouping = assessment.plan.setup.grouping("fold")
    if grouping is None:
        return None
    of_a, of_b = assessment.groups(a, grouping.column), assessment.groups(b, grouping.column)
    if of_a.keys() != of_b.keys() or not all(
        np.array_equal(of_a[at].reading.summary.support.rows, of_b[at].reading.summary.support.rows) for at in of_a
    ):
        return None
    gaps = np.array([of_a[at].value(key) - of_b[at].value(key) for at in of_a])
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < 2 or is_zero(variance := differences.variance_of_mean(gaps, folds_per_repeat(grouping))):
        return None
    return differences.wald(float(gaps.mean()), variance, assessment.confidence, len(gaps) - 1)


def compare(assessment: Assessment) -> list[Comparison]:
    """Holm's correction runs over all pairs of one metric: the row-level tests, and apart from them the folds'."""
    records, models = [], assessment.models
    for key in compared_keys(assessment.plan, assessment.primary.key):
        families: dict[str, list[tuple[str, str, Test, Difference]]] = defaultdict(list)
        for a, b in combinations([name for name, own in models.items() if key in own.intervals], 2):
            families["rows"].append((a, b, *_on_rows(assessment, key, a, b)))
            if on_folds := _on_folds(assessment, key, a, b):
                families["folds"].append((a, b, "corrected_t", on_folds))
        for family in families.values():
            adjusted = differences.holm([difference.p for *_, difference in family])
            for (a, b, test, difference), p_adjusted in zip(family, adjusted, strict=True):
                records.append(Comparison(a, b, key.metric, test, *difference, p_adjusted, assessment.label(key)))
    return records
