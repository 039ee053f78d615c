"""Whether two sets of numbers rest on the same rows. Every stage that needs to know asks here."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

FIRST_TRUTHS = 4096  # rows whose truths are kept, to recognise a sequence by
_HASH_BYTES = 8
_LEAST_SURPRISES = 6  # A sequence with this many recurs by chance less than once in a thousand times.


@dataclass(frozen=True, kw_only=True)
class RowIdentity:
    """What is known of which rows some numbers rest on.

    No row is kept, only evidence. A stage fills in what it can afford to gather, and leaves the rest empty.
    Each method is one sense of "the same", and uses the evidence that this sense needs.
    """

    # From reading the rows.
    size: int = 0
    first_truths: bytes = b""  # a 64-bit hash of each of the first rows' truths
    truths: int = 0  # a hash of how many rows each class has
    # From counting them.
    class_counts: tuple[float, ...] = ()
    digests: tuple[bytes, ...] = ()  # for each piece, of its rows' truths, ids and weights in their order
    # From reading, and from a saved report: a hash of every row's id and truth, whatever their order.
    examples: Hashable | None = None
    # From a saved report.
    outline: str | None = None  # a hash of the class counts and the first labels
    buckets: str | None = None  # a hash of how the rows fall into the buckets of the sketches

    @property
    def alignment(self) -> Hashable | None:
        """Return a key that is equal for the same rows in the same order; None if nothing can be shown."""
        return self.digests or None

    def is_aligned_with(self, other: "RowIdentity") -> bool:
        """Tell whether these are provably the same rows in the same order, which a paired test needs."""
        return self.alignment is not None and self.alignment == other.alignment

    def has_class_counts_of(self, other: "RowIdentity") -> bool:
        """Tell whether each class has as many rows in both. That is enough to match two models' folds."""
        return self.class_counts == other.class_counts

    def shares_buckets_with(self, other: "RowIdentity") -> bool:
        """Tell whether two saved reports put the same examples in the same buckets, so that their sketches pair."""
        return self.examples == other.examples and self.buckets == other.buckets


def are_one_test_set(pairs: Sequence[tuple[RowIdentity, RowIdentity]]) -> bool:
    """Tell whether two saved reports are of the same examples, given a pair of identities for each model in both.

    Counted rows and old reports have no hash of every row, and then their outlines must do.
    """
    if all(ours.examples and theirs.examples for ours, theirs in pairs):
        return all(ours.examples == theirs.examples for ours, theirs in pairs)
    return all(ours.outline == theirs.outline for ours, theirs in pairs)


def are_provably_repeated(groups: Sequence[RowIdentity]) -> bool:
    """Tell whether groups of rows, such as a model's folds, are in fact the same examples again and again."""
    first = groups[0]
    if any(group.size != first.size for group in groups):
        return False
    if all(group.first_truths == first.first_truths for group in groups):
        return is_irregular(memoryview(first.first_truths).cast("Q"))
    # The order differs, so equal ids are no mere row numbers.
    return first.examples is not None and all(group.examples == first.examples for group in groups)


def could_be_repeated(groups: Sequence[RowIdentity]) -> bool:
    """Tell whether groups of rows have the same number of each class, as they would if they were the same examples."""
    return len({(group.size, group.truths) for group in groups}) == 1


def followed_by(earlier: RowIdentity, later: RowIdentity) -> RowIdentity:
    """Join what reading found in two stretches of one group's rows."""
    examples = None
    if isinstance(earlier.examples, int) and isinstance(later.examples, int):
        examples = (earlier.examples + later.examples) % 2**64
    first_truths = earlier.first_truths + later.first_truths
    return RowIdentity(
        size=earlier.size + later.size,
        truths=(earlier.truths + later.truths) % 2**64,
        first_truths=first_truths[: FIRST_TRUTHS * _HASH_BYTES],
        examples=examples,
    )


def is_irregular(truths: Iterable[Hashable]) -> bool:
    """Tell whether a sequence of labels is distinctive enough to identify its examples.

    A sorted or a periodic one is not. In any other, the runs of equal labels follow each other in many ways.
    """
    runs = [(label, len(list(run))) for label, run in groupby(truths)]
    successions = set(zip(runs, runs[1:], runs[2:], strict=False))
    labels = {label for label, _ in runs}
    return len(successions) - len(labels) >= _LEAST_SURPRISES
