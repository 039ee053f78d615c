"""Finding the scores. A score column is matched to its class by name wherever it has one."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.errors import listed, quoted
from reportgen.inputs import cells
from reportgen.inputs.layout.columns import Columns, locate, loose
from reportgen.inputs.layout.label_columns import holds_scores, model_families
from reportgen.inputs.layout.pred_columns import twin_of
from reportgen.inputs.layout.records import Field, Why
from reportgen.inputs.spelling import Spelling
from reportgen.inputs.vocabulary import OPPOSITES, Template, names_role, plain, says_probability, templates

_BARE = Template("", "")


class Known:
    """The classes that the label columns hold, read from the whole table only if that is needed."""

    def __init__(self, view: Columns, fields: Sequence[Field]) -> None:
        self._view, self._fields = view, fields
        self.has_sets = any(field.holds_sets for field in fields)
        self.classes = self._gather(whole=False)

    def _gather(self, whole: bool) -> set[str]:
        view, found = self._view, set[str]()
        for field in self._fields:
            if field.form == "label":
                found |= (view.all_labels if whole else view.labels)(field.columns[0])
            elif field.form == "set":
                found.update(cells.sets(view.table.sample, field.columns[0], field.separator, view.spelling).names)
            found.update(field.names)
        return set(map(loose, found))

    def complete(self) -> None:
        self.classes = self._gather(whole=True)

    def holds(self, middle: str) -> bool:
        return loose(self._view.spelling.name(middle)) in self.classes

    def among(self, family: dict[str, str]) -> dict[str, str]:
        return {middle: column for middle, column in family.items() if self.holds(middle)}


def _class_field(view: Columns, known: Known, family: dict[str, str], pattern: str, why: Why) -> Field:
    view.claim(family.values())
    names, columns = view.class_names(family), tuple(family.values())
    if len(family) == 1:
        return Field("score", columns, why, names)
    by_name = known.classes <= set(map(loose, names))
    return Field("scores", columns, why, names, pattern=pattern, by_name=by_name)


def score_field(view: Columns, known: Known, column: str, why: Why, names_class: bool = True) -> Field:
    """One column: a vector in each cell, or a lone score, whose name may say which class it is of."""
    view.claim([column])
    if cells.is_list(view.series(column)):
        vectors = view.vectors(column)
        if vectors is None:
            raise view.refusal(f"column {quoted(column)} should hold lists of numbers, all of one length.")
        names = view.positions(vectors.shape[1])
        by_name = known.classes <= set(map(loose, names))
        return Field("scores", (column,), why, names, by_name=by_name)
    middles = [middle for _, middle in templates(column, "score")] if names_class and view.role(column) is None else []
    if middles and not any(map(known.holds, middles)):
        known.complete()
    named = [view.spelling.name(middle) for middle in middles if known.holds(middle)]
    # `prob_negative` beside labels 0 and 1 names a class, but not in the labels' words.
    opposite = [middle for middle in middles if loose(middle) in {loose(word) for word in OPPOSITES.values()}]
    return Field("score", (column,), why, tuple((named or opposite)[:1]), by_name=bool(named))


def given_scores(view: Columns, known: Known, wanted: Sequence[str]) -> dict[str, Field]:
    own = {column: column for column in view.table.columns if column not in view.borrowed}
    return {(c := locate(view.table, name, "score", own)): score_field(view, known, c, "given") for name in wanted}


def given_class_scores(view: Columns, known: Known, pattern: str) -> Field:
    family = view.matching(
        pattern, [c for c in view.free(borrowed=False) if view.numbers(c) is not None], "class_scores"
    )
    if pattern == "{class}":
        known.complete()
        family = known.among(family) or {m: c for m, c in family.items() if c in view.plain_free()} or family
    return _class_field(view, known, family, pattern, "given")


def _models_or_classes(view: Columns, columns: Sequence[str]) -> Exception:
    return view.refusal(
        f"the columns {listed(columns)} could be models or classes. Give --score for each model, "
        "or --class-scores with a pattern such as 'score_{class}'."
    )


def _weka_distribution(view: Columns, known: Known, truth: Field) -> Field | None:
    """Weka heads only the first class's column. The labels' own numbers give the order."""
    columns = view.table.columns
    if not view.spelling.indexed or "distribution" not in view.free():
        return None
    own = [c for c in columns[columns.index("distribution") :] if c == "distribution" or c.startswith("column ")]
    written = Columns(view.table, Spelling(), {}).all_labels(truth.columns[0])
    names = {label.partition(":")[0]: label for label in written}
    family = {names.get(str(at), f"class {at}"): column for at, column in enumerate(own, 1)}
    return _class_field(view, known, family, "", "position")


def _by_class(view: Columns, known: Known, has_preds: bool) -> Field | None:
    """The family of numeric columns that names the most classes."""
    numeric = [c for c in view.free(borrowed=False) if view.numbers(c) is not None and not view.is_index(c)]
    families = view.families(
        [c for c in numeric if view.role(c) is None or known.holds(c) or view.has_fractions(c)], "score"
    )

    def merit(template: Template) -> tuple[int, bool, bool, int]:
        matched = known.among(families[template])
        in_unit = all(map(view.within_unit, matched.values()))
        return len(matched), in_unit, says_probability(str(template)), len(str(template))

    template = max(families, key=merit, default=None)
    if template is None or not known.among(families[template]):
        return None
    family, is_worded = families[template], names_role(template, "score")
    if not is_worded:
        if not view.sum_to_one(list(known.among(family).values())):
            known.complete()
        matched = known.among(family)
        # A class that never occurs still has its column, and the sum shows it.
        wider = {
            middle: c
            for middle, c in family.items()
            if middle in matched or (view.role(c) is None and view.within_unit(c))
        }
        is_short = not view.sum_to_one(list(matched.values())) and view.sum_to_one(list(wider.values()))
        family = wider if is_short else matched
        # pandas numbers nameless features 0, 1, 2...
        could_be_features = all(map(str.isdecimal, family)) and (has_preds or bool(view.named("score")))
        is_doubtful = could_be_features or not any(map(view.has_fractions, family.values()))
        if is_doubtful and not view.sum_to_one(list(family.values())):
            return None
    else:
        family = {middle: c for middle, c in family.items() if known.holds(middle) or view.role(c) is None}
        matched = known.among(family)
        family = (
            matched
            if view.sum_to_one(list(matched.values())) and not view.sum_to_one(list(family.values()))
            else family
        )
    if len(family) == 1 and len(known.classes) > 2:
        return None
    columns = list(family.values())
    is_numbered_pair = set(family) == {"0", "1"} and all(map(view.within_unit, columns)) and not known.has_sets
    if is_numbered_pair and not view.sum_to_one(columns) and _move_together(view, columns):
        raise _models_or_classes(view, columns)
    return _class_field(view, known, family, str(template), "name")


def _rank_alike(view: Columns, columns: Sequence[str]) -> bool:
    """Such as a logit and its probability."""
    values = view.stacked(columns)
    return bool((np.diff(values[:, np.lexsort(values)]) >= 0).all())


def _lone(view: Columns, known: Known, truth: Field) -> Field | None:
    named = [
        c for c in view.named("score", borrowed=False) if view.numbers(c) is not None or view.vectors(c) is not None
    ]
    twin = twin_of(view, truth)
    likely = [*view.named("pred", borrowed=False), *([twin] if twin else [])]
    named += [column for column in dict.fromkeys(likely) if holds_scores(view, column, known.classes)]
    # A score column that is all words or all empty is a fault to report, not a column to pass over.
    named = named or [c for c in view.named("score", borrowed=False) if view.labels(c)]
    named = [c for c in named if view.vectors(c) is not None] or named
    if len(named) > 1 and (view.vectors(named[0]) is not None or _rank_alike(view, named)):
        named = [max(named, key=lambda column: (view.within_unit(column), says_probability(column)))]
    for is_likelier in (lambda name: not re.search("conf|置信", name), lambda name: name.startswith("y")):
        named = [column for column in named if is_likelier(plain(column))] or named
    if len(named) > 1:
        raise view.refusal(f"the columns {listed(named)} could each be the score. Choose with --score.")
    return score_field(view, known, named[0], "name", names_class=False) if named else None


def _move_together(view: Columns, columns: Iterable[str]) -> bool:
    """Models' scores do; the scores of rival classes do not."""
    values = view.stacked(list(columns))
    centred = values - values.mean(axis=1, keepdims=True) if values.size else values
    return bool((centred @ centred[0] > 0).all())


