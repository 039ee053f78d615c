"""The interactive page: one file, or one that shares its script with the rest of a site."""

import base64
import hashlib
from typing import NamedTuple

from markupsafe import Markup

from reportgen.files import PAGE_MARK
from reportgen.options import Options
from reportgen.render import sections
from reportgen.render.charts import vega
from reportgen.render.charts.figure import Figure, Store
from reportgen.render.headlines import facts_line
from reportgen.render.templating import Templates
from reportgen.render.view import Values, View
from reportgen.results.records import Results

_SCRIPTS = ("charts", "tables", "matrix", "threshold", "page")


class InSite(NamedTuple):
    """Where a run's page finds the rest of its site."""

    script: str  # relative addresses
    home: str


def script(templates: Templates) -> str:
    """Return Vega and our scripts as one."""
    ours = "\n".join(str(templates.source(f"scripts/{name}.js")) for name in _SCRIPTS)
    return f'{vega.script()}(() => {{\n"use strict";\n{ours}\n}})();\n'


def frame(templates: Templates, shared_script: str | None) -> Values:
    """Return what `base.html` needs for scripts. The policy allows no request, and no script but ours."""
    inline, allowed = "", "'self' file:"
    if not shared_script:
        inline = script(templates)
        allowed = f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )
    return {"policy": policy, "inline_script": Markup(inline), "shared_script": shared_script}


class Canvas:
    """The figures that the templates place on a page."""

    def __init__(self, store: Store, lang: str) -> None:
        self._store = store
        self._lang = lang
        self._figures = list[Figure]()

    def place(self, figure: Figure) -> int:
        """Note a figure, and return its number."""
        self._figures.append(figure)
        return len(self._figures) - 1

    def payload(self) -> Values:
        """Return all that the page needs to draw the figures."""
        kinds = dict.fromkeys(figure.kind for figure in self._figures)
        fields = "kind", "data", "names", "height", "variant"
        return {
            "specs": {kind: vega.skeleton(kind, self._lang, printed=False) for kind in kinds},
            "figures": [{key: getattr(figure, key) for key in fields} for figure in self._figures],
            "styles": self._store.styles,
            "data": self._store.data,
        }


def report_values(view: View) -> Values:
    """Return what the page and the PDF both give to the templates."""
    return {
        "view": view,
        "say": view.say,
        "printed": view.printed,
        "title": view.title,
        "facts": facts_line(view),
        "models": view.results.models,
        "sections": sections.build(view),
    }


def render_page(results: Results, options: Options, site: InSite | None = None) -> bytes:
    """Render the report as HTML."""
    view = View(results)
    templates = Templates(options.templates)
    values = report_values(view) | frame(templates, site.script if site else None)
    page = templates.render("page.html", **values, canvas=Canvas(view.store, view.say.code), home=site and site.home)
    return page.encode() + b"\n" + PAGE_MARK + b"\n"
