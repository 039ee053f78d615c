"""Stretches of time in which a model, or its data, is unlike the rest."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.passes import Analysis
from reportgen.catalogue import parse_name
from reportgen.core.distributions import two_sided_p
from reportgen.findings import of_models
from reportgen.findings.finding import Finding, warning_if
from reportgen.study import Grouping

_PREVALENCE, _ALERT_RATE, _MEAN_SCORE = map(Key, ("prevalence", "alert_rate", "mean_score"))
_LEAST_CHANGE = 0.02  # With millions of rows, changes too small to matter are significant.
_LEAST_RATIO = 1.25  # of a rate
_LEAST_SHIFT = 0.1  # of the scores' standard deviation
_NEARLY = 0.9  # of the best z: a lasting change is the simpler account


class _Break(NamedTuple):
    z: float
    first: int
    last: int | None  # None if it lasts
    inside: float
    outside: float
    p: float  # allowing for the number of stretches


def _find(analysis: Analysis, model: str, grouping: Grouping, key: Key) -> _Break | None:
    """Set every stretch of periods against the rest, and return the one that differs most."""
    whole = analysis.models[model]
    periods = {at: part for at, part in analysis.groups(model, grouping).items() if key in part.intervals}
    if key not in whole.intervals or len(periods) < 2:
        return None
    places, parts = list(periods), periods.values()
    values, mass = np.array([(part.value(key), part.summary.total.mass) for part in parts]).T
    # A small period can show no variance by luck, so each has at least its share of the whole's.
    if_steady = whole.intervals[key].variance * whole.summary.total.mass / mass
    own = np.array([part.intervals[key].variance for part in parts])
    found = []
    for start, end in ((a, b) for a in range(1, len(places)) for b in range(a + 1, len(places) + 1)):
        is_inside = (start <= np.arange(len(places))) & (np.arange(len(places)) < end)
        shares = [np.where(side, mass, 0) / mass[side].sum() for side in (is_inside, ~is_inside)]
        inside, outside = (float((share * values).sum()) for share in shares)
        variance = sum(max((share**2 * each).sum() for each in (if_steady, own)) for share in shares)
        z = abs(inside - outside) / math.sqrt(variance) if variance > 0 else 0.0
        found.append(_Break(z, places[start], None if end == len(places) else places[end - 1], inside, outside, 1.0))
    best = max(found, key=lambda each: each.z if each.last is None else _NEARLY * each.z)
    return best._replace(p=two_sided_p(best.z, whole.intervals[key].df) * len(found))


def _matters(analysis: Analysis, model: str, key: Key, found: _Break) -> bool:
    low, high = sorted((found.inside, found.outside))
    whole = analysis.models[model]
    if key == _MEAN_SCORE:
        return high - low >= _LEAST_SHIFT * math.sqrt(
            whole.measures[key].basis.variance * whole.summary.total.effective,
        )
    return (
        high >= _LEAST_RATIO * low if not parse_name(key.metric).metric.has_direction else high - low >= _LEAST_CHANGE
    )


def _kind(key: Key, found: _Break) -> of_models.BreakKind:
    """Say whether a break lasts, and whether it is the data's and not a model's."""
    is_of_data = key == _PREVALENCE
    if found.last is None:
        return "data_since" if is_of_data else "since"
    if found.last == found.first:
        return "data_once" if is_of_data else "once"
    return "data_during" if is_of_data else "during"


def breaks(analysis: Analysis) -> Iterator[Finding]:
    """Report each model's first measure that changed, and a change in the share of positives."""
    if (grouping := analysis.setup.study.periods) is None:
        return
    tests = [(model, key) for model in analysis.models for key in (analysis.primary, _ALERT_RATE, _MEAN_SCORE)]
    tests.append((next(iter(analysis.models)), _PREVALENCE))
    results = [(model, key, found) for model, key in tests if (found := _find(analysis, model, grouping, key))]
    reported = set[str]()
    for model, key, found in results:
        is_real = found.p * len(results) < 1 - analysis.confidence and _matters(analysis, model, key, found)
        if is_real and (key == _PREVALENCE or model not in reported):
            reported.add(model)
            kind = _kind(key, found)
            yield of_models.ChangedOverTime(
                level=warning_if(key != _PREVALENCE),
                kind=kind,
                model=model,
                by=grouping.column,
                metric=key.metric,
                label=analysis.label(key),
                value=found.inside,
                against=found.outside,
                period=grouping.names[found.first],
                until=grouping.names[-1 if found.last is None else found.last],
            )
