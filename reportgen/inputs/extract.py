"""Reads a part of a table into each model's `Rows`. Every cell is checked here, where its place is known."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from reportgen.batch import Array
from reportgen.errors import InputError, quoted
from reportgen.inputs import cells, numeric_cells
from reportgen.inputs.bands import BLANK, Bands
from reportgen.inputs.cells import Labels, Lines
from reportgen.inputs.layout.records import Field, Layout
from reportgen.inputs.limits import LARGEST_AMOUNT, LEAST_WEIGHT, LONGEST_NAME, MOST_CLASSES, MOST_GROUPS, MOST_MODELS
from reportgen.inputs.rows import REPEAT_MARK, GroupKey, Rows
from reportgen.inputs.spelling import Spelling
from reportgen.inputs.table import Chunk, Request, Segment

_FLAG_VALUES = {"0": 0.0, "False": 0.0, "1": 1.0, "True": 1.0, None: np.nan}


@dataclass(frozen=True)
class Reader:
    """How one table is read."""

    name: str  # of the table
    model: str  # what the file's name calls the model
    prefixed: bool  # whether models inside the table carry that name too
    layout: Layout
    spelling: Spelling
    drop_missing: bool
    numeric: frozenset[str] = frozenset()
    bands: Mapping[str, Bands] = field(default_factory=dict)
    fold: str | None = None  # where a model is given a file for each fold
    reads_ids: bool = True
    missing_labels: frozenset[str] = frozenset()  # words such as NA, once known to be no classes

    def model_name(self, *parts: str | None) -> str:
        named = [part for part in parts if part is not None]
        return "/".join(dict.fromkeys([self.model] * (self.prefixed or not named) + named))

    @property
    def request(self) -> Request:
        roles = [own for option, own in self.layout.roles if option != "id" or self.reads_ids]
        columns = dict.fromkeys([*(column for own in roles for column in own.columns), *self.layout.shown])
        fields = [own for option, own in self.layout.roles if option in ("truth", "pred", "score", "class_scores")]
        return Request(
            tuple(columns), self.numeric, all(own.form == "set" for own in fields) and not self.layout.one_hot
        )


class _Cells:
    """Reads the columns of one chunk, and keeps track of the rows that have a gap."""

    def __init__(self, reader: Reader, chunk: Chunk) -> None:
        self._reader, self._chunk = reader, chunk
        self._missing = reader.spelling.missing
        self.gaps: Array | None = None

    def _note_gaps(self, is_missing: Array | None, column: str) -> None:
        if is_missing is None or not is_missing.any():
            return
        if not self._reader.drop_missing:
            row = int(is_missing.argmax())
            cell = self._chunk.frame.get_column(column)[row]
            held = "" if cell is None or isinstance(cell, pl.Series) or not str(cell).strip() else f" ({quoted(cell)})"
            problem = f"the value is missing{held}. Fill it in, or leave such rows out with --drop-missing."
            is_merged = "sheet" in self._chunk.place(row) and bool(is_missing.mean() > 0.4)
            raise self._chunk.fault(row, column, problem + " If cells are merged, unmerge and fill them." * is_merged)
        self.gaps = is_missing if self.gaps is None else self.gaps | is_missing

    def labels(self, column: str, spelling: Spelling, most: int, what: str) -> Labels:
        found = cells.labels(self._chunk.frame.get_column(column), spelling, 2 * most)
        if found is None:
            raise InputError(
                f"{self._reader.name}: column {quoted(column)} has more than {most:,} different values, which is the "
                f"limit for {what}. It looks like a column of ids or measurements: is it the right one?"
            )
        for at in (at for at, name in enumerate(found.names) if len(name or "") > LONGEST_NAME):
            raise self._chunk.fault(
                np.argmax(found.codes == at), column, f"a name has at most {LONGEST_NAME:,} characters."
            )
        self._note_gaps(found.missing(), column)
        return found

    def group(self, column: str, most: int = MOST_GROUPS, what: str = "groups") -> Labels:
        return self.labels(column, Spelling(missing=self._missing), most, what)

    def slice(self, column: str) -> Labels:
        """A gap in a slice column is a slice of its own."""
        if bands := self._reader.bands.get(column):
            return bands.labels(numeric_cells.numbers(self._chunk, column, self._missing))
        return self.labels(column, Spelling(dict.fromkeys(["", *self._missing], BLANK)), MOST_GROUPS, "slices")

    def _lines(self, own: Field) -> Array:
        if len(own.columns) == 1 and (own.is_vector or own.form == "scores"):
            values = numeric_cells.vectors(self._chunk, own.columns[0], len(own.names), self._missing)
            self._note_gaps(np.isnan(values.sum(axis=0)), own.columns[0])
            return values
        lines = [self._flag(column) if own.form == "flags" else self.number(column) for column in own.columns]
        return lines[0][None] if len(lines) == 1 else np.stack(lines)

    def _flag(self, column: str) -> Array:
        found = self.labels(
            column, Spelling(missing=self._missing | self._reader.missing_labels), MOST_CLASSES, "classes"
        )
        return np.array([_FLAG_VALUES.get(name, 2) for name in found.names], np.float16)[found.codes]

    def number(self, column: str, whole: bool = False) -> Array:
        values = numeric_cells.numbers(self._chunk, column, self._missing, whole)
        self._note_gaps(np.isnan(values), column)
        return values

    def scores(self, own: Field) -> Lines:
        return Lines(self._lines(own), own.names or ("",))

    def _sets(self, own: Field, spelling: Spelling) -> Lines:
        if own.form == "set":
            return cells.sets(self._chunk, own.columns[0], own.separator, spelling)
        values = self._lines(own)
        for line, row in np.argwhere((values != 0) & (values != 1) & ~np.isnan(values))[:1]:
            raise self._chunk.fault(row, own.columns[line % len(own.columns)], "expected 0 or 1, as in the other rows.")
        return Lines(values == 1, own.names)

    def classes(self, own: Field) -> Labels | Lines:
        spelling = replace(self._reader.spelling, missing=self._missing | self._reader.missing_labels)
        column = own.columns[0]
        if own.form == "label":
            found = self.labels(column, spelling, MOST_CLASSES, "classes")
            self._check_for_second_header(found, column)
            return found
        sets = self._sets(own, spelling)
        if not self._reader.layout.one_hot:
            return sets
        is_odd = sets.values.sum(axis=0) != 1
        for row in np.flatnonzero(is_odd if self.gaps is None else is_odd & ~self.gaps)[:1]:
            raise self._chunk.fault(
                row, column, "this row has no label or several. If that is meant, give --task multilabel."
            )
        return Labels(sets.values.argmax(axis=0), sets.names)

    def _check_for_second_header(self, found: Labels, column: str) -> None:
        """In files that were joined end to end, it would pass for an example of a class of its own."""
        rows = np.flatnonzero(found.codes == found.names.index(column)).tolist() if column in found.names else []
        if rows and all(str(cell).strip() == name for name, cell in self._chunk.frame.row(rows[0], named=True).items()):
            problem = "the header comes again here. Delete the line, or give the files as a folder."
            raise self._chunk.fault(rows[0], column, problem)

    def amount(self, column: str, is_count: bool) -> Array:
        values = self.number(column, whole=is_count)
        is_odd = (values > np.floor(values)) if is_count else (values > 0) & (values < LEAST_WEIGHT)
        for row in np.flatnonzero((values < 0) | (values > LARGEST_AMOUNT) | is_odd)[:1]:
            rule = (
                "a count is a whole number, not negative; for shares use --weight"
                if is_count
                else "a weight is not negative"
            )
            raise self._chunk.fault(
                row, column, f"{values[row]:g} cannot be used: {rule} (and from 1e-30 to 1e15, or 0)."
            )
        return values

    def hashes(self, column: str, required: bool) -> Array:
        keys = cells.keys(self._chunk.frame.get_column(column))
        if required:
            self._note_gaps((keys.is_null() | keys.is_in(list(self._missing))).fill_null(True).to_numpy(), column)
        return keys.hash().to_numpy()


def _within(outer: Labels, inner: Labels) -> Labels:
    pairs, codes = np.unique(outer.codes.astype(np.int64) * len(inner.names) + inner.codes, return_inverse=True)
    places = (divmod(pair, len(inner.names)) for pair in pairs.tolist())
    return Labels(codes, [f"{outer.names[a]}{REPEAT_MARK}{inner.names[b]}" for a, b in places])


def _groups(reader: Reader, read: _Cells, size: int) -> dict[GroupKey, Labels]:
    layout, groups = reader.layout, {}
    levels = [Labels(np.zeros(size, np.uint8), [reader.fold])] if reader.fold else []
    levels += [read.group(column) for option in ("repeat", "fold") if (column := layout.column(option))]
    while len(levels) > 1:
        levels[:2] = [_within(*levels[:2])]
    if levels:
        groups[GroupKey("fold")] = levels[0]
    if column := layout.column("dataset"):
        groups[GroupKey("dataset")] = read.group(column)
    return groups | {GroupKey("slice", column): read.slice(column) for column in layout.slices}


def _shares(owners: Labels, kept: Array | None) -> dict[str | None, Array | None]:
    """Each model's rows of a long table, with the models in the order of their first rows."""
    shares: dict[str | None, Array | None] = {}
    for owner in (owners.names[code] for code in pl.Series(owners.codes).unique(maintain_order=True)):
        if owner is not None:
            is_own = np.array([name == owner for name in owners.names])[owners.codes]
            shares[owner] = is_own if kept is None else is_own & kept
    return shares


