"""Which labels are probably wrong, judging by out-of-sample probabilities.

The model's probabilities are recalibrated, and a label is taken to be the true class except for some slips. Both are
fitted together by EM. On clean labels the share of slips comes out near 0, so few rows are flagged.
"""

from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, dot

WORTH_CHECKING = 1 / 3  # A cut near half of the F1 that can be reached gives the best F1.
_FLOOR = 1e-12  # A forest's 0 means "no tree voted for it", and not "impossible".
_STEPS = 40
_MOST_SLIPS = 0.4
_PRIOR_ROWS = 5.0  # that hold each class's offset near 0
_PRIOR_SLIPS = 4.0  # that hold each class's slips near an even spread
_MOST_TOLD_APART = 100  # With more classes, all slips are equally likely.


class LabelNoise(NamedTuple):
    """The true class has the probabilities softmax(sharpness·log p + offsets), and gets a label by `labelling`."""

    sharpness: float
    offsets: Array  # (K, 1)
    slips: float  # the share of labels that are wrong
    labelling: Array | None = None  # (true class, label); None if the slips are spread evenly

    def beliefs(self, logs: Array) -> Array:
        """Recalibrate (K, n) log probabilities."""
        logits = self.sharpness * logs + self.offsets
        beliefs = np.exp(logits - logits.max(axis=0))
        return np.asarray(beliefs / beliefs.sum(axis=0))

    def given_labels(self, beliefs: Array, labels: Array) -> Array:
        """Return the chance of each true class, once the labels are seen."""
        if self.labelling is None:
            is_label = labels == np.arange(len(beliefs))[:, None]
            joint = beliefs * np.where(is_label, 1 - self.slips, self.slips / (len(beliefs) - 1))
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


def _labelling(truths: Array, labels: Array, slips: float) -> Array | None:
    if (size := len(truths)) > _MOST_TOLD_APART:
        return None
    even = np.where(np.eye(size, dtype=bool), 1 - slips, slips / (size - 1))
    counts = np.array([np.bincount(labels, of_class, size) for of_class in truths]) + even * _PRIOR_SLIPS / slips
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _improved(noise: LabelNoise, logs: Array, labels: Array) -> LabelNoise:
    """Take a step of EM: Newton's for the sharpness, and iterative scaling for the offsets."""
    beliefs = noise.beliefs(logs)
    truths, mean = noise.given_labels(beliefs, labels), np.einsum("kn,kn->n", beliefs, logs)
    slope = np.einsum("kn,kn->", truths, logs) - mean.sum()
    curvature = np.einsum("kn,kn,kn->", beliefs, logs, logs) - dot(mean, mean)
    step = float(np.clip(slope / (curvature + 1.0), -0.5 * noise.sharpness, 0.5 * noise.sharpness))
    seen = truths.sum(axis=1, keepdims=True) + _PRIOR_ROWS * np.exp(-noise.offsets)
    offsets = noise.offsets + np.log(seen / (beliefs.sum(axis=1, keepdims=True) + _PRIOR_ROWS))
    slips = float(np.clip(1 - truths[labels, np.arange(len(labels))].mean(), 1e-9, _MOST_SLIPS))
    return LabelNoise(noise.sharpness + step, offsets, slips, _labelling(truths, labels, slips))


def fit_label_noise(probabilities: Array, labels: Array) -> LabelNoise:
    """Fit the model to (K, n) probabilities and the labels' places among them."""
    noise, logs = LabelNoise(1.0, np.zeros((len(probabilities), 1)), 0.02), _logs(probabilities)
    for _ in range(_STEPS):
        noise = _improved(noise, logs, labels)
    return noise
