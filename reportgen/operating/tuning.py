"""--tune-on: each model's threshold is chosen on one split, and its predictions are cut there on all of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller
from typing import Literal

import numpy as np

from reportgen.core import ranking, thresholds
from reportgen.core.arrays import Array, add_by_key
from reportgen.core.ranking import Ranking
from reportgen.core.sweep import sweep
from reportgen.dataset.batch import Batch, Dataset, Piece, Scope, Setup
from reportgen.errors import InputError
from reportgen.findings import of_predictions
from reportgen.findings.finding import Finding
from reportgen.options.analysis import AnalysisOptions
from reportgen.read.cells.spelling import loose
from reportgen.runners import Runner
from reportgen.study import Study
from reportgen.words.messages import message, quoted, suggestion

_STREAM_ENTRIES = 1 << 17  # A stream's scores go into at most this many bins.


@dataclass(frozen=True, kw_only=True)
class _Split:
    """The split that thresholds are chosen on."""

    name: str
    column: str
    number: int


def _find_split(study: Study, wanted: str) -> _Split:
    """Find the split that --tune-on names. It must not be the one that is reported on."""
    splits = study.splits
    if splits is None:
        raise InputError(message("operating.no_second_split"))
    found = [wanted] if wanted in splits.names else [name for name in splits.names if loose(name) == loose(wanted)]
    if len(found) != 1:
        choices = suggestion(wanted, splits.names)
        raise InputError(message("operating.no_such_split", wanted=quoted(wanted), choices=choices))
    if found[0] == study.report_on:
        raise InputError(message("operating.tuned_on_reported_split", wanted=quoted(wanted)))
    return _Split(name=found[0], column=splits.column, number=splits.names.index(found[0]))


def _check_targets(setup: Setup, options: AnalysisOptions) -> None:
    """Refuse a target for the negative class, since a threshold is tuned for the positive one."""
    assert setup.positive is not None
    for target in options.targets:
        if target.label not in (None, setup.classes[setup.positive]):
            raise InputError(message("operating.target_of_other_class", target=quoted(target.text)))


def _joined(streamed: bool, *rankings: Ranking) -> Ranking:
    """Merge rankings. A stream's are kept within a bounded size."""
    merged = ranking.merge(rankings)
    return ranking.bounded(merged, _STREAM_ENTRIES) if streamed else merged


def _rank_split(split: _Split, positive: int, streamed: bool, piece: Piece) -> dict[Scope, Ranking]:
    """Rank the scores of each run's rows of the split, in one piece."""
    rankings = {}
    for run, batch in piece().items():
        if (run.by, run.group) == (split.column, split.number) and batch.scores is not None:
            ranked = ranking.rank(batch.scores[0], batch.truth == positive, batch.mass, batch.squares)
            rankings[run] = _joined(streamed, ranked)
    return rankings


def _objective(options: AnalysisOptions) -> tuple[Literal["tuned_target", "tuned_cost", "tuned_f1"], thresholds.Merit]:
    """Return what thresholds are chosen by: the targets, else the costs, else F1."""
    merits = [thresholds.meeting_target(target.metric, target.holds) for target in options.targets]

    def meeting_all(candidates: thresholds.Candidates) -> Array:
        """Go by the first target, among the thresholds that meet every one."""
        misses_one = np.isnan(sum(merit(candidates) for merit in merits))
        return np.where(misses_one, np.nan, merits[0](candidates))

    if merits:
        return "tuned_target", meeting_all
    if costs := options.costs:
        return "tuned_cost", lambda candidates: -candidates.cost(*costs)
    return "tuned_f1", methodcaller("metric", "f1")


def _best_threshold(ranked: Ranking, merit: thresholds.Merit) -> float | None:
    """Return the threshold of the highest merit; None if none qualifies, or if it is best to flag nothing."""
    candidates = thresholds.candidates_of(sweep(ranked))
    best = thresholds.best(candidates, merit)
    if best is None or math.isinf(candidates.threshold[best]):
        return None
    return float(candidates.threshold[best])


