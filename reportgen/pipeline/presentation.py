"""How a report is to look: what the options say, and otherwise what it was saved with."""

from pathlib import Path

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.options.output import PresentationOptions
from reportgen.pipeline.provenance import path_in_command
from reportgen.results.records import Presentation, Results
from reportgen.tasks.task import SECTIONS
from reportgen.words.messages import message
from reportgen.words.text import encodable

_LONGEST_NOTES = 1 << 20  # bytes


def _read_notes(location: str) -> str:
    """Read the Markdown file of --notes."""
    path = Path(location)
    try:
        if path.stat().st_size > _LONGEST_NOTES:
            raise InputError(message("pipeline.notes_too_long", file=location))
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(message("pipeline.notes_unreadable", file=location, cause=error.strerror)) from None
    except UnicodeDecodeError:
        raise InputError(message("pipeline.notes_not_utf8", file=location)) from None


def _sections(wanted: tuple[str, ...]) -> list[str]:
    """List the sections in the report's order. An empty list stands for all."""
    if "all" in wanted:
        return []
    return [name for name in SECTIONS if name in wanted]


def presentation_of(options: PresentationOptions, saved: Presentation) -> Presentation:
    """Lay the options over a report's saved presentation."""
    title = saved.title
    if options.title is not None:
        title = encodable(options.title) or None
    return Presentation(
        lang=options.lang or saved.lang,
        paper=options.paper or saved.paper,
        title=title,
        notes=_read_notes(options.notes) if options.notes else saved.notes,
        sections=_sections(options.sections) if options.sections else saved.sections,
        all_sections="all" in options.sections if options.sections else saved.all_sections,
        explain=saved.explain if options.explain is None else options.explain,
        notes_file=path_in_command(options.notes) if options.notes else saved.notes_file,
        templates=path_in_command(options.templates) if options.templates else None,
        font=path_in_command(options.font) if options.font else None,
    )


def presented(results: Results, options: PresentationOptions) -> Results:
    """Give results the presentation that the options ask for."""
    return replace(results, presentation=presentation_of(options, results.presentation))
