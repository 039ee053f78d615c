"""Whether the responses that hold no valid answer could change the verdict.

They count as wrong. At best, all of one model's would be right. That gain moves the interval behind the verdict, and
matters if the interval then lies otherwise to the line that decides: zero, the champion's margin, or the baseline.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reportgen.analysis.compare.baselines import primary_baseline
from reportgen.analysis.compare.comparisons import comparisons_on
from reportgen.analysis.compare.standings import Standings
from reportgen.analysis.compare.what_if import primary_with
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Summary
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array
from reportgen.core.counts import count_confusion
from reportgen.options.analysis import AnalysisOptions
from reportgen.results.lookup import deciding_comparison
from reportgen.results.records import Challenge, Comparison, Verdict


class _Lead(NamedTuple):
    """The interval of a model's lead over another, or over the baseline, measured from the line that decides."""

    model: str
    other: str | None
    low: float
    high: float

    def outcome(self, shift: float = 0.0) -> tuple[bool, bool]:
        """Tell whether the shifted interval is wholly above the line, and whether wholly below."""
        return self.low + shift > 0, self.high + shift < 0


def models_with_decisive_unread(
    analysis: Analysis,
    standings: Standings,
    verdict: Verdict,
    comparisons: list[Comparison],
    challenges: list[Challenge],
    options: AnalysisOptions,
) -> list[str]:
    """List the models whose unread answers, if they were right, could change the verdict."""
    if not analysis.setup.has_unanswered or verdict.leader is None:
        return []
    if options.champion:
        leads = list(_over_champion(analysis, challenges, options.champion, options.margin or 0.0))
    elif len(standings.models) > 1:
        leads = list(_over_rivals(analysis, verdict.leader, comparisons))
    else:
        leads = [] if verdict.decided else list(_over_baseline(analysis, verdict.leader, standings))

    gains = {model: _most_gain(analysis, metrics) for model, metrics in standings.models.items()}
    decisive = set()
    for lead in leads:
        if lead.outcome(gains[lead.model]) != lead.outcome():
            decisive.add(lead.model)
        if lead.other is not None and lead.outcome(-gains[lead.other]) != lead.outcome():
            decisive.add(lead.other)
    return [model for model in standings.models if model in decisive]


def _lead(model: str, other: str | None, ends: tuple[float, float], sign: int, line: float = 0.0) -> _Lead:
    low, high = sorted(sign * end - line for end in ends)
    return _Lead(model=model, other=other, low=low, high=high)


def _over_rivals(analysis: Analysis, leader: str, comparisons: list[Comparison]) -> Iterator[_Lead]:
    """Yield the leader's lead over each model that it was tested against."""
    key = analysis.primary
    of_primary = comparisons_on(analysis, key, comparisons)
    for rival in analysis.models:
        if rival != leader and (test := deciding_comparison(of_primary, leader, rival)):
            sign = key.direction if test.a == leader else -key.direction
            yield _lead(leader, rival, (test.low, test.high), sign)


def _over_champion(analysis: Analysis, challenges: list[Challenge], champion: str, margin: float) -> Iterator[_Lead]:
    """Yield each challenger's lead over the champion."""
    for challenge in challenges:
        yield _lead(challenge.model, champion, (challenge.low, challenge.high), analysis.primary.direction, -margin)


def _over_baseline(analysis: Analysis, model: str, standings: Standings) -> Iterator[_Lead]:
    """Yield a lone model's lead over the trivial baseline, if it has one. Being clearly worse changes no verdict."""
    key = analysis.primary
    metrics = standings.models[model]
    baseline = primary_baseline(analysis, metrics)
    if baseline is not None and key in metrics.intervals:
        ends = metrics.intervals[key].ends(analysis.confidence)
        yield _lead(model, None, ends, key.direction, key.direction * baseline)._replace(high=math.inf)


def _most_gain(analysis: Analysis, metrics: ScopeMetrics) -> float:
    """Return by how much the primary metric would be better if all of a model's unread answers were right."""
    key = analysis.primary
    summary = metrics.summary
    if summary.confusion is None or parse_name(key.metric).metric.need not in ("predictions", "confidence"):
        return 0.0
    at_best = primary_with(analysis, metrics, _counts_if_unread_were_right)
    if math.isnan(at_best):  # The metric is not one of counts, so their share of the rows stands in for the gain.
        return float(summary.confusion.unanswered.sum() / summary.total.mass)
    return max(0.0, key.direction * (at_best - metrics.value(key)))


def _counts_if_unread_were_right(summary: Summary) -> Array:
    confusion = summary.confusion
    assert confusion is not None
    pred = np.where(confusion.pred == confusion.size, confusion.truth, confusion.pred)
    return count_confusion(confusion.truth, pred, confusion.size, confusion.mass, confusion.mass).by_class().mass
