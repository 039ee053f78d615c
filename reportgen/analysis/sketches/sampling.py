"""How many rows of each class are sampled for the sketches. The sizes are part of the stored format."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import PieceSize
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array
from reportgen.dataset.batch import Scope

_SAMPLE_ROWS = 1 << 15  # shared among the classes
_LEAST_ROWS_OF_CLASS = 1000
_LEAST_ROWS_OF_CLASS_IN_GROUP = 250
# A sample with more scores (rows x classes) goes without them. The limit is higher if a score metric was asked for.
_MOST_SCORES = 2_000_000
_MOST_SCORES_IF_ASKED = 64_000_000


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How the rows of one run, or of one of its folds or data sets, are sampled."""

    shares: Array  # of each class's rows that are taken; for sets of labels, one share of all rows
    starts: Mapping[int, int]  # the position of each piece's first row, by the piece's number
    with_scores: bool

    def share_of(self, truth: Array) -> Array:
        """Return each row's chance of being in the sample."""
        if truth.ndim == 2:
            return np.full(truth.shape[1], self.shares[0])
        return self.shares.take(truth)


def needs_scores(key: Key) -> bool:
    """Tell whether a metric is computed from scores, and not from predicted labels alone."""
    return parse_name(key.metric).metric.need in ("scores", "probabilities", "confidence")


def plan_samples(plan: Plan, scopes: Iterable[ScopeMetrics], asked: list[Key]) -> dict[Scope, Sampling]:
    """Plan the sample of each run, and of each group that the summary may average. Counted rows get none."""
    most_scores = _MOST_SCORES_IF_ASKED if any(map(needs_scores, asked)) else _MOST_SCORES
    study = plan.setup.study
    samplings = {}
    for metrics in scopes:  # The runs come before their groups.
        scope = metrics.scope
        if scope.by is None and metrics.summary.pieces:
            samplings[scope] = _plan_sample(plan, metrics, most_scores, groups=1)
        elif study.averaged and scope.by == study.averaged.column and scope.run in samplings and not study.clustered:
            samplings[scope] = _plan_sample(plan, metrics, most_scores, groups=len(study.averaged.names))
    return samplings


def _plan_sample(plan: Plan, metrics: ScopeMetrics, most_scores: int, groups: int) -> Sampling:
    """Give each class of each group an equal quota of rows. A class that has no more than that is taken whole."""
    summary = metrics.summary
    rows_by_stratum = summary.support.rows if plan.setup.task.has_one_label else np.array([summary.total.rows])
    least_rows = _LEAST_ROWS_OF_CLASS if groups == 1 else _LEAST_ROWS_OF_CLASS_IN_GROUP
    quota = max(least_rows, _SAMPLE_ROWS // (groups * int(np.count_nonzero(rows_by_stratum))))
    shares = quota / np.maximum(rows_by_stratum, quota)
    sampled_scores = groups * float(np.sum(shares * rows_by_stratum)) * len(metrics.sweeps.by_class)
    return Sampling(shares=shares, starts=_piece_starts(summary.pieces), with_scores=sampled_scores <= most_scores)


def _piece_starts(pieces: Iterable[PieceSize]) -> dict[int, int]:
    """Return the position of each piece's first row among all of the run's rows."""
    starts = {}
    position = 0
    for piece in sorted(pieces):
        starts[piece.number] = position
        position += piece.rows
    return starts
