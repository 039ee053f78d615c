"""Works out which files a publish writes. It reads a site through `Place`, and changes nothing itself."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from reportgen.changes.since import compared
from reportgen.errors import InputError
from reportgen.options.site import SiteOptions
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site import manifest as manifests
from reportgen.site.index import render_index
from reportgen.site.manifest import Manifest, Origin, Run
from reportgen.site.place import Changes, Place, read_manifest
from reportgen.site.runs import by_series, find_runs, in_order, read_origin, read_results
from reportgen.site.writer import Writer
from reportgen.words.messages import quoted, suggestion


@dataclass(frozen=True)
class Addition:
    """A run to publish."""

    name: str
    results: Results
    pdf: bytes | None
    commit: str | None


class Edit(NamedTuple):
    """What a publish is to do, besides what the options say."""

    addition: Addition | None
    lang: Literal["en", "zh"] | None = None  # that a rebuild gives every run


class Plan(NamedTuple):
    """The files to change, and warnings for the user."""

    changes: Changes
    remarks: list[str]


class _Planner:
    def __init__(self, place: Place, edit: Edit, options: SiteOptions) -> None:
        self._place, self._edit, self._options = place, edit, options
        self.stored = read_manifest(place, options.publishing.rebuild or options.publishing.remove is not None)
        edited = [name for name in (edit.addition and edit.addition.name, options.publishing.remove) if name]
        self.runs = find_runs(place, self.stored, options.publishing.rebuild, edited)
        self.writer = Writer(place, options)
        self._before = {run.name: run for run in self.stored.runs} if self.stored else {}
        self._added: Results | None = None
        self._keeps_pdf = False

    def remove(self, name: str) -> None:
        """Take a run off the site."""
        if not (read_origin(self._place, name, self.stored) or read_results(self._place, name)):
            raise InputError(f"{self._place.name} has no run {quoted(name)}. {suggestion(name, self.runs)}")
        self.writer.remove_run(name)

    def _earlier_results(self, name: str, origin: Origin | None) -> Results | None:
        try:
            return read_results(self._place, name)
        except InputError:
            if not (self._options.publishing.replace and origin):
                raise
            return None

    def _spelled(self, series: str | None) -> str | None:
        """Spell a series as the site does, since its folder's name may not tell case."""
        known = (run.series for run in self.runs.values())
        return series and next((name for name in known if name.casefold() == series.casefold()), series)

    def add(self, addition: Addition) -> None:
        """Take in a run. One that replaces another has its place and its series."""
        name, results, options = addition.name, addition.results, self._options
        for other in self._place.entries("runs"):
            if other != name and other.casefold() == name.casefold():
                problem = f"The site has a run {quoted(other)}, which differs from {quoted(name)} only in case."
                raise InputError(f"{problem} Give another --name.")
        before = read_origin(self._place, name, self.stored)
        earlier = self._earlier_results(name, before)
        is_same = earlier is not None and manifests.digest(earlier) == manifests.digest(results)
        if earlier and not is_same and not options.publishing.replace:
            raise InputError(f"The run {quoted(name)} is taken by other results. Give another --name, or --replace.")
        if before and options.publishing.replace:
            self.writer.given_up.add(name)
        before = before or Origin()
        number = before.number or 1 + max((run.origin.number for run in self.runs.values()), default=0)
        series = self._spelled(options.series or results.series or before.series)
        origin = Origin(number, before.commit if is_same and before.number else addition.commit, series)
        self._added = replace(results, provenance=earlier.provenance) if earlier and is_same else results
        had_pdf = "report.pdf" in self._place.entries(f"runs/{name}")
        self._keeps_pdf = had_pdf and self._added == earlier and origin == before and not options.publishing.replace
        self.runs[name] = manifests.summarise_run(
            name,
            self._added,
            origin,
            had_pdf or options.pdf or bool(addition.pdf),
        )

    def _is_added(self, run: Run) -> bool:
        return self._edit.addition is not None and run.name == self._edit.addition.name

    def _results(self, run: Run) -> Results | None:
        """Read a run. A damaged one does not hold up the others."""
        try:
            return self._added if self._is_added(run) else read_results(self._place, run.name)
        except InputError as error:
            self.writer.remarks.append(str(error))
            return None

    def _write_added(self, run: Run, addition: Addition, results: Results, shown: Results) -> Run:
        if run.has_pdf and not self._keeps_pdf:
            run = replace(run, has_pdf=self.writer.put_pdf(run, shown, addition.pdf))
        self.writer.put_page(run, shown)
        self.writer.put(f"runs/{run.name}/run.json", msgspec.json.encode(run.origin) + b"\n")
        # Last, since it makes the folder a run.
        self.writer.put(f"runs/{run.name}/{storage.FILE_NAME}", storage.to_json(results))
        return run

    def _write_again(self, run: Run, shown: Results, is_outdated: bool) -> Run:
        if self._edit.lang:
            run = replace(run, origin=replace(run.origin, lang=self._edit.lang))
            self.writer.put(f"runs/{run.name}/run.json", msgspec.json.encode(run.origin) + b"\n")
        if (self._options.publishing.rebuild and self._options.pdf) or (is_outdated and run.has_pdf):
            present = self._place.read(f"runs/{run.name}/report.pdf")
            run = replace(run, has_pdf=self.writer.put_pdf(run, shown, present))
        self.writer.put_page(run, shown)
        return run

    def follow(self, run: Run, previous: Run | None) -> Run:
        """Compare a run with the one before it, and write it, as far as either is new."""
        mark, before = previous and (previous.name, previous.digest), self._before.get(run.name)
        is_due = (
            self._is_added(run)
            or self._options.publishing.rebuild
            or (run.step and (run.step.run, run.step.digest)) != mark
        )
        if not is_due or (results := self._results(run)) is None:
            return run
        earlier = previous and self._results(previous)
        since = compared(results, earlier, previous.name) if previous and earlier else None
        run = replace(
            run, step=manifests.summarise_step(since, earlier, previous) if since and earlier and previous else None
        )
        shown = results if results.since or since is None else since  # Its gates are against its own baseline.
        if self._is_added(run) and self._edit.addition:
            return self._write_added(run, self._edit.addition, results, shown)
        # A run of a site that had no series shows no changes on its page, so nothing there goes out of date.
        is_outdated = bool(before and before.task and (before.step and (before.step.run, before.step.digest)) != mark)
        is_outdated = is_outdated and not results.since
        return self._write_again(run, shown, is_outdated) if self._options.publishing.rebuild or is_outdated else run


