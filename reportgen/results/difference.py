"""A saved difference between two models, read in either direction."""

from typing import NamedTuple

from reportgen.results.records import Challenge, Comparison, SetDifference, Test


class Difference(NamedTuple):
    """One model's value less another's, with its interval and the test that gave it."""

    test: Test
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, record: Comparison | SetDifference | Challenge, *, reverse: bool = False) -> "Difference":
        """Read the difference off a record. `reverse` gives its second model less its first."""
        if reverse:
            return cls(test=record.test, value=-record.difference, low=-record.high, high=-record.low)
        return cls(test=record.test, value=record.difference, low=record.low, high=record.high)
