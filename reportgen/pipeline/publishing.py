"""From a saved report to a site."""

from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import InputError
from reportgen.files import PDF_MARK, is_ours
from reportgen.options import Options
from reportgen.pipeline.saving import PDF
from reportgen.results import storage
from reportgen.site import manifest
from reportgen.site.branch import publish_to_branch
from reportgen.site.changes import Addition, in_language
from reportgen.site.folder import publish_to_folder
from reportgen.site.git import current_commit


def _load_addition(location: str, options: Options) -> tuple[Addition, list[str]]:
    path = Path(location)
    results = in_language(storage.load(path), options.lang)
    remarks = list[str]()
    beside = path / PDF if path.is_dir() else path.with_name(PDF)
    has_pdf = (path.is_dir() or path.name == storage.FILE_NAME) and is_ours(beside, PDF_MARK)
    pdf = beside.read_bytes() if has_pdf else None
    if options.pdf:
        from reportgen.render.pdf import render_pdf

        pdf, remarks = render_pdf(results, options)
    name = f"{results.provenance.created[:10]}-{manifest.digest(results)[:7]}" if options.name is None else options.name
    manifest.check_name(name, "--name")
    return Addition(name, results, pdf, current_commit()), remarks


def publish_report(inputs: Sequence[str], options: Options) -> tuple[list[str], list[str]]:
    """Publish a saved report. Return the lines that say what was done, and warnings for the user."""
    if (options.to is None) == (options.branch is None):
        raise InputError("Say where to publish: either --to DIR or --branch NAME.")
    if len(inputs) > 1 or not (inputs or options.rebuild):
        raise InputError("Give one report to publish: the folder that `reportgen build` wrote.")
    levels = options.prefix.rstrip("/").split("/") if options.prefix else []
    for level in levels:
        manifest.check_name(level, "--prefix")
    addition, remarks = _load_addition(inputs[0], options) if inputs else (None, [])
    if options.branch is None:
        root = Path(options.to or ".", *levels)
        changes = publish_to_folder(root, addition, options)
        place = str(root / "index.html")
    else:
        changes = publish_to_branch(options.branch, "".join(f"{level}/" for level in levels), addition, options)
        place = f"the branch {options.branch}"
    if not changes:
        return [f"Nothing to change in {place}"], remarks
    if options.dry_run:
        lines = [f"would {'delete' if content is None else 'write'} {path}" for path, content in changes.items()]
        return lines, remarks
    return [f"Published {addition.name} to {place}" if addition else f"Rebuilt {place}"], remarks
