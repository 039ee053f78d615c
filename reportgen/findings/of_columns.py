"""What was assumed in giving each column its role."""

import shlex
from typing import Literal

from reportgen.findings.arguments import (
    Axis,
    Columns,
    Count,
    Files,
    LongText,
    Name,
    OptionsToPaste,
    Quoted,
    QuotedList,
)
from reportgen.findings.finding import Assumption, Finding, Level


class ColumnsDetected(Assumption):
    """The columns that were given their roles without an option."""

    files: Files
    options: LongText  # the flags and their columns, as one would type them
    why: list[str]  # how each was found: its key under `[inspect]` in the locales
    kind: str = "columns"

    @property
    def pin(self) -> list[str]:
        """List the flags and their columns."""
        return shlex.split(self.options)


class NoHeader(Assumption):
    """The columns have no names, and were taken by position."""

    files: Files
    kind: str = "no_header"


class NumberedHeader(Assumption):
    """The first row is 0, 1, ..., which was taken as data though it may be a header."""

    level = Level.WARNING

    files: Files
    kind: str = "numbered_header"


class ScoreUnread(Assumption):
    """A column that is named like a score holds nothing that could be used as one."""

    column: Quoted
    kind: str = "score_unread"


class WeightIgnored(Assumption):
    """A column that may hold counts or weights was not used."""

    level = Level.WARNING

    column: Quoted
    option: Name
    kind: str = "ignored"

    @property
    def pin(self) -> list[str]:
        return [self.option, ""]


class OtherOutput(Assumption):
    """Unused columns look like the output of more models."""

    level = Level.WARNING

    files: Files
    columns: Columns
    count: Count
    kind: str = "other_output"


class StackedRows(Assumption):
    """The same examples come once for each value of a column, which so names models or seeds."""

    kind: Literal["stacked_model", "stacked_seed"]
    column: Quoted


class JoinedById(Assumption):
    """The truth file was joined by an id column."""

    files: Files
    column: Quoted
    kind: str = "joined_by_id"

    @property
    def pin(self) -> list[str]:
        return ["--id", self.column]


class JoinedByOrder(Assumption):
    """The truth file was joined row by row."""

    files: Files
    kind: str = "joined_by_order"


class OneHot(Assumption):
    """Every row has exactly one label, so the task is not multilabel."""

    kind: str = "one_hot"

    @property
    def pin(self) -> list[str]:
        return ["--task", "multiclass"]


class ListsAreSets(Assumption):
    """Lists that could be batches were taken as sets of labels."""

    level = Level.WARNING

    kind: str = "lists_are_sets"

    @property
    def pin(self) -> list[str]:
        return ["--task", "multilabel"]


class SplitIntoSets(Assumption):
    """Cells were split into sets of labels."""

    separator: Quoted
    kind: str = "sets"

    @property
    def pin(self) -> list[str]:
        return ["--task", "multilabel"]


class SetsPredicted(Assumption):
    """Only the predictions were split into sets, and they may be prose."""

    level = Level.WARNING

    separator: Quoted
    options: OptionsToPaste
    kind: str = "sets_predicted"


class Rescaled(Assumption):
    """Logits or logarithms were turned into probabilities."""

    kind: Literal["sigmoid", "log_probabilities"]
    files: Files


class CodesNamed(Assumption):
    """Numbered classes took their names from the rows that are marked as correct."""

    column: Quoted
    marks: Quoted
    kind: str = "codes_named"


class SparseScores(Assumption):
    """What was made of rows that list the scores of only some classes."""

    kind: Literal["absent_scores_zero", "top_scores_only"]
    files: Files


class MatrixAxis(Assumption):
    """Which axis of a confusion matrix has the truth."""

    level: Level
    kind: Literal["matrix", "matrix_stated"]
    files: Files
    axis: Axis

    @property
    def pin(self) -> list[str]:
        return ["--truth-in", self.axis]


class SeveralMatrices(Assumption):
    """What the several matrices of one file were taken to be."""

    level: Level
    kind: Literal["matrices_model", "matrices_split", "matrices_fold"]
    files: Files
    entries: QuotedList
    count: Count


class MatrixTotals(Assumption):
    """A matrix's totals were left out."""

    files: Files
    kind: str = "totals"


class SummaryRows(Assumption):
    """Rows that sum up the other counts were left out."""

    files: Files
    kind: str = "summary_rows"


class WholeVectors(Assumption):
    """Each row held all the examples of a run, as lists."""

    files: Files
    kind: str = "whole_vectors"


class LabelCounts(Assumption):
    """A file has only the four counts of each label, which do not say what went together in an example."""

    files: Files
    kind: str = "label_counts"


class BlankCounts(Assumption):
    """A matrix's empty cells were taken as 0."""

    level: Level
    files: Files
    kind: str = "blank_counts"


class PossiblePercentages(Assumption):
    """A matrix was read as counts, though it may hold percentages."""

    level = Level.WARNING

    files: Files
    kind: str = "hundreds"


class UnusedColumns(Finding):
    """Some columns have no role."""

    code = "unused_columns"
    level = Level.NOTE
    is_summarised = False

    columns: Columns


class CouldShow(Finding):
    """Options that would put unused columns to use."""

    code = "could_show"
    level = Level.NOTE
    is_summarised = False

    options: OptionsToPaste
