"""How a report's numbers moved since an earlier one, and whether that is chance. Saved results are enough."""

import math
import struct
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reportgen.catalogue import parse_name
from reportgen.core.distributions import critical_value, two_sided_p
from reportgen.identity import are_one_test_set
from reportgen.results.lookup import Estimates
from reportgen.results.records import Change, Earlier, Estimate, Results, Sketch, warning
from reportgen.results.saved_study import row_identity
from reportgen.tasks import TASKS

Outcome = Literal["better", "worse", "chance"]
_SAME_FOR_EITHER_CLASS = ("roc_auc", "ks")
_FOR_OTHER_METRICS = 0.1  # of the level, on top of the primary metric's


class Moved(NamedTuple):
    """What the changes add up to, and the change that says so."""

    outcome: Outcome
    change: Change


def depends_on_positive(results: Results, metric: str, label: str | None) -> bool:
    """Tell whether a number would be another with the other class as the positive one."""
    name = parse_name(metric)
    is_of_one_class = name.metric.binary_only or (name.metric.per_class and not name.average)
    is_of_positive = TASKS[results.task].has_positive_class and is_of_one_class and label is None
    return is_of_positive and name.base not in _SAME_FOR_EITHER_CLASS


def counterpart(earlier: Results, model: str) -> str | None:
    """Find a model's namesake, or else the only model: a lone one is named after its file, which often changes."""
    return model if model in earlier.models else None if earlier.models[1:] else earlier.models[0]


def same_examples(results: Results, earlier: Results) -> bool:
    """Tell whether two reports are of one test set. Without a hash of every row, the class counts must do."""
    pairs = [(model, other) for model in results.models if (other := counterpart(earlier, model))]
    pairs = pairs or [(results.models[0], earlier.models[0])]
    return are_one_test_set([(row_identity(results, ours), row_identity(earlier, theirs)) for ours, theirs in pairs])


def _sums(sketch: Sketch) -> list[float]:
    return [sketch.unit * count for (count,) in struct.iter_unpack("<h", sketch.sums)]


def _paired_error(*sides: tuple[Sketch, Estimate]) -> tuple[float, float]:
    """Return the standard error of a change, and its degrees of freedom."""
    (new, _), (old, _) = sides
    squares = [(a - b) ** 2 for a, b in zip(_sums(new), _sums(old), strict=True)]
    buckets, total, fourths = len(squares), sum(squares), sum(square**2 for square in squares)
    # Where few buckets differ, the variance rests on few numbers. Normal ones have total² = buckets/3 · fourths.
    df = min(buckets - 1, 3 * total**2 / fourths) if fourths else math.inf
    parts = [(total * buckets / (buckets - 1), df), (max(new.step, old.step) ** 2, math.inf)]
    parts += [((estimate.sd or 0.0) ** 2 / s.seeds, s.seeds - 1) for s, estimate in sides if s.seeds > 1]
    variance, noise = sum(part for part, _ in parts), sum(part**2 / df for part, df in parts)
    return math.sqrt(variance), round(min(1000, variance**2 / noise), 1) if noise else math.inf


