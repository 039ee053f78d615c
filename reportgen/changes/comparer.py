"""The test of one number's change: paired through the reports' sketches if it can be, and otherwise unpaired.

A site's index repeats it in `templates/scripts/comparer.js`, and `tests/site/test_any_two_runs.py` compares the two.
"""

import math
import struct
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.catalogue import parse_name
from reportgen.changes.matching import counterpart, like_estimates, meaning_of
from reportgen.core.distributions import critical_value, two_sided_p
from reportgen.results.lookup import Estimates
from reportgen.results.records import Change, Estimate, Results, Sketch
from reportgen.results.saved_study import SavedStudy, row_identity

_NEGLIGIBLE = 1e-12
_MOST_DF = 1000


class _Variance(NamedTuple):
    """One part of a change's variance, and the degrees of freedom of its estimate."""

    value: float
    df: float


class _Error(NamedTuple):
    """A change's standard errors below and above it, which differ where the intervals are lopsided."""

    below: float
    above: float
    df: float
    paired: bool
    of_rows: float = 0.0  # the variance that the sketches show, if it is paired


class Trace(NamedTuple):
    """One report's number, and its sketch."""

    value: float
    bucket_sums: Sequence[float]
    step: float = 0.0  # about what one row could add to a change without having been seen


def difference_of(now: float, before: float) -> float:
    """Subtract two values of a metric, so that 0.89 - 0.9 is -0.01 and not just under it."""
    return round(now - before, 12)


def _bucket_sums(sketch: Sketch) -> list[float]:
    return [sketch.unit * count for (count,) in struct.iter_unpack("<h", sketch.sums)]


def _variance_of_rows(new: Sketch, old: Sketch) -> _Variance:
    """Estimate the variance of a change from how the two sketches differ, bucket by bucket."""
    squares = [(now - before) ** 2 for now, before in zip(_bucket_sums(new), _bucket_sums(old), strict=True)]
    buckets = len(squares)
    total = sum(squares)
    fourths = sum(square**2 for square in squares)
    # Where few buckets differ, the variance rests on few numbers. Normal ones have total² = buckets/3 · fourths.
    df = min(buckets - 1, 3 * total**2 / fourths) if fourths else math.inf
    return _Variance(total * buckets / (buckets - 1), df)


def _paired_error(new: Sketch, old: Sketch, seed_sds: tuple[float, float]) -> _Error:
    """Add the variances of the rows, of one unseen row and of each report's seeds, with Satterthwaite's df."""
    of_rows = _variance_of_rows(new, old)
    parts = [of_rows, _Variance(max(new.step, old.step) ** 2, math.inf)]
    for sketch, sd in zip((new, old), seed_sds, strict=True):
        if sketch.seeds > 1:
            parts.append(_Variance(sd**2 / sketch.seeds, sketch.seeds - 1))
    variance = sum(part.value for part in parts)
    noise = sum(part.value**2 / part.df for part in parts)
    df = round(min(_MOST_DF, variance**2 / noise), 1) if noise else math.inf
    error = math.sqrt(variance)
    return _Error(below=error, above=error, df=df, paired=True, of_rows=of_rows.value)


class IndexedReport:
    """One of the two reports, indexed."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.estimates = Estimates(results)
        self.study = SavedStudy.of(results)
        self._sketches = {(each.model, each.metric, each.label, each.by): each for each in results.sketches}

    def sketch(self, estimate: Estimate) -> Sketch | None:
        """Find a number's sketch. That of the positive class's rate may name no class."""
        sketch = self._sketches.get((estimate.model, estimate.metric, estimate.label, estimate.by))
        if sketch is None and estimate.label == self.results.positive:
            return self._sketches.get((estimate.model, estimate.metric, None, estimate.by))
        return sketch

    def seed_sd(self, estimate: Estimate) -> float:
        """Return how much a number varies from seed to seed; 0 without seeds."""
        pooled = self.estimates.pooled(estimate.model, estimate.metric, estimate.label)
        return (pooled and pooled.sd) or 0.0

    def on_each_dataset(self, estimate: Estimate) -> dict[str, Estimate]:
        """Return the values that a mean over data sets is of, by name. Any other number has none."""
        datasets = self.study.datasets
        if datasets is None or estimate.by != datasets.by:
            return {}
        find = partial(self.estimates.in_group, estimate.model, estimate.metric, estimate.label, datasets.by)
        found = {name: find(name) for name in datasets.names}
        return {name: each for name, each in found.items() if each is not None and each.low is not None}

    def arms(self, estimates: Collection[Estimate]) -> tuple[float, float]:
        """Return how far the interval of some independent values' mean reaches below and above, as standard errors."""
        scale = critical_value(self.results.settings.confidence) * len(estimates)
        below = []
        above = []
        for estimate in estimates:
            assert estimate.value is not None and estimate.low is not None and estimate.high is not None
            below.append(estimate.value - estimate.low)
            above.append(estimate.high - estimate.value)
        return math.hypot(*below) / scale, math.hypot(*above) / scale


