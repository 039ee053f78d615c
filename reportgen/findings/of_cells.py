"""What was assumed about cells and classes, and which rows were left out."""

from typing import Literal

from reportgen.findings.arguments import ClassNames, Count, DataTexts, Files, Name, Quoted, QuotedList
from reportgen.findings.finding import Assumption, Finding, Level


class SpellingsMerged(Assumption):
    """Several spellings in a column were taken as one value."""

    files: Files
    column: Quoted
    label: Quoted
    spellings: QuotedList
    kind: str = "spellings_merged"


class IgnoreIndex(Assumption):
    """Rows whose truth is -100 were left out."""

    files: Files
    count: Count
    kind: str = "ignore_index"


class UnknownLabels(Assumption):
    """Cells of a multilabel truth that are -1 or -100 were left out."""

    count: Count
    kind: str = "unknown_labels"


class NegativeIsNo(Assumption):
    """A multilabel truth has no 0, so that its -1 means no."""

    kind: str = "negative_is_no"


class WordIsClass(Assumption):
    """A word that often marks a missing value is a class here."""

    label: Quoted
    kind: str = "word_is_class"


class CaseMerged(Assumption):
    """Labels that differ only in letter case were taken as one class."""

    level: Level
    classes: ClassNames
    label: Quoted
    kind: str = "case_merged"


class CaseApart(Assumption):
    """Labels that differ only in letter case were kept apart."""

    classes: ClassNames
    kind: str = "case_apart"


class Booleans(Assumption):
    """True and False were taken to be 1 and 0."""

    kind: str = "booleans"


class SoftLabels(Assumption):
    """Fractions in the truth were taken as classes."""

    level = Level.WARNING

    classes: ClassNames
    kind: str = "soft_labels"

    @property
    def pin(self) -> list[str]:
        return ["--task", "multiclass"]


class NumbersNamed(Assumption):
    """The classes 0, 1, ... got the names of --classes."""

    classes: ClassNames
    count: Count
    kind: str = "numbers_named"


# What shows that a class is the positive one, from the strongest clue to the weakest.
PositiveClue = Literal[
    "positive_named",  # A lone score is known to be of it.
    "positive_usual",  # It is called 1, True, yes or the like.
    "positive_rises",  # The rows that are predicted as it have the higher scores.
    "positive_one",  # It is the first of the classes 1 and 2, though a lone score could be of either.
    "positive_rarer",  # It has fewer examples.
]


class PositiveClass(Assumption):
    """The positive class was chosen. The kind says by which clue."""

    level: Level
    kind: PositiveClue
    label: Quoted

    @property
    def pin(self) -> list[str]:
        return ["--positive", self.label]


class Banded(Assumption):
    """A slice column of numbers was cut into bands."""

    column: Quoted
    kind: str = "bands"


class Batches(Assumption):
    """Lists from Python were taken as batches, and joined."""

    count: Count
    kind: str = "batches"


class ArraysAreRows(Assumption):
    """Arrays of zeros and ones were taken as examples, though they may be batches."""

    level = Level.WARNING

    kind: str = "arrays_are_rows"


class IndexOrder(Assumption):
    """Two pandas series with their index in different orders were matched by position, up to release 1.1."""

    level = Level.WARNING

    argument: Name
    kind: str = "index_order"


class RowsDropped(Finding):
    """Rows with a missing cell were left out."""

    code = "rows_dropped"
    level = Level.WARNING

    files: Files
    count: Count


class NoValidAnswer(Finding):
    """Some predictions are none of the classes."""

    code = "no_valid_answer"
    section = "matrix"
    doubts_input = True
    counts_undecided = True

    level: Level
    kind: Literal["counted", "text", "examples"]  # Only reports up to release 1.1 have "examples".
    model: Name
    answers: DataTexts
    invalid: Count = 0  # rows
    rows: Count = 0
