"""Which run is the baseline of a run. Gates, the run's page and the index all ask here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.changes.since import without_changes
from reportgen.errors import InputError
from reportgen.results.records import Earlier, Results
from reportgen.rules import parse_rule
from reportgen.site.entries import summarise_run
from reportgen.site.git import current_commit
from reportgen.site.manifest import Origin, Run
from reportgen.site.place import Place, read_manifest
from reportgen.site.runs import by_series, find_runs, read_results
from reportgen.site.series import series_of
from reportgen.words.messages import listed, message, quoted


class Candidate(NamedTuple):
    """A report that is being checked, and what its command says about it."""

    results: Results
    name: str | None  # that it is to be published under
    is_saved: bool  # so it may be on the site already
    is_gated: bool  # on a change
    may_start_series: bool


class Found(NamedTuple):
    """A baseline."""

    name: str
    results: Results
    digest: str | None = None  # if it is a run of a site


def _repeats(run: Run, other: Run) -> bool:
    """Tell whether two runs are one commit's same numbers, as when a job is run again."""
    return (run.origin.commit, run.test_set, run.estimates) == (other.origin.commit, other.test_set, other.estimates)


def baseline_of(run: Run, earlier: Sequence[Run], is_gated: bool) -> Run | None:
    """Choose a run's baseline among the earlier runs of its series: the latest that passed, or was accepted.

    Where there is none, the series' first run stands in, so that only a first run goes unchecked.
    """
    for other in reversed(earlier):
        if other.origin.accepted:
            return other
        failed, checked = other.gates
        # It may have failed a gate that its report does not hold. Against itself, it would pass.
        is_unchecked_self = is_gated and not checked and _repeats(run, other)
        if not failed and not is_unchecked_self:
            return other
    return earlier[0] if earlier else None


def _as_published(candidate: Candidate, run: Run, runs: Sequence[Run]) -> Run | None:
    """Find the run that a report is already on the site as, or that it is a second attempt at."""
    for other in reversed(runs):
        # Under another commit, the name is one that is used over and over, and its run is a true predecessor.
        if other.name == candidate.name and other.origin.commit == run.origin.commit:
            return other
    if not candidate.is_saved:
        return None
    copies = (other for other in reversed(runs) if (other.created, other.estimates) == (run.created, run.estimates))
    return next(copies, None)


def _results_lost(place: Place, run: Run) -> InputError:
    return InputError(message("site.results_lost", place=place.name, run=quoted(run.name), name=run.name))


def _read_baseline(place: Place, run: Run, series: str) -> Results:
    """Read a baseline's results. Refuse a stand-in that is itself a drop, since it would excuse that drop."""
    results = read_results(place, run.name)
    if results is None:
        raise _results_lost(place, run)
    has_dropped = any(not gate.passed and parse_rule(gate.rule).is_on_change for gate in results.gates)
    if has_dropped and not run.origin.accepted:
        raise InputError(message("site.none_passed", place=place.name, series=quoted(series), name=run.name))
    return results


def find_baseline(place: Place, candidate: Candidate) -> Found | None:
    """Find a report's baseline on a site; None only for a series' first run."""
    stored = read_manifest(place, may_be_lost=True)
    runs = find_runs(place, stored, afresh=False).values()
    series = by_series(runs)
    if not series:
        if stored and stored.runs:  # A copy that lacks the runs' folders must not pass for a new site.
            raise _results_lost(place, stored.runs[-1])
        return None

    results = candidate.results
    run = summarise_run("candidate", results, Origin(commit=current_commit()), has_pdf=False)
    published = _as_published(candidate, run, list(runs))
    name = series_of(place, series, results, results.series or (published.series if published else None))
    if name not in series:
        if candidate.may_start_series:
            return None
        sentence = "site.no_such_series" if results.series else "site.no_series_of_task"
        raise InputError(message(sentence, place=place.name, name=quoted(name), series=listed(series, len(series))))

    earlier = series[name]
    if published in earlier:
        if published.name == candidate.name:  # It is to take that run's place, so the later runs come after it.
            earlier = earlier[: earlier.index(published) + 1]
        # An accepted run is the bar from then on, for its own numbers too.
        if not (published.origin.accepted and published.estimates == run.estimates):
            earlier = [other for other in earlier if other is not published]
    baseline = baseline_of(run, earlier, candidate.is_gated)
    if baseline is None:
        return None
    return Found(baseline.name, _read_baseline(place, baseline, name), baseline.digest)


def is_on_site(since: Earlier, runs: Mapping[str, Run]) -> bool:
    """Tell whether the report that some results were built against is one of these runs, as it is now."""
    run = runs.get(since.name)
    return run is not None and run.created == since.created and since.digest in (None, run.digest)


def without_stale_changes(results: Results, run: Run, runs: Mapping[str, Run]) -> Results:
    """Take out of a run's results what may no longer hold on the site, which compares it anew.

    The gates keep their outcomes, and name the run that they were held against only while that is there.
    """
    if results.since is None or run.origin.own_baseline:
        return results
    gates = results.gates
    if not is_on_site(results.since, runs):
        gates = [replace(gate, baseline=None, baseline_gone=True) if gate.baseline else gate for gate in gates]
    return without_changes(replace(results, gates=gates))
