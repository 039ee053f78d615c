"""The files of a site, as changes that are planned and not yet made."""

import hashlib
import json
from collections.abc import Callable, Mapping
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.options.site import SiteOptions
from reportgen.ownership import ledger, marks, shapes
from reportgen.ownership.ledger import Ledger, Version, checksum
from reportgen.render.page import Assets, InSite, render_page, shared_files
from reportgen.render.templating import Templates
from reportgen.render.view import Published
from reportgen.render.wording.language import language
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site import comparable, layout, manifest
from reportgen.site.index import render_index
from reportgen.site.manifest import Manifest, Run
from reportgen.site.place import Changes, Place
from reportgen.site.runs import by_series
from reportgen.words.messages import message
from reportgen.words.sentences import LanguageCode

_KIND = "site"  # of every file, in the ledger

# A run's files. The results go first, since they make a folder a run.
_RUN_FILES = (storage.FILE_NAME, layout.PAGE, layout.PDF, layout.ORIGIN, comparable.FILE_NAME)
# How a file is judged that the ledger does not list. An asset is named by its content, so any other is an edit.
_SHAPES: dict[str, Callable[[bytes], bool]] = {
    storage.FILE_NAME: shapes.is_results,
    layout.PAGE: shapes.is_page,
    layout.PDF: shapes.is_pdf,
    layout.ORIGIN: shapes.is_origin,
    comparable.FILE_NAME: shapes.is_comparable_run,
    "neighbours.js": shapes.is_neighbours,
}


def in_language(results: Results, lang: LanguageCode | None) -> Results:
    """Return the results presented in a language, if one is given."""
    if lang is None:
        return results
    return replace(results, presentation=replace(results.presentation, lang=lang))


