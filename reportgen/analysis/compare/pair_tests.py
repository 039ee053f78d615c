"""The test between two models that fits their design: over rows, seeds, folds or data sets."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from reportgen.analysis.compare.standings import have_same_folds, shared_groups
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.passes import Analysis
from reportgen.analysis.uncertainty.influence import has_heavy_tails
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.analysis.uncertainty.over_seeds import seed_variance
from reportgen.catalogue import parse_name
from reportgen.core import differences, ranks
from reportgen.core.differences import Difference
from reportgen.core.intervals import SPARSE_CLASS, Interval, is_zero
from reportgen.results.records import SetDifference, Test
from reportgen.study import LEAST_DATASETS_TO_RANK


class Outcome(NamedTuple):
    """A test's name and result; and for `each_dataset`, those of the tests behind it."""

    test: Test
    difference: Difference
    sets: tuple[SetDifference, ...] = ()


def _for_difference(metrics: ScopeMetrics, key: Key) -> Interval:
    """Return the interval that MOVER builds on. It has no correction for bias, which two models mostly share."""
    measure, interval = metrics.measures[key], metrics.intervals[key]
    return measure.centred(interval.variance * measure.inflation, metrics.dependence) if measure.jackknife else interval


@dataclass(frozen=True)
class PairTests:
    """Tests of one metric at one level. Each returns a minus b, or None where it does not apply."""

    analysis: Analysis
    key: Key
    confidence: float
    at_margin: bool = False  # The interval will be held against a margin, and not against 0.

    def _df(self, a: ScopeMetrics, b: ScopeMetrics) -> float:
        """Return the degrees of freedom of a paired difference, which are few where few rows make its variance."""
        analysis, key, df = self.analysis, self.key, min(a.dependence.df, b.dependence.df)
        if any(has_heavy_tails(analysis.plan, metrics, key) for metrics in (a, b)):
            return min(df, analysis.covariances.tail_df(key, a, b))
        positives = a.dependence.trials(a.measures[key].basis.trials)
        return (
            min(df, max(1, round(positives) - 1))
            if key.metric == "average_precision" and positives < SPARSE_CLASS
            else df
        )

    def _mover(self, a: ScopeMetrics, b: ScopeMetrics, correlation: float) -> Difference:
        of_a, of_b = _for_difference(a, self.key), _for_difference(b, self.key)
        return differences.mover(of_a, of_b, correlation, self.confidence, min(of_a.df, of_b.df))

    def _on_rows(self, a: ScopeMetrics, b: ScopeMetrics) -> Outcome:
        setup, key = self.analysis.setup, self.key
        if (matrix := self.analysis.covariances.of(key, (a, b))) is None:
            return Outcome("unpaired", self._mover(a, b, 0.0))

        (var_a, covariance), (_, var_b) = matrix.tolist()
        gap, variance = a.value(key) - b.value(key), var_a + var_b - 2 * covariance
        is_plain = setup.study.is_simple_sample
        if key.metric == "accuracy" and is_plain:
            # For right-or-wrong rows, n²·variance = (rows where the models differ) - n·gap².
            differing, lead = round(a.rows**2 * variance + a.rows * gap * gap), round(a.rows * gap)
            counts = (differing + lead) // 2, (differing - lead) // 2, a.rows
            if self.at_margin:
                return Outcome("tango", differences.tango(*counts, self.confidence))
            return Outcome("mcnemar", differences.mcnemar(*counts, self.confidence))

        if variance <= 1e-12 * (var_a + var_b) or is_zero(variance):
            # Models that move in step on this sample are not known to everywhere: claim no correlation.
            return Outcome("mover", self._mover(a, b, 0.0))
        is_of_counts = parse_name(key.metric).metric.need == "predictions" and key.metric not in a.summary.means
        if (is_of_counts and key.metric != "accuracy") or key.metric in a.fits:
            correlation = 0.0 if is_zero(var_a) or is_zero(var_b) else covariance / math.sqrt(var_a * var_b)
            return Outcome("mover", self._mover(a, b, correlation))
        test: Test = "delong" if key.metric == "roc_auc" and is_plain else "influence"
        return Outcome(test, differences.wald(gap, variance, self.confidence, self._df(a, b)))

    def _on_seeds(self, a: ScopeMetrics, b: ScopeMetrics) -> Outcome:
        variance, df = seed_variance(self.analysis.covariances, self.key, a, b)
        if variance <= 1e-12 * a.intervals[self.key].variance or is_zero(variance):
            return Outcome("seeds", self._mover(a, b, 0.0))
        variance *= fmean(metrics.measures[self.key].inflation for metrics in (a, b))
        return Outcome("seeds", differences.wald(a.value(self.key) - b.value(self.key), variance, self.confidence, df))

    def on_examples(self, a: ScopeMetrics, b: ScopeMetrics) -> Outcome | None:
        """Test on the pooled rows, and over the seeds if there are any."""
        if self.key not in a.intervals or self.key not in b.intervals:
            return None
        return self._on_seeds(a, b) if a.seeds or b.seeds else self._on_rows(a, b)

    def on_folds(self, a: GroupMeans, b: GroupMeans) -> Outcome | None:
        """Run the corrected t-test. It needs the same folds, and differences that have some scatter."""
        folds = shared_groups(self.key, a, b)
        if len(folds) < 2 or not have_same_folds(a, b):
            return None
        of_a, of_b = a.by_seed(self.key, folds), b.by_seed(self.key, folds)
        gaps = of_a - of_b if len(of_a) == len(of_b) else of_a[:1] - of_b[:1]
        variance, df = a.variance(gaps, of_a, of_b)
        if is_zero(variance):
            return None
        return Outcome("corrected_t", differences.wald(float(of_a.mean() - of_b.mean()), variance, self.confidence, df))

    def on_datasets(self, a: GroupMeans, b: GroupMeans) -> Outcome | None:
        """Run Wilcoxon's test. With few data sets, ask for a clear win on every one: the weakest result stands."""
        shared = shared_groups(self.key, a, b)
        gaps = np.array([a.groups[at].value(self.key) - b.groups[at].value(self.key) for at in shared])
        if len(shared) >= LEAST_DATASETS_TO_RANK:
            return Outcome("wilcoxon", ranks.wilcoxon(gaps, self.confidence))
        outcomes = {a.grouping.names[at]: self.deciding(a.groups[at], b.groups[at]) for at in shared}
        sets = tuple(SetDifference(name, found.test, *found.difference) for name, found in outcomes.items() if found)
        if len(sets) < max(2, len(shared)):
            return None
        p = max(each.p for each in sets) if (gaps > 0).all() or (gaps < 0).all() else 1.0
        low, high = min(each.low for each in sets), max(each.high for each in sets)
        return Outcome("each_dataset", Difference(float(gaps.mean()), low, high, p), sets)

    def on_groups(self, a: GroupMeans, b: GroupMeans) -> Outcome | None:
        """Test over the folds, or over the data sets."""
        return self.on_datasets(a, b) if a.folds is None else self.on_folds(a, b)

    def deciding(self, a: ScopeMetrics, b: ScopeMetrics) -> Outcome | None:
        """Test over groups where the values are means over them, and otherwise on the examples."""
        if isinstance(a, GroupMeans) and isinstance(b, GroupMeans) and (outcome := self.on_groups(a, b)):
            return outcome
        return self.on_examples(*(m.pooled if isinstance(m, GroupMeans) else m for m in (a, b)))
