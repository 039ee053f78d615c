"""A section is a builder here, a template in `templates/sections`, and its sentences in the locales."""

from collections.abc import Callable
from typing import Any, NamedTuple

from reportgen.render.charts.figure import Store
from reportgen.render.sections import (
    calibration,
    classes,
    comparison,
    curves,
    f_beta,
    groups,
    matrix,
    method,
    mistakes,
    summary,
    threshold,
)
from reportgen.render.view import View

# A builder gives its template's values, or None where the section does not apply.
_BUILDERS: dict[str, Callable[[View, Store], dict[str, Any] | None]] = {
    "summary": summary.build,
    "comparison": comparison.build,
    "matrix": matrix.build,
    "classes": classes.build,
    "f_beta": f_beta.build,
    "curves": curves.build,
    "threshold": threshold.build,
    "calibration": calibration.build,
    "groups": groups.build,
    "mistakes": mistakes.build,
    "method": method.build,
}


class Section(NamedTuple):
    name: str
    title: str
    content: dict[str, Any]


def build(view: View, store: Store) -> list[Section]:
    built = {name: builder(view, store) for name, builder in _BUILDERS.items()}
    cannot_apply = (
        ("matrix",) if view.results.task == "multilabel" else ("mistakes",) * bool(view.results.settings.show)
    )
    absent = [
        view.say(f"{name}.absent") for name, content in built.items() if content is None and name not in cannot_apply
    ]
    return [
        Section(name, view.say(f"{name}.title"), content | {"absent": absent})
        for name, content in built.items()
        if content
    ]
