"""From logits and logarithms to probabilities. Scores are (classes, rows)."""

from collections.abc import Callable

import numpy as np

from reportgen.core.arrays import Array


def softmax(logits: Array) -> Array:
    """Turn the logits of rival classes into probabilities."""
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def sigmoid(logits: Array) -> Array:
    """Turn each logit into the probability of yes against no."""
    odds = np.exp(-np.abs(logits))
    return np.asarray(np.where(logits >= 0, 1, odds) / (1 + odds))


def _exp(logarithms: Array) -> Array:
    return np.asarray(np.exp(logarithms.clip(max=300)))  # A stray value must not become infinite.


TO_PROBABILITY: dict[str, Callable[[Array], Array]] = {"softmax": softmax, "sigmoid": sigmoid, "exp": _exp}
