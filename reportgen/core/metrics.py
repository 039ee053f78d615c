"""Every metric, declared once. `declarations.py` says what the parts mean, and `catalogue.py` names and bounds them."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from reportgen.catalogue import METRICS, Name, Reason
from reportgen.core import abstaining, calibration_line, curve_parts, jackknife, raters, shared_cut, top_share
from reportgen.core.arrays import Array, dot
from reportgen.core.averages import mean_over_classes
from reportgen.core.counts import Cells
from reportgen.core.declarations import CalibrationMetric, CountMetric, Declaration, FittedMetric, RowMean, ScoreMetric
from reportgen.core.dual import Dual
from reportgen.core.fitted import UNDEFINED, Aggregates, Fit
from reportgen.core.intervals import delong, log_scale, logit, logit_by_positives, normal, posterior, wilson
from reportgen.core.rank_influence import average_precision_influence, roc_auc_influence
from reportgen.core.row_means import RowData
from reportgen.tasks import Task

_EPSILON = float(np.finfo(np.float64).eps)
_BOUNDED_INTERVALS = (wilson, posterior, logit, logit_by_positives, delong)


def _proportion(
    part: Callable[[Cells], Any],
    whole: Callable[[Cells], Any],
    undefined: Reason,
    **more: Any,
) -> CountMetric:
    """Declare a metric that is one count as a share of another."""
    return CountMetric(lambda cells: part(cells) / whole(cells), wilson, undefined, trials=whole, **more)


def _f_score(cells: Cells, beta: float) -> Any:
    hits = cells.tp * (1 + beta**2)
    return hits / (hits + cells.fn * beta**2 + cells.fp)


def _balanced_accuracy(cells: Cells) -> Any:
    recall = value_of(Name("recall"), cells)
    return mean_over_classes(recall, recall.ones(), cells.true.value > 0, skip_undefined=True)


def _agreement_over_chance(cells: Cells) -> Any:
    return cells.tp.sum() * cells.true.sum() - (cells.true * cells.predicted).sum()


def _pairs_of_unlike_class(by_class: Any) -> Any:
    return by_class.sum() * by_class.sum() - (by_class * by_class).sum()


def _mcc(cells: Cells) -> Any:
    """Compute Matthews' correlation, for any number of classes (Gorodkin, 2004)."""
    true = _pairs_of_unlike_class(cells.true)
    predicted = _pairs_of_unlike_class(cells.predicted)
    # Rows without a valid answer are one more predicted class.
    unanswered = cells.fn.sum() - cells.fp.sum()
    unanswered = unanswered.only(unanswered.value > 1e-12 * cells.true.sum().value)
    return _agreement_over_chance(cells) / (true * (predicted + unanswered * cells.predicted.sum() * 2)).sqrt()


def _kappa(cells: Cells) -> Any:
    most = cells.true.sum() * cells.true.sum() - (cells.true * cells.predicted).sum()
    return _agreement_over_chance(cells) / most


def _wrong_labels(rows: RowData) -> Array | None:
    return None if rows.label_counts is None else rows.label_counts.fp + rows.label_counts.fn


def _exact_match(rows: RowData) -> Array | None:
    wrong = _wrong_labels(rows)
    return None if wrong is None else rows.if_any_known(wrong == 0)


def _hamming_loss(rows: RowData) -> Array | None:
    wrong = _wrong_labels(rows)
    return None if wrong is None else wrong / rows.known_labels


def _top_k(k: int) -> RowMean:
    """Declare the share of rows whose class is among the k highest scores. It needs more than k classes."""

    def is_among(rows: RowData) -> Array | None:
        has_choice = rows.task.has_rival_scores and rows.scores is not None and len(rows.scores) > k
        return rows.classes_ahead < k if has_choice else None

    return RowMean(is_among, wilson, lambda task, shares: float(np.sort(shares)[-k:].sum()))


def _log_loss(rows: RowData) -> Array | None:
    """Take the negative logarithm of the truth's probability; in multilabel data, its mean over the labels."""
    if rows.scores is None or not rows.probabilities:
        return None
    losses = np.clip(rows.score_of_truth, _EPSILON, 1 - _EPSILON)
    np.negative(np.log(losses, out=losses), out=losses)
    return rows.mean_over_scored(losses) if rows.task.has_label_sets else np.asarray(losses.ravel())


