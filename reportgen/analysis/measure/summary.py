"""The first pass: all that the metrics need from the rows. Summaries add."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.catalogue import Name
from reportgen.core import ranking, row_means
from reportgen.core.arrays import Array, add_by_key, at_once, in_parallel, tally, total
from reportgen.core.calibration import Reliability, reliability
from reportgen.core.counts import FP, ClassCounts, Confusion, count_confusion, count_labels
from reportgen.core.declarations import CalibrationMetric, CountMetric, RowMean
from reportgen.core.metrics import DECLARATIONS, call, over_rows
from reportgen.dataset.batch import FOLDS_OF_SETS, Batch, Model, Piece, Scope, Setup
from reportgen.identity import RowIdentity
from reportgen.tasks import Task

_Kind = TypeVar("_Kind")

BLOCK_ROWS = 1 << 17  # Small enough for a block's temporaries to stay in cache.
_STREAM_ENTRIES = 1 << 19
_LEAST_ENTRIES = 1 << 12
_FIRST_ROWS = 256
_FEW_GROUPS = 16  # Comparing the codes with each is then faster than sorting them.


def _declared(metrics: tuple[Name, ...], kind: type[_Kind]) -> list[tuple[Name, _Kind]]:
    return [(name, found) for name in metrics if isinstance(found := DECLARATIONS[name.base], kind)]


@lru_cache(8)
def _row_means(metrics: tuple[Name, ...], task: Task, skip_undefined: bool) -> dict[str, RowMean]:
    means = {}
    for name, count in _declared(metrics, CountMetric) if task.has_label_sets else ():
        if count.multilabel:
            means[str(name)] = count.multilabel
        if "samples" in name.metric.averages:
            means[name.averaged("samples")] = over_rows(name, skip_undefined)
    declared = _declared(metrics, RowMean)
    return means | {str(name): replace(mean, values=partial(call, mean.values, name)) for name, mean in declared}


@dataclass(frozen=True)
class Plan:
    """What every pass needs to know besides the rows."""

    setup: Setup
    metrics: tuple[Name, ...]
    skip_undefined: bool
    streamed: bool
    requested: tuple[Key, ...] = ()  # to headline and compare
    for_groups: frozenset[Key] = frozenset()  # besides the usual ones

    @property
    def betas(self) -> list[float]:
        """List the β of the F-scores."""
        return [name.parameter for name in self.metrics if name.base == "f" and name.parameter]

    @property
    def groups_need_bins(self) -> bool:
        """Tell whether a metric of the reliability bins was asked for by group."""
        return any(
            Key(str(name)) in self.for_groups or name.metric.per_group for name, _ in self.declared(CalibrationMetric)
        )

    @property
    def row_means(self) -> dict[str, RowMean]:
        """Return the metrics that are means over rows in this task."""
        return _row_means(self.metrics, self.setup.task, self.skip_undefined)

    def declared(self, kind: type[_Kind]) -> list[tuple[Name, _Kind]]:
        """List the metrics of one kind, with their declarations."""
        return _declared(self.metrics, kind)

    def may_pair(self, scope: Scope) -> bool:
        """Tell whether a test will need to know which other scopes have the same rows."""
        study = self.setup.study
        if scope.by is None:
            return study.seeds is not None or len(self.setup.models) > 1
        return study.compares_within_datasets and study.datasets is not None and scope.by == study.datasets.column

    def most_entries(self, scope: Scope) -> int:
        """Return the size that a streamed score table is held to. The groups of a column share one allowance."""
        sizes = {g.column: len(g.names) for g in self.setup.study.groupings}
        sizes[FOLDS_OF_SETS] = math.prod(len(g.names) for g in self.setup.study.test_sets)
        seeds = self.setup.study.seeds
        groups = sizes.get(scope.by or "", 1) * (len(seeds.names) if seeds else 1)
        return max(_LEAST_ENTRIES, _STREAM_ENTRIES // (groups * sum(len(m.scored) for m in self.setup.models)))


class Totals(NamedTuple):
    """A number of rows, the sum of their weights, and the sum of their squared weights."""

    rows: Any
    mass: Any
    squares: Any

    @property
    def effective(self) -> Any:
        """Return Kish's effective number of rows."""
        return self.mass**2 / np.where(self.squares > 0, self.squares, 1)


