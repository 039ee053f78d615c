"""Numbers for reading. Rounding never makes a value look perfect, or look like nothing."""

DASH = "–"
_MOST_PLACES = 15  # that a float holds


def _true_minus(text: str) -> str:
    return text.replace("-", "−")


def decimal(value: float | None, digits: int = 3) -> str:
    """Format a value to fixed decimals."""
    if value is None:
        return DASH
    text = f"{value + 0.0:.{digits}f}"
    step = 10.0**-digits
    if float(text) == 1 and value < 1:
        return f">{1 - step:.{digits}f}"
    if float(text) == 0 and value > 0:
        return f"<{step:.{digits}f}"
    if float(text) == 0 and value < 0:
        return difference(value, digits)
    return _true_minus(text)


def interval(low: float | None, high: float | None, digits: int) -> str:
    """Format an interval, with more digits where its ends would look alike."""
    digits = next((more for more in range(digits, 9) if decimal(low, more) != decimal(high, more)), digits)
    return f"[{decimal(low, digits)}, {decimal(high, digits)}]"


def difference(value: float, digits: int = 3) -> str:
    """Format a value with its sign, and more digits where it would round to nothing."""
    if abs(value) < 1e-12:
        return f"{0:.{digits}f}"
    while digits < 12 and not round(value, digits):
        digits += 1
    return _true_minus(f"{value:+.{digits}f}")


def amount(value: float | None) -> str:
    """Format a count, which may be weighted."""
    if value is None:
        return DASH
    if value == int(value):
        return f"{value:,.0f}"
    return f"{value:,.1f}" if value >= 10 else f"{value:.3g}"


def roughly(count: int) -> str:
    """Format a count, rounded up to two significant digits."""
    step = 10 ** max(0, len(str(count)) - 2)
    return f"{-(-count // step) * step:,}"


def level(confidence: float) -> str:
    """Format a confidence level as a percentage."""
    return f"{100 * confidence:.5g}%" if confidence > 0.999 else f"{round(100 * confidence, 2):g}%"


def percent(share: float, digits: int = 1) -> str:
    """Format a share as a percentage."""
    text = f"{100 * share:.{digits}f}"
    step = 10.0**-digits
    if float(text) == 100 and share < 1:
        return f">{100 - step:.{digits}f}%"
    return f"<{step:.{digits}f}%" if float(text) == 0 and share > 0 else f"{text}%"


def p_value(p: float, level: float) -> str:
    """Format a p-value with enough digits to stay on its side of the level."""
    if p < 0.001:
        return "<0.001" if level > 0.001 else f"{p:.1e}"
    digits = next((n for n in range(3, 9) if (round(p, n) < round(level, 9)) == (p < level)), 9)
    return f"{p:.{digits}f}"


def exact(value: float) -> str:
    """Format a value without rounding."""
    return _true_minus(repr(float(value)).removesuffix(".0"))


def rounded_down(threshold: float, places: int | None) -> float:
    """Shorten a threshold to so many decimals. Where that is not known to be safe, it stays as it is."""
    if places is None or places > _MOST_PLACES or abs(threshold) >= 10 ** (_MOST_PLACES - places):
        return threshold
    nearest = round(threshold, places)
    return (nearest if nearest <= threshold else round(nearest - 10**-places, places)) + 0.0


def threshold(value: float, places: int | None) -> str:
    """Format a threshold so that the number shown flags the same rows. See `Curve.places`."""
    return exact(rounded_down(value, places))


def of_100(share: float) -> str:
    """Format a share as a number out of 100, with a decimal where it would look like all or none."""
    digits = 0 if share in (0, 1) or 0.02 < share < 0.98 else 1
    return percent(share, digits).removesuffix("%")
