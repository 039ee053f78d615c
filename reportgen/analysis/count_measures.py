"""Measures that come from predicted labels, and those that are means over rows."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from reportgen.analysis.measure import Design, Key, Measure, balanced_trials
from reportgen.analysis.summary import Plan, Summary
from reportgen.catalogue import f_name, parse_name
from reportgen.core import count_metrics, intervals
from reportgen.core.arrays import Array, dot, ratio
from reportgen.core.class_pairs import pairwise_precision_recall
from reportgen.core.count_metrics import Cells, Formula
from reportgen.core.counts import FN, TP, ClassCounts, Confusion, average_influence
from reportgen.core.row_metrics import WORST_LOG_LOSS
from reportgen.results.records import Reason

_REASONS: dict[str, Reason] = {
    "precision": "never_predicted",
    "npv": "always_predicted",
    "specificity": "no_negatives",
    "fpr": "no_negatives",
    "mcc": "no_variation",
    "kappa": "no_variation",
}


def formulas(plan: Plan, cells: Cells) -> Iterator[Formula]:
    by_class = count_metrics.class_formulas(cells, plan.betas, plan.skip_undefined)
    if plan.setup.task == "multilabel":
        return by_class
    return chain(by_class, count_metrics.single_label_formulas(cells))


def _interval(
    value: float, low: float, trials: float, draws: Array | None, variance: float, design: Design
) -> intervals.Interval:
    if draws is not None:
        return intervals.from_draws(value, variance, draws, low, 1.0)
    return intervals.wilson(value, variance, design.trials(trials), low)


def _draws(plan: Plan, counts: ClassCounts) -> dict[str, Array]:
    """Posterior draws of each metric that is no proportion, where the counts are a plain 2x2 table."""
    setup = plan.setup
    if setup.task != "binary" or setup.weighted or setup.clustered or setup.copies > 1:
        return {}
    if not (counts.mass[:3].sum(axis=0) > 0).all():
        return {}  # Averages leave out a class that is absent, but draws would bring it in.
    drawn = formulas(plan, count_metrics.binary_draws(counts.mass))
    return {formula.name: formula.result.value for formula in drawn if not formula.is_proportion}


def _plain_counts(counts: ClassCounts) -> dict[Key, Measure]:
    lines = [*counts.mass, counts.mass[TP] + counts.mass[FN]]
    return {
        Key(name, label): Measure(value)
        for name, line in zip(("tp", "fp", "fn", "tn", "support"), lines, strict=True)
        for label, value in enumerate(line.tolist())
    }


def _over_pairs(plan: Plan, confusion: Confusion) -> dict[Key, Measure]:
    precision, recall = pairwise_precision_recall(confusion)
    values = {"precision_ovo": precision, "recall_ovo": recall}
    for beta in plan.betas:
        values[f"{f_name(beta)}_ovo_harmonic"] = count_metrics.harmonic_f(precision, recall, beta)[0]
    return {Key(name): Measure(value, reason="no_variation") for name, value in values.items()}


def count_measures(
    plan: Plan, summary: Summary, labels: list[int], overall: bool
) -> tuple[dict[Key, Measure], dict[str, Array]]:
    """The measures, per-class ones for `labels` only, and each formula's slopes for the second pass."""
    counts = summary.class_counts
    if counts is None:
        support = enumerate(summary.support.mass.tolist() if overall else [])
        return {Key("support", label): Measure(value) for label, value in support}, {}
    measures = _plain_counts(counts) if overall else {}
    confusion = summary.counts if isinstance(summary.counts, Confusion) else None
    cell_influence = average_influence(confusion.truth, confusion.pred) if confusion else None
    draws, fallback, slopes = _draws(plan, counts), balanced_trials(summary), {}
    by_mass = list(formulas(plan, count_metrics.with_slopes(counts.mass)))
    by_squares = formulas(plan, count_metrics.without_slopes(counts.squares)) if plan.setup.weighted else by_mass

    for formula, squared in zip(by_mass, by_squares, strict=True):
        name = parse_name(formula.name)
        slope = slopes[formula.name] = np.nan_to_num(formula.result.slope)
        values = np.clip(formula.result.value, name.metric.low, 1.0).tolist()
        trials = [fallback]
        if formula.trials is not None:
            trials = ratio(formula.trials**2, squared.trials).tolist()
        variances: list[float | None] = [None]
        if formula.per_class:
            variances = (counts.squares * slope**2).sum(axis=0).tolist()
        elif confusion and cell_influence:
            variances = [dot(cell_influence(slope) ** 2, confusion.squares)]
        drawn = draws.get(formula.name)
        for at in labels if formula.per_class else [0]:
            interval = partial(
                _interval, values[at], name.metric.low, trials[at], None if drawn is None else drawn[:, at]
            )
            measure = Measure(values[at], interval, variances[at], _REASONS.get(name.base, "no_positives"))
            measures[Key(formula.name, at if formula.per_class else None)] = measure
    if overall and confusion and plan.setup.task == "multiclass":
        measures |= _over_pairs(plan, confusion)
    return measures, slopes


def _mean_interval(
    name: str, worst: float, value: float, rows: float, variance: float, design: Design
) -> intervals.Interval:
    if name in ("log_loss", "brier"):
        return intervals.loss(value, variance, design.trials(rows), worst)
    return intervals.wilson(value, variance, design.trials(rows))


def mean_measures(plan: Plan, summary: Summary) -> dict[Key, Measure]:
    worst = {"log_loss": WORST_LOG_LOSS, "brier": 2.0 if plan.setup.task == "multiclass" else 1.0}
    measures = {}
    for name, sums in summary.means.items():
        rows = sums.mass**2 / sums.squares if sums.squares else math.nan
        interval = partial(_mean_interval, name, worst.get(name, 1.0), sums.mean, rows)
        reason = _REASONS.get(parse_name(name).base, "no_positives")
        measures[Key(name)] = Measure(sums.mean, interval, sums.variance, reason)
    if summary.reliability is not None:
        measures[Key("ece")] = Measure(summary.reliability.ece)
    return measures
