"""What reading the cells left out or merged, which the report must say."""

from collections import Counter
from dataclasses import dataclass, field

from reportgen.core.arrays import add_by_key
from reportgen.findings import of_cells
from reportgen.findings.finding import Finding

_MOST_NOTES = 10


@dataclass(frozen=True)
class Remarks:
    """Remarks on some rows. They add."""

    dropped: Counter[str] = field(default_factory=Counter)  # by table, the rows with a missing cell
    ignored: Counter[str] = field(default_factory=Counter)  # by table, the rows whose truth says to ignore them
    spellings: dict[tuple[str, str, str], set[str]] = field(default_factory=dict)  # by table, column and label

    def __add__(self, other: "Remarks") -> "Remarks":
        spellings = add_by_key(self.spellings, other.spellings, set.union)
        return Remarks(self.dropped + other.dropped, self.ignored + other.ignored, spellings)

    def findings(self) -> list[Finding]:
        """Put the remarks as findings."""
        merged = [
            of_cells.SpellingsMerged(files=[table], column=column, label=label, spellings=sorted(cells))
            for (table, column, label), cells in sorted(self.spellings.items())
            if len(cells) > 1
        ]
        return [
            *(of_cells.RowsDropped(files=[table], count=count) for table, count in (+self.dropped).items()),
            *(of_cells.IgnoreIndex(files=[table], count=count) for table, count in (+self.ignored).items()),
            *merged[:_MOST_NOTES],
        ]
