"""Corrections for making many tests. Plain Python, so that saved reports can be compared without numpy."""

from collections.abc import Sequence


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values by Holm's step-down method, and return them in the order given."""
    count = len(p_values)
    smallest_first = sorted(range(count), key=lambda at: p_values[at])
    adjusted = [1.0] * count
    highest = 0.0
    for rank, at in enumerate(smallest_first):
        highest = max(highest, (count - rank) * p_values[at])
        adjusted[at] = min(1.0, highest)
    return adjusted