@dataclass(frozen=True)
class Summary:
    """What one scope's rows add up to."""

    total: Totals
    support: Totals  # by true class
    counts: Confusion | ClassCounts | None
    means: dict[str, row_means.Sums]
    reliability: Reliability | None
    rankings: dict[int, ranking.Ranking] = field(default_factory=dict)
    digests: tuple[bytes, ...] = ()  # see `RowIdentity`
    first_truths: tuple[int | list[bool], ...] = ()
    pieces: tuple[tuple[int, int], ...] = ()  # each piece's number and size, unless the rows are counted ones
    worth: ranking.Ranking | None = None  # the positive class's scores, with each row weighed by its value

    @property
    def identity(self) -> RowIdentity:
        """Return what is known of which rows these are."""
        return RowIdentity(class_counts=tuple(self.support.rows.tolist()), digests=self.digests)

    @property
    def class_counts(self) -> ClassCounts | None:
        """Count each class against the rest, if there are predictions."""
        return self.counts.by_class() if isinstance(self.counts, Confusion) else self.counts

    @property
    def only_predicted(self) -> list[int]:
        """List the classes that are predicted, and that no row has."""
        counts = self.class_counts
        return [] if counts is None else np.flatnonzero((counts.mass[FP] > 0) & (self.support.mass == 0)).tolist()

    @property
    def balanced_trials(self) -> float:
        """Return K²/Σ(1/support): the rows that an average over classes is worth."""
        support = self.support.effective[self.support.mass > 0]
        return float(len(support) ** 2 / np.sum(1 / support)) if len(support) else 1.0


def merge(a: Summary, b: Summary) -> Summary:
    """Add the summaries of different rows."""

    def added(x: Any, y: Any) -> Any:
        return None if x is None else x + y

    return Summary(
        Totals(*map(added, a.total, b.total)),
        Totals(*map(added, a.support, b.support)),
        added(a.counts, b.counts),
        add_by_key(a.means, b.means),
        added(a.reliability, b.reliability),
        add_by_key(a.rankings, b.rankings, lambda *both: ranking.merge(both)),
        a.digests + b.digests,
        (a.first_truths + b.first_truths)[:_FIRST_ROWS],
        a.pieces + b.pieces,
        a.worth and b.worth and ranking.merge((a.worth, b.worth)),
    )


def row_data(plan: Plan, model: Model, batch: Batch) -> row_means.RowData:
    """Show a batch as the metrics see it."""
    outputs = batch.pred, batch.scores, model.scored, model.probabilities
    return row_means.RowData(plan.setup.task, batch.truth, *outputs, batch.value, plan.setup.positive)


def row_values(plan: Plan, model: Model, batch: Batch) -> dict[str, Array]:
    """Return each row's value for the metrics that are means over rows."""
    rows = row_data(plan, model, batch)
    return {metric: values for metric, mean in plan.row_means.items() if (values := mean.values(rows)) is not None}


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


def _count(plan: Plan, model: Model, batch: Batch, with_bins: bool) -> Summary:
    size = len(plan.setup.classes)

    def totals(measure: Any) -> Totals:
        rows = measure(batch.count)
        if batch.weight is None:
            return Totals(rows, rows, rows)
        return Totals(rows, measure(batch.mass), measure(batch.squares))

    counts: Confusion | ClassCounts | None = None
    if batch.truth.ndim == 2:
        support = totals(lambda amount: np.array([total(has_label, amount) for has_label in batch.truth]))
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
        {name: row_means.sums(each, batch.mass, batch.squares) for name, each in values.items()},
        _reliability(plan.setup, model, batch) if with_bins else None,
    )


def block_slices(size: int, rows: int = BLOCK_ROWS) -> list[slice]:
    """Cut `size` rows into blocks."""
    return [slice(start, start + rows) for start in range(0, size, rows)]


