"""Finding the truth: by name, and then by values."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import listed, quoted
from reportgen.inputs import cells
from reportgen.inputs.layout.columns import Columns, loose
from reportgen.inputs.layout.label_columns import flags_field, label_field, one_of, overlap
from reportgen.inputs.layout.records import Field
from reportgen.inputs.spelling import is_fraction
from reportgen.inputs.vocabulary import names_role, templates

_NOT_LABELS = ("other", "id", "row_number", "fold", "repeat", "count", "weight", "score", "model", "dataset", "pred")


def _agreement(view: Columns, one: str, other: str) -> float:
    left, right = (cells.keys(view.series(column)).str.to_lowercase() for column in (one, other))
    return float(np.mean((left == right).fill_null(False).to_numpy()))


def _sharing(view: Columns, candidates: Sequence[str], preds: Sequence[str]) -> list[str]:
    """Of these columns, those that hold the predictions' classes."""
    pairs = [(c, p) for c in candidates for p in preds if overlap(view.classes(p), view.classes(c))]
    pairs = [(c, p) for c, p in pairs if len(view.classes(c)) <= max(20, 3 * len(view.classes(p)))]
    exact = [(c, p) for c, p in pairs if view.classes(c) == view.classes(p)]
    # A 0/1 feature must not win over a truth with one more class, which the model never predicts.
    best = max((_agreement(view, *pair) for pair in exact), default=-1.0)
    return list(dict.fromkeys(c for c, p in pairs if (c, p) in exact or _agreement(view, c, p) > best))


def _scored_classes(view: Columns) -> set[str]:
    numeric = [c for c in view.plain_free(borrowed=False) if view.has_fractions(c)]
    return {loose(view.spelling.name(middle)) for c in numeric for _, middle in templates(c, "score")}


def _truth_flags(view: Columns) -> Field | None:
    """0/1 columns: with a truth word in their names, or bare beside predictions of the same names."""
    flags = [c for c in view.plain_free(borrowed=True) if view.vectors(c) is None and view.is_flags(c)]
    if len(flags) < 2:
        return None
    families = view.families(flags, "truth")
    worded = [template for template in families if names_role(template, "truth") and len(families[template]) > 1]
    if template := max(worded, key=lambda t: (len(families[t]), len(str(t))), default=None):
        return flags_field(view, families[template], str(template), "name")
    echoes = {
        middle
        for column in view.plain_free(borrowed=False)
        for template, middle in templates(column, "score")
        if names_role(template, "score") or (view.borrowed and middle == column)
    }
    bare = {view.name(column): column for column in flags if view.name(column) in echoes}
    if len(bare) < 2 and view.borrowed and len(flags) == len(view.plain_free(borrowed=True)):
        bare = {view.name(column): column for column in flags}
    return flags_field(view, bare, "{class}", "values") if len(bare) > 1 else None


def _only_column(view: Columns) -> Field | None:
    """A truth file's one column, or the one that the other file has too; without a header, the first labels."""
    rest = [c for c in view.plain_free(borrowed=True) if view.borrowed or not view.has_fractions(c)]
    twins = [column for column in rest if view.borrowed and view.name(column) in view.free(borrowed=False)]
    if view.borrowed and 1 in (len(rest), len(twins)):
        return label_field(view, (twins if len(twins) == 1 else rest)[0], "position")
    if not view.borrowed and not view.table.has_header and 1 <= len(rest) <= 2 < len(view.plain_free()) + 1:
        return label_field(view, rest[0], "position")
    return None


def find_truth(view: Columns, preds: Sequence[str]) -> Field:
    """`preds` are the columns that are, or are likely to be, predicted labels."""
    strong, weak = view.named("truth", borrowed=True), view.named("weak_truth", borrowed=True)
    if named := _sharing(view, strong, preds) or strong or _sharing(view, [c for c in weak if c not in preds], preds):
        return label_field(view, one_of(view, named, "the truth", "truth"), "name")
    others = [c for c in view.free(borrowed=True) if view.role(c) not in _NOT_LABELS and c not in preds]
    others = [column for column in others if not view.is_index(column)]
    echoed = {middle for column in preds for _, middle in templates(column, "pred")}  # as in `Survived_pred`
    if named := [column for column in others if view.name(column) in echoed]:
        return label_field(view, named[0], "name")
    sharing = _sharing(view, others, preds) if view.table.has_header else []
    # A feature can be called `class`. But labels that are as many as the predicted ones may be their names.
    weak = [c for c in weak if c not in preds and (not sharing or len(view.classes(c)) == len(view.classes(preds[0])))]
    if weak:
        return label_field(view, one_of(view, weak + sharing, "the truth", "truth"), "name")
    if flags := _truth_flags(view):
        return flags
    if not sharing and (scored := _scored_classes(view)):
        sharing = [c for c in others if 0 < len(view.classes(c)) <= 2 * len(view.classes(c) & scored)]
    if sharing:
        return label_field(view, one_of(view, sharing, "the truth", "truth"), "values")
    if only := _only_column(view):
        return only
    raise view.refusal(
        f"cannot tell which column holds the true labels; there are {listed(map(view.name, view.table.columns), 12)}. "
        "Name it with --truth, and the model's output with --pred or --score; or give --truth-file."
    )


def check_is_not_regression(view: Columns, truth: Field) -> None:
    column = truth.columns[0]
    if truth.form != "label" or not view.has_fractions(column):
        return
    values = len(view.labels(column))
    if values > 20 or (values > 3 and values * 2 > len(view.series(column))):
        example = max(sorted(view.labels(column)), key=is_fraction)
        raise view.refusal(
            f"the truth column {quoted(view.name(column))} holds continuous numbers, such as {quoted(example)}. That "
            "is regression data, and reportgen judges classifiers. If the labels are in another column, give --truth."
        )
