"""Recall, or the false positive rate, that differs between two slices."""

from collections.abc import Iterator

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.failures.gaps import SliceRates, slice_rates
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import UnequalErrors

# With millions of rows, gaps too small to matter are significant.
_LEAST_GAP = 0.05
_LEAST_GAP_IF_DOUBLE = 0.005  # where one slice has twice the other's rate of errors


def between_slices(evidence: Evidence) -> Iterator[Finding]:
    """Report gaps in recall or FPR that matter, and are more than chance allowing for all that were looked at."""
    tested = [rates for rates in slice_rates(evidence.analysis) if rates.metric != "alert_rate"]
    for rates in tested:
        yield from _unequal(rates, evidence.alpha / len(tested))


def _unequal(rates: SliceRates, alpha: float) -> Iterator[Finding]:
    """Report the two slices that are most clearly apart, if their gap is significant and matters."""
    widest = rates.widest_gap(alpha)
    values = rates.values
    if rates.metric == "fpr":
        error_rates = values
        worse = widest.higher
        better = widest.lower
    else:
        error_rates = 1 - values
        worse = widest.lower
        better = widest.higher

    is_double = error_rates[worse] >= 2 * error_rates[better]
    least_gap = _LEAST_GAP_IF_DOUBLE if is_double else _LEAST_GAP
    if widest.low > 0 and error_rates[worse] - error_rates[better] >= least_gap:
        yield UnequalErrors(
            model=rates.model,
            by=rates.by,
            metric=rates.metric,
            group=rates.groups[worse],
            other_group=rates.groups[better],
            value=float(values[worse]),
            against=float(values[better]),
        )