def _entropy(task: Task, shares: Array) -> float:
    """Return the log loss of always claiming the classes' shares."""
    outcomes = np.concatenate([shares, 1 - shares]) if task.has_label_sets else shares
    entropy = -float((outcomes[outcomes > 0] * np.log(outcomes[outcomes > 0])).sum())
    return entropy / len(shares) if task.has_label_sets else entropy


def _brier(rows: RowData) -> Array | None:
    """Sum the squared errors over classes; in binary and multilabel data, average them over the labels."""
    if rows.scores is None or not rows.probabilities:
        return None
    if rows.task.has_rival_scores:
        return np.asarray(np.einsum("ij,ij->j", rows.scores, rows.scores) - 2 * rows.score_of_truth + 1).clip(0)
    errors = rows.has_scored_class - rows.scores
    errors *= errors
    return rows.mean_over_scored(errors)


def _brier_of_shares(task: Task, shares: Array) -> float:
    """Return the Brier score of always claiming the classes' shares."""
    return float((shares * (1 - shares)).sum()) / (1 if task.has_rival_scores else len(shares))


def mean_cost(false_alarm: float, miss: float, positive: int) -> RowMean:
    """Declare what a row costs on average, at these prices for its errors."""

    def of_rows(rows: RowData) -> Array | None:
        if rows.pred is None:
            return None
        is_positive = rows.truth == positive
        is_flagged = rows.pred == positive
        return np.asarray(np.where(is_positive, miss * ~is_flagged, false_alarm * is_flagged))

    def of_flagging_all_or_none(task: Task, shares: Array) -> float:
        return float(min(false_alarm * (1 - shares[positive]), miss * shares[positive]))

    return RowMean(of_rows, log_scale, of_flagging_all_or_none, worst=lambda task: max(false_alarm, miss))


def _harmonic_number(n: int) -> float:
    """Return 1 + 1/2 + ... + 1/n; for large n, by its asymptotic series."""
    if n < 100:
        return sum(1 / k for k in range(1, n + 1))
    return math.log(n) + np.euler_gamma + (1 - 1 / (6 * n)) / (2 * n)


def _chance_average_precision(share: float, rows: float) -> float:
    """Return the mean AP of random rankings. With few positives it is well above their share."""
    positives = share * rows
    if positives < 1 or round(rows) < 2:
        return share
    return (positives - 1 + (1 - share) * _harmonic_number(round(rows))) / (rows - 1)


def _half_if_empty(cells: Cells) -> Array:
    """Give half a row to each cell of a table that has an empty one, unless a whole class is absent."""
    has_empty = np.logical_or.reduce([cell.value == 0 for cell in cells])
    return np.asarray(0.5 * (has_empty & (cells.true.value > 0) & ((cells.fp + cells.tn).value > 0)))


def _likelihood_ratio(of_positives: Callable[[Cells], Any], of_negatives: Callable[[Cells], Any]) -> CountMetric:
    """Declare the rate of an outcome among the positives, over its rate among the negatives."""

    def formula(cells: Cells) -> Any:
        return (of_positives(cells) / cells.true) / (of_negatives(cells) / (cells.fp + cells.tn))

    return CountMetric(formula, log_scale, "no_variation", one_sided=True, padding=_half_if_empty)


def _quadratic_kappa(aggregates: Aggregates) -> Fit | None:
    """Fit 1 - (the mean squared distance between true and predicted grades) / (that of independent ones)."""
    cells = aggregates.confusion
    if cells is None:
        return None
    if cells.unanswered.any():
        return UNDEFINED
    mass = float(cells.mass.sum())
    shares = cells.mass / mass
    mean_true = dot(shares, cells.truth)
    mean_predicted = dot(shares, cells.pred)
    variance_true = dot(shares, (cells.truth - mean_true) ** 2)
    variance_predicted = dot(shares, (cells.pred - mean_predicted) ** 2)
    observed = dot(shares, (cells.truth - cells.pred) ** 2)
    by_chance = variance_true + variance_predicted + (mean_true - mean_predicted) ** 2
    if by_chance < 1e-20:
        return UNDEFINED

    def influence(rows: RowData) -> Array:
        """Apply the quotient rule to what each row does to the two mean distances."""
        truth = np.asarray(rows.truth, float)
        pred = np.asarray(rows.pred, float)
        on_observed = (truth - pred) ** 2 - observed
        from_others = (truth - mean_predicted) ** 2 + variance_predicted + (pred - mean_true) ** 2 + variance_true
        on_chance = from_others - 2 * by_chance
        return np.asarray((observed * on_chance / by_chance - on_observed) / by_chance / mass)

    return Fit(max(-1.0, 1 - observed / by_chance), influence, aggregates.rows)


