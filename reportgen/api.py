"""The Python interface. Heavy libraries load on first use, so that `import reportgen` stays quick."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from reportgen.errors import InputError
from reportgen.forks import check_not_forked
from reportgen.keywords import ArrayKeywords, EstimatorKeywords, FileKeywords, MatrixKeywords, TableKeywords
from reportgen.options.all_options import OPTIONS, Options
from reportgen.options.columns import ColumnOptions
from reportgen.options.declaration import OptionRecord
from reportgen.options.docstrings import keywords_documented
from reportgen.options.output import OutputOptions, PresentationOptions, PublishingOptions
from reportgen.options.reading import ScaleOptions
from reportgen.options.values import checked, read_config
from reportgen.pipeline import deferred, evaluation, saved_reports
from reportgen.report import Report
from reportgen.runners import Runner
from reportgen.words.messages import message, options_as_keywords, set_language

if TYPE_CHECKING:
    from reportgen.read.table import Table

_Path = str | os.PathLike[str]
_Names = str | Sequence[str] | None
_Threshold = float | Mapping[str, float] | None
_Betas = float | Sequence[float] | None
_Language = Literal["en", "zh"] | None


def _all_keywords(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Gather the options among a function's `locals()`. The main ones are spelt out there, for editors to show."""
    spelt_out = {name: value for name, value in arguments.items() if name in OPTIONS}
    return spelt_out | dict(arguments["options"])


def _refuse_options_of(given: Iterable[str], sentence: str, *records: type[OptionRecord]) -> None:
    """Refuse the first option that belongs to one of these records."""
    for name in given:
        if OPTIONS[name].record in records:
            raise InputError(message(sentence, name=name))


def _options(keywords: Mapping[str, Any]) -> tuple[Options, list[str]]:
    """Return the options, and the names of those that were given. A config file is read only if `config` names one."""
    set_language(keywords.get("lang"))
    check_not_forked()
    given = checked({name: value for name, value in keywords.items() if name != "config"})
    _refuse_options_of(given, "python.command_only", OutputOptions, PublishingOptions)
    values = read_config(Path(keywords["config"])) if keywords.get("config") else {}
    values |= given
    set_language(values.get("lang"))
    return Options.of(values), list(given)


def _with_arrays_named(options: Options, arrays: Mapping[str, Any]) -> Options:
    """Make the options say which of the arrays to show and to search, as they would name a file's columns."""
    from reportgen.dataset.python.arguments import named_arrays

    searched = arrays["discover"]
    return options.changed(
        show=tuple(named_arrays(arrays["show"], "show")),
        images=None if arrays["images"] is None else "images",
        discover=options.analysis.discover if searched is None else searched is not False,
    )


def _input_words(inputs: Iterable[_Path | Iterable[_Path] | Mapping[str, _Path]]) -> list[str]:
    """Spell inputs as the command takes them: each a path, or MODEL=path."""
    words = []
    for given in inputs:
        if isinstance(given, str | os.PathLike):
            words.append(os.fspath(given))
        elif isinstance(given, Mapping):
            words += [f"{model}={os.fspath(path)}" for model, path in given.items()]
        else:
            words += [os.fspath(path) for path in given]
    return words


@options_as_keywords(truth="y_true", pred="y_pred", score="y_score", class_scores="y_score")
@keywords_documented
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
    **options: Unpack[ArrayKeywords],
) -> Report:
    """Evaluate lists, numpy arrays, or pandas or Polars columns. A dict of them is several models.

    `classes` lists the classes in order, and names the columns of a 2-D `y_score`. Options are the flags' names
    with underscores; those that name a column (`fold`, `weight`, `cluster`, `slice` and so on) take an array here.
    `rater` takes one for each rater. With `y_true=None`, the truth is then their majority.
    """
    keywords = _all_keywords(locals())
    from reportgen.dataset.from_arrays import ARRAY_OPTIONS, class_names, from_arrays
    from reportgen.dataset.python.estimators.splits import with_splits_numbered

    arrays = {name: keywords.pop(name, None) for name in ARRAY_OPTIONS}
    arrays |= {"y_true": y_true, "y_pred": y_pred, "y_score": y_score}
    keywords["classes"] = class_names(classes)
    settings, given = _options(keywords)
    # Of the options on columns, only these name no column.
    for_files = [name for name in given if name not in ("score_of", "images_in")]
    _refuse_options_of(for_files, "python.for_files", ColumnOptions, ScaleOptions)
    settings = _with_arrays_named(settings, arrays)
    arrays = with_splits_numbered(arrays)
    if isinstance(arrays["repeat"], str) and not arrays["repeat"]:  # It says that there are no repeats.
        arrays["repeat"] = None
        settings = settings.changed(repeat="")

    runner = Runner()
    dataset = from_arrays(arrays, settings.inputs, runner)
    return Report(deferred.evaluate_numbers_first(dataset, settings, runner), settings.presentation)


