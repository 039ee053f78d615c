"""Reads every metric of a scope off its summary."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import cache, partial

from reportgen.analysis.measure.from_counts import count_measures
from reportgen.analysis.measure.from_scores import order_of_rows, score_measures
from reportgen.analysis.measure.measures import Key, Measure
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.selection import Selection, is_kept_in_groups, select_all, select_for_groups
from reportgen.analysis.measure.summary import Summary
from reportgen.analysis.measure.sweeps import Sweeps, make_sweeps
from reportgen.catalogue import parse_name
from reportgen.core.arrays import in_parallel
from reportgen.core.coverage import cuts_of
from reportgen.core.declarations import CalibrationMetric, FittedMetric
from reportgen.core.fitted import UNDEFINED, Aggregates, Fit
from reportgen.core.intervals import Basis
from reportgen.core.metrics import call
from reportgen.dataset.batch import Scope


def measure_runs(plan: Plan, summaries: Mapping[Scope, Summary]) -> list[ScopeMetrics]:
    """Compute every metric on all the rows of each run. The runs come in the order of their models."""
    models = [model.name for model in plan.setup.models]
    runs = [scope for scope in summaries if scope.by is None]
    runs.sort(key=lambda run: models.index(run.model))
    measurer = _Measurer(plan, select_all(plan), {run: summaries[run] for run in runs})
    return in_parallel(measurer.measure, runs, _fewest_rows(summaries, runs))


def measure_groups(
    plan: Plan,
    summaries: Mapping[Scope, Summary],
    primary: Key,
    runs: list[ScopeMetrics],
) -> list[ScopeMetrics]:
    """Compute the metrics that groups get, in each group of each run."""
    groups = [scope for scope in summaries if scope.by]
    measurer = _Measurer(plan, select_for_groups(plan, primary), {group: summaries[group] for group in groups})
    fits_by_run = {run.scope: run.fits for run in runs}
    # Folds, data sets and splits are test sets of their own, and so choose their own cuts.
    sharing_cuts = {grouping.column for grouping in plan.setup.study.groupings if grouping.are_subgroups}

    is_kept = cache(partial(is_kept_in_groups, plan, primary))

    def measure_group(scope: Scope) -> ScopeMetrics:
        fits_of_whole = fits_by_run[scope.run] if scope.by in sharing_cuts else None
        return measurer.measure(scope, fits_of_whole, is_kept)

    return in_parallel(measure_group, groups, _fewest_rows(summaries, groups))


def _fewest_rows(summaries: Mapping[Scope, Summary], scopes: list[Scope]) -> int:
    return int(min((summaries[scope].total.rows for scope in scopes), default=0))


class _Measurer:
    """Computes one selection of metrics for some scopes. Those that are alike share their measures."""

    def __init__(self, plan: Plan, selection: Selection, summaries: Mapping[Scope, Summary]) -> None:
        self.plan = plan
        self.selection = selection
        self.summaries = summaries
        self._of_counts = dict(zip(summaries, count_measures(plan, list(summaries.values()), selection), strict=True))
        self._of_scores: dict[Hashable, dict[Key, Measure]] = {}  # by the orders of rows met so far

    def measure(
        self,
        scope: Scope,
        fits_of_whole: Mapping[str, Fit] | None = None,
        is_kept: Callable[[Key], bool] = lambda key: True,
    ) -> ScopeMetrics:
        """Compute the metrics of each kind in turn: of counts, of scores, of single rows, of bins, and fitted ones."""
        plan = self.plan
        summary = self.summaries[scope]
        sweeps = make_sweeps(plan, summary, with_micro=self.selection.with_micro_sweep)
        of_counts = self._of_counts[scope]

        measures = dict(of_counts.measures)
        measures |= self._score_measures(summary, sweeps)
        measures |= _mean_measures(plan, summary)
        measures |= _calibration_measures(plan, summary)
        fits = _fits(plan, scope, summary, sweeps, fits_of_whole or {})
        measures |= _fitted_measures(plan, summary, fits)
        if plan.setup.positive is not None:
            measures = _of_class_without_label(measures, plan.setup.positive) | measures

        return ScopeMetrics(
            scope=scope,
            summary=summary,
            measures={key: measure for key, measure in measures.items() if is_kept(key)},
            sweeps=sweeps,
            slopes=of_counts.slopes,
            fits=fits,
        )

    def _score_measures(self, summary: Summary, sweeps: Sweeps) -> dict[Key, Measure]:
        """Compute the score metrics, once for each order in which a few positives and negatives are ranked."""
        order = order_of_rows(self.plan, summary, sweeps)
        if order is None:
            return score_measures(self.plan, summary, sweeps, self.selection)
        if order not in self._of_scores:
            self._of_scores[order] = score_measures(self.plan, summary, sweeps, self.selection)
        return self._of_scores[order]


def _of_class_without_label(measures: dict[Key, Measure], label: int) -> dict[Key, Measure]:
    """Return one class's measures under keys that name no class, as a binary task reports its positive class."""
    return {Key(key.metric): measure for key, measure in measures.items() if key.label == label}


