"""A model that is given several files: they are its folds, unless something shows that they are not."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reportgen.columns.detect import Detection
from reportgen.columns.sample import ColumnSample
from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.findings.of_study import FoldFiles
from reportgen.words.messages import message, quoted

_SEED_IN_NAME = re.compile(r"seed[-_= ]?(\d+)", re.IGNORECASE)

_Place = tuple[frozenset[str], ...]  # a file's data set, seed and split, as far as it has just one of each


def number_model_files(detections: Sequence[Detection]) -> list[Detection]:
    """Bring each input's files together, and give each its fold or its seed where it needs one."""
    by_input = defaultdict(list)
    for detection in detections:
        by_input[detection.models[0].input_name].append(detection)
    return [file for files in by_input.values() for file in _number_files(files)]


def notes_on_fold_files(detections: Sequence[Detection]) -> list[Finding]:
    """Note that files were taken as folds, if any were."""
    has_fold_files = any(detection.models[0].fold_value for detection in detections)
    return [FoldFiles()] if has_fold_files else []


def _number_files(files: list[Detection]) -> list[Detection]:
    """Make folds of one model's files, unless their columns tell them apart or their names say that they are seeds."""
    if len(files) == 1:
        return files
    _check_same_columns(files)
    places = [_place_in_study(file) for file in files]
    if len(set(places)) == len(files):
        return files

    seeds = [_seed_in_name(file) for file in files]
    seeds_tell_apart = all(seeds) and len(set(zip(places, seeds, strict=True))) == len(files)
    if seeds_tell_apart and "seed" not in files[0].models[0].others:
        return [_numbered(file, seed=seed) for file, seed in zip(files, seeds, strict=True)]

    folds = []
    files_so_far: Counter[_Place] = Counter()
    for file, place in zip(files, places, strict=True):
        files_so_far[place] += 1
        folds.append(_numbered(file, fold=str(files_so_far[place])))
    return folds


def _numbered(file: Detection, *, seed: str | None = None, fold: str | None = None) -> Detection:
    return file._replace(models=[replace(model, seed_value=seed, fold_value=fold) for model in file.models])


def _seed_in_name(file: Detection) -> str | None:
    match = _SEED_IN_NAME.search(file.source.name)
    return match[1] if match else None


def _place_in_study(file: Detection) -> _Place:
    """Give the data set, the seed and the split of a table, where its sample has just one."""
    model = file.models[0]
    sample = ColumnSample(model.table, model.spelling)
    place = []
    for role in ("dataset", "seed", "split"):
        if column := model.column(role):
            values = sample.labels(column)
            if len(values) == 1:
                place.append(values)
    return tuple(place)


def _check_same_columns(files: list[Detection]) -> None:
    """Refuse files of one input that differ in their outputs, or in the roles of their other columns."""
    first, *others = files
    for other in others:
        if _column_layout(other) != _column_layout(first):
            problem = message(
                "dataset.files_differ_in_columns",
                file=other.source.name,
                first=first.source.name,
                model=quoted(first.models[0].input_name),
            )
            raise InputError(problem)


def _column_layout(file: Detection) -> object:
    """Return a value that is equal for tables that can be parts of one. Ids are optional."""
    outputs = []
    for model in file.models:
        scored = sorted(model.score_classes) if model.scores else None
        outputs.append((model.column_name, model.pred is None, scored))
    roles = file.models[0].others.keys() - {"id"}
    return outputs, roles
