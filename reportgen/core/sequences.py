"""Whether a sequence of labels is distinctive enough to identify its examples."""

import numpy as np

from reportgen.core.arrays import Array, run_starts

_LEAST_SURPRISES = 6  # A sequence with this many recurs by chance less than once in a thousand times.


def is_irregular(truths: Array) -> bool:
    """Tell whether a sequence is neither sorted nor periodic: its runs follow each other in many different ways."""
    starts = run_starts(truths)
    runs = list(zip(truths[starts].tolist(), np.diff(starts, append=len(truths)).tolist(), strict=True))
    return len(set(zip(runs, runs[1:], runs[2:], strict=False))) - len(np.unique(truths)) >= _LEAST_SURPRISES
