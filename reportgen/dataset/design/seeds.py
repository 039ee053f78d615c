"""Folds or data sets that provably hold the same examples. They are seeds, whatever they are called."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TypeVar

import numpy as np
import polars as pl
from msgspec import structs

from reportgen.columns.detect import Detection
from reportgen.columns.model_columns import ModelColumns
from reportgen.core.arrays import Array, run_starts
from reportgen.core.matches import hash_spans
from reportgen.dataset.reading.rows import DATASETS, FOLDS, HASH_MULTIPLIER, REPEAT_MARK, Answers, Rows, hash_names
from reportgen.findings.finding import Finding
from reportgen.findings.of_columns import ColumnsDetected
from reportgen.findings.of_study import AreSeeds, SeedFiles
from reportgen.identity import FIRST_TRUTHS, RowIdentity, are_provably_repeated, could_be_repeated
from reportgen.read.cells.labels import Labels, code_type
from reportgen.read.cells.spans import Spans
from reportgen.read.vocabulary import role_of
from reportgen.study import GroupKind
from reportgen.words.messages import flag

GroupIdentities = dict[tuple[GroupKind, str | None], RowIdentity]  # by a group's kind and name

_MAY_BE_SEEDS: tuple[GroupKind, ...] = ("fold", "dataset")
_RUN_IN_NAME = re.compile(r"(?<![a-z])(?:run|trial)[-_= ]?\d", re.IGNORECASE)
_Value = TypeVar("_Value")


# While the rows are read: gather the evidence.


@dataclass(frozen=True, kw_only=True)
class _Candidate:
    """A grouping whose groups could be seeds."""

    kind: GroupKind
    groups: Labels
    inner: list[Labels]  # the groupings inside each of its groups


def identify_groups(rows: Rows) -> GroupIdentities:
    """Identify the rows of each group that could be a seed, or part of a repeat."""
    identities: GroupIdentities = {}
    for candidate in _candidates(rows):
        for name, members in _members_by_group(candidate.groups):
            identities[candidate.kind, name] = _identify(rows, members, candidate.inner)
    return identities


def _candidates(rows: Rows) -> Iterator[_Candidate]:
    """Yield the groupings that could be seeds. Repeats have other folds, and cannot."""
    model = rows.model
    folds = rows.groups.get(FOLDS)
    datasets = rows.groups.get(DATASETS)
    inner = [datasets] if datasets else []
    if folds and model.origin.fold is not None and "fold" in model.others:
        # Each of the model's files has folds of its own, so it is the files that could be seeds.
        name_parts = [(name or "").partition(REPEAT_MARK) for name in folds.names]
        files = Labels(folds.codes, [file for file, _, _ in name_parts])
        folds_in_file = Labels(folds.codes, [fold for _, _, fold in name_parts])
        yield _Candidate(kind="fold", groups=files, inner=[*inner, folds_in_file])
    elif folds and "repeat" not in model.others:
        yield _Candidate(kind="fold", groups=folds, inner=inner)
    if datasets:
        yield _Candidate(kind="dataset", groups=datasets, inner=[])


def _members_by_group(groups: Labels) -> Iterator[tuple[str | None, Array]]:
    """Yield each group's name and the positions of its rows. Codes that share a name are one group."""
    first_code_of_name = np.array([groups.names.index(name) for name in groups.names], code_type(len(groups.names)))
    codes = first_code_of_name[groups.codes]
    order = np.argsort(codes, kind="stable")
    for members in np.split(order, run_starts(codes[order])[1:]):
        yield groups.names[codes[members[0]]], members


def _identify(rows: Rows, members: Array, inner: list[Labels]) -> RowIdentity:
    """Identify some rows by their first truths, and, if they have ids, by a hash of all that ignores their order."""
    truths = _truth_hashes(rows, members, inner)
    if rows.count is not None:  # Counted rows have no order and no ids.
        counts = rows.count[members].astype(np.uint64)
        return RowIdentity(size=int(counts.sum()), truths=int((truths * counts).sum()))

    examples = None
    if rows.ids is not None:
        with_truths = pl.Series(rows.ids[members] + HASH_MULTIPLIER * truths)
        examples = int(with_truths.hash().to_numpy().sum())
    return RowIdentity(
        size=len(members),
        first_truths=truths[:FIRST_TRUTHS].tobytes(),
        truths=int(truths.sum()),
        examples=examples,
    )


