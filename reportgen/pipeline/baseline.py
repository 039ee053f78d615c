"""What `--baseline` names: a saved report, or a run on a site."""

from pathlib import Path

from reportgen.changes.since import as_first_run, compared, with_unusable_baseline
from reportgen.errors import InputError
from reportgen.gates import NoBaseline
from reportgen.homes import public_name
from reportgen.options.all_options import Options
from reportgen.options.analysis import BRANCH_MARK
from reportgen.options.output import PublishingOptions
from reportgen.pipeline.remote_reports import RemoteReport, report_or_site
from reportgen.remote.failures import NothingThere
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site import layout, manifest
from reportgen.site.baselines import Candidate, Found, find_baseline
from reportgen.site.branch import branch_place
from reportgen.site.elsewhere import sites_on_branches
from reportgen.site.folder import Folder
from reportgen.site.place import is_placeholder
from reportgen.site.remote import remote_place
from reportgen.words.addresses import is_address
from reportgen.words.messages import listed, message
from reportgen.words.text import encodable


def _is_site_folder(path: Path) -> bool:
    """Tell a site's folder from a report's. An empty one is a site that has no run yet."""
    if (path / storage.FILE_NAME).exists():
        return False
    if (path / manifest.FILE_NAME).exists() or (path / layout.RUNS).is_dir():
        return True
    return all(is_placeholder(entry.name) for entry in path.iterdir())


def _on_branch(location: str, candidate: Candidate, site: PublishingOptions) -> Found | None:
    """Find the baseline at `branch:NAME`, or `branch:NAME:FOLDER`."""
    branch, has_folder, folder = location.removeprefix(BRANCH_MARK).partition(":")
    with branch_place(branch, folder if has_folder else site.prefix, site.remote) as place:
        found = find_baseline(place, candidate)
        is_empty = not place.entries(layout.RUNS)
    if is_empty and not candidate.may_start_series and (others := sites_on_branches(site.remote)):
        raise InputError(message("site.sites_elsewhere", place=place.name, sites=listed(others)))
    return found


def _at_address(address: str, candidate: Candidate) -> Found | None:
    """Find the report at an address, or the baseline on the site there."""
    there = report_or_site(address, may_be_new=candidate.may_start_series)
    if isinstance(there, RemoteReport):
        return Found(encodable(there.name), there.results)
    return find_baseline(remote_place(there), candidate)


def _find(location: str, candidate: Candidate, site: PublishingOptions) -> Found | None:
    """Find the earlier report, wherever it is."""
    if location.startswith(BRANCH_MARK):
        return _on_branch(location, candidate, site)
    if is_address(location):
        return _at_address(location, candidate)
    path = Path(location)
    if path.is_dir() and _is_site_folder(path):
        return find_baseline(Folder(path), candidate)
    named_after = path.resolve().parent if path.name == storage.FILE_NAME else path.resolve()
    return Found(encodable(public_name(named_after)), storage.load(path))


def _check_same_task(results: Results, baseline: Results) -> None:
    """Refuse a baseline that shares no class with the report."""
    if set(baseline.classes).isdisjoint(results.classes):
        raise InputError(message("pipeline.baseline_of_other_task", classes=listed(baseline.classes)))


def against_results(results: Results, earlier: Results) -> Results:
    """Set the results against a baseline that is in memory. It has no folder to be named after."""
    _check_same_task(results, earlier)
    return compared(results, earlier, earlier.presentation.title or "baseline")


def against_baseline(
    results: Results,
    location: str,
    options: Options,
    is_saved: bool,
) -> tuple[Results, Results | NoBaseline]:
    """Set the results against their baseline, and return them with it.

    A path that is not there is a slip, and an error. A baseline that is there and cannot be used is an error if a
    gate needs it, and otherwise a warning.
    """
    candidate = Candidate(
        results=results,
        name=options.publishing.name,
        is_saved=is_saved,
        is_gated=any(rule.is_on_change for rule in options.analysis.gates),
        may_start_series=options.baseline.may_start_series,
    )
    if not location.startswith(BRANCH_MARK) and not is_address(location) and not Path(location).exists():
        raise InputError(message("pipeline.no_such_baseline", location=location))
    try:
        found = _find(location, candidate, options.publishing)
        if found is None:
            return as_first_run(results), NoBaseline.FIRST_RUN
        _check_same_task(results, found.results)
    except InputError as error:
        if candidate.is_gated or isinstance(error, NothingThere):
            raise
        return with_unusable_baseline(results), NoBaseline.NOT_GIVEN
    return compared(results, found.results, found.name, found.digest), found.results
