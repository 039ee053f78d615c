"""Works out which files a publish writes. It reads a site through `Place`, and changes nothing itself."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.changes.since import compared
from reportgen.errors import InputError
from reportgen.options.site import SiteOptions
from reportgen.results.records import Results
from reportgen.site import layout, manifest
from reportgen.site.baselines import baseline_of, is_on_site, without_stale_changes
from reportgen.site.entries import digest, summarise_run, summarise_step, task_of
from reportgen.site.manifest import Manifest, Origin, Run, Trend
from reportgen.site.place import Changes, Place, read_manifest
from reportgen.site.runs import by_series, find_runs, has_pdf, in_order, read_origin, read_results
from reportgen.site.series import series_of
from reportgen.site.trends import find_trends
from reportgen.site.writer import Writer
from reportgen.words.messages import message, quoted, suggestion
from reportgen.words.sentences import LanguageCode
from reportgen.words.text import encodable


@dataclass(frozen=True, kw_only=True)
class Addition:
    """A run to publish."""

    name: str
    results: Results
    pdf: bytes | None
    commit: str | None


class Edit(NamedTuple):
    """What a publish is to do, besides what the options say."""

    addition: Addition | None
    lang: LanguageCode | None = None  # that a rebuild gives every run


class Plan(NamedTuple):
    """The files to change, and warnings for the user."""

    changes: Changes
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class _NewRun:
    """The run that is being published, as the site will have it."""

    name: str
    results: Results
    pdf: bytes | None  # the report's own, for where none can be typeset
    keeps_pdf: bool  # The site has these very results already, with their PDF.


def _are_same(present: Results | None, results: Results) -> bool:
    """Tell whether a site already has these results under their name, whenever they were made."""
    return present is not None and digest(present) == digest(results)


def _when_made(results: Results | None, entry: Run | None) -> str | None:
    """Return when a run was made, by its results, or by its entry where those are damaged. None if there is neither."""
    if results is not None:
        return results.provenance.created
    return None if entry is None else entry.created


class _Planner:
    """Takes runs in and out of a site, and plans the files that this changes."""

    def __init__(self, place: Place, edit: Edit, options: SiteOptions) -> None:
        self._place = place
        self._edit = edit
        self._options = options
        self._is_rebuild = options.publishing.rebuild
        self._may_replace = options.publishing.replace
        self._new: _NewRun | None = None

        self.writer = Writer(place, options)
        self.stored = read_manifest(place, may_be_lost=options.publishing.can_mend_manifest)
        self._stored_runs = {run.name: run for run in self.stored.runs} if self.stored else {}
        edited = [options.publishing.remove or "", edit.addition.name if edit.addition else ""]
        self.runs = find_runs(place, self.stored, afresh=self._is_rebuild, leave_out=edited)

    def _no_such_run(self, name: str) -> InputError:
        choices = suggestion(name, self.runs)
        return InputError(message("site.no_such_run", place=self._place.name, run=quoted(name), choices=choices))

    def remove(self, name: str) -> None:
        """Take a run off the site."""
        if not (read_origin(self._place, name, self.stored) or read_results(self._place, name)):
            raise self._no_such_run(name)
        self.writer.remove_run(name)

    def _check_case(self, name: str) -> None:
        """Refuse a name that some file systems would take for another run's."""
        for other in self._place.entries(layout.RUNS):
            if other != name and other.casefold() == name.casefold():
                raise InputError(message("site.name_differs_in_case", other=quoted(other), run=quoted(name)))

    def _results_in_the_way(self, name: str, is_our_run: bool) -> Results | None:
        """Read the results that already have this name. Damaged ones of our own can be replaced."""
        try:
            return read_results(self._place, name)
        except InputError:
            if self._may_replace and is_our_run:
                return None
            raise

    def _series(self, results: Results, before: Origin | None, replaced: Run | None) -> str | None:
        """Choose a new run's series; None for that of its own task. One that replaces another stays in its series."""
        task_key = task_of(results).key
        name = self._options.series or results.series
        if name is None and before is not None:
            stays = replaced is None or replaced.series == task_key
            name = before.series or (task_key if stays else None)
        name = series_of(self._place, by_series(self.runs.values()), results, name)
        return None if name == task_key else name

    def _has_own_baseline(self, results: Results) -> bool | None:
        """Tell whether a report was built against one from outside the site; None if it had no baseline."""
        since = results.since
        if since is None:
            return None
        if since.digest is not None:  # It is a run of some site. One of ours may have been replaced since.
            return since.name not in self._stored_runs
        return not is_on_site(since, self._stored_runs)

    def _origin(self, addition: Addition, results: Results, before: Origin | None, present: Results | None) -> Origin:
        """Give a new run its place in the order, its commit and its series. One that replaces another keeps those."""
        replaced = self._stored_runs.get(addition.name)
        series = self._series(results, before, replaced)
        if before and before.number and _are_same(present, results):
            return replace(before, series=series, lang=None)

        before = before or Origin()
        last_number = max((run.origin.number for run in self.runs.values()), default=0)
        first_made = before.first_made or _when_made(present, replaced)
        return Origin(
            number=before.number or last_number + 1,
            commit=addition.commit,
            series=series,
            # It is the numbers that were accepted, so the same job may run again, and other numbers are judged anew.
            accepted=before.accepted and present is not None and present.estimates == results.estimates,
            first_made=None if first_made == results.provenance.created else first_made,
            own_baseline=self._has_own_baseline(results),
        )

    def accept(self, name: str) -> None:
        """Let a run that failed a gate be a baseline. One that passed its gates is so already."""
        if name not in self.runs:
            raise self._no_such_run(name)
        run = self.runs[name]
        failed, checked = run.gates
        if failed or not checked:  # Without gates of its own, it may have failed those of `check`.
            self.runs[name] = replace(run, origin=replace(run.origin, accepted=True))
            if not self._as_new(run):
                self.writer.put_origin(self.runs[name])

    def add(self, addition: Addition) -> None:
        """Take in a run. Publishing the same results again changes nothing."""
        name = addition.name
        results = addition.results
        self._check_case(name)
        before = read_origin(self._place, name, self.stored)
        present = self._results_in_the_way(name, is_our_run=before is not None)
        if present is not None and _are_same(present, results):
            results = replace(results, provenance=present.provenance)
        elif present is not None and not self._may_replace:
            raise InputError(message("site.name_taken", run=quoted(name)))
        if before is not None and self._may_replace:
            self.writer.give_up(name)

        origin = self._origin(addition, results, before, present)
        had_pdf = has_pdf(self._place, name)
        is_unchanged = results == present and origin == before and not self._may_replace
        self._new = _NewRun(name=name, results=results, pdf=addition.pdf, keeps_pdf=had_pdf and is_unchanged)
        wants_pdf = had_pdf or self._options.pdf or bool(addition.pdf)
        self.runs[name] = summarise_run(name, results, origin, wants_pdf)

    def _as_new(self, run: Run) -> _NewRun | None:
        return self._new if self._new and self._new.name == run.name else None

    def _results(self, run: Run) -> Results | None:
        """Read a run. A damaged one does not hold up the others."""
        if new := self._as_new(run):
            return new.results
        try:
            return read_results(self._place, run.name)
        except InputError as error:
            self.writer.warnings.append(str(error))
            return None

    def _write_new(self, run: Run, new: _NewRun, shown: Results) -> Run:
        """Plan all the files of the run that is being published."""
        if run.has_pdf and not new.keeps_pdf:
            run = replace(run, has_pdf=self.writer.put_pdf(run, shown, otherwise=new.pdf))
        self.writer.put_page(run, shown)
        self.writer.put_origin(run)
        self.writer.put_results(run, new.results)  # Last, since it makes the folder a run.
        return run

    def _write_again(self, run: Run, shown: Results, is_outdated: bool) -> Run:
        """Plan an earlier run's page anew; and its PDF, if that shows the wrong changes or was asked for."""
        if self._edit.lang:
            run = replace(run, origin=replace(run.origin, lang=self._edit.lang))
            self.writer.put_origin(run)
        if (self._is_rebuild and self._options.pdf) or (is_outdated and run.has_pdf):
            present = self._place.read(layout.run_file(run.name, layout.PDF))
            run = replace(run, has_pdf=self.writer.put_pdf(run, shown, otherwise=present))
        self.writer.put_page(run, shown)
        return run

    def _has_lost_its_gates_baseline(self, run: Run) -> bool:
        """Tell whether this edit takes away the run that a run was built against, or brings it back."""
        since = run.built_against
        return since is not None and is_on_site(since, self._stored_runs) != is_on_site(since, self.runs)

    def _is_outdated(self, run: Run, baseline: Run | None) -> bool:
        """Tell whether a run's page names another run than it now should."""
        stored = self._stored_runs.get(run.name)
        if stored is None or stored.task is None:  # One of a site that had no series shows no changes.
            return False
        return not stored.follows(baseline) or self._has_lost_its_gates_baseline(run)

    def _compare(self, run: Run, results: Results, baseline: Run | None) -> tuple[Run, Results]:
        """Set a run against its baseline. Return its entry, and the results that its page is to show."""
        shown = without_stale_changes(results, run, self.runs)
        earlier = self._results(baseline) if baseline else None
        if baseline is None or earlier is None:
            return replace(run, step=None), shown
        shown = compared(shown, earlier, baseline.name)
        return replace(run, step=summarise_step(shown, earlier, baseline)), shown

    def _follow(self, run: Run, baseline: Run | None) -> Run:
        """Compare a run with its baseline, and write it, as far as either is new."""
        new = self._as_new(run)
        is_outdated = self._is_outdated(run, baseline)
        if not (new or self._is_rebuild or is_outdated) and run.follows(baseline):
            return run
        results = self._results(run)
        if results is None:
            return run
        if results.since and run.origin.own_baseline is None:  # Earlier releases did not record it.
            run = replace(run, origin=replace(run.origin, own_baseline=self._has_own_baseline(results)))
            self.writer.put_origin(run)
        run, shown = self._compare(run, results, baseline)
        if new:
            return self._write_new(run, new, shown)
        if self._is_rebuild or is_outdated:
            return self._write_again(run, shown, is_outdated)
        return run

    def follow_all(self) -> list[Run]:
        """Bring every run up to date with its baseline, and return their entries."""
        runs = []
        for series in by_series(self.runs.values()).values():
            for position, run in enumerate(series):
                _, checked = run.gates
                runs.append(self._follow(run, baseline_of(run, series[:position], is_gated=checked > 0)))
        return runs

    def trends(self, runs: list[Run]) -> dict[str, Trend]:
        """Sum up the latest runs of each series in which they have changed."""
        return find_trends(runs, None if self._is_rebuild else self.stored, self._results)


