"""Folds or data sets that provably hold the same examples. They are seeds, whatever they are called."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import polars as pl
from msgspec import structs

from reportgen.columns.detect import Detection
from reportgen.core.arrays import Array, run_starts
from reportgen.dataset.rows import REPEAT_MARK, GroupKey, Rows
from reportgen.findings.finding import Finding
from reportgen.findings.of_columns import ColumnsDetected
from reportgen.identity import FIRST_TRUTHS, RowIdentity, are_provably_repeated
from reportgen.read.cells.labels import ByClass, Labels, code_type
from reportgen.study import GroupKind
from reportgen.words.messages import flag

Traces = dict[tuple[GroupKind, str | None], RowIdentity]  # by group


def _hashes(labels: Labels | ByClass, rows: Array) -> Array:
    names = pl.Series(labels.names, dtype=pl.String).hash().to_numpy()
    if isinstance(labels, Labels):
        return np.asarray(names[labels.codes[rows]])
    return sum(
        (name * has_label[rows] for name, has_label in zip(names, labels.values, strict=True)),
        rows.astype(np.uint64) * 0,
    )


def _trace(rows: Rows, members: Array, within: list[Labels]) -> RowIdentity:
    """Identify rows. A truth counts with the groups that it lies `within`, since each can be sorted by class."""

    def truths(positions: Array) -> Array:
        return reduce(
            lambda total, labels: 31 * total + _hashes(labels, positions),
            within,
            _hashes(rows.truth, positions),
        )

    examples = None
    if rows.ids is not None:
        examples = int(pl.Series(rows.ids[members] + 31 * truths(members)).hash().to_numpy().sum())
    return RowIdentity(size=len(members), first_truths=truths(members[:FIRST_TRUTHS]).tobytes(), examples=examples)


def _candidates(rows: Rows) -> Iterator[tuple[GroupKind, Labels, list[Labels]]]:
    """List the groupings that could be seeds, each with the groups inside it. Repeats have other folds, and cannot."""
    model, folds, datasets = rows.model, rows.groups.get(GroupKey("fold")), rows.groups.get(GroupKey("dataset"))
    inside = [datasets] if datasets else []
    if folds and model.fold_value is not None and "fold" in model.others:
        files, _, inner = zip(*((name or "").partition(REPEAT_MARK) for name in folds.names), strict=True)
        yield "fold", Labels(folds.codes, files), [*inside, Labels(folds.codes, inner)]
    elif folds and "repeat" not in model.others:
        yield "fold", folds, inside
    if datasets:
        yield "dataset", datasets, []


def traces_of(rows: Rows) -> Traces:
    """Identify each group that could be a seed. Counted rows have lost their identity, and prove nothing."""
    traces: Traces = {}
    for kind, labels, within in _candidates(rows) if rows.count is None and rows.model.seed_value is None else ():
        codes = np.array([labels.names.index(name) for name in labels.names], code_type(len(labels.names)))[
            labels.codes
        ]
        order = np.argsort(codes, kind="stable")
        for members in np.split(order, run_starts(codes[order])[1:]):
            traces[kind, labels.names[codes[members[0]]]] = _trace(rows, members, within)
    return traces


def repeated_grouping(runs: Iterable[Traces]) -> GroupKind | None:
    """Find the kind of group whose values hold the same examples, in every run that has several."""
    runs = list(runs)
    kinds: tuple[GroupKind, ...] = ("fold", "dataset")
    for kind in kinds:
        by_run = [[trace for (of, _), trace in traces.items() if of == kind] for traces in runs]
        if (several := [traces for traces in by_run if len(traces) > 1]) and all(map(are_provably_repeated, several)):
            return kind
    return None


def _renamed(by_role: Mapping[str, Any], old: str) -> dict[str, Any]:
    return {"seed" if role == old else role: value for role, value in by_role.items()}


def _repinned(note: Finding, old: str) -> Finding:
    if not isinstance(note, ColumnsDetected):
        return note
    pin = [flag("seed") if word == flag(old) else word for word in note.pin]
    return structs.replace(note, options=shlex.join(pin))


def as_seeds(found: Detection, kind: GroupKind) -> Detection:
    """Make seeds of a table's folds or data sets; or of the table itself, if it is one of a model's files."""
    if kind == "fold" and found.models[0].fold_value is not None:
        return found._replace(
            models=[replace(model, seed_value=model.fold_value, fold_value=None) for model in found.models],
        )
    models = [replace(model, others=_renamed(model.others, kind)) for model in found.models]
    source = structs.replace(found.source, roles=_renamed(found.source.roles, kind))
    return Detection(models, source, [_repinned(note, kind) for note in found.notes])
