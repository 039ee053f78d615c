"""The primary metric as it would be with other counts."""

import math
from collections.abc import Callable
from statistics import fmean

from reportgen.analysis.measure.from_counts import count_values
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measure.summary import Summary
from reportgen.analysis.measured import Analysis
from reportgen.analysis.uncertainty.over_groups import GroupMeans
from reportgen.catalogue import parse_name
from reportgen.core.arrays import Array
from reportgen.core.counts import with_slopes


def primary_with(analysis: Analysis, metrics: ScopeMetrics, counts_of: Callable[[Summary], Array]) -> float:
    """Compute the primary metric from other (4, classes) counts, with the same means over groups and seeds.

    The result is NaN if the metric is not one of counts.
    """
    parts = list(metrics.groups.values()) if isinstance(metrics, GroupMeans) else metrics.seeds
    if parts:
        values = [primary_with(analysis, part, counts_of) for part in parts]
        return fmean([value for value in values if not math.isnan(value)] or [math.nan])

    key = analysis.plan.with_implied_label(analysis.primary)
    wanted = parse_name(key.metric)
    cells = with_slopes(counts_of(metrics.summary))
    counts = metrics.summary.class_counts
    assert counts is not None
    for value in count_values(analysis.plan, cells, lambda name: name == wanted, counts.row_mass):
        return float(value.result.value[key.label or 0])
    return math.nan
