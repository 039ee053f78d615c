"""Takes stock of some rows, as a `Profile`."""

from collections import Counter

import numpy as np

from reportgen.core.arrays import Array, tally, to_single_precision
from reportgen.dataset.design.seeds import identify_groups
from reportgen.dataset.profile import MOST_STRATA, DistinctHashes, IdSequence, Profile, ScoreScale, ScoreStats
from reportgen.dataset.reading.rows import FOLDS, HASH_MULTIPLIER, Answers, Rows, hash_names
from reportgen.dataset.spans.schemes import SchemeCounts
from reportgen.dataset.spans.scores import SpanScores
from reportgen.read.cells.labels import ByClass, Labels
from reportgen.read.cells.spans import Spans

_ROWS_TO_PROBE = 4096
_ENOUGH_SCORES = 1 << 21  # to tell which column goes with which prediction

# Files often round their probabilities, so a row's sum may miss 1 by this much for each class, within these bounds.
_ROUNDING_PER_CLASS = 0.005
_LEAST_SUM_TOLERANCE = 0.02
_MOST_SUM_TOLERANCE = 0.1


def profile_of(rows: Rows) -> Profile:
    """Take stock of some of a run's rows."""
    scores = _score_range(rows)
    unknown_flags, zero_flags = _count_flags(rows.truth)
    # What is predicted for a row without a truth makes no class.
    is_undecided = rows.is_undecided
    decided = rows if is_undecided is None else rows.take(np.flatnonzero(~is_undecided))
    return Profile(
        model=rows.model,
        rows=len(rows),
        truth=_count_labels(rows.truth, rows.count),
        unknown_flags=unknown_flags,
        zero_flags=zero_flags,
        pred=None if decided.pred is None else _count_labels(decided.pred),
        ratings={rater: _count_labels(labels) for rater, labels in (rows.ratings or {}).items()},
        read_by=Counter() if decided.read_by is None else _count_labels(decided.read_by, decided.count),
        true_schemes=SchemeCounts.of(rows.truth) if isinstance(rows.truth, Spans) else None,
        predicted_schemes=SchemeCounts.of(rows.pred) if isinstance(rows.pred, Spans) else None,
        span_scores=SpanScores.of(rows.pred) if isinstance(rows.pred, Spans) else None,
        scores=scores,
        score_scale=_score_scale(rows, scores),
        sums_to_one=scores is not None and scores.within_unit and _sums_to_one(rows),
        scores_by_pred=_scores_by_pred(decided),
        groups={key: labels.used() for key, labels in rows.groups.items()},
        weights=_few_weights(rows.weight),
        clusters=None if rows.cluster is None else DistinctHashes.of(rows.cluster),
        ids=None if rows.ids is None else DistinctHashes.of(rows.ids),
        id_sequence=None if rows.ids is None else IdSequence.of(rows.ids),
        ids_in_folds=_ids_in_folds(rows),
        ids_by_sample=_ids_by_sample(rows),
        group_identities=identify_groups(rows),
    )


def _count_labels(labels: Answers, count: Array | None = None) -> Counter[str]:
    """Count the rows of each label, each as `count` examples. A label that has a column is kept even with none."""
    if isinstance(labels, Spans):
        return _count_labels(labels.types)
    has_column_each = isinstance(labels, ByClass)
    if isinstance(labels, ByClass):
        amounts = np.count_nonzero(labels.values, axis=1).tolist()
    elif count is None:
        amounts = tally(labels.codes, None, len(labels.names)).astype(int).tolist()
    else:
        amounts = np.bincount(labels.codes, count, len(labels.names)).tolist()
    counts: Counter[str] = Counter()
    for name, amount in zip(labels.names, amounts, strict=True):
        if name is not None and (amount or has_column_each):
            counts[name] += amount
    return counts


def _count_flags(truth: Answers) -> tuple[int, int]:
    """Count the flags of a multilabel truth that are unknown, and those that are 0."""
    if not isinstance(truth, ByClass):
        return 0, 0
    unknown = 0 if truth.is_unknown is None else int(np.count_nonzero(truth.is_unknown))
    return unknown, truth.values.size - int(np.count_nonzero(truth.values)) - unknown


