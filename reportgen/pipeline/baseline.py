"""What `--baseline` names: a saved report, or the latest run of a series on a site."""

from pathlib import Path

from reportgen.changes.since import as_first_run, compared, with_unusable_baseline
from reportgen.errors import InputError
from reportgen.gates import NoBaseline
from reportgen.homes import public_name
from reportgen.options.analysis import BRANCH_MARK
from reportgen.options.output import PublishingOptions
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.words.messages import listed, message
from reportgen.words.text import encodable

_Found = tuple[str, Results] | None  # a name and a report; None if the series has no run yet


def _is_site_folder(path: Path) -> bool:
    """Tell a site's folder from a report's. An empty one is a site that has no run yet."""
    if (path / storage.FILE_NAME).exists():
        return False
    if (path / "site.json").exists() or (path / "runs").is_dir():
        return True
    return all(entry.name.startswith(".") or entry.name == "CNAME" for entry in path.iterdir())


def _on_branch(location: str, results: Results, site: PublishingOptions) -> _Found:
    """Find the series' latest run at `branch:NAME`, or `branch:NAME:FOLDER`."""
    from reportgen.site.branch import branch_place
    from reportgen.site.runs import latest_run

    branch, has_folder, folder = location.removeprefix(BRANCH_MARK).partition(":")
    with branch_place(branch, folder if has_folder else site.prefix, site.remote) as place:
        return latest_run(place, results)


def _in_site_folder(path: Path, results: Results) -> _Found:
    """Find the series' latest run on a site in a folder."""
    from reportgen.site.folder import Folder
    from reportgen.site.runs import latest_run

    return latest_run(Folder(path), results)


def _find(location: str, results: Results, site: PublishingOptions) -> _Found:
    """Find the earlier report, wherever it is."""
    if location.startswith(BRANCH_MARK):
        return _on_branch(location, results, site)
    path = Path(location)
    if path.is_dir() and _is_site_folder(path):
        return _in_site_folder(path, results)
    named_after = path.resolve().parent if path.name == storage.FILE_NAME else path.resolve()
    return encodable(public_name(named_after)), storage.load(path)


def _check_same_task(results: Results, baseline: Results) -> None:
    """Refuse a baseline that shares no class with the report."""
    if set(baseline.classes).isdisjoint(results.classes):
        raise InputError(message("pipeline.baseline_of_other_task", classes=listed(baseline.classes)))


def against_baseline(
    results: Results,
    location: str,
    site: PublishingOptions,
    is_required: bool,
) -> tuple[Results, Results | NoBaseline]:
    """Set the results against their baseline, and return them with it.

    A path that is not there is a slip, and an error. A baseline that is there and cannot be used is an error if it
    `is_required` by a gate, and otherwise a warning.
    """
    if not location.startswith(BRANCH_MARK) and not Path(location).exists():
        raise InputError(message("pipeline.no_such_baseline", location=location))
    try:
        found = _find(location, results, site)
        if found is None:
            return as_first_run(results), NoBaseline.FIRST_RUN
        name, baseline = found
        _check_same_task(results, baseline)
    except InputError:
        if is_required:
            raise
        return with_unusable_baseline(results), NoBaseline.NOT_GIVEN
    return compared(results, baseline, name), baseline
