"""From the scopes of single runs to those that are reported: means over seeds, and over a data set's folds."""

from collections import defaultdict
from collections.abc import Mapping

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics, as_group
from reportgen.analysis.uncertainty.covariances import Covariances
from reportgen.analysis.uncertainty.over_groups import over_groups
from reportgen.analysis.uncertainty.over_seeds import over_seeds
from reportgen.dataset.batch import Scope
from reportgen.study import FOLDS_OF_SETS, Study


def average_runs(
    plan: Plan,
    primary: Key,
    runs: list[ScopeMetrics],
    covariances: Covariances,
) -> dict[Scope, ScopeMetrics]:
    """Return the metrics of every model and group, by scopes that name no seed."""
    study = plan.setup.study
    scopes = _means_over_seeds(plan, runs, covariances)
    for model in plan.setup.models:
        overall = scopes[Scope(model.name)]
        for scope, metrics in _groups_measured_as_wholes(study, overall).items():
            scopes[scope] = as_group(plan, metrics, primary)
    return scopes | _datasets_over_folds(study, scopes, covariances)


def _means_over_seeds(plan: Plan, runs: list[ScopeMetrics], covariances: Covariances) -> dict[Scope, ScopeMetrics]:
    """Average the scopes that differ only in their seed. One that has a single run stays as it is."""
    runs_by_scope = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.scope.seed or 0):
        runs_by_scope[run.scope._replace(seed=None)].append(run)
    return {
        scope: over_seeds(plan, covariances, seeds) if len(seeds) > 1 else seeds[0]
        for scope, seeds in runs_by_scope.items()
    }


def _groups_measured_as_wholes(study: Study, overall: ScopeMetrics) -> dict[Scope, ScopeMetrics]:
    """Return a model's seeds and its reported split as groups of their columns. The passes took each for a whole."""
    model = overall.scope.model
    groups = {}
    if study.seeds is not None:
        for run in overall.runs:
            if run.scope.seed is not None:
                groups[Scope(model, by=study.seeds.column, group=run.scope.seed)] = run
    if study.splits is not None and study.report_on:
        reported_split = study.splits.names.index(study.report_on)
        groups[Scope(model, by=study.splits.column, group=reported_split)] = overall
    return groups


def _datasets_over_folds(
    study: Study,
    scopes: Mapping[Scope, ScopeMetrics],
    covariances: Covariances,
) -> dict[Scope, ScopeMetrics]:
    """Return each data set that has several folds as the mean over them, to stand in for its pooled rows."""
    if study.datasets is None or study.folds is None:
        return {}
    folds_by_dataset: defaultdict[Scope, dict[int, ScopeMetrics]] = defaultdict(dict)
    for scope in sorted(scope for scope in scopes if scope.by == FOLDS_OF_SETS):
        dataset, fold = divmod(scope.group or 0, len(study.folds.names))
        dataset_scope = Scope(scope.model, by=study.datasets.column, group=dataset)
        folds_by_dataset[dataset_scope][fold] = scopes[scope]
    return {
        scope: over_groups(study, scopes[scope], study.folds, folds, covariances)
        for scope, folds in folds_by_dataset.items()
        if len(folds) > 1
    }