class Writer:
    """Collects the changes to a site."""

    def __init__(self, place: Place, options: SiteOptions) -> None:
        self._place = place
        self._options = options
        self._templates = Templates(options.presentation.templates)
        self._given_up: set[str] = set()
        self._asset_paths: dict[str, list[str]] = {}  # by language
        self._ledger = Ledger(place.read(ledger.FILE_NAME))
        self._changes: Changes = {}
        self.warnings: list[str] = []

    @property
    def changes(self) -> Changes:
        """Return what is planned, after the ledger that records it."""
        if not self._changes:
            return {}
        return {ledger.FILE_NAME: self._ledger.to_bytes(), **self._changes}

    def give_up(self, run_name: str) -> None:
        """Allow a run's files to be replaced or deleted even if they are damaged or changed."""
        self._given_up.add(layout.run_folder(run_name))

    def _is_ours(self, path: str, present: bytes) -> bool:
        """Tell whether a file is still as we wrote it, or has been given up."""
        folder, _, name = path.rpartition("/")
        if folder in self._given_up:
            return True
        version = Version(_KIND, checksum(present))
        return self._ledger.is_ours(path, version, looks_untouched=lambda: name in _SHAPES and _SHAPES[name](present))

    def _put(self, path: str, content: bytes | None) -> None:
        """Plan to write a file, or for None to delete it, unless it is unchanged or not ours."""
        present = self._place.read(path)
        if content is None:
            if present is not None and self._is_ours(path, present):
                self._ledger.forget(path)
                self._changes[path] = None
            return

        new = Version(_KIND, checksum(content))
        replaced = None if present is None else checksum(present)
        if present is not None and replaced != new.checksum and not self._is_ours(path, present):
            raise InputError(message("site.not_ours", place=self._place.name, path=path))
        self._ledger.record(path, new, replaced)
        if present != content:
            self._changes[path] = content

    def _assets(self, lang: str, root: str = "") -> Assets:
        """Plan to write the shared files. They are named by content, so older runs keep those that they need."""
        if lang not in self._asset_paths:
            paths = []
            for content, suffix in zip(shared_files(self._templates, lang), ("js", "css"), strict=True):
                path = f"{layout.ASSETS}/reportgen-{hashlib.sha256(content).hexdigest()[:12]}.{suffix}"
                self._put(path, content)
                paths.append(path)
            self._asset_paths[lang] = paths
        script, styles = self._asset_paths[lang]
        return Assets(root + script, root + styles)

    def put_origin(self, run: Run) -> None:
        """Plan to write a run's `run.json`."""
        self._put(layout.run_file(run.name, layout.ORIGIN), msgspec.json.encode(run.origin) + b"\n")

    def put_results(self, run: Run, results: Results) -> None:
        """Plan to write a run's `metrics.json`."""
        self._put(layout.run_file(run.name, storage.FILE_NAME), storage.to_json(results))

    def has_comparable(self, run: Run) -> bool:
        """Tell whether a run has its script for comparing. The ledger knows, so no run's folder need be read."""
        return bool(self._ledger.versions(layout.run_file(run.name, comparable.FILE_NAME)))

    def put_comparable(self, run: Run, results: Results) -> None:
        """Plan to write the script by which the index compares a run with any other."""
        self._put(layout.run_file(run.name, comparable.FILE_NAME), comparable.to_script(results))

    def put_page(self, run: Run, results: Results) -> None:
        """Plan to write a run's page, and the script by which the index compares it."""
        self.put_comparable(run, results)
        results = in_language(results, run.origin.lang)
        assets = self._assets(results.presentation.lang, layout.UP_TO_ROOT)
        site = InSite(assets, layout.UP_TO_ROOT + layout.PAGE, layout.UP_TO_ROOT + layout.NEIGHBOURS, run.has_pdf)
        page = render_page(results, self._options.presentation, site, Published(run.name, run.origin.commit))
        self._put(layout.run_file(run.name, layout.PAGE), page)

    def put_pdf(self, run: Run, results: Results, otherwise: bytes | None) -> bool:
        """Plan to write a run's PDF, and tell whether it has one. Without Pango or fonts, `otherwise` must do."""
        from reportgen.render.pdf import render_pdf

        results = in_language(results, run.origin.lang)
        content: bytes | None
        try:
            content, warnings = render_pdf(results, self._options.presentation, Published(run.name, run.origin.commit))
        except EnvironmentProblem as error:
            if self._options.pdf:
                raise
            content = otherwise
            warnings = [message("site.pdf_kept" if otherwise else "site.pdf_removed", run=run.name, error=error)]
        self.warnings += warnings
        self._put(layout.run_file(run.name, layout.PDF), content)
        return content is not None

    def remove_run(self, name: str) -> None:
        """Plan to delete a run's files. Others in its folder stay."""
        self.give_up(name)
        for file in _RUN_FILES:
            self._put(layout.run_file(name, file), None)

    def _put_latest_links(self, series: Mapping[str, list[Run]], lang: str) -> None:
        """Plan each series' link to its latest run, and delete those of series that are gone."""
        for name in self._place.entries(layout.LATEST):
            if name not in series and self._place.entries(layout.latest_folder(name)):
                self._put(layout.latest_page(name), None)
        for name, runs in series.items():
            latest = runs[-1].name
            address = layout.UP_TO_ROOT + layout.link_to(layout.run_file(latest, layout.PAGE))
            page = self._templates.render("latest.html", say=language(lang), run=latest, to=address)
            self._put(layout.latest_page(name), page.encode() + b"\n" + marks.SITE_MARK + b"\n")

    def _put_neighbours(self, series: Mapping[str, list[Run]]) -> None:
        """Plan the script that tells each page its previous and next run, so that older pages need not change."""
        pairs = [[earlier.name, later.name] for runs in series.values() for earlier, later in pairwise(runs)]
        lines = ",\n".join(map(json.dumps, pairs))
        self._put(layout.NEIGHBOURS, f"window.reportgenNeighbours = [\n{lines}\n];\n".encode())

    def put_front(self, site: Manifest) -> None:
        """Plan the files that are of the whole site: its links, its index and its manifest."""
        series = by_series(site.runs)
        self._put_latest_links(series, site.lang)
        self._put_neighbours(series)
        self._put(layout.PAGE, render_index(site, self._assets(site.lang), self._templates))
        # The manifest is read and carried over, or mended if it is damaged, so it need not be as we wrote it.
        encoded = manifest.to_json(site)
        if self._place.read(manifest.FILE_NAME) != encoded:
            self._changes[manifest.FILE_NAME] = encoded
