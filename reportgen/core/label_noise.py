"""Which labels are probably wrong, judging by out-of-sample probabilities.

The model's probabilities are recalibrated, and a label is taken to be the true class except for some errors. Both are
fitted together by EM. On clean labels the share of errors comes out near 0, so few rows are flagged.
"""

from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, dot
from reportgen.core.probabilities import softmax

SUSPECT_ABOVE = 1 / 3  # A cut near half of the F1 that can be reached gives the best F1.
_FLOOR = 1e-12  # A forest's 0 means "no tree voted for it", and not "impossible".
_STEPS = 40
_MOST_ERRORS = 0.4
_PRIOR_ROWS = 5.0  # that hold each class's offset near 0
_PRIOR_ERRORS = 4.0  # that hold each class's errors near an even spread
_MOST_TOLD_APART = 100  # With more classes, all errors are equally likely.


class LabelNoise(NamedTuple):
    """The true class has the probabilities softmax(sharpness·log p + offsets), and gets a label by `labelling`."""

    sharpness: float
    offsets: Array  # (K, 1)
    error_rate: float  # the share of labels that are wrong
    labelling: Array | None = None  # (true class, label); None if the errors are spread evenly

    def beliefs(self, logs: Array) -> Array:
        """Recalibrate (K, n) log probabilities."""
        return softmax(self.sharpness * logs + self.offsets)

    def given_labels(self, beliefs: Array, labels: Array) -> Array:
        """Return the chance of each true class, once the labels are seen."""
        if self.labelling is None:
            is_label = labels == np.arange(len(beliefs))[:, None]
            joint = beliefs * np.where(is_label, 1 - self.error_rate, self.error_rate / (len(beliefs) - 1))
        else:
            joint = beliefs * self.labelling[:, labels]
        return np.asarray(joint / np.maximum(joint.sum(axis=0), 1e-300))

    def chance_wrong(self, probabilities: Array, labels: Array) -> Array:
        """Return the chance that each label is wrong. `probabilities` is (K, n)."""
        truths = self.given_labels(self.beliefs(_logs(probabilities)), labels)
        return np.asarray(1 - truths[labels, np.arange(len(labels))])


def _logs(probabilities: Array) -> Array:
    """Take logarithms, and shrink the far tail, where models' probabilities mean little."""
    return -5 * np.arcsinh(np.log(np.maximum(probabilities, _FLOOR), dtype=np.float64) / -5)


def _labelling(truths: Array, labels: Array, error_rate: float) -> Array | None:
    """Estimate how often each true class gets each label, from each row's (K, n) chances of its true class."""
    size = len(truths)
    if size > _MOST_TOLD_APART:
        return None
    even = np.where(np.eye(size, dtype=bool), 1 - error_rate, error_rate / (size - 1))
    seen = np.array([np.bincount(labels, of_class, size) for of_class in truths])
    counts = seen + even * _PRIOR_ERRORS / error_rate
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _next_sharpness(sharpness: float, beliefs: Array, truths: Array, logs: Array) -> float:
    """Take a step of Newton's method, damped, and of at most half the sharpness."""
    expected_logs = np.einsum("kn,kn->n", beliefs, logs)
    slope = np.einsum("kn,kn->", truths, logs) - expected_logs.sum()
    curvature = np.einsum("kn,kn,kn->", beliefs, logs, logs) - dot(expected_logs, expected_logs)
    return sharpness + float(np.clip(slope / (curvature + 1.0), -0.5 * sharpness, 0.5 * sharpness))


def _next_offsets(offsets: Array, beliefs: Array, truths: Array) -> Array:
    """Take a step of iterative scaling, towards beliefs that add up to each class's expected rows."""
    seen = truths.sum(axis=1, keepdims=True) + _PRIOR_ROWS * np.exp(-offsets)
    believed = beliefs.sum(axis=1, keepdims=True) + _PRIOR_ROWS
    return np.asarray(offsets + np.log(seen / believed))


def _improved(noise: LabelNoise, logs: Array, labels: Array) -> LabelNoise:
    """Take one step of EM."""
    beliefs = noise.beliefs(logs)
    truths = noise.given_labels(beliefs, labels)
    labelled_right = truths[labels, np.arange(len(labels))].mean()
    error_rate = float(np.clip(1 - labelled_right, 1e-9, _MOST_ERRORS))
    return LabelNoise(
        sharpness=_next_sharpness(noise.sharpness, beliefs, truths, logs),
        offsets=_next_offsets(noise.offsets, beliefs, truths),
        error_rate=error_rate,
        labelling=_labelling(truths, labels, error_rate),
    )


def fit_label_noise(probabilities: Array, labels: Array) -> LabelNoise:
    """Fit the model to (K, n) probabilities and the labels' places among them."""
    logs = _logs(probabilities)
    noise = LabelNoise(sharpness=1.0, offsets=np.zeros((len(probabilities), 1)), error_rate=0.02)
    for _ in range(_STEPS):
        noise = _improved(noise, logs, labels)
    return noise
