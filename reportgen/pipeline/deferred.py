"""An evaluation in Python that gives its numbers at once, and the rest when it is asked for."""

import dataclasses
import threading
from typing import TYPE_CHECKING

from reportgen.options.all_options import Options
from reportgen.pipeline.evaluated import Evaluation
from reportgen.pipeline.evaluation import complete_draft, make_draft
from reportgen.pipeline.presentation import presented
from reportgen.pipeline.wrong_rows import ErrorTable
from reportgen.runners import Runner
from reportgen.words.messages import current_caller, speaking_to

if TYPE_CHECKING:
    from reportgen.analysis.assemble import Draft
    from reportgen.dataset.batch import Dataset

_DEFERRED_BELOW = 1_000_000  # rows x classes; a report that waits holds them in memory


class Deferred:
    """An evaluation that has its numbers, and is completed once, by the first thread that needs the rest."""

    def __init__(self, draft: "Draft", errors: ErrorTable, options: Options) -> None:
        self.numbers = draft.results
        self._state: Draft | Evaluation = draft
        self._errors = errors
        self._options = options
        self._caller = current_caller()  # A finding spells options as the caller does.
        self._lock = threading.Lock()

    def completed(self) -> Evaluation:
        """Return the whole evaluation, and let go of the draft's sorted scores."""
        with self._lock, speaking_to(self._caller):
            if not isinstance(self._state, Evaluation):
                self._state = complete_draft(self._state, self._errors, self._options)
            return self._state

    def __reduce__(self) -> tuple[type[Evaluation], tuple[object, ...]]:
        """Pickle and copy it as the whole evaluation."""
        return Evaluation, tuple(self.completed())


def evaluate_numbers_first(dataset: "Dataset", options: Options, runner: Runner) -> Evaluation | Deferred:
    """Evaluate rows in memory. A small run puts off its charts and findings, which a training loop never asks for."""
    draft, errors = make_draft(dataset, [], options, runner)
    results = draft.results
    rows = sum(run.summary.total.rows for model in draft.analysis.models.values() for run in model.runs)
    # A gate or a baseline can be refused, and the caller should hear of that now.
    if options.analysis.gate or options.baseline.baseline or rows * len(results.classes) >= _DEFERRED_BELOW:
        return complete_draft(draft, errors, options)
    # The file of notes is read now, while it is what the caller meant.
    draft = dataclasses.replace(draft, results=presented(results, options.presentation))
    without_notes = dataclasses.replace(options.presentation, notes=None)
    return Deferred(draft, errors, dataclasses.replace(options, presentation=without_notes))
