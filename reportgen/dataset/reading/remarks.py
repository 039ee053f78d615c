"""What reading the cells left out or merged, which the report must say."""

from collections import Counter
from dataclasses import dataclass, field

from reportgen.core.arrays import add_by_key
from reportgen.findings.finding import Finding
from reportgen.findings.of_cells import IgnoreIndex, RowsDropped, SpellingsMerged

_MOST_SPELLING_NOTES = 10

Spellings = dict[tuple[str, str, str], set[str]]  # by table, column and label: how the cells write it


@dataclass(frozen=True, kw_only=True)
class Remarks:
    """Remarks on some rows. They add."""

    dropped: Counter[str] = field(default_factory=Counter)  # by table, the rows with a missing cell
    ignored: Counter[str] = field(default_factory=Counter)  # by table, the rows whose truth says to ignore them
    spellings: Spellings = field(default_factory=dict)

    def __add__(self, other: "Remarks") -> "Remarks":
        return Remarks(
            dropped=self.dropped + other.dropped,
            ignored=self.ignored + other.ignored,
            spellings=add_by_key(self.spellings, other.spellings, set.union),
        )

    def findings(self) -> list[Finding]:
        """Put the remarks as findings."""
        dropped = [RowsDropped(files=[table], count=count) for table, count in self.dropped.items() if count > 0]
        ignored = [IgnoreIndex(files=[table], count=count) for table, count in self.ignored.items() if count > 0]
        merged = [
            SpellingsMerged(files=[table], column=column, label=label, spellings=sorted(cells))
            for (table, column, label), cells in sorted(self.spellings.items())
            if len(cells) > 1
        ]
        return [*dropped, *ignored, *merged[:_MOST_SPELLING_NOTES]]
