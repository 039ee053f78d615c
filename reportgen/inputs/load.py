"""The way in: tables become a `Dataset`, in memory or as a stream."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from reportgen.batch import Batch, Dataset, Piece
from reportgen.errors import InputError
from reportgen.inputs.assumptions import assumed, merged
from reportgen.inputs.classes import Entrant, missing_words
from reportgen.inputs.containers.opening import open_table
from reportgen.inputs.containers.scratch import Scratch
from reportgen.inputs.encode import encode
from reportgen.inputs.extract import Reader, extract
from reportgen.inputs.layout.records import Field
from reportgen.inputs.locations import locate_inputs
from reportgen.inputs.memory import should_stream
from reportgen.inputs.names_file import read_names
from reportgen.inputs.rows import Rows, concatenated, in_one_order
from reportgen.inputs.settle import Codebook, settle
from reportgen.inputs.sources import Opened, final_readers, prepare
from reportgen.inputs.spelling import Spelling, canonical
from reportgen.inputs.survey import Survey, Wants, check_limits, facts_of, merge_surveys
from reportgen.inputs.table import Segment, Table
from reportgen.options import Options
from reportgen.results.records import Finding, Source, warning
from reportgen.runners import Runner

_Read = tuple[int, Reader, Segment]  # a table's index, how it is read, and a part of it


@dataclass(frozen=True)
class Loaded:
    dataset: Dataset
    assumptions: list[Finding]
    sources: list[Source]


@dataclass(frozen=True)
class _Extracted:
    models: dict[str, Rows]
    origins: dict[str, tuple[int, Reader]]
    dropped: Counter[str]


def _extract_all(reads: Sequence[_Read], progress: Callable[[int], None] = lambda done: None) -> _Extracted:
    parts: dict[str, list[Rows]] = {}
    origins, dropped = dict[str, tuple[int, Reader]](), Counter[str]()
    pool = ThreadPoolExecutor(3)
    try:
        for done, (models, gaps) in enumerate(pool.map(lambda read: extract(*read[1:]), reads)):
            progress(done)
            index, reader, _ = reads[done]
            dropped[reader.name] += gaps
            for name, rows in models.items():
                parts.setdefault(name, []).append(rows)
                origins.setdefault(name, (index, reader))
    finally:
        pool.shutdown(cancel_futures=True)
    return _Extracted({name: concatenated(parts.pop(name)) for name in list(parts)}, origins, +dropped)


def _score_field(reader: Reader, model: str) -> Field | None:
    outputs = reader.layout.outputs
    fitting = [own for own in outputs if own.name is None or model == own.name or model.endswith(f"/{own.name}")]
    return max(fitting or outputs, key=lambda own: len(own.name or "")).scores


def _survey(extracted: _Extracted) -> Survey:
    facts = {}
    for name, rows in extracted.models.items():
        index, reader = extracted.origins[name]
        scores, layout = _score_field(reader, name), reader.layout
        is_renamed = scores is not None and scores.is_vector and bool(reader.spelling.renames)
        is_unsure = scores is not None and (is_renamed or not (scores.names and scores.by_name))
        numbers_rows = layout.ids_are_examples and layout.others["id"].why != "given"
        facts[name] = facts_of(rows, index, Wants(is_unsure, layout.ids_are_examples, numbers_rows))
    check_limits(facts)
    return Survey(facts, extracted.dropped)


def _survey_piece(reads: Sequence[_Read]) -> Survey:
    return _survey(_extract_all(reads))


def _encode_piece(reads: Sequence[_Read], book: Codebook) -> dict[str, Batch]:
    return {name: encode(name, rows, book, whole=False) for name, rows in _extract_all(reads).models.items()}


def _stream_pieces(opened: Sequence[Opened], readers: Sequence[Reader]) -> list[list[_Read]]:
    """Each piece holds the same stretch of every model's files, so that their rows can be paired."""
    rows = min(own.table.chunk_rows for own in opened)
    lanes: dict[str, list[_Read]] = {}
    for index, (own, reader) in enumerate(zip(opened, readers, strict=True)):
        lanes.setdefault(reader.model, []).extend((index, reader, part) for part in own.table.parts(rows))
    return [[read for read in reads if read] for reads in zip_longest(*lanes.values())]


