"""What --discover, --show and --images ask for. Each takes more passes over the rows."""

from dataclasses import dataclass

from reportgen.analysis.failures.examples import HeldRows, gather
from reportgen.analysis.failures.row_pass import RowPass
from reportgen.analysis.failures.spots.discover import discover
from reportgen.analysis.failures.suspects import fit_noise
from reportgen.analysis.failures.wrong_rows import WrongRowSink
from reportgen.analysis.measured import Analysis
from reportgen.dataset.batch import Dataset, Setup
from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import WeakSpotFound
from reportgen.options.analysis import AnalysisOptions
from reportgen.results.records import Search, WeakSpot
from reportgen.runners import Runner
from reportgen.words.messages import message


@dataclass(frozen=True, kw_only=True)
class Failures:
    """The weak spots and the rows that a report holds. What was not asked for is empty."""

    search: Search | None
    weak_spots: list[WeakSpot]
    rows: HeldRows
    labels_checked: list[str]  # the models whose probabilities were used to find suspect labels

    @property
    def findings(self) -> list[Finding]:
        """List a warning for each weak spot, and those for pictures that cannot be shown."""
        of_spots = [WeakSpotFound(model=spot.model, spot=place) for place, spot in enumerate(self.weak_spots)]
        return [*of_spots, *self.rows.findings]


def check_discover(setup: Setup, is_wanted: bool) -> None:
    """Refuse a search among sentences. The long ones have the most errors, and would pass for weak spots."""
    if is_wanted and setup.task.has_spans:
        raise InputError(message("entities.discover"))


def find_failures(
    dataset: Dataset,
    analysis: Analysis,
    options: AnalysisOptions,
    runner: Runner,
    *,
    leader: str | None,
    sink: WrongRowSink,
) -> Failures:
    """Search for weak spots and collect rows, for the models that have predictions.

    Of a model's seeds, only the first is searched and listed. The wrong rows of all of them go to `sink`.
    """
    setup = dataset.setup
    models = [metrics for metrics in analysis.models.values() if metrics.runs[0].summary.counts is not None]
    first_runs = {metrics.runs[0].scope: metrics.runs[0].summary for metrics in models}

    search = None
    weak_spots: list[WeakSpot] = []
    if options.discover:
        search, weak_spots = discover(dataset, first_runs, options.confidence, runner)

    rows_are_wanted = bool(setup.shown_columns) or setup.has_pictures
    if not models or not rows_are_wanted:
        return Failures(search=search, weak_spots=weak_spots, rows=HeldRows(), labels_checked=[])

    rows_of_runs = {run.scope: run.summary.total.rows for metrics in models for run in metrics.runs}
    label_noise = fit_noise(dataset, rows_of_runs, runner)
    row_pass = RowPass(
        dataset=dataset,
        runs=list(rows_of_runs),
        listed_runs=first_runs,
        label_noise=label_noise,
        weak_spots=weak_spots,
        reference=options.champion or leader,
    )
    collectors = row_pass.collect(sink, runner)
    leader_first = sorted(collectors, key=lambda collector: collector.model.name != leader)
    return Failures(
        search=search,
        weak_spots=weak_spots,
        rows=gather(setup, leader_first),
        labels_checked=[run.model for run in first_runs if run in label_noise],
    )
