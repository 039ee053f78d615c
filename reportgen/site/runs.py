"""The runs that a site holds, and their series."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import msgspec

from reportgen import files
from reportgen.errors import InputError
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site import manifest
from reportgen.site.manifest import Manifest, Origin, Run
from reportgen.site.place import Place, read_manifest
from reportgen.words.messages import listed, option, quoted


def read_results(place: Place, name: str) -> Results | None:
    """Read a run's results; None if the folder is no run."""
    path = f"runs/{name}/{storage.FILE_NAME}"
    data = place.read(path) if manifest.is_plain_name(name) else None
    if data is None or (not files.has_mark(data, files.JSON_MARK) and place.read(f"runs/{name}/run.json") is None):
        return None
    try:
        return storage.from_json(data, f"{place.name}: {path}")
    except InputError as error:
        raise InputError(f"{error} Then publish it with --name {name} --replace; or give --remove {name}.") from None


def read_origin(place: Place, name: str, stored: Manifest | None) -> Origin | None:
    """Read a run's origin, or else take the manifest's copy. None means that reportgen never wrote this run."""
    copy = next((run.origin for run in stored.runs if run.name == name), None) if stored else None
    try:
        data = place.read(f"runs/{name}/run.json")
        return copy if data is None else msgspec.json.decode(data, type=Origin)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return copy


def find_runs(place: Place, stored: Manifest | None, afresh: bool, others: Collection[str] = ()) -> dict[str, Run]:
    """List the runs by their folders, but for `others`. One that a killed publish left unlisted is taken in."""
    known = {run.name: run for run in stored.runs if run.task} if stored and not afresh else {}
    runs = {}
    for name in place.entries("runs"):
        if name in others:
            continue
        if name in known:
            runs[name] = known[name]
        elif results := read_results(place, name):
            has_pdf = "report.pdf" in place.entries(f"runs/{name}")
            runs[name] = manifest.summarise_run(name, results, read_origin(place, name, stored) or Origin(), has_pdf)
    return runs


def in_order(runs: Iterable[Run]) -> list[Run]:
    """Sort runs, oldest first."""
    return sorted(runs, key=lambda run: (run.origin.number, run.created, run.name))


def by_series(runs: Iterable[Run]) -> dict[str, list[Run]]:
    """Group runs by their series, each oldest first."""
    found = defaultdict(list)
    for run in in_order(runs):
        found[run.series].append(run)
    return dict(found)


def latest_run(place: Place, results: Results) -> tuple[str, Results] | None:
    """Find the latest run of a report's series, and its name. Unless that is named, the task and classes tell it."""
    series = by_series(find_runs(place, read_manifest(place, may_be_lost=True), afresh=False).values())
    task = manifest.task_of(results).key
    alike = [name for name, runs in series.items() if runs[-1].task and runs[-1].task.key == task]
    if results.series or task in series:
        alike = [name for name in series if name.casefold() == (results.series or task).casefold()]
    if alike[1:]:
        raise InputError(f"{place.name} has the series {listed(alike)} of this task. Choose with {option('series')}.")
    if not alike:
        return None
    name = series[alike[0]][-1].name
    if (earlier := read_results(place, name)) is None:
        raise InputError(f"{place.name}: the run {quoted(name)} has lost its results. Give --remove {name} to publish.")
    return name, earlier