def _few_weights(weights: Array | None) -> frozenset[float] | None:
    """Collect the distinct weights, unless they are many. A row without a weight has 1."""
    if weights is None:
        return frozenset([1.0])
    if len(np.unique(weights[:_ROWS_TO_PROBE])) > MOST_STRATA:  # This spares sorting them all.
        return None
    distinct = np.unique(weights)
    return frozenset(distinct.tolist()) if len(distinct) <= MOST_STRATA else None


def _score_range(rows: Rows) -> ScoreStats | None:
    """Find the lowest and the highest of all scores."""
    if rows.scores is None:
        return None
    values = rows.scores.values
    return ScoreStats(rows=len(rows), sums=np.empty(0), low=float(values.min()), high=float(values.max()))


def _score_scale(rows: Rows, stats: ScoreStats | None) -> ScoreScale | None:
    """Count the scores that lie outside 0 to 1, and probe their precision."""
    if rows.scores is None or stats is None:
        return None
    values = rows.scores.values
    outside = 0 if stats.within_unit else np.count_nonzero(values < 0) + np.count_nonzero(values > 1)
    probed = values[:, :: len(rows) // _ROWS_TO_PROBE + 1]
    return ScoreScale(
        count=values.size,
        outside_unit=int(outside),
        are_single_precision=bool((to_single_precision(probed) == probed).all()),
    )


def _sums_to_one(rows: Rows) -> bool:
    """Tell whether there are several scores, which add up to 1 in every row but for rounding."""
    if rows.scores is None or len(rows.scores.values) < 2:
        return False
    values = rows.scores.values
    tolerance = max(_LEAST_SUM_TOLERANCE, min(_MOST_SUM_TOLERANCE, _ROUNDING_PER_CLASS * len(values)))
    largest_miss = np.abs(values.sum(axis=0) - 1).max()
    return bool(largest_miss <= tolerance)


def _scores_by_pred(rows: Rows) -> dict[str, ScoreStats]:
    """Sum up the scores of the rows predicted as each label. That shows which class a score is for.

    A lone score gets its range too, and is skipped if its column names its class. Of many scores, a sample is taken.
    """
    if rows.scores is None or not isinstance(rows.pred, Labels) or len(rows.model.score_classes) == 1:
        return {}
    names = rows.pred.names
    is_lone = len(rows.scores.values) == 1
    step = 1 if is_lone else (rows.scores.values.size // _ENOUGH_SCORES) | 1
    codes = rows.pred.codes[::step].astype(np.intp)
    values = rows.scores.values[:, ::step]

    sizes = np.bincount(codes, minlength=len(names))
    sums = np.array([np.bincount(codes, column, len(names)) for column in values])
    low = np.full(len(names), np.inf)
    high = np.full(len(names), -np.inf)
    if is_lone:
        np.minimum.at(low, codes, values[0])
        np.maximum.at(high, codes, values[0])

    by_label: dict[str, ScoreStats] = {}
    for code in np.flatnonzero(sizes).tolist():
        label = names[code] or ""
        stats = ScoreStats(rows=int(sizes[code]), sums=sums[:, code], low=float(low[code]), high=float(high[code]))
        by_label[label] = by_label[label] + stats if label in by_label else stats
    return by_label


def _ids_in_folds(rows: Rows) -> DistinctHashes | None:
    """Hash each row's id together with its fold, where the ids number the examples."""
    folds = rows.groups.get(FOLDS)
    if folds is None or rows.ids is None or not rows.model.ids_number_examples:
        return None
    return DistinctHashes.of(rows.ids * np.uint64(HASH_MULTIPLIER) + hash_names(folds.names)[folds.codes])


def _ids_by_sample(rows: Rows) -> dict[str, int]:
    """Sum the hashed ids for each number of a sample. The sums are equal if every item has every answer."""
    if rows.sample is None or rows.ids is None:
        return {}
    names = sorted(rows.sample.used())
    places = np.array([names.index(name) if name in names else 0 for name in rows.sample.names])
    sums = np.zeros(len(names), np.uint64)
    np.add.at(sums, places[rows.sample.codes], rows.ids)
    return dict(zip(names, sums.tolist(), strict=True))
