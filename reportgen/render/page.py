"""The interactive page: one file, or one that shares its script with the rest of a site."""

import base64
import hashlib
import json
from typing import NamedTuple

from markupsafe import Markup

from reportgen.options.output import PresentationOptions
from reportgen.ownership.marks import PAGE_MARK
from reportgen.render import sections
from reportgen.render.charts import vega
from reportgen.render.charts.figure import Figure, Store
from reportgen.render.templating import Templates
from reportgen.render.view import Published, Values, View
from reportgen.render.wording.headlines import facts_line
from reportgen.render.wording.language import Language
from reportgen.results.records import Results

# The files of `templates/scripts`. They share one scope, and run in this order.
_SCRIPTS = (
    "numbers",
    "format",
    "state",
    "fields",
    "charts",
    "reading",
    "zoom",
    "pictures",
    "tables",
    "matrix",
    "threshold",
    "abstaining",
    "f_beta",
    "examples",
    "sentences",
    "copy",
    "page",
)
_SITE_SCRIPTS = ("distributions", "comparer", "outcome", "two_runs")  # A report of its own does without them.
_COMMIT_CHARACTERS = 10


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


def script(templates: Templates, specs: Values | None = None, *, with_sentences: bool = True) -> str:
    """Return Vega and our scripts as one. `specs` are the charts' specifications, where pages share them."""
    names = [name for name in _SCRIPTS if with_sentences or name != "sentences"]
    if specs is not None:
        names = [*_SITE_SCRIPTS, *names]
    ours = "\n".join(str(templates.source(f"scripts/{name}.js")) for name in names)
    return f'{vega.script()}((sharedSpecs) => {{\n"use strict";\n{ours}\n}})({json.dumps(specs)});\n'


def shared_files(templates: Templates, lang: str) -> tuple[bytes, bytes]:
    """Return the script and the style sheet that a site's pages share."""
    specs = {kind: vega.skeleton(kind, lang, printed=False) for kind in vega.KINDS}
    style = "".join(str(templates.source(f"styles/{name}.css")) for name in ("common", "screen"))
    return script(templates, specs).encode(), style.encode()


def _content_policy(scripts: str, styles: str) -> str:
    """Write a Content Security Policy that allows these scripts and styles, embedded images, and nothing else."""
    return (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )


def frame(templates: Templates, assets: Assets | None, *, with_sentences: bool = False) -> Values:
    """Return what `base.html` needs for scripts and styles. Without a site's `assets`, they are in the page."""
    if assets:
        inline_script = ""
        policy = _content_policy(scripts="'self' file:", styles="'self' file: 'unsafe-inline'")
    else:
        inline_script = script(templates, with_sentences=with_sentences)
        digest = hashlib.sha256(inline_script.encode()).digest()
        policy = _content_policy(scripts=f"'sha256-{base64.b64encode(digest).decode()}'", styles="'unsafe-inline'")
    return {"policy": policy, "inline_script": Markup(inline_script), "assets": assets}


def _for_script(figure: Figure) -> Values:
    """Leave out what the page has elsewhere: the guide in its caption, and a choice's words in the store."""
    values = {key: value for key, value in vars(figure).items() if key not in ("guide", "subject", "width")}
    if figure.follows:
        values["words"] = []
    return values


class Canvas:
    """The figures that the templates place on a page."""

    def __init__(self, store: Store, say: Language) -> None:
        self._store = store
        self._say = say
        self._figures: list[Figure] = []

    def place(self, figure: Figure) -> int:
        """Note a figure, and return its number."""
        self._figures.append(figure)
        return len(self._figures) - 1

    def _specs(self) -> Values:
        """Return the specification of each kind of chart that was placed."""
        kinds = dict.fromkeys(figure.kind for figure in self._figures)
        if "roc" in kinds:  # The reader can switch it to a log axis.
            kinds["roc_log"] = None
        return {kind: vega.skeleton(kind, self._say.code, printed=False) for kind in kinds}

    def payload(self, with_specs: bool) -> Values:
        """Return all that the page needs to draw the figures. In a site, the shared script has the specifications."""
        sentences = self._say.sentences
        return {
            "specs": self._specs() if with_specs else {},
            "figures": [_for_script(figure) for figure in self._figures],
            "styles": self._store.styles,
            "hidden": self._store.hidden,
            "data": self._store.data,
            "words": self._store.words,
            "facts": self._store.facts,
            "sentences": {key: text for key, text in sentences.items() if key.startswith(("script.", "join."))},
        }


def _run_line(view: View, published: Published) -> str:
    """Give a published run's name, its time to the minute, and its commit."""
    minute = view.results.provenance.created.replace("T", " ")[: len("YYYY-MM-DD HH:MM")]
    parts = [view.say("page.run", name=published.name), f"{minute} UTC"]
    if published.commit:
        parts.append(view.say("page.commit", commit=view.short(published.commit[:_COMMIT_CHARACTERS])))
    return " · ".join(parts)


def _store_classes(view: View) -> None:
    """Give the scripts the classes, the one that is chosen at first, and the short forms of long names."""
    classes = view.results.classes
    short_names = {}
    for index, name in enumerate(classes):
        short_name = view.short(name)
        if short_name != name:
            short_names[index] = short_name
    view.store.facts |= {"classes": classes, "class": view.class_index[view.weakest_class], "short": short_names}


def report_values(view: View, published: Published | None = None) -> Values:
    """Return what the page and the PDF both give to the templates."""
    if not view.task.has_positive_class:
        _store_classes(view)
    view.store.facts["digits"] = view.digits
    return {
        "view": view,
        "say": view.say,
        "printed": view.printed,
        "title": view.title,
        "facts": facts_line(view),
        "run": published.name if published else None,
        "run_line": _run_line(view, published) if published else "",
        "models": view.results.models,
        "shown_names": [style["name"] for style in view.store.styles],
        "hidden": view.store.hidden,
        "has_sentences": view.task.has_spans and bool(view.results.listings),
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
    assets = site.assets if site else None
    values = report_values(view, published)
    values |= frame(templates, assets, with_sentences=values["has_sentences"])
    canvas = Canvas(view.store, view.say)
    page = templates.render("page.html", **values, canvas=canvas, site=site)
    return page.encode() + b"\n" + PAGE_MARK + b"\n"
