"""Finding the predicted labels."""

from collections.abc import Sequence
from itertools import pairwise

from reportgen.errors import listed, quoted
from reportgen.inputs import cells
from reportgen.inputs.layout.columns import Columns, loose
from reportgen.inputs.layout.label_columns import (
    are_equivalent,
    flags_field,
    holds_scores,
    is_text,
    label_field,
    model_families,
    one_of,
    overlap,
)
from reportgen.inputs.layout.records import Field, Why
from reportgen.inputs.vocabulary import names_role, plain


def _label_before_score(view: Columns) -> list[str]:
    """PyCaret 2 and Hugging Face pipelines add `label` and then `score`, which is the confidence in it."""
    free = view.free(borrowed=False)
    for label, score in pairwise(free):
        if (plain(label), plain(score)) == ("label", "score") and view.has_fractions(score):
            classes = view.classes(label)
            has_truth = any(view.classes(column) == classes for column in free if column != label)
            if has_truth and view.could_be_confidence(score, len(classes)):
                return [label]
    return []


def pred_candidates(view: Columns) -> list[str]:
    """What is likely to be a prediction, before the truth is known."""
    named = view.named("pred", borrowed=False) or max(model_families(view, "pred"), key=len, default={}).values()
    return [column for column in named if not view.has_fractions(column)] or _label_before_score(view)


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
        return {"": label_field(view, one_of(view, sharing(named) or named, "the prediction", "pred"), "name")}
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
    # `label` is the prediction beside `groundtruth`, beside a truth that was named, and before its confidence.
    weak = view.named("weak_truth", borrowed=False)
    if not view.borrowed and view.role(truth.columns[0]) != "truth":
        is_plain = truth.why != "name" or view.role(truth.columns[0]) is None or bool(view.named("score"))
        weak = [c for c in weak if is_plain and plain(c) == "label"]
    beside = usable(weak) if truth.holds_sets else sharing(weak)
    beside = beside or [c for c in usable(weak) if plain(c) == "label" and len(view.classes(c)) <= len(classes)]
    if not beside or (not view.borrowed and _is_copy(view, beside[0], truth)):
        return {}
    return {"": label_field(view, one_of(view, beside, "the prediction", "pred"), "values")}


def _is_copy(view: Columns, column: str, truth: Field) -> bool:
    """The truth again, or its codes. With a confidence beside it, it is a model that made no mistake."""
    confident = any(view.could_be_confidence(own, len(view.classes(column))) for own in view.named("score"))
    return not confident and are_equivalent(view, [column, truth.columns[0]])


def preds_behind_confidence(view: Columns, truth: Field, scores: Field) -> dict[str, Field]:
    """A lone score that is never under 1/K belongs to some predicted label, whatever its column is called."""
    classes = view.classes(truth.columns[0]) if truth.form == "label" else set()
    if scores.form != "score" or scores.names or not view.could_be_confidence(scores.columns[0], len(classes)):
        return {}
    free = [*view.plain_free(borrowed=False), *view.named("weak_truth", borrowed=False)]
    found = [column for column in free if overlap(view.classes(column), classes)]
    if found and truth.why == "name" and view.role(truth.columns[0]) != "truth":
        raise view.refusal(
            f"{quoted(scores.columns[0])} looks like confidence in a prediction, but which of "
            f"{listed([*truth.columns, *found])} is that? Give --truth and --pred."
        )
    return {"": label_field(view, one_of(view, found, "the prediction", "pred"), "values")} if found else {}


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
    if len(fitting) == 1 and is_text(view, fitting[0]):
        rest = fitting
    if len(fitting) < len(rest):
        return {}
    why: Why = "values" if view.table.has_header else "position"
    return {column: label_field(view, column, why) for column in fitting}
