"""What every check is given."""

from dataclasses import dataclass

from reportgen.analysis.compare.breaks import Break
from reportgen.analysis.compare.standings import Standings
from reportgen.analysis.measured import Analysis
from reportgen.options.analysis import AnalysisOptions
from reportgen.results.records import Comparison, Enclosure, Verdict

MOST_NAMES = 10  # of classes or groups in one finding


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the findings are drawn from."""

    analysis: Analysis
    standings: Standings
    comparisons: list[Comparison]
    enclosures: list[Enclosure]
    verdict: Verdict
    breaks: list[Break]
    options: AnalysisOptions
    is_one_task: bool  # If not, the data sets have different classes, and the pooled classes mean nothing.

    @property
    def alpha(self) -> float:
        """Return the level under which a p-value is significant."""
        return 1 - self.options.confidence

    def first_class_names(self, labels: list[int]) -> list[str]:
        """Name as many of these classes as a finding holds."""
        return [self.analysis.setup.classes[label] for label in labels[:MOST_NAMES]]
