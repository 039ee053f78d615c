"""Comparing two models over independent data sets."""

from collections.abc import Callable

import numpy as np

from reportgen.analysis.compare.pair_tests.contrast import Contrast, Outcome
from reportgen.analysis.compare.shared_groups import shared_groups
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.core.arrays import Array
from reportgen.core.differences import Difference
from reportgen.core.ranks import wilcoxon
from reportgen.results.records import SetDifference
from reportgen.study import LEAST_DATASETS_TO_RANK

PairTest = Callable[[Contrast, ScopeMetrics, ScopeMetrics], Outcome | None]


def compare_on_datasets(contrast: Contrast, a: GroupMeans, b: GroupMeans, *, within: PairTest) -> Outcome | None:
    """Run Wilcoxon's signed-rank test. With too few data sets for that, run the test `within` on each of them."""
    key = contrast.key
    datasets = shared_groups(key, a, b)
    if len(datasets) < 2:
        return None
    gaps = np.array([a.groups[dataset].value(key) - b.groups[dataset].value(key) for dataset in datasets])
    if len(datasets) >= LEAST_DATASETS_TO_RANK:
        return Outcome("wilcoxon", wilcoxon(gaps, contrast.confidence))

    tests = []
    for dataset in datasets:
        outcome = within(contrast, a.groups[dataset], b.groups[dataset])
        if outcome is None:
            return None
        tests.append(_as_record(a.grouping.names[dataset], outcome))
    return Outcome("each_dataset", _weakest(tests, gaps), tuple(tests))


def _as_record(dataset: str, outcome: Outcome) -> SetDifference:
    """Make the record of the test within one data set."""
    result = outcome.difference
    return SetDifference(
        group=dataset,
        test=outcome.test,
        difference=result.difference,
        low=result.low,
        high=result.high,
        p=result.p,
    )


def _weakest(tests: list[SetDifference], gaps: Array) -> Difference:
    """Ask for a clear win on every data set: the largest p stands, and the interval spans all of theirs."""
    agree_in_sign = (gaps > 0).all() or (gaps < 0).all()
    return Difference(
        difference=float(gaps.mean()),
        low=min(test.low for test in tests),
        high=max(test.high for test in tests),
        p=max(test.p for test in tests) if agree_in_sign else 1.0,
    )
