"""Reads the raters' labels, and finds their majority."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.core.raters import SKIPPED, rating_counts, votes
from reportgen.dataset.reading.cells import CellReader
from reportgen.read.cells.labels import Labels, code_type
from reportgen.read.cells.spelling import loose


def read_ratings(reader: CellReader) -> dict[str, Labels] | None:
    """Read each rater's labels, spelt as the truth's are. A missing cell is an item that the rater skipped."""
    if not reader.model.raters:
        return None
    spelling = replace(reader.model.spelling, missing=reader.missing_words | reader.rules.missing_labels)
    ratings = {}
    for rater, column in reader.model.raters.items():
        ratings[rater] = reader.optional_labels(column, spelling, of="classes")
        reader.note_spellings(ratings[rater], column)
    return ratings


def majority_of(ratings: Mapping[str, Labels]) -> Labels:
    """Give each item the label of more than half of its ratings, or None. Case does not part the votes."""
    names = sorted({name for labels in ratings.values() for name in labels.names if name is not None})
    place_of: dict[str | None, int] = {name: place for place, name in enumerate(names)}
    as_written = np.stack(
        [
            np.array([place_of.get(name, SKIPPED) for name in labels.names], np.int32)[labels.codes]
            for labels in ratings.values()
        ]
    )
    first_alike: dict[str, int] = {}
    folded = [first_alike.setdefault(loose(name), place) for place, name in enumerate(names)]
    ballots = np.array([*folded, SKIPPED], np.int32)[as_written]  # A skip takes the last.

    has_won = 2 * votes(ballots) > rating_counts(ballots)
    # The label is spelt as most of its voters spell it.
    speaker = (votes(as_written) * has_won).argmax(axis=0)
    winners = as_written[speaker, np.arange(len(speaker))]
    codes = np.where(has_won.any(axis=0), winners, len(names))
    return Labels(codes.astype(code_type(len(names) + 1)), [*names, None])
