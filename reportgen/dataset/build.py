"""From detected columns to a `Dataset`: read and profile all rows, decide what they mean, and encode them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from reportgen.columns.detect import Detection
from reportgen.columns.model_columns import ModelColumns, Run
from reportgen.dataset.batch import Batch, Dataset, Piece, Scope
from reportgen.dataset.classes.answers import valid_answers
from reportgen.dataset.classes.missing import find_missing_labels
from reportgen.dataset.classes.responses import all_true_classes, check_extract, sampled_true_classes
from reportgen.dataset.design.model_files import check_files_are_folds, notes_on_fold_files
from reportgen.dataset.design.pairing import differ_in_order, in_one_order
from reportgen.dataset.design.seeds import as_seeds, note_on_seeds, repeated_grouping
from reportgen.dataset.encode import Encoder
from reportgen.dataset.first_pass import FirstPass, read_first_pass
from reportgen.dataset.partitions import Partition, partition_by_id
from reportgen.dataset.raters import with_undecided_aside
from reportgen.dataset.reading.binning import Bins, find_bins
from reportgen.dataset.reading.cells import CellRules
from reportgen.dataset.reading.features import with_shared_features
from reportgen.dataset.reading.kept_parts import Shelf, open_shelf
from reportgen.dataset.reading.parts import Part
from reportgen.dataset.reading.pieces import Window, aligned, cut_into_parts, read_windows
from reportgen.dataset.setup import make_encoder
from reportgen.findings.finding import Finding
from reportgen.findings.of_columns import UnusedColumns
from reportgen.options.inputs import InputOptions
from reportgen.options.reading import ReadingOptions
from reportgen.runners import Runner


@dataclass(frozen=True, kw_only=True)
class _Reading:
    """The last reading of all rows, with the roles and the rules that the earlier ones led to."""

    detections: Sequence[Detection]
    pieces: list[list[Part]]
    shelf: Shelf | None  # where a stream keeps its parsed parts
    rules: CellRules
    first_pass: FirstPass
    seed_notes: list[Finding]
    missing_notes: list[Finding]


def build_dataset(
    detections: Sequence[Detection],
    options: InputOptions,
    runner: Runner,
    stream_lifetime: ExitStack | None = None,
) -> Dataset:
    """Read the tables' models into a `Dataset`: in memory, or as a stream that lasts for `stream_lifetime`."""
    streamed = stream_lifetime is not None
    if options.keeps_features:
        detections = with_shared_features(detections)
    bins, bin_notes = find_bins(_tables(detections), streamed, runner)
    first_rules = _first_rules(detections, bins, options.reading)
    shelf = open_shelf(stream_lifetime) if stream_lifetime is not None and runner.is_local else None
    reading = _read_until_settled(detections, first_rules, options, streamed, runner, shelf)
    detections = reading.detections

    encoder, notes = make_encoder(reading.first_pass.runs, reading.rules, options, streamed)
    encoded = _encoded(reading, encoder, runner, stream_lifetime)

    on_inputs = [
        *(note for detection in detections for note in detection.notes),
        *bin_notes,
        *notes_on_fold_files(detections),
        *reading.missing_notes,
        *reading.first_pass.remarks.findings(),
        *_notes_on_unused_columns(detections),
    ]
    dataset = Dataset(
        setup=encoder.setup,
        pieces=encoded,
        streamed=streamed,
        sources=[detection.source for detection in detections],
        notes=replace(notes, on_inputs=on_inputs, on_study=notes.on_study + reading.seed_notes),
    )
    return with_undecided_aside(dataset)


def _first_rules(detections: Sequence[Detection], bins: Bins, options: ReadingOptions) -> CellRules:
    """Say how the cells are to be read, as far as the options and the samples tell."""
    models = [model for detection in detections for model in detection.models]
    if options.extract is not None:
        check_extract(options.extract, models)
    listed_classes = valid_answers(_tables(detections), options.classes)
    return CellRules(
        drop_missing=options.drop_missing,
        bins=bins,
        classes=listed_classes,
        true_classes=() if listed_classes else sampled_true_classes(models),
        extract=options.extract,
        allows_bare_types=options.task == "entities",
    )


