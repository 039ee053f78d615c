"""From the scopes of single runs to those that are reported: means over seeds, and over a data set's folds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics, as_group
from reportgen.analysis.measure.summary import Plan
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.analysis.uncertainty.over_groups import over_groups
from reportgen.analysis.uncertainty.over_seeds import over_seeds
from reportgen.dataset.batch import FOLDS_OF_SETS, Scope, Setup

Scopes = Iterator[tuple[Scope, ScopeMetrics]]


def _runs_as_groups(setup: Setup, overall: ScopeMetrics) -> Scopes:
    """List a model's seeds, and its reported split, which were counted as wholes."""
    model, seeds, splits = overall.scope.model, setup.study.seeds, setup.study.splits
    for run in overall.runs:
        if seeds and run.scope.seed is not None:
            yield Scope(model, seeds.column, run.scope.seed), run
    if splits and setup.study.report_on:
        yield Scope(model, splits.column, splits.names.index(setup.study.report_on)), overall


def _sets_over_folds(setup: Setup, scopes: Mapping[Scope, ScopeMetrics]) -> Scopes:
    sets, folds = setup.study.datasets, setup.study.folds
    if sets is None or folds is None:
        return
    by_set = defaultdict[Scope, dict[int, ScopeMetrics]](dict)
    for scope in sorted(scope for scope in scopes if scope.by == FOLDS_OF_SETS):
        dataset, fold = divmod(scope.group or 0, len(folds.names))
        by_set[Scope(scope.model, sets.column, dataset)][fold] = scopes[scope]
    yield from ((scope, over_groups(scopes[scope], folds, parts)) for scope, parts in by_set.items() if len(parts) > 1)


def average_runs(
    plan: Plan,
    primary: Key,
    runs: list[ScopeMetrics],
    covariances: Covariances,
) -> dict[Scope, ScopeMetrics]:
    """Return the metrics of every model and group, by scopes that name no seed."""
    by_scope = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.scope.seed or 0):
        by_scope[run.scope._replace(seed=None)].append(run)
    scopes = {scope: over_seeds(plan, covariances, each) if each[1:] else each[0] for scope, each in by_scope.items()}
    for model in plan.setup.models:
        wholes = _runs_as_groups(plan.setup, scopes[Scope(model.name)])
        scopes |= {scope: as_group(plan, metrics, primary) for scope, metrics in wholes}
    return scopes | dict(_sets_over_folds(plan.setup, scopes))
