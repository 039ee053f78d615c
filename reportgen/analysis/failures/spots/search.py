"""Finds the conditions, and pairs of them, under which a sample's rows are wrong more often than expected.

It only counts: each pair of columns takes one table of sums by bin, and every candidate is read off that.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from reportgen.analysis.failures.spots.conditions import LEAST_ROWS, Variable, Words, find_words, variable
from reportgen.analysis.failures.spots.halves import Sample
from reportgen.columns.model_columns import Feature
from reportgen.core.arrays import Array, dot, tally
from reportgen.results.records import Condition

MOST_SPOTS = 5
_LEAST_SCORE = 4.0  # a log likelihood ratio
_PAIR_PENALTY = 6.5  # Of thousands of second conditions, some will help by chance.
_MOST_PAIRED = 24  # columns and words
_LISTED_PAIRS = 7
_MOST_WORDS = 12  # of a column


class _Candidate(NamedTuple):
    score: float
    parts: tuple[tuple[Variable, int], ...]  # with the place of each one's condition

    def marks(self) -> Array:
        return np.asarray(np.logical_and.reduce([each.members[at].astype(bool)[each.codes] for each, at in self.parts]))


class _Counts:
    """What the rows that are still in the search add up to."""

    def __init__(self, sample: Sample, is_left: Array) -> None:
        wrong, expected, weight = (
            sample.outcomes.get_column(name).to_numpy() for name in ("wrong", "expected", "weight")
        )
        weight = weight * is_left
        expected = np.minimum(expected * dot(weight, wrong) / (dot(weight, expected) or 1.0), 1.0)
        # Uneven weights, and the sampling, make the rows worth fewer.
        squares = (wrong - expected) ** 2
        weight = weight * dot(weight, squares) / (dot(weight**2, squares) or 1.0)
        self.amounts = np.stack([is_left, weight, weight * wrong, weight * expected])
        self._rows = np.flatnonzero(is_left)
        self._amounts_left = self.amounts.take(self._rows, axis=1)
        self._totals = self.amounts.sum(axis=1)

    def scores(self, sums: Array) -> Array:
        """Return the log likelihood ratio of more errors inside than expected, and fewer outside."""
        totals = self._totals.reshape(-1, *[1] * (sums.ndim - 1))
        score = np.zeros(sums.shape[1:])
        for _, mass, wrong, expected in (sums, totals - sums):
            for seen, due in ((wrong, expected), (mass - wrong, mass - expected)):
                score += np.maximum(seen, 0) * np.log(np.maximum(seen, 1e-9) / np.maximum(due, 1e-9))
        is_sized = (sums[0] >= LEAST_ROWS // 2) & (totals[0] - sums[0] >= LEAST_ROWS // 2)
        return np.where(is_sized & (sums[2] > sums[3]), score, 0.0)

    def by_bin(self, codes: Array, size: int) -> Array:
        return np.array([tally(codes, amount, size) for amount in self._amounts_left])

    def score(self, candidate: _Candidate) -> float:
        sums = self.amounts[:, candidate.marks()].sum(axis=1, keepdims=True)
        return round(float(self.scores(sums)[0]), 6) - _PAIR_PENALTY * (len(candidate.parts) - 1)

    def best_single(self, each: Variable) -> _Candidate:
        scores = self.scores(self.by_bin(each.codes[self._rows], each.members.shape[1]) @ each.members.T).round(6)
        return _Candidate(float(scores.max()), ((each, int(scores.argmax())),))

    def best_pairs(self, one: Variable, other: Variable) -> Iterator[_Candidate]:
        across, down = one.members.shape[1], other.members.shape[1]
        codes = one.codes[self._rows] * np.intp(down) + other.codes[self._rows]
        table = self.by_bin(codes, across * down).reshape(-1, across, down)
        scores = self.scores(one.members @ table @ other.members.T).round(6)
        for at in np.argsort(-scores, axis=None, kind="stable")[:_LISTED_PAIRS].tolist():
            first, second = divmod(at, scores.shape[1])
            yield _Candidate(float(scores[first, second]), ((one, first), (other, second)))

    def best_words(self, words: Words) -> Iterator[Variable]:
        sums = np.array([tally(words.codes, amount[words.rows], len(words.words)) for amount in self.amounts])
        for code in np.argsort(-self.scores(sums).round(6), kind="stable")[:_MOST_WORDS].tolist():
            yield words.variable(code, self.amounts.shape[1])


def _shortlist(counts: _Counts, variables: list[Variable]) -> list[_Candidate]:
    """List the best single condition, the parts of the best pair, and the best pairs."""
    singles = list(map(counts.best_single, variables))
    leading = sorted(sorted(range(len(singles)), key=lambda at: -singles[at].score)[:_MOST_PAIRED])
    pairs = [
        pair
        for i, j in combinations_with_replacement(leading, 2)
        for pair in counts.best_pairs(variables[i], variables[j])
    ]
    pairs = sorted(pairs, key=lambda pair: -pair.score)[:_LISTED_PAIRS]
    parts = [_Candidate(pair.score, (part,)) for pair in pairs[:1] for part in pair.parts]
    every = [*sorted(singles, key=lambda single: -single.score)[:1], *parts, *pairs]
    return [candidate for candidate in every if candidate.score > 0]


def search(features: Sequence[Feature], sample: Sample) -> tuple[list[list[Condition]], int]:
    """List the best spots, and count the candidates that the held-out half was used on.

    One half makes a shortlist, and both pick from it. Each spot is found among the rows outside the earlier ones, so
    that none restates another.
    """
    cells, is_searched = sample.features.get_column, ~sample.outcomes.get_column("held_out").to_numpy()
    columns = [variable(feature, cells(feature.name)) for feature in features if feature.kind != "text"]
    texts = [find_words(feature.name, cells(feature.name)) for feature in features if feature.kind == "text"]
    spots, tried, is_left = list[list[Condition]](), 0, np.ones(sample.outcomes.height, bool)
    while len(spots) < MOST_SPOTS:
        half, both = _Counts(sample, is_left & is_searched), _Counts(sample, is_left)
        shortlist = _shortlist(half, columns + [word for words in texts for word in half.best_words(words)])
        tried, best = tried + len(shortlist), max(shortlist, key=both.score, default=None)
        if best is None or both.score(best) < _LEAST_SCORE:
            break
        spots.append([each.conditions[at] for each, at in best.parts])
        is_left &= ~best.marks()
    return spots, tried
