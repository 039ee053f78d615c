"""Several answers to each item, as a language model gives when it is sampled. The rows of an item share its id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.hashing import mix
from reportgen.core.majority import majority_credit
from reportgen.dataset.batch import Batch
from reportgen.dataset.profile import MOST_KEPT_HASHES, Profile
from reportgen.dataset.reading.rows import DATASETS, FOLDS
from reportgen.errors import InputError
from reportgen.study import Study
from reportgen.tasks import Task
from reportgen.words.messages import message


@dataclass(frozen=True, kw_only=True)
class Samples:
    """How the items were sampled."""

    is_numbered: bool  # A column numbers the answers. If not, only their majority was asked for.
    most_answers: int  # that an item has, by that column
    is_uneven: bool  # Some items have fewer.

    def gathered(self, batch: Batch, study: Study, classes: int) -> Batch:
        """Give each row the outcome of its item's vote, and a weight that makes the items count alike.

        The batch must hold all the rows of its items.
        """
        if batch.pred is None:
            return batch
        _, first_rows, item, answers = np.unique(
            item_hashes(batch, study), return_index=True, return_inverse=True, return_counts=True
        )
        if (batch.truth != batch.truth[first_rows][item]).any():
            raise InputError(message("dataset.item_with_two_truths"))
        credit = majority_credit(item, batch.truth[first_rows], batch.pred, classes)

        if not self.is_numbered:  # The rows keep their weights, so one of them stands for the item.
            majority = np.full(batch.size, np.nan)
            majority[first_rows] = credit
            return replace(batch, majority=majority)
        weight = batch.weight
        if self.is_uneven:
            weight = (1 if weight is None else weight) * self.most_answers / answers[item]
        return replace(batch, majority=credit[item], weight=weight)


def item_hashes(batch: Batch, study: Study) -> Array:
    """Hash each row's id with its data set and its fold, since an id may come again in another."""
    assert batch.ids is not None
    hashes = batch.ids
    for grouping in study.test_sets:
        if grouping.column in batch.groups:
            hashes = mix(hashes) + batch.groups[grouping.column]
    return hashes


def find_samples(runs: Sequence[Profile], task: Task, needs_majority: bool) -> Samples | None:
    """Find how the items were sampled; None if each row is an example of its own."""
    is_numbered = any(run.ids_by_sample for run in runs)
    if not (is_numbered or needs_majority) or not task.has_one_label:
        return None
    if any(run.ids is None for run in runs):
        raise InputError(message("dataset.samples_without_ids"))
    if not any(run.has_repeated_ids for run in runs):
        raise InputError(message("dataset.one_answer_each"))
    return Samples(
        is_numbered=is_numbered,
        most_answers=max(len(run.ids_by_sample) for run in runs),
        is_uneven=any(len(set(run.ids_by_sample.values())) > 1 for run in runs),
    )


def count_items(run: Profile) -> int | None:
    """Count the items of a run whose answers are numbered. None for any other, and where they cannot be counted."""
    if not run.ids_by_sample or run.ids is None:
        return None
    if len(set(run.ids_by_sample.values())) == 1:
        return run.rows // len(run.ids_by_sample)
    ids_are_items = DATASETS not in run.groups and FOLDS not in run.groups
    return len(run.ids.hashes) if ids_are_items and len(run.ids.hashes) < MOST_KEPT_HASHES else None
