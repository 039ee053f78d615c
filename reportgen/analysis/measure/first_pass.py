"""The first pass over the rows, which reduces those of each scope to a `Summary`."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from reportgen.analysis.measure.confidences import binned_confidences, sorted_confidences
from reportgen.analysis.measure.planning import Plan
from reportgen.analysis.measure.rows import group_rows, row_values
from reportgen.analysis.measure.summary import FIRST_ROWS, NO_ROWS, PieceSize, Summary, Totals, merge
from reportgen.core import ranking, row_means
from reportgen.core.arrays import ROWS_AT_ONCE, Array, at_once, block_slices, in_parallel, tally, total
from reportgen.core.calibration import Reliability, reliability, reliability_of_ranking
from reportgen.core.counts import ClassCounts, Confusion, count_confusion, count_labels
from reportgen.core.hashing import hash_names
from reportgen.core.matches import count_matches
from reportgen.core.span_ranking import rank_spans, spans_by_type
from reportgen.dataset.batch import Batch, ClassScores, Model, Piece, Scope, Setup

# In judging whether threads pay, a row of a group counts as this many array elements.
_ELEMENTS_PER_ROW = 10
_MOST_CLASSES_IN_STRATA = 100  # The work grows with their square.


def summarise_piece(plan: Plan, numbered_piece: tuple[int, Piece]) -> dict[Scope, Summary]:
    """Run the first pass over one piece of the data: summarise each run as a whole, and each of its groups."""
    number, load_batches = numbered_piece
    summaries = {}
    for run, batch in load_batches().items():
        summary = _summarise_with_digest(plan, run, batch, number)
        summaries[run] = _with_row_order(summary, batch, number)
        for rows_by_group in group_rows(run, batch):
            summaries |= _summarise_groups(plan, rows_by_group, batch, number)
    return summaries


def _summarise_groups(plan: Plan, rows_by_group: dict[Scope, Array], batch: Batch, piece: int) -> dict[Scope, Summary]:
    """Summarise the groups of one column."""

    def summarise_group(scope: Scope) -> Summary:
        return _summarise_with_digest(plan, scope, batch.take(rows_by_group[scope]), piece)

    mean_rows = batch.size // len(rows_by_group)
    summaries = in_parallel(summarise_group, rows_by_group, mean_rows * _ELEMENTS_PER_ROW)
    return dict(zip(rows_by_group, summaries, strict=True))


def _with_row_order(summary: Summary, batch: Batch, piece: int) -> Summary:
    """Note the first truths and the piece's size, by which rows are recognised later. Counted rows have no order."""
    if batch.count is not None:
        return summary
    positions = map(int, batch.positions[:FIRST_ROWS])
    truths = batch.truth[..., :FIRST_ROWS].T.tolist()
    first_truths = dict(zip(positions, truths, strict=True))
    return replace(summary, first_truths=first_truths, pieces=(PieceSize(piece, batch.size),))


def _summarise_with_digest(plan: Plan, scope: Scope, batch: Batch, piece: int) -> Summary:
    """Summarise some rows, and add their digest if a test may pair them with another scope's."""
    if not plan.may_pair(scope):
        return summarise(plan, scope, batch)
    summary, digest = at_once(
        partial(summarise, plan, scope, batch),
        partial(_digest, plan, scope, batch, piece),
        batch.size,
    )
    return replace(summary, digests=(digest,))


def _digest(plan: Plan, scope: Scope, batch: Batch, piece: int) -> bytes:
    """Hash all that says which examples these rows are, in their order, and nothing that a model answered."""
    count_table = plan.setup.model(scope.model).count_table
    # Counted rows have lost their identity, so they pair only within one table and one seed.
    origin = (count_table, scope.seed) if count_table else ""
    digest = hashlib.sha256(ascii([piece, origin]).encode())
    for array in (batch.truth, batch.is_known, batch.ids, batch.count, batch.weight, batch.cluster):
        digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
    if batch.matches is not None:
        digest.update(batch.matches.hash_truths(hash_names(plan.setup.classes)).data)
    return digest.digest()


def summarise(plan: Plan, scope: Scope, batch: Batch) -> Summary:
    """Count some rows block by block, and meanwhile rank their scores."""
    model = plan.setup.model(scope.model)
    with_bins = scope.by is None or plan.groups_need_bins
    bins_from_ranking = with_bins and _ranking_gives_bins(plan, batch)

    def count_block(block: slice) -> Summary:
        rows = batch.take(block)
        summary = _count(plan, model, rows, with_bins and not bins_from_ranking)
        if plan.bins_confidences and scope.by is None:
            return replace(summary, confidences=binned_confidences(plan.setup, model, rows))
        return summary

    block_summaries, rankings = at_once(
        lambda: in_parallel(count_block, block_slices(batch.size), batch.size),
        lambda: _rank(plan, scope, batch),
        batch.size,
    )
    summary = reduce(merge, block_summaries)
    if bins_from_ranking:
        (ranked,) = rankings.by_class.values()
        summary = replace(summary, reliability=reliability_of_ranking(ranked))
    if plan.sorts_confidences and (confidences := sorted_confidences(plan.setup, model, batch)):
        summary = replace(summary, confidences=_within_allowance(plan, scope, confidences))
    return replace(summary, rankings=rankings.by_class, ranking_by_value=rankings.by_value)


def _ranking_gives_bins(plan: Plan, batch: Batch) -> bool:
    """Tell whether the rows are many, and their exact ranking holds the very probabilities that are to be binned."""
    if plan.streamed or batch.size <= ROWS_AT_ONCE or batch.probability is None:
        return False
    return batch.score_is_probability and batch.probability.dtype == np.float64


