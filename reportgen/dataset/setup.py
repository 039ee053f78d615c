"""Decides the task, the classes, the models and the study, from the profiles of all rows."""

import re
from collections.abc import Sequence

from reportgen.columns.model_columns import ModelColumns
from reportgen.dataset.batch import Model, Setup
from reportgen.dataset.classes.answers import without_invalid_answers
from reportgen.dataset.classes.codes import ClassCodes, assign_codes
from reportgen.dataset.classes.positive import decide_positive
from reportgen.dataset.classes.responses import answers_read
from reportgen.dataset.classes.task import decide_classes_and_task
from reportgen.dataset.classes.unknown import decide_masking
from reportgen.dataset.design.samples import count_items
from reportgen.dataset.design.settle import settle_study
from reportgen.dataset.design.splits import is_reported
from reportgen.dataset.encode import Encoder
from reportgen.dataset.limits import check_group_curves
from reportgen.dataset.notes import Notes
from reportgen.dataset.profile import Profile, merge_by_model
from reportgen.dataset.raters import check_ratings, make_rating_encoder
from reportgen.dataset.reading.cells import CellRules
from reportgen.dataset.scoring.decide import decide_scorings
from reportgen.dataset.scoring.lone_score import find_lone_scores
from reportgen.dataset.scoring.records import Scoring, ScoringContext
from reportgen.dataset.spans.encoding import make_span_encoder
from reportgen.options.inputs import InputOptions
from reportgen.options.reading import Thresholds

_DECIMAL = re.compile(r"-?\d+(\.\d+)?")


def make_encoder(
    runs: Sequence[Profile],
    rules: CellRules,
    options: InputOptions,
    streamed: bool,
) -> tuple[Encoder, Notes]:
    """Return what turns these runs' rows into batches, and what was assumed on the way."""
    check_ratings(runs)
    columns = options.columns
    reading = options.reading
    profiles, answer_notes = without_invalid_answers(merge_by_model(runs), rules.valid_answers)
    classes, task = decide_classes_and_task(profiles, rules.classes, reading)
    masking = decide_masking(profiles)

    # A lone score that is known to be of one class is the best clue to the positive class.
    lone_scores = find_lone_scores(profiles, classes, task, columns.score_of)
    positive = decide_positive(profiles, classes, task, lone_scores, reading.positive)
    context = ScoringContext(
        task=task,
        classes=classes,
        positive=positive.name,
        thresholds=reading.thresholds,
        score_of=columns.score_of,
    )
    scorings = decide_scorings(profiles, lone_scores, context)

    codes = assign_codes(classes, positive.name)
    span_encoder, tag_notes = make_span_encoder(profiles, codes, task, reading.strict)
    rating_encoder, rater_notes = make_rating_encoder(profiles, codes, task)

    design, study_notes = settle_study(runs, profiles, task=task, bins=rules.bins, options=options, streamed=streamed)
    reported = [run for run in runs if is_reported(run, design.study.report_on)]
    models = tuple(
        _model(profile, reported, scorings[profile.model.name], codes, reading.thresholds) for profile in profiles
    )
    check_group_curves(design.study, models)

    setup = Setup(
        task=task,
        study=design.study,
        classes=codes.names,
        positive=codes.positive,
        models=models,
        positive_guessed=positive.is_only_the_rarer,
        checks_answers=bool(rules.valid_answers) and task.has_one_label,
        has_unanswered=bool(answer_notes),
        has_unknown_labels=masking.is_needed,
        is_strict=reading.strict,
        is_ordered=bool(rules.classes) or _is_ordered(codes.names, profiles[0].model),
        axes_guessed=any(run.model.from_counts.axes_guessed for run in runs),
        has_label_counts_only=any(run.model.from_counts.has_label_counts_only for run in runs),
        shown_columns=tuple(dict.fromkeys(columns.show)),
        raters=rating_encoder.panel if rating_encoder else None,
        has_pictures=bool(columns.images),
        pictures_in=columns.images_in or None,
    )
    encoder = Encoder(
        setup=setup,
        design=design,
        codes=codes.by_label,
        scorings=scorings,
        spans=span_encoder,
        ratings=rating_encoder,
        score_columns={profile.model.name: profile.model.score_classes for profile in profiles},
    )
    notes = Notes(
        on_classes=classes.notes + masking.notes + answer_notes + tag_notes + rater_notes + positive.notes,
        on_scores={name: list(scoring.notes) for name, scoring in scorings.items()},
        on_predictions={name: scoring.prediction_note for name, scoring in scorings.items() if scoring.prediction_note},
        on_study=study_notes,
    )
    return encoder, notes


def _model(
    profile: Profile, reported: Sequence[Profile], scoring: Scoring, codes: ClassCodes, thresholds: Thresholds
) -> Model:
    """Gather what holds for all of one model's batches. `reported` has every model's runs that are reported on."""
    columns = profile.model
    own_runs = [run for run in reported if run.model.name == columns.name]
    scored = tuple(codes.by_label[name] for name in scoring.classes)
    if scored and codes.positive is not None:
        scored = (codes.positive,)
    keeps_confidence = scoring.kind == "confidence" and scoring.scale == 1 and codes.positive is None
    return Model(
        name=columns.name,
        scored=scored,
        probabilities=scoring.are_probabilities,
        threshold=scoring.threshold,
        threshold_chosen=thresholds.of(columns.name) is not None,
        has_own_predictions=profile.pred is not None,
        count_table=_count_table(columns),
        features=columns.features,
        has_single_precision=profile.has_single_precision and (scoring.kind == "as_given" or keeps_confidence),
        items=count_items(own_runs[-1]),
        answers=answers_read(own_runs),
    )


def _count_table(columns: ModelColumns) -> str:
    """Name the table of counts that a model's rows are from. Models share one only if they are side by side in it."""
    if "count" not in columns.others:
        return ""
    is_side_by_side = columns.origin.column_name is not None and columns.origin.model is None
    return columns.table.name if is_side_by_side else columns.name


def _is_ordered(classes: Sequence[str], columns: ModelColumns) -> bool:
    """Tell whether the data orders the classes: as an ordered categorical, as just two, or as rising numbers."""
    if columns.truth.column in columns.orders or len(classes) == 2:
        return True
    if not all(_DECIMAL.fullmatch(name) for name in classes):
        return False
    numbers = [float(name) for name in classes]
    return numbers == sorted(numbers)
