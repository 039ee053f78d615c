"""The labels that all models' rows and score columns have."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.dataset.profile import Profile

MOST_NAMED_IN_NOTE = 10  # labels or classes


@dataclass(frozen=True, kw_only=True)
class LabelsSeen:
    """Where each label occurs, and how often."""

    truth: Counter[str]
    pred: Counter[str]
    scored: set[str]  # in the names of score columns


def labels_seen(profiles: Iterable[Profile]) -> LabelsSeen:
    """Gather the labels of several runs or models."""
    seen = LabelsSeen(truth=Counter(), pred=Counter(), scored=set())
    for profile in profiles:
        seen.truth.update(profile.truth)
        seen.pred.update(profile.pred or {})
        seen.scored.update(profile.named_by_scores)
    return seen


def class_numbers(count: int, first: int = 0) -> list[str]:
    """List the labels of classes that are simply numbered."""
    return [str(number) for number in range(first, first + count)]
