"""Which scopes hold the same rows, so that their values can be compared row by row."""

from collections import defaultdict
from collections.abc import Iterable

from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.dataset.batch import Scope

Paired = tuple[Scope, ...]  # scopes that hold the same rows in the same order


def pair_up(scopes: Iterable[ScopeMetrics]) -> list[Paired]:
    """Group the scopes that provably hold the same rows in the same order. One that pairs with none stands alone."""
    by_rows: defaultdict[object, list[Scope]] = defaultdict(list)
    for metrics in scopes:
        scope = metrics.scope
        alignment = metrics.summary.identity.alignment
        if alignment is None:
            by_rows[scope].append(scope)
        else:
            by_rows[scope.by, scope.group, alignment].append(scope)
    return [tuple(paired) for paired in by_rows.values()]


def pair_models(models: list[str], pairings: list[Paired]) -> list[list[str]]:
    """Group the models that share their rows, given the result of `pair_up`.

    Each seed may have a test set of its own. Two models are paired if their runs cover the same test sets.
    """
    test_sets: dict[str, set[int]] = {model: set() for model in models}
    for test_set, paired in enumerate(pairings):
        for scope in paired:
            if scope.by is None:
                test_sets[scope.model].add(test_set)

    by_test_sets = defaultdict(list)
    for model in models:
        by_test_sets[frozenset(test_sets[model])].append(model)
    return list(by_test_sets.values())