class Comparer:
    """Tests the changes from an earlier report to a later one."""

    def __init__(self, results: Results, earlier: Results) -> None:
        self._now = IndexedReport(results)
        self._before = IndexedReport(earlier)

    def _sketches(self, new: Estimate, old: Estimate) -> tuple[Sketch, Sketch] | None:
        """Find the two numbers' sketches, if they are of the same examples."""
        new_sketch = self._now.sketch(new)
        old_sketch = self._before.sketch(old)
        folds = self._before.study.folds
        if old_sketch is None and folds is not None and new.by == old.by == folds.by:
            # Release 1.1 sketched only the pooled rows. Folds are alike in size, so those vary much as the mean does.
            new_sketch = self._now.sketch(replace(new, by=None))
            old_sketch = self._before.sketch(replace(old, by=None))
        if new_sketch and old_sketch and new_sketch.label != old_sketch.label:
            # One of them was asked for by its class, and has fewer buckets. Both have it without the class too.
            new_sketch = self._now.sketch(replace(new, label=None))
            old_sketch = self._before.sketch(replace(old, label=None))
        if new_sketch is None or old_sketch is None or len(new_sketch.sums) != len(old_sketch.sums):
            return None
        new_rows = row_identity(self._now.results, new.model)
        old_rows = row_identity(self._before.results, old.model)
        return (new_sketch, old_sketch) if new_rows.shares_buckets_with(old_rows) else None

    def _paired(self, new: Estimate, old: Estimate) -> _Error | None:
        """Pair the two numbers, if both have sketches of the same examples."""
        sketches = self._sketches(new, old)
        if sketches is None:
            return None
        return _paired_error(*sketches, seed_sds=(self._now.seed_sd(new), self._before.seed_sd(old)))

    def _unpaired(self, new: Estimate, old: Estimate) -> _Error:
        """Join the two intervals' arms (Zou and Donner, 2008).

        How much data sets differ from each other says nothing of a change on the same ones, so there their own count.
        """
        new_sets = self._now.on_each_dataset(new)
        old_sets = self._before.on_each_dataset(old)
        are_same_sets = bool(new_sets) and new_sets.keys() == old_sets.keys()
        new_below, new_above = self._now.arms(new_sets.values() if are_same_sets else [new])
        old_below, old_above = self._before.arms(old_sets.values() if are_same_sets else [old])
        below = math.hypot(new_below, old_above)
        above = math.hypot(new_above, old_below)
        return _Error(below=below, above=above, df=math.inf, paired=False)

    def _error(self, new: Estimate, old: Estimate, difference: float) -> _Error:
        """Prefer the paired error. One of 0 beside a real difference only means that the sketches missed it."""
        paired = self._paired(new, old)
        if paired is not None and (paired.below > _NEGLIGIBLE or difference == 0):
            return paired
        return self._unpaired(new, old)

    def _estimates(self, model: str, metric: str, label: str | None) -> tuple[Estimate, Estimate] | None:
        """Find a number in both reports, if it means the same in both and has an interval."""
        results = self._now.results
        earlier = self._before.results
        earlier_model = counterpart(earlier, model)
        if earlier_model is None:
            return None
        if meaning_of(results, metric, label) != meaning_of(earlier, metric, label):
            return None
        new = self._now.estimates.summary(model, metric, label)
        old = self._before.estimates.summary(earlier_model, metric, label)
        if new is None or old is None:
            return None
        new, old = like_estimates(new, old, self._now.estimates, self._before.estimates)
        return None if new.low is None or old.low is None else (new, old)

    def _flips(self, new: Estimate, difference: float, error: _Error) -> tuple[int, int] | None:
        """Estimate how many of a class's examples were lost and how many gained, if each is one independent row."""
        is_class_recall = new.metric == "recall" and new.label is not None and new.by is None
        if not (
            is_class_recall and error.paired and self._now.study.is_one_sample and self._before.study.is_one_sample
        ):
            return None
        rows = self._now.estimates.pooled_value(new.model, "support", new.label) or 0
        net_gain = round(rows * difference)
        # For right-or-wrong rows, n²·variance = (rows that differ) - n·difference².
        differing = rows**2 * error.of_rows + rows * difference**2
        each_way = max(0, round((differing - abs(net_gain)) / 2))
        return each_way + max(0, -net_gain), each_way + max(0, net_gain)

    def earlier_trace(self, model: str, metric: str, label: str | None = None) -> Trace | None:
        """Give the earlier report's number with its sketch, if that pairs with the later report's."""
        estimates = self._estimates(model, metric, label)
        sketches = estimates and self._sketches(*estimates)
        if estimates is None or sketches is None:
            return None
        value = estimates[1].value
        assert value is not None
        return Trace(value, _bucket_sums(sketches[1]), sketches[1].step)

    def change(self, model: str, metric: str, label: str | None = None) -> Change | None:
        """Test one change. It is None unless both reports have the number, with an interval."""
        estimates = self._estimates(model, metric, label)
        if estimates is None:
            return None
        new, old = estimates
        assert new.value is not None and old.value is not None
        difference = difference_of(new.value, old.value)
        error = self._error(new, old, difference)

        towards_zero = error.below if difference > 0 else error.above
        p_if_certain = 0.0 if difference else 1.0
        critical = critical_value(self._now.results.settings.confidence, error.df)
        declared = parse_name(metric).metric
        widest = declared.high - declared.low
        return Change(
            model=model,
            metric=metric,
            label=label,
            before=old.value,
            difference=difference,
            low=max(-widest, difference - critical * error.below),
            high=min(widest, difference + critical * error.above),
            p=two_sided_p(difference / towards_zero, error.df) if towards_zero else p_if_certain,
            paired=error.paired,
            by=new.by,
            flips=self._flips(new, difference, error),
        )
