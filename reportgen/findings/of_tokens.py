"""What was assumed in gathering a file's tokens into sentences."""

from typing import Literal

from reportgen.findings.arguments import Files, Quoted
from reportgen.findings.finding import Assumption


class TagsByPosition(Assumption):
    """The columns have no names, and the last two of tags were taken as the truth and the predictions."""

    files: Files
    kind: str = "tags_by_position"


class SentencesByColumn(Assumption):
    """A column says where the sentences start."""

    files: Files
    column: Quoted
    kind: str = "sentences_by_column"


class CutIntoStretches(Assumption):
    """Nothing says where the sentences start, so the tokens were cut where no entity is."""

    files: Files
    kind: Literal["cut_at_full_stops", "cut_into_stretches"]


class DocumentsAreUnits(Assumption):
    """The intervals and tests rest on documents, and not on sentences."""

    files: Files
    kind: str = "documents_are_units"
