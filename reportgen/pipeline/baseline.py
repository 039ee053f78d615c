"""What `--baseline` names: a saved report, or the latest run of a series on a site."""

from pathlib import Path

from reportgen.errors import InputError, option
from reportgen.options import BRANCH_MARK, Options
from reportgen.results import storage
from reportgen.results.records import Results

_USUAL_SITES = ("site", "_site", "public")


def _is_site(path: Path, results: Results, options: Options) -> bool:
    """Tell a site, even one that has no run yet. Any other missing path is a slip, which must not pass a gate."""
    if path.is_dir():
        has_runs = (path / "site.json").exists() or (path / "runs").is_dir()
        is_empty = all(entry.name.startswith(".") or entry.name == "CNAME" for entry in path.iterdir())
        return not (path / storage.FILE_NAME).exists() and (has_runs or is_empty)
    is_named = path.name in _USUAL_SITES or (options.to is not None and path == Path(options.to, options.prefix or ""))
    return not path.exists() and (is_named or (bool(results.series) and not path.suffix and path.parent.name != "runs"))


def find_baseline(location: str, results: Results, options: Options) -> tuple[str, Results] | None:
    """Return the earlier report and its name; None if the series has no run yet."""
    path = Path(location)
    if location.startswith(BRANCH_MARK):
        from reportgen.site.branch import branch_place
        from reportgen.site.runs import latest_run

        branch, has_folder, folder = location.removeprefix(BRANCH_MARK).partition(":")
        with branch_place(branch, folder if has_folder else options.prefix, options.remote) as place:
            return latest_run(place, results)
    if _is_site(path, results, options):
        from reportgen.site.folder import Folder
        from reportgen.site.runs import latest_run

        return latest_run(Folder(path), results)
    if not path.exists():
        remedy = "Give a saved report or a site. For a site that has no run yet, make its folder first."
        raise InputError(f"{option('baseline')} {location}: there is no such file or folder. {remedy}")
    named = path.resolve().parent if path.name == storage.FILE_NAME else path.resolve()
    return named.name.encode(errors="replace").decode(), storage.load(path)
