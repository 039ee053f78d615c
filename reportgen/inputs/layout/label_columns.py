"""Finding the truth and the predicted labels: by name, and then by values."""

from collections.abc import Sequence

import numpy as np

from reportgen.errors import listed, quoted
from reportgen.inputs import cells
from reportgen.inputs.layout.columns import Columns, locate, loose
from reportgen.inputs.layout.records import Field, Why
from reportgen.inputs.spelling import as_number, is_fraction
from reportgen.inputs.vocabulary import names_role, plain, templates

_NOT_LABELS = ("other", "id", "row_number", "fold", "repeat", "count", "weight", "score", "model", "dataset")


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


def _is_text(view: Columns, column: str) -> bool:
    return any(as_number(label) is None for label in view.classes(column))


def _are_equivalent(view: Columns, columns: Sequence[str]) -> bool:
    """Such as a class's id and its name."""
    frame = view.table.sample.frame
    texts = frame.select(cells.text(view.series(column)) for column in columns)
    return all(series.n_unique() == texts.n_unique() for series in texts)


def _one_of(view: Columns, columns: Sequence[str], what: str, option: str) -> str:
    if len(columns) > 1 and not _are_equivalent(view, columns):
        raise view.refusal(
            f"the columns {listed(map(view.name, columns))} could each be {what}. Choose with --{option}."
        )
    return max(columns, key=lambda column: _is_text(view, column))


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


def pred_candidates(view: Columns) -> list[str]:
    named = view.named("pred", borrowed=False)
    family = max(model_families(view, "pred"), key=len, default={})
    return [c for c in named or family.values() if not view.has_fractions(c)]


def model_families(view: Columns, role: str) -> list[dict[str, str]]:
    """Columns such as `pred_svm` and `pred_forest`; the fullest templates come first."""
    families = view.families(view.plain_free(borrowed=False), role)
    fullest = sorted(families, key=lambda template: -len(str(template)))
    return [families[template] for template in fullest if names_role(template, role)]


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
    if named := _sharing(view, strong, preds) or strong or _sharing(view, weak, preds):
        return label_field(view, _one_of(view, named, "the truth", "truth"), "name")
    others = [c for c in view.free(borrowed=True) if view.role(c) not in (*_NOT_LABELS, "pred") and c not in preds]
    others = [column for column in others if not view.is_index(column)]
    sharing = _sharing(view, others, preds) if view.table.has_header else []
    if weak and (len(sharing) != 1 or not _is_text(view, weak[0]) or not _is_text(view, sharing[0])):
        return label_field(view, _one_of(view, weak, "the truth", "truth"), "name")
    if flags := _truth_flags(view):
        return flags
    if not sharing and (scored := _scored_classes(view)):
        sharing = [c for c in others if 0 < len(view.classes(c)) <= 2 * len(view.classes(c) & scored)]
    if sharing:
        return label_field(view, _one_of(view, sharing, "the truth", "truth"), "values")
    if only := _only_column(view):
        return only
    raise view.refusal(
        f"cannot tell which column holds the true labels; there are {listed(map(view.name, view.table.columns), 12)}. "
        "Name it with --truth, and the model's output with --pred or --score; or give --truth-file."
    )


def _pred_flags(view: Columns, truth: Field) -> Field | None:
    flags = [c for c in view.plain_free(borrowed=False) if view.vectors(c) is None and view.is_flags(c)]
    for template, family in view.families(flags, "pred").items():
        is_worded = names_role(template, "pred") or str(template) == "{class}"
        names = set(view.class_names(family))
        if is_worded and len(family) > 1 and len(names.intersection(truth.names)) * 2 > len(truth.names):
            if str(template) == "{class}" and view.table.has_header:
                family = {middle: c for middle, c in family.items() if view.spelling.name(middle) in truth.names}
            return flags_field(view, family, str(template), "name")
    return None


def twin_of(view: Columns, truth: Field) -> str | None:
    """With a truth file, a column named as the truth is the model's output."""
    name = plain(view.name(truth.columns[0]))
    is_twinned = bool(view.borrowed) and len(truth.columns) == 1
    return next((c for c in view.free(borrowed=False) if is_twinned and plain(c) == name), None)


def find_preds(view: Columns, truth: Field) -> dict[str, Field]:
    """By the varying part of their names, if there are several."""
    classes = view.classes(truth.columns[0]) if truth.form == "label" else set()

    def usable(columns: Sequence[str]) -> list[str]:
        return [
            c
            for c in columns
            if not holds_scores(view, c, classes) and (view.labels(c) or cells.is_list(view.series(c)))
        ]

    def sharing(columns: Sequence[str]) -> list[str]:
        return [c for c in usable(columns) if overlap(view.classes(c), classes)]

    if truth.form == "flags" and (flags := _pred_flags(view, truth)):
        return {"": flags}
    if named := usable(view.named("pred", borrowed=False)):
        return {"": label_field(view, _one_of(view, sharing(named) or named, "the prediction", "pred"), "name")}
    for family in sorted(model_families(view, "pred"), key=len, reverse=True):
        found = (usable if truth.holds_sets else sharing)(list(family.values()))
        are_classes = any(loose(view.spelling.name(middle)) in classes for middle in family)
        if found and not are_classes and not view.sum_to_one([c for c in found if view.numbers(c) is not None]):
            return {middle: label_field(view, c, "name") for middle, c in family.items() if c in found}
    twin = twin_of(view, truth)
    if twin and view.role(twin) == "truth" and view.named("score", borrowed=False):
        view.claim([twin])  # a copy of the truth beside the scores
    elif twin and usable([twin]):
        return {"": label_field(view, twin, "name")}
    weak = view.named("weak_truth", borrowed=False)
    beside = usable(weak) if truth.holds_sets else sharing(weak)
    if not beside or not (view.borrowed or view.role(truth.columns[0]) == "truth"):
        return {}
    # `label` beside `groundtruth` is the prediction, unless it is just the truth in another form.
    if not view.borrowed and not view.named("score") and _are_equivalent(view, [beside[0], truth.columns[0]]):
        return {}
    return {"": label_field(view, _one_of(view, beside, "the prediction", "pred"), "values")}


def remaining_preds(view: Columns, truth: Field, has_scores: bool) -> dict[str, Field]:
    """Columns with unfamiliar names count only if all that is left holds the truth's classes."""
    rest = view.plain_free(borrowed=False)
    if has_scores and view.table.has_header:
        return {}
    if truth.holds_sets:
        fitting = [c for c in rest if cells.is_list(view.series(c)) and not view.has_fractions(c)]
    else:
        classes = view.classes(truth.columns[0])
        is_alone = len(rest) == 1 and (bool(view.borrowed) or not view.table.has_header)
        fitting = [
            c for c in rest if (is_alone or overlap(view.classes(c), classes)) and not holds_scores(view, c, classes)
        ]
    if len(fitting) == 1 and _is_text(view, fitting[0]):
        rest = fitting
    if len(fitting) < len(rest):
        return {}
    why: Why = "values" if view.table.has_header else "position"
    return {column: label_field(view, column, why) for column in fitting}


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
