"""The sections of a report.

A section is a builder here, a template in `templates/sections`, and its sentences in the locales.
A section of several parts has a folder, whose `__init__.py` puts them together.
"""

from collections.abc import Callable
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.render.sections import (
    calibration,
    changes,
    classes,
    comparison,
    curves,
    f_beta,
    groups,
    matrix,
    method,
    mistakes,
    summary,
    working,
)
from reportgen.render.sections.mistakes.browser import store_browser
from reportgen.render.view import Values, View
from reportgen.words.messages import message

# A builder gives its template's values, or None where the section does not apply.
_BUILDERS: dict[str, Callable[[View], Values | None]] = {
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

# These sections are of all rows together, whatever the design of the study.
_POOLED_COUNTS = ("matrix", "classes", "f_beta")
_POOLED_CURVES = ("curves", "calibration")


class Section(NamedTuple):
    """A section that is ready for its template."""

    name: str
    title: str
    content: Values
    scope: str  # what its numbers are of, where that is not plain


def _scope(view: View, name: str) -> str:
    """Say that a section pools the data sets or averages the seeds, if it does."""
    if name not in _POOLED_COUNTS + _POOLED_CURVES:
        return ""
    sentences = []
    if view.study.datasets:
        sentences.append(view.say("scope.datasets"))
    if view.study.seeds:
        sentences.append(view.say("scope.seed_curves" if name in _POOLED_CURVES else "scope.seeds"))
    return view.say.join(*sentences)


def _how_to_get(view: View, absent: list[str]) -> list[str]:
    """Say for each absent section what input would bring it."""
    if view.results.settings.show:  # The advice for this section is to give that option.
        absent = [name for name in absent if name != "mistakes"]
    return [view.say(f"{name}.absent") for name in absent]


def build(view: View) -> list[Section]:
    """Build the sections that apply. Each is told which others there are, and why the rest are absent."""
    store_browser(view)  # This comes first, since the sections link to its lists.

    contents = {}
    absent = []
    for name in filter(view.shows, view.task.sections):
        content = _BUILDERS[name](view)
        if content is None:
            absent.append(name)
        else:
            contents[name] = content

    advice = _how_to_get(view, absent)
    if not contents:
        raise InputError(message("sections.none_present", advice=view.say.join(*advice)))

    shared = {"absent": advice, "present": list(contents)}
    return [
        Section(name=name, title=view.say(f"{name}.title"), content=content | shared, scope=_scope(view, name))
        for name, content in contents.items()
    ]
