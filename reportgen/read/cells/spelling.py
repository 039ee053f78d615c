"""One spelling for each label: `1.0` is `1`, `TRUE` is `True`, and `--names` has the last word."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from reportgen.read.vocabulary import CELL_ERRORS

_WHOLE = re.compile(r"([+-]?)(0|[1-9]\d*)(?:[.,]0+)?", re.ASCII)
_SAVETXT = re.compile(r"-?\d\.\d{6,}[eE][+-]\d\d", re.ASCII)
_WRAPPED = re.compile(r"(?:tensor|np\.\w+)\('?([^,()']+)'?(?:,.*)?\)")
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９．", "0123456789.")
BOOLEANS = {"False": "0", "True": "1"}
_WEKA = re.compile(r"(\d+):(.+)")


def canonical(text: str) -> str:
    """Return the one spelling of a label, whichever way a tool printed it."""
    text = unicodedata.normalize("NFC", text.strip())  # macOS writes é as two characters.
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1].removesuffix(".")
    if whole := _WHOLE.fullmatch(text):
        return f"-{whole[2]}" if whole[1] == "-" and whole[2] != "0" else whole[2]
    if _SAVETXT.fullmatch(text):
        return repr(float(text) + 0.0).removesuffix(".0")
    return text.capitalize() if text.lower() in ("true", "false") else text


def loose(label: str) -> str:
    """Fold a label's case, and booleans into 0 and 1, to tell whether two columns hold the same classes."""
    return BOOLEANS.get(label, label.casefold())


def as_number(text: str) -> float | None:
    """Read a number with a decimal point or comma. Return None for other text."""
    text = text if text.isascii() else text.translate(_WIDE_DIGITS)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def is_fraction(text: str) -> bool:
    """Tell whether the text is a number that is not whole."""
    number = as_number(text)
    return number is not None and not number.is_integer()


def natural_order(names: Iterable[str]) -> list[str]:
    """Sort names: numbers by value, then text, in which 2 comes before 10."""

    def key(name: str) -> tuple[bool, float, list[tuple[int, str]], str]:
        number = as_number(name)
        runs = re.split(r"([0-9]{1,30})", name.casefold())
        parts = [(int(run), "") if at % 2 else (0, run) for at, run in enumerate(runs)]
        return number is None, number or 0.0, parts, name

    return sorted(names, key=key)


def in_order(names: set[str], order: Iterable[str]) -> list[str]:
    """Sort names as a categorical or a list does, and any others after them."""
    first = [name for name in dict.fromkeys(order) if name in names]
    return first + natural_order(names.difference(first))


def are_numbered(labels: Iterable[str]) -> bool:
    """Tell whether each label comes after its number, as Weka writes them: `2:yes`."""
    found = [_WEKA.fullmatch(label) for label in set(labels) - {"?"}]
    pairs = [(match[1], match[2]) for match in found if match]
    one_to_one = len(found) == len(pairs) == len(dict(pairs)) == len({name for _, name in pairs})
    return bool(pairs) and one_to_one and not any(re.fullmatch(r"\d\d", name) for _, name in pairs)


@dataclass(frozen=True)
class Spelling:
    """How cells become labels: renames, the words for a missing cell, and whether to drop Weka's numbers."""

    renames: Mapping[str, str] = field(default_factory=dict)
    missing: frozenset[str] = frozenset()
    numbered: bool = False

    def label(self, cell: str | None) -> str | None:
        """Return a cell's label, or None if it is missing."""
        text = canonical(cell or "")
        if self.numbered and (found := _WEKA.fullmatch(text)):
            text = canonical(found[2])
        text = self.renames.get(text, text)
        return None if not text or text in self.missing or text in CELL_ERRORS else text

    def name(self, text: str) -> str:
        """Return the label of a class that a header or an option names."""
        return self.label(text) or text
