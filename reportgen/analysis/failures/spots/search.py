"""Finds the conditions, and pairs of them, under which a sample's rows are wrong more often than expected."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from reportgen.analysis.failures.spots.sampling import SearchSample
from reportgen.analysis.failures.spots.scoring import Candidate, Scorer
from reportgen.analysis.failures.spots.variables import Variable, as_variable
from reportgen.analysis.failures.spots.words import Words, find_words
from reportgen.columns.model_columns import Feature
from reportgen.results.records import Condition

_MOST_SPOTS = 5
_LEAST_SCORE = 4.0  # a log likelihood ratio
_MOST_PAIRED = 24  # columns and words
_LISTED_PAIRS = 7
_MOST_WORDS = 12  # of a column


class Proposals(NamedTuple):
    """The spots that a search proposes, best first, each as its conditions."""

    spots: list[list[Condition]]
    candidates_tried: int  # that the held-out half was used on


def search(features: Sequence[Feature], sample: SearchSample) -> Proposals:
    """Propose the best spots. One half of the rows makes a shortlist, and both halves pick from it.

    Each spot is found among the rows outside the earlier ones, so that none restates another.
    """
    columns, texts = _prepared(features, sample)
    is_searched = ~sample.outcomes.get_column("held_out").to_numpy()
    is_left = np.ones(sample.outcomes.height, bool)
    spots: list[list[Condition]] = []
    candidates_tried = 0

    while len(spots) < _MOST_SPOTS:
        on_half = Scorer(sample, is_left & is_searched)
        words = [word for text in texts for word in on_half.best_words(text, _MOST_WORDS)]
        shortlist = _shortlist(on_half, columns + words)
        if not shortlist:
            break
        candidates_tried += len(shortlist)

        on_both = Scorer(sample, is_left)
        best = max(shortlist, key=on_both.penalised_score)
        if on_both.penalised_score(best) < _LEAST_SCORE:
            break
        spots.append(best.conditions)
        is_left &= ~best.marks()
    return Proposals(spots=spots, candidates_tried=candidates_tried)


def _prepared(features: Sequence[Feature], sample: SearchSample) -> tuple[list[Variable], list[Words]]:
    """Bin the columns of numbers and of categories, and split those of text into words."""
    columns = []
    texts = []
    for feature in features:
        cells = sample.features.get_column(feature.name)
        if feature.kind == "text":
            texts.append(find_words(feature.name, cells))
        else:
            columns.append(as_variable(feature, cells))
    return columns, texts


def _shortlist(scorer: Scorer, variables: list[Variable]) -> list[Candidate]:
    """List the best single condition, each condition of the best pair alone, and the best pairs."""
    if not variables:
        return []
    singles = [scorer.best_single(variable) for variable in variables]
    best_first = sorted(range(len(variables)), key=lambda place: -singles[place].score)
    leading_variables = [variables[place] for place in sorted(best_first[:_MOST_PAIRED])]

    pairs = _best_pairs(scorer, leading_variables)
    parts_of_best_pair = [Candidate(score=pairs[0].score, terms=(term,)) for term in pairs[0].terms]
    candidates = [singles[best_first[0]], *parts_of_best_pair, *pairs]
    return [candidate for candidate in candidates if candidate.score > 0]


def _best_pairs(scorer: Scorer, variables: list[Variable]) -> list[Candidate]:
    """List the best pairs of conditions, the best first. Both may be of one variable, which gives a range."""
    pairs: list[Candidate] = []
    for one, other in combinations_with_replacement(variables, 2):
        pairs += scorer.best_pairs(one, other, _LISTED_PAIRS)
    pairs.sort(key=lambda pair: -pair.score)
    return pairs[:_LISTED_PAIRS]
