"""Numbers that carry their derivatives, so that a count metric's formula also gives its variance."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array, ratio


@dataclass(slots=True)  # None is ever changed. Freezing them would slow each of a run's thousands.
class Dual:
    """Values by class, or (after `sum`) one value, with slopes in each class's TP, FP, FN and TN.

    `slope` is (4, K). A class's value depends on its counts alone, so one column serves it, and a
    sum over classes keeps the same array. For that reason a by-class value must never be combined
    with a summed one. Many tables at once have an axis before the classes'. Where only the values are wanted,
    `slope` is empty and no work is spent on it.
    """

    value: Array
    slope: Array

    def __add__(self, other: "Dual") -> "Dual":
        value = self.value + other.value
        return Dual(value, self.slope + other.slope if self.slope.size else self.slope)

    def __sub__(self, other: "Dual") -> "Dual":
        value = self.value - other.value
        return Dual(value, self.slope - other.slope if self.slope.size else self.slope)

    def __mul__(self, other: "Dual | float") -> "Dual":
        if not isinstance(other, Dual):
            return Dual(self.value * other, self.slope * other)
        value = self.value * other.value
        return Dual(value, self.slope * other.value + other.slope * self.value if self.slope.size else self.slope)

    def __truediv__(self, other: "Dual") -> "Dual":
        divisor = other.value
        if not divisor.all():
            divisor = np.where(divisor == 0, np.nan, divisor)  # Dividing by NaN gives NaN, and no warning.
        value = self.value / divisor
        return Dual(value, (self.slope - other.slope * value) / divisor if self.slope.size else self.slope)

    def sqrt(self) -> "Dual":
        """Take the square root."""
        root = np.sqrt(np.maximum(self.value, 0))
        return Dual(root, ratio(self.slope, np.where(root == 0, np.nan, 2 * root)))

    def sum(self) -> "Dual":
        """Sum over the classes."""
        return Dual(self.value.sum(axis=-1, keepdims=True), self.slope)

    def only(self, keep: Array) -> "Dual":
        """Set the classes outside `keep` to zero."""
        if keep.all():
            return self
        return Dual(np.where(keep, self.value, 0.0), np.where(keep, self.slope, 0.0))

    def ones(self) -> "Dual":
        """Return a constant 1 for each class."""
        return Dual(np.ones_like(self.value), np.zeros_like(self.slope))
