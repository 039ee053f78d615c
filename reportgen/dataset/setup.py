"""Decides the task, the classes, the models and the groups, from the profiles of all rows."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from reportgen.columns.model_columns import ModelColumns
from reportgen.dataset.answers import without_strays
from reportgen.dataset.bands import Bands
from reportgen.dataset.batch import Model, Setup
from reportgen.dataset.cells import CellRules
from reportgen.dataset.classes import Classes, find_classes
from reportgen.dataset.encode import Encoder
from reportgen.dataset.groups import choose_split, count_clusters, find_groupings
from reportgen.dataset.notes import Notes
from reportgen.dataset.periods import Periods
from reportgen.dataset.positive import BY_GUESS, BY_RARITY, choose_positive, with_both_classes
from reportgen.dataset.profile import MOST_KEPT_HASHES, Profile, check_limit
from reportgen.dataset.rows import GroupKey
from reportgen.dataset.scores import PREDICTED, Scoring, class_scoring, lone_score_of, lone_scoring
from reportgen.errors import InputError
from reportgen.findings import of_cells, of_study
from reportgen.findings.finding import Finding, warning_if
from reportgen.options.inputs import InputOptions
from reportgen.options.reading import Thresholds
from reportgen.read.limits import MOST_CLASSES, MOST_GROUP_CURVES
from reportgen.read.vocabulary import split_of
from reportgen.study import Grouping, Study
from reportgen.tasks import TASKS, TaskName
from reportgen.words.messages import listed, quoted, suggestion, tr

_CLUSTER_BUCKETS = 1 << 16


class _Study(NamedTuple):
    """How the rows are grouped, and how they depend on each other."""

    report_on: str | None
    groupings: dict[GroupKey, Grouping]
    clusters: int
    ids_are_clusters: bool
    cluster_buckets: int | None
    copies: int
    notes: list[Finding]


def _classes_and_task(
    profiles: Sequence[Profile], wanted: Sequence[str], options: InputOptions
) -> tuple[Classes, TaskName]:
    kinds = {profile.model.truth.holds_sets and not profile.model.one_hot for profile in profiles}
    if len(kinds) > 1:
        problem = tr("Some files have one label a row and others have sets of labels.")
        raise InputError(tr("{problem} Give {option:task=multilabel}.", problem=problem))
    has_sets = kinds.pop()
    classes = find_classes(profiles, wanted, options.reading.task, has_sets)
    check_limit(tr("classes"), classes.names, MOST_CLASSES, tr("Check the score columns."))
    if not classes.names:
        raise profiles[0].error(tr("no row has any label. Check {option:truth}."))
    if has_sets:
        return classes, "multilabel"
    if options.reading.task == "multilabel":
        raise InputError(tr("{option:task=multilabel} needs sets of labels, or a 0/1 column for each label."))
    if options.reading.task == "binary" and len(classes.names) > 2 and not options.reading.positive:
        raise InputError(
            tr(
                "{option:task=binary}: there are the classes {classes}. Give {option:positive}, to judge one "
                "against the rest.",
                classes=listed(classes.names),
            ),
        )
    classes = with_both_classes(classes, options)
    return classes, options.reading.task or ("binary" if len(classes.names) == 2 else "multiclass")


def _lone_scores(
    profiles: Sequence[Profile], classes: Classes, task: TaskName, options: InputOptions
) -> dict[str, str | None]:
    """Say, for each model that has only one score, what that score is for."""
    lone = [profile for profile in profiles if profile.scores and profile.model.name not in classes.scored]
    if lone and task == "multilabel":
        remedy = tr("a score for each label ({option:class_scores}), or none ({option:score=}).")
        raise lone[0].error(tr("a multilabel task needs {remedy}", remedy=remedy))
    return {profile.model.name: lone_score_of(profile, classes, options.columns.score_of) for profile in lone}


def _given_positive(classes: Classes, task: TaskName, options: InputOptions) -> str | None:
    positive = classes.named(options.reading.positive, "positive") if options.reading.positive else None
    if positive is not None and task != "binary":
        remedy = tr(" To judge it against the rest, add {option:task=binary}.") if task == "multiclass" else ""
        raise InputError(
            tr(
                "{option:positive} {positive}: a {task} task has no positive class.{remedy}",
                positive=quoted(positive),
                task=task,
                remedy=remedy,
            ),
        )
    return positive


def _model(
    profile: Profile, scoring: Scoring, codes: Mapping[str, int], positive: int | None, given: Thresholds
) -> Model:
    columns = profile.model
    scored = tuple(codes[name] for name in scoring.classes)
    if scored and positive is not None:
        scored = (positive,)
    count_table = ""
    if "count" in columns.others:
        is_side_by_side = columns.column_name is not None and columns.model_value is None
        count_table = columns.table.name if is_side_by_side else columns.name
    return Model(
        name=columns.name,
        scored=scored,
        probabilities=scoring.probabilities,
        threshold=scoring.threshold,
        threshold_given=given.of(columns.name) is not None,
        has_own_predictions=profile.pred is not None,
        count_table=count_table,
        features=columns.features,
    )


def _is_ordered(columns: ModelColumns, names: Sequence[str], rules: CellRules) -> bool:
    """Tell whether the classes' order means something: it was given, or they are rising numbers."""
    numbers = [float(name) for name in names if re.fullmatch(r"-?\d+(\.\d+)?", name)]
    is_given = bool(rules.classes) or columns.truth.column in columns.orders
    return is_given or len(names) == 2 or (len(numbers) == len(names) and numbers == sorted(numbers))


