"""What finding the truth and finding the predictions have in common."""

from collections.abc import Sequence

from reportgen.errors import listed
from reportgen.inputs import cells
from reportgen.inputs.layout.columns import Columns, locate
from reportgen.inputs.layout.records import Field, Why
from reportgen.inputs.spelling import as_number
from reportgen.inputs.vocabulary import names_role


def label_field(view: Columns, column: str, why: Why) -> Field:
    view.claim([column])
    if (vectors := view.vectors(column)) is not None and view.is_flags(column):
        return Field("flags", (column,), why, view.positions(vectors.shape[1]))
    return Field("set" if cells.is_list(view.series(column)) else "label", (column,), why)


def flags_field(view: Columns, family: dict[str, str], pattern: str, why: Why) -> Field:
    view.claim(family.values())
    return Field("flags", tuple(family.values()), why, view.class_names(family), pattern=pattern)


def given_labels(view: Columns, wanted: str, option: str) -> Field:
    is_truth = option == "truth"
    if "{class}" in wanted:
        family = view.matching(wanted, [c for c in view.free(is_truth) if view.is_flags(c)], option)
        return flags_field(view, family, wanted, "given")
    own = {c: view.name(c) for c in view.table.columns if not view.borrowed or (c in view.borrowed) == is_truth}
    return label_field(view, locate(view.table, wanted, option, own), "given")


def overlap(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared > 0 and shared * 2 >= len(one) and (shared * 2 >= len(other) or len(one) <= shared)


def holds_scores(view: Columns, column: str, classes: set[str] | None = None) -> bool:
    """A column named like a prediction can hold probabilities."""
    return view.has_fractions(column) and not (
        classes and len(view.classes(column) - classes) * 2 < len(view.classes(column))
    )


def is_text(view: Columns, column: str) -> bool:
    return any(as_number(label) is None for label in view.classes(column))


def are_equivalent(view: Columns, columns: Sequence[str]) -> bool:
    """Such as a class's id and its name."""
    frame = view.table.sample.frame
    texts = frame.select(cells.text(view.series(column)) for column in columns)
    return all(series.n_unique() == texts.n_unique() for series in texts)


def one_of(view: Columns, columns: Sequence[str], what: str, option: str) -> str:
    if len(columns) > 1 and not are_equivalent(view, columns):
        raise view.refusal(
            f"the columns {listed(map(view.name, columns))} could each be {what}. Choose with --{option}."
        )
    return max(columns, key=lambda column: is_text(view, column))


def model_families(view: Columns, role: str) -> list[dict[str, str]]:
    """Columns such as `pred_svm` and `pred_forest`; the fullest templates come first."""
    families = view.families(view.plain_free(borrowed=False), role)
    fullest = sorted(families, key=lambda template: -len(str(template)))
    return [families[template] for template in fullest if names_role(template, role)]
