"""The interactive page: one file, or one that shares its script with the rest of a site."""

import base64
import hashlib
import json
from typing import NamedTuple

from markupsafe import Markup

from reportgen.files import PAGE_MARK
from reportgen.options.output import PresentationOptions
from reportgen.render import sections
from reportgen.render.charts import vega
from reportgen.render.charts.figure import Figure, Store
from reportgen.render.templating import Templates
from reportgen.render.view import Published, Values, View
from reportgen.render.wording.headlines import facts_line
from reportgen.render.wording.language import language
from reportgen.results.records import Results

_SCRIPTS = (
    "format",
    "state",
    "charts",
    "reading",
    "zoom",
    "pictures",
    "tables",
    "matrix",
    "threshold",
    "f_beta",
    "examples",
    "copy",
    "page",
)


class Assets(NamedTuple):
    """The addresses of the files that a site's pages share."""

    script: str
    style: str


class InSite(NamedTuple):
    """Where a run's page finds the rest of its site. Addresses are relative."""

    assets: Assets
    home: str
    neighbours: str  # a script that lists the runs which follow each other
    has_pdf: bool


def script(templates: Templates, specs: Values | None = None) -> str:
    """Return Vega and our scripts as one. `specs` are the charts' specifications, where pages share them."""
    ours = "\n".join(str(templates.source(f"scripts/{name}.js")) for name in _SCRIPTS)
    return f'{vega.script()}((sharedSpecs) => {{\n"use strict";\n{ours}\n}})({json.dumps(specs)});\n'


def shared_files(templates: Templates, lang: str) -> tuple[bytes, bytes]:
    """Return the script and the style sheet that a site's pages share."""
    specs = {kind: vega.skeleton(kind, lang, printed=False) for kind in vega.KINDS}
    style = "".join(str(templates.source(f"styles/{name}.css")) for name in ("common", "screen"))
    return script(templates, specs).encode(), style.encode()


def frame(templates: Templates, assets: Assets | None) -> Values:
    """Return what `base.html` needs for scripts and styles. The policy allows nothing but ours."""
    inline, scripts, styles = "", "'self' file:", "'self' file: 'unsafe-inline'"
    if not assets:
        inline, styles = script(templates), "'unsafe-inline'"
        scripts = f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
    policy = (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )
    return {"policy": policy, "inline_script": Markup(inline), "assets": assets}


def _for_script(figure: Figure) -> Values:
    """Leave out what the page has elsewhere: the guide in its caption, and a choice's words in the store."""
    values = {key: value for key, value in vars(figure).items() if key not in ("guide", "subject", "width")}
    return values | ({"words": []} if figure.follows else {})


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

    def payload(self, with_specs: bool) -> Values:
        """Return all that the page needs to draw the figures."""
        kinds = dict.fromkeys(figure.kind for figure in self._figures)
        if "roc" in kinds:
            kinds["roc_log"] = None
        sentences = language(self._lang).sentences
        return {
            "specs": {kind: vega.skeleton(kind, self._lang, printed=False) for kind in kinds if with_specs},
            "figures": [_for_script(figure) for figure in self._figures],
            "styles": self._store.styles,
            "hidden": self._store.hidden,
            "data": self._store.data,
            "words": self._store.words,
            "facts": self._store.facts,
            "sentences": {key: text for key, text in sentences.items() if key.startswith(("script.", "join."))},
        }


def _run_line(view: View, published: Published) -> str:
    date = view.results.provenance.created.replace("T", " ")[:16]
    commit = [view.say("page.commit", commit=view.short(published.commit[:10]))] if published.commit else []
    return " · ".join([view.say("page.run", name=published.name), f"{date} UTC", *commit])


def report_values(view: View, published: Published | None = None) -> Values:
    """Return what the page and the PDF both give to the templates."""
    if not view.task.has_positive_class:
        classes = view.results.classes
        view.store.facts |= {"classes": classes, "class": view.class_index[view.weakest_class]}
        view.store.facts["short"] = {at: text for at, name in enumerate(classes) if (text := view.short(name)) != name}
    view.store.facts["digits"] = view.digits
    return {
        "view": view,
        "say": view.say,
        "printed": view.printed,
        "title": view.title,
        "facts": facts_line(view),
        "run": published and published.name,
        "run_line": _run_line(view, published) if published else "",
        "models": view.results.models,
        "shown_names": [style["name"] for style in view.store.styles],
        "hidden": view.store.hidden,
        "sections": sections.build(view),
    }


def render_page(
    results: Results,
    options: PresentationOptions,
    site: InSite | None = None,
    published: Published | None = None,
) -> bytes:
    """Render the report as HTML."""
    view = View(results)
    templates = Templates(options.templates)
    values = report_values(view, published) | frame(templates, site.assets if site else None)
    page = templates.render("page.html", **values, canvas=Canvas(view.store, view.say.code), site=site)
    return page.encode() + b"\n" + PAGE_MARK + b"\n"