class Comparer:
    """Sets a report against an earlier one."""

    def __init__(self, results: Results, earlier: Results) -> None:
        self._results, self._earlier = results, earlier
        self._estimates = [Estimates(each) for each in (results, earlier)]
        self._sketches = [{(s.model, s.metric, s.label): s for s in each.sketches} for each in (results, earlier)]

    def _pair(self, new: Estimate, old: Estimate) -> tuple[float, float] | None:
        ours, theirs = row_identity(self._results, new.model), row_identity(self._earlier, old.model)
        a, b = (found.get((e.model, e.metric, e.label)) for found, e in zip(self._sketches, (new, old), strict=True))
        if a and b and ours.shares_buckets_with(theirs) and len(a.sums) == len(b.sums):
            return _paired_error((a, new), (b, old))
        return None

    def _unpaired(self, new: Estimate, old: Estimate) -> tuple[float, float]:
        """Join the two intervals' arms (Zou and Donner, 2008), as standard errors below and above the change."""

        def arms(estimate: Estimate, results: Results) -> list[float]:
            critical = critical_value(results.settings.confidence)
            return [abs((end or 0.0) - (estimate.value or 0.0)) / critical for end in (estimate.low, estimate.high)]

        (new_below, new_above), (old_below, old_above) = arms(new, self._results), arms(old, self._earlier)
        return math.hypot(new_below, old_above), math.hypot(new_above, old_below)

    def change(self, model: str, metric: str, label: str | None = None) -> Change | None:
        """Test one change. It is None unless both reports have the number, with an interval."""
        results, earlier, other = self._results, self._earlier, counterpart(self._earlier, model)
        if other is None or (results.positive != earlier.positive and depends_on_positive(results, metric, label)):
            return None
        new, old = self._estimates[0].pooled(model, metric, label), self._estimates[1].pooled(other, metric, label)
        if not (new and old) or new.value is None or old.value is None or new.low is None or old.low is None:
            return None
        difference = round(new.value - old.value, 12)  # 0.89 - 0.9 is then -0.01, and not just under it.
        paired = self._pair(new, old)
        if paired and (paired[0] > 1e-12 or not difference):
            below, above, df = paired[0], *paired
        else:
            paired, (below, above), df = None, self._unpaired(new, old), math.inf
        critical, towards_zero = critical_value(results.settings.confidence, df), below if difference > 0 else above
        p = two_sided_p(difference / towards_zero, df) if towards_zero else float(not difference)
        low, high = difference - critical * below, difference + critical * above
        return Change(model, metric, difference, low, high, p, bool(paired), old.value, label)

    def changes(self) -> Iterator[Change]:
        """Test the primary metric, the other headline ones, and each class's F1."""
        results, verdict = self._results, self._results.verdict
        keys = [(verdict.metric, verdict.label), *results.settings.metrics]
        keys += [(name, None) for name in TASKS[results.task].headline_metrics]
        keys += [("f1", label) for label in results.classes]
        for model in results.models:
            yield from filter(None, (self.change(model, *key) for key in dict.fromkeys(keys)))


def compared(results: Results, earlier: Results, name: str) -> Results:
    """Return the results with their changes since an earlier report, and a warning if its test is another."""
    findings, is_same = without_changes(results).findings, same_examples(results, earlier)
    if results.positive != earlier.positive and results.positive and earlier.positive:
        findings.insert(
            0,
            warning("baseline_differs", kind="positive", label=results.positive, positive=earlier.positive),
        )
    if not is_same:
        findings.insert(0, warning("baseline_differs", rows=results.rows, before=earlier.rows))
    since = Earlier(name, earlier.provenance.created, is_same)
    return replace(results, changes=list(Comparer(results, earlier).changes()), since=since, findings=findings)


def without_changes(results: Results) -> Results:
    """Return the results as they are with no earlier report."""
    findings = [finding for finding in results.findings if finding.code not in ("baseline_differs", "no_baseline")]
    return replace(results, changes=[], since=None, findings=findings)


def is_gain(change: Change) -> bool:
    """Tell whether a change is for the better."""
    return (change.difference > 0) == parse_name(change.metric).metric.higher_is_better


def overall_changes(results: Results) -> list[Change]:
    """List the changes in the metrics that were asked for, and in those of no single class."""
    asked = [(results.verdict.metric, results.verdict.label), *results.settings.metrics]
    return [each for each in results.changes if each.label is None or (each.metric, each.label) in asked]


def what_moved(results: Results) -> Moved | None:
    """Judge the changes as a whole. A drop outweighs a gain.

    The primary metric has the level, shared among the models. The others share a tenth of it, so that a broken
    threshold shows though ROC AUC stays, and false alarms are hardly more common.
    """
    level, changes = 1 - results.settings.confidence, overall_changes(results)
    main = [each for each in changes if (each.metric, each.label) == (results.verdict.metric, results.verdict.label)]
    others = [each for each in changes if each not in main and parse_name(each.metric).metric.has_direction]
    real = sorted((each for each in main if each.p < level / len(main)), key=lambda each: each.p)
    real += sorted((each for each in others if each.p < _FOR_OTHER_METRICS * level / len(others)), key=lambda e: e.p)
    if real:
        change = min(real, key=is_gain)
        return Moved("better" if is_gain(change) else "worse", change)
    return (
        Moved("chance", min(main or others, key=lambda each: each.model != results.verdict.leader))
        if main or others
        else None
    )


def classes_that_moved(results: Results) -> list[Change]:
    """List the changes in a class's F1 that stand after Holm's correction, the largest drop first."""
    tests = sorted((c for c in results.changes if c.label is not None and c.metric == "f1"), key=lambda c: c.p)
    level = 1 - results.settings.confidence
    count = next((at for at, test in enumerate(tests) if test.p >= level / (len(tests) - at)), len(tests))
    return sorted(tests[:count], key=lambda change: change.difference)
