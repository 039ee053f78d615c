"""Numbers as a reader sees them. `templates/scripts/numbers.js` does the same on the page.

A half is rounded away from zero, as by hand. Whether a float is a half is decided from its shortest decimal form, so
0.1235 gives 0.124 although its binary value is a little lower. Rounding never makes a value look perfect, or look
like nothing.
"""

from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

DASH = "–"
_MOST_PLACES = 15  # that a float holds
_MOST_INTERVAL_DIGITS = 8
_MOST_P_VALUE_DIGITS = 9
_MOST_DIFFERENCE_DIGITS = 12
_NO_DIFFERENCE = 1e-12
_FLOAT_ERROR = 1e-15  # relative: more than a few roundings of a float add up to
_SMALL_P_VALUE = 0.001
_HALF_AWAY_FROM_ZERO = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)


def _shortest_form(value: float) -> Decimal:
    return Decimal(repr(float(value)))


def _true_minus(text: str) -> str:
    return text.replace("-", "−")


def fixed(value: float, digits: int) -> str:
    """Format a value to so many decimals, like `:.Nf`."""
    in_last_places = abs(value) * 10.0**digits
    may_be_half = abs(in_last_places % 1 - 0.5) <= in_last_places * _FLOAT_ERROR
    if not may_be_half:  # Python's own rounding is right then, and quicker.
        return f"{value:.{digits}f}"
    last_place = Decimal(1).scaleb(-digits)
    return f"{_HALF_AWAY_FROM_ZERO.quantize(_shortest_form(value), last_place):f}"


def rounded(value: float, digits: int) -> float:
    """Round a value to the number that `fixed` shows."""
    return float(fixed(value, digits))


def _rounded_to_significant(value: float, digits: int) -> float:
    context = Context(prec=digits, rounding=ROUND_HALF_UP)
    return float(context.create_decimal(_shortest_form(value)))


def significant(value: float, digits: int) -> str:
    """Format a value to so many significant digits, like `:.Ng`."""
    return f"{_rounded_to_significant(value, digits):.{digits}g}"


def scientific(value: float) -> str:
    """Format a value to two significant digits with an exponent, such as 1.3e-05."""
    return f"{_rounded_to_significant(value, 2):.1e}"


def whole(count: int) -> str:
    """Format a whole number with commas between its thousands."""
    return f"{count:,}"


def exact(value: float) -> str:
    """Format a value without rounding."""
    return _true_minus(repr(float(value)).removesuffix(".0"))


def decimal(value: float | None, digits: int = 3) -> str:
    """Format a metric's value. One that would round to 1 or to 0 without being it reads >0.999 or <0.001."""
    if value is None:
        return DASH
    text = fixed(value + 0.0, digits)  # Adding zero drops the sign of -0.0.
    shown = float(text)
    if shown == 1 and value < 1:
        return ">" + fixed(1 - 10.0**-digits, digits)
    if shown == 0 and value > 0:
        return "<" + fixed(10.0**-digits, digits)
    if shown == 0 and value < 0:
        return difference(value, digits)
    return _true_minus(text)


def interval(low: float | None, high: float | None, digits: int) -> str:
    """Format an interval, with more digits where its ends would look alike."""
    for more_digits in range(digits, _MOST_INTERVAL_DIGITS + 1):
        low_text = decimal(low, more_digits)
        high_text = decimal(high, more_digits)
        if low_text != high_text:
            return f"[{low_text}, {high_text}]"
    return f"[{decimal(low, digits)}, {decimal(high, digits)}]"


def difference(value: float, digits: int = 3) -> str:
    """Format a value with its sign, and with more digits where it would round to nothing."""
    if abs(value) < _NO_DIFFERENCE:
        return fixed(0, digits)
    while digits < _MOST_DIFFERENCE_DIGITS and rounded(value, digits) == 0:
        digits += 1
    sign = "−" if value < 0 else "+"
    return sign + fixed(abs(value), digits)


def amount(value: float | None) -> str:
    """Format a count, which has a fraction if rows are weighted."""
    if value is None:
        return DASH
    if value == int(value):
        return f"{value:,.0f}"
    if value >= 10:
        return f"{rounded(value, 1):,.1f}"
    return significant(value, 3)


def roughly(count: int) -> str:
    """Format a count, rounded up to two significant digits."""
    step = 10 ** max(0, len(str(count)) - 2)
    return whole(count + -count % step)


def percent(share: float, digits: int = 1) -> str:
    """Format a share as a percentage. One that would round to all or to none reads >99.9% or <0.1%."""
    shown = rounded(share, digits + 2)  # Multiplying first would move a half: 100 * 0.285 is 28.499999999999996.
    if shown == 1 and share < 1:
        return f">{fixed(100 - 10.0**-digits, digits)}%"
    if shown == 0 and share > 0:
        return f"<{fixed(10.0**-digits, digits)}%"
    return f"{100 * shown:.{digits}f}%"


def significant_percent(share: float, digits: int = 6) -> str:
    """Format a share that the user chose, such as a prevalence, as a percentage without trailing zeros."""
    return significant(100 * _rounded_to_significant(share, digits), digits) + "%"


def level(confidence: float) -> str:
    """Format a confidence level as a percentage."""
    if confidence > 0.999:
        return significant_percent(confidence, 5)
    return significant_percent(rounded(confidence, 4))


def whole_percent(share: float) -> str:
    """Format a share as a whole percentage, or with a decimal where it would look like all or none."""
    needs_no_decimal = share in (0, 1) or 0.02 < share < 0.98
    return percent(share, 0 if needs_no_decimal else 1)


def p_value(p: float, level: float) -> str:
    """Format a p-value with enough digits to stay on its side of the significance level."""
    if p < _SMALL_P_VALUE:
        return f"<{_SMALL_P_VALUE}" if level > _SMALL_P_VALUE else scientific(p)
    is_significant = p < level
    shown_level = round(level, _MOST_P_VALUE_DIGITS)  # 1 - 0.95 is a little more than 0.05.
    for digits in range(3, _MOST_P_VALUE_DIGITS):
        looks_significant = rounded(p, digits) < shown_level
        if looks_significant == is_significant:
            return fixed(p, digits)
    return fixed(p, _MOST_P_VALUE_DIGITS)


def rounded_down(threshold: float, places: int | None) -> float:
    """Shorten a threshold to so many decimals. Where that is not known to be safe, it stays as it is."""
    if places is None or places > _MOST_PLACES:
        return threshold
    if abs(threshold) >= 10 ** (_MOST_PLACES - places):
        return threshold
    shortened = round(threshold, places)
    if shortened > threshold:
        shortened = round(shortened - 10**-places, places)
    return shortened + 0.0  # Adding zero drops the sign of -0.0.


def threshold(value: float, places: int | None) -> str:
    """Format a threshold so that the number shown flags the same rows. See `Curve.places`."""
    return exact(rounded_down(value, places))
