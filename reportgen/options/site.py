"""The records that publishing needs."""

from dataclasses import dataclass

from reportgen.options.output import PresentationOptions, PublishingOptions


@dataclass(frozen=True, kw_only=True)
class SiteOptions:
    """How a site is changed."""

    publishing: PublishingOptions
    presentation: PresentationOptions
    series: str | None  # that the new run joins
    pdf: bool  # Runs get a PDF, even if their reports have none.
