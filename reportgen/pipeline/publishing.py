"""From a saved report to a site."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.files import check_no_loop
from reportgen.options.output import PublishingOptions
from reportgen.options.site import SiteOptions
from reportgen.ownership.on_disk import is_ours
from reportgen.pipeline.remote_reports import fetch_report, files_beside
from reportgen.pipeline.saving import PDF, PDF_KIND
from reportgen.remote.store import below
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site import layout
from reportgen.site.branch import publish_to_branch
from reportgen.site.entries import digest
from reportgen.site.folder import publish_to_folder
from reportgen.site.git import current_commit
from reportgen.site.names import check_name, prefix_levels
from reportgen.site.place import Changes
from reportgen.site.plan import Addition, Edit
from reportgen.site.remote import publish_to_address
from reportgen.site.writer import in_language
from reportgen.words.addresses import is_address, public_address
from reportgen.words.messages import joined, listed, message


class Outcome(NamedTuple):
    """What a publish tells its user."""

    lines: list[str]  # what was done
    warnings: list[str]


def _check_request(inputs: Sequence[str], options: PublishingOptions) -> None:
    """Refuse a publish that does not say where to go, or what to do there."""
    if (options.to is None) == (options.branch is None):
        raise InputError(message("pipeline.publish_where"))
    if options.accept is not None:
        check_name(options.accept, "--accept")
    if options.remove is not None:
        check_name(options.remove, "--remove")
        if inputs:
            raise InputError(message("pipeline.remove_takes_no_report"))
    elif len(inputs) > 1 or not (inputs or options.rebuild or options.accept):
        raise InputError(message("pipeline.publish_one"))


def _pdf_beside(path: Path) -> bytes | None:
    """Read the PDF that was built with a report, if there is one."""
    folder = storage.report_folder(path)
    if folder is None or not is_ours(folder / PDF, PDF_KIND):
        return None
    return (folder / PDF).read_bytes()


def _load_report(location: str) -> tuple[Results, bytes | None]:
    """Load a saved report, and its PDF."""
    if not is_address(location):
        return storage.load(Path(location)), _pdf_beside(Path(location))
    report = fetch_report(location)
    with files_beside(report, [PDF]) as folder:
        return report.results, _pdf_beside(folder)


def _load_addition(location: str, options: SiteOptions) -> Addition:
    """Load the report that is to become a run, and name it."""
    results, pdf = _load_report(location)
    results = in_language(results, options.presentation.lang)
    name = options.publishing.name
    if name is None:
        date = results.provenance.created[:10]
        name = f"{date}-{digest(results)[:7]}"
    check_name(name, "--name")
    series = results.series if options.series is None else options.series
    if series is not None:
        check_name(series, "--series")
    return Addition(name=name, results=results, pdf=pdf, commit=current_commit())


def _privacy_warnings(results: Results) -> list[str]:
    """Point out the parts of the data itself that a report would put on a site."""
    sentences = []
    if rows := results.examples or results.mistakes:
        shown = results.settings.show
        if results.pictures:
            key = "pipeline.holds_rows_cells_pictures" if shown else "pipeline.holds_rows_pictures"
        else:
            key = "pipeline.holds_rows_cells" if shown else "pipeline.holds_rows"
        sentences.append(message(key, count=len(rows), columns=listed(shown)))
    if results.weak_spots:
        columns = dict.fromkeys(column for spot in results.weak_spots for column in spot.columns)
        sentences.append(message("pipeline.holds_values", columns=listed(columns)))
    return [joined(*sentences, message("pipeline.may_be_public"))] if sentences else []


def _what_was_done(changes: Changes, addition: Addition | None, options: PublishingOptions, place: str) -> list[str]:
    """Say what a publish changed, or would change."""
    if not changes:
        return [message("pipeline.nothing_to_change", place=place)]
    if options.dry_run:
        return [
            message("pipeline.would_delete" if content is None else "pipeline.would_write", path=path)
            for path, content in changes.items()
        ]
    lines = []
    if addition:
        lines.append(message("pipeline.published", run=addition.name, place=place))
    if options.remove:
        lines.append(message("pipeline.removed_run", run=options.remove, place=place))
    if options.accept:
        lines.append(message("pipeline.accepted_run", run=options.accept, place=place))
    return lines or [message("pipeline.rebuilt", place=place)]


def publish_report(inputs: Sequence[str], options: SiteOptions, given: Collection[str]) -> Outcome:
    """Publish a saved report, remove or accept a run, or rebuild a site.

    `given` names the options that were passed outright. A config file's language is not forced on the older runs.
    """
    publishing = options.publishing
    _check_request(inputs, publishing)
    to = publishing.to or "."
    levels = prefix_levels(publishing.prefix)

    addition = _load_addition(inputs[0], options) if inputs else None
    forces_language = publishing.rebuild and "lang" in given
    edit = Edit(addition=addition, lang=options.presentation.lang if forces_language else None)
    if is_address(to):
        address = below(to, "/".join(levels))
        changes, warnings = publish_to_address(address, edit, options)
        place = public_address(below(address, layout.PAGE))
    elif publishing.branch is None:
        root = Path(to, *levels)
        check_no_loop(root, "--to")
        changes, warnings = publish_to_folder(root, edit, options)
        place = str(root / layout.PAGE)
    else:
        changes, warnings = publish_to_branch(publishing.branch, edit, options)
        place = message("pipeline.the_branch", branch=publishing.branch)

    if changes and addition:
        warnings += _privacy_warnings(addition.results)
    return Outcome(_what_was_done(changes, addition, publishing, place), warnings)
