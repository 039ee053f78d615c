"""The results, as Python sees them. Heavy libraries load on first use."""

import html
import json
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from reportgen.errors import GateFailed, InputError
from reportgen.keywords import PresentationKeywords
from reportgen.options.all_options import OPTIONS, Options
from reportgen.options.docstrings import keywords_documented
from reportgen.options.output import PresentationOptions
from reportgen.options.values import checked
from reportgen.pipeline.deferred import Deferred
from reportgen.pipeline.evaluated import Evaluation
from reportgen.pipeline.evaluation import gated
from reportgen.pipeline.presentation import presented
from reportgen.results import storage
from reportgen.results.flat import flat_metrics
from reportgen.results.lookup import Estimates
from reportgen.results.records import Results
from reportgen.rules import parse_metric
from reportgen.words.messages import listed, message, options_as_keywords, quoted, suggestion

if TYPE_CHECKING:
    import altair as alt
    import polars as pl

_Path = str | os.PathLike[str]


class Estimate(NamedTuple):
    """A value and its interval. What is undefined is NaN."""

    value: float
    low: float
    high: float


def _or_nan(number: float | None) -> float:
    return math.nan if number is None else float(number)


class Report:
    """The results of an evaluation. `evaluate`, `evaluate_files` and `load` make one."""

    def __init__(self, evaluated: Evaluation | Deferred, options: PresentationOptions) -> None:
        self._evaluated = evaluated
        self._options = options

    @property
    def _whole(self) -> Evaluation:
        return self._evaluated.completed() if isinstance(self._evaluated, Deferred) else self._evaluated

    @property
    def _results(self) -> Results:
        return self._whole.results

    @property
    def _numbers(self) -> Results:
        """Return results that have every estimate, but perhaps no charts and findings yet."""
        return self._evaluated.numbers if isinstance(self._evaluated, Deferred) else self._evaluated.results

    @cached_property
    def _estimates(self) -> Estimates:
        return Estimates(self._numbers)

    def _model(self, wanted: object) -> str:
        """Name the model that is meant, which goes without saying if there is one."""
        models = self._numbers.models
        if wanted is not None:
            return str(wanted)
        if len(models) > 1:
            raise InputError(message("python.which_model", models=listed(models)))
        return models[0]

    def _group(self, wanted: object) -> tuple[str, str]:
        """Find a group's column and name. It is given by its name, as "column=name", or as a dict of one item."""
        if isinstance(wanted, Mapping) and len(wanted) == 1:
            ((column, name),) = wanted.items()
            wanted = f"{column}={name}"
        known = {f"{groups.by}={name}": (groups.by, name) for groups in self._numbers.groups for name in groups.names}
        if not known:
            raise InputError(message("python.no_groups"))
        found = [full_name for full_name, (_, name) in known.items() if str(wanted) in (full_name, name)]
        if not found:
            choices = suggestion(str(wanted), known)
            raise InputError(message("results.no_such_group", group=quoted(wanted), choices=choices))
        if len(found) > 1:
            raise InputError(message("python.which_group", group=quoted(wanted), choices=listed(found)))
        return known[found[0]]

    @options_as_keywords()
    def estimate(
        self,
        metric: str,
        model: str | None = None,
        group: object = None,
        *,
        pooled: bool = False,
    ) -> Estimate:
        """Return a number with its interval: the summary's, or that of a group such as "north" or "region=north".

        With folds or data sets, the summary has their mean, and `pooled` gives the number of all their rows together.
        """
        name, label = parse_metric(metric)
        model = self._model(model)
        found = self._estimates.require(model, name, label, pooled=pooled)
        if group is not None:
            of_group = self._estimates.in_group(model, name, label, *self._group(group))
            if of_group is None:
                raise InputError(
                    message("python.not_in_group", model=quoted(model), metric=metric, group=quoted(group))
                )
            found = of_group
        return Estimate(value=_or_nan(found.value), low=_or_nan(found.low), high=_or_nan(found.high))

    def value(self, metric: str, model: str | None = None, *, pooled: bool = False) -> float:
        """Return a number such as "f1_macro" or "recall[cat]", as `estimate` does. It is NaN when undefined."""
        return self.estimate(metric, model, pooled=pooled).value

    def metrics(self) -> dict[str, float]:
        """Return the values as a flat dict for MLflow, Weights & Biases or a trainer's `compute_metrics`.

        Keys are like "f1_macro" and "recall/cat", after "MODEL/" if there are several. Undefined values are left out.
        """
        return flat_metrics(self._numbers)

    def check(
        self,
        *rules: str | Sequence[str],
        baseline: "Report | _Path | None" = None,
        series: str | None = None,
    ) -> None:
        """Raise `GateFailed`, an AssertionError, unless every rule is met, such as "recall>=0.9".

        With no rule, the gates that the report was made with are checked. A rule on a change needs `baseline`: a
        report, or the path or address of a saved report or a site. `series` chooses the history on a site.
        """
        __tracebackhide__ = True  # pytest then shows the caller's line, and none of ours.
        from reportgen.findings.of_changes import FirstRun, OtherTestSet
        from reportgen.render.export import plain
        from reportgen.render.view import View
        from reportgen.render.wording.findings import describe_findings

        results = self._gated(rules, baseline, series)
        view = View(results)
        cautions = describe_findings(view, OtherTestSet, FirstRun)
        if not all(gate.passed for gate in results.gates):
            raise GateFailed(plain.failure_text(view, cautions))
        for caution in cautions:
            warnings.warn(caution, stacklevel=2)

    @options_as_keywords()
    def _gated(
        self, rules: Sequence[str | Sequence[str]], baseline: "Report | _Path | None", series: str | None
    ) -> Results:
        """Return the results with the outcome of these rules. The report itself stays as it is."""
        gates = [rule for given in rules for rule in (given if isinstance(given, list | tuple) else [given])]
        earlier = None
        if isinstance(baseline, Report):
            earlier, baseline = baseline._results, None
        options = Options.of(checked({"gate": gates, "baseline": baseline, "series": series}))
        results = gated(self._results, options, is_saved=self._whole.was_saved, earlier=earlier)
        if not results.gates:
            raise InputError(message("python.nothing_to_check"))
        return results

    @options_as_keywords()
    def table(self, name: str = "summary") -> "pl.DataFrame":
        """Return a table such as "summary", "classes", "matrix", "comparison", "thresholds", "groups" or "errors".

        It has a column for each metric, with `_low` and `_high` for its interval.
        """
        import polars as pl

        from reportgen.render.export.tables import named_table, tidy
        from reportgen.render.view import View

        if name == "errors":
            return self._whole.errors.frame()
        table = named_table(View(self._results, whole=True), name)
        return pl.DataFrame(tidy(table), strict=False)

    def chart(self, name: str = "summary") -> "alt.LayerChart":
        """Return an Altair chart such as "roc", "pr", "matrix" or "f_beta"; of a class or a model, as in "roc[cat]"."""
        import altair as alt

        from reportgen.render.export.charts import named_chart
        from reportgen.render.view import View

        specification, _ = named_chart(View(self._results, whole=True), name)
        return alt.LayerChart.from_dict(specification)

    def to_dict(self) -> dict[str, Any]:
        """Return what `metrics.json` holds."""
        content: dict[str, Any] = json.loads(storage.to_json(self._results))
        return content

    @keywords_documented
    def save(
        self, folder: _Path = "report", *, pdf: bool = False, **presentation: Unpack[PresentationKeywords]
    ) -> Path:
        """Write what `reportgen build` writes, and return the page's path. `pdf` adds report.pdf."""
        from reportgen.pipeline.saving import PAGE

        for warning in self._write(Path(folder), presentation, with_pdf=pdf):
            warnings.warn(warning, stacklevel=2)
        return Path(folder, PAGE)

    @options_as_keywords()
    def _write(self, folder: Path, presentation: Mapping[str, object], *, with_pdf: bool) -> list[str]:
        """Write the report's files, and return warnings for the caller."""
        from reportgen.pipeline.saving import save_report

        given = checked(presentation)
        for name in given:
            if OPTIONS[name].record is not PresentationOptions:
                raise InputError(message("python.not_presentation", name=name))
        # The rest of the evaluation's presentation is in its results, but these files are read when it is rendered.
        options = PresentationOptions(**{"templates": self._options.templates, "font": self._options.font, **given})
        results = presented(self._results, options)
        return save_report(Evaluation(results, self._whole.errors), folder, options, with_pdf=with_pdf)

    def __repr__(self) -> str:
        from reportgen.render.export.plain import summary_text

        notes = self._whole.private_notes()
        return "\n\n".join([summary_text(self._results), *notes])

    def _repr_html_(self) -> str:
        """Show the page in a notebook, in a frame that keeps their styles apart.

        An untrusted notebook drops the frame, and the summary behind it then shows.
        """
        from markdown_it import MarkdownIt

        from reportgen.render.export.comment import markdown
        from reportgen.render.page import render_page

        page = html.escape(render_page(self._results, self._options).decode())
        parser = MarkdownIt("commonmark", {"html": False}).enable("table")
        summary = parser.render(markdown(self._results))
        style = "width:100%;height:720px;border:0"
        sandbox = "allow-scripts allow-downloads"
        return (
            f'<iframe title="reportgen" sandbox="{sandbox}" style="{style}" srcdoc="{page}"></iframe>'
            f'<div class="reportgen-summary">{summary}</div><style>iframe + .reportgen-summary {{display:none}}</style>'
        )
