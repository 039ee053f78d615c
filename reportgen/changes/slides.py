"""A slide: a fall over several runs, each of which may be within chance of the one before."""

import math
from collections.abc import Sequence
from operator import mul
from statistics import fmean
from typing import NamedTuple

from reportgen.changes.comparer import Trace
from reportgen.core.distributions import two_sided_p

LEAST_RUNS = 6
MOST_RUNS = 30
_SPANS = (LEAST_RUNS, 14, MOST_RUNS)  # how far back to look, for a quick slide and for slower ones
_MOST_RUNS_A_SIDE = 7
_LEAST_LOOKS = 5
_MOST_DF = 1000
_SHARE_STILL_LOST = 0.5  # A latest run that has made up more of the fall has recovered.


class Fall(NamedTuple):
    """The test of the last `side` runs against the first as many, among the latest `span`."""

    span: int
    side: int
    size: float
    p: float  # one-sided


def _scatter_about_line(values: Sequence[float]) -> float:
    """Return the variance of evenly spaced values about their least-squares line."""
    count = len(values)
    mean = fmean(values)
    centred = [value - mean for value in values]
    of_slope = sum(map(mul, centred, range(count))) ** 2 / (count * (count**2 - 1) / 12)
    return max(0.0, sum(map(mul, centred, centred)) - of_slope) / (count - 2)


def measure_fall(traces: Sequence[Trace]) -> Fall:
    """Test the mean of the last runs against that of the first, allowing for the rows and for the training.

    Higher values must be the better ones.
    """
    span = len(traces)
    side = min(_MOST_RUNS_A_SIDE, span // 3)  # The middle third would add more noise than fall.

    def fall_of(values: Sequence[float]) -> float:
        return (sum(values[:side]) - sum(values[-side:])) / side

    values = [trace.value for trace in traces]
    buckets = list(zip(*(trace.bucket_sums for trace in traces), strict=True))
    correction = len(buckets) / (len(buckets) - 1)
    of_rows = correction * sum(fall_of(bucket) ** 2 for bucket in buckets)
    of_unseen_row = max(trace.step for trace in traces) ** 2

    # Scatter is taken about a line, or else a steady slide would pass for noise in the training.
    scatter = _scatter_about_line(values)
    scatter_of_rows = correction * sum(map(_scatter_about_line, buckets))
    of_training = 2 * max(0.0, scatter - scatter_of_rows) / side

    variance = of_rows + of_unseen_row + of_training
    size = fall_of(values)
    if size <= 0 or variance == 0:
        return Fall(span, side, size, p=1.0)
    uncertainty = of_rows**2 / (len(buckets) - 1) + (2 * scatter / side) ** 2 / (span - 2)
    satterthwaite = variance**2 / uncertainty if uncertainty else math.inf
    df = min(_MOST_DF, max(span - 2, satterthwaite))
    return Fall(span, side, size, p=two_sided_p(size / math.sqrt(variance), df) / 2)


def _has_recovered(traces: Sequence[Trace], fall: Fall) -> bool:
    """Tell whether the latest run is back near the early ones."""
    early = fmean(trace.value for trace in traces[-fall.span :][: fall.side])
    return early - traces[-1].value < _SHARE_STILL_LOST * fall.size


def find_slide(traces: Sequence[Trace], alpha: float) -> Fall | None:
    """Find the clearest fall that is more than chance, and that the latest run has not made up.

    Every new run is another look at much the same runs, so the level is shared among the looks.
    """
    count = min(len(traces), MOST_RUNS)
    if count < LEAST_RUNS:
        return None
    spans = sorted({min(span, count) for span in _SPANS})
    looks = max(_LEAST_LOOKS, count - LEAST_RUNS + 1) * len(spans)
    falls = [measure_fall(traces[-span:]) for span in spans]
    standing = [fall for fall in falls if fall.p < alpha / looks and not _has_recovered(traces, fall)]
    return min(standing, key=lambda fall: fall.p, default=None)
