"""The interactive page: one file, or one that shares its script with the rest of a site."""

import base64
import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from markupsafe import Markup

from reportgen.files import PAGE_MARK
from reportgen.options import Options
from reportgen.render import sections
from reportgen.render.charts import vega
from reportgen.render.charts.figure import Figure, Store, skeleton
from reportgen.render.templating import Templates
from reportgen.render.verdict import facts_line
from reportgen.render.view import View
from reportgen.results.records import Results

_SCRIPTS = ("charts", "tables", "matrix", "threshold", "page")


class InSite(NamedTuple):
    script: str  # relative addresses
    home: str


def script(templates: Templates) -> str:
    own = "\n".join(str(templates.source(f"scripts/{name}.js")) for name in _SCRIPTS)
    return f'{vega.script()}(() => {{\n"use strict";\n{own}\n}})();\n'


def frame(templates: Templates, shared_script: str | None) -> dict[str, Any]:
    """What `base.html` needs for scripts. The policy allows no request, and no script but ours."""
    inline = "" if shared_script else script(templates)
    allowed = (
        "'self' file:"
        if shared_script
        else f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
    )
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )
    return {"policy": policy, "inline_script": Markup(inline), "shared_script": shared_script}


class Canvas:
    """Notes the figures as the templates place them, and then gives the page all that is needed to draw them."""

    def __init__(self, store: Store, lang: str) -> None:
        self._store, self._lang, self._figures = store, lang, list[Figure]()

    def place(self, figure: Figure) -> int:
        self._figures.append(figure)
        return len(self._figures) - 1

    def payload(self) -> dict[str, Any]:
        kinds: Iterable[str] = dict.fromkeys(figure.kind for figure in self._figures)
        return {
            "specs": {kind: skeleton(kind, self._lang, printed=False) for kind in kinds},
            "figures": [
                {key: getattr(own, key) for key in ("kind", "data", "names", "height", "variant")}
                for own in self._figures
            ],
            "styles": self._store.styles,
            "data": self._store.data,
        }


def report_values(view: View, store: Store) -> dict[str, Any]:
    """What the page and the PDF both give to the templates."""
    return {
        "view": view,
        "say": view.say,
        "printed": view.printed,
        "title": view.title,
        "facts": facts_line(view),
        "models": view.results.models,
        "sections": sections.build(view, store),
    }


def render_page(results: Results, options: Options, site: InSite | None = None) -> bytes:
    view, templates = View(results), Templates(options.templates)
    store = Store(view.index, printed=False)
    values = report_values(view, store) | frame(templates, site.script if site else None)
    page = templates.render("page.html", **values, canvas=Canvas(store, view.say.code), home=site and site.home)
    return page.encode() + b"\n" + PAGE_MARK + b"\n"
