"""Reads one part of a table, and deals its rows out to the runs that they belong to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import SAMPLE, ModelColumns
from reportgen.core.arrays import Array
from reportgen.dataset.reading.cells import CellReader, CellRules
from reportgen.dataset.reading.features import read_features
from reportgen.dataset.reading.kept_parts import KeptPart
from reportgen.dataset.reading.outputs import read_classes, read_scores
from reportgen.dataset.reading.predictions import Predictions, read_predictions
from reportgen.dataset.reading.ratings import majority_of, read_ratings
from reportgen.dataset.reading.remarks import Remarks
from reportgen.dataset.reading.roles import (
    read_amounts,
    read_groups,
    read_hashes,
    read_names,
    read_pictures,
    read_shown,
)
from reportgen.dataset.reading.rows import Answers, Rows
from reportgen.dataset.spans.reading import read_entities, read_tag_places
from reportgen.read.cells.labels import Labels
from reportgen.read.table import Request, Segment
from reportgen.read.vocabulary import IGNORE_INDEX

# By some columns' values, the positions of the rows that have them. None stands for all rows.
_PositionsByValues = dict[tuple[str | None, ...], Array | None]


class Part(NamedTuple):
    """Some rows of a table, with the models that it holds."""

    models: list[ModelColumns]
    segment: Segment
    request: Request
    kept: KeptPart | None = None


def read_part(part: Part, rules: CellRules) -> tuple[list[Rows], Remarks]:
    """Return each run's rows, and what was left out or merged."""
    if part.kept and (recalled := part.kept.recall(rules)):
        return recalled
    runs, remarks = _parse_part(part, rules)
    if part.kept:
        part.kept.keep(rules, runs, remarks)
    return runs, remarks


def _parse_part(part: Part, rules: CellRules) -> tuple[list[Rows], Remarks]:
    """Read the part's cells from its table, and check them."""
    chunk = part.segment.read(part.request)
    if not chunk.frame.height:
        return [], Remarks()
    reader = CellReader(part.models[0], chunk, rules)
    side_by_side = _read_models(reader, part.models)
    run_columns = [read_names(reader, "model", of="models"), read_names(reader, "seed"), read_names(reader, "split")]
    kept, remarks = _rows_to_keep(reader, side_by_side[0])

    runs = []
    for (model_value, seed, split), positions in _split_by_values(kept, run_columns).items():
        for rows in side_by_side:
            model = rows.model.with_origin(model=model_value, seed=seed or rows.model.origin.seed, split=split)
            run = replace(rows, model=model)
            if positions is not None and len(positions) < len(run):
                run = run.take(positions)
            if len(run):
                runs.append(run)
    return runs, remarks


def _read_models(reader: CellReader, models: list[ModelColumns]) -> list[Rows]:
    """Read all of the chunk's rows for each model that has columns in it. They share all but their outputs."""
    ratings = read_ratings(reader)
    truth, all_preds = _read_answers(reader, models, ratings)
    all_scores = [read_scores(reader, model.scores) if model.scores else None for model in models]
    shared = Rows(
        model=reader.model,
        numbers=reader.chunk.numbers,
        truth=truth,
        ratings=ratings,
        count=read_amounts(reader, "count"),
        weight=read_amounts(reader, "weight"),
        cluster=read_hashes(reader, "cluster"),
        ids=read_hashes(reader, "id"),
        sample=read_names(reader, SAMPLE),
        shown=read_shown(reader),
        tag_places=read_tag_places(reader),
        groups=read_groups(reader),
        value=read_amounts(reader, "value"),
        pictures=read_pictures(reader),
        features=read_features(reader),
    )
    return [
        replace(shared, model=model, pred=pred.answers, read_by=pred.read_by, scores=scores)
        for model, pred, scores in zip(models, all_preds, all_scores, strict=True)
    ]


def _read_answers(
    reader: CellReader, models: list[ModelColumns], ratings: dict[str, Labels] | None
) -> tuple[Answers, list[Predictions]]:
    """Read the truth, and each model's predictions."""
    if reader.model.truth.holds_entities:
        true_spans, predicted_spans = read_entities(reader, [model.pred for model in models])
        return true_spans, [Predictions(spans) for spans in predicted_spans]
    truth = (
        majority_of(ratings) if ratings and reader.model.truth_is_majority else read_classes(reader, reader.model.truth)
    )
    return truth, [read_predictions(reader, model.pred, truth) for model in models]


def _rows_to_keep(reader: CellReader, rows: Rows) -> tuple[Array | None, Remarks]:
    """Mark the rows that count (None if all do), and remark on the others. Every column must have been read."""
    table = reader.model.table.name
    remarks = Remarks(spellings=reader.spellings)

    # A row that weighs nothing is deleted, so that it adds no class and no point to a curve.
    conditions = [amount > 0 for amount in (rows.count, rows.weight) if amount is not None]
    if reader.is_incomplete is not None:
        conditions.append(~reader.is_incomplete)
        remarks.dropped[table] = int(np.count_nonzero(reader.is_incomplete))
    if reader.rules.has_ignore_index and isinstance(rows.truth, Labels):
        is_ignored = _has_label(rows.truth, IGNORE_INDEX)
        conditions.append(~is_ignored)
        examples = is_ignored.sum() if rows.count is None else np.nansum(rows.count[is_ignored])
        remarks.ignored[table] = int(examples)

    kept = np.logical_and.reduce(conditions) if conditions else None
    return kept, remarks


def _has_label(labels: Labels, label: str | None) -> Array:
    is_label = np.array([name == label for name in labels.names])
    return np.asarray(is_label[labels.codes])


def _split_by_values(kept: Array | None, columns: Sequence[Labels | None]) -> _PositionsByValues:
    """List the kept rows of each combination of these columns' values. A column that is None has the value None."""
    groups: _PositionsByValues = {(): None if kept is None else np.flatnonzero(kept)}
    for labels in columns:
        finer: _PositionsByValues = {}
        for values, positions in groups.items():
            for value, members in _split_by_label(positions, labels):
                finer[*values, value] = members
        groups = finer
    return groups


def _split_by_label(positions: Array | None, labels: Labels | None) -> Iterator[tuple[str | None, Array | None]]:
    """Yield each label that the rows at these positions have, with its rows, in the order of their first rows."""
    if labels is None:
        yield None, positions
        return
    if positions is not None:
        labels = Labels(labels.codes[positions], labels.names)
    used_codes = pl.Series(labels.codes).unique(maintain_order=True)
    for name in dict.fromkeys(labels.names[code] for code in used_codes):
        members = np.flatnonzero(_has_label(labels, name))
        yield name, members if positions is None else positions[members]
