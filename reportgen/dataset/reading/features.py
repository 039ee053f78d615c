"""The columns that are searched for weak spots: which of them to read, and their cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.columns.detect import Detection
from reportgen.columns.model_columns import Feature, ModelColumns
from reportgen.dataset.reading.cells import CellReader
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.numbers import parse_numbers
from reportgen.words.messages import message


def with_shared_features(detections: Sequence[Detection]) -> list[Detection]:
    """Keep the features that all of an input's files have, each of the kind that it has in the first."""
    tables = [detection.models[0] for detection in detections]
    result = []
    for detection, table in zip(detections, tables, strict=True):
        files = [other for other in tables if other.origin.input_name == table.origin.input_name]
        features = _shared_features(table, files)
        if features and "count" in table.others:
            raise table.table.error(message("dataset.discover_in_counts"))
        models = [replace(model, features=features) for model in detection.models]
        result.append(detection._replace(models=models))
    return result


def _shared_features(own: ModelColumns, files: Sequence[ModelColumns]) -> tuple[Feature, ...]:
    """List the first file's features that all files have, each with its column in the `own` file."""
    own_columns = {feature.name: feature.column for feature in own.features}
    shared = set(own_columns)
    for file in files:
        shared &= {feature.name for feature in file.features}
    return tuple(
        feature._replace(column=own_columns[feature.name]) for feature in files[0].features if feature.name in shared
    )


def read_features(reader: CellReader) -> pl.DataFrame | None:
    """Read the columns to search. No cell is refused: in a column of numbers, one that holds none counts as blank."""
    if not reader.model.features:
        return None
    return pl.DataFrame({feature.name: _read_feature(reader, feature) for feature in reader.model.features})


def _read_feature(reader: CellReader, feature: Feature) -> pl.Series:
    """Read one feature as numbers, categories or free text."""
    cells = reader.cells(feature.column)
    if feature.kind == "number":
        values, _ = parse_numbers(cells, reader.missing_words)
        return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True)
    if feature.kind == "text":
        return as_text(cells)
    return as_text(cells).str.strip_chars().replace(["", *reader.missing_words], None)
