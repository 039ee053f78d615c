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
    def repeats(self) -> int:
        """Count the times that the cross-validation was run, and so that each example is among a model's rows."""
        return 1 if self.folds is None else self.folds.repeats

    @property
    def is_one_sample(self) -> bool:
        """Tell whether each example is one independent row of the same weight, from a single training run."""
        return not (self.weighted or self.clustered or self.seeds) and self.repeats == 1

    @property
    def summary_averages(self) -> Groups | None:
        """Return the groups that the summary's values are means over, which may be seeds; None for all rows."""
        return self.judged_over or self.seeds


def row_identity(results: Results, model: str) -> RowIdentity:
    """Return what a report knows of the rows that a model was judged on."""
    facts = results.model_facts[results.models.index(model)]
    return RowIdentity(examples=facts.examples, outline=results.provenance.test_set, buckets=facts.buckets)


def has_guessed_axes(results: Results) -> bool:
    """Tell whether a report is of a confusion matrix whose true axis was a guess."""
    # Up to release 1.1, only this warning recorded it.
    warned_kinds = [each.args.get("kind") for each in results.findings if each.level == "warning"]
    return results.settings.axes_guessed or "matrix" in warned_kinds


def has_order(results: Results, groups: Groups) -> bool:
    """Tell whether groups have an order of their own. Only slices may lack one."""
    if groups.kind != "slice" or groups.ordered:
        return True
    # Up to release 1.1, only their names showed the bands of a number.
    return results.provenance.reportgen.startswith("1.") and groups.names[0].startswith("≤ ")
