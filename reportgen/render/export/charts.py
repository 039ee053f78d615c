"""The sections' charts by name, as Vega-Lite specifications that stand alone."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from reportgen.errors import InputError
from reportgen.render.charts import vega
from reportgen.render.charts.figure import Figure
from reportgen.render.sections import calibration, changes, comparison, curves, f_beta, groups, matrix, summary
from reportgen.render.view import View
from reportgen.words.messages import quoted, suggestion

Spec = dict[str, Any]
# Each chart's section and kind.
_CHARTS = {
    "summary": (summary.build, "leaders"),
    "changes": (changes.build, "forest"),
    "comparison": (comparison.build, "forest"),
    "critical_difference": (comparison.build, "ranks"),
    "matrix": (matrix.figures, "matrix"),
    "f_beta": (f_beta.build, "f_beta"),
    "pr": (curves.build, "pr"),
    "roc": (curves.build, "roc"),
    "calibration": (calibration.build, "reliability"),
    "scores": (calibration.build, "histogram"),
    "decision": (calibration.build, "decision"),
    "gain": (calibration.build, "gain"),
    "lift": (calibration.build, "lift"),
    "groups": (groups.build, "groups"),
    "over_time": (groups.build, "over_time"),
}
_SQUARE = ("pr", "roc", "reliability", "gain")
_EXPRESSIONS = ("filter", "expr", "labelExpr", "calculate")
_MODEL_CHANNELS = {"color": "color", "strokeDash": "dash", "shape": "shape"}


def _figures_in(content: Any) -> Iterator[Figure]:
    if isinstance(content, Figure):
        yield content
    elif isinstance(content, list | dict):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _figures_in(part)


def _variants(view: View, name: str) -> dict[str, Figure]:
    """Return a chart for each class, model or column that it can be of. The page's first choice comes first."""
    build, kind = _CHARTS[name]
    figures = [figure for figure in _figures_in(build(view)) if figure.kind == kind]
    if not figures or not figures[0].follows:
        return {figure.subject: figure for figure in figures}
    figure, words = figures[0], view.store.words
    names = view.results.classes if figure.follows == "class" else view.results.models
    variants = [key.partition(":")[2] for key in words if key.startswith(f"{kind}:")]
    return {
        names[int(each)] if each.isdecimal() else each: replace(figure, variant=each, words=words[f"{kind}:{each}"])
        for each in variants
    }


def chart_names(view: View) -> dict[str, list[str]]:
    """List the charts that a report has, each with what it can be of."""
    return {name: list(variants) for name in _CHARTS if (variants := _variants(view, name))}


def _figure(view: View, wanted: str) -> Figure:
    name, _, rest = wanted.partition("[")
    if not (variants := _variants(view, name) if name in _CHARTS else {}):
        raise InputError(f"This report has no chart {quoted(name)}. {suggestion(name, chart_names(view))}")
    subject = rest.removesuffix("]") if rest else next(iter(variants))
    if subject not in variants:
        choices = suggestion(subject, variants) if any(variants) else "It has one form only."
        raise InputError(f"There is no {name} chart of {quoted(subject)}. {choices}")
    return variants[subject]


def _legend(view: View, figure: Figure, spec: Spec) -> dict[str, Spec]:
    """Encode the models that are drawn by scales, which give a legend."""
    drawn = {row.get("m") for row in spec["datasets"][next(iter(figure.data))]} - set(view.store.hidden)
    styles = [view.store.styles[view.index[model]] for model in view.ranked if view.index[model] in drawn]
    if not (figure.has_legend and styles and (view.has_rivals or figure.words.entries)):
        return {}
    texts = [
        " · ".join(filter(None, [each["name"], figure.words.entries.get(each["m"])])) for each in view.store.styles
    ]
    legend = {
        "title": None,
        "labelExpr": f"{json.dumps(texts, ensure_ascii=False)}[datum.value]",
        "labelLimit": 0,
        "orient": "bottom",
    }
    has_lines = figure.kind != "groups"
    legend |= {"direction": "vertical", "symbolOpacity": 1}
    legend |= {"symbolSize": 400, "symbolType": "stroke"} if has_lines else {}
    encodings = {}
    for channel in ("color", "strokeDash" if has_lines else "shape"):
        scale = {"domain": [each["m"] for each in styles], "range": [each[_MODEL_CHANNELS[channel]] for each in styles]}
        encodings[channel] = {"field": "m", "type": "nominal", "scale": scale, "legend": legend}
    return encodings


def _self_contained(spec: Spec, models: dict[str, Spec]) -> Spec:
    """Put the data and the parameters where they are used. Named ones would clash when Altair joins two charts."""
    datasets = spec.pop("datasets")
    values = {param["name"]: param["value"] for param in spec.pop("params")}
    named = re.compile(rf"(?<![.\w'])({'|'.join(values)})\b|data\('(\w+)'\)")

    def resolved(node: Any, key: str = "") -> Any:
        if isinstance(node, list):
            return [resolved(each) for each in node]
        if isinstance(node, str) and key in _EXPRESSIONS:
            return named.sub(lambda found: json.dumps(values[found[1]] if found[1] else datasets[found[2]]), node)
        if not isinstance(node, dict):
            return node
        if key == "data" and "name" in node:
            return {"values": datasets[node["name"]]}
        if key in models and node.get("field") == _MODEL_CHANNELS[key]:
            return models[key]
        return {name: resolved(each, name) for name, each in node.items() if name != "name"}

    result: Spec = json.loads(json.dumps(resolved(spec)))  # Altair's schema takes no tuples.
    return result


def named_chart(view: View, wanted: str) -> tuple[Spec, Spec]:
    """Return a chart such as `roc` or `roc[cat]`, and apart from it the style that the PDF gives it."""
    figure = _figure(view, wanted)
    spec = vega.filled(figure, view.store, view.say.code)
    config = spec["config"] | {"title": {"fontSize": 13, "anchor": "start"}, "legend": {"labelFontSize": 11}}
    for key in ("config", "background", "padding", "autosize", "usermeta"):
        del spec[key]
    width, height = (300, 300) if figure.kind in _SQUARE else (420, max(28, figure.height - 36))
    size = {"width": figure.width or width, "height": figure.height if figure.width else height}
    title = {"text": {"expr": json.dumps(figure.words.title, ensure_ascii=False)}}
    return _self_contained(spec, _legend(view, figure, spec)) | size | {"title": title}, config
