"""Cuts tables into pieces, and reads them. A piece holds the same stretch of every run, so that rows pair up."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ModelColumns, Run, roles_of
from reportgen.core.arrays import Array
from reportgen.dataset.reading.cells import CellRules
from reportgen.dataset.reading.kept_parts import KeptPart, Shelf
from reportgen.dataset.reading.parts import Part, read_part
from reportgen.dataset.reading.remarks import Remarks
from reportgen.dataset.reading.rows import Rows, concatenate
from reportgen.read.table import Request
from reportgen.runners import Progress, in_threads

_READING_THREADS = 3
_MOST_GROWTH = 4  # of a piece, when it is cut again
_NUMBER_ROLES = ("score", "class_scores", "weight")
_TRUTH_AND_OUTPUT_ROLES = ("truth", "rater", "pred", "score", "class_scores")


class Window(NamedTuple):
    """Some parts, and which of each run's rows in them are wanted. None stands for all."""

    parts: list[Part]
    stretches: Mapping[Run, range] | None = None


def cut_into_parts(tables: Sequence[list[ModelColumns]], streamed: bool, shelf: Shelf | None) -> list[list[Part]]:
    """Cut the tables into parts, and list those of each piece.

    Data in memory is one piece. In a stream, a piece has the next part of every input. Parts of text are kept on the
    shelf once they are parsed.
    """
    part_rows = min(models[0].table.chunk_rows for models in tables) if streamed else None
    by_input = defaultdict[str, list[Part]](list)
    for models in tables:
        by_input[models[0].origin.input_name] += _parts_of_table(models, part_rows, shelf)

    if not streamed:
        return [[part for parts in by_input.values() for part in parts]]
    return [list(filter(None, parts)) for parts in zip_longest(*by_input.values())]


def _parts_of_table(models: list[ModelColumns], part_rows: int | None, shelf: Shelf | None) -> list[Part]:
    """Cut the table of these models into parts."""
    table = models[0].table
    request = _request(models)
    # Parts travel to workers, which need no index of the whole table.
    without_index = [replace(model, table=replace(table, segments=())) for model in models]
    return [
        Part(without_index, segment, request, KeptPart(shelf) if shelf and segment.needs_parsing else None)
        for segment in table.parts(part_rows)
    ]


def _request(models: list[ModelColumns]) -> Request:
    """List the columns to read. Scores and weights are parsed straight as numbers, if the sample allows."""
    first = models[0]
    roles = roles_of(models)
    role_columns = [column for _, field in roles for column in field.columns]
    feature_columns = [feature.column for feature in first.features]
    columns = tuple(dict.fromkeys(role_columns + feature_columns))

    texts = _text_columns(models)
    sample = first.table.sample.frame
    numeric = [column for column in columns if column not in texts and _is_text_of_numbers(sample.get_column(column))]

    answers = [field for role, field in roles if role in _TRUTH_AND_OUTPUT_ROLES]
    can_be_blank = all(field.kind == "set" or field.holds_entities for field in answers)
    return Request(columns=columns, numeric=frozenset(numeric), keep_blank=can_be_blank and not first.one_hot)


def _text_columns(models: list[ModelColumns]) -> set[str]:
    """Return the columns whose cells are needed as they are written."""
    first = models[0]
    texts = {column for column, marks in first.thousands.items() if "." in marks}
    texts.update(feature.column for feature in first.features if feature.kind != "number")
    for role, field in roles_of(models):
        if role not in _NUMBER_ROLES:
            texts.update(field.columns)
    return texts


def _is_text_of_numbers(cells: pl.Series) -> bool:
    return cells.dtype == pl.String and not cells.drop_nulls().cast(pl.Float64, strict=False).has_nulls()


def read_parts(
    parts: list[Part],
    rules: CellRules,
    progress: Progress | None = None,
) -> tuple[dict[Run, Rows], Remarks]:
    """Return each run's rows, and what was left out or merged."""
    by_run = defaultdict(list)
    remarks = Remarks()
    with in_threads(partial(read_part, rules=rules), parts, _READING_THREADS) as results:
        for done, (runs, part_remarks) in enumerate(results):
            if progress:
                progress("reading", done, len(parts))
            remarks += part_remarks
            for rows in runs:
                by_run[rows.model.run].append(rows)
    # Each run's parts are let go as soon as they have been joined.
    return {run: concatenate(by_run.pop(run)) for run in list(by_run)}, remarks


def aligned(pieces: list[list[Part]], piece_sizes: list[dict[Run, int]]) -> list[tuple[list[Window], dict[Run, int]]]:
    """Cut a stream again where runs of one length lie in different pieces, as when a file is sorted by seed.

    `piece_sizes` counts each run's rows in each piece. The result has the windows and the sizes of each new piece.
    """
    runs = list(dict.fromkeys(run for sizes in piece_sizes for run in sizes))
    counts = np.array([[sizes.get(run, 0) for sizes in piece_sizes] for run in runs])  # (runs, pieces)
    ends = counts.cumsum(axis=1)
    ways_of_cutting = len(np.unique(ends, axis=0))
    run_lengths = len(np.unique(ends[:, -1]))
    if ways_of_cutting == run_lengths:
        return [([Window(parts)], sizes) for parts, sizes in zip(pieces, piece_sizes, strict=True)]

    largest_piece = counts.sum(axis=0).max()
    rows_per_run = max(1, min(counts.max(), _MOST_GROWTH * largest_piece // len(runs)))
    starts = ends - counts
    new_pieces = []
    for first_row in range(0, ends.max(), rows_per_run):
        low = np.clip(first_row - starts, 0, counts)
        high = np.clip(first_row + rows_per_run - starts, 0, counts)
        new_sizes = dict(zip(runs, (high - low).sum(axis=1).tolist(), strict=True))
        new_pieces.append((_windows(pieces, runs, low, high), new_sizes))
    return new_pieces


def _windows(pieces: list[list[Part]], runs: list[Run], low: Array, high: Array) -> list[Window]:
    """Make a window on each piece that has wanted rows. `low` and `high` are (runs, pieces), and bound those rows."""
    windows = []
    for piece in np.flatnonzero((high > low).any(axis=0)):
        bounds = zip(runs, low[:, piece], high[:, piece], strict=True)
        stretches = {run: range(start, stop) for run, start, stop in bounds if stop > start}
        windows.append(Window(pieces[piece], stretches))
    return windows


def read_windows(windows: list[Window], rules: CellRules) -> dict[Run, Rows]:
    """Read a piece of a stream, one window at a time."""
    by_run = defaultdict(list)
    for window in windows:
        for run, rows in _read_window(window, rules).items():
            by_run[run].append(rows)
    return {run: concatenate(parts) for run, parts in by_run.items()}


def _read_window(window: Window, rules: CellRules) -> dict[Run, Rows]:
    """Read a window's parts, and keep the wanted rows of each run."""
    runs, _ = read_parts(window.parts, rules)
    if window.stretches is None:
        return runs
    wanted = {}
    for run, rows in runs.items():
        if stretch := window.stretches.get(run):
            wanted[run] = rows.take(np.arange(stretch.start, stretch.stop))
    return wanted