def _entrants(survey: Survey, readers: Sequence[Reader], from_python: bool) -> list[Entrant]:
    present = {readers[facts.origin].model for facts in survey.models.values()}
    for reader in (reader for reader in readers if reader.model not in present):
        raise InputError(f"{reader.name}: no rows are left: each has a missing cell, or a count or weight of 0.")
    entrants = [
        Entrant(name, reader.name, reader.layout.truth.columns[0], facts, _score_field(reader, name), from_python)
        for name, facts in survey.models.items()
        for reader in [readers[facts.origin]]
    ]
    return sorted(entrants, key=lambda entrant: entrant.facts.origin)


def _load(opened: list[Opened], options: Options, runner: Runner, notes: list[Finding], from_python: bool) -> Dataset:
    streamed = options.stream or options.scheduler is not None
    if not streamed and should_stream(opened):
        streamed = True
        notes.append(assumed("streamed", ["--stream"]))
    readers = final_readers(opened, streamed, notes)
    extracted = None

    def look(readers: Sequence[Reader]) -> Survey:
        nonlocal extracted
        if streamed:
            return runner.fold("Reading", _survey_piece, _stream_pieces(opened, readers), merge_surveys)
        reads = [(at, readers[at], part) for at, own in enumerate(opened) for part in own.table.memory_parts()]
        extracted = None  # Frees the first reading before a second.
        extracted = _extract_all(reads, lambda done: runner.progress("Reading", done, len(reads)))
        return _survey(extracted)

    survey = look(readers)
    named = readers[0].spelling.renames.values()
    if words := missing_words(_entrants(survey, readers, from_python), named, notes):
        readers = [replace(reader, missing_labels=words) for reader in readers]
        survey = look(readers)
    notes += [warning("rows_dropped", files=[name], count=count) for name, count in survey.dropped.items()]
    book = settle(_entrants(survey, readers, from_python), readers, options, notes)
    if extracted is None:
        pieces: list[Piece] = [partial(_encode_piece, reads, book) for reads in _stream_pieces(opened, readers)]
        return Dataset(book.setup, pieces, streamed=True)
    models = in_one_order(extracted.models) if book.pairs_by_id else extracted.models
    batches: Mapping[str, Batch] = {name: encode(name, rows, book, whole=True) for name, rows in models.items()}
    return Dataset(book.setup, [lambda: batches])


def load_tables(
    tables: Sequence[tuple[str, Table]], options: Options, runner: Runner, scratch: Scratch, from_python: bool = False
) -> Loaded:
    renames = read_names(options.names, scratch) if options.names else {}
    spelling = Spelling(renames, frozenset(map(canonical, options.missing)))
    truth = open_table(options.truth_file, replace(options, sheet=None), scratch) if options.truth_file else None
    notes = list(truth.assumptions) if truth else []
    opened = prepare(tables, truth, spelling, options, notes)
    dataset = _load(opened, options, runner, notes, from_python)
    sources = [own.source for own in opened] + ([Source(truth.name, truth.sha256, truth.reading)] if truth else [])
    return Loaded(dataset, merged(notes), sources)


@contextmanager
def load_files(inputs: Sequence[str], options: Options, runner: Runner) -> Iterator[Loaded]:
    """A stream reads temporary copies, so the data is there only inside the `with`."""
    if options.truth_file and (options.stream or options.scheduler):
        raise InputError(
            "--truth-file needs whole tables, so it cannot be streamed. Join the files first, or leave out --stream."
        )
    runner.progress("Opening", 0, 0)
    with closing(Scratch()) as scratch:
        tables = [(own.model, open_table(own.location, options, scratch)) for own in locate_inputs(inputs)]
        yield load_tables(tables, options, runner, scratch)