def _unmatched(view: Columns, known: Known, models: Iterable[str], has_preds: bool) -> dict[str, Field]:
    """Columns with a score word whose other part is no class: classes by position, or models."""
    models = set(models)
    for family in sorted(model_families(view, "score"), key=len, reverse=True):
        family = {m: c for m, c in family.items() if view.numbers(c) is not None or view.vectors(c) is not None}
        columns = list(family.values())
        if family and set(family) <= models:
            return {middle: score_field(view, known, column, "name") for middle, column in family.items()}
        if not family or any(view.numbers(column) is None for column in columns):
            continue
        is_sure = not has_preds or all(says_probability(c) and view.within_unit(c) for c in columns)
        if view.sum_to_one(columns) or (len(columns) == len(known.classes) > 2 and (is_sure or "logit" in columns[0])):
            middle, column = next(iter(family.items()))
            pattern = next(str(template) for template, own in templates(column, "score", view.target) if own == middle)
            return {"": _class_field(view, known, family, pattern, "name")}
        if not is_sure or (has_preds and len(columns) > 1):
            continue
        if len(columns) > 1 and not _move_together(view, columns):
            raise _models_or_classes(view, columns)
        return {middle: score_field(view, known, column, "name") for middle, column in family.items()}
    return {}


def find_scores(view: Columns, known: Known, truth: Field, preds: Iterable[str]) -> dict[str, Field]:
    """By the varying part of their names, if they are several models'. `preds` are the predictions' parts."""
    preds = list(preds)
    if field := _weka_distribution(view, known, truth):
        return {"": field}
    if len(preds) < 2 and (field := _by_class(view, known, bool(preds)) or _lone(view, known, truth)):
        return {"": field}
    if len(preds) < 2 and model_families(view, "score"):
        known.complete()
        if field := _by_class(view, known, bool(preds)):
            return {"": field}
    if found := _unmatched(view, known, preds, bool(preds)):
        return found
    rest = [c for c in view.plain_free(borrowed=False) if view.has_fractions(c)]
    is_bare = not view.table.has_header
    is_all = not preds and len(rest) == len(view.plain_free(borrowed=False))
    if len(rest) == 1 and (
        is_bare or (is_all and (view.borrowed or view.within_unit(rest[0]) or view.vectors(rest[0]) is not None))
    ):
        return {"": score_field(view, known, rest[0], "position" if is_bare else "values")}
    rest = [column for column in rest if view.numbers(column) is not None]
    if len(rest) > 1 and (is_bare or (not preds and view.sum_to_one(rest))):
        return {"": _class_field(view, known, {column: column for column in rest}, str(_BARE), "position")}
    return {}
