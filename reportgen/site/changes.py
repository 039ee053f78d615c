"""Works out which files a publish writes. It reads a site through `Place`, and changes nothing itself."""

import hashlib
from dataclasses import dataclass
from typing import Protocol

import msgspec
from msgspec.structs import replace

from reportgen import files
from reportgen.errors import InputError, listed, quoted
from reportgen.options import Options
from reportgen.render.page import Assets, InSite, render_page, shared_files
from reportgen.render.templating import Templates
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site import manifest as manifests
from reportgen.site.index import render_index
from reportgen.site.manifest import Manifest, Origin, Run

Changes = dict[str, bytes | None]  # in the order of writing; None deletes

# What hosts and systems leave in a place that is otherwise empty.
_INCIDENTAL = frozenset(["CNAME", ".nojekyll", ".git", ".gitignore", ".gitkeep", ".DS_Store", "Thumbs.db"])
_MARKS = {
    "index.html": b"<!-- a reportgen ",
    "report.pdf": files.PDF_MARK,
    storage.FILE_NAME: files.JSON_MARK,
    "run.json": b'"number"',
}


class Place(Protocol):
    """Where a site is kept. Paths are relative to its root, with forward slashes."""

    name: str

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder."""


@dataclass(frozen=True)
class Addition:
    """A run to publish."""

    name: str
    results: Results
    pdf: bytes | None
    commit: str | None


def in_language(results: Results, lang: str | None) -> Results:
    """Return the results presented in a language, if one is given."""
    return replace(results, presentation=replace(results.presentation, lang=lang or results.presentation.lang))


def _read_manifest(place: Place, rebuild: bool) -> Manifest | None:
    """Return the manifest, or None for an empty place and for a site that has lost it."""
    data = place.read(manifests.FILE_NAME)
    if data is not None and files.has_mark(data, manifests.MARK):
        return manifests.from_json(data, f"{place.name}: {manifests.FILE_NAME}")
    expected = _INCIDENTAL | {"runs", "assets"} if rebuild else _INCIDENTAL
    foreign = [name for name in place.entries("") if name not in expected and not name.endswith(files.STAGING_SUFFIX)]
    if foreign and files.SITE_MARK not in (place.read("index.html") or b""):
        raise InputError(
            f"{place.name} is not empty ({listed(sorted(foreign), 3)}), and is not a reportgen site. "
            "Choose an empty place, or an unused sub-folder with --prefix."
        )
    return None


def _read_results(place: Place, name: str) -> Results | None:
    path = f"runs/{name}/{storage.FILE_NAME}"
    data = place.read(path) if manifests.is_plain_name(name) else None
    if data is None or (not files.has_mark(data, files.JSON_MARK) and place.read(f"runs/{name}/run.json") is None):
        return None
    return storage.from_json(data, f"{place.name}: {path}")


def _read_run(place: Place, name: str, results: Results) -> Run:
    try:
        origin = msgspec.json.decode(place.read(f"runs/{name}/run.json") or b"{}", type=Origin)
    except (msgspec.DecodeError, UnicodeDecodeError):
        origin = Origin()
    return manifests.summarise_run(name, results, origin, "report.pdf" in place.entries(f"runs/{name}"))


def _find_runs(place: Place, stored: Manifest | None, rebuild: bool, asked: str | None) -> dict[str, Run]:
    """List the runs by their folders: one that a killed publish left unlisted is taken in, a deleted one dropped."""
    listed_runs = {run.name: run for run in stored.runs} if stored and not rebuild else {}
    runs = {}
    for name in place.entries("runs"):
        if name in listed_runs and name != asked:
            runs[name] = listed_runs[name]
        elif results := _read_results(place, name):
            runs[name] = _read_run(place, name, results)
    return runs


class _Writer:
    def __init__(self, place: Place, options: Options) -> None:
        self._place, self._options = place, options
        self.templates = Templates(options.templates)
        self.changes: Changes = {}
        self._assets: dict[str, list[str]] = {}

    def assets(self, lang: str, root: str = "") -> Assets:
        """Plan to write the shared files. They are named by content, so older runs keep those that they need."""
        if lang not in self._assets:
            self._assets[lang] = []
            for content, suffix in zip(shared_files(self.templates, lang), ("js", "css"), strict=True):
                self._assets[lang].append(f"assets/reportgen-{hashlib.sha256(content).hexdigest()[:12]}.{suffix}")
                self.put(self._assets[lang][-1], content)
        return Assets(*(root + path for path in self._assets[lang]))

    def put(self, path: str, content: bytes | None) -> None:
        """Plan to write or delete a file, unless it is unchanged or not ours."""
        present = self._place.read(path)
        mark = _MARKS.get(path.rpartition("/")[2], b"")
        if present is not None and not files.has_mark(present, mark):
            if content is None:
                return
            remedy = "Move it, or give another --name."
            raise InputError(f"{self._place.name}: {path} is there already, and reportgen did not write it. {remedy}")
        if present != content:
            self.changes[path] = content

    def put_page(self, name: str, results: Results) -> None:
        """Plan to write a run's page."""
        results = in_language(results, self._options.lang)
        site = InSite(self.assets(results.presentation.lang, "../../"), "../../index.html")
        self.put(f"runs/{name}/index.html", render_page(results, self._options, site))


