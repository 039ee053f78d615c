"""Which test fits two models' design."""

from reportgen.analysis.compare.pair_tests.contrast import Contrast, Outcome
from reportgen.analysis.compare.pair_tests.on_datasets import compare_on_datasets
from reportgen.analysis.compare.pair_tests.on_folds import compare_by_corrected_t, compare_on_folds
from reportgen.analysis.compare.pair_tests.on_rows import compare_on_rows
from reportgen.analysis.compare.pair_tests.on_seeds import compare_on_seeds
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.over_groups import GroupMeans


def compare_pooled(contrast: Contrast, a: ScopeMetrics, b: ScopeMetrics) -> Outcome | None:
    """Test on the pooled rows, and over the seeds if there are any. Both values must have an interval."""
    if contrast.key not in a.intervals or contrast.key not in b.intervals:
        return None
    if a.seeds or b.seeds:
        return compare_on_seeds(contrast, a, b)
    return compare_on_rows(contrast, a, b)


def compare_means(contrast: Contrast, a: GroupMeans, b: GroupMeans) -> Outcome | None:
    """Test over the folds, or over the data sets."""
    if a.folds is None:
        return compare_on_datasets(contrast, a, b, within=deciding_test)
    return compare_on_folds(contrast, a, b) or compare_by_corrected_t(contrast, a, b)


def deciding_test(contrast: Contrast, a: ScopeMetrics, b: ScopeMetrics) -> Outcome | None:
    """Test over groups where the values are means over them. Otherwise, or if that fails, test on the pooled rows."""
    if isinstance(a, GroupMeans) and isinstance(b, GroupMeans):
        outcome = compare_means(contrast, a, b)
        if outcome is not None:
            return outcome
    return compare_pooled(contrast, _pooled(a), _pooled(b))


def _pooled(metrics: ScopeMetrics) -> ScopeMetrics:
    return metrics.pooled if isinstance(metrics, GroupMeans) else metrics