@options_as_keywords(truth="y")
@keywords_documented
def evaluate_estimator(estimator: Any, X: Any, y: Any, **options: Unpack[EstimatorKeywords]) -> Report:
    """Evaluate a fitted classifier or pipeline on test rows, or the result of `cross_validate` on all its rows.

    A dict of either is several models. Nothing is fitted. `cross_validate` needs `return_estimator=True` and
    `return_indices=True`. The options are those of `evaluate`, and one that takes an array, such as `slice` or
    `cluster`, can also name columns of a data frame `X`. `discover=True` searches all of them.
    """
    from reportgen.dataset.from_arrays import ARRAY_OPTIONS
    from reportgen.dataset.python.estimators.arrays import evaluation_keywords

    # A misspelt option is refused before the models predict, which can take long.
    _options({name: value for name, value in options.items() if name not in (*ARRAY_OPTIONS, "classes")})
    return evaluate(**evaluation_keywords(estimator, X, y, options))


@options_as_keywords()
@keywords_documented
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
    **options: Unpack[FileKeywords],
) -> Report:
    """Evaluate files as the command does. An input is a path, "MODEL=path", or a list or a dict of paths."""
    settings, given = _options(_all_keywords(locals()))
    return Report(evaluation.evaluate_inputs(_input_words(inputs), settings, given), settings.presentation)


def _evaluate_in_memory(read: Callable[[Options], "Table"], keywords: Mapping[str, Any]) -> Report:
    """Evaluate the table that `read` makes, once the options have been checked."""
    from reportgen.dataset.from_files import from_table

    settings, given = _options(keywords)
    _refuse_options_of(given, "python.for_files", ScaleOptions)
    runner = Runner()
    dataset = from_table(read(settings), settings.inputs, runner)
    return Report(deferred.evaluate_numbers_first(dataset, settings, runner), settings.presentation)


@options_as_keywords()
@keywords_documented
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
    **options: Unpack[TableKeywords],
) -> Report:
    """Evaluate a pandas, Polars or Arrow table as the command does a file. Options name its columns."""
    keywords = _all_keywords(locals())
    from reportgen.read.formats.frames import frame_table

    return _evaluate_in_memory(lambda _: frame_table(frame), keywords)


@options_as_keywords()
@keywords_documented
def evaluate_matrix(
    matrix: Any,
    classes: Any = None,
    *,
    positive: Any = None,
    truth_in: Literal["rows", "columns"] | None = None,
    beta: _Betas = None,
    lang: _Language = None,
    explain: bool | None = None,
    **options: Unpack[MatrixKeywords],
) -> Report:
    """Evaluate a confusion matrix, with the truth on its rows as scikit-learn has it.

    A dict of matrices is several models, and a list of them the folds of one.
    """
    keywords = _all_keywords(locals())
    del keywords["classes"]  # Here they head the matrix, and are no list of valid answers.
    from reportgen.dataset.from_arrays import class_names
    from reportgen.read.formats.frames import matrix_table

    def read(settings: Options) -> "Table":
        return matrix_table(matrix, class_names(classes), settings.reading.truth_in)

    return _evaluate_in_memory(read, keywords)


def load(path: _Path) -> Report:
    """Open a saved report: its folder, or its `metrics.json`, on disk or at an address."""
    return Report(saved_reports.load_saved(os.fspath(path)), PresentationOptions())
