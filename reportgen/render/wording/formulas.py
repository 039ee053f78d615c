"""Formulas with numbers in them, which the templates typeset without any library."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reportgen.words import numbers

_MOST_TERMS = 12
_DIGITS = 4
_FLOAT_ERROR = 1e-13  # relative


class Fraction(NamedTuple):
    """One expression over another."""

    top: "Expression"
    bottom: "Expression"

    @property
    def parts(self) -> list[tuple["Expression", bool]]:
        """Give the top and the bottom, and whether each needs brackets when the fraction is written in one line."""
        return [(part, not _is_one_factor(part)) for part in (self.top, self.bottom)]


class Omitted(NamedTuple):
    """The terms of a long sum that are written as dots."""

    terms: "Expression"


# A text is made of numbers, symbols, + and ×, with spaces between them. A list is read from left to right.
Expression = str | Fraction | Omitted | list["Expression"]


def _tokens(expression: Expression) -> Iterator[str | Fraction]:
    """Yield an expression's numbers, symbols, signs and fractions, with those that dots stand for."""
    if isinstance(expression, str):
        yield from expression.split()
    elif isinstance(expression, Fraction):
        yield expression
    elif isinstance(expression, Omitted):
        yield from _tokens(expression.terms)
    else:
        for part in expression:
            yield from _tokens(part)


def _is_one_factor(expression: Expression) -> bool:
    first, *others = _tokens(expression)
    return isinstance(first, str) and not others


def _has_symbols(expression: Expression) -> bool:
    return any(
        _has_symbols([token.top, token.bottom]) if isinstance(token, Fraction) else token[0].isalpha()
        for token in _tokens(expression)
    )


def as_written(expression: Expression) -> float:
    """Calculate an expression from its numbers as they are shown, as a reader would. Division by 0 gives NaN."""
    products = [1.0]
    for token in _tokens(expression):
        if isinstance(token, Fraction):
            products[-1] *= as_written(token.top) / (as_written(token.bottom) or math.nan)
        elif token == "+":
            products.append(1.0)
        elif token != "×":
            products[-1] *= float(token.replace(",", ""))
    return math.fsum(products)


def relation(left: float, right: float) -> str:
    """Return "=" for two values that differ by no more than floats do, and otherwise "≈"."""
    return "=" if math.isclose(left, right, rel_tol=_FLOAT_ERROR) else "≈"


class Step(NamedTuple):
    """A symbol, the expressions that it equals, and its value in the report.

    "=" stands only between sides that are equal as they are written. Where rounding parts them, "≈" does.
    """

    symbol: str
    expressions: list[Expression]
    value: float | None
    remark: str = ""

    def _signs(self) -> list[str]:
        """Give the sign before each expression, and last that before the result."""
        if self.value is None:
            return ["="] * (len(self.expressions) + 1)
        sides = [*self.expressions, decimal(self.value)]
        values = [self.value if _has_symbols(side) else as_written(side) for side in sides]
        return list(map(relation, [self.value, *values], values))

    @property
    def sides(self) -> list[tuple[str, Expression]]:
        """Give each expression after its sign."""
        return list(zip(self._signs(), self.expressions, strict=False))

    @property
    def result(self) -> str:
        """Give the value after its sign; nothing if there is no value."""
        return "" if self.value is None else f"{self._signs()[-1]} {decimal(self.value)}"


def decimal(value: float) -> str:
    """Format a rate with one digit more than the report's tables have."""
    as_by_hand = round(value, 14)  # A sum of floats can fall just short of a half.
    return numbers.fixed(as_by_hand, _DIGITS).rstrip("0").rstrip(".")


def count(value: float) -> str:
    """Format a count. A weighted one keeps enough digits to be calculated with."""
    return numbers.amount(value) if value == int(value) else numbers.significant(value, 6)


def total(terms: Iterable[Expression], most: int | None = _MOST_TERMS) -> Expression:
    """Join terms by plus signs. Of more than `most`, the middle ones are dots."""
    terms = list(terms)
    if most is not None and len(terms) > most:
        terms = [*terms[: most - 2], Omitted(total(terms[most - 2 : -1], None)), terms[-1]]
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
