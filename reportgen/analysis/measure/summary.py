"""All that the metrics need from some rows. Summaries add, so the rows can be read in any number of pieces."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.measure.planning import Plan
from reportgen.core import ranking, row_means
from reportgen.core.arrays import Array, add_by_key, ratio
from reportgen.core.calibration import Reliability
from reportgen.core.counts import FP, ClassCounts, Confusion
from reportgen.core.matches import SpanCounts
from reportgen.core.strata import are_drawn_by_class
from reportgen.dataset.batch import Scope
from reportgen.identity import RowIdentity

FIRST_ROWS = 256  # whose truths a summary keeps

FirstTruths = dict[int, int | list[bool]]  # by a row's position in its run, in that order: its class or its labels


class Totals(NamedTuple):
    """Three sizes of some rows: each is a number, or an array with one for each class.

    The *mass* is the sum of the rows' sampling weights. It is what they add to a count, and so to a metric's value.
    The *squares* are the sum of their squared weights. It is what they add to a variance.
    Without weights, both equal the number of rows. A row with a count is that many rows in all three.
    """

    rows: Any
    mass: Any
    squares: Any

    @property
    def effective(self) -> Any:
        """Return Kish's effective number of rows, mass²/squares: as many unweighted rows would be as precise."""
        return self.mass**2 / np.where(self.squares > 0, self.squares, 1)


NO_ROWS = Totals(rows=0, mass=0.0, squares=0.0)


class PieceSize(NamedTuple):
    """How many of a run's rows one piece of the data holds."""

    number: int
    rows: int


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What one scope's rows add up to."""

    total: Totals
    support: Totals  # by true class
    unknown: Totals = NO_ROWS  # by class, the rows for which it is not known whether they have it
    counts: Confusion | ClassCounts | None  # class by class where a row has a set of labels; None without predictions
    spans: SpanCounts | None = None  # of entities, whose `counts` are type by type
    means: dict[str, row_means.Sums]  # by the name of a metric that is a mean over rows
    reliability: Reliability | None
    strata: dict[float, Array] = field(default_factory=dict)  # see `core.strata`; only where the study has them
    rankings: dict[int, ranking.Ranking] = field(default_factory=dict)  # by the class that the scores are for
    # The positive class's scores again, with each row weighted by its value.
    ranking_by_value: ranking.Ranking | None = None
    # The confidences of the right rows and of the wrong ones. They are in fixed bins unless the plan sorts them.
    confidences: ranking.Ranking | None = None
    digests: tuple[bytes, ...] = ()  # see `RowIdentity`
    # Only whole runs have these two, and only if their rows are not counted ones.
    first_truths: FirstTruths = field(default_factory=dict)
    pieces: tuple[PieceSize, ...] = ()

    @property
    def identity(self) -> RowIdentity:
        """Return what is known of which rows these are."""
        return RowIdentity(class_counts=tuple(self.support.rows.tolist()), digests=self.digests)

    @cached_property
    def negatives(self) -> Totals:
        """Return, by class, the rows that are known not to have it."""
        sizes = zip(self.total, self.support, self.unknown, strict=True)
        return Totals._make(np.maximum(total - support - unknown, 0) for total, support, unknown in sizes)

    @property
    def shares(self) -> Array:
        """Return each class's share of the rows for which it is known."""
        shares = ratio(self.support.mass, self.total.mass - self.unknown.mass)
        return np.asarray(np.nan_to_num(shares).clip(max=1.0))

    @property
    def confusion(self) -> Confusion | None:
        """Return the confusion matrix, if there are predictions and each row has one label."""
        return self.counts if isinstance(self.counts, Confusion) else None

    @property
    def class_counts(self) -> ClassCounts | None:
        """Count each class against the rest, if there are predictions."""
        return self.counts.by_class() if isinstance(self.counts, Confusion) else self.counts

    @property
    def is_stratified(self) -> bool:
        """Tell whether the rows come from several strata, whose rates of positives are estimates."""
        return len(self.strata) > 1 and not are_drawn_by_class(self.strata)

    def effective_rows_of(self, label: int) -> float:
        """Return Kish's effective number of a class's rows.

        The heaviest stratum of a sample may hold more of the class than its few rows show, so one is allowed for.
        """
        effective = float(self.support.effective[label])
        if not self.is_stratified:
            return effective
        heaviest = max(self.strata)
        with_one_more = (self.support.mass[label] + heaviest) ** 2 / (self.support.squares[label] + heaviest**2)
        return min(effective, float(with_one_more))

    @property
    def only_predicted(self) -> list[int]:
        """List the classes that are predicted, and that no row has."""
        counts = self.class_counts
        if counts is None:
            return []
        is_only_predicted = (counts.mass[FP] > 0) & (self.support.mass == 0)
        return np.flatnonzero(is_only_predicted).tolist()

    @cached_property
    def balanced_trials(self) -> float:
        """Return K²/Σ(1/support): the size of a plain sample that is as precise as an average over the K classes."""
        support = self.support.effective[self.support.mass > 0]
        if not len(support):
            return 1.0
        return float(len(support) ** 2 / np.sum(1 / support))


