"""Reads a part of a table into each model's `Rows`. Every cell is checked here, where its place is known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.columns.model_columns import Feature, Field, ModelColumns
from reportgen.core.arrays import Array
from reportgen.core.hashing import hash_texts
from reportgen.core.probabilities import TO_PROBABILITY
from reportgen.dataset.answers import read_answers
from reportgen.dataset.bands import BLANK, Bands
from reportgen.dataset.periods import TIME, Periods
from reportgen.dataset.remarks import Remarks
from reportgen.dataset.rows import REPEAT_MARK, GroupKey, Rows
from reportgen.read.cells.labels import ByClass, Labels, as_ids, as_text, parse_labels, parse_sets
from reportgen.read.cells.numbers import parse_numbers, read_numbers, read_vectors
from reportgen.read.cells.spelling import Spelling, canonical, loose, natural_order
from reportgen.read.limits import LARGEST_AMOUNT, LEAST_WEIGHT, LONGEST_NAME, MOST_CLASSES, MOST_GROUPS, MOST_MODELS
from reportgen.read.table import Chunk, Request, Segment
from reportgen.read.vocabulary import IGNORE_INDEX
from reportgen.words.messages import quoted, repeated_option, tr


@dataclass(frozen=True)
class CellRules:
    """What holds for the cells of every table."""

    drop_missing: bool
    bands: Mapping[str, Bands | Periods]  # by slice
    missing_labels: frozenset[str] = frozenset()  # words such as NA, once they are known to be no classes
    has_ignore_index: bool = False
    classes: tuple[str, ...] = ()  # the valid answers, if they are listed


class Part(NamedTuple):
    """Some rows of a table, with the models that it holds."""

    models: list[ModelColumns]
    segment: Segment
    request: Request


class _CellReader:
    """Reads the columns of one chunk, and keeps track of the rows that have a gap."""

    def __init__(self, model: ModelColumns, chunk: Chunk, rules: CellRules) -> None:
        self._model, self._chunk, self._rules = model, chunk, rules
        self._missing = model.spelling.missing
        self.gaps: Array | None = None
        self.spellings: dict[tuple[str, str, str], set[str]] = {}

    def _note_gaps(self, is_missing: Array | None, column: str) -> None:
        if is_missing is None or not is_missing.any():
            return
        if not self._rules.drop_missing:
            row = int(is_missing.argmax())
            cell = self._chunk.frame.get_column(column)[row]
            held = "" if cell is None or isinstance(cell, pl.Series) or not str(cell).strip() else f" ({quoted(cell)})"
            problem = tr(
                "the value is missing{held}. Fill it in, or leave such rows out with {option:drop_missing}.",
                held=held,
            )
            if self._model.pred and column == self._model.pred.column and self._model.pred.kind == "label":
                problem += tr(" To count it as a wrong answer, give {flags}.", flags=self._classes_option())
            elif self._rules.classes and self._model.scores and column in self._model.scores.columns:
                problem += tr(" To keep every row and use no scores, give {option:score=}.")
            if self._model.table.details["format"] == "xlsx" and is_missing.mean() > 0.4:
                problem += tr(" If cells are merged, unmerge and fill them.")
            raise self._chunk.error(row, column, problem)
        self.gaps = is_missing if self.gaps is None else self.gaps | is_missing

    def _classes_option(self) -> str:
        truth = parse_labels(self._chunk.frame.get_column(self._model.truth.column), self._model.spelling, 30)
        names = natural_order(truth.used()) if truth else []
        return repeated_option("classes", names) if names[1:] else tr("{option:classes} for each class")

    def _labels(self, column: str, spelling: Spelling, most: int, what: str) -> Labels:
        labels = parse_labels(self._chunk.frame.get_column(column), spelling, 2 * most)
        if labels is None:
            raise self._model.table.error(
                tr(
                    "column {column} has more than {most:,} different values, which is the limit for {what}. It looks "
                    "like a column of ids or measurements: is it the right one?",
                    column=quoted(column),
                    most=most,
                    what=tr(what),
                ),
            )
        for code, name in enumerate(labels.names):
            if len(name or "") > LONGEST_NAME:
                problem = tr("a name has at most {longest_name:,} characters.", longest_name=LONGEST_NAME)
                raise self._chunk.error(np.argmax(labels.codes == code), column, problem)
        self._note_gaps(labels.missing(), column)
        return labels

    def _note_spellings(self, labels: Labels, column: str) -> Labels:
        for cell, name in zip(labels.written, labels.names, strict=False):
            if cell and name:
                self.spellings.setdefault((self._model.table.name, column, canonical(cell)), set()).add(cell.strip())
        return labels

    def _numbers(self, column: str) -> Array:
        return read_numbers(self._chunk, column, self._missing, self._model.thousands.get(column, ""))

    def _number(self, column: str) -> Array:
        values = self._numbers(column)
        self._note_gaps(np.isnan(values), column)
        return values

    def _flag(self, column: str) -> Array:
        spelling = Spelling(missing=self._missing | self._rules.missing_labels)
        labels = self._labels(column, spelling, MOST_CLASSES, "classes")
        values = [np.nan if name is None else {"0": 0, "1": 1}.get(loose(name), 2) for name in labels.names]
        return np.array(values, np.float16)[labels.codes]

    def by_class(self, field: Field) -> ByClass:
        """Read scores or flags."""
        if len(field.columns) == 1 and (field.is_vector or field.kind == "scores"):
            values = read_vectors(self._chunk, field.column, len(field.classes), self._missing)
            self._note_gaps(np.isnan(values.sum(axis=0)), field.column)
        else:
            columns = list(map(self._flag if field.kind == "flags" else self._number, field.columns))
            values = columns[0][None] if len(columns) == 1 else np.stack(columns)
        if field.to_probability:
            values = TO_PROBABILITY[field.to_probability](values)
        return ByClass(values, field.classes or ("",))

    def _flags(self, field: Field) -> ByClass:
        values = self.by_class(field).values
        if len(odd := np.argwhere((values != 0) & (values != 1) & ~np.isnan(values))):
            position, row = odd[0]
            column = field.columns[position % len(field.columns)]
            raise self._chunk.error(row, column, tr("expected 0 or 1, as in the other rows."))
        return ByClass(values == 1, field.classes)

    def _check_for_second_header(self, labels: Labels, column: str) -> None:
        """Refuse the header of a file that was joined on, which would pass for an example of a new class."""
        rows = np.flatnonzero(labels.codes == labels.names.index(column)).tolist() if column in labels.names else []
        if rows and all(str(cell).strip() == name for name, cell in self._chunk.frame.row(rows[0], named=True).items()):
            problem = tr("the header comes again here. Delete the line, or give the files as a folder.")
            raise self._chunk.error(rows[0], column, problem)

    def predictions(self, field: Field) -> Labels | ByClass:
        """Read the predictions. Held against a list of classes, a blank is an answer, and no gap."""
        if not self._rules.classes or field.kind != "label":
            return self.classes(field)
        answers = read_answers(self._chunk.frame.get_column(field.column), self._model.spelling, self._rules.classes)
        return self._note_spellings(answers, field.column)

    def classes(self, field: Field) -> Labels | ByClass:
        """Read the truth or the predictions."""
        spelling = replace(self._model.spelling, missing=self._missing | self._rules.missing_labels)
        if field.kind == "label":
            labels = self._labels(field.column, spelling, MOST_CLASSES, "classes")
            self._check_for_second_header(labels, field.column)
            return self._note_spellings(labels, field.column)
        is_set = field.kind == "set"
        sets = parse_sets(self._chunk, field.column, field.separator, spelling) if is_set else self._flags(field)
        if not self._model.one_hot:
            return sets
        is_odd = sets.values.sum(axis=0) != 1
        if len(odd := np.flatnonzero(is_odd if self.gaps is None else is_odd & ~self.gaps)):
            problem = tr("this row has no label or several. If that is meant, give {option:task=multilabel}.")
            raise self._chunk.error(odd[0], field.column, problem)
        return Labels(sets.values.argmax(axis=0), sets.names)

    def amounts(self, role: str) -> Array | None:
        """Read the counts, the weights or the values."""
        if (column := self._model.column(role)) is None:
            return None
        values = self._number(column)
        if role == "count":
            is_odd = values > np.floor(values)
            rule = tr("a count is a whole number, not negative; for shares use {option:weight}")
        else:
            is_odd, rule = (values > 0) & (values < LEAST_WEIGHT), tr("a {role} is not negative", role=role)
        if len(odd := np.flatnonzero((values < 0) | (values > LARGEST_AMOUNT) | is_odd)):
            problem = tr(
                "{values:g} cannot be used: {rule} (and from 1e-30 to 1e15, or 0).",
                values=values[odd[0]],
                rule=rule,
            )
            raise self._chunk.error(odd[0], column, problem)
        return values

    def hashes(self, role: str) -> Array | None:
        """Read the ids or the clusters."""
        if (column := self._model.column(role)) is None:
            return None
        cells = self._chunk.frame.get_column(column)
        if cells.dtype.is_integer() and not (cells.has_nulls() or self._missing):
            low, high = int(cells.min()), int(cells.max())  # type: ignore[arg-type]
            if high - low < len(cells) // 2 and abs(high) < 2**62:  # Each number is then hashed once.
                hashes = _hashed(pl.int_range(low, high + 1, eager=True).cast(pl.String))
                return np.asarray(hashes.take(cells.cast(pl.Int64).to_numpy() - low))
        ids = as_ids(cells)
        if self._model.others[role].found_by == "given":
            self._note_gaps((ids.is_null() | ids.is_in(list(self._missing))).fill_null(True).to_numpy(), column)
        return _hashed(ids.fill_null(""))

    def names(self, role: str, most: int = MOST_GROUPS, what: str = "groups") -> Labels | None:
        """Read the name of each row's model, fold, repeat, data set, seed or split."""
        if role not in self._model.others:
            return None
        spelling, columns = Spelling(missing=self._missing), self._model.others[role].columns
        levels = (self._note_spellings(self._labels(column, spelling, most, what), column) for column in columns)
        return reduce(partial(_nested, mark="/"), levels)

    def _periods(self, column: str, periods: Bands | Periods) -> Labels:
        if isinstance(periods, Bands):
            return periods.labels(self._number(column))
        labels = periods.labels(self._chunk.frame.get_column(column))
        self._note_gaps(labels.missing(), column)
        return labels

    def groups(self) -> dict[GroupKey, Labels]:
        """Read the folds, the data sets and the slices. A gap in a slice column is one more slice."""
        model, groups = self._model, {}
        by_file = Labels(np.zeros(self._chunk.frame.height, np.uint8), [model.fold_value]) if model.fold_value else None
        if levels := list(filter(None, (by_file, self.names("repeat"), self.names("fold")))):
            groups[GroupKey("fold")] = reduce(_nested, levels)
        if datasets := self.names("dataset"):
            groups[GroupKey("dataset")] = datasets
        if (time := model.column("time")) is not None:
            groups[GroupKey("time", TIME)] = self._periods(time, self._rules.bands[TIME])
        for name, column in model.slices.items():
            if isinstance(bands := self._rules.bands.get(name), Bands):
                groups[GroupKey("slice", name)] = bands.labels(self._numbers(column))
            else:
                spelling = Spelling(dict.fromkeys(["", *self._missing], BLANK))
                labels = self._labels(column, spelling, MOST_GROUPS, "slices")
                groups[GroupKey("slice", name)] = self._note_spellings(labels, column)
        return groups

    def pictures(self) -> pl.DataFrame | None:
        """Read the pictures' paths, with the folder that they start from."""
        if self._model.images is None:
            return None
        paths = pl.DataFrame({"path": as_text(self._chunk.frame.get_column(self._model.images))})
        return paths.select(pl.lit(str(self._model.table.folder)).alias("folder"), "path")

    def _feature(self, feature: Feature) -> pl.Series:
        cells = self._chunk.frame.get_column(feature.column)
        if feature.kind == "number":
            values = parse_numbers(cells, self._missing)[0]
            return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True)
        texts = as_text(cells)
        return texts if feature.kind == "text" else texts.str.strip_chars().replace(["", *self._missing], None)

    def features(self) -> pl.DataFrame | None:
        """Read the columns to search. No cell is refused: one that holds no number counts as blank."""
        features = self._model.features
        return pl.DataFrame({feature.name: self._feature(feature) for feature in features}) if features else None


