"""The sections of a report.

A section is a builder here, a template in `templates/sections`, and its sentences in the locales.
A section of several parts has a folder, whose `__init__.py` puts them together. A part that several sections
show, such as `flips.py`, lies beside them.
"""

from collections.abc import Callable
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.render.sections import (
    by_dataset,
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
from reportgen.render.wording.pooling import describe_reversal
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
_POOLED = (*_POOLED_COUNTS, *_POOLED_CURVES, "working")

# Where the data sets have different classes, these show one data set at a time.
_BY_DATASET = {"matrix": by_dataset.matrices, "classes": by_dataset.classes}


class Section(NamedTuple):
    """A section that is ready for its template."""

    name: str
    title: str
    content: Values
    scope: str  # what its numbers are of, where that is not plain
    template: str


def _scope(view: View, name: str) -> str:
    """Say that a section averages the seeds, or that its pooling puts the models in another order, if it does."""
    if name not in _POOLED_COUNTS + _POOLED_CURVES:
        return ""
    sentences = []
    if view.study.datasets and not view.study.judged_over:
        sentences.append(view.say("scope.datasets"))
    if view.study.seeds:
        sentences.append(view.say("scope.seed_curves" if name in _POOLED_CURVES else "scope.seeds"))
    if name == "classes":
        sentences.append(describe_reversal(view, (view.task.headline("f1"), None)))
    return view.say.join(*sentences)


def _section(view: View, name: str, content: Values) -> Section:
    """Give a section's content its title and its template."""
    title = view.say(f"{name}.title")
    if view.results.by_dataset and name in _BY_DATASET:
        return Section(name=name, title=title, content=content, scope=by_dataset.scope(view), template="by_dataset")
    if name in _POOLED:
        title = view.pooled_title(title)
    return Section(name=name, title=title, content=content, scope=_scope(view, name), template=name)


def _how_to_get(view: View, absent: list[str]) -> list[str]:
    """Say for each absent section what input would bring it. Options that this input would refuse are not named."""
    sources = view.results.provenance.sources
    no_advice = set()
    if view.results.settings.show or not all(source.has_examples for source in sources):
        no_advice.add("mistakes")
    if any(source.is_matrix for source in sources):
        no_advice.add("groups")
    return [view.say(f"{name}.absent") for name in absent if name not in no_advice]


def describe_inapplicable(view: View) -> list[str]:
    """Give a message for each section that was asked for, and that this task or this study never has."""
    choices = ", ".join(view.sections)
    inapplicable = [name for name in view.results.presentation.sections if name not in view.sections]
    return [message("sections.inapplicable", section=name, sections=choices) for name in inapplicable]


def build(view: View) -> list[Section]:
    """Build the sections that apply. Each is told which others there are, and why the rest are absent."""
    wanted = list(filter(view.shows, view.sections))
    if not wanted and (reasons := describe_inapplicable(view)):
        raise InputError(reasons[0])
    store_browser(view)  # This comes first, since the sections link to its lists.

    contents = {}
    absent = []
    builders = _BUILDERS | _BY_DATASET if view.results.by_dataset else _BUILDERS
    for name in wanted:
        content = builders[name](view)
        if content is None:
            absent.append(name)
        else:
            contents[name] = content

    advice = _how_to_get(view, absent)
    if not contents:
        raise InputError(message("sections.none_present", advice=view.say.join(*advice)))

    shared = {"absent": advice, "present": list(contents)}
    return [_section(view, name, content | shared) for name, content in contents.items()]