def _tune_model(
    model: str,
    runs: Sequence[Ranking],
    split: _Split,
    study: Study,
    options: AnalysisOptions,
) -> tuple[float, list[Finding]]:
    """Choose one threshold for all of a model's seeds, and return it with the notes that say how."""
    ranked = ranking.merge(runs) if runs else None
    if ranked is None or not (ranked.positives.total and ranked.negatives.total):
        raise InputError(message("operating.split_of_one_class", split=quoted(split.name), model=quoted(model)))

    kind, merit = _objective(options)
    threshold = _best_threshold(ranked, merit)
    if threshold is None:
        sentence = "operating.target_out_of_reach" if options.target else "operating.cheapest_to_flag_nothing"
        raise InputError(message(sentence, split=quoted(split.name), model=quoted(model)))

    rule = " & ".join(options.target)
    notes: list[Finding] = [
        of_predictions.Tuned(kind=kind, rule=rule, model=model, group=split.name, threshold=threshold)
    ]
    # The safe threshold rests on a bound for one rate of independent rows.
    if len(options.targets) == 1 and not study.clustered:
        target = options.targets[0]
        copies = len(runs) * study.copies  # Each seed, and each repeat of a cross-validation, has the same examples.
        safe = _best_threshold(ranked, thresholds.safely_meeting(target.metric, target.holds, ranked, copies))
        if safe is None:
            notes.append(of_predictions.NoSafeThreshold(model=model, group=split.name))
        else:
            notes.append(of_predictions.SafeThreshold(model=model, group=split.name, threshold=safe))
    return threshold, notes


def _cut_again(piece: Piece, chosen: Mapping[str, float], positive: int) -> dict[Scope, Batch]:
    """Load a piece, with the tuned models' predictions cut from their scores."""
    batches = dict(piece())
    for run, batch in batches.items():
        if run.model in chosen and batch.scores is not None:
            is_flagged = batch.scores[0] >= chosen[run.model]
            is_second_class = is_flagged if positive == 1 else ~is_flagged
            batches[run] = replace(batch, pred=is_second_class.view(np.uint8))
    return batches


def _at_thresholds(dataset: Dataset, chosen: Mapping[str, float]) -> Dataset:
    """Return the data with these models' predictions cut at their thresholds, and the notes on that put right."""
    setup = dataset.setup
    assert setup.positive is not None
    models = []
    on_predictions = dict(dataset.notes.on_predictions)
    for model in setup.models:
        if model.name in chosen:
            model = replace(model, threshold=chosen[model.name], threshold_chosen=True)
            on_predictions.pop(model.name, None)
            if model.has_own_predictions:
                overridden = of_predictions.ThresholdOverrides(models=[model.name], threshold=chosen[model.name])
                on_predictions[model.name] = overridden
        models.append(model)
    return replace(
        dataset,
        setup=replace(setup, models=tuple(models)),
        pieces=[partial(_cut_again, piece, chosen, setup.positive) for piece in dataset.pieces],
        rated=[partial(_cut_again, piece, chosen, setup.positive) for piece in dataset.rated],
        notes=replace(dataset.notes, on_predictions=on_predictions),
    )


def with_tuned_thresholds(dataset: Dataset, split_name: str, options: AnalysisOptions, runner: Runner) -> Dataset:
    """Tune every model that has scores and was given no threshold."""
    setup = dataset.setup
    assert setup.positive is not None
    split = _find_split(setup.study, split_name)
    models = [model.name for model in setup.models if model.scored and not model.threshold_chosen]
    if not models:
        raise InputError(message("operating.nothing_to_tune"))
    _check_targets(setup, options)

    rank_piece = partial(_rank_split, split, setup.positive, dataset.streamed)
    add_pieces = partial(add_by_key, add=partial(_joined, dataset.streamed))
    rankings = runner.fold("tuning", rank_piece, dataset.pieces, add_pieces)

    chosen = {}
    on_tuning = []
    for model in models:
        runs = [ranked for run, ranked in rankings.items() if run.model == model]
        chosen[model], notes = _tune_model(model, runs, split, setup.study, options)
        on_tuning += notes
    dataset = replace(dataset, notes=replace(dataset.notes, on_tuning=on_tuning))
    return _at_thresholds(dataset, chosen)