def extract(reader: Reader, part: Segment) -> tuple[dict[str, Rows], int]:
    """Each model's rows, and how many rows were dropped for a missing cell."""
    layout, chunk = reader.layout, part.read(reader.request)
    if not chunk.frame.height:
        return {}, 0
    read = _Cells(reader, chunk)
    truth = read.classes(layout.truth)
    outputs = [
        (o.name, read.classes(o.pred) if o.pred else None, read.scores(o.scores) if o.scores else None)
        for o in layout.outputs
    ]
    count, weight = (
        read.amount(c, option == "count") if (c := layout.column(option)) else None for option in ("count", "weight")
    )
    cluster = read.hashes(column, True) if (column := layout.column("cluster")) else None
    identity = (
        read.hashes(column, layout.ids_are_examples) if reader.reads_ids and (column := layout.column("id")) else None
    )
    shown = (
        pl.DataFrame({str(at): chunk.frame.get_column(c) for at, c in enumerate(layout.shown)})
        if layout.shown
        else None
    )
    groups = _groups(reader, read, chunk.frame.height)
    owners = read.group(column, MOST_MODELS, "models") if (column := layout.column("model")) else None

    # A row that weighs nothing is deleted, so that it adds no class and no point to a curve.
    masks = [~read.gaps] if read.gaps is not None else []
    masks += [amount > 0 for amount in (count, weight) if amount is not None]
    kept = np.logical_and.reduce(masks) if masks else None
    shares = {None: kept} if owners is None else _shares(owners, kept)
    models = {}
    for owner, share in shares.items():
        for name, pred, scores in outputs if share is None or share.any() else ():
            rows = Rows(truth, pred, scores, count, weight, cluster, identity, shown, groups)
            models[reader.model_name(owner, name)] = (
                rows if share is None or share.all() else rows.take(np.flatnonzero(share))
            )
    return models, 0 if read.gaps is None else int(np.count_nonzero(read.gaps))