def merge(a: Summary, b: Summary) -> Summary:
    """Add the summaries of different rows."""
    return Summary(
        total=_add_totals(a.total, b.total),
        support=_add_totals(a.support, b.support),
        unknown=_add_totals(a.unknown, b.unknown),
        counts=_add_if_present(a.counts, b.counts),
        spans=_add_if_present(a.spans, b.spans),
        means=add_by_key(a.means, b.means),
        reliability=_add_if_present(a.reliability, b.reliability),
        strata=add_by_key(a.strata, b.strata),
        rankings=add_by_key(a.rankings, b.rankings, _merge_rankings),
        ranking_by_value=_merge_if_present(a.ranking_by_value, b.ranking_by_value),
        confidences=_merge_if_present(a.confidences, b.confidences),
        digests=a.digests + b.digests,
        first_truths=_earliest(a.first_truths | b.first_truths),
        pieces=a.pieces + b.pieces,
    )


def _earliest(truths: FirstTruths) -> FirstTruths:
    return {position: truths[position] for position in sorted(truths)[:FIRST_ROWS]}


def _add_totals(a: Totals, b: Totals) -> Totals:
    return Totals(rows=a.rows + b.rows, mass=a.mass + b.mass, squares=a.squares + b.squares)


def _add_if_present(a: Any, b: Any) -> Any:
    return None if a is None else a + b


def _merge_rankings(a: ranking.Ranking, b: ranking.Ranking) -> ranking.Ranking:
    return ranking.merge((a, b))


def _merge_if_present(a: ranking.Ranking | None, b: ranking.Ranking | None) -> ranking.Ranking | None:
    return None if a is None or b is None else _merge_rankings(a, b)


def merge_pieces(plan: Plan, a: dict[Scope, Summary], b: dict[Scope, Summary]) -> dict[Scope, Summary]:
    """Add two pieces' summaries, scope by scope. In a stream, the rankings stay within their allowance."""
    merged = a | b
    for scope in a.keys() & b.keys():
        summary = merge(a[scope], b[scope])
        if plan.streamed and (summary.rankings or summary.confidences):
            summary = _with_bounded_rankings(summary, plan.most_entries(scope))
        merged[scope] = summary
    return merged


def _with_bounded_rankings(summary: Summary, most_entries: int) -> Summary:
    """Bin the scores of every ranking that has more entries than allowed."""
    rankings = {label: ranking.bounded(ranked, most_entries) for label, ranked in summary.rankings.items()}
    by_value = summary.ranking_by_value and ranking.bounded(summary.ranking_by_value, most_entries)
    confidences = summary.confidences and ranking.bounded(summary.confidences, most_entries)
    return replace(summary, rankings=rankings, ranking_by_value=by_value, confidences=confidences)
