"""The results, as Python sees them. Heavy libraries load on first use."""

import html
import json
import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from reportgen.errors import InputError, listed, options_as_keywords, quoted, suggestion
from reportgen.options import LOOK, Options, checked, panel
from reportgen.pipeline import evaluation
from reportgen.results import storage
from reportgen.results.lookup import Estimates
from reportgen.rules import parse_metric

if TYPE_CHECKING:
    import altair as alt
    import polars as pl

_Path = str | os.PathLike[str]


class Estimate(NamedTuple):
    """A value and its interval. What is undefined is NaN."""

    value: float
    low: float
    high: float


class Report:
    """The results of an evaluation. `evaluate`, `evaluate_files` and `load` make one."""

    def __init__(self, evaluated: evaluation.Evaluation, options: Options) -> None:
        (self._results, self._errors), self._options = evaluated, options

    @cached_property
    def _estimates(self) -> Estimates:
        return Estimates(self._results)

    def _group(self, wanted: object) -> tuple[str, str]:
        """Find a group by its name, or as "column=name"."""
        if isinstance(wanted, Mapping) and len(wanted) == 1:
            wanted = "=".join(map(str, *wanted.items()))
        known = {f"{each.by}={name}": (each.by, name) for each in self._results.groups for name in each.names}
        found = [key for key, (_, name) in known.items() if str(wanted) in (key, name)]
        if not known:
            raise InputError("This report has no groups. Evaluate with `slice`, `fold`, `dataset` or `time`.")
        if not found:
            raise InputError(f"There is no group {quoted(wanted)}. {suggestion(str(wanted), known)}")
        if found[1:]:
            raise InputError(f"Several columns have the group {quoted(wanted)}. Give one of {listed(found)}.")
        return known[found[0]]

    @options_as_keywords()
    def estimate(self, metric: str, model: str | None = None, group: object = None) -> Estimate:
        """Return a number with its interval: over all rows, or in a group such as "north" or "region=north"."""
        models, (name, label) = self._results.models, parse_metric(metric)
        if model is None and len(models) > 1:
            raise InputError(f"There are several models. Give `model`: one of {listed(models)}.")
        model = models[0] if model is None else str(model)
        found = self._estimates.require_pooled(model, name, label)
        if group is not None:
            is_unsaid = label == self._results.positive  # A binary task's groups have the positive class's values.
            if not (
                of_group := self._estimates.in_group(model, name, None if is_unsaid else label, *self._group(group))
            ):
                raise InputError(f"{quoted(model)} has no {metric} in {quoted(group)}. Name it in `metric`, to get it.")
            found = of_group
        return Estimate(*(math.nan if each is None else float(each) for each in (found.value, found.low, found.high)))

    def value(self, metric: str, model: str | None = None) -> float:
        """Return a number over all rows, such as "f1_macro" or "recall[cat]". It is NaN when undefined."""
        return self.estimate(metric, model).value

    @options_as_keywords()
    def table(self, name: str = "summary") -> "pl.DataFrame":
        """Return a table such as "summary", "classes", "matrix", "comparison", "thresholds", "groups" or "errors".

        It has a column for each metric, with `_low` and `_high` for its interval.
        """
        import polars as pl

        from reportgen.render.export.tables import named_table, tidy
        from reportgen.render.view import View

        if name == "errors":
            return self._errors.frame()
        return pl.DataFrame(tidy(named_table(View(self._results, whole=True), name)), strict=False)

    def chart(self, name: str = "summary") -> "alt.LayerChart":
        """Return an Altair chart such as "roc", "pr", "matrix" or "f_beta"; of a class or a model, as in "roc[cat]"."""
        import altair as alt

        from reportgen.render.export.charts import named_chart
        from reportgen.render.view import View

        return alt.LayerChart.from_dict(named_chart(View(self._results, whole=True), name)[0])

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
        from reportgen.render.export.plain import summary_text

        return summary_text(self._results)

    def _repr_html_(self) -> str:
        """Show the page in a notebook, in a frame that keeps their styles apart.

        An untrusted notebook drops the frame, and the summary behind it then shows.
        """
        from markdown_it import MarkdownIt

        from reportgen.render.export.summaries import markdown
        from reportgen.render.page import render_page

        page = html.escape(render_page(self._results, self._options).decode())
        summary = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown(self._results))
        style, sandbox = "width:100%;height:720px;border:0", "allow-scripts allow-downloads"
        return (
            f'<iframe title="reportgen" sandbox="{sandbox}" style="{style}" srcdoc="{page}"></iframe>'
            f'<div class="reportgen-summary">{summary}</div><style>iframe + .reportgen-summary {{display:none}}</style>'
        )
