"""One spelling for each label: `1.0` is `1`, `TRUE` is `True`, and `--names` has the last word."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from reportgen.read.vocabulary import CELL_ERRORS

BOOLEANS = {"False": "0", "True": "1"}

_WHOLE_NUMBER = re.compile(r"([+-]?)(0|[1-9]\d*)(?:[.,]0+)?", re.ASCII)  # 7, +7 or 7.0, but not 07
_SCIENTIFIC_NUMBER = re.compile(r"-?\d(?:\.\d+)?[eE][+-]\d\d", re.ASCII)  # as numpy.savetxt and spreadsheets write
_WRAPPED_SCALAR = re.compile(r"(?:tensor|np\.\w+)\('?([^,()']+)'?(?:,.*)?\)")  # tensor(1) or np.str_('cat')
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９．", "0123456789.")
_WEKA_LABEL = re.compile(r"(?P<number>\d+):(?P<name>.+)")
_DIGITS = re.compile(r"([0-9]{1,30})")


def without_surrogates(text: str) -> str:
    """Replace lone surrogates by question marks. JSON can hold them, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def canonical(text: str) -> str:
    """Return the one spelling of a label, whichever way a tool printed it."""
    text = unicodedata.normalize("NFC", text.strip())  # macOS writes é as two characters.
    if wrapped := _WRAPPED_SCALAR.fullmatch(text):
        text = wrapped[1].removesuffix(".")
    if whole := _WHOLE_NUMBER.fullmatch(text):
        sign, digits = whole.groups()
        return f"-{digits}" if sign == "-" and digits != "0" else digits
    if _SCIENTIFIC_NUMBER.fullmatch(text):
        number = float(text) + 0.0  # Adding 0 turns -0 into 0.
        return repr(number).removesuffix(".0")
    if text.lower() in ("true", "false"):
        return text.capitalize()
    return text


def loose(label: str) -> str:
    """Fold a label's case, and booleans into 0 and 1, to tell whether two columns hold the same classes."""
    return BOOLEANS.get(label, label.casefold())


def as_number(text: str) -> float | None:
    """Read a number with a decimal point or comma. Return None for other text."""
    if not text.isascii():
        text = text.translate(_WIDE_DIGITS)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def is_fraction(text: str) -> bool:
    """Tell whether the text is a number that is not whole."""
    number = as_number(text)
    return number is not None and not number.is_integer()


def natural_order(names: Iterable[str]) -> list[str]:
    """Sort names: numbers by value, then text, in which 2 comes before 10."""
    return sorted(names, key=_natural_key)


def _natural_key(name: str) -> tuple[bool, float, list[tuple[int, str]], str]:
    """Return what a name sorts by: whether it is text, its value, its runs of letters and digits, and itself."""
    number = as_number(name)
    runs = _DIGITS.split(name.casefold())  # Those at odd positions are the digits.
    run_keys = [(int(run), "") if position % 2 else (0, run) for position, run in enumerate(runs)]
    return number is None, number or 0.0, run_keys, name


def in_order(names: set[str], order: Iterable[str]) -> list[str]:
    """Sort names as a categorical or a list does, and any others after them."""
    first = [name for name in dict.fromkeys(order) if name in names]
    return first + natural_order(names.difference(first))


def are_numbered(labels: Iterable[str]) -> bool:
    """Tell whether each label comes after its number, as Weka writes them: `2:yes`."""
    numbers = []
    names = []
    for label in set(labels) - {"?"}:
        match = _WEKA_LABEL.fullmatch(label)
        if match is None:
            return False
        numbers.append(match["number"])
        names.append(match["name"])
    is_one_to_one = len(set(numbers)) == len(set(names)) == len(names)
    could_be_times = any(re.fullmatch(r"\d\d", name) for name in names)  # such as 9:30
    return bool(names) and is_one_to_one and not could_be_times


def _without_weka_number(label: str) -> str:
    match = _WEKA_LABEL.fullmatch(label)
    return canonical(match["name"]) if match else label


@dataclass(frozen=True)
class Spelling:
    """How cells become labels: renames, the words for a missing cell, and whether to drop Weka's numbers."""

    renames: Mapping[str, str] = field(default_factory=dict)
    missing: frozenset[str] = frozenset()
    numbered: bool = False

    def label(self, cell: str | None) -> str | None:
        """Return a cell's label, or None if it is missing."""
        text = canonical(cell or "")
        if self.numbered:
            text = _without_weka_number(text)
        text = self.renames.get(text, text)
        is_missing = not text or text in self.missing or text in CELL_ERRORS
        return None if is_missing else text

    def name(self, text: str) -> str:
        """Return the label of a class that a header or an option names."""
        return self.label(text) or text
