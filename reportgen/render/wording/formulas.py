"""Formulas with numbers in them, which the templates typeset without any library."""

from collections.abc import Iterable
from typing import NamedTuple

from reportgen.words import numbers

_MOST_TERMS = 12
_DIGITS = 4


class Fraction(NamedTuple):
    """One expression over another."""

    top: "Expression"
    bottom: "Expression"


Expression = str | Fraction | list["Expression"]


class Step(NamedTuple):
    """A symbol, the expressions that it equals, and its value in the report."""

    symbol: str
    expressions: list[Expression]
    value: float | None
    remark: str = ""

    @property
    def result(self) -> str:
        """Give the value, after "=" if it is shown exactly, and after "≈" if it is rounded."""
        if self.value is None:
            return ""
        is_exact = abs(numbers.rounded(self.value, _DIGITS) - self.value) < 1e-12
        sign = "=" if is_exact else "≈"
        return f"{sign} {decimal(self.value)}"


def decimal(value: float) -> str:
    """Format a rate with a digit to spare, so that a sum of rounded ones still comes out."""
    as_by_hand = round(value, 14)  # A sum of floats can fall just short of a half.
    return numbers.fixed(as_by_hand, _DIGITS).rstrip("0").rstrip(".")


def count(value: float) -> str:
    """Format a count. A weighted one keeps enough digits to be calculated with."""
    return numbers.amount(value) if value == int(value) else numbers.significant(value, 6)


def total(terms: Iterable[Expression], most: int | None = _MOST_TERMS) -> Expression:
    """Join terms by plus signs. Of more than `most`, the middle ones are dots."""
    terms = list(terms)
    if most is not None and len(terms) > most:
        terms = [*terms[: most - 2], "⋯", terms[-1]]
    parts: list[Expression] = []
    for term in terms:
        if parts:
            parts.append(" + ")
        parts.append(term)
    return parts


def mean(values: Iterable[float]) -> Expression:
    """Write out a mean of rates."""
    values = list(values)
    return Fraction(total(map(decimal, values)), str(len(values)))


def share(part: float, *others: float) -> Fraction:
    """Write out a / (a + b + ...)."""
    terms = [count(value) for value in (part, *others)]
    return Fraction(count(part), total(terms))
