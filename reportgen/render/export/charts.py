"""The sections' charts by name, as Vega-Lite specifications that stand alone."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from reportgen.errors import InputError
from reportgen.render.charts import vega
from reportgen.render.charts.figure import Figure
from reportgen.render.sections import (
    abstaining,
    by_dataset,
    calibration,
    changes,
    comparison,
    curves,
    f_beta,
    groups,
    matrix,
    summary,
)
from reportgen.render.view import View
from reportgen.words.messages import message, quoted, suggestion

Spec = dict[str, Any]


class _Source(NamedTuple):
    """Where a chart is found."""

    build: Callable[[View], Any]  # makes the content of its section
    kind: str
    section: str | None  # None where that depends on the report


def _matrices(view: View) -> list[Figure]:
    """Draw each model's matrix. Where the data sets have different classes, each has its own, as `iris/forest`."""
    figures = matrix.figures(view)
    for name, part in by_dataset.views(view).items():
        for figure in matrix.figures(part, key_prefix=name):
            title = view.say("join.titled", title=view.short(name), text=figure.words.title)
            subject = f"{name}/{figure.subject}" if view.has_rivals else name
            figures.append(replace(figure, words=figure.words._replace(title=title), subject=subject))
    return figures


_CHARTS = {
    "summary": _Source(summary.build, "leaders", section="summary"),
    "changes": _Source(changes.build, "forest", section="changes"),
    "comparison": _Source(comparison.build, "forest", section="comparison"),
    "critical_difference": _Source(comparison.build, "ranks", section="comparison"),
    "matrix": _Source(_matrices, "matrix", section="matrix"),
    "f_beta": _Source(f_beta.build, "f_beta", section="f_beta"),
    "pr": _Source(curves.build, "pr", section="curves"),
    "roc": _Source(curves.build, "roc", section="curves"),
    "calibration": _Source(calibration.build, "reliability", section="calibration"),
    "scores": _Source(calibration.build, "histogram", section="calibration"),
    "decision": _Source(calibration.build, "decision", section="calibration"),
    "coverage": _Source(abstaining.build, "coverage", section=None),
    "gain": _Source(calibration.build, "gain", section="calibration"),
    "lift": _Source(calibration.build, "lift", section="calibration"),
    "groups": _Source(groups.build, "groups", section="groups"),
    "over_time": _Source(groups.build, "over_time", section="groups"),
}
_SQUARE_KINDS = ("pr", "roc", "reliability", "gain")
_EXPRESSION_KEYS = ("filter", "test", "expr", "labelExpr", "calculate")
_STYLE_OF_CHANNEL = {"color": "color", "strokeDash": "dash", "shape": "shape"}  # the field of a model's style


def _figures_in(content: Any) -> Iterator[Figure]:
    """Yield the figures of a section's content, however deep they lie in lists and dictionaries."""
    if isinstance(content, Figure):
        yield content
    elif isinstance(content, dict):
        yield from _figures_in(list(content.values()))
    elif isinstance(content, list):
        for part in content:
            yield from _figures_in(part)


def _picker_variants(view: View, figure: Figure) -> dict[str, Figure]:
    """Return a figure that follows a picker once for each choice, by the name of the class or the model."""
    names = view.results.classes if figure.follows == "class" else view.results.models
    variants = {}
    for key, words in view.store.words.items():
        kind, _, variant = key.partition(":")
        if kind != figure.kind:
            continue
        chosen = replace(figure, variant=variant, words=words)
        if variant.isdecimal():
            variants[names[int(variant)]] = chosen
        else:
            variants.setdefault(variant, chosen)  # A class that is called "micro" keeps its name.
    return variants


def _variants(view: View, name: str) -> dict[str, Figure]:
    """Return a chart for each class, model or column that it can be of. The page's first choice comes first."""
    if name not in _CHARTS:
        return {}
    source = _CHARTS[name]
    if source.section is not None and source.section not in view.sections:
        return {}
    figures = [figure for figure in _figures_in(source.build(view)) if figure.kind == source.kind]
    if figures and figures[0].follows:
        return _picker_variants(view, figures[0])
    return {figure.subject: figure for figure in figures}


def chart_names(view: View) -> dict[str, list[str]]:
    """List the charts that a report has, each with what it can be of."""
    subjects = {name: list(_variants(view, name)) for name in _CHARTS}
    return {name: subjects[name] for name in _CHARTS if subjects[name]}


def _figure(view: View, wanted: str) -> Figure:
    """Find the figure that a name such as `roc` or `roc[cat]` stands for."""
    name, _, in_brackets = wanted.partition("[")
    variants = _variants(view, name)
    if name == "roc" and not view.task.has_true_negatives:
        raise InputError(message("entities.no_roc"))
    if not variants:
        choices = suggestion(name, chart_names(view))
        raise InputError(message("render.no_such_chart", name=quoted(name), choices=choices))
    if not in_brackets:
        return next(iter(variants.values()))
    subject = in_brackets.removesuffix("]")
    if subject in variants:
        return variants[subject]
    if list(variants) == [""]:
        raise InputError(message("render.no_variants", name=name, subject=quoted(subject)))
    choices = suggestion(subject, variants)
    raise InputError(message("render.no_such_variant", name=name, subject=quoted(subject), choices=choices))


