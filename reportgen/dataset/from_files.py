"""The command line's inputs become a `Dataset`."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from reportgen.columns.detect import Company, Detection, detect
from reportgen.columns.labels import given_spelling
from reportgen.columns.sample import Sample
from reportgen.dataset.batch import Dataset
from reportgen.dataset.build import build_dataset
from reportgen.dataset.memory import should_stream
from reportgen.errors import InputError
from reportgen.findings import of_files
from reportgen.options.inputs import InputOptions
from reportgen.read.limits import MOST_GROUPS, MOST_MODELS
from reportgen.read.open import STDIN, open_table
from reportgen.read.table import Table
from reportgen.results.records import Source
from reportgen.runners import Runner
from reportgen.words.messages import listed, quoted, tr

_SEED_IN_NAME = re.compile(r"seed[-_= ]?(\d+)", re.IGNORECASE)


def _names_of_paths(locations: Sequence[str]) -> dict[str, str]:
    """Name files by their stems; where those are equal, by the first folder upwards that differs."""
    levels = {}
    for location in locations:
        path = Path(location).resolve() if location.endswith(".") else Path(location).absolute()
        stem = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
        levels[location] = [stem, *(parent.name for parent in path.parents), path.name]
    names = {}
    for location, parts in levels.items():
        rivals = [other for key, other in levels.items() if key != location and other[0] == parts[0]]
        distinct = (part for at, part in enumerate(parts) if all(other[at : at + 1] != [part] for other in rivals))
        names[location] = "stdin" if location == STDIN else next(filter(None, distinct), location)
    if len(set(names.values())) < len(names):
        return {location: f"{parts[1]}/{parts[0]}" for location, parts in levels.items()}
    return names


def _name_inputs(inputs: Sequence[str]) -> list[tuple[str, str]]:
    """Return each input's model and location. An input is a path, or MODEL=path."""
    given: list[tuple[str | None, str]] = []
    for text in inputs:
        name, _, location = text.partition("=")
        given.append((name, location) if name and location and not os.path.lexists(text) else (None, text))
    if twice := [location for (_, location), times in Counter(given).items() if times > 1]:
        raise InputError(
            tr("{twice} is given twice. Give each file once, or name them: a=FILE b=FILE.", twice=twice[0]),
        )
    if sum(location == STDIN for _, location in given) > 1:
        raise InputError(tr("stdin can be read only once. Save it to a file first."))
    names = _names_of_paths([location for name, location in given if name is None])
    if clash := {name for name, _ in given if name} & set(names.values()):
        raise InputError(
            tr("Two inputs would be called {clash}. Name each, as in old=FILE new=FILE.", clash=listed(clash)),
        )
    named = [((name or names[location]).encode(errors="replace").decode(), location) for name, location in given]
    files = Counter(name for name, _ in named)
    if len(files) > MOST_MODELS or max(files.values()) > MOST_GROUPS:
        limit = tr(
            "The limit is {most_models} models, and {most_groups:,} folds of each.",
            most_models=MOST_MODELS,
            most_groups=MOST_GROUPS,
        )
        raise InputError(tr("{limit} Parts of one table go in a folder.", limit=limit))
    return named


def _shape(found: Detection) -> object:
    outputs = [(m.column_name, m.pred is None, m.scores and sorted(m.score_classes)) for m in found.models]
    return outputs, found.models[0].others.keys() - {"id"}


def _place_in_study(found: Detection) -> tuple[frozenset[str], ...]:
    """Give the data set, the seed and the split of a table, where it has just one."""
    model = found.models[0]
    columns = filter(None, map(model.column, ("dataset", "seed", "split")))
    return tuple(values for values in map(Sample(model.table, model.spelling).labels, columns) if len(values) == 1)


def _number_siblings(files: list[Detection]) -> Iterator[Detection]:
    """Make folds of one model's files, unless their columns tell them apart or their names say that they are seeds."""
    first = files[0].models[0]
    if odd := next((found for found in files if _shape(found) != _shape(files[0])), None):
        both = tr("{odd} and {files}", odd=odd.source.name, files=files[0].source.name)
        raise InputError(
            tr(
                "{both} are parts of {input_name}, so they need the same columns.",
                both=both,
                input_name=quoted(first.input_name),
            ),
        )
    if len(files) == 1 or len(set(places := list(map(_place_in_study, files)))) == len(files):
        yield from files
        return
    seeds = [match[1] if (match := _SEED_IN_NAME.search(found.source.name)) else None for found in files]
    are_seeds = all(seeds) and len(set(zip(places, seeds, strict=True))) == len(files) and "seed" not in first.others
    for at, found in enumerate(files):
        seed, fold = (seeds[at], None) if are_seeds else (None, str(places[: at + 1].count(places[at])))
        yield found._replace(models=[replace(model, seed_value=seed, fold_value=fold) for model in found.models])


def _number_files(detections: list[Detection]) -> Iterator[Detection]:
    for name in dict.fromkeys(found.models[0].input_name for found in detections):
        yield from _number_siblings([found for found in detections if found.models[0].input_name == name])


def from_table(table: Table, options: InputOptions, runner: Runner) -> Dataset:
    """Detect and read a table that is in memory."""
    with ExitStack() as cleanup:
        truth = (
            open_table(options.columns.truth_file, replace(options.file, sheet=None), cleanup)
            if options.columns.truth_file
            else None
        )
        found = detect("model", table, truth, given_spelling(options), options, Company(False, False))
        return build_dataset([found], options, runner, streamed=False)


@contextmanager
def from_files(inputs: Sequence[str], options: InputOptions, runner: Runner) -> Iterator[Dataset]:
    """Open, detect and read the inputs. A stream reads temporary copies, so it lasts only inside the `with`."""
    must_stream = options.scale.stream or options.scale.scheduler is not None
    if options.columns.truth_file and must_stream:
        raise InputError(
            tr(
                "{option:truth_file} needs whole tables, so it cannot be streamed. Join the files first, or leave "
                "out {option:stream}.",
            ),
        )
    runner.progress("opening", 0, 0)
    with ExitStack() as cleanup:
        tables = [(name, open_table(location, options.file, cleanup)) for name, location in _name_inputs(inputs)]
        truth = (
            open_table(options.columns.truth_file, replace(options.file, sheet=None), cleanup)
            if options.columns.truth_file
            else None
        )
        spelling, files = given_spelling(options), Counter(name for name, _ in tables)
        detections = [
            detect(name, table, truth, spelling, options, Company(len(files) > 1, files[name] > 1))
            for name, table in tables
        ]
        streamed = must_stream or should_stream([found.models for found in detections])
        dataset = build_dataset(list(_number_files(detections)), options, runner, streamed)
        if truth:
            source = Source(truth.name, truth.sha256, truth.details)
            dataset = replace(
                dataset,
                sources=[*dataset.sources, source],
                notes=replace(dataset.notes, on_truth_file=list(truth.notes)),
            )
        if streamed and not must_stream:
            dataset = replace(
                dataset, notes=replace(dataset.notes, on_study=[*dataset.notes.on_study, of_files.Streamed()])
            )
        yield dataset
