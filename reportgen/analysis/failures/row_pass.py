"""The pass that looks at every wrong row: it hands each on, and keeps the most confident of each list."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.failures.confidence import confidence_of
from reportgen.analysis.failures.examples import MOST_EXAMPLES
from reportgen.analysis.failures.listings import MOST_OF_LIST, SUSPECT, WRONG, Collector, ListKey
from reportgen.analysis.failures.sentences.collector import SentenceCollector
from reportgen.analysis.failures.sentences.fitting import Locator
from reportgen.analysis.failures.sentences.wrong_entities import wrong_entities
from reportgen.analysis.failures.spots.conditions import meets_all
from reportgen.analysis.failures.suspects import suspects
from reportgen.analysis.failures.wrong_rows import WrongRowSink, wrong_rows
from reportgen.analysis.measure.summary import Summary
from reportgen.core.arrays import Array
from reportgen.core.counts import Confusion
from reportgen.core.label_noise import LabelNoise
from reportgen.dataset.batch import Batch, Dataset, Scope
from reportgen.results.records import WeakSpot
from reportgen.runners import Runner

_FEW_MODELS = 4  # With more, each is set against the reference alone.


@dataclass(frozen=True, kw_only=True)
class RowPass:
    """Which runs' rows to look at, and what is needed to tell which lists a row is in."""

    dataset: Dataset
    runs: list[Scope]  # whose wrong rows are handed on
    listed_runs: Mapping[Scope, Summary]  # one of each model, whose rows are also listed in the report
    label_noise: Mapping[Scope, LabelNoise]
    weak_spots: list[WeakSpot]
    reference: str | None  # the champion, or else the leader

    def collect(self, sink: WrongRowSink, runner: Runner) -> list[Collector]:
        """Go through the pieces in order, and in this process, so that the wrong rows can be written as they come."""
        setup = self.dataset.setup
        pieces = self.dataset.pieces
        locators = {run: Locator(setup) for run in self.runs if setup.task.has_spans}
        collectors = {run: self._collector(run, locators.get(run)) for run in self.listed_runs}
        for done, piece in enumerate(pieces):
            runner.progress("listing", done, len(pieces))
            batches = piece()
            for run in self.runs:
                if run in batches:
                    self._look_at(run, batches, sink, collectors.get(run), locators.get(run))
        return list(collectors.values())

    def _collector(self, run: Scope, locator: Locator | None) -> Collector:
        """Make the collector of a run's rows, or of its sentences."""
        setup = self.dataset.setup
        if locator:
            return SentenceCollector(setup, setup.model(run.model), self._rows_per_cell, locator=locator)
        return Collector(setup, setup.model(run.model), self._rows_per_cell)

    @cached_property
    def _rows_per_cell(self) -> int:
        """Count the rows to keep of each cell, so that all cells together fit in a report."""
        cells = sum(_count_cells(summary) for summary in self.listed_runs.values())
        return min(MOST_OF_LIST, max(1, MOST_EXAMPLES // max(1, cells)))

    def _look_at(
        self,
        run: Scope,
        batches: Mapping[Scope, Batch],
        sink: WrongRowSink,
        collector: Collector | None,
        locator: Locator | None,
    ) -> None:
        """Hand on one run's wrong rows in one piece, and collect its rows if it is listed."""
        setup = self.dataset.setup
        model = setup.model(run.model)
        batch = batches[run]
        if locator:
            confidence = None
            is_suspect = np.zeros(batch.size, bool)
            locator.learn(batch)
            for lines in wrong_entities(model.name, batch, locator):
                sink(lines)
        else:
            confidence, _ = confidence_of(setup, model, batch)
            is_suspect = suspects(setup, model, batch, self.label_noise.get(run))
            sink(wrong_rows(setup.classes, model.name, batch, confidence, is_suspect))
        if collector is None:
            return
        marks = {
            WRONG: batch.is_wrong,
            **self._in_weak_spots(model.name, batch),
            **self._against_rivals(run, batches),
            SUSPECT: is_suspect,
        }
        collector.add(batch, confidence, marks)

    def _in_weak_spots(self, model: str, batch: Batch) -> dict[ListKey, Array]:
        """Mark a model's wrong rows in each of its weak spots."""
        marks = {}
        for place, spot in enumerate(self.weak_spots):
            if spot.model == model and batch.features is not None:
                marks[ListKey("spot", place)] = batch.is_wrong & meets_all(spot.conditions, batch.features)
        return marks

    def _against_rivals(self, run: Scope, batches: Mapping[Scope, Batch]) -> dict[ListKey, Array]:
        """Mark a run's wrong rows that each paired model gets right, and those that every model gets wrong."""
        models = [model.name for model in self.dataset.setup.models]
        is_wrong = batches[run].is_wrong
        errors_of_rivals = {rival.model: batches[rival].is_wrong for rival in self._paired_with(run)}

        marks = {}
        for rival, rival_is_wrong in errors_of_rivals.items():
            if len(models) <= _FEW_MODELS or self.reference in (run.model, rival):
                marks[ListKey("flip", models.index(rival))] = is_wrong & ~rival_is_wrong
        if errors_of_rivals and len(errors_of_rivals) == len(models) - 1:
            marks[ListKey("all_wrong")] = np.logical_and.reduce([is_wrong, *errors_of_rivals.values()])
        return marks

    def _paired_with(self, run: Scope) -> list[Scope]:
        """List the other listed runs that have the same rows in the same order."""
        rows = self.listed_runs[run].identity
        others = [other for other in self.listed_runs if other != run]
        return [other for other in others if self.listed_runs[other].identity.is_aligned_with(rows)]


def _count_cells(summary: Summary) -> int:
    """Count the cells of a run's matrix that have rows. A multilabel run has two a label: missed, and added."""
    if summary.spans:
        return len(summary.spans.confusion.cell)
    if isinstance(summary.counts, Confusion):
        return len(summary.counts.cell)
    return 2 * len(summary.support.rows)