def _drawn_styles(view: View, figure: Figure, spec: Spec) -> list[Spec]:
    """List the styles of the models that a chart draws, best first."""
    main_dataset = next(iter(figure.data))
    drawn = {row.get("m") for row in spec["datasets"][main_dataset]} - set(view.store.hidden)
    indexes = [view.index[model] for model in view.ranked]
    return [view.store.styles[index] for index in indexes if index in drawn]


def _as_expression(value: Any) -> str:
    """Write a value in Vega's expression language.

    Vega takes a text such as "constructor" or "if" for a word of its own, even in quotes.
    So each text is cut from a longer one.
    """
    if isinstance(value, str):
        return f"slice({json.dumps(' ' + value, ensure_ascii=False)}, 1)"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_expression, value))}]"
    return json.dumps(value)


def _legend(view: View, figure: Figure, has_lines: bool) -> Spec:
    """Specify a legend that gives each model's name, and what the figure says of it."""
    texts = []
    for style in view.store.styles:
        parts = [style["name"], figure.words.entries.get(style["m"])]
        texts.append(" · ".join(part for part in parts if part))
    legend: Spec = {
        "title": None,
        "labelExpr": f"{_as_expression(texts)}[datum.value]",
        "labelLimit": 0,
        "orient": "bottom",
        "direction": "vertical",
        "symbolOpacity": 1,
    }
    if has_lines:
        legend |= {"symbolSize": 400, "symbolType": "stroke"}
    return legend


def _model_encodings(view: View, figure: Figure, spec: Spec) -> dict[str, Spec]:
    """Encode the models by scales, which give a legend, for each channel. There are none if no legend is needed."""
    styles = _drawn_styles(view, figure, spec)
    has_something_to_tell = view.has_rivals or figure.words.entries
    if not (figure.has_legend and styles and has_something_to_tell):
        return {}
    has_lines = figure.kind != "groups"
    legend = _legend(view, figure, has_lines)
    encodings = {}
    for channel in ("color", "strokeDash" if has_lines else "shape"):
        scale = {
            "domain": [style["m"] for style in styles],
            "range": [style[_STYLE_OF_CHANNEL[channel]] for style in styles],
        }
        encodings[channel] = {"field": "m", "type": "nominal", "scale": scale, "legend": legend}
    return encodings


class _Inliner:
    """Puts a chart's data and parameters where they are used. Named ones would clash when Altair joins two charts."""

    def __init__(self, datasets: Spec, parameters: list[Spec], model_encodings: dict[str, Spec]) -> None:
        self._datasets = datasets
        self._parameters = {parameter["name"]: parameter["value"] for parameter in parameters}
        self._model_encodings = model_encodings
        any_parameter = "|".join(self._parameters)
        self._reference = re.compile(rf"(?<![.\w'])(?P<parameter>{any_parameter})\b|data\('(?P<dataset>\w+)'\)")

    def _literal(self, reference: re.Match[str]) -> str:
        if reference["parameter"]:
            return _as_expression(self._parameters[reference["parameter"]])
        return json.dumps(self._datasets[reference["dataset"]])

    def inlined(self, node: Any, key: str = "") -> Any:
        """Copy a part of a specification, which stands under `key`, without any names in it."""
        if isinstance(node, list):
            return [self.inlined(item) for item in node]
        if isinstance(node, str) and key in _EXPRESSION_KEYS:
            return self._reference.sub(self._literal, node)
        if not isinstance(node, dict):
            return node
        if key == "data" and "name" in node:
            return {"values": self._datasets[node["name"]]}
        if key in self._model_encodings and node.get("field") == _STYLE_OF_CHANNEL[key]:
            return self._model_encodings[key]
        return {name: self.inlined(child, name) for name, child in node.items() if name != "name"}


def _size(figure: Figure) -> Spec:
    """Give the width and the height of a chart's plotting area."""
    if figure.width:
        return {"width": figure.width, "height": figure.height}
    if figure.kind in _SQUARE_KINDS:
        return {"width": 300, "height": 300}
    return {"width": 420, "height": max(28, figure.height - 36)}


def named_chart(view: View, wanted: str) -> tuple[Spec, Spec]:
    """Return a chart such as `roc` or `roc[cat]`, and apart from it the style that the PDF gives it."""
    figure = _figure(view, wanted)
    spec = vega.filled(figure, view.store, view.say.code, view.task.wording)
    config = spec["config"] | {"title": {"fontSize": 13, "anchor": "start"}, "legend": {"labelFontSize": 11}}

    inliner = _Inliner(spec["datasets"], spec["params"], _model_encodings(view, figure, spec))
    for key in ("datasets", "params", "config", "background", "padding", "autosize", "usermeta"):
        del spec[key]
    chart: Spec = json.loads(json.dumps(inliner.inlined(spec)))  # Altair's schema takes no tuples.
    title = {"text": {"expr": _as_expression(figure.words.title)}}
    return chart | _size(figure) | {"title": title}, config