def _hashed(ids: pl.Series) -> Array:
    return hash_texts(ids.str.join("").cast(pl.Binary).item(), ids.str.len_bytes().to_numpy())


def _nested(outer: Labels, inner: Labels, mark: str = REPEAT_MARK) -> Labels:
    pairs, codes = np.unique(outer.codes.astype(np.int64) * len(inner.names) + inner.codes, return_inverse=True)
    places = (divmod(pair, len(inner.names)) for pair in pairs.tolist())
    return Labels(codes, [f"{outer.names[a]}{mark}{inner.names[b]}" for a, b in places])


def _rows_by_run(whose: Sequence[Labels | None], kept: Array | None) -> dict[tuple[str | None, ...], Array | None]:
    """List the kept rows of each combination of these columns' values, in the order of their first rows.

    None stands for all rows.
    """
    runs: dict[tuple[str | None, ...], Array | None] = {(): None if kept is None else np.flatnonzero(kept)}
    for labels in whose:
        finer = {}
        for run, rows in runs.items():
            if labels is None:
                finer[*run, None] = rows
                continue
            codes = labels.codes if rows is None else labels.codes[rows]
            for name in dict.fromkeys(labels.names[code] for code in pl.Series(codes).unique(maintain_order=True)):
                named = np.flatnonzero(np.array([other == name for other in labels.names])[codes])
                finer[*run, name] = named if rows is None else rows[named]
        runs = finer
    return runs


