"""The Python interface. Heavy libraries load on first use, so that `import reportgen` stays quick."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from reportgen.errors import InputError, options_as_keywords, set_language
from reportgen.forks import check_not_forked
from reportgen.options import COLUMNS, FIELDS, OUTPUT, PUBLISHING, SCALE, Options, checked, panel, read_config
from reportgen.pipeline import evaluation
from reportgen.report import Report
from reportgen.runners import Runner

if TYPE_CHECKING:
    from reportgen.read.table import Table

_Path = str | os.PathLike[str]
_Names = str | Sequence[str] | None
_Threshold = float | Mapping[str, float] | None
_Betas = float | Sequence[float] | None
_Language = Literal["en", "zh"] | None


def _named(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the options out of a function's arguments. The main ones are spelt out there, for editors to show."""
    return {name: value for name, value in arguments.items() if name in FIELDS}


def _options(given: Mapping[str, Any]) -> tuple[Options, set[str]]:
    """Return the options, and the names of those that were given. A config file is read only if `config` names one."""
    check_not_forked()
    values = checked({name: value for name, value in given.items() if name != "config"})
    if misplaced := [name for name in values if panel(name) in (OUTPUT, PUBLISHING)]:
        raise InputError(f"`{misplaced[0]}` is an option of the command only. To write the files, call report.save().")
    config = read_config(Path(given["config"])) if given.get("config") else {}
    set_language((config | values).get("lang"))
    return Options(**config | values), set(values)


@options_as_keywords(truth="y_true", pred="y_pred", score="y_score", class_scores="y_score")
def evaluate(
    y_true: Any,
    y_pred: Any = None,
    y_score: Any = None,
    classes: Any = None,
    positive: Any = None,
    *,
    fold: Any = None,
    seed: Any = None,
    weight: Any = None,
    cluster: Any = None,
    slice: Any = None,
    show: Any = None,
    discover: Any = None,
    threshold: _Threshold = None,
    beta: _Betas = None,
    primary: str | None = None,
    metric: _Names = None,
    champion: str | None = None,
    confidence: float | None = None,
    lang: _Language = None,
    explain: bool | None = None,
    **options: Any,
) -> Report:
    """Evaluate lists, numpy arrays, or pandas or Polars columns. A dict of them is several models.

    `classes` lists the classes in order, and names the columns of a 2-D `y_score`. Options are the flags' names
    with underscores; those that name a column (`fold`, `weight`, `cluster`, `slice` and so on) take an array here.
    """
    options = _named(locals()) | options
    from reportgen.dataset.from_arrays import ARRAY_OPTIONS, class_names, from_arrays, named_arrays

    arrays = {name: options.pop(name, None) for name in ARRAY_OPTIONS}
    chosen, given = _options(options | {"classes": class_names(classes)})
    if misplaced := [name for name in given - {"score_of"} if panel(name) in (COLUMNS, SCALE)]:
        raise InputError(f"`{misplaced[0]}` is for files. Use evaluate_files(), or leave it out.")
    images, searched = None if arrays["images"] is None else "images", arrays["discover"]
    discover = chosen.discover if searched is None else searched is not False
    shown = tuple(named_arrays(arrays["show"], "show"))
    chosen, runner = replace(chosen, show=shown, images=images, discover=discover), Runner()
    arrays |= {"y_true": y_true, "y_pred": y_pred, "y_score": y_score}
    return Report(evaluation.evaluate_dataset(from_arrays(arrays, chosen, runner), [], chosen, runner), chosen)


@options_as_keywords()
def evaluate_files(
    *inputs: _Path | Iterable[_Path] | Mapping[str, _Path],
    truth: str | None = None,
    pred: _Names = None,
    score: _Names = None,
    positive: Any = None,
    model: str | None = None,
    fold: str | None = None,
    seed: str | None = None,
    weight: str | None = None,
    cluster: str | None = None,
    slice: _Names = None,
    show: _Names = None,
    discover: bool | None = None,
    threshold: _Threshold = None,
    beta: _Betas = None,
    primary: str | None = None,
    metric: _Names = None,
    champion: str | None = None,
    confidence: float | None = None,
    lang: _Language = None,
    explain: bool | None = None,
    **options: Any,
) -> Report:
    """Evaluate files as the command does. An input is a path, "MODEL=path", or a list or a dict of paths."""
    options, words = _named(locals()) | options, []
    for given in inputs:
        if isinstance(given, Mapping):
            words += [f"{model}={os.fspath(path)}" for model, path in given.items()]
        else:
            words += [os.fspath(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
    chosen, given_names = _options(options)
    return Report(evaluation.evaluate_inputs(words, chosen, given_names), chosen)


def _evaluate_in_memory(read: Callable[[Options], "Table"], options: Mapping[str, Any]) -> Report:
    from reportgen.dataset.from_files import from_table

    (chosen, given), runner = _options(options), Runner()
    if misplaced := [name for name in given if panel(name) == SCALE]:
        raise InputError(f"`{misplaced[0]}` is for files. Use evaluate_files(), or leave it out.")
    return Report(evaluation.evaluate_dataset(from_table(read(chosen), chosen, runner), [], chosen, runner), chosen)


@options_as_keywords()
def evaluate_table(
    frame: Any,
    *,
    truth: str | None = None,
    pred: _Names = None,
    score: _Names = None,
    positive: Any = None,
    model: str | None = None,
    fold: str | None = None,
    seed: str | None = None,
    weight: str | None = None,
    cluster: str | None = None,
    slice: _Names = None,
    show: _Names = None,
    discover: bool | None = None,
    threshold: _Threshold = None,
    beta: _Betas = None,
    primary: str | None = None,
    metric: _Names = None,
    champion: str | None = None,
    confidence: float | None = None,
    lang: _Language = None,
    explain: bool | None = None,
    **options: Any,
) -> Report:
    """Evaluate a pandas, Polars or Arrow table as the command does a file. Options name its columns."""
    options = _named(locals()) | options
    from reportgen.read.formats.frames import frame_table

    return _evaluate_in_memory(lambda _: frame_table(frame), options)


@options_as_keywords()
def evaluate_matrix(
    matrix: Any,
    classes: Any = None,
    *,
    positive: Any = None,
    truth_in: Literal["rows", "columns"] | None = None,
    beta: _Betas = None,
    lang: _Language = None,
    explain: bool | None = None,
    **options: Any,
) -> Report:
    """Evaluate a confusion matrix, with the truth on its rows as scikit-learn has it.

    A dict of matrices is several models, and a list of them the folds of one.
    """
    options = _named(locals()) | options | {"classes": None}
    from reportgen.dataset.from_arrays import class_names
    from reportgen.read.formats.frames import matrix_table

    return _evaluate_in_memory(lambda chosen: matrix_table(matrix, class_names(classes), chosen.truth_in), options)


def load(path: _Path) -> Report:
    """Open a saved report: its folder, or its `metrics.json`."""
    return Report(evaluation.load_saved(Path(path)), Options())
