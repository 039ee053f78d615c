"""Numbers for reading. Rounding never makes a value look perfect, or look like nothing."""

import math
from decimal import ROUND_FLOOR, Decimal

DASH = "–"


def _signed(text: str) -> str:
    return text.replace("-", "−")


def decimal(value: float | None, digits: int = 3) -> str:
    if value is None:
        return DASH
    text, step = f"{value + 0.0:.{digits}f}", 10.0**-digits
    if float(text) == 1 and value < 1:
        return f">{1 - step:.{digits}f}"
    if float(text) == 0 and value > 0:
        return f"<{step:.{digits}f}"
    return _signed(text)


def interval(low: float | None, high: float | None, digits: int) -> str:
    """With more digits where the ends would look alike."""
    digits = next((more for more in range(digits, 9) if decimal(low, more) != decimal(high, more)), digits)
    return f"[{decimal(low, digits)}, {decimal(high, digits)}]"


def difference(value: float, digits: int = 3) -> str:
    """With its sign, and with more digits where it would round to nothing."""
    if abs(value) < 1e-12:
        return f"{0:.{digits}f}"
    while digits < 12 and not round(value, digits):
        digits += 1
    return _signed(f"{value:+.{digits}f}")


def amount(value: float | None) -> str:
    if value is None:
        return DASH
    return f"{value:,.0f}" if value == int(value) else f"{value:,.1f}" if value >= 10 else f"{value:.3g}"


def percent(share: float, digits: int = 1) -> str:
    text, step = f"{100 * share:.{digits}f}", 10.0**-digits
    if float(text) == 100 and share < 1:
        return f">{100 - step:.{digits}f}%"
    return f"<{step:.{digits}f}%" if float(text) == 0 and share > 0 else f"{text}%"


def p_value(p: float, level: float) -> str:
    """With enough digits to stay on its side of the level."""
    digits = 3
    while digits < 9 and (round(p, digits) < round(level, 9)) != (p < level):
        digits += 1
    return "<0.001" if p < 0.001 and level > 0.001 else f"{p:.{digits}f}" if p >= 0.001 else f"{p:.1e}"


def exact(value: float) -> str:
    return _signed(repr(float(value)).removesuffix(".0"))


def threshold(value: float) -> str:
    """Rounded down, so that the row which set the threshold is still flagged by the number shown."""
    nearest_end = min(abs(value), 1 - value) if 0 < value < 1 else abs(value)
    places = 4 if nearest_end >= 0.01 or nearest_end == 0 else 2 - math.floor(math.log10(nearest_end))
    if abs(value) >= 1e15:
        return exact(value)
    floored = Decimal(repr(float(value))).quantize(Decimal(1).scaleb(-places), ROUND_FLOOR)
    return _signed(f"{floored:f}" if abs(value) >= 1e-4 or value == 0 else f"{floored:e}")
