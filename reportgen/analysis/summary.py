"""The first pass: all that the metrics need from the rows. Summaries add."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.mistakes import Wrong, most_confident, most_confident_mistakes
from reportgen.core import ranking, row_metrics
from reportgen.core.arrays import Array, in_parallel, tally, total
from reportgen.core.calibration import Reliability, reliability
from reportgen.core.counts import ClassCounts, Confusion, count_confusion, count_labels
from reportgen.dataset.batch import Batch, Model, Piece, Setup

BLOCK_ROWS = 1 << 17  # Small enough for a block's temporaries to stay in cache.
_STREAM_ENTRIES = 1 << 19
_LEAST_ENTRIES = 1 << 12
_OPENING_ROWS = 256


class Scope(NamedTuple):
    """One model's rows: all of them, or one group's."""

    model: str
    by: str | None = None
    group: int | None = None


@dataclass(frozen=True)
class Plan:
    """What every pass needs to know besides the rows."""

    setup: Setup
    betas: tuple[float, ...]
    skip_undefined: bool
    streamed: bool

    def model(self, name: str) -> Model:
        return next(model for model in self.setup.models if model.name == name)

    def most_entries(self, scope: Scope) -> int:
        """The size that a streamed score table is held to. Each set of groups shares one allowance."""
        groups = next((len(g.names) for g in self.setup.groupings if g.column == scope.by), 1)
        return max(_LEAST_ENTRIES, _STREAM_ENTRIES // (groups * sum(len(m.scored) for m in self.setup.models)))


class Totals(NamedTuple):
    rows: Any
    mass: Any
    squares: Any

    @property
    def effective(self) -> Any:
        """Kish's effective number of rows."""
        return self.mass**2 / np.where(self.squares > 0, self.squares, 1)


@dataclass(frozen=True)
class Summary:
    total: Totals
    support: Totals  # by true class
    counts: Confusion | ClassCounts | None
    means: dict[str, row_metrics.Sums]
    reliability: Reliability | None
    rankings: dict[int, ranking.Ranking] = field(default_factory=dict)
    mistakes: tuple[Wrong, ...] = ()
    fingerprint: tuple[bytes, ...] = ()  # equal for models that were judged on the same rows
    opening: tuple[int | list[bool], ...] = ()  # the truth of the first rows

    @property
    def class_counts(self) -> ClassCounts | None:
        return self.counts.by_class() if isinstance(self.counts, Confusion) else self.counts


def merge(a: Summary, b: Summary) -> Summary:
    def added(x: Any, y: Any) -> Any:
        return None if x is None else x + y

    return Summary(
        Totals(*map(added, a.total, b.total)),
        Totals(*map(added, a.support, b.support)),
        added(a.counts, b.counts),
        {name: sums + b.means[name] for name, sums in a.means.items()},
        added(a.reliability, b.reliability),
        {label: ranking.merge([own, b.rankings[label]]) for label, own in a.rankings.items()},
        most_confident(a.mistakes + b.mistakes),
        a.fingerprint + b.fingerprint,
        (a.opening + b.opening)[:_OPENING_ROWS],
    )


def is_class(batch: Batch, label: int) -> Array:
    return np.asarray(batch.truth[label] if batch.truth.ndim == 2 else batch.truth == label)


def row_values(plan: Plan, model: Model, batch: Batch) -> dict[str, Array]:
    """Each row's value for the metrics that are means over rows."""
    setup, values = plan.setup, {}
    if setup.positive is not None and batch.probability is not None:
        values = row_metrics.binary_losses(batch.probability, is_class(batch, setup.positive))
    if setup.task == "multiclass" and batch.scores is not None:
        line_of_class = np.full(len(setup.classes), -1)
        line_of_class[list(model.scored)] = np.arange(len(model.scored))
        values = row_metrics.class_score_values(batch.scores, line_of_class[batch.truth], model.probabilities)
    if setup.task == "multilabel" and batch.pred is not None:
        values = row_metrics.label_set_values(batch.truth, batch.pred, plan.betas, plan.skip_undefined)
    if setup.task == "multilabel" and batch.scores is not None and model.probabilities:
        values |= row_metrics.binary_losses(batch.scores, batch.truth[list(model.scored)])
    return values


