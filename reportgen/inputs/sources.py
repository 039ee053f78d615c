"""Gives each table its layout and its reader."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from reportgen.errors import InputError, quoted
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.bands import Bands, bands_of
from reportgen.inputs.extract import Reader
from reportgen.inputs.layout.columns import Columns
from reportgen.inputs.layout.count_tables import as_counted_rows
from reportgen.inputs.layout.detect import adapted, detect
from reportgen.inputs.layout.records import Field, Layout
from reportgen.inputs.layout.truth_file import join_truth
from reportgen.inputs.spelling import Spelling
from reportgen.inputs.table import Request, Table
from reportgen.options import Options, flag
from reportgen.results.records import Finding, Source


def _option_values(option: str, field: Field) -> list[str]:
    return [flag(option), field.pattern or field.columns[0].removesuffix(" (truth file)")]


def _without_idle_model(table: Table, layout: Layout, spelling: Spelling, several_files: bool) -> Layout:
    """A model column with one value adds nothing where the files name the models, or a tool made the value up."""
    own = layout.others.get("model")
    if own is None or own.why == "given" or not (several_files or own.columns[0] == ".config"):
        return layout
    view = Columns(table, spelling, {})
    is_idle = len(view.labels(own.columns[0])) == 1 == len(view.all_labels(own.columns[0]))
    return (
        replace(layout, others={key: field for key, field in layout.others.items() if key != "model"})
        if is_idle
        else layout
    )


def _numeric(table: Table, layout: Layout) -> frozenset[str]:
    """The columns that the parser can read as plain numbers, going by the sample."""
    fields = [own for option, own in layout.roles if option in ("score", "class_scores", "weight")]
    texts = {column for option, own in layout.roles if own not in fields for column in own.columns}.union(layout.shown)
    sample = (table.sample.frame.get_column(c) for own in fields for c in own.columns if c not in texts)
    return frozenset(
        s.name
        for s in sample
        if s.dtype == pl.String and s.cast(pl.Float64, strict=False).null_count() == s.null_count()
    )


@dataclass(frozen=True)
class Opened:
    table: Table
    reader: Reader
    source: Source


def _prepare(
    model: str,
    table: Table,
    truth: Table | None,
    spelling: Spelling,
    options: Options,
    several: bool,
    notes: list[Finding],
) -> Opened:
    notes += table.assumptions
    options = replace(options, **table.options)
    spelling, borrowed = adapted(spelling, table), dict[str, str]()
    if truth is not None:
        table, borrowed = join_truth(table, truth, options.id, notes)
    counted = None if truth else as_counted_rows(table, spelling, options, notes)
    table, layout = counted or (table, detect(table, spelling, options, borrowed, notes))
    layout = _without_idle_model(table, layout, spelling, several)
    roles = [(option, own) for option, own in layout.roles if not counted or own.why != "position"]
    if inferred := [(option, own) for option, own in roles if own.why != "given" and own.pattern != ""]:
        pin = [word for option, own in inferred for word in _option_values(option, own)]
        reasons = [own.why for _, own in inferred]
        notes.append(assumed("columns", pin, files=[table.name], options=shlex.join(pin), why=list(reasons)))
    if not table.has_header and not counted:
        could_be_header = table.sample.frame.row(0) == tuple(map(str, range(len(table.columns)))) and table.columns[1:]
        notes.append(assumed("no_header", files=[table.name]))
        notes += [assumed("numbered_header", risky=True, files=[table.name])] * bool(could_be_header)
    columns: dict[str, list[str]] = {}
    for option, own in roles:
        columns.setdefault(option, []).extend(borrowed.get(column, column) for column in own.columns)
    reader = Reader(table.name, model, several, layout, spelling, options.drop_missing, _numeric(table, layout))
    return Opened(table, reader, Source(table.name, table.sha256, table.reading, columns))


def _shape(reader: Reader) -> object:
    outputs = [(own.name, own.pred is None, own.scores and sorted(own.scores.names)) for own in reader.layout.outputs]
    return outputs, reader.layout.others.keys() - {"id"}


def _bands(first: Opened, streamed: bool, notes: list[Finding]) -> dict[str, Bands]:
    """From the first table, so that every model has the same bands; from its sample if it is a stream."""
    table, missing, result = first.table, first.reader.spelling.missing, {}
    for column in first.reader.layout.slices:
        chunk = table.sample if streamed else table.whole(Request((column,)))
        if bands := bands_of(chunk.frame.get_column(column), missing):
            result[column] = bands
            notes.append(assumed("bands", column=column))
    return result


def prepare(
    tables: Sequence[tuple[str, Table]], truth: Table | None, spelling: Spelling, options: Options, notes: list[Finding]
) -> list[Opened]:
    files = Counter(model for model, _ in tables)
    opened = [_prepare(model, table, truth, spelling, options, len(files) > 1, notes) for model, table in tables]
    leads: dict[str, list[Reader]] = {}
    for at, own in enumerate(opened):
        earlier = leads.setdefault(own.reader.model, [])
        if earlier and _shape(earlier[0]) != _shape(own.reader):
            raise InputError(
                f"{own.table.name} and {earlier[0].name} are folds of {quoted(own.reader.model)}, so "
                "they need the same columns."
            )
        earlier.append(own.reader)
        if files[own.reader.model] > 1:
            opened[at] = replace(own, reader=replace(own.reader, fold=str(len(earlier))))
    return opened


def final_readers(opened: Sequence[Opened], streamed: bool, notes: list[Finding]) -> list[Reader]:
    readers, bands = [own.reader for own in opened], _bands(opened[0], streamed, notes)
    pairs_by_id = all("id" in reader.layout.others for reader in readers) and (
        len({r.model for r in readers}) > 1 or "model" in readers[0].layout.others
    )
    return [replace(reader, bands=bands, reads_ids=pairs_by_id or reader.layout.ids_are_examples) for reader in readers]
