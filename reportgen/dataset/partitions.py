"""Sorts a stream's rows into temporary files by their ids, so that one piece holds an example's rows of every run.

Runs whose ids come in different orders can then be paired one piece at a time, in bounded memory.
"""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.columns.model_columns import ModelColumns, Run
from reportgen.core.arrays import Array, run_starts
from reportgen.dataset.reading.cells import CellRules
from reportgen.dataset.reading.parts import Part
from reportgen.dataset.reading.pieces import read_parts
from reportgen.dataset.reading.rows import Rows, concatenate
from reportgen.read.formats.raw_files import scratch_file
from reportgen.runners import Progress

_UNUSED_BITS = np.uint64(16)  # A stream joins clusters by these low bits of their hashes.


@dataclass(frozen=True, kw_only=True)
class Partition:
    """The rows of some ids, in a file."""

    path: Path
    models: dict[Run, ModelColumns]  # They are the same for all of a run's rows, so the file does not hold them.

    def read(self) -> dict[Run, Rows]:
        """Read each run's rows, in the order that they had in its input."""
        by_run = defaultdict(list)
        with self.path.open("rb") as stream:
            while stream.peek(1):
                run, cells = pickle.load(stream)
                by_run[run].append(Rows(model=self.models[run], **cells))
        return {run: concatenate(by_run[run]) for run in self.models if run in by_run}


def partition_by_id(
    pieces: list[list[Part]],
    rules: CellRules,
    cleanup: ExitStack,
    progress: Progress,
) -> list[Partition]:
    """Deal the rows out to as many partitions as there are pieces. The files last until `cleanup` is closed."""
    stem = scratch_file(cleanup)
    paths = [stem.with_suffix(f".{number}") for number in range(len(pieces))]
    models: dict[Run, ModelColumns] = {}
    dealt = Counter[Run]()
    for done, parts in enumerate(pieces):
        progress("reading", done, len(pieces))
        runs, _ = read_parts(parts, rules)
        for run, rows in runs.items():
            models.setdefault(run, rows.model)
            placed = replace(rows, positions=dealt[run] + np.arange(len(rows)))
            dealt[run] += len(rows)
            for number, members in _members_by_partition(rows, len(paths)):
                with paths[number].open("ab") as stream:
                    pickle.dump((run, placed.take(members).without_model()), stream, pickle.HIGHEST_PROTOCOL)
    return [Partition(path=path, models=models) for path in paths if path.exists()]


def _members_by_partition(rows: Rows, count: int) -> Iterator[tuple[int, Array]]:
    """Yield each partition's number, with the indices of the rows that belong to it."""
    assert rows.ids is not None
    numbers = ((rows.ids >> _UNUSED_BITS) % np.uint64(count)).astype(np.min_scalar_type(count))
    order = np.argsort(numbers, kind="stable")
    for members in np.split(order, run_starts(numbers[order])[1:]):
        yield int(numbers[members[0]]), members
