"""The true and the predicted spans of some sentences, set against each other.

A *match* is a stretch of a sentence that the truth, the model, or both have marked. It has a true and a predicted type,
either of which can be "none". With K types, that has the code K. An entity is right if both ends and the type agree.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, tally
from reportgen.core.counts import FN, FP, TN, TP, ClassCounts, Confusion, count_confusion
from reportgen.core.hashing import mix

# The kinds of match. A span that only one side has is of the wrong boundary if it overlaps such a span of the other.
RIGHT, WRONG_TYPE, TRUE_WRONG_BOUNDARY, PREDICTED_WRONG_BOUNDARY, MISSED, SPURIOUS = range(6)
_KINDS = 6


def items_of_rows(row_of_item: Array, rows: Array) -> tuple[Array, Array]:
    """Find the items of some rows, given each item's row in ascending order. Return them, and their new rows."""
    first = np.searchsorted(row_of_item, rows)
    counts = np.searchsorted(row_of_item, rows, side="right") - first
    new_row = np.repeat(np.arange(len(rows)), counts)
    place_in_row = np.arange(len(new_row)) - (np.cumsum(counts) - counts)[new_row]
    return first[new_row] + place_in_row, new_row


def hash_spans(row: Array, start: Array, end: Array, type_hashes: Array, rows: int) -> Array:
    """Hash the spans of each of `rows` sentences, in any order. Saved reports depend on this."""
    ends = start.astype(np.uint64) << np.uint64(32) | end.astype(np.uint64)
    hashes = np.zeros(rows, np.uint64)
    np.add.at(hashes, row, mix(ends + type_hashes))
    return hashes


@dataclass(frozen=True, kw_only=True)
class Matches:
    """The matches of `rows` sentences. The arrays have an entry for each match, in the order of the sentences."""

    rows: int
    types: int

    row: Array
    start: Array  # in tokens or in characters, as the input counts them
    end: Array  # just after the span
    truth: Array
    pred: Array
    kind: Array
    # Tags that break the rules of their scheme made the span, so that `--strict` would drop it.
    is_truth_ill_formed: Array
    is_pred_ill_formed: Array
    score: Array | None = None  # of the predicted span; NaN where there is none

    def take(self, rows: Array | slice) -> "Matches":
        """Select sentences."""
        positions = np.arange(*rows.indices(self.rows)) if isinstance(rows, slice) else rows
        items, new_row = items_of_rows(self.row, positions)
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        taken = {name: array[items] for name, array in arrays.items() if isinstance(array, np.ndarray)}
        return Matches(rows=len(positions), types=self.types, **(taken | {"row": new_row}))

    @cached_property
    def is_true(self) -> Array:
        """Mark the matches that have a true entity."""
        return np.asarray(self.truth < self.types)

    @cached_property
    def is_predicted(self) -> Array:
        """Mark the matches that have a predicted entity."""
        return np.asarray(self.pred < self.types)

    @property
    def errors_by_row(self) -> Array:
        """Count each sentence's matches that are not right."""
        return np.bincount(self.row[self.kind != RIGHT], minlength=self.rows)

    def types_by_row(self, codes: Array) -> Array:
        """Mark the types that each sentence has, as (types, rows). `codes` is `truth` or `pred`."""
        has_type = np.zeros((self.types + 1, self.rows), bool)
        has_type[codes, self.row] = True
        return has_type[:-1]

    def hash_truths(self, type_hashes: Array) -> Array:
        """Hash the true entities of each sentence, given a hash of each type."""
        true = np.flatnonzero(self.is_true)
        return hash_spans(self.row[true], self.start[true], self.end[true], type_hashes[self.truth[true]], self.rows)

    def of_sentences(self, amounts: Array | None) -> Array | None:
        """Give each match its sentence's amount. None stands for 1 each."""
        return None if amounts is None else amounts[self.row]

    def support(self, amounts: Array | None) -> Array:
        """Sum the sentences' amounts over the true entities of each type."""
        return tally(self.truth, self.of_sentences(amounts), self.types + 1)[:-1]


@dataclass(frozen=True, kw_only=True)
class SpanCounts:
    """What the matches of some sentences add up to."""

    confusion: Confusion  # of the types and "none"
    kinds: Array  # the mass of each kind of match
    strict: Array  # (4, types): the counts that `--strict` would give

    def __add__(self, other: "SpanCounts") -> "SpanCounts":
        return SpanCounts(
            confusion=self.confusion + other.confusion,
            kinds=self.kinds + other.kinds,
            strict=self.strict + other.strict,
        )

    def by_type(self) -> ClassCounts:
        """Count each type's TP, FP and FN. TN is 0."""
        with_none = self.confusion.by_class()
        return ClassCounts(_without_negatives(with_none.mass), _without_negatives(with_none.squares))


def _without_negatives(counts: Array) -> Array:
    """Drop the class "none" from (4, types + 1) counts, and set every TN to 0."""
    of_types = counts[:, :-1].copy()
    of_types[TN] = 0
    return of_types


def count_matches(matches: Matches, mass: Array | None, squares: Array | None) -> SpanCounts:
    """Count the matches, given what each sentence adds to a count and to a variance."""
    none = matches.types
    match_mass = matches.of_sentences(mass)
    match_squares = match_mass if squares is mass else matches.of_sentences(squares)

    strict_truth = np.where(matches.is_truth_ill_formed, none, matches.truth)
    strict_pred = np.where(matches.is_pred_ill_formed, none, matches.pred)
    strict = count_confusion(strict_truth, strict_pred, none + 1, match_mass, match_mass)
    return SpanCounts(
        confusion=count_confusion(matches.truth, matches.pred, none + 1, match_mass, match_squares),
        kinds=tally(matches.kind, match_mass, _KINDS),
        strict=_without_negatives(strict.by_class().mass),
    )


def sentence_influence(matches: Matches) -> Callable[[Array, int | None], Array]:
    """Return a function from a metric's (4, types) slopes, and its type if it has one, to each sentence's influence."""
    is_right = matches.kind == RIGHT
    # Places in a flat (types + 1, 4) table of slopes. Those of TN, and of "none", are 0.
    as_true = matches.truth.astype(np.intp) * 4 + np.where(is_right, TP, FN)
    as_predicted = matches.pred.astype(np.intp) * 4 + np.where(is_right, TN, FP)

    def influence(slopes: Array, label: int | None) -> Array:
        table = np.zeros((matches.types + 1, 4))
        types = slice(matches.types) if label is None else label
        table[types, :TN] = slopes.T[types, :TN]
        return tally(matches.row, table.take(as_true) + table.take(as_predicted), matches.rows)

    return influence