DECLARATIONS: dict[str, Declaration] = {
    "tp": CountMetric(lambda c: c.tp, interval=None),
    "fp": CountMetric(lambda c: c.fp, interval=None),
    "fn": CountMetric(lambda c: c.fn, interval=None),
    "tn": CountMetric(lambda c: c.tn, interval=None),
    "support": CountMetric(lambda c: c.true, interval=None),
    "precision": _proportion(lambda c: c.tp, lambda c: c.predicted, "never_predicted"),
    "recall": _proportion(lambda c: c.tp, lambda c: c.true, "no_positives", one_sided=True),
    "specificity": _proportion(lambda c: c.tn, lambda c: c.tn + c.fp, "no_negatives", one_sided=True),
    "fpr": _proportion(lambda c: c.fp, lambda c: c.tn + c.fp, "no_negatives", one_sided=True),
    "npv": _proportion(lambda c: c.tn, lambda c: c.tn + c.fn, "always_predicted", one_sided=True),
    "f": CountMetric(_f_score, posterior, "no_positives", trials=lambda c: c.true + c.fp),
    "accuracy": _proportion(
        lambda c: c.tp.sum(),
        lambda c: c.true.sum(),
        "no_positives",
        multilabel=RowMean(_exact_match, wilson, baseline=None),
    ),
    "balanced_accuracy": CountMetric(_balanced_accuracy, posterior, "no_positives"),
    "mcc": CountMetric(_mcc, posterior),
    "kappa": CountMetric(_kappa, posterior),
    "answer_rate": _proportion(lambda c: c.predicted.sum(), lambda c: c.true.sum(), "no_positives", one_sided=True),
    "accuracy_answered": _proportion(lambda c: c.tp.sum(), lambda c: c.predicted.sum(), "no_answers"),
    "accuracy_majority": RowMean(lambda rows: rows.majority, wilson, lambda task, shares: float(shares.max())),
    "rater_agreement": RowMean(raters.model_agreement, wilson, baseline=None, undefined="no_ratings"),
    "rater_gap": RowMean(raters.model_gap, raters.gap_interval, baseline=None, undefined="no_ratings"),
    "hamming_loss": RowMean(_hamming_loss, wilson, lambda task, shares: float(np.minimum(shares, 1 - shares).mean())),
    "roc_auc": ScoreMetric(lambda sweep: sweep.roc_auc, roc_auc_influence, delong, lambda share, rows: 0.5),
    "average_precision": ScoreMetric(
        value=lambda sweep: sweep.average_precision,
        influence=average_precision_influence,
        interval=logit_by_positives,
        baseline=_chance_average_precision,
        left_out=jackknife.average_precision,
    ),
    "ks": ScoreMetric(lambda sweep: sweep.ks, influence=None, interval=None, baseline=None),
    "break_even": ScoreMetric(lambda sweep: sweep.break_even, influence=None, interval=None, baseline=None),
    "top3_accuracy": _top_k(3),
    "top5_accuracy": _top_k(5),
    "log_loss": RowMean(_log_loss, log_scale, _entropy, worst=lambda task: -math.log(_EPSILON)),
    "brier": RowMean(_brier, log_scale, _brier_of_shares, worst=lambda task: 2.0 if task.has_rival_scores else 1.0),
    "ece": CalibrationMetric(lambda bins: bins.ece),
    "alert_rate": _proportion(lambda c: c.predicted, lambda c: c.true + c.fp + c.tn, "no_positives", one_sided=True),
    "prevalence": RowMean(lambda rows: rows.truth == rows.positive, wilson, baseline=None),
    "mean_score": RowMean(lambda rows: None if rows.scores is None else rows.scores[0], normal, baseline=None),
    "lr_plus": _likelihood_ratio(lambda c: c.tp, lambda c: c.fp),
    "lr_minus": _likelihood_ratio(lambda c: c.fn, lambda c: c.tn),
    "cost": mean_cost(false_alarm=1.0, miss=1.0, positive=1),  # A plan declares it again, with the prices given.
    "kappa_quadratic": FittedMetric(_quadratic_kappa, wilson, lambda share: 0.0),
    "roc_auc@fpr": FittedMetric(curve_parts.partial_auc, logit, lambda share, limit: 0.5),
    "recall@fpr": FittedMetric(curve_parts.recall_at_fpr, wilson, lambda share, limit: limit, shared_cut.recall),
    "recall@precision": FittedMetric(
        curve_parts.recall_at_precision,
        wilson,
        lambda share, least: share >= least,
        shared_cut.recall,
    ),
    "precision@top": FittedMetric(top_share.precision_at_top, wilson, lambda share, top: share, shared_cut.precision),
    "recall@top": FittedMetric(top_share.recall_at_top, wilson, lambda share, top: top, shared_cut.recall),
    "value@top": FittedMetric(top_share.value_at_top, wilson, lambda share, top: top, shared_cut.value_caught),
    "accuracy@coverage": FittedMetric(
        abstaining.accuracy_at_coverage,
        wilson,
        lambda commonest, coverage: commonest,
        abstaining.accuracy_in_slice,
        undefined="none_confident",
    ),
    "coverage@accuracy": FittedMetric(
        abstaining.coverage_at_accuracy,
        wilson,
        lambda commonest, target: commonest >= target,
        abstaining.coverage_in_slice,
    ),
    "aurc": FittedMetric(abstaining.area_under_risk, log_scale, lambda commonest: 1 - commonest),
    "calibration_slope": FittedMetric(calibration_line.slope, normal),
    "calibration_intercept": FittedMetric(calibration_line.intercept, normal),
    "calibration_slope_error": FittedMetric(calibration_line.distance(calibration_line.slope, 1), normal),
    "calibration_intercept_error": FittedMetric(calibration_line.distance(calibration_line.intercept, 0), normal),
}


