"""Which scopes hold the same rows, and how their values vary together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.uncertainty.influence import InfluenceSums, Paired
from reportgen.core.arrays import Array


def pair_up(scopes: Iterable[ScopeMetrics]) -> list[Paired]:
    """Group the scopes that provably hold the same rows in the same order."""
    by_rows = defaultdict(list)
    for metrics in scopes:
        scope, alignment = metrics.scope, metrics.summary.identity.alignment
        by_rows[(scope.by, scope.group, alignment) if alignment else scope].append(scope)
    return list(map(tuple, by_rows.values()))


class Covariances:
    """The sums of the second pass, looked up by scope."""

    def __init__(self, sums: Mapping[Paired, InfluenceSums], copies: int) -> None:
        self._places = {scope: (of_paired, at) for paired, of_paired in sums.items() for at, scope in enumerate(paired)}
        self._copies = copies

    def sums(self, metrics: ScopeMetrics) -> tuple[InfluenceSums, int] | None:
        """Return the sums that a scope takes part in, and its place in them."""
        return self._places.get(metrics.scope)

    def of(self, key: Key, scopes: Sequence[ScopeMetrics]) -> Array | None:
        """Return the covariance matrix of the scopes' values; None unless they are all paired."""
        places = [place for metrics in scopes if (place := self.sums(metrics))]
        if len(places) < len(scopes) or any(sums is not places[0][0] or key not in sums.sums for sums, _ in places):
            return None
        return places[0][0].covariance(key, [at for _, at in places]) * self._copies

    def tail_df(self, key: Key, a: ScopeMetrics, b: ScopeMetrics) -> float:
        """Return about how many rows the variance of a paired difference comes from."""
        (sums, i), (_, j) = self._places[a.scope], self._places[b.scope]
        return max(1.0, round(sums.effective_terms(key, i, j), 2))