def _ranked(plan: Plan, scope: Scope, batch: Batch) -> tuple[dict[int, ranking.Ranking], ranking.Ranking | None]:
    """Rank each class's scores; and the positive class's by the rows' worth, if they have one."""
    if (scores := batch.scores) is None:
        return {}, None
    scored, worth = plan.setup.model(scope.model).scored, None

    def rank(at: int, label: int, mass: Array | None, squares: Array | None) -> ranking.Ranking:
        exact = ranking.rank(scores[at], batch.is_class(label), mass, squares)
        return ranking.bounded(exact, plan.most_entries(scope)) if plan.streamed else exact

    squares = None if batch.count is None else batch.squares
    ranked = in_parallel(lambda each: rank(*each, batch.mass, squares), enumerate(scored), scores.size)
    if batch.value is not None and plan.setup.positive is not None:
        mass = batch.value if batch.mass is None else batch.value * batch.mass
        worth = rank(0, plan.setup.positive, mass, mass)
    return dict(zip(scored, ranked, strict=True)), worth


def summarise(plan: Plan, scope: Scope, batch: Batch) -> Summary:
    """Count and rank some rows."""
    model, with_bins = plan.setup.model(scope.model), scope.by is None or plan.groups_need_bins

    def count() -> list[Summary]:
        blocks = block_slices(batch.size)
        return in_parallel(lambda rows: _count(plan, model, batch.take(rows), with_bins), blocks, batch.size)

    counted, ranked = at_once(count, lambda: _ranked(plan, scope, batch), batch.size)
    return replace(reduce(merge, counted), rankings=ranked[0], worth=ranked[1])


def group_rows(run: Scope, batch: Batch) -> Iterator[list[tuple[Scope, Array]]]:
    """Yield for each of a run's groupings its groups, with their rows."""
    for column, codes in batch.groups.items():
        sizes = tally(codes, None, int(codes.max()) + 1).astype(int)
        if len(sizes) <= _FEW_GROUPS:
            rows = in_parallel(lambda group, codes=codes: np.flatnonzero(codes == group), range(len(sizes)), len(codes))  # type: ignore[misc]
        else:
            rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
        yield [(run._replace(by=column, group=group), each) for group, each in enumerate(rows) if len(each)]


def _fingerprint(plan: Plan, scope: Scope, batch: Batch, piece: int) -> tuple[bytes, ...]:
    if not plan.may_pair(scope):
        return ()
    count_table = plan.setup.model(scope.model).count_table
    digest = hashlib.sha256(ascii([piece, count_table and (count_table, scope.seed)]).encode())
    for array in (batch.truth, batch.ids, batch.count, batch.weight, batch.cluster):
        digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
    return (digest.digest(),)


def summarise_piece(plan: Plan, numbered: tuple[int, Piece]) -> dict[Scope, Summary]:
    """Run the first pass over one piece of the data."""
    (number, piece), summaries = numbered, dict[Scope, Summary]()

    def of_scope(scope: Scope, batch: Batch) -> tuple[Scope, Summary]:
        summary, fingerprint = at_once(
            partial(summarise, plan, scope, batch),
            partial(_fingerprint, plan, scope, batch, number),
            batch.size,
        )
        return scope, replace(summary, digests=fingerprint)

    for run, batch in piece().items():
        summaries.update([of_scope(run, batch)])
        for groups in group_rows(run, batch):
            work = partial(lambda batch, group: of_scope(group[0], batch.take(group[1])), batch)
            summaries.update(in_parallel(work, groups, batch.size // len(groups) * 10))
        summaries[run] = replace(
            summaries[run],
            first_truths=tuple(batch.truth[..., :_FIRST_ROWS].T.tolist()) if batch.count is None else (),
            pieces=((number, batch.size),) if batch.count is None else (),
        )
    return summaries


def merge_pieces(plan: Plan, a: dict[Scope, Summary], b: dict[Scope, Summary]) -> dict[Scope, Summary]:
    """Add two pieces' summaries. In a stream, the score tables stay within their allowance."""
    merged = a | b
    for scope in a.keys() & b.keys():
        both = merge(a[scope], b[scope])
        if plan.streamed and both.rankings:
            most = plan.most_entries(scope)
            both = replace(both, rankings={c: ranking.bounded(r, most) for c, r in both.rankings.items()})
            both = replace(both, worth=both.worth and ranking.bounded(both.worth, most))
        merged[scope] = both
    return merged
