"""Where the models fail: the weak spots, and the pass that looks at every wrong row."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec.structs import replace

from reportgen.analysis.failures.examples import MOST_EXAMPLES, gather
from reportgen.analysis.failures.listings import MOST_OF_LIST, Collector, ListKey, confidence
from reportgen.analysis.failures.spots.conditions import meets_all
from reportgen.analysis.failures.spots.discover import discover
from reportgen.analysis.failures.suspects import fit_noise, suspects
from reportgen.analysis.measure.summary import Summary
from reportgen.analysis.passes import Analysis
from reportgen.core.arrays import Array
from reportgen.core.counts import Confusion
from reportgen.dataset.batch import Batch, Dataset, Scope
from reportgen.findings import of_models
from reportgen.options.analysis import AnalysisOptions
from reportgen.read.table import as_array
from reportgen.results.records import Results
from reportgen.runners import Runner

_FEW_MODELS = 4  # With more, each is set against the champion or the leader alone.


class WrongRows(NamedTuple):
    """Some of a model's wrong rows."""

    model: str
    numbers: Array
    truth: pl.Series
    predicted: pl.Series
    confidence: Array | None
    is_suspect: Array
    cells: list[pl.Series]  # of --show, and then of --images


WrongRowSink = Callable[[WrongRows], None]


def _names(classes: tuple[str, ...], labels: Array) -> pl.Series:
    """Name each row's class; or its labels, joined by bars."""
    names = pl.Series([*classes, None], dtype=pl.String)
    if labels.ndim == 1:
        return names.gather(labels)
    return pl.Series(["|".join(classes[at] for at in np.flatnonzero(row)) for row in labels.T], dtype=pl.String)


def _wrong_rows(results: Results, model: str, batch: Batch, sure: Array | None, is_suspect: Array) -> WrongRows:
    rows, numbers = np.flatnonzero(batch.is_wrong), as_array(batch.row_numbers)
    cells = [] if batch.shown is None else batch.shown[rows].get_columns()
    cells += [] if batch.pictures is None else [batch.pictures.get_column("path").gather(rows)]
    assert batch.pred is not None
    truth, predicted = (_names(tuple(results.classes), labels[..., rows]) for labels in (batch.truth, batch.pred))
    return WrongRows(
        model,
        numbers[rows],
        truth,
        predicted,
        None if sure is None else sure[rows],
        is_suspect[rows],
        cells,
    )


def _marks(results: Results, batch: Batch, model: str, rivals: Mapping[str, Batch]) -> dict[ListKey, Array]:
    """Mark a model's wrong rows: all, those in each weak spot, and those that paired models get right or wrong."""
    wrong, reference = batch.is_wrong, results.settings.champion or results.verdict.leader
    marks = {ListKey("wrong"): wrong}
    for at, spot in enumerate(results.weak_spots):
        if spot.model == model and batch.features is not None:
            marks[ListKey("spot", at)] = wrong & meets_all(spot.conditions, batch.features)
    for rival, theirs in rivals.items():
        if len(results.models) <= _FEW_MODELS or reference in (model, rival):
            marks[ListKey("flip", results.models.index(rival))] = wrong & ~theirs.is_wrong
    if rivals and len(rivals) == len(results.models) - 1:
        marks[ListKey("all_wrong")] = np.logical_and.reduce([wrong, *(theirs.is_wrong for theirs in rivals.values())])
    return marks


def _depth(runs: Mapping[Scope, Summary]) -> int:
    """Count the rows to keep of each cell."""
    cells = (
        len(each.counts.cell) if isinstance(each.counts, Confusion) else 2 * len(each.support.rows)
        for each in runs.values()
    )
    return min(MOST_OF_LIST, max(1, MOST_EXAMPLES // sum(cells)))


def _with_examples(
    results: Results,
    dataset: Dataset,
    analysis: Analysis,
    first: Mapping[Scope, Summary],
    sink: WrongRowSink,
    runner: Runner,
) -> Results:
    """Go through the pieces in order, and in this process, so that the wrong rows can be written as they come."""
    setup, depth = dataset.setup, _depth(first)
    every = [run for scope in first for run in analysis.models[scope.model].runs]
    noises = fit_noise(dataset, {run.scope: run.summary.total.rows for run in every}, runner)
    collectors = {run: Collector(setup, setup.model(run.model), depth) for run in first}
    for done, piece in enumerate(dataset.pieces):
        runner.progress("listing", done, len(dataset.pieces))
        batches = piece()
        for run in (each.scope for each in every if each.scope in batches):
            batch, model = batches[run], setup.model(run.model)
            sure, is_suspect = confidence(setup, model, batch)[0], suspects(setup, model, batch, noises.get(run))
            sink(_wrong_rows(results, run.model, batch, sure, is_suspect))
            if run in first:
                paired = (
                    other
                    for other in first
                    if other != run and first[other].identity.is_aligned_with(first[run].identity)
                )
                marks = _marks(results, batch, run.model, {other.model: batches[other] for other in paired})
                collectors[run].add(batch, sure, marks | {ListKey("suspect"): is_suspect})
    found = gather(setup, sorted(collectors.values(), key=lambda each: each.model.name != results.verdict.leader))
    checked = [run.model for run in first if run in noises]
    return replace(
        results,
        labels_checked=checked,
        **found._asdict() | {"findings": [*results.findings, *(each.saved() for each in found.findings)]},
    )


def with_failures(
    results: Results,
    dataset: Dataset,
    analysis: Analysis,
    options: AnalysisOptions,
    sink: WrongRowSink,
    runner: Runner,
) -> Results:
    """Add what --discover, --show and --images ask for. Of a model's seeds, the first is looked at."""
    runs = (metrics.runs[0] for metrics in analysis.models.values())
    first = {run.scope: run.summary for run in runs if run.summary.counts is not None}
    if options.discover:
        search, spots = discover(dataset, first, options.confidence, runner)
        warnings = [of_models.WeakSpotFound(model=spot.model, spot=at).saved() for at, spot in enumerate(spots)]
        results = replace(results, search=search, weak_spots=spots, findings=[*results.findings, *warnings])
    if first and (dataset.setup.shown_columns or dataset.setup.has_pictures):
        results = _with_examples(results, dataset, analysis, first, sink, runner)
    return replace(results, findings=sorted(results.findings, key=lambda finding: finding.level == "note"))
