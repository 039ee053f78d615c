"""Settles the task, the classes, the models and the groups, from the survey of all rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from reportgen.batch import Grouping, Model, Setup
from reportgen.catalogue import Task
from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.classes import Classes, Entrant, settle_classes
from reportgen.inputs.extract import Reader
from reportgen.inputs.limits import MOST_CLASSES, MOST_GROUP_CURVES, MOST_GROUPS
from reportgen.inputs.positive import PREDICTED, choose_positive, named_class, opposite
from reportgen.inputs.rows import REPEAT_MARK, GroupKey, too_many
from reportgen.inputs.scoring import Scoring, lone_score_of, settle_scoring
from reportgen.inputs.spelling import natural_order
from reportgen.options import Options
from reportgen.results.records import Finding

_CARET_REPEAT = re.compile(r"Fold\d+\.(Rep\d+)")


@dataclass(frozen=True)
class Codebook:
    """All that is needed to turn rows into batches."""

    setup: Setup
    codes: Mapping[str, int]  # of every label as it was read
    scorings: Mapping[str, Scoring]
    groups: Mapping[GroupKey, tuple[str, Mapping[str, int]]]
    ids_are_clusters: bool
    pairs_by_id: bool


def _task(classes: Classes, has_sets: bool, options: Options) -> Task:
    if has_sets:
        return "multilabel"
    if options.task == "multilabel":
        raise InputError("--task multilabel needs sets of labels, or a 0/1 column for each label.")
    if options.task == "binary" and len(classes.names) > 2 and not options.positive:
        raise InputError(
            f"--task binary: there are the classes {listed(classes.names)}. Give --positive, to "
            "judge one against the rest."
        )
    return options.task or ("binary" if len(classes.names) == 2 else "multiclass")


def _groupings(entrants: Sequence[Entrant], readers: Sequence[Reader]) -> dict[GroupKey, tuple[Grouping, list[str]]]:
    """Each grouping, and its groups' names as they were read."""
    result = {}
    for key in dict.fromkeys(key for entrant in entrants for key in entrant.facts.groups):
        names = natural_order(set().union(*(entrant.facts.groups.get(key, ()) for entrant in entrants)))
        if len(names) > MOST_GROUPS:
            raise too_many(f"groups in --{key.kind}", names, MOST_GROUPS, "Give a coarser column.")
        if bands := readers[0].bands.get(key.column):
            names = [name for name in bands.names if name in names]
        column = key.column or next(filter(None, (reader.layout.column(key.kind) for reader in readers)), key.kind)
        repeats = [
            match[1] if (match := _CARET_REPEAT.fullmatch(name)) else name.rpartition(REPEAT_MARK)[0] for name in names
        ]
        numbers = tuple(map(list(dict.fromkeys(repeats)).index, repeats)) if key.kind == "fold" else ()
        kind = cast(Literal["fold", "dataset", "slice"], key.kind)
        if key.kind == "slice" or len(names) > 1:
            result[key] = (
                Grouping(column, kind, tuple(name.replace(REPEAT_MARK, "/") for name in names), numbers),
                names,
            )
    return result


def _clusters(entrants: Sequence[Entrant], readers: Sequence[Reader], notes: list[Finding]) -> tuple[int, bool]:
    """How many clusters there are, and whether the ids make them."""
    for entrant in entrants:
        if entrant.facts.placed_ids is not None and len(entrant.facts.placed_ids) < entrant.facts.rows:
            raise entrant.refusal(
                "a fold has the same example more than once, as when several tuning settings are saved together. "
                "Name the column that tells them apart with --model, or keep the best setting's rows."
            )
    hashes = [entrant.facts.clusters for entrant in entrants]
    by_id = hashes[0] is None and any(e.facts.ids is not None and len(e.facts.ids) < e.facts.rows for e in entrants)
    hashes = [entrant.facts.ids for entrant in entrants] if by_id else hashes
    known = [own for own in hashes if own is not None]
    if len(known) < len(hashes):
        return 0, False
    if min(map(len, known)) < 2:
        raise InputError(
            "All rows are in one cluster, so nothing can be said of their uncertainty. Check --cluster and --id."
        )
    notes += [assumed("id_clusters", column=readers[0].layout.column("id"))] * by_id
    return len(np.unique(np.concatenate(known))), by_id