def _add(place: Place, writer: _Writer, runs: dict[str, Run], addition: Addition, may_replace: bool) -> None:
    name = addition.name
    results = addition.results
    folder = f"runs/{addition.name}"
    for other in place.entries("runs"):
        if other != name and other.casefold() == name.casefold():
            problem = f"The site has a run {quoted(other)}, which differs from {quoted(name)} only in case."
            raise InputError(f"{problem} Give another --name.")
    earlier = runs.get(name)
    origin = Origin(1 + max((run.origin.number for run in runs.values()), default=0), addition.commit)
    is_same = earlier is not None and earlier.digest == manifests.digest(results)
    if earlier and not is_same and not may_replace:
        raise InputError(f"The run {quoted(name)} is taken by other results. Give another --name, or --replace.")
    if earlier and is_same:
        origin = earlier.origin if earlier.origin.number else origin
        stored = _read_results(place, name)
        results = replace(results, provenance=stored.provenance) if stored else results
    keeps_pdf = earlier is not None and is_same and earlier.has_pdf
    if not keeps_pdf:
        writer.put(f"{folder}/report.pdf", addition.pdf)
    writer.put_page(name, results)
    writer.put(f"{folder}/run.json", msgspec.json.encode(origin) + b"\n")
    writer.put(f"{folder}/{storage.FILE_NAME}", storage.to_json(results))  # Last, since it makes the folder a run.
    runs[name] = manifests.summarise_run(name, results, origin, keeps_pdf or addition.pdf is not None)


def plan(place: Place, addition: Addition | None, options: Options) -> Changes:
    """Work out the changes that add a run, rebuild the site, or both."""
    stored = _read_manifest(place, options.rebuild)
    added = addition.name if addition else None
    runs = _find_runs(place, stored, options.rebuild, added)
    if addition is None and stored is None and not runs:
        raise InputError(f"{place.name}: there is no site to rebuild. Publish a report first.")
    site = stored or Manifest("reportgen-site", 1, addition.results.presentation.lang if addition else "en", None, [])
    title = site.title if options.title is None else options.title
    site = replace(site, lang=options.lang or site.lang, title=title and title.encode(errors="replace").decode())
    writer = _Writer(place, options)
    for name in runs:
        if options.rebuild and name != added and (results := _read_results(place, name)):
            writer.put_page(name, results)
    if addition:
        _add(place, writer, runs, addition, options.replace)
    site = replace(site, runs=sorted(runs.values(), key=lambda run: (run.origin.number, run.created, run.name)))
    writer.put("index.html", render_index(site, writer.assets(site.lang), writer.templates))
    writer.put(manifests.FILE_NAME, manifests.to_json(site))
    return writer.changes


def empty_site(changes: Changes) -> bytes:
    """Encode the manifest without runs. Written first, it marks a new folder as ours even if the publish is killed."""
    site = manifests.from_json(changes[manifests.FILE_NAME] or b"", "")
    assert site is not None
    return manifests.to_json(replace(site, runs=[]))
