"""Validated data: what `inputs` hands to `analysis`. Nothing after this point validates again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.catalogue import Task

Array = NDArray[Any]


@dataclass(frozen=True)
class Batch:
    """Some of one model's rows. Rows are the last axis of every array."""

    truth: Array  # (n,) class codes; multilabel (K, n) booleans
    pred: Array | None = None  # shaped like truth
    scores: Array | None = None  # (S, n), one line for each of Model.scored
    probability: Array | None = None  # (n,): binary, of the positive class; multiclass, of the prediction
    count: Array | None = None
    weight: Array | None = None
    cluster: Array | None = None
    identity: Array | None = None  # hashes of row ids
    groups: Mapping[str, Array] = field(default_factory=dict)  # codes into Grouping.names
    describe: Callable[[Array], list[tuple[str, ...]]] | None = None  # the --show cells of given rows

    @property
    def size(self) -> int:
        return int(self.truth.shape[-1])

    @cached_property
    def mass(self) -> Array | None:
        """What each row adds to a count; None when that is 1 throughout."""
        if self.weight is None or self.count is None:
            return self.count if self.weight is None else self.weight
        return np.multiply(self.count, self.weight)

    @cached_property
    def squares(self) -> Array | None:
        """What each row adds to a variance: a count multiplies its term, a weight is squared in it."""
        if self.weight is None or self.mass is None:
            return self.count
        return np.multiply(self.mass, self.weight)

    def take(self, rows: Array | slice) -> "Batch":
        """Those rows, for counting only: ids, groups and shown cells stay behind."""

        def part(array: Array | None) -> Array | None:
            return None if array is None else array[..., rows]

        others = (self.pred, self.scores, self.probability, self.count, self.weight, self.cluster)
        pred, scores, probability, count, weight, cluster = map(part, others)
        return Batch(self.truth[..., rows], pred, scores, probability, count, weight, cluster)


@dataclass(frozen=True)
class Model:
    name: str
    scored: tuple[int, ...] = ()  # the class of each line of Batch.scores, in the file's order
    probabilities: bool = False
    threshold: float | None = None  # set when the predictions were cut from scores
    # Models can be paired only within one realm. Counted rows have lost their identity, so each
    # table of them is a realm of its own.
    realm: str = ""


@dataclass(frozen=True)
class Grouping:
    column: str
    kind: Literal["fold", "dataset", "slice"]
    names: tuple[str, ...]
    repeats: tuple[int, ...] = ()  # folds only: which repeat each belongs to


@dataclass(frozen=True)
class Setup:
    """All that is settled before counting starts."""

    task: Task
    classes: tuple[str, ...]
    positive: int | None
    models: tuple[Model, ...]
    groupings: tuple[Grouping, ...] = ()
    weighted: bool = False
    clusters: int = 0
    copies: int = 1  # times that each example appears, in repeated cross-validation without ids

    @property
    def clustered(self) -> bool:
        return self.clusters > 0

    @property
    def folds(self) -> Grouping | None:
        return next((grouping for grouping in self.groupings if grouping.kind == "fold"), None)


Piece = Callable[[], Mapping[str, Batch]]


@dataclass(frozen=True)
class Dataset:
    """Data in memory is one piece; a stream is many, each loaded when called."""

    setup: Setup
    pieces: Sequence[Piece]
    streamed: bool = False
