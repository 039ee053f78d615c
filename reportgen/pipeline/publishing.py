"""From a saved report to a site."""

from collections.abc import Collection, Sequence
from pathlib import Path

from reportgen.errors import InputError, listed
from reportgen.files import PDF_MARK, check_no_loop, is_ours
from reportgen.options import Options
from reportgen.pipeline.saving import PDF
from reportgen.results import storage
from reportgen.site import manifest
from reportgen.site.branch import publish_to_branch
from reportgen.site.folder import publish_to_folder
from reportgen.site.git import current_commit
from reportgen.site.plan import Addition, Edit
from reportgen.site.writer import in_language


def _load_addition(location: str, options: Options) -> Addition:
    path = Path(location)
    results = in_language(storage.load(path), options.lang)
    beside = path / PDF if path.is_dir() else path.with_name(PDF)
    has_pdf = (path.is_dir() or path.name == storage.FILE_NAME) and is_ours(beside, PDF_MARK)
    name = f"{results.provenance.created[:10]}-{manifest.digest(results)[:7]}" if options.name is None else options.name
    manifest.check_name(name, "--name")
    if (series := results.series if options.series is None else options.series) is not None:
        manifest.check_name(series, "--series")
    return Addition(name, results, beside.read_bytes() if has_pdf else None, current_commit())


def _rows_held(addition: Addition) -> list[str]:
    results, held = addition.results, []
    if rows := results.examples or results.mistakes:
        cells = [listed(results.settings.show), "pictures" if results.pictures else ""]
        held.append(f"rows of the data ({len(rows):,}, with {' and '.join(filter(None, cells)) or 'their classes'})")
    if results.weak_spots:
        held.append(f"values of {listed(dict.fromkeys(name for spot in results.weak_spots for name in spot.columns))}")
    remedy = "To leave them out, build it without --show, --images and --discover."
    return [f"This report holds {' and '.join(held)}, and a site may be public. {remedy}"] if held else []


def publish_report(inputs: Sequence[str], options: Options, given: Collection[str]) -> tuple[list[str], list[str]]:
    """Publish a saved report. Return the lines that say what was done, and warnings for the user.

    `given` names the options that were passed outright. A config file's language is not forced on the older runs.
    """
    if (options.to is None) == (options.branch is None):
        raise InputError("Say where to publish: either --to DIR or --branch NAME.")
    if options.remove is not None:
        manifest.check_name(options.remove, "--remove")
        if inputs:
            raise InputError("--remove takes no report. To put another in a run's place, give --name and --replace.")
    elif len(inputs) > 1 or not (inputs or options.rebuild):
        raise InputError("Give one report to publish: the folder that `reportgen build` wrote.")
    root = Path(options.to or ".", *manifest.prefix_levels(options.prefix))
    check_no_loop(root, "choose another folder with --to")
    addition = _load_addition(inputs[0], options) if inputs else None
    edit = Edit(addition, options.lang if options.rebuild and "lang" in given else None)
    if options.branch is None:
        (changes, remarks), place = publish_to_folder(root, edit, options), str(root / "index.html")
    else:
        (changes, remarks), place = publish_to_branch(options.branch, edit, options), f"the branch {options.branch}"
    if not changes:
        return [f"Nothing to change in {place}"], remarks
    remarks += _rows_held(addition) if addition else []
    if options.dry_run:
        lines = [f"would {'delete' if content is None else 'write'} {path}" for path, content in changes.items()]
        return lines, remarks
    if addition:
        return [f"Published {addition.name} to {place}"], remarks
    return [f"Removed {options.remove} from {place}" if options.remove else f"Rebuilt {place}"], remarks
