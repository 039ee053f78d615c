"""Numbers for reading. Rounding never makes a value look perfect, or look like nothing."""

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


def threshold(value: float) -> str:
    digits = 4
    while digits < 17 and value < 1 and float(f"{value:.{digits}g}") == 1:
        digits += 1
    return _signed(f"{value:.{digits}g}" if abs(value) < 1000 else f"{value:.8g}")
