"""From detected columns to a `Dataset`: read and profile all rows, decide what they mean, and encode them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from reportgen.columns.detect import Detection
from reportgen.columns.model_columns import ModelColumns, Run
from reportgen.core.arrays import add_by_key
from reportgen.dataset.answers import valid_answers
from reportgen.dataset.bands import Bands, are_few_codes, find_bands
from reportgen.dataset.batch import Batch, Dataset, Piece, Scope
from reportgen.dataset.cells import CellRules, Part
from reportgen.dataset.classes import has_ignore_index, missing_words
from reportgen.dataset.encode import Encoder
from reportgen.dataset.periods import TIME, Periods, find_periods
from reportgen.dataset.pieces import Window, aligned, cut_into_parts, read_parts, read_windows
from reportgen.dataset.profile import Profile, check_limits, profile_of
from reportgen.dataset.remarks import Remarks
from reportgen.dataset.rows import Rows, in_one_order
from reportgen.dataset.same_examples import as_seeds, repeated_grouping
from reportgen.dataset.setup import make_encoder
from reportgen.findings import of_cells, of_columns, of_study
from reportgen.options.inputs import InputOptions
from reportgen.runners import Progress, Runner
from reportgen.words.messages import tr

_MOST_NUMBERS = 10  # So few are slices themselves.


@dataclass(frozen=True)
class _FirstPass:
    """What reading some parts gave."""

    profiles: dict[Run, Profile]
    remarks: Remarks
    rows: dict[Run, Rows]  # empty in a stream
    sizes: list[dict[Run, int]]  # by piece

    def __add__(self, other: "_FirstPass") -> "_FirstPass":
        profiles = add_by_key(self.profiles, other.profiles)
        check_limits(profiles)
        return _FirstPass(profiles, self.remarks + other.remarks, {}, self.sizes + other.sizes)


def _profile(rules: CellRules, progress: Progress | None, keep_rows: bool, parts: list[Part]) -> _FirstPass:
    runs, remarks = read_parts(parts, rules, progress)
    profiles = {run: profile_of(rows) for run, rows in runs.items()}
    check_limits(profiles)
    return _FirstPass(profiles, remarks, runs if keep_rows else {}, [{run: len(rows) for run, rows in runs.items()}])


def _first_pass(pieces: list[list[Part]], rules: CellRules, streamed: bool, runner: Runner) -> _FirstPass:
    """Read and profile every row. The models come in the order of the inputs."""
    if streamed:
        result = runner.fold("reading", partial(_profile, rules, None, False), pieces, _FirstPass.__add__)
    else:
        result = _profile(rules, runner.progress, True, pieces[0])
    inputs = {part.models[0].input_name: part.models[0].table for part in pieces[0]}
    for name, table in inputs.items():
        if not any(profile.model.input_name == name for profile in result.profiles.values()):
            raise table.error(tr("no rows are left: each has a missing cell, or a count or weight of 0."))
    ordered = sorted(result.profiles.items(), key=lambda item: list(inputs).index(item[1].model.input_name))
    return replace(result, profiles=dict(ordered))


def _encode_piece(windows: list[Window], rules: CellRules, encoder: Encoder) -> dict[Scope, Batch]:
    runs = read_windows(windows, rules)
    return {encoder.scope(run): encoder.encode(rows, is_whole=False) for run, rows in runs.items()}


def _encoded(
    first_pass: _FirstPass,
    pieces: list[list[Part]],
    rules: CellRules,
    options: InputOptions,
    streamed: bool,
    runner: Runner,
) -> Dataset:
    encoder, assumptions = make_encoder(list(first_pass.profiles.values()), rules, options, streamed)
    if streamed:
        loaders: list[Piece] = [
            partial(_encode_piece, windows, rules, encoder) for windows in aligned(pieces, first_pass.sizes)
        ]
    else:
        runs = in_one_order(first_pass.rows) if encoder.pairs_by_id else first_pass.rows
        batches = {encoder.scope(run): encoder.encode(rows, is_whole=True) for run, rows in runs.items()}
        loaders = [lambda: batches]
    return Dataset(encoder.setup, loaders, streamed, [], assumptions)


def _with_shared_features(tables: list[list[ModelColumns]]) -> list[list[ModelColumns]]:
    """Keep the features that all of an input's files have, each of the kind that it has in the first."""
    result = []
    for models in tables:
        siblings = [other[0].features for other in tables if other[0].input_name == models[0].input_name]
        columns = [
            {feature.name: feature.column for feature in features} for features in (models[0].features, *siblings)
        ]
        shared = [f._replace(column=columns[0][f.name]) for f in siblings[0] if all(f.name in each for each in columns)]
        if shared and "count" in models[0].others:
            problem = tr("{option:discover} needs a row for each example, and these rows are counts.")
            raise models[0].table.error(
                tr("{problem} Give the examples, or name the columns with {option:slice}.", problem=problem),
            )
        result.append([replace(model, features=tuple(shared)) for model in models])
    return result


def build_dataset(detections: Sequence[Detection], options: InputOptions, runner: Runner, streamed: bool) -> Dataset:
    """Read the tables' models into a `Dataset`."""
    tables, notes = [found.models for found in detections], [each for found in detections for each in found.notes]
    tables = _with_shared_features(tables) if options.keeps_features else tables
    first, bands = tables[0][0], dict[str, Bands | Periods]()
    if timed := [models[0] for models in tables if "time" in models[0].others]:
        bands[TIME] = find_periods(timed, streamed, runner)
    for name, column in first.slices.items():
        sliced = [models[0] for models in tables if name in models[0].slices]
        if all(are_few_codes(model.table, model.slices[name], _MOST_NUMBERS) for model in sliced):
            continue
        cut = find_bands(sliced, [model.slices[name] for model in sliced], streamed, runner, 4, _MOST_NUMBERS)
        if cut and not cut.is_exact:
            bands[name] = cut
            notes.append(of_cells.Banded(column=name if first.is_from_python else column))

    pieces = cut_into_parts(tables, streamed)
    rules = CellRules(options.reading.drop_missing, bands, classes=valid_answers(tables, options))
    first_pass = _first_pass(pieces, rules, streamed, runner)
    if kind := repeated_grouping(profile.traces for profile in first_pass.profiles.values()):
        del first_pass
        detections = [as_seeds(found, kind) for found in detections]
        named = next(filter(None, (found.models[0].column("seed") for found in detections)), None)
        dataset = build_dataset(detections, options, runner, streamed)
        proof = of_study.AreSeeds(column=named) if named else of_study.SeedFiles()
        return replace(dataset, notes=replace(dataset.notes, on_study=[*dataset.notes.on_study, proof]))
    if any(models[0].fold_value for models in tables):
        notes.append(of_study.FoldFiles())
    words, words_as_classes = missing_words(list(first_pass.profiles.values()), rules.classes)
    ignores = has_ignore_index(list(first_pass.profiles.values()), words, rules.classes)
    if words or ignores:  # They were read as labels. The second reading refuses them at their place, or drops rows.
        del first_pass
        rules = replace(rules, missing_labels=words, has_ignore_index=ignores)
        first_pass = _first_pass(pieces, rules, streamed, runner)
    notes += words_as_classes + first_pass.remarks.findings()

    sources = [found.source for found in detections]
    if unused := list(dict.fromkeys(column for source in sources for column in source.unused)):
        notes.append(of_columns.UnusedColumns(columns=unused))
    dataset = _encoded(first_pass, pieces, rules, options, streamed, runner)
    return replace(dataset, sources=sources, notes=replace(dataset.notes, on_inputs=notes))
