"""The search for weak spots, step by step: sample the rows, propose spots, and test them in a second pass."""

from collections.abc import Mapping
from functools import partial

from reportgen.analysis.failures.spots.confirm import confirmed, count_piece
from reportgen.analysis.failures.spots.error_rates import ErrorRates
from reportgen.analysis.failures.spots.leaks import is_leak
from reportgen.analysis.failures.spots.sampling import Sampler, SearchSample, sample_piece
from reportgen.analysis.failures.spots.search import Proposals, search
from reportgen.analysis.measure.summary import Summary
from reportgen.core.arrays import add_by_key
from reportgen.dataset.batch import Dataset, Scope
from reportgen.results.records import Search, WeakSpot
from reportgen.runners import Runner


def discover(
    dataset: Dataset,
    runs: Mapping[Scope, Summary],
    confidence: float,
    runner: Runner,
) -> tuple[Search, list[WeakSpot]]:
    """Search each of these runs. Return which columns were searched, and the spots that held."""
    setup = dataset.setup
    features = {run: setup.model(run.model).features for run in runs if setup.model(run.model).features}
    if not features:
        return Search(columns=[]), []

    error_rates = {run: ErrorRates.of(runs[run]) for run in features}
    samplers = {run: Sampler.within_limits(features[run], error_rates[run], runs[run].total.rows) for run in features}
    samples = runner.fold("searching", partial(sample_piece, setup, samplers), dataset.pieces, add_by_key)

    proposals = {}
    offered_columns = []
    searched_columns = []
    for run, offered in features.items():
        sample = SearchSample.joined(samples.pop(run))
        searched = [feature for feature in offered if not is_leak(feature, sample)]
        proposals[run] = search(searched, sample)
        offered_columns += [feature.name for feature in offered]
        searched_columns += [feature.name for feature in searched]

    weak_spots = _test_proposals(dataset, error_rates, proposals, confidence, runner)
    return _what_was_searched(offered_columns, searched_columns), weak_spots


def _what_was_searched(offered: list[str], searched: list[str]) -> Search:
    """Name each column once: as searched for some model, or as left out for all because it restates the outcome."""
    columns = dict.fromkeys(searched)
    outcomes = [column for column in dict.fromkeys(offered) if column not in columns]
    return Search(columns=list(columns), outcomes=outcomes)


def _test_proposals(
    dataset: Dataset,
    error_rates: Mapping[Scope, ErrorRates],
    proposals: Mapping[Scope, Proposals],
    confidence: float,
    runner: Runner,
) -> list[WeakSpot]:
    """Count the proposed spots on all rows, and keep those that hold, allowing for every run's candidates."""
    proposed = {run: of_run.spots for run, of_run in proposals.items() if of_run.spots}
    if not proposed:
        return []
    setup = dataset.setup
    sums = runner.fold("testing", partial(count_piece, setup, error_rates, proposed), dataset.pieces, add_by_key)

    tests = sum(of_run.candidates_tried for of_run in proposals.values())
    weak_spots: list[WeakSpot] = []
    for run, spots in proposed.items():
        weak_spots += confirmed(setup.study, run.model, spots, sums[run], tests=tests, alpha=1 - confidence)
    return weak_spots
