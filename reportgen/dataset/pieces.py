"""Cuts tables into pieces, and reads them. A piece holds the same stretch of every run, so that rows pair up."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ModelColumns, Run, roles_of
from reportgen.dataset.cells import CellRules, Part, read_part
from reportgen.dataset.remarks import Remarks
from reportgen.dataset.rows import Rows, concatenate
from reportgen.read.table import Request
from reportgen.runners import Progress

_MOST_GROWTH = 4  # of a piece, when it is cut again


class Window(NamedTuple):
    """Some parts, and which of each run's rows in them are wanted. None stands for all."""

    parts: list[Part]
    stretches: Mapping[Run, range] | None = None


def _request(models: list[ModelColumns]) -> Request:
    """List the columns to read. Scores and weights are parsed straight as numbers, if the sample allows."""
    roles, sample = roles_of(models), models[0].table.sample.frame
    columns = tuple(dict.fromkeys(column for _, field in roles for column in field.columns))
    texts = {c for role, field in roles if role not in ("score", "class_scores", "weight") for c in field.columns}
    texts |= {column for column, marks in models[0].thousands.items() if "." in marks}
    features = models[0].features
    texts |= {feature.column for feature in features if feature.kind != "number"}
    columns = tuple(dict.fromkeys([*columns, *(feature.column for feature in features)]))
    filled = (sample.get_column(column).drop_nulls() for column in columns if column not in texts)
    numeric = [s.name for s in filled if s.dtype == pl.String and not s.cast(pl.Float64, strict=False).has_nulls()]
    outputs = [field for role, field in roles if role in ("truth", "pred", "score", "class_scores")]
    keep_blank = all(field.kind == "set" for field in outputs) and not models[0].one_hot
    return Request(columns, frozenset(numeric), keep_blank)


def cut_into_parts(tables: Sequence[list[ModelColumns]], streamed: bool) -> list[list[Part]]:
    """Cut the tables into parts: one list of them all, or in a stream, a list for each stretch of every input."""
    rows = min(models[0].table.chunk_rows for models in tables) if streamed else None
    by_input = defaultdict[str, list[Part]](list)
    for models in tables:
        first, request = models[0], _request(models)
        # Parts travel to workers, which need no index of the whole table.
        models = [replace(model, table=replace(first.table, segments=())) for model in models]
        by_input[first.input_name] += [Part(models, segment, request) for segment in first.table.parts(rows)]
    if streamed:
        return [list(filter(None, parts)) for parts in zip_longest(*by_input.values())]
    return [[part for parts in by_input.values() for part in parts]]


def read_parts(
    parts: list[Part],
    rules: CellRules,
    progress: Progress | None = None,
) -> tuple[dict[Run, Rows], Remarks]:
    """Return each run's rows, and what was left out or merged."""
    by_run, remarks, context = defaultdict(list), Remarks(), copy_context()
    with ThreadPoolExecutor(3) as pool:
        # The context says how messages spell options, and threads do not inherit it.
        results = pool.map(lambda part: context.copy().run(read_part, part, rules), parts)
        for done, (runs, of_part) in enumerate(results):
            if progress:
                progress("reading", done, len(parts))
            remarks += of_part
            for rows in runs:
                by_run[rows.model.run].append(rows)
    return {run: concatenate(by_run.pop(run)) for run in list(by_run)}, remarks


def aligned(pieces: list[list[Part]], sizes: list[dict[Run, int]]) -> list[list[Window]]:
    """Cut a stream again where runs of one length lie in different pieces, as when a file is sorted by seed.

    `sizes` counts each run's rows in each piece.
    """
    runs = list(dict.fromkeys(run for piece in sizes for run in piece))
    counts = np.array([[piece.get(run, 0) for piece in sizes] for run in runs])
    ends = counts.cumsum(axis=1)
    if len(np.unique(ends, axis=0)) == len(np.unique(ends[:, -1])):
        return [[Window(parts)] for parts in pieces]
    step = max(1, min(counts.max(), _MOST_GROWTH * counts.sum(axis=0).max() // len(runs)))
    result = []
    for start in range(0, ends.max(), step):
        low, high = (np.clip(edge - (ends - counts), 0, counts) for edge in (start, start + step))
        windows = []
        for at in np.flatnonzero((high > low).any(axis=0)):
            stretches = zip(runs, map(range, low[:, at], high[:, at]), strict=True)
            windows.append(Window(pieces[at], {run: stretch for run, stretch in stretches if stretch}))
        result.append(windows)
    return result


def read_windows(windows: list[Window], rules: CellRules) -> dict[Run, Rows]:
    """Read a piece of a stream, one window at a time."""
    by_run = defaultdict(list)
    for parts, stretches in windows:
        for run, rows in read_parts(parts, rules)[0].items():
            if stretches is None:
                by_run[run].append(rows)
            elif run in stretches:
                by_run[run].append(rows.take(np.arange(stretches[run].start, stretches[run].stop)))
    return {run: concatenate(parts) for run, parts in by_run.items()}
