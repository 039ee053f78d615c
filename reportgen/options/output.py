"""The options that say how a report looks, and where it goes."""

from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError
from reportgen.options.declaration import OptionRecord, option
from reportgen.tasks.task import SECTIONS
from reportgen.words.messages import message, quoted, suggestion


@dataclass(frozen=True, kw_only=True)
class PresentationOptions(OptionRecord):
    """What can be changed without the data."""

    panel = "Presentation"

    lang: Literal["en", "zh"] | None = option("The report's language.", metavar="en|zh")
    title: str | None = option("The report's title.", metavar="TEXT")
    notes: str | None = option("Markdown to show after the summary.", metavar="FILE")
    sections: tuple[str, ...] = option(
        "Only these sections, such as summary, or all. The PDF then has their details too. Repeatable.",
        metavar="NAME",
        default=(),
    )
    explain: bool | None = option("Show the working: each formula with your own counts.", negatable=True)
    templates: str | None = option("Templates that replace ours by name, and custom.css.", metavar="DIR")
    font: str | None = option("A font for the PDF.", metavar="FILE")
    paper: Literal["a4", "letter"] | None = option("The PDF's paper size.", metavar="a4|letter")

    def __post_init__(self) -> None:
        for name in self.sections:
            if name not in (*SECTIONS, "all"):
                choices = suggestion(name, SECTIONS)
                raise InputError(message("options.no_such_section", name=quoted(name), choices=choices))


@dataclass(frozen=True, kw_only=True)
class OutputOptions(OptionRecord):
    """What a command writes and prints."""

    panel = "Output"

    output: str | None = option("The report's folder; default 'report'.", metavar="DIR", short_flag="-o")
    pdf: bool = option("Also write report.pdf.", default=False, negatable=True)
    open: bool = option("Open the report in a browser.", default=False, negatable=True)
    format: Literal["table", "json", "csv", "markdown"] = option(
        "table (the default), json, csv or markdown.", metavar="FORMAT", default="table"
    )
    chart: str | None = option("The chart to export, such as roc or 'roc[cat]'.", metavar="NAME")
    table: str | None = option("The table to export, such as summary.", metavar="NAME")
    junit: str | None = option("Also write the outcome as JUnit XML.", metavar="FILE")
    quiet: bool = option("Print no notes and no progress.", default=False, short_flag="-q")
    debug: bool = option("Show tracebacks.", default=False)


@dataclass(frozen=True, kw_only=True)
class PublishingOptions(OptionRecord):
    """Where a site is, and what is to change on it."""

    panel = "Publishing"

    to: str | None = option(
        "Publish to this folder, or an address such as s3://bucket/site.", metavar="DIR", takes_address=True
    )
    branch: str | None = option("Publish to this git branch.", metavar="NAME")
    remote: str = option("The git remote; default 'origin'.", metavar="NAME", default="origin")
    prefix: str | None = option("Keep the site in this sub-folder.", metavar="FOLDER")
    name: str | None = option("The run's name; default its date and a short hash.", metavar="RUN")
    replace: bool = option("Replace other results that have this name.", default=False)
    remove: str | None = option("Take this run off the site.", metavar="RUN")
    accept: str | None = option("Make this run a baseline, although it failed a gate.", metavar="RUN")
    rebuild: bool = option("Render every run again from its metrics.json.", default=False)
    dry_run: bool = option("Show what would change, and change nothing.", default=False)

    @property
    def can_mend_manifest(self) -> bool:
        """Tell whether this edit may go ahead on a site that has lost its manifest."""
        return self.rebuild or self.remove is not None