def _truth_hashes(rows: Rows, positions: Array, inner: list[Labels]) -> Array:
    """Hash some rows' truths. A truth counts with the inner groups of its row, since each can be sorted by class."""
    hashes = _label_hashes(rows.truth, positions)
    for groups in inner:
        hashes = HASH_MULTIPLIER * hashes + _label_hashes(groups, positions)
    return hashes


def _label_hashes(labels: Answers, positions: Array) -> Array:
    """Hash some rows' labels. A set of labels, or of spans, gets the sum of their hashes."""
    name_hashes = hash_names(labels.names)
    if isinstance(labels, Labels):
        return np.asarray(name_hashes[labels.codes[positions]])
    if isinstance(labels, Spans):
        spans = labels.take(positions)
        return hash_spans(spans.row, spans.start, spans.end, name_hashes[spans.codes], spans.rows)
    total = np.zeros(len(positions), np.uint64)
    for name_hash, has_label in zip(name_hashes, labels.values, strict=True):
        total += name_hash * has_label[positions]
    return total


# Once all rows have been read: judge it.


def repeated_grouping(runs: Sequence[tuple[ModelColumns, GroupIdentities]]) -> GroupKind | None:
    """Find the kind of group whose values hold the same examples, in every run that has several."""
    for kind in _MAY_BE_SEEDS:
        verdicts = []
        for model, identities in runs:
            groups = _of_kind(kind, identities)
            if model.origin.seed is None and len(groups) > 1:
                verdicts.append(_are_seeds(model, kind, groups))
        if verdicts and all(verdicts):
            return kind
    return None


def _are_seeds(model: ModelColumns, kind: GroupKind, groups: list[RowIdentity]) -> bool:
    """Tell whether groups are one test set again and again. Rows that are sorted by class need names to show that."""
    if are_provably_repeated(groups):
        return True
    return _are_called_runs(model, kind) and could_be_repeated(groups)


def _are_called_runs(model: ModelColumns, kind: GroupKind) -> bool:
    """Tell whether the groups are files such as `run1.csv`, or the values of a `run` column that no option names."""
    if kind == "fold" and model.origin.fold is not None:
        return bool(_RUN_IN_NAME.search(PurePath(model.table.name).name))
    field = model.others.get(kind)
    return field is not None and field.found_by != "given" and role_of(field.column) == "run"


def _of_kind(kind: GroupKind, identities: GroupIdentities) -> list[RowIdentity]:
    return [identity for (group_kind, _), identity in identities.items() if group_kind == kind]


# If they are seeds: change the roles.


def as_seeds(detection: Detection, kind: GroupKind) -> Detection:
    """Make seeds of a table's folds or data sets; or of the table itself, if it is one of a model's files."""
    if kind == "fold" and detection.models[0].origin.fold is not None:
        models = [model.with_origin(seed=model.origin.fold, fold=None) for model in detection.models]
        return detection._replace(models=models)
    return Detection(
        models=[replace(model, others=_with_seed_role(model.others, kind)) for model in detection.models],
        source=structs.replace(detection.source, roles=_with_seed_role(detection.source.roles, kind)),
        notes=[_with_seed_flag(note, kind) for note in detection.notes],
    )


def _with_seed_role(by_role: Mapping[str, _Value], old_role: str) -> dict[str, _Value]:
    return {"seed" if role == old_role else role: value for role, value in by_role.items()}


def _with_seed_flag(note: Finding, old_role: str) -> Finding:
    """Put --seed in place of the old role's flag, in the note that lists the detected columns as options."""
    if not isinstance(note, ColumnsDetected):
        return note
    words = [flag("seed") if word == flag(old_role) else word for word in note.pin]
    return structs.replace(note, options=shlex.join(words))


def note_on_seeds(detections: Sequence[Detection]) -> Finding:
    """Say what `as_seeds` has made seeds of: a column, or else the files."""
    for detection in detections:
        if column := detection.models[0].column("seed"):
            return AreSeeds(column=column)
    return SeedFiles()
