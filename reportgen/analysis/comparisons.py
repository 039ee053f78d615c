"""Tests between each pair of models."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np

from reportgen.analysis.estimates import folds_per_repeat
from reportgen.analysis.measure import Key
from reportgen.analysis.passes import Analysis
from reportgen.analysis.primary import compared_keys
from reportgen.analysis.summary import Scope
from reportgen.catalogue import parse_name
from reportgen.core import differences
from reportgen.core.differences import Difference
from reportgen.core.intervals import is_zero
from reportgen.results.records import Comparison, Test


def _on_rows(analysis: Analysis, key: Key, a: str, b: str) -> tuple[Test, Difference]:
    setup, confidence = analysis.setup, analysis.confidence
    first, second = analysis.scopes[Scope(a)], analysis.scopes[Scope(b)]
    of_a, of_b, df = first.intervals[key], second.intervals[key], min(first.dependence.df, second.dependence.df)
    if not analysis.are_paired(a, b):
        return "unpaired", differences.mover(of_a, of_b, 0.0, confidence, df)

    var_a, var_b, covariance = analysis.covariance(key, a, b)
    gap, variance = of_a.value - of_b.value, var_a + var_b - 2 * covariance
    is_plain = not (setup.weighted or setup.clustered or setup.copies > 1)
    if key.metric == "accuracy" and is_plain:
        # For right-or-wrong rows, n²·variance = (rows where the models differ) - n·gap².
        rows = first.summary.total.rows
        differing, lead = round(rows * rows * variance + rows * gap * gap), round(rows * gap)
        return "mcnemar", differences.mcnemar((differing + lead) // 2, (differing - lead) // 2, rows, confidence)

    name = parse_name(key.metric)
    if variance <= 1e-12 * (var_a + var_b) or is_zero(variance):
        # Models that move in step on this sample are not known to everywhere: claim no correlation.
        return "mover", differences.mover(of_a, of_b, 0.0, confidence, df)
    if name.metric.need == "predictions" and key.metric != "accuracy" and key.metric not in first.summary.means:
        correlation = 0.0 if is_zero(var_a) or is_zero(var_b) else covariance / math.sqrt(var_a * var_b)
        return "mover", differences.mover(of_a, of_b, correlation, confidence, df)
    test: Test = "delong" if key.metric == "roc_auc" and is_plain else "influence"
    return test, differences.wald(gap, variance, confidence, df)


def _on_folds(analysis: Analysis, key: Key, a: str, b: str) -> Difference | None:
    """Run the corrected t-test. Return None where the models' folds differ, or the differences have no scatter."""
    grouping = analysis.setup.grouping("fold")
    if grouping is None:
        return None
    of_a, of_b = analysis.groups(a, grouping), analysis.groups(b, grouping)
    if of_a.keys() != of_b.keys() or not all(
        np.array_equal(of_a[at].summary.support.rows, of_b[at].summary.support.rows) for at in of_a
    ):
        return None
    gaps = np.array([of_a[at].value(key) - of_b[at].value(key) for at in of_a])
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < 2 or is_zero(variance := differences.variance_of_mean(gaps, folds_per_repeat(grouping))):
        return None
    return differences.wald(float(gaps.mean()), variance, analysis.confidence, len(gaps) - 1)


def compare(analysis: Analysis) -> list[Comparison]:
    """Test every pair. Holm's correction runs over one metric's row-level tests, and apart from them the folds'."""
    records, models = [], analysis.models
    for key in compared_keys(analysis.plan, analysis.primary):
        families: dict[str, list[tuple[str, str, Test, Difference]]] = defaultdict(list)
        for a, b in combinations([name for name, metrics in models.items() if key in metrics.intervals], 2):
            families["rows"].append((a, b, *_on_rows(analysis, key, a, b)))
            if on_folds := _on_folds(analysis, key, a, b):
                families["folds"].append((a, b, "corrected_t", on_folds))
        for family in families.values():
            adjusted = differences.holm([difference.p for *_, difference in family])
            for (a, b, test, difference), p_adjusted in zip(family, adjusted, strict=True):
                records.append(Comparison(a, b, key.metric, test, *difference, p_adjusted, analysis.label(key)))
    return records
