"""Finding the columns that say whose a row is: ids, models, folds, data sets, counts and weights."""

import polars as pl

from reportgen.errors import quoted
from reportgen.inputs import cells
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.layout.columns import Columns, locate
from reportgen.inputs.layout.records import Field
from reportgen.inputs.limits import MOST_GROUPS, MOST_MODELS
from reportgen.inputs.table import Request
from reportgen.options import Options
from reportgen.results.records import Finding

OPTIONS = ("id", "model", "fold", "repeat", "dataset", "count", "weight", "cluster")


def given_groupings(view: Columns, options: Options) -> dict[str, Field]:
    found = {
        option: Field("label", (locate(view.table, wanted, option),), "given")
        for option in OPTIONS
        if (wanted := getattr(options, option))
    }
    view.claim(field.columns[0] for field in found.values())
    return found


def _is_grouping(view: Columns, column: str, most: int) -> bool:
    """A feature can have the same name, and leave-one-out folds are too small to report."""
    groups, rows = len(view.labels(column)), len(view.series(column))
    return 0 < groups <= min(most, max(2, rows // 2)) and not view.has_fractions(column)


def _resamples(view: Columns) -> dict[str, str]:
    """tidymodels keeps folds in `id`, or repeats in `id` and folds in `id2`."""
    words = {"fold": ("fold", "bootstrap", "resample", "slice"), "repeat": ("repeat",)}
    return {
        option: column
        for column in view.free()
        if column in ("id", "id2") and view.labels(column)
        for option, starts in words.items()
        if all(label.casefold().startswith(starts) for label in view.labels(column))
    }


def _check_is_model(view: Columns, column: str, unexplained: list[str]) -> None:
    """Models are judged on the same rows. A `model` column among features may be a car's."""
    if not unexplained or len(view.labels(column)) < 2:
        return
    sizes = cells.keys(view.table.whole(Request((column,))).frame.to_series()).unique_counts()
    if sizes.n_unique() > 1:
        raise view.refusal(
            f"column {quoted(column)} could name the classifiers, or be a feature. "
            f"Give --model {quoted(column)}; or --model '' to leave it aside."
        )


def _never_repeat(view: Columns, columns: list[str]) -> bool:
    def distinct(frame: pl.DataFrame) -> bool:
        return frame.select(cells.text(frame.get_column(column)) for column in columns).n_unique() == frame.height

    return distinct(view.table.sample.frame) and distinct(view.table.whole(Request(tuple(columns))).frame)


def _count_column(view: Columns, unexplained: list[str], has_scores: bool) -> str | None:
    """Inferred only in a table of nothing but roles, whose rows never repeat. A near miss is refused."""
    numeric = [c for c in unexplained if view.numbers(c) is not None]
    named = [c for c in view.named("count") if view.numbers(c) is not None]
    candidates = named or [c for c in numeric if not view.has_fractions(c) and not has_scores]
    keys = [c for c in view.table.columns if c not in (*numeric, *named) and not view.is_index(c)]
    if not candidates or view.named("id") or (numeric and has_scores):
        return None
    if (unexplained and any(map(view.is_unique, keys))) or not _never_repeat(view, keys):
        return None
    if unexplained:
        raise view.refusal(
            f"column {quoted(candidates[0])} could say how many examples each row stands for. "
            f"Give --count {quoted(candidates[0])}; or --count '' to take each row once."
        )
    return candidates[0]


def find_groupings(
    view: Columns, options: Options, slices: list[str], has_scores: bool, notes: list[Finding]
) -> dict[str, Field]:
    """An option that is given, even as '', switches its inference off."""
    found: dict[str, str] = {}

    def take(option: str, column: str | None) -> None:
        if column is not None and getattr(options, option) is None and option not in found:
            found[option] = column
            view.claim([column])

    def first(role: str, most: int | None = None) -> str | None:
        named = (c for c in view.named(role) if c not in slices and (most is None or _is_grouping(view, c, most)))
        return next(named, None)

    for option, column in _resamples(view).items():
        take(option, column)
    take("fold", first("fold", MOST_GROUPS))
    if "fold" in found or options.fold:
        take("repeat", first("repeat", MOST_GROUPS))
    if (column_of_sets := first("dataset", MOST_GROUPS)) and len(view.labels(column_of_sets)) > 1:
        take("dataset", column_of_sets)
    unexplained = [column for column in view.plain_free() if column not in slices]
    take("model", first("model", MOST_MODELS))
    if "model" in found:
        _check_is_model(view, found["model"], unexplained)
    if options.count is None and not options.weight:
        take("count", _count_column(view, unexplained, has_scores))
    for option in ("count", "weight"):
        if (unused := first(option)) and getattr(options, option) is None and view.numbers(unused) is not None:
            notes.append(assumed("ignored", [f"--{option}", ""], risky=True, column=unused, option=f"--{option}"))
    take("id", first("row_number") or next((c for c in view.named("id") if c not in view.borrowed), None))
    return {option: Field("label", (column,), "name") for option, column in found.items()}
