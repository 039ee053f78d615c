"""Where a table keeps each thing that a model is judged by."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from reportgen.read.cells.spelling import Spelling
from reportgen.read.table import Table

FoundBy = Literal["given", "name", "values", "position"]
FeatureKind = Literal["number", "category", "text"]

NO_PATTERN = ""  # the pattern of columns that no option can name
FIRST_ITEM = ".0."  # as in `gold.0.start`, which readers make of the first record in a list
ONLY_MODEL = ""  # the key of a model's output where the table has no other model

# The options that each name one column, which says whose a row is or what it counts for.
ROW_OPTIONS = (
    "id",
    "model",
    "fold",
    "repeat",
    "dataset",
    "seed",
    "split",
    "count",
    "weight",
    "cluster",
    "value",
    "time",
)
# An example can come once for each combination of these.
DESIGN_ROLES = ("model", "fold", "repeat", "dataset", "seed", "split")
# The role of a column that numbers a model's several answers to each item. No option names it.
SAMPLE = "sample"


@dataclass(frozen=True)
class Field:
    """The columns that have one role, and what their cells hold.

    The kinds are:

        label     one value in each cell
        set       several labels in each cell
        flags     0 or 1 for each of `classes`: a column for each, or one column of vectors
        tags      a sentence's tags in each cell, such as `B-PER`
        spans     a sentence's spans in each cell, each with its start, its end and its type
        score     a lone score, of the class in `classes` if that is known
        scores    a score for each of `classes`: a column for each, or one column of vectors
    """

    kind: Literal["label", "set", "flags", "tags", "spans", "score", "scores"]
    columns: tuple[str, ...]
    found_by: FoundBy
    classes: tuple[str, ...] = ()
    separator: str | None = None  # between the labels of a set
    pattern: str | None = None  # how an option would name these columns, if not by the first one's name
    renames: tuple[tuple[str, str], ...] = ()  # what cells stand for, as those of `is_train` do for splits
    is_confidence: bool = False  # a lone score that is known to be of the predicted class
    are_margins: bool = False  # scores that are known to come from `decision_function`, and so are no logits
    holds_responses: bool = False  # Each label still has to be found in a language model's text.
    has_inclusive_ends: bool = False  # A span's end is its last place, and not the one after it.
    has_span_scores: bool = False
    to_probability: Literal["softmax", "sigmoid", "exp"] | None = None  # what to apply to scores as they are read

    @classmethod
    def of_labels(cls, column: str, found_by: FoundBy) -> "Field":
        """Make the field of one column that has one value in each cell."""
        return cls(kind="label", columns=(column,), found_by=found_by)

    @classmethod
    def made_up(cls, column: str) -> "Field":
        """Make the field of a column that the file does not have, and that no option can therefore name."""
        return cls(kind="label", columns=(column,), found_by="position", pattern=NO_PATTERN)

    @property
    def column(self) -> str:
        """Return the first column, which is usually the only one."""
        return self.columns[0]

    @property
    def is_vector(self) -> bool:
        """Tell whether each cell holds a value for every class."""
        return len(self.columns) == 1 and len(self.classes) > 1

    @property
    def holds_sets(self) -> bool:
        """Tell whether a row can have several labels."""
        return self.kind in ("set", "flags")

    @property
    def holds_entities(self) -> bool:
        """Tell whether a row is a sentence with spans in it."""
        return self.kind in ("tags", "spans")

    def includes(self, column: str) -> bool:
        """Tell whether a column is a part of these spans, as `gold.0.start` is of the first in `gold`."""
        return self.kind == "spans" and column.startswith(self.column + FIRST_ITEM)


# Predictions, or scores. The key is the part of the columns' names that tells the models apart, or ONLY_MODEL.
FieldsByModel = dict[str, Field]


class OtherInputs(NamedTuple):
    """What other inputs a table was given with."""

    has_rivals: bool  # inputs of other models
    has_siblings: bool  # other inputs of the same model


class Feature(NamedTuple):
    """A column that is searched for weak spots."""

    name: str
    column: str
    kind: FeatureKind


class Run(NamedTuple):
    """One model's rows of one seed and one split."""

    model: str
    seed: str | None = None
    split: str | None = None