def _count(plan: Plan, model: Model, batch: Batch, with_bins: bool) -> Summary:
    """Summarise one block of rows, but for the rankings."""
    classes = len(plan.setup.classes)

    def of_all_rows(amounts: Array | None) -> float:
        return float(batch.size if amounts is None else amounts.sum())

    def by_true_class(amounts: Array | None) -> Array:
        if batch.matches is not None:
            return batch.matches.support(amounts)
        if batch.truth.ndim == 2:
            return np.array([total(has_label, amounts) for has_label in batch.truth])
        return tally(batch.truth, amounts, classes)

    def by_unknown_label(amounts: Array | None) -> Array:
        assert batch.is_known is not None
        return np.array([total(~is_known, amounts) for is_known in batch.is_known])

    values_by_metric = row_values(plan, model, batch)
    means = {metric: row_means.sums(values, batch.mass, batch.squares) for metric, values in values_by_metric.items()}
    spans = None if batch.matches is None else count_matches(batch.matches, batch.mass, batch.squares)
    return Summary(
        total=_totals(batch, of_all_rows),
        support=_totals(batch, by_true_class),
        unknown=NO_ROWS if batch.is_known is None else _totals(batch, by_unknown_label),
        counts=_count_predictions(batch, classes) if spans is None else spans.by_type(),
        spans=spans,
        means=means,
        reliability=_reliability(plan.setup, model, batch) if with_bins else None,
        strata=_count_strata(batch, classes) if plan.setup.study.stratified else {},
    )


def _count_strata(batch: Batch, classes: int) -> dict[float, Array]:
    """Count each class's TP, FP, FN and TN among the rows of each weight."""
    if batch.weight is None or classes > _MOST_CLASSES_IN_STRATA:
        return {}
    unweighted = Batch(truth=batch.truth, pred=batch.pred, is_known=batch.is_known, count=batch.count)
    strata = {}
    for weight in np.unique(batch.weight).tolist():
        counts = _count_predictions(unweighted.take(np.flatnonzero(batch.weight == weight)), classes)
        if counts is not None:
            strata[weight] = (counts.by_class() if isinstance(counts, Confusion) else counts).mass
    return strata


def _totals(batch: Batch, add_up: Callable[[Array | None], Any]) -> Totals:
    """Add up the rows, their mass and their squares. `add_up` takes an amount for each row, or None for 1 each."""
    rows = add_up(batch.count)
    if batch.weight is None:
        return Totals(rows=rows, mass=rows, squares=rows)
    return Totals(rows=rows, mass=add_up(batch.mass), squares=add_up(batch.squares))


def _count_predictions(batch: Batch, classes: int) -> Confusion | ClassCounts | None:
    """Count the confusion matrix; or each label against the rest, where a row has a set of them."""
    if batch.pred is None:
        return None
    if batch.truth.ndim == 2:
        return count_labels(batch.truth, batch.pred, batch.is_known, batch.mass, batch.squares)
    return count_confusion(batch.truth, batch.pred, classes, batch.mass, batch.squares)


def _reliability(setup: Setup, model: Model, batch: Batch) -> Reliability | None:
    """Bin the probabilities: those of the positive class, else of the predicted class, else of every label."""
    if batch.probability is not None:
        claimed_class = batch.pred if setup.positive is None else setup.positive
        return reliability(batch.probability, batch.truth == claimed_class, batch.mass, batch.squares)
    if batch.scores is None or not model.probabilities:
        return None
    bins_by_label = (reliability(*batch.class_scores(column, label)) for column, label in enumerate(model.scored))
    return reduce(Reliability.__add__, bins_by_label)


class _Rankings(NamedTuple):
    """The rankings of a `Summary`."""

    by_class: dict[int, ranking.Ranking]
    by_value: ranking.Ranking | None


def _within_allowance(plan: Plan, scope: Scope, exact: ranking.Ranking) -> ranking.Ranking:
    return ranking.bounded(exact, plan.most_entries(scope)) if plan.streamed else exact


def _rank(plan: Plan, scope: Scope, batch: Batch) -> _Rankings:
    """Rank each class's scores. If the rows have values, rank the positive class's once more, weighted by those."""
    within_allowance = partial(_within_allowance, plan, scope)
    if batch.scored_matches is not None:
        by_type = [within_allowance(rank_spans(spans, batch.mass)) for spans in spans_by_type(batch.scored_matches)]
        return _Rankings(by_class=dict(enumerate(by_type)), by_value=None)

    scores = batch.scores
    if scores is None:
        return _Rankings(by_class={}, by_value=None)
    labels = plan.setup.model(scope.model).scored

    def rank(rows: ClassScores) -> ranking.Ranking:
        return within_allowance(ranking.rank(*rows))

    def rank_column(column: int) -> ranking.Ranking:
        # Without counts, a row's square follows from its mass.
        return rank(batch.class_scores(column, labels[column], with_squares=batch.count is not None))

    by_column = in_parallel(rank_column, range(len(labels)), scores.size)
    by_value = None
    if batch.value is not None and plan.setup.positive is not None:
        values = batch.value if batch.mass is None else batch.value * batch.mass
        by_value = rank(batch.class_scores(0, plan.setup.positive)._replace(mass=values, squares=values))
    return _Rankings(by_class=dict(zip(labels, by_column, strict=True)), by_value=by_value)
