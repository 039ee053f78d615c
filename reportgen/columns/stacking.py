"""Models that are stacked in one table, under a column of any name. The same examples come once for each value."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

import polars as pl

from reportgen.columns.model_columns import Field
from reportgen.columns.sample import Sample
from reportgen.findings import of_columns
from reportgen.identity import FIRST_TRUTHS, is_irregular
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_ids
from reportgen.read.limits import MOST_MODELS
from reportgen.read.table import Request
from reportgen.read.vocabulary import SEED_WORDS, words_of

_MOST_CANDIDATES = 12
_FEWEST_EXAMPLES = 4
_FULL = 0.9  # A model may have failed on a few examples.
_ROWS_READ = 100_000
_MOST_ROWS_WITHOUT_IDS = 2_000_000


def _distinct(frame: pl.DataFrame, *columns: str) -> int:
    return frame.select(pl.nth(frame.get_column_index(c)) for c in dict.fromkeys(columns)).n_unique()


def _as_ids(frame: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([as_ids(frame.get_column(column)) for column in dict.fromkeys(columns)])


def _read(sample: Sample, columns: Sequence[str], ids: str | None) -> pl.DataFrame:
    """Read some columns. Of a large table with ids, keep all the rows of some examples."""
    table = sample.table
    if table.sample_is_whole:
        return _as_ids(table.sample.frame, columns)
    frames, step = [], 1 + table.rows // _ROWS_READ
    for part in table.parts():
        frame = _as_ids(part.read(Request(tuple(dict.fromkeys(columns)))).frame, columns)
        frames.append(frame.filter(frame.get_column(ids).hash() % step == 0) if ids else frame)
    return pl.concat(frames)


def _by_ids(frame: pl.DataFrame, ids: str, truth: str, known: list[str], candidates: list[str]) -> Sequence[str]:
    """Find the one or two columns for whose every value each example comes once, with one truth."""
    keys = _distinct(frame, ids, *known)
    if keys == frame.height or _distinct(frame, ids) < _FEWEST_EXAMPLES or _distinct(frame, truth) < 2:
        return ()
    if _distinct(frame, ids, truth, *known) > keys:
        return ()
    for columns in (*combinations(candidates, 1), *combinations(candidates, 2)):
        is_full = frame.height >= _FULL * keys * _distinct(frame, *columns)
        if is_full and _distinct(frame, ids, *known, *columns) == frame.height:
            return columns
    return ()


def _by_order(frame: pl.DataFrame, truth: str, candidates: list[str]) -> Sequence[str]:
    """Find a column whose every value has the same truth, in the same irregular order."""
    for column in candidates:
        if frame.get_column(column).unique_counts().n_unique() == 1:
            first, *others = (part.get_column(truth) for part in frame.partition_by(column))
            if others and all(map(first.equals, others)) and is_irregular(first.head(FIRST_TRUTHS).hash()):
                return (column,)
    return ()


def _is_laid_out(sample: Sample, column: str, values: int) -> bool:
    """Tell whether a column's values come in long runs, or in turn, as a feature's do not."""
    cells = sample.series(column)
    return bool((cells != cells.shift()).sum() <= 16 * values or (cells != cells.shift(values)).sum() <= 16 * values)


def _proofs(
    sample: Sample,
    truth: str,
    groups: Mapping[str, Field],
    free: list[str],
) -> Iterator[tuple[str | None, Sequence[str]]]:
    """Yield each column that could name the examples, or None for their order, with the stacking that it proves."""
    table, rows = sample.table, sample.table.sample.frame.height
    free = [column for column in free if not sample.series(column).dtype.is_nested()]
    sizes = {column: sample.series(column).n_unique() for column in free}
    few = [column for column in free if 1 < sizes[column] <= min(MOST_MODELS, rows // _FEWEST_EXAMPLES)]
    few = [column for column in few if not sample.series(column).has_nulls() and sample.role(column) != "other"]
    named = groups["id"].column if "id" in groups else None
    if not (table.sample_is_whole or (named and (table.rows <= _ROWS_READ or not sample.is_unique(named)))):
        few = [column for column in few if _is_laid_out(sample, column, sizes[column])]
    few = sorted(few[: 5 * _MOST_CANDIDATES], key=sample.is_numeric)[:_MOST_CANDIDATES]
    if not few:
        return
    known = [groups[role].column for role in ("model", "seed", "split", "dataset", "fold", "repeat") if role in groups]
    if named:
        yield named, _by_ids(_read(sample, [named, truth, *known, *few], named), named, truth, known, few)
    texts = [c for c in free if sizes[c] >= 10 and (sizes[c] < rows or not table.sample_is_whole)][:_MOST_CANDIDATES]
    for ids in [column for column in texts if not sample.is_numeric(column)][:2]:
        others = [column for column in few if column != ids]
        yield ids, _by_ids(_read(sample, [ids, truth, *known, *others], ids), ids, truth, known, others)
    if table.rows <= _MOST_ROWS_WITHOUT_IDS and (laid_out := [c for c in few if _is_laid_out(sample, c, sizes[c])]):
        yield None, _by_order(_read(sample, [truth, *laid_out], None), truth, laid_out)


def with_stacking(
    sample: Sample,
    options: InputOptions,
    truth: Field,
    groups: Mapping[str, Field],
    slices: Collection[str],
) -> dict[str, Field]:
    """Return the groups, with the columns that stack the rows as the model, or as the seed if so named."""
    result = dict(groups)
    if options.columns.model == "" or options.columns.cluster or "count" in groups or truth.kind != "label":
        return result
    free = [column for column in sample.free(in_truth_file=False) if column not in slices]
    ids, columns = next((proof for proof in _proofs(sample, truth.column, groups, free) if proof[1]), (None, ()))
    for column in columns:
        is_seed = sample.is_numeric(column) and not SEED_WORDS.isdisjoint(map(str.casefold, words_of(column)))
        role = "seed" if is_seed and "seed" not in result and options.columns.seed is None else "model"
        if role in result:  # Each combination is a model, which no option can say.
            result[role] = Field("label", (*result[role].columns, column), "values", pattern="")
        else:
            result[role] = Field("label", (column,), "values")
        sample.claim([column])
        sample.notes.append(
            of_columns.Stacked(kind="stacked_seed" if role == "seed" else "stacked_model", column=column)
        )
    if ids and ("id" not in groups or groups["id"].column != ids) and options.columns.id is None:
        result["id"] = Field("label", (ids,), "values")
    return result