def _model(entrant: Entrant, scoring: Scoring, reader: Reader, codes: Mapping[str, int], positive: int | None) -> Model:
    scored = tuple(codes[name] for name in scoring.classes)
    # Counted rows are the same examples only for models that stand side by side in one table.
    is_counted = "count" in reader.layout.others
    realm = (
        (reader.name if len(reader.layout.outputs) > 1 and "model" not in reader.layout.others else entrant.name)
        if is_counted
        else ""
    )
    scored = (positive,) if scored and positive is not None else scored
    return Model(entrant.name, scored, scoring.probabilities, scoring.threshold, realm)


def _with_both_classes(classes: Classes, options: Options) -> Classes:
    """A binary test set can happen to hold one class only."""
    if len(classes.names) != 1 or options.task in ("multiclass", "multilabel"):
        return classes
    only = classes.names[0]
    other = options.positive if options.positive and options.positive.casefold() != only.casefold() else opposite(only)
    if other is None and (options.task == "binary" or options.positive):
        other = f"not {only}"
    return Classes(natural_order({only, other}), classes.aliases, classes.scored) if other else classes


def settle(entrants: Sequence[Entrant], readers: Sequence[Reader], options: Options, notes: list[Finding]) -> Codebook:
    spelling = readers[0].spelling
    kinds = {reader.layout.truth.holds_sets and not reader.layout.one_hot for reader in readers}
    if len(kinds) > 1:
        raise InputError("Some files have one label a row and others have sets of labels. Give --task multilabel.")
    has_sets = kinds.pop()
    classes = settle_classes(entrants, options.task, has_sets, notes)
    classes = classes if has_sets else _with_both_classes(classes, options)
    if len(classes.names) > MOST_CLASSES:
        raise too_many("classes", classes.names, MOST_CLASSES, "These look like ids: check --truth and --pred.")
    if not classes.names:
        raise entrants[0].refusal("no row has any label. Check --truth.")
    task = _task(classes, has_sets, options)

    lone = [entrant for entrant in entrants if entrant.scores and entrant.name not in classes.scored]
    if lone and has_sets:
        raise lone[0].refusal("a multilabel task needs a score for each label (--class-scores), or none (--score '').")
    score_of = {entrant.name: lone_score_of(entrant, classes, spelling, options, notes) for entrant in lone}
    positive = named_class(options.positive, "--positive", classes, spelling) if options.positive else None
    if positive is not None and task != "binary":
        remedy = "" if has_sets else " To judge it against the rest, add --task binary."
        raise InputError(f"--positive {quoted(positive)}: a {task} task has no positive class.{remedy}")
    if task == "binary" and positive is None:
        ranked = {model: label for model, label in score_of.items() if label != PREDICTED}
        positive = choose_positive(classes, spelling, entrants, ranked, notes)
    scorings = {
        e.name: settle_scoring(e, score_of.get(e.name), classes, task, positive, options, notes) for e in entrants
    }
    if options.threshold is not None and all(scoring.form == "none" for scoring in scorings.values()):
        raise InputError("--threshold cuts scores, and there are none. Give --score, or leave it out.")

    names = classes.names
    codes = {name: at for at, name in enumerate(names)}
    if positive is not None and len(names) > 2:
        names, codes = [f"not {positive}", positive], {name: int(name == positive) for name in names}
    codes |= {label: codes[name] for label, name in classes.aliases.items() if name in codes}
    index = None if positive is None else codes[positive]
    models = tuple(_model(e, scorings[e.name], readers[e.facts.origin], codes, index) for e in entrants)

    groupings = _groupings(entrants, readers)
    if (
        sum(len(own.names) for own, _ in groupings.values()) * sum(len(model.scored) for model in models)
        > MOST_GROUP_CURVES
    ):
        raise InputError(
            f"Groups x score columns is over {MOST_GROUP_CURVES:,}, which is the limit. Use fewer slices or models."
        )
    clusters, by_id = _clusters(entrants, readers, notes)
    copies = 1 if clusters else max((len(set(own.repeats)) for own, _ in groupings.values()), default=1) or 1
    notes += [assumed("repeats", count=copies)] * (copies > 1)
    weighted = any("weight" in reader.layout.others for reader in readers)
    setup = Setup(
        task, tuple(names), index, models, tuple(own for own, _ in groupings.values()), weighted, clusters, copies
    )
    groups = {key: (own.column, {name: at for at, name in enumerate(read)}) for key, (own, read) in groupings.items()}
    return Codebook(
        setup, codes, scorings, groups, by_id, all(r.reads_ids and "id" in r.layout.others for r in readers)
    )
