"""Scores conditions by how many more of their rows are wrong than expected.

It only counts: each column, or pair of columns, takes one table of sums by bin, and every candidate is read off that.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reportgen.analysis.failures.spots.sampling import SearchSample
from reportgen.analysis.failures.spots.variables import LEAST_ROWS, Variable
from reportgen.analysis.failures.spots.words import Words
from reportgen.core.arrays import Array, dot, tally
from reportgen.results.records import Condition

_PAIR_PENALTY = 6.5  # Of thousands of second conditions, some will help by chance.
_LEAST_ROWS_IN_HALF = LEAST_ROWS // 2
_DECIMALS = 6  # Scores that agree to so many are tied.
_TINY = 1e-9

_ROWS, _MASS, _WRONG, _EXPECTED = range(4)  # what is summed over rows


class Term(NamedTuple):
    """One of a variable's conditions."""

    variable: Variable
    place: int


class Candidate(NamedTuple):
    """One condition or two, and their score on the rows that proposed them."""

    score: float
    terms: tuple[Term, ...]

    @property
    def conditions(self) -> list[Condition]:
        """List the conditions."""
        return [term.variable.conditions[term.place] for term in self.terms]

    def marks(self) -> Array:
        """Mark the sample's rows that meet the conditions."""
        by_term = [term.variable.rows_meeting(term.place) for term in self.terms]
        return np.asarray(np.logical_and.reduce(by_term))


class Scorer:
    """Scores candidates on the marked rows of a sample."""

    def __init__(self, sample: SearchSample, is_used: Array) -> None:
        self._amounts = _amounts(sample, is_used)
        self._used_rows = np.flatnonzero(is_used)
        self._used_amounts = self._amounts.take(self._used_rows, axis=1)
        self._totals = self._amounts.sum(axis=1)

    def penalised_score(self, candidate: Candidate) -> float:
        """Score a candidate on these rows, less a penalty if it has a second condition."""
        sums = self._amounts[:, candidate.marks()].sum(axis=1, keepdims=True)
        score = round(float(self._scores(sums)[0]), _DECIMALS)
        return score - _PAIR_PENALTY * (len(candidate.terms) - 1)

    def best_single(self, variable: Variable) -> Candidate:
        """Find a variable's best condition."""
        by_bin = self._sums_by_bin(variable.codes[self._used_rows], variable.bins)
        scores = self._scores(by_bin @ variable.members.T).round(_DECIMALS)
        return Candidate(score=float(scores.max()), terms=(Term(variable, int(scores.argmax())),))

    def best_pairs(self, one: Variable, other: Variable, most: int) -> Iterator[Candidate]:
        """Yield the best pairs of a condition from each of two variables, the best first."""
        cells = one.codes[self._used_rows] * np.intp(other.bins) + other.codes[self._used_rows]
        by_cell = self._sums_by_bin(cells, one.bins * other.bins).reshape(-1, one.bins, other.bins)
        scores = self._scores(one.members @ by_cell @ other.members.T).round(_DECIMALS)
        for place in np.argsort(-scores, axis=None, kind="stable")[:most].tolist():
            of_one, of_other = divmod(place, len(other.conditions))
            yield Candidate(score=float(scores[of_one, of_other]), terms=(Term(one, of_one), Term(other, of_other)))

    def best_words(self, words: Words, most: int) -> Iterator[Variable]:
        """Yield the best words of a text column, each as a variable."""
        by_word = np.array([tally(words.codes, amount[words.rows], len(words.words)) for amount in self._amounts])
        scores = self._scores(by_word).round(_DECIMALS)
        sample_size = self._amounts.shape[1]
        for code in np.argsort(-scores, kind="stable")[:most].tolist():
            yield words.variable(code, sample_size)

    def _sums_by_bin(self, codes: Array, bins: int) -> Array:
        return np.array([tally(codes, amount, bins) for amount in self._used_amounts])

    def _scores(self, inside: Array) -> Array:
        """Return the log likelihood ratio of more errors inside than expected, and fewer outside.

        `inside` has the sums of any number of candidates, with the amounts on its first axis. A candidate scores 0
        if it has no excess of errors, or leaves too few rows on either side.
        """
        candidate_axes = [1] * (inside.ndim - 1)
        outside = self._totals.reshape(-1, *candidate_axes) - inside
        scores = np.zeros(inside.shape[1:])
        for side in (inside, outside):
            scores += _log_ratio_term(side[_WRONG], side[_EXPECTED])
            scores += _log_ratio_term(side[_MASS] - side[_WRONG], side[_MASS] - side[_EXPECTED])
        has_enough_rows = (inside[_ROWS] >= _LEAST_ROWS_IN_HALF) & (outside[_ROWS] >= _LEAST_ROWS_IN_HALF)
        has_excess = inside[_WRONG] > inside[_EXPECTED]
        return np.where(has_enough_rows & has_excess, scores, 0.0)


def _log_ratio_term(observed: Array, expected: Array) -> Array:
    return np.asarray(np.maximum(observed, 0) * np.log(np.maximum(observed, _TINY) / np.maximum(expected, _TINY)))


def _amounts(sample: SearchSample, is_used: Array) -> Array:
    """Return what each row adds to each sum, as (amounts, rows). A row that is not used adds nothing."""
    wrong = sample.outcomes.get_column("wrong").to_numpy()
    expected = sample.outcomes.get_column("expected").to_numpy()
    weight = sample.outcomes.get_column("weight").to_numpy() * is_used

    # Expect as many errors in all as these rows have.
    errors = dot(weight, wrong)
    expected_errors = dot(weight, expected) or 1.0
    expected = np.minimum(expected * errors / expected_errors, 1.0)

    # Uneven weights, and the sampling, make the rows count as fewer.
    squared_residuals = (wrong - expected) ** 2
    weight = weight * dot(weight, squared_residuals) / (dot(weight**2, squared_residuals) or 1.0)
    return np.stack([is_used, weight, weight * wrong, weight * expected])
