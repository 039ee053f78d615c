"""What was assumed in turning a file into a table."""

from typing import Literal

from reportgen.findings.arguments import Count, Files, LocalNames, Name, Quoted, QuotedList
from reportgen.findings.finding import Assumption, Level


class Encoding(Assumption):
    """The text is not UTF-8, and its encoding was judged from its bytes."""

    files: Files
    encoding: Name
    kind: str = "encoding"

    @property
    def pin(self) -> list[str]:
        return ["--encoding", self.encoding]


class TitleRows(Assumption):
    """Rows above the header were skipped."""

    files: Files
    count: Count
    kind: str = "title_rows"


class UnitsRow(Assumption):
    """A row of units under the header was left out."""

    files: Files
    kind: str = "units_row"


class SummaryLines(Assumption):
    """Lines under the last example were left out."""

    files: Files
    count: Count
    kind: str = "summary_lines"


class Sheet(Assumption):
    """One of a workbook's sheets was chosen."""

    files: Files
    sheet: Quoted
    kind: str = "sheet"

    @property
    def pin(self) -> list[str]:
        return ["--sheet", self.sheet]


class NotParts(Assumption):
    """Some files in a folder of parts were not read."""

    level = Level.WARNING

    files: Files
    entries: LocalNames
    count: Count
    kind: Literal["unread_files", "not_parts"] = "unread_files"  # Only reports up to release 1.1 have "not_parts".


class BareQuotes(Assumption):
    """Quotes that span lines were taken as plain text."""

    level: Level
    files: Files
    kind: str = "bare_quotes"


class Records(Assumption):
    """The rows are the lists under these keys of a JSON file."""

    files: Files
    entries: QuotedList
    kind: str = "records"


class AroundMatrix(Assumption):
    """A matrix was picked out of other text."""

    files: Files
    kind: str = "around_matrix"


class Streamed(Assumption):
    """The data would not fit in memory, so it was read in chunks."""

    kind: str = "streamed"

    @property
    def pin(self) -> list[str]:
        return ["--stream"]
