"""Findings on the raters' labels."""

from reportgen.findings.arguments import Count, DataTexts, QuotedList
from reportgen.findings.finding import Finding, Level


class StrayRatings(Finding):
    """Some ratings are none of the classes."""

    code = "stray_ratings"
    level = Level.NOTE

    count: Count
    labels: DataTexts


class WordsAreSkips(Finding):
    """Words such as NA were taken to say that a rater skipped an item."""

    code = "words_are_skips"
    level = Level.NOTE

    words: QuotedList
