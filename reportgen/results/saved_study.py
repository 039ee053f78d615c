"""The study's design and its rows' identity, as far as a saved report holds them."""

from dataclasses import dataclass

from reportgen.identity import RowIdentity
from reportgen.results.records import Groups, Results
from reportgen.study import Layout


@dataclass(frozen=True, kw_only=True)
class SavedStudy(Layout[Groups]):
    """The design of the study that a report is of."""

    clustered: bool
    judged_over: Groups | None  # the data sets or the folds whose means the verdict rests on

    @classmethod
    def of(cls, results: Results) -> "SavedStudy":
        """Read the design off a report."""
        by_column = {groups.by: groups for groups in results.groups}
        return cls(
            groupings=tuple(results.groups),
            report_on=results.settings.report_on,
            weighted=results.settings.weighted,
            clustered=results.settings.clustered,
            judged_over=None if results.verdict.by is None else by_column[results.verdict.by],
        )

    @property
    def summary_averages(self) -> Groups | None:
        """Return the groups that the summary's values are means over, which may be seeds; None for all rows."""
        return self.judged_over or self.seeds


def row_identity(results: Results, model: str) -> RowIdentity:
    """Return what a report knows of the rows that a model was judged on."""
    facts = results.model_facts[results.models.index(model)]
    return RowIdentity(examples=facts.examples, outline=results.provenance.test_set, buckets=facts.buckets)
