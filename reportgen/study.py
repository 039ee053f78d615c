"""The design of a study: how its rows are grouped, and how they depend on each other.

`dataset` settles it once, from all rows. Later stages ask, and never work it out again.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

GroupKind = Literal["fold", "dataset", "slice", "seed", "split", "time"]

# With fewer data sets, no outcome of the signed-rank test has p under 0.05.
LEAST_DATASETS_TO_RANK = 6

# Stands for a column that no table has: the folds within data sets, coded as data set x number of folds + fold.
FOLDS_OF_SETS = "\x1f"


class GroupedColumn:
    """What follows from the kind of a column's groups, whether they are being counted or have been saved."""

    __slots__ = ()
    kind: GroupKind

    @property
    def are_replicates(self) -> bool:
        """Tell whether each group repeats the experiment, so that a mean over the groups makes sense."""
        return self.kind in ("fold", "dataset", "seed")

    @property
    def are_subgroups(self) -> bool:
        """Tell whether the groups are parts of the population, on which a model's rates are compared."""
        return self.kind in ("slice", "time")


@dataclass(frozen=True)
class Grouping(GroupedColumn):
    """A column that splits the rows into groups."""

    column: str
    kind: GroupKind
    names: tuple[str, ...]
    repeats: tuple[int, ...] = ()  # folds only: the repeat that each belongs to
    ordered: bool = False  # slices only: they are the bands of a number, or ordered categories

    @property
    def repeat_count(self) -> int:
        """Count the times that the cross-validation was run."""
        return max(1, len(set(self.repeats)))

    def per_repeat(self, folds: Collection[int]) -> float:
        """Count how many of these folds a repeat has, on average over the repeats that have any."""
        return len(folds) / len({self.repeats[fold] for fold in folds})


_Column = TypeVar("_Column", bound=GroupedColumn)


@dataclass(frozen=True, kw_only=True)
class Layout(Generic[_Column]):
    """The part of a study's design that a saved report also knows."""

    groupings: tuple[_Column, ...] = ()
    report_on: str | None = None  # the split that is reported on
    weighted: bool = False

    def _of_kind(self, kind: GroupKind) -> _Column | None:
        return next((grouping for grouping in self.groupings if grouping.kind == kind), None)

    @property
    def folds(self) -> _Column | None:
        """Return the folds of the cross-validation, those of all its repeats together."""
        return self._of_kind("fold")

    @property
    def datasets(self) -> _Column | None:
        """Return the independent data sets."""
        return self._of_kind("dataset")

    @property
    def seeds(self) -> _Column | None:
        """Return the training runs of a model on the same examples."""
        return self._of_kind("seed")

    @property
    def splits(self) -> _Column | None:
        """Return the train, validation and test parts."""
        return self._of_kind("split")

    @property
    def periods(self) -> _Column | None:
        """Return the stretches of time."""
        return self._of_kind("time")

    @property
    def slices(self) -> list[_Column]:
        """List the columns of subgroups. There can be several, unlike the other kinds."""
        return [grouping for grouping in self.groupings if grouping.kind == "slice"]

    @property
    def replicates(self) -> list[_Column]:
        """List the folds, the data sets and the seeds, as far as there are any."""
        return [grouping for grouping in self.groupings if grouping.are_replicates]

    @property
    def test_sets(self) -> list[_Column]:
        """List the groupings whose groups are test sets of their own: the data sets first, and then the folds.

        The models are judged by their means over the first of these that they share.
        """
        return [grouping for grouping in (self.datasets, self.folds) if grouping is not None]

    @property
    def averaged(self) -> _Column | None:
        """Return the groups whose mean the summary gives, as long as all models have them."""
        return self.datasets or self.folds


@dataclass(frozen=True, kw_only=True)
class Study(Layout[Grouping]):
    """The design of a study whose rows are at hand."""

    clusters: int = 0  # how many there are; 0 if every row stands alone
    clusters_are_sentences: bool = False  # Each row is a cluster of its own, of the entities in it.
    copies: int = 1  # times that each example appears, in repeated cross-validation without ids
    has_samples: bool = False  # The rows of one id are a model's several answers to one item.
    stratified: bool = False  # The weights are few, as when flagged and unflagged rows are sampled apart.
    training_splits: frozenset[str] = frozenset()
    prevalence: float | None = None  # the share of positives that the rows have been weighted to

    @property
    def clustered(self) -> bool:
        """Tell whether rows come in clusters."""
        return self.clusters > 0

    @property
    def is_simple_sample(self) -> bool:
        """Tell whether every row is one independent example of the same weight, as exact tests need."""
        return not self.weighted and not self.clustered and self.copies == 1

    def copies_in(self, column: str | None) -> int:
        """Count the times that an example appears in a group of this column. A fold has each example once."""
        is_fold = self.folds is not None and column in (self.folds.column, FOLDS_OF_SETS)
        return 1 if is_fold else self.copies

    @property
    def reports_on_training_rows(self) -> bool:
        """Tell whether the models are judged on rows that they were trained on."""
        return self.report_on in self.training_splits

    @property
    def compares_within_datasets(self) -> bool:
        """Tell whether rows are paired inside each data set: where those are too few to rank, or there are seeds."""
        if self.datasets is None:
            return False
        return self.seeds is not None or len(self.datasets.names) < LEAST_DATASETS_TO_RANK
