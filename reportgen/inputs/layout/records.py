"""Where a table keeps each thing."""

from dataclasses import dataclass, field
from typing import Literal

Why = Literal["given", "name", "values", "position"]


@dataclass(frozen=True)
class Field:
    """One role's cells.

    label: one label a cell. set: several. score: a lone score, of the class in `names` if that is known.
    flags and scores: a column for each of `names`, or one column of vectors.
    """

    form: Literal["label", "set", "flags", "score", "scores"]
    columns: tuple[str, ...]
    why: Why
    names: tuple[str, ...] = ()
    separator: str | None = None
    pattern: str | None = None  # how an option would name these columns; "" if none can
    by_name: bool = True  # False if `names` may not be the classes' own

    @property
    def is_vector(self) -> bool:
        return len(self.columns) == 1 and len(self.names) > 1

    @property
    def holds_sets(self) -> bool:
        return self.form in ("set", "flags")


@dataclass(frozen=True)
class Output:
    """One model's columns. It has a name if the table holds several."""

    name: str | None
    pred: Field | None
    scores: Field | None


@dataclass(frozen=True)
class Layout:
    truth: Field
    outputs: tuple[Output, ...]
    others: dict[str, Field] = field(default_factory=dict)  # by option: id, model, fold, count and so on
    slices: tuple[str, ...] = ()
    shown: tuple[str, ...] = ()
    one_hot: bool = False  # sets or flags, but always exactly one
    ids_are_examples: bool = False  # an id that repeats is the same example again

    def column(self, option: str) -> str | None:
        return self.others[option].columns[0] if option in self.others else None

    @property
    def roles(self) -> list[tuple[str, Field]]:
        """Each field after the option that names it."""
        roles = [("truth", self.truth), *(("pred", own.pred) for own in self.outputs if own.pred)]
        roles += [("score" if s.pattern is None else "class_scores", s) for own in self.outputs if (s := own.scores)]
        return [*roles, *self.others.items(), *(("slice", Field("label", (c,), "given")) for c in self.slices)]