def plan(place: Place, edit: Edit, options: SiteOptions) -> Plan:
    """Work out the changes that add a run, remove one, or rebuild the site."""
    planner, addition = _Planner(place, edit, options), edit.addition
    if addition is None and planner.stored is None and not planner.runs and not place.entries("runs"):
        raise InputError(f"{place.name}: there is no site to change. Publish a report first.")
    if options.publishing.remove is not None:
        planner.remove(options.publishing.remove)
    if addition:
        planner.add(addition)
    series = {
        name: list(map(planner.follow, runs, [None, *runs])) for name, runs in by_series(planner.runs.values()).items()
    }
    lang = addition.results.presentation.lang if addition else "en"
    site, writer = planner.stored or Manifest("reportgen-site", 1, lang, None, []), planner.writer
    title = (
        site.title
        if options.presentation.title is None
        else options.presentation.title.encode(errors="replace").decode()
    )
    runs = in_order(run for each in series.values() for run in each)
    site = replace(site, lang=options.presentation.lang or site.lang, title=title, runs=runs)
    writer.put_links(series, site.lang)
    writer.put("index.html", render_index(site, writer.assets(site.lang), writer.templates))
    writer.put(manifests.FILE_NAME, manifests.to_json(site))
    return Plan(writer.changes, writer.remarks)


def empty_site(changes: Changes) -> bytes:
    """Encode the manifest without runs. Written first, it marks a new folder as ours even if the publish is killed."""
    site = manifests.from_json(changes[manifests.FILE_NAME] or b"", "")
    assert site is not None
    return manifests.to_json(replace(site, runs=[]))