def call(function: Callable[..., Any], name: Name, *arguments: Any) -> Any:
    """Call one of a declaration's functions, with the metric's parameter if it has one."""
    return function(*arguments) if name.parameter is None else function(*arguments, name.parameter)


def value_of(name: Name, cells: Cells, row_mass: Iterable[Any] = (1, 1, 1, 1)) -> Any:
    """Compute a count metric. 0/0 gives NaN. `row_mass` is what a row of padding weighs in each cell."""
    declaration = DECLARATIONS[name.base]
    assert isinstance(declaration, CountMetric)
    if declaration.padding:
        rows = declaration.padding(cells)
        cells = Cells(*(Dual(cell.value + rows * mass, cell.slope) for cell, mass in zip(cells, row_mass, strict=True)))
    with np.errstate(divide="ignore", invalid="ignore"):
        return call(declaration.formula, name, cells)


def over_rows(name: Name, skip_undefined: bool) -> RowMean:
    """Declare the `_samples` average of a count metric, in which each multilabel row is one table."""
    declaration = DECLARATIONS[name.base]
    assert isinstance(declaration, CountMetric)
    return RowMean(partial(_by_row, name, skip_undefined), wilson, None, undefined=declaration.undefined)


def _by_row(name: Name, skip_undefined: bool, rows: RowData) -> Array | None:
    """Compute a count metric on each multilabel row."""
    if rows.label_counts is None:
        return None
    values: Array = value_of(name, rows.label_counts)
    return rows.if_any_known(values if skip_undefined else np.nan_to_num(values))


def check_declarations() -> None:
    """Raise TypeError if the declarations and the catalogue disagree."""
    if unmatched := DECLARATIONS.keys() ^ METRICS.keys():
        raise TypeError(f"{sorted(unmatched)} must be both in the catalogue and in DECLARATIONS.")
    for base, declaration in DECLARATIONS.items():
        if declaration.interval in _BOUNDED_INTERVALS and math.isinf(METRICS[base].high):
            raise TypeError(f"{base} has no upper bound, so it needs an interval that has none, such as log_scale.")


check_declarations()
