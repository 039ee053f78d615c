"""From detected columns to a `Dataset`: read and profile all rows, decide what they mean, and encode them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

import polars as pl
from msgspec import structs

from reportgen.columns.detect import Detection
from reportgen.columns.model_columns import ModelColumns, roles_of
from reportgen.core.arrays import add_by_key
from reportgen.dataset.bands import find_bands
from reportgen.dataset.batch import Batch, Dataset, Piece
from reportgen.dataset.cells import CellRules, Part, read_part
from reportgen.dataset.classes import missing_words
from reportgen.dataset.encode import Encoder
from reportgen.dataset.profile import Profile, check_limits, profile_of
from reportgen.dataset.rows import Rows, concatenate, in_one_order
from reportgen.dataset.setup import make_encoder
from reportgen.options import Options
from reportgen.read.table import Request
from reportgen.results.records import Finding, assumed, warning
from reportgen.runners import Progress, Runner


@dataclass(frozen=True)
class _FirstPass:
    """What reading some parts gave."""

    profiles: dict[str, Profile]
    dropped: Counter[str]  # by table
    rows: dict[str, Rows]  # empty in a stream

    def __add__(self, other: "_FirstPass") -> "_FirstPass":
        profiles = add_by_key(self.profiles, other.profiles)
        check_limits(profiles)
        return _FirstPass(profiles, self.dropped + other.dropped, {})


def _request(models: list[ModelColumns]) -> Request:
    """List the columns to read. Scores and weights are parsed straight as numbers, if the sample allows."""
    roles, sample = roles_of(models), models[0].table.sample.frame
    columns = tuple(dict.fromkeys(column for _, field in roles for column in field.columns))
    texts = {c for role, field in roles if role not in ("score", "class_scores", "weight") for c in field.columns}
    filled = (sample.get_column(column).drop_nulls() for column in columns if column not in texts)
    numeric = [s.name for s in filled if s.dtype == pl.String and not s.cast(pl.Float64, strict=False).has_nulls()]
    outputs = [field for role, field in roles if role in ("truth", "pred", "score", "class_scores")]
    keep_blank = all(field.kind == "set" for field in outputs) and not models[0].one_hot
    return Request(columns, frozenset(numeric), keep_blank)


def _pieces(tables: Sequence[list[ModelColumns]], streamed: bool) -> list[list[Part]]:
    """Cut the tables into parts. In a stream, a piece holds the same stretch of every input, so that rows pair up."""
    pairs_by_id = all("id" in models[0].others for models in tables) and (
        tables[0][0].has_rival_inputs or "model" in tables[0][0].others
    )
    rows = min(models[0].table.chunk_rows for models in tables) if streamed else None
    by_input = defaultdict[str, list[Part]](list)
    for models in tables:
        first = models[0]
        others = {role: f for role, f in first.others.items() if role != "id" or pairs_by_id or first.ids_are_examples}
        models = [replace(model, others=others) for model in models]
        request = _request(models)
        # Parts travel to workers, which need no index of the whole table.
        models = [replace(model, table=replace(first.table, segments=())) for model in models]
        by_input[first.input_name] += [Part(models, segment, request) for segment in first.table.parts(rows)]
    if streamed:
        return [list(filter(None, parts)) for parts in zip_longest(*by_input.values())]
    return [[part for parts in by_input.values() for part in parts]]


def _read(
    parts: list[Part], rules: CellRules, progress: Progress | None = None
) -> tuple[dict[str, Rows], Counter[str]]:
    """Return each model's rows, and how many rows of each table were dropped."""
    by_model, dropped, context = defaultdict(list), Counter[str](), copy_context()
    with ThreadPoolExecutor(3) as pool:
        # The context says how messages spell options, and threads do not inherit it.
        results = pool.map(lambda part: context.copy().run(read_part, part, rules), parts)
        for done, (models, gaps) in enumerate(results):
            if progress:
                progress("Reading", done, len(parts))
            dropped[parts[done].models[0].table.name] += gaps
            for rows in models:
                by_model[rows.model.name].append(rows)
    return {name: concatenate(by_model.pop(name)) for name in list(by_model)}, +dropped


