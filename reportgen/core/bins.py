"""Order-preserving score bins for data that does not fit in memory.

Equal-width bins would lump together the scores that crowd near 0 or 1, where rare positives are told
apart. These bins drop low mantissa bits instead, so they shrink towards 0; between 0.5 and 1 they do
so on 1 - score, and shrink towards 1 too.
"""

import numpy as np

from reportgen.core.arrays import Array

COARSEST = 52  # no mantissa left: one bin for each power of two


def _floor(values: Array, level: int) -> Array:
    """Round floats down by clearing their lowest `level` bits. A negative one is first moved away from 0."""
    low_bits = (1 << level) - 1
    bits = values.view(np.int64)
    return np.asarray((bits + ((bits >> 63) & low_bits)) & ~low_bits).view(np.float64)


def snap_ascending(scores: Array, level: int) -> Array:
    """Do what `snap` does, several times faster, for scores that are in order."""
    if level == 0:
        return scores
    scores = np.ascontiguousarray(scores, dtype=np.float64)
    # Most scores need only lose their low bits. The two stretches that need more are then done again.
    low_bits = (1 << level) - 1
    edges: Array = (scores.view(np.int64) & ~low_bits).view(np.float64)
    negative = slice(np.searchsorted(scores, 0.0))
    edges[negative] = _floor(scores[negative], level)
    upper = slice(np.searchsorted(scores, 0.5, side="right"), np.searchsorted(scores, 1.0))
    edges[upper] = 1 + _floor(scores[upper] - 1, level)
    return edges


def snap(scores: Array, level: int) -> Array:
    """Return the lower edge of each score's bin, so that `score >= edge` counts stay exact."""
    if level == 0:
        return scores
    scores = np.ascontiguousarray(scores, dtype=np.float64)
    edges = _floor(scores, level)
    upper = np.flatnonzero((scores > 0.5) & (scores < 1))
    edges[upper] = 1 + _floor(scores[upper] - 1, level)
    return edges
