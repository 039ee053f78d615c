"""Recall, or the false positive rate, that differs between two slices."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.checks.slices import p_of_few_examples
from reportgen.analysis.failures.gaps import SliceRates, slice_rates
from reportgen.analysis.measure.measures import Key
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import UnequalErrors

# With millions of rows, gaps too small to matter are significant.
_LEAST_GAP = 0.05
_LEAST_GAP_IF_DOUBLE = 0.005  # where one slice has twice the other's rate of errors


class _Pair(NamedTuple):
    """The places of two slices."""

    worse: int
    better: int


def between_slices(evidence: Evidence) -> Iterator[Finding]:
    """Report gaps in recall or FPR that matter, and are more than chance allowing for all that were looked at."""
    tested = [rates for rates in slice_rates(evidence.analysis) if rates.metric != "alert_rate"]
    for rates in tested:
        yield from _unequal(rates, evidence.alpha / len(tested))


def _unequal(rates: SliceRates, alpha: float) -> Iterator[Finding]:
    """Report the two slices that are most clearly apart, if their gap is significant and matters."""
    alpha_of_pair = alpha / rates.pairs
    pair = _clearest_pair(rates, alpha_of_pair)
    if pair is None:
        return
    rates = _without_chance_cases(rates, pair.better, alpha_of_pair)
    pair = _clearest_pair(rates, alpha_of_pair)
    if pair is None:
        return

    values = rates.values
    error_rates = values if rates.metric == "fpr" else 1 - values
    is_double = error_rates[pair.worse] >= 2 * error_rates[pair.better]
    least_gap = _LEAST_GAP_IF_DOUBLE if is_double else _LEAST_GAP
    if error_rates[pair.worse] - error_rates[pair.better] >= least_gap:
        yield UnequalErrors(
            model=rates.model,
            by=rates.by,
            metric=rates.metric,
            group=rates.groups[pair.worse],
            other_group=rates.groups[pair.better],
            value=float(values[pair.worse]),
            against=float(values[pair.better]),
        )


def _clearest_pair(rates: SliceRates, alpha_of_pair: float) -> _Pair | None:
    """Find the two slices that are most clearly apart; None if no gap is significant."""
    if not rates.pairs:
        return None
    widest = rates.widest_gap(alpha_of_pair * rates.pairs)
    if widest.low <= 0:
        return None
    if rates.metric == "fpr":
        return _Pair(worse=widest.higher, better=widest.lower)
    return _Pair(worse=widest.lower, better=widest.higher)


def _without_chance_cases(rates: SliceRates, better: int, alpha_of_pair: float) -> SliceRates:
    """Leave out the small slices that an exact test cannot tell from the better one.

    Far in its tail, Wilson's interval would take one miss of one positive for a low recall.
    """
    key = Key(rates.metric)
    expected = rates.parts[better].value(key)
    kept = [
        place
        for place, part in enumerate(rates.parts)
        if place == better or p_of_few_examples(key, part, expected=expected) < alpha_of_pair
    ]
    return replace(rates, groups=[rates.groups[place] for place in kept], parts=[rates.parts[place] for place in kept])