@dataclass(frozen=True)
class Origin:
    """Where a model's rows were found, which gives the model its name."""

    input_name: str  # what the command line, or the file's name, calls the model
    has_rival_inputs: bool = False  # Other inputs hold other models.
    column_name: str | None = None  # where the table has columns for several models
    # Once a long table has been read: the values that this run has in the model, seed and split columns.
    model: str | None = None
    seed: str | None = None
    split: str | None = None
    fold: str | None = None  # where the model is given a file for each fold


@dataclass(frozen=True, kw_only=True)
class FromCounts:
    """What a table of counts says, or leaves open, beyond the rows that were made of it."""

    class_order: tuple[str, ...] = ()  # as the table lists them, which does not make them grades
    axes_guessed: bool = False  # It is a confusion matrix that does not say which axis is the truth.
    has_label_counts_only: bool = False  # The rows only carry each label's TP, FP, FN and TN.


@dataclass(frozen=True, kw_only=True)
class ModelColumns:
    """One model's name, table and fields, from detection to encoding.

    In a long table it first stands for all values of the model column. Reading makes a copy for each run.
    """

    origin: Origin
    table: Table
    is_from_python: bool = False  # there, scores without names are in sorted order, as scikit-learn gives them
    from_counts: FromCounts = FromCounts()

    # The column, or columns, of each role
    truth: Field
    pred: Field | None
    scores: Field | None
    others: Mapping[str, Field] = field(default_factory=dict)  # by role: those of ROW_OPTIONS, and SAMPLE
    slices: Mapping[str, str] = field(default_factory=dict)  # from the name that was asked for to the column
    raters: Mapping[str, str] = field(default_factory=dict)  # from each rater's name to the column
    shown: tuple[str, ...] = ()  # the columns to show with the wrong rows
    images: str | None = None  # the column of paths to pictures
    features: tuple[Feature, ...] = ()

    # How to read their cells
    spelling: Spelling
    truth_is_majority: bool = False  # of the raters. `truth` is then one of theirs, which shows what labels look like.
    one_hot: bool = False  # sets or flags, but always exactly one
    ids_number_examples: bool = False  # as caret's do, so that no fold can have one twice
    thousands: Mapping[str, str] = field(default_factory=dict)  # by column, the marks that separate thousands
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by column, of an ordered categorical
    categories: tuple[str, ...] = ()  # of a truth that is a categorical, ordered or not, as it lists them

    def with_origin(self, **changes: Any) -> "ModelColumns":
        """Return this model with other values in some fields of its `Origin`."""
        return replace(self, origin=replace(self.origin, **changes))

    @property
    def name(self) -> str:
        """Return the model's name in the report."""
        origin = self.origin
        parts = [part for part in (origin.model, origin.column_name) if part is not None]
        if origin.has_rival_inputs or not parts:
            parts.insert(0, origin.input_name)
        return "/".join(dict.fromkeys(parts))

    @property
    def run(self) -> Run:
        """Say whose rows these are, once they have been read."""
        return Run(model=self.name, seed=self.origin.seed, split=self.origin.split)

    @property
    def is_multilabel(self) -> bool:
        """Tell whether a row can have several true labels, or none."""
        return self.truth.holds_sets and not self.one_hot

    @property
    def score_classes(self) -> tuple[str, ...]:
        """Return the classes that the score columns are named for."""
        return self.scores.classes if self.scores else ()

    def column(self, option: str) -> str | None:
        """Return the column that has the role of one of ROW_OPTIONS."""
        return self.others[option].column if option in self.others else None


def roles_of(models: list[ModelColumns]) -> list[tuple[str, Field]]:
    """List the fields of one table's models, each after the option that names it."""
    first = models[0]
    roles = [] if first.truth_is_majority else [("truth", first.truth)]
    roles += [("rater", Field.of_labels(column, "given")) for column in first.raters.values()]
    roles += [("pred", model.pred) for model in models if model.pred]
    for model in models:
        if model.scores:
            option = "score" if model.scores.pattern is None else "class_scores"
            roles.append((option, model.scores))
    roles += first.others.items()
    roles += [("slice", Field.of_labels(column, "given")) for column in first.slices.values()]
    roles += [("show", Field.of_labels(column, "given")) for column in first.shown]
    if first.images:
        roles.append(("images", Field.of_labels(first.images, "given")))
    return roles