def read_part(part: Part, rules: CellRules) -> tuple[list[Rows], Remarks]:
    """Return each run's rows, and what was left out or merged."""
    first, chunk = part.models[0], part.segment.read(part.request)
    if not chunk.frame.height:
        return [], Remarks()
    read = _CellReader(first, chunk, rules)
    truth = read.classes(first.truth)
    preds = [read.predictions(model.pred) if model.pred else None for model in part.models]
    all_scores = [read.by_class(model.scores) if model.scores else None for model in part.models]
    count, weight = read.amounts("count"), read.amounts("weight")
    cluster, ids = read.hashes("cluster"), read.hashes("id")
    shown = pl.DataFrame({str(at): chunk.frame.get_column(column) for at, column in enumerate(first.shown)})
    shared = (count, weight, cluster, ids, shown if first.shown else None, read.groups(), read.amounts("value"))
    described = (read.pictures(), read.features())
    whose = read.names("model", MOST_MODELS, "models"), read.names("seed"), read.names("split")

    # A row that weighs nothing is deleted, so that it adds no class and no point to a curve.
    masks = [amount > 0 for amount in (count, weight) if amount is not None]
    remarks = Remarks(Counter(), Counter(), read.spellings)
    if read.gaps is not None:
        masks.append(~read.gaps)
        remarks.dropped[first.table.name] = int(np.count_nonzero(read.gaps))
    if rules.has_ignore_index and isinstance(truth, Labels):
        is_ignored = np.array([name == IGNORE_INDEX for name in truth.names])[truth.codes]
        masks.append(~is_ignored)
        remarks.ignored[first.table.name] = int(is_ignored.sum() if count is None else np.nansum(count[is_ignored]))
    result = []
    for (value, seed, split), kept in _rows_by_run(whose, np.logical_and.reduce(masks) if masks else None).items():
        for model, pred, scores in zip(part.models, preds, all_scores, strict=True):
            run = replace(model, model_value=value, seed_value=seed or model.seed_value, split_value=split)
            rows = Rows(run, chunk.numbers, truth, pred, scores, *shared, *described)
            result.append(rows if kept is None or len(kept) == len(rows) else rows.take(kept))
    return [rows for rows in result if len(rows)], remarks