def _make_comparable(place: Place, writer: Writer, runs: list[Run]) -> None:
    """Give the runs of earlier releases their scripts for comparing. A damaged run does not hold up the others."""
    for run in runs:
        if not writer.has_comparable(run):
            with suppress(InputError):
                if results := read_results(place, run.name):
                    writer.put_comparable(run, results)


def _new_manifest(stored: Manifest | None, runs: list[Run], edit: Edit, options: SiteOptions) -> Manifest:
    """Make the site's manifest. Its language and title stay unless options give others."""
    if stored is None:
        lang = edit.addition.results.presentation.lang if edit.addition else "en"
        stored = Manifest(format="reportgen-site", version=1, lang=lang, title=None, runs=[])
    title = options.presentation.title
    return replace(
        stored,
        lang=options.presentation.lang or stored.lang,
        title=stored.title if title is None else encodable(title),
        runs=in_order(runs),
    )


def plan(place: Place, edit: Edit, options: SiteOptions) -> Plan:
    """Work out the changes that add a run, remove or accept one, or rebuild the site."""
    planner = _Planner(place, edit, options)
    if edit.addition is None and planner.stored is None and not place.entries(layout.RUNS):
        raise InputError(message("site.no_site", place=place.name))
    if options.publishing.remove is not None:
        planner.remove(options.publishing.remove)
    if edit.addition:
        planner.add(edit.addition)
    if options.publishing.accept is not None:
        planner.accept(options.publishing.accept)
    runs = planner.follow_all()

    writer = planner.writer
    _make_comparable(place, writer, runs)
    site = _new_manifest(planner.stored, runs, edit, options)
    writer.put_front(replace(site, trends=planner.trends(runs)))
    return Plan(writer.changes, list(dict.fromkeys(writer.warnings)))  # A damaged run may be read twice.


def empty_site(changes: Changes) -> bytes:
    """Encode the manifest without runs. Written first, it marks a new folder as ours even if the publish is killed."""
    site = manifest.from_json(changes[manifest.FILE_NAME] or b"", "")
    assert site is not None
    return manifest.to_json(replace(site, runs=[], trends={}))