def _by_model(runs: Sequence[Profile]) -> list[Profile]:
    names = dict.fromkeys(run.model.name for run in runs)
    return [reduce(Profile.__add__, (run for run in runs if run.model.name == name)) for name in names]


def _study(
    runs: Sequence[Profile], bands: Mapping[str, Bands | Periods], options: InputOptions, streamed: bool
) -> _Study:
    report_on, notes = choose_split(runs, options.reading.report_on), list[Finding]()
    groupings = find_groupings(runs, bands, report_on)
    if report_on and options.reading.report_on is None and GroupKey("split") in groupings:
        notes.append(of_study.ReportOn(group=report_on))
    reported = [run for run in runs if run.model.split_value in (None, report_on)]
    clusters, by_id = count_clusters(reported)
    if by_id:
        notes.append(of_study.IdClusters(column=runs[0].model.column("id") or "id"))
    buckets = _CLUSTER_BUCKETS if streamed and clusters >= MOST_KEPT_HASHES else None
    copies = 1 if clusters else max([1, *(len(set(grouping.repeats)) for grouping in groupings.values())])
    if copies > 1:
        notes.append(of_study.Repeats(count=copies))
    return _Study(report_on, groupings, buckets or clusters, by_id, buckets, copies, notes)


def make_encoder(
    runs: Sequence[Profile],
    rules: CellRules,
    options: InputOptions,
    streamed: bool,
) -> tuple[Encoder, Notes]:
    """Return what turns these runs' rows into batches, and what was assumed on the way."""
    profiles, unanswered = without_strays(_by_model(runs), rules.classes)
    classes, task = _classes_and_task(profiles, rules.classes, options)
    notes, lone = classes.notes + unanswered, _lone_scores(profiles, classes, task, options)
    positive, clue = _given_positive(classes, task, options), None
    if task == "binary" and positive is None:
        positive, clue = choose_positive(classes, profiles, {name: of for name, of in lone.items() if of != PREDICTED})
        notes.append(of_cells.PositiveClass(level=warning_if(clue == BY_GUESS), kind=clue, label=positive))

    scorings = dict.fromkeys((profile.model.name for profile in profiles), Scoring())
    for name, profile in zip(scorings, profiles, strict=True):
        if profile.scores and options.reading.threshold and task == "multiclass":
            remedy = tr("Add {option:task=binary} {option:positive} CLASS, or leave it out.")
            raise profile.error(tr("{option:threshold} cuts one class's score. {remedy}", remedy=remedy))
        if name in lone:
            scorings[name] = lone_scoring(profile, lone[name], classes, positive, options)
        elif profile.scores:
            scorings[name] = class_scoring(profile, classes, task, positive, options)
    scored = [name for name, scoring in scorings.items() if scoring.kind != "none"]
    if unknown := [name for name in options.reading.thresholds.by_model if name not in scored]:
        problem = tr("{option:threshold}: no model {unknown} has scores.", unknown=quoted(unknown[0]))
        raise InputError(f"{problem} {suggestion(unknown[0], scored)}")
    if options.reading.threshold and all(scoring.kind == "none" for scoring in scorings.values()):
        remedy = tr("Give {option:score}, or leave it out.")
        raise InputError(tr("{option:threshold} cuts scores, and there are none. {remedy}", remedy=remedy))

    names, codes = classes.names, {name: at for at, name in enumerate(classes.names)}
    if positive is not None and len(names) > 2:
        names, codes = [f"not {positive}", positive], {name: int(name == positive) for name in names}
    codes |= {label: codes[name] for label, name in classes.aliases.items() if name in codes}
    index = None if positive is None else codes[positive]
    models = tuple(
        _model(profile, scorings[profile.model.name], codes, index, options.reading.thresholds) for profile in profiles
    )

    study = _study(runs, rules.bands, options, streamed)
    groupings = tuple(study.groupings.values())
    if sum(len(g.names) for g in groupings) * sum(len(m.scored) for m in models) > MOST_GROUP_CURVES:
        problem = tr(
            "Groups x score columns is over {most_group_curves:,}, which is the limit.",
            most_group_curves=MOST_GROUP_CURVES,
        )
        raise InputError(tr("{problem} Use fewer slices or models.", problem=problem))
    training = frozenset(split for run in runs if (split := run.model.split_value) and split_of(split) == "train")
    weighted = any("weight" in profile.model.others for profile in profiles)
    setup = Setup(
        task=TASKS[task],
        study=Study(
            groupings=groupings,
            report_on=study.report_on,
            weighted=weighted,
            clusters=study.clusters,
            copies=study.copies,
            training_splits=training,
        ),
        classes=tuple(names),
        positive=index,
        models=models,
        positive_guessed=clue == BY_RARITY,
        checks_answers=bool(rules.classes) and task != "multilabel",
        has_unanswered=bool(unanswered),
        thresholds_chosen=bool(options.reading.threshold),
        shown_columns=tuple(dict.fromkeys(options.columns.show)),
        has_pictures=bool(options.columns.images),
        is_ordered=_is_ordered(profiles[0].model, names, rules),
    )
    columns = {profile.model.name: profile.model.score_classes for profile in profiles}
    # Ids that no two seeds share only number the file's rows.
    pairs_by_id = all(profile.ids and (profile.ids.repeats or not setup.study.seeds) for profile in profiles)
    encoder = Encoder(
        setup,
        codes,
        scorings,
        columns,
        study.groupings,
        study.ids_are_clusters,
        pairs_by_id,
        study.cluster_buckets,
    )
    return encoder, Notes(
        on_classes=notes,
        on_scores={name: list(scoring.notes) for name, scoring in scorings.items()},
        on_predictions={name: each.prediction_note for name, each in scorings.items() if each.prediction_note},
        on_study=study.notes,
    )
