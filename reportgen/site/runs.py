"""The runs that a site holds, and their series."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import msgspec

from reportgen.errors import InputError
from reportgen.ownership import marks
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site import layout
from reportgen.site.entries import summarise_run
from reportgen.site.manifest import Manifest, Origin, Run
from reportgen.site.names import is_plain_name
from reportgen.site.place import Place
from reportgen.words.messages import message


def read_results(place: Place, name: str) -> Results | None:
    """Read a run's results; None if the folder is no run."""
    if not is_plain_name(name):
        return None
    path = layout.run_file(name, storage.FILE_NAME)
    data = place.read(path)
    if data is None:
        return None
    if not marks.has_mark(data, marks.JSON_MARK) and place.read(layout.run_file(name, layout.ORIGIN)) is None:
        return None  # It is another tool's file of that name.
    try:
        return storage.from_json(data, f"{place.name}: {path}")
    except InputError as error:
        raise InputError(message("site.damaged_run", error=error, run=name)) from None


def read_origin(place: Place, name: str, stored: Manifest | None) -> Origin | None:
    """Read a run's origin, or else take the manifest's copy. None means that reportgen never wrote this run."""
    data = place.read(layout.run_file(name, layout.ORIGIN))
    if data is not None:
        try:
            return msgspec.json.decode(data, type=Origin)
        except (msgspec.DecodeError, UnicodeDecodeError):
            pass
    listed_runs = stored.runs if stored else []
    return next((run.origin for run in listed_runs if run.name == name), None)


def has_pdf(place: Place, name: str) -> bool:
    """Tell whether a run's folder has a PDF."""
    return layout.PDF in place.entries(layout.run_folder(name))


def find_runs(
    place: Place, stored: Manifest | None, *, afresh: bool, leave_out: Collection[str] = ()
) -> dict[str, Run]:
    """List the runs by their folders, so that one which a killed publish left unlisted is taken in.

    The manifest's entries are used as they are, unless they are to be made `afresh`.
    """
    entries = {}
    if stored and not afresh:
        entries = {run.name: run for run in stored.runs if run.task}
    runs = {}
    for name in place.entries(layout.RUNS):
        if name in leave_out:
            continue
        if name in entries:
            runs[name] = entries[name]
        elif results := read_results(place, name):
            origin = read_origin(place, name, stored) or Origin()
            runs[name] = summarise_run(name, results, origin, has_pdf(place, name))
    return runs


def in_order(runs: Iterable[Run]) -> list[Run]:
    """Sort runs by when they were made, oldest first, so that one which is published late is not the latest."""
    return sorted(runs, key=lambda run: (run.first_made, run.origin.number, run.name))


def by_series(runs: Iterable[Run]) -> dict[str, list[Run]]:
    """Group runs by their series, each oldest first."""
    series = defaultdict(list)
    for run in in_order(runs):
        series[run.series].append(run)
    return dict(series)
