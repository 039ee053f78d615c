"""The majority vote of several answers to each item."""

import numpy as np

from reportgen.core.arrays import Array, ratio, tally


def majority_credit(item: Array, truth: Array, answers: Array, classes: int) -> Array:
    """Score each item's vote: 1 if the true class wins, 1/t if it is among t that tie, and else 0.

    `item` and `answers` have an entry for each answer, and `truth` one for each item. The code `classes` is no valid
    answer, and does not vote.
    """
    is_valid = answers < classes
    ballots, votes = np.unique(item[is_valid].astype(np.int64) * classes + answers[is_valid], return_counts=True)
    voter, choice = np.divmod(ballots, classes)

    most_votes = np.zeros(len(truth), votes.dtype)
    np.maximum.at(most_votes, voter, votes)
    wins = votes == most_votes[voter]
    winners = tally(voter[wins], None, len(truth))
    true_winners = tally(voter[wins & (choice == truth[voter])], None, len(truth))
    return np.asarray(np.nan_to_num(ratio(true_winners, winners)))
