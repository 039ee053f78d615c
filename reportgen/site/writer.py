"""The files of a site, as changes that are planned and not yet made."""

import hashlib
import json
from collections.abc import Mapping
from itertools import pairwise
from urllib.parse import quote

from msgspec.structs import replace

from reportgen import files
from reportgen.errors import EnvironmentProblem, InputError
from reportgen.options.site import SiteOptions
from reportgen.render.page import Assets, InSite, render_page, shared_files
from reportgen.render.templating import Templates
from reportgen.render.view import Published
from reportgen.render.wording.language import language
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site.manifest import Run
from reportgen.site.place import Changes, Place

_NEIGHBOURS = "assets/neighbours.js"
# The results come first, since they make a folder a run.
_OF_RUN = {
    storage.FILE_NAME: files.JSON_MARK,
    "index.html": b"<!-- a reportgen ",
    "report.pdf": files.PDF_MARK,
    "run.json": b'"number"',
}
_MARKS = _OF_RUN | {"neighbours.js": b"reportgenNeighbours"}


def in_language(results: Results, lang: str | None) -> Results:
    """Return the results presented in a language, if one is given."""
    return replace(results, presentation=replace(results.presentation, lang=lang or results.presentation.lang))


class Writer:
    """Collects the changes to a site."""

    def __init__(self, place: Place, options: SiteOptions) -> None:
        self._place, self._options = place, options
        self.templates = Templates(options.presentation.templates)
        self.changes: Changes = {}
        self.remarks: list[str] = []
        self.given_up: set[str] = (
            set()
        )  # runs that are being replaced or removed, whose files may have lost their marks
        self._assets: dict[str, list[str]] = {}

    def put(self, path: str, content: bytes | None) -> None:
        """Plan to write or delete a file, unless it is unchanged or not ours."""
        present, (folder, _, name) = self._place.read(path), path.rpartition("/")
        is_ours = present is None or files.has_mark(present, _MARKS.get(name, b""))
        if not is_ours and folder.removeprefix("runs/") not in self.given_up:
            if content is None:
                return
            remedy = "Move it, or give another --name."
            raise InputError(f"{self._place.name}: {path} is there already, and reportgen did not write it. {remedy}")
        if present != content:
            self.changes[path] = content

    def assets(self, lang: str, root: str = "") -> Assets:
        """Plan to write the shared files. They are named by content, so older runs keep those that they need."""
        if lang not in self._assets:
            self._assets[lang] = []
            for content, suffix in zip(shared_files(self.templates, lang), ("js", "css"), strict=True):
                self._assets[lang].append(f"assets/reportgen-{hashlib.sha256(content).hexdigest()[:12]}.{suffix}")
                self.put(self._assets[lang][-1], content)
        return Assets(*(root + path for path in self._assets[lang]))

    def put_page(self, run: Run, results: Results) -> None:
        """Plan to write a run's page."""
        results = in_language(results, run.origin.lang)
        assets, published = self.assets(results.presentation.lang, "../../"), Published(run.name, run.origin.commit)
        site = InSite(assets, "../../index.html", f"../../{_NEIGHBOURS}", run.has_pdf)
        self.put(f"runs/{run.name}/index.html", render_page(results, self._options.presentation, site, published))

    def put_pdf(self, run: Run, results: Results, otherwise: bytes | None) -> bool:
        """Plan to write a run's PDF, and tell whether it has one. Without Pango or fonts, `otherwise` must do."""
        from reportgen.render.pdf import render_pdf

        content: bytes | None
        try:
            published = Published(run.name, run.origin.commit)
            content, remarks = render_pdf(in_language(results, run.origin.lang), self._options.presentation, published)
        except EnvironmentProblem as error:
            if self._options.pdf:
                raise
            outcome = "is published as it was" if otherwise else "is removed, since it is of other results"
            content, remarks = otherwise, [f"The PDF of {run.name} cannot be typeset here, and {outcome}. {error}"]
        self.remarks += remarks
        self.put(f"runs/{run.name}/report.pdf", content)
        return content is not None

    def remove_run(self, name: str) -> None:
        """Plan to delete a run's files. Others in its folder stay."""
        self.given_up.add(name)
        for file in _OF_RUN:
            self.put(f"runs/{name}/{file}", None)

    def put_links(self, series: Mapping[str, list[Run]], lang: str) -> None:
        """Plan each series' link to its latest run; and the list of neighbours, which spares the older runs' pages."""
        for name in self._place.entries("latest"):
            if name not in series and self._place.entries(f"latest/{name}"):
                self.put(f"latest/{name}/index.html", None)
        for name, runs in series.items():
            values = {
                "say": language(lang),
                "run": runs[-1].name,
                "to": f"../../runs/{quote(runs[-1].name)}/index.html",
            }
            page = self.templates.render("latest.html", **values).encode()
            self.put(f"latest/{name}/index.html", page + b"\n" + files.SITE_MARK + b"\n")
        pairs = ",\n".join(json.dumps([a.name, b.name]) for runs in series.values() for a, b in pairwise(runs))
        self.put(_NEIGHBOURS, f"window.reportgenNeighbours = [\n{pairs}\n];\n".encode())
