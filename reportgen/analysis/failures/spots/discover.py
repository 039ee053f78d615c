"""Runs the search's two passes."""

from collections.abc import Mapping
from functools import partial

import polars as pl

from reportgen.analysis.failures.spots.confirm import confirmed, count_piece
from reportgen.analysis.failures.spots.halves import Expectation, Sample, sample_piece
from reportgen.analysis.failures.spots.leaks import is_leak
from reportgen.analysis.failures.spots.search import search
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
    """Search each of these runs. Return what was searched, and the spots that held."""
    setup = dataset.setup
    features = {run: each for run in runs if (each := setup.model(run.model).features)}
    expectations = {run: Expectation.of(setup.model(run.model), runs[run]) for run in features}
    if not expectations:
        return Search([]), []
    samples = runner.fold("searching", partial(sample_piece, setup, expectations), dataset.pieces, add_by_key)
    found, searched, tests = {}, dict[str, None](), 0
    for run, candidates in features.items():
        sample = Sample(*map(pl.concat, zip(*samples.pop(run), strict=True)))
        kept = [feature for feature in candidates if not is_leak(feature, sample)]
        found[run], tried = search(kept, sample)
        tests += tried
        searched |= dict.fromkeys(feature.name for feature in kept)
    names = dict.fromkeys(feature.name for each in features.values() for feature in each)
    report = Search(list(searched), [name for name in names if name not in searched])
    if not any(found.values()):
        return report, []
    sums = runner.fold("testing", partial(count_piece, setup, expectations, found), dataset.pieces, add_by_key)
    return report, [
        spot
        for run in found
        if run in sums
        for spot in confirmed(setup, run.model, found[run], sums[run], tests, 1 - confidence)
    ]