def _reliability(setup: Setup, model: Model, batch: Batch) -> Reliability | None:
    if batch.probability is not None:
        claim = batch.pred if setup.positive is None else setup.positive
        return reliability(batch.probability, batch.truth == claim, batch.mass, batch.squares)
    if batch.scores is None or not model.probabilities:
        return None
    bins = (
        reliability(scores, batch.truth[label], batch.mass, batch.squares)
        for label, scores in zip(model.scored, batch.scores, strict=True)
    )
    return reduce(Reliability.__add__, bins)


def _count(plan: Plan, model: Model, batch: Batch) -> Summary:
    size = len(plan.setup.classes)

    def totals(measure: Any) -> Totals:
        rows = measure(batch.count)
        if batch.weight is None:
            return Totals(rows, rows, rows)
        return Totals(rows, measure(batch.mass), measure(batch.squares))

    counts: Confusion | ClassCounts | None = None
    if batch.truth.ndim == 2:
        support = totals(lambda amount: np.array([total(line, amount) for line in batch.truth]))
        if batch.pred is not None:
            counts = count_labels(batch.truth, batch.pred, batch.mass, batch.squares)
    else:
        support = totals(lambda amount: tally(batch.truth, amount, size))
        if batch.pred is not None:
            counts = count_confusion(batch.truth, batch.pred, size, batch.mass, batch.squares)
    values = row_values(plan, model, batch)
    return Summary(
        totals(lambda amount: float(batch.size if amount is None else amount.sum())),
        support,
        counts,
        {name: row_metrics.sums(each, batch.mass, batch.squares) for name, each in values.items()},
        _reliability(plan.setup, model, batch),
    )


def block_slices(size: int, rows: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, start + rows) for start in range(0, size, rows)]


def _summarise(plan: Plan, scope: Scope, batch: Batch) -> Summary:
    model = plan.model(scope.model)
    counted = in_parallel(lambda rows: _count(plan, model, batch.take(rows)), block_slices(batch.size), batch.size)
    rankings = {}
    if (scores := batch.scores) is not None:

        def rank_line(line: int) -> ranking.Ranking:
            exact = ranking.rank(scores[line], is_class(batch, model.scored[line]), batch.mass, batch.squares)
            return ranking.bounded(exact, plan.most_entries(scope)) if plan.streamed else exact

        rankings = dict(zip(model.scored, in_parallel(rank_line, range(len(scores)), scores.size), strict=True))
    return replace(reduce(merge, counted), rankings=rankings)


def group_batches(model: str, batch: Batch) -> Iterator[tuple[Scope, Batch]]:
    for column, codes in batch.groups.items():
        order = np.argsort(codes, kind="stable")
        sizes = np.bincount(codes)
        for group, end in enumerate(np.cumsum(sizes).tolist()):
            if sizes[group]:
                yield Scope(model, column, group), batch.take(order[end - sizes[group] : end])


def _fingerprint(model: Model, batch: Batch) -> bytes:
    digest = hashlib.sha256(model.count_table.encode(errors="replace"))
    for array in (batch.truth, batch.ids, batch.count, batch.weight, batch.cluster):
        digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
    return digest.digest()


def summarise_piece(plan: Plan, piece: Piece) -> dict[Scope, Summary]:
    summaries = {}
    for name, batch in piece().items():
        model = plan.model(name)
        summaries[Scope(name)] = replace(
            _summarise(plan, Scope(name), batch),
            mistakes=most_confident_mistakes(plan.setup, model, batch),
            fingerprint=(_fingerprint(model, batch),) if len(plan.setup.models) > 1 else (),
            opening=tuple(batch.truth[..., :_OPENING_ROWS].T.tolist()) if batch.count is None else (),
        )
        summaries |= {scope: _summarise(plan, scope, part) for scope, part in group_batches(name, batch)}
    return summaries


def merge_pieces(plan: Plan, a: dict[Scope, Summary], b: dict[Scope, Summary]) -> dict[Scope, Summary]:
    merged = a | b
    for scope in a.keys() & b.keys():
        both = merge(a[scope], b[scope])
        if plan.streamed and both.rankings:
            most = plan.most_entries(scope)
            both = replace(both, rankings={c: ranking.bounded(r, most) for c, r in both.rankings.items()})
        merged[scope] = both
    return merged
