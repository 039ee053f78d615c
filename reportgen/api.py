"""The Python interface. Heavy libraries load on first use, so that `import reportgen` stays quick."""

import html
import json
import math
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, listed
from reportgen.options import COLUMNS, FIELDS, LOOK, OUTPUT, PUBLISHING, SCALE, Options, checked, flag, read_config
from reportgen.pipeline import evaluation
from reportgen.results import storage
from reportgen.results.lookup import Estimates, require
from reportgen.results.records import Results
from reportgen.rules import parse_metric
from reportgen.runners import Runner

_Path = str | os.PathLike[str]


@contextmanager
def _in_python_terms(renamed: Mapping[str, str] | None = None) -> Iterator[None]:
    """Messages name options as flags; here they are keywords."""
    keywords = {flag(name): name for name in FIELDS} | dict(renamed or {})
    try:
        yield
    except InputError as error:
        message = re.sub(
            r"(?<![\w'-])--[a-z-]+", lambda own: f"`{keywords[own[0]]}`" if own[0] in keywords else own[0], str(error)
        )
        raise InputError(message) from None


def _options(given: Mapping[str, Any]) -> tuple[Options, set[str]]:
    """Unlike the command, Python reads a config file only when `config` names one."""
    values = checked({name: value for name, value in given.items() if name != "config"})
    for name in (name for name in values if FIELDS[name].metadata["panel"] in (OUTPUT, PUBLISHING)):
        raise InputError(f"`{name}` is an option of the command only. To write the files, call report.save().")
    config = read_config(Path(given["config"])) if given.get("config") else {}
    return Options(**config | values), set(values)


class Report:
    """The results of an evaluation. `evaluate`, `evaluate_files` and `load` make one."""

    def __init__(self, results: Results, options: Options) -> None:
        self._results, self._options = results, options
        self._estimates: Estimates | None = None

    @_in_python_terms()
    def value(self, metric: str, model: str | None = None) -> float:
        """A number over all rows, such as "f1_macro" or "recall[cat]". NaN when it is undefined."""
        models = self._results.models
        if model is None and len(models) > 1:
            raise InputError(f"There are several models. Give `model`: one of {listed(models)}.")
        self._estimates = self._estimates or Estimates(self._results.estimates)
        value = require(
            self._results, self._estimates, models[0] if model is None else str(model), *parse_metric(metric)
        ).value
        return math.nan if value is None else float(value)

    def to_dict(self) -> dict[str, Any]:
        """What `metrics.json` holds."""
        content: dict[str, Any] = json.loads(storage.to_json(self._results))
        return content

    def save(self, folder: _Path = "report", *, pdf: bool = False, **presentation: Any) -> Path:
        """Writes what `reportgen build` writes, and returns the page's path. Takes `lang`, `title` and their like."""
        from reportgen.pipeline.saving import PAGE, save_report

        values = checked(presentation)
        for name in (name for name in values if FIELDS[name].metadata["panel"] != LOOK):
            raise InputError(f"save() changes only the presentation, and `{name}` is not part of it.")
        options = replace(Options(templates=self._options.templates, font=self._options.font, pdf=pdf), **values)
        for remark in save_report(evaluation.finished(self._results, options), Path(folder), options):
            warnings.warn(remark, stacklevel=2)
        return Path(folder, PAGE)

    def __repr__(self) -> str:
        from reportgen.render.plain import summary_text

        return summary_text(self._results)

    def _repr_html_(self) -> str:
        """A frame keeps the notebook's styles and the page's apart."""
        from reportgen.render.page import render_page

        page = html.escape(render_page(self._results, self._options).decode())
        style = "width:100%;height:720px;border:0"
        sandbox = "allow-scripts allow-downloads"
        return f'<iframe title="reportgen" sandbox="{sandbox}" style="{style}" srcdoc="{page}"></iframe>'


@_in_python_terms({"--truth": "y_true", "--pred": "y_pred", "--score": "y_score", "--class-scores": "y_score"})
def evaluate(
    y_true: Any, y_pred: Any = None, y_score: Any = None, classes: Any = None, positive: Any = None, **options: Any
) -> Report:
    """Evaluates lists, numpy arrays, or pandas or Polars columns. A dict of them is several models.

    `classes` names the columns of a 2-D `y_score`. Options are the flags' names with underscores; those that
    name a column (`fold`, `weight`, `cluster`, `slice` and so on) take an array here.
    """
    from reportgen.inputs.arrays import COLUMN_OPTIONS, load_arrays

    extras = {name: values for name in COLUMN_OPTIONS if (values := options.pop(name, None)) is not None}
    settled, given = _options(options | {"positive": positive})
    for name in (name for name in given - {"score_of"} if FIELDS[name].metadata["panel"] in (COLUMNS, SCALE)):
        raise InputError(f"`{name}` is for files. Use evaluate_files(), or leave it out.")
    settled = replace(settled, truth_file=None, stream=False, scheduler=None, slice=(), show=())
    runner = Runner()
    loaded, settled = load_arrays(y_true, y_pred, y_score, classes, extras, settled, runner)
    return Report(evaluation.analysed(loaded, [], settled, runner), settled)


@_in_python_terms()
def evaluate_files(*inputs: _Path | Iterable[_Path] | Mapping[str, _Path], **options: Any) -> Report:
    """Evaluates files as the command does. An input is a path, "MODEL=path", or a list or a dict of paths."""
    words = []
    for given in inputs:
        if isinstance(given, Mapping):
            words += [f"{model}={os.fspath(path)}" for model, path in given.items()]
        else:
            words += [os.fspath(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
    settled, given_names = _options(options)
    return Report(evaluation.evaluate_inputs(words, settled, given_names), settled)


def load(path: _Path) -> Report:
    """Opens a saved report: its folder, or its `metrics.json`."""
    return Report(storage.load(Path(path)), Options())
