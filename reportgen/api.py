"""The Python interface. Heavy libraries load on first use, so that `import reportgen` stays quick."""

import html
import json
import math
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, listed, options_as_keywords, set_language
from reportgen.options import COLUMNS, LOOK, OUTPUT, PUBLISHING, SCALE, Options, checked, panel, read_config
from reportgen.pipeline import evaluation
from reportgen.results import storage
from reportgen.results.lookup import Estimates, require
from reportgen.rules import parse_metric
from reportgen.runners import Runner

_Path = str | os.PathLike[str]


def _options(given: Mapping[str, Any]) -> tuple[Options, set[str]]:
    """Return the options, and the names of those that were given. A config file is read only if `config` names one."""
    values = checked({name: value for name, value in given.items() if name != "config"})
    if misplaced := [name for name in values if panel(name) in (OUTPUT, PUBLISHING)]:
        raise InputError(f"`{misplaced[0]}` is an option of the command only. To write the files, call report.save().")
    config = read_config(Path(given["config"])) if given.get("config") else {}
    set_language((config | values).get("lang"))
    return Options(**config | values), set(values)


class Report:
    """The results of an evaluation. `evaluate`, `evaluate_files` and `load` make one."""

    def __init__(self, evaluated: evaluation.Evaluation, options: Options) -> None:
        (self._results, self._errors), self._options = evaluated, options

    @cached_property
    def _estimates(self) -> Estimates:
        return Estimates(self._results.estimates)

    @options_as_keywords()
    def value(self, metric: str, model: str | None = None) -> float:
        """Return a number over all rows, such as "f1_macro" or "recall[cat]". It is NaN when undefined."""
        models = self._results.models
        if model is None and len(models) > 1:
            raise InputError(f"There are several models. Give `model`: one of {listed(models)}.")
        model = models[0] if model is None else str(model)
        value = require(self._results, self._estimates, model, *parse_metric(metric)).value
        return math.nan if value is None else float(value)

    def to_dict(self) -> dict[str, Any]:
        """Return what `metrics.json` holds."""
        content: dict[str, Any] = json.loads(storage.to_json(self._results))
        return content

    def save(self, folder: _Path = "report", *, pdf: bool = False, **presentation: Any) -> Path:
        """Write what `reportgen build` writes, and return the page's path. Takes `lang`, `title` and their like."""
        from reportgen.pipeline.saving import PAGE, save_report

        values = checked(presentation)
        if misplaced := [name for name in values if panel(name) != LOOK]:
            raise InputError(f"save() changes only the presentation, and `{misplaced[0]}` is not part of it.")
        options = replace(Options(templates=self._options.templates, font=self._options.font, pdf=pdf), **values)
        for remark in save_report(evaluation.finish(self._results, options), self._errors, Path(folder), options):
            warnings.warn(remark, stacklevel=2)
        return Path(folder, PAGE)

    def __repr__(self) -> str:
        from reportgen.render.plain import summary_text

        return summary_text(self._results)

    def _repr_html_(self) -> str:
        """Show the page in a notebook, in a frame that keeps their styles apart."""
        from reportgen.render.page import render_page

        page = html.escape(render_page(self._results, self._options).decode())
        style = "width:100%;height:720px;border:0"
        sandbox = "allow-scripts allow-downloads"
        return f'<iframe title="reportgen" sandbox="{sandbox}" style="{style}" srcdoc="{page}"></iframe>'


@options_as_keywords(truth="y_true", pred="y_pred", score="y_score", class_scores="y_score")
def evaluate(
    y_true: Any, y_pred: Any = None, y_score: Any = None, classes: Any = None, positive: Any = None, **options: Any
) -> Report:
    """Evaluate lists, numpy arrays, or pandas or Polars columns. A dict of them is several models.

    `classes` lists the classes in order, and names the columns of a 2-D `y_score`. Options are the flags' names
    with underscores; those that name a column (`fold`, `weight`, `cluster`, `slice` and so on) take an array here.
    """
    from reportgen.dataset.from_arrays import ARRAY_OPTIONS, class_names, from_arrays, named_arrays

    arrays = {name: options.pop(name, None) for name in ARRAY_OPTIONS}
    chosen, given = _options(options | {"positive": positive, "classes": class_names(classes)})
    if misplaced := [name for name in given - {"score_of"} if panel(name) in (COLUMNS, SCALE)]:
        raise InputError(f"`{misplaced[0]}` is for files. Use evaluate_files(), or leave it out.")
    images, searched = None if arrays["images"] is None else "images", arrays["discover"]
    discover = chosen.discover if searched is None else searched is not False
    shown = tuple(named_arrays(arrays["show"], "show"))
    chosen, runner = replace(chosen, show=shown, images=images, discover=discover), Runner()
    arrays |= {"y_true": y_true, "y_pred": y_pred, "y_score": y_score}
    return Report(evaluation.evaluate_dataset(from_arrays(arrays, chosen, runner), [], chosen, runner), chosen)


@options_as_keywords()
def evaluate_files(*inputs: _Path | Iterable[_Path] | Mapping[str, _Path], **options: Any) -> Report:
    """Evaluate files as the command does. An input is a path, "MODEL=path", or a list or a dict of paths."""
    words = []
    for given in inputs:
        if isinstance(given, Mapping):
            words += [f"{model}={os.fspath(path)}" for model, path in given.items()]
        else:
            words += [os.fspath(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
    chosen, given_names = _options(options)
    return Report(evaluation.evaluate_inputs(words, chosen, given_names), chosen)


def load(path: _Path) -> Report:
    """Open a saved report: its folder, or its `metrics.json`."""
    return Report(evaluation.load_saved(Path(path)), Options())
