"""A model that is given several files: they are its folds or its seeds, and only evidence or the user says which."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from reportgen.columns.detect import Detection
from reportgen.columns.sample import ColumnSample
from reportgen.dataset.profile import Profile
from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.findings.of_study import FoldFiles
from reportgen.options.columns import ColumnOptions
from reportgen.words.messages import listed, message, quoted

_SEED_IN_NAME = re.compile(r"seed[-_= ]?(\d+)", re.IGNORECASE)
_FOLD_IN_NAME = re.compile(r"fold|折|(?<![a-z])cv[-_= ]?\d", re.IGNORECASE)

_Place = tuple[frozenset[str], ...]  # a file's data set, seed and split, as far as it has just one of each


def number_model_files(detections: Sequence[Detection], given: ColumnOptions) -> list[Detection]:
    """Bring each input's files together, and give each its fold or its seed where it needs one."""
    by_input = defaultdict(list)
    for detection in detections:
        by_input[detection.models[0].origin.input_name].append(detection)
    return [file for files in by_input.values() for file in _number_files(files, given)]


def notes_on_fold_files(detections: Sequence[Detection]) -> list[Finding]:
    """Note that files were taken as folds, if any were."""
    has_fold_files = any(detection.models[0].origin.fold for detection in detections)
    return [FoldFiles()] if has_fold_files else []


def check_files_are_folds(detections: Sequence[Detection], runs: Sequence[Profile], given: ColumnOptions) -> None:
    """Refuse to take a model's files as folds, unless their names, their ids or an option say that they are.

    Runs on one test set would otherwise count as that many more examples.
    """
    if given.seed == "":
        return
    for run in runs:
        model = run.model
        if model.origin.fold is None or "fold" in model.others:
            continue
        files = [file.source.name for file in detections if file.models[0].origin.input_name == model.origin.input_name]
        have_own_examples = run.ids is not None and not run.has_repeated_ids
        if not have_own_examples and not all(map(_FOLD_IN_NAME.search, files)):
            raise InputError(
                message("dataset.folds_or_seeds", model=quoted(model.origin.input_name), files=listed(files, 3))
            )


def _number_files(files: list[Detection], given: ColumnOptions) -> list[Detection]:
    """Number one model's files, unless their columns tell them apart. They are folds for now, if not plainly seeds."""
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

    are_seeds = given.fold == "" and "seed" not in files[0].models[0].others
    numbered = []
    files_so_far: Counter[_Place] = Counter()
    for file, place in zip(files, places, strict=True):
        files_so_far[place] += 1
        number = str(files_so_far[place])
        numbered.append(_numbered(file, seed=number) if are_seeds else _numbered(file, fold=number))
    return numbered


def _numbered(file: Detection, *, seed: str | None = None, fold: str | None = None) -> Detection:
    return file._replace(models=[model.with_origin(seed=seed, fold=fold) for model in file.models])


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
                model=quoted(first.models[0].origin.input_name),
            )
            raise InputError(problem)


def _column_layout(file: Detection) -> object:
    """Return a value that is equal for tables that can be parts of one. Ids are optional."""
    outputs = []
    for model in file.models:
        scored = sorted(model.score_classes) if model.scores else None
        outputs.append((model.origin.column_name, model.pred is None, scored))
    roles = file.models[0].others.keys() - {"id"}
    return outputs, roles