def _profile(rules: CellRules, progress: Progress | None, keep_rows: bool, parts: list[Part]) -> _FirstPass:
    models, dropped = _read(parts, rules, progress)
    profiles = {name: profile_of(rows) for name, rows in models.items()}
    check_limits(profiles)
    return _FirstPass(profiles, dropped, models if keep_rows else {})


def _first_pass(pieces: list[list[Part]], rules: CellRules, streamed: bool, runner: Runner) -> _FirstPass:
    """Read and profile every row. The models come in the order of the inputs."""
    if streamed:
        result = runner.fold("Reading", partial(_profile, rules, None, False), pieces, _FirstPass.__add__)
    else:
        result = _profile(rules, runner.progress, True, pieces[0])
    inputs = {part.models[0].input_name: part.models[0].table for part in pieces[0]}
    for name, table in inputs.items():
        if not any(profile.model.input_name == name for profile in result.profiles.values()):
            raise table.error("no rows are left: each has a missing cell, or a count or weight of 0.")
    ordered = sorted(result.profiles.items(), key=lambda item: list(inputs).index(item[1].model.input_name))
    return replace(result, profiles=dict(ordered))


def _encode_piece(parts: list[Part], rules: CellRules, encoder: Encoder) -> dict[str, Batch]:
    return {name: encoder.encode(rows, is_whole=False) for name, rows in _read(parts, rules)[0].items()}


def _merge_notes(notes: Iterable[Finding]) -> list[Finding]:
    """Make one note of an assumption that several files or models share."""
    merged: dict[str, Finding] = {}
    for note in notes:
        subjects = {key: names for key in ("files", "models") if isinstance(names := note.args.get(key), list)}
        likeness = repr([note.code, [item for item in note.args.items() if item[0] not in subjects]])
        earlier = merged.setdefault(likeness, note).args
        joined = {key: list(dict.fromkeys([*earlier[key], *names])) for key, names in subjects.items()}  # type: ignore[misc]
        merged[likeness] = structs.replace(note, args=earlier | joined)
    return list(merged.values())


def build_dataset(detections: Sequence[Detection], options: Options, runner: Runner, streamed: bool) -> Dataset:
    """Read the tables' models into a `Dataset`."""
    tables, notes = [found.models for found in detections], [note for found in detections for note in found.notes]
    first, bands = tables[0][0], {}
    for name, column in first.slices.items():
        sliced = [models[0] for models in tables if name in models[0].slices]
        if cut := find_bands(sliced, name, streamed, runner):
            bands[name] = cut
            notes.append(assumed("bands", column=name if first.is_from_python else column))

    pieces, rules = _pieces(tables, streamed), CellRules(options.drop_missing, bands)
    first_pass = _first_pass(pieces, rules, streamed, runner)
    words, words_as_classes = missing_words(list(first_pass.profiles.values()))
    if words:  # They were read as labels. The second reading refuses them at their place, or drops their rows.
        del first_pass
        rules = replace(rules, missing_labels=words)
        first_pass = _first_pass(pieces, rules, streamed, runner)
    notes += words_as_classes
    notes += [warning("rows_dropped", files=[name], count=count) for name, count in first_pass.dropped.items()]

    encoder, assumptions = make_encoder(list(first_pass.profiles.values()), bands, options)
    if streamed:
        loaders: list[Piece] = [partial(_encode_piece, parts, rules, encoder) for parts in pieces]
    else:
        models = in_one_order(first_pass.rows) if encoder.pairs_by_id else first_pass.rows
        batches = {name: encoder.encode(rows, is_whole=True) for name, rows in models.items()}
        loaders = [lambda: batches]
    sources = [found.source for found in detections]
    return Dataset(encoder.setup, loaders, streamed, sources, _merge_notes(notes + assumptions))