def _read_until_settled(
    detections: Sequence[Detection],
    rules: CellRules,
    options: InputOptions,
    streamed: bool,
    runner: Runner,
    shelf: Shelf | None,
) -> _Reading:
    """Read and profile all rows, as often as it takes.

    Some things show only once all rows have been seen: that folds are seeds, that a response may name a rare class,
    and that a word such as NA is no class. Each has the rows read again. The earlier reading is then deleted first, so
    that they are never held twice.
    """
    pieces = cut_into_parts(_tables(detections), streamed, shelf)
    first_pass = read_first_pass(pieces, rules, streamed, runner)

    seed_notes: list[Finding] = []
    while kind := repeated_grouping([(run.model, run.group_identities) for run in first_pass.runs]):
        del first_pass
        detections = [as_seeds(detection, kind) for detection in detections]
        seed_notes.insert(0, note_on_seeds(detections))
        pieces = cut_into_parts(_tables(detections), streamed, shelf)
        first_pass = read_first_pass(pieces, rules, streamed, runner)

    check_files_are_folds(detections, first_pass.runs, options.columns)

    if not rules.classes and (true_classes := all_true_classes(first_pass.runs)) != rules.true_classes:
        del first_pass
        rules = replace(rules, true_classes=true_classes)
        first_pass = read_first_pass(pieces, rules, streamed, runner)

    missing = find_missing_labels(first_pass.runs, rules.classes, has_responses=bool(rules.true_classes))
    if missing.words or missing.has_ignore_index:
        # They were read as labels. The next reading refuses them at their place, or drops their rows.
        del first_pass
        rules = replace(rules, missing_labels=missing.words, has_ignore_index=missing.has_ignore_index)
        rules = replace(rules, true_classes=missing.removed_from(rules.true_classes))
        first_pass = read_first_pass(pieces, rules, streamed, runner)

    return _Reading(
        detections=detections,
        pieces=pieces,
        shelf=shelf,
        rules=rules,
        first_pass=first_pass,
        seed_notes=seed_notes,
        missing_notes=missing.notes,
    )


def _encoded(reading: _Reading, encoder: Encoder, runner: Runner, stream_lifetime: ExitStack | None) -> list[Piece]:
    """Make the pieces of the data set. A stream is regrouped by id where the rows of one id must meet in a piece."""
    if stream_lifetime is None:
        return _in_memory(reading.first_pass, encoder)
    design = encoder.design
    if design.samples or (design.pairs_by_id and differ_in_order(reading.first_pass.runs)):
        if reading.shelf:
            reading.shelf.clear()  # The partitions take its place, and cannot do without the disk.
        partitions = partition_by_id(reading.pieces, reading.rules, stream_lifetime, runner.progress)
        return [partial(_load_partition, partition, encoder) for partition in partitions]
    return _stream(reading.pieces, reading.first_pass, reading.rules, encoder)


def _tables(detections: Sequence[Detection]) -> list[list[ModelColumns]]:
    """List each table's models."""
    return [detection.models for detection in detections]


def _notes_on_unused_columns(detections: Sequence[Detection]) -> list[Finding]:
    """Name the columns that have no role, those of all tables in one note."""
    unused = dict.fromkeys(column for detection in detections for column in detection.source.unused)
    return [UnusedColumns(columns=list(unused))] if unused else []


def _in_memory(first_pass: FirstPass, encoder: Encoder) -> list[Piece]:
    """Encode the rows that the first pass kept, as one piece."""
    runs = first_pass.rows
    if encoder.design.pairs_by_id:
        runs = in_one_order(runs)
    batches = {encoder.scope(run): encoder.encode(rows, is_whole=True) for run, rows in runs.items()}
    return [lambda: batches]


def _stream(pieces: list[list[Part]], first_pass: FirstPass, rules: CellRules, encoder: Encoder) -> list[Piece]:
    """Make pieces that read and encode their rows whenever they are loaded."""
    loaders: list[Piece] = []
    positions = Counter[Run]()
    for windows, sizes in aligned(pieces, first_pass.piece_sizes):
        loaders.append(partial(_load_piece, windows, dict(positions), rules, encoder))
        positions.update(sizes)
    return loaders


def _load_piece(
    windows: list[Window], positions: Mapping[Run, int], rules: CellRules, encoder: Encoder
) -> dict[Scope, Batch]:
    """Read and encode a piece. `positions` counts each run's rows in the pieces before it."""
    batches = {}
    for run, rows in read_windows(windows, rules).items():
        batches[encoder.scope(run)] = encoder.encode(rows, is_whole=False, position=positions.get(run, 0))
    return batches


def _load_partition(partition: Partition, encoder: Encoder) -> dict[Scope, Batch]:
    runs = in_one_order(partition.read())
    return {encoder.scope(run): encoder.encode(rows, is_whole=False) for run, rows in runs.items()}