def _mean_measures(plan: Plan, summary: Summary) -> dict[Key, Measure]:
    """Compute the metrics that are means over rows, such as log loss."""
    declarations = plan.row_means
    measures = {}
    for metric, sums in summary.means.items():
        declaration = declarations[metric]
        entry = parse_name(metric).metric
        low = entry.low
        high = entry.high if low < 0 else declaration.worst(plan.setup.task)
        mean = min(sums.mean, high)  # Sums of weights can leave it a rounding error above.
        basis = Basis(mean, variance=sums.variance, trials=sums.effective_rows, low=low, high=high)
        measures[Key(metric)] = Measure(basis, method=declaration.interval, reason=declaration.undefined)
    return measures


def _calibration_measures(plan: Plan, summary: Summary) -> dict[Key, Measure]:
    """Compute the metrics of the reliability bins, which have no interval."""
    if summary.reliability is None:
        return {}
    measures = {}
    for name, declaration in plan.declared(CalibrationMetric):
        value = call(declaration.value, name, summary.reliability)
        measures[Key(str(name))] = Measure.without_interval(value)
    return measures


def _fits(plan: Plan, scope: Scope, summary: Summary, sweeps: Sweeps, of_whole: Mapping[str, Fit]) -> dict[str, Fit]:
    """Fit the metrics that are any other function of the matrix or the scores, as far as the data can give them.

    A slice is cut where the fits `of_whole` cut all rows.
    """
    declared = plan.declared(FittedMetric)
    if not declared:
        return {}
    positive = plan.setup.positive or 0
    rows_by_class = summary.support.effective
    confidences = summary.confidences if plan.sorts_confidences else None
    aggregates = Aggregates(
        confusion=summary.confusion,
        sweep=sweeps.by_class.get(positive) if plan.setup.task.has_positive_class else None,
        probabilities=plan.setup.model(scope.model).probabilities,
        ranking_by_value=summary.ranking_by_value,
        positives=summary.effective_rows_of(positive),
        negatives=float(rows_by_class.sum() - rows_by_class[positive]),
        rows=float(summary.total.effective),
        confidences=confidences,
        cuts=None if confidences is None else cuts_of(confidences),
    )
    fits = {}
    for name, declaration in declared:
        cut = of_whole.get(str(name), UNDEFINED).cut
        if cut is not None and declaration.in_slice is not None:
            fits[str(name)] = declaration.in_slice(aggregates, cut)
        elif fit := call(declaration.fit, name, aggregates):
            fits[str(name)] = fit
    return fits


def _fitted_measures(plan: Plan, summary: Summary, fits: dict[str, Fit]) -> dict[Key, Measure]:
    """Turn fits into measures. Their variances are left to the second pass."""
    measures = {}
    for name, declaration in plan.declared(FittedMetric):
        if fit := fits.get(str(name)):
            basis = Basis(fit.value, variance=math.nan, trials=fit.trials, low=name.metric.low, high=name.metric.high)
            if summary.is_stratified:  # The sample's variance can imply more trials than the rows are.
                basis = basis._replace(most_trials=fit.trials)
            method = fit.interval or declaration.interval
            measures[Key(str(name))] = Measure(basis, method=method, reason=declaration.undefined)
    return measures
