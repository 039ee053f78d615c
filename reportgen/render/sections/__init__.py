"""A section is a builder here, a template in `templates/sections`, and its sentences in the locales."""

from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.render.sections import (
    calibration,
    changes,
    classes,
    comparison,
    curves,
    examples,
    f_beta,
    groups,
    matrix,
    method,
    mistakes,
    summary,
    working,
)
from reportgen.render.view import Values, View
from reportgen.words.messages import option

# A builder gives its template's values, or None where the section does not apply.
_BUILDERS = {
    "summary": summary.build,
    "changes": changes.build,
    "comparison": comparison.build,
    "matrix": matrix.build,
    "classes": classes.build,
    "f_beta": f_beta.build,
    "curves": curves.build,
    "calibration": calibration.build,
    "groups": groups.build,
    "mistakes": mistakes.build,
    "working": working.build,
    "method": method.build,
}


_OF_ALL_ROWS = ("matrix", "classes", "f_beta", "curves", "calibration")


class Section(NamedTuple):
    """A section that is ready for its template."""

    name: str
    title: str
    content: Values
    scope: str  # what its numbers are of, where that is not plain


def _scope(view: View, name: str) -> str:
    if name not in _OF_ALL_ROWS:
        return ""
    seeds = "scope.seed_curves" if name in ("curves", "calibration") else "scope.seeds"
    return view.say.join(
        view.say("scope.datasets") if view.study.datasets else "",
        view.say(seeds) if view.study.seeds else "",
    )


def build(view: View) -> list[Section]:
    """Build the sections that apply, and say why others are absent."""
    examples.store(view)
    built = {name: _BUILDERS[name](view) for name in view.task.sections if view.shows(name)}
    absent = {name: view.say(f"{name}.absent") for name, content in built.items() if content is None}
    if view.results.settings.show:
        absent.pop("mistakes", None)
    if not any(built.values()):
        raise InputError(f"{option('sections')}: this report has none of them. {view.say.join(*absent.values())}")
    shared = {"absent": list(absent.values()), "present": [name for name, content in built.items() if content]}
    return [
        Section(name, view.say(f"{name}.title"), content | shared, _scope(view, name))
        for name, content in built.items()
        if content
    ]
