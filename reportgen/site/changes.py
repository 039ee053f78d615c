"""Works out which files a publish writes. It reads a site through `Place`, and changes nothing itself."""

import hashlib
from dataclasses import dataclass
from typing import Protocol

import msgspec
from msgspec.structs import replace

from reportgen import files
from reportgen.errors import InputError, listed, quoted
from reportgen.options import Options
from reportgen.render.page import InSite, render_page, script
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
    """Paths are relative to the site's root, with forward slashes."""

    @property
    def name(self) -> str: ...

    def read(self, path: str) -> bytes | None: ...

    def entries(self, folder: str) -> list[str]: ...


@dataclass(frozen=True)
class Addition:
    name: str
    results: Results
    pdf: bytes | None
    commit: str | None


def _stored_manifest(place: Place, rebuild: bool) -> Manifest | None:
    """None for an empty place, and for a site whose manifest is lost."""
    data = place.read(manifests.FILE_NAME)
    if data is not None and files.has_mark(data, manifests.MARK):
        return manifests.from_json(data, f"{place.name}: {manifests.FILE_NAME}")
    foreign = [
        name for name in place.entries("") if name not in _INCIDENTAL and not name.endswith(files.STAGING_SUFFIX)
    ]
    foreign = [name for name in foreign if not (rebuild and name in ("runs", "assets"))]
    if foreign and files.SITE_MARK not in (place.read("index.html") or b""):
        raise InputError(
            f"{place.name} is not empty ({listed(sorted(foreign), 3)}), and is not a reportgen site. "
            "Choose an empty place, or an unused sub-folder with --prefix."
        )
    return None


def _stored_results(place: Place, name: str) -> Results | None:
    path = f"runs/{name}/{storage.FILE_NAME}"
    data = place.read(path) if manifests.is_plain_name(name) else None
    is_ours = data is not None and (
        files.has_mark(data, files.JSON_MARK) or place.read(f"runs/{name}/run.json") is not None
    )
    return storage.from_json(data or b"", f"{place.name}: {path}") if is_ours else None


def _stored_run(place: Place, name: str, results: Results) -> Run:
    try:
        origin = msgspec.json.decode(place.read(f"runs/{name}/run.json") or b"{}", type=Origin)
    except (msgspec.DecodeError, UnicodeDecodeError):
        origin = Origin()
    return manifests.run_of(name, results, origin, "report.pdf" in place.entries(f"runs/{name}"))


def _known_runs(place: Place, stored: Manifest | None, rebuild: bool, asked: str | None) -> dict[str, Run]:
    """The folders decide: a run that a killed publish left unlisted is taken in, and a deleted one dropped."""
    listed_runs, runs = {run.name: run for run in stored.runs} if stored and not rebuild else {}, {}
    for name in place.entries("runs"):
        if name in listed_runs and name != asked:
            runs[name] = listed_runs[name]
        elif results := _stored_results(place, name):
            runs[name] = _stored_run(place, name, results)
    return runs


class _Writer:
    def __init__(self, place: Place, options: Options, lang: str | None) -> None:
        self._place, self._options, self._lang = place, options, lang
        self.templates = Templates(options.templates)
        content = script(self.templates).encode()
        # Named by its content, so that older runs keep the script that they were written for.
        self.script = f"assets/reportgen-{hashlib.sha256(content).hexdigest()[:12]}.js"
        self.changes: Changes = {}
        self.put(self.script, content)

    def put(self, path: str, content: bytes | None) -> None:
        present, mark = self._place.read(path), _MARKS.get(path.rpartition("/")[2], b"")
        if present is not None and not files.has_mark(present, mark):
            if content is None:
                return
            raise InputError(
                f"{self._place.name}: {path} is there already, and reportgen did not write it. Move "
                "it, or give another --name."
            )
        if present != content:
            self.changes[path] = content

    def put_page(self, name: str, results: Results) -> None:
        shown = replace(
            results, presentation=replace(results.presentation, lang=self._lang or results.presentation.lang)
        )
        self.put(
            f"runs/{name}/index.html",
            render_page(shown, self._options, InSite(f"../../{self.script}", "../../index.html")),
        )


def _add(place: Place, writer: _Writer, runs: dict[str, Run], addition: Addition, may_replace: bool) -> None:
    name, results, folder = addition.name, addition.results, f"runs/{addition.name}"
    if alike := [own for own in place.entries("runs") if own != name and own.casefold() == name.casefold()]:
        raise InputError(
            f"The site has a run {quoted(alike[0])}, which differs from {quoted(name)} only in "
            "case. Give another --name."
        )
    earlier, origin = (
        runs.get(name),
        Origin(1 + max((run.origin.number for run in runs.values()), default=0), addition.commit),
    )
    is_same = earlier is not None and earlier.digest == manifests.digest(results)
    if earlier and not is_same and not may_replace:
        raise InputError(f"The run {quoted(name)} is taken by other results. Give another --name, or --replace.")
    if earlier and is_same:
        origin = earlier.origin if earlier.origin.number else origin
        stored = _stored_results(place, name)
        results = replace(results, provenance=stored.provenance) if stored else results
    keeps_pdf = earlier is not None and is_same and earlier.has_pdf
    if not keeps_pdf:
        writer.put(f"{folder}/report.pdf", addition.pdf)
    writer.put_page(name, results)
    writer.put(f"{folder}/run.json", msgspec.json.encode(origin) + b"\n")
    writer.put(f"{folder}/{storage.FILE_NAME}", storage.to_json(results))  # Last, since it makes the folder a run.
    runs[name] = manifests.run_of(name, results, origin, keeps_pdf or addition.pdf is not None)


def plan(place: Place, addition: Addition | None, options: Options) -> Changes:
    stored = _stored_manifest(place, options.rebuild)
    runs = _known_runs(place, stored, options.rebuild, addition.name if addition else None)
    if addition is None and stored is None and not runs:
        raise InputError(f"{place.name}: there is no site to rebuild. Publish a report first.")
    lang = options.lang or (stored.lang if stored else addition.results.presentation.lang if addition else "en")
    title = options.title if options.title is not None else stored.title if stored else None
    site = Manifest("reportgen-site", 1, lang, title and title.encode(errors="replace").decode(), [])
    writer = _Writer(place, options, options.lang)
    for name in (name for name in runs if options.rebuild and (addition is None or name != addition.name)):
        if results := _stored_results(place, name):
            writer.put_page(name, results)
    if addition:
        _add(place, writer, runs, addition, options.replace)
    site = replace(site, runs=sorted(runs.values(), key=lambda run: (run.origin.number, run.created, run.name)))
    writer.put("index.html", render_index(site, writer.script, writer.templates))
    writer.put(manifests.FILE_NAME, manifests.to_json(site))
    return writer.changes


def empty_site(changes: Changes) -> bytes:
    """The manifest with no runs. Written first, it marks a new folder as ours even if the publish is then killed."""
    site = manifests.from_json(changes[manifests.FILE_NAME] or b"", "")
    assert site is not None
    return manifests.to_json(replace(site, runs=[]))
