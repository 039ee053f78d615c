"""How a text may write a class: in any case, in emphasis or brackets, and with spaces for underscores."""

import json
import re
from collections.abc import Mapping

import polars as pl

BOUNDARY = r"(?-u:\b)"
# The marks that may stand around a class. A sign or a question mark would change its meaning.
OPENING = r"""(?:[\s*_`"'“‘「『《【(（\[{$]|\#+\s|\\[(\[]|\\(?:text|textbf|mathrm|mathbf)\{)"""
CLOSING = r"""(?:[*_`"'”’」』》】)）\]}$]|\\[)\]]|</\w+>|<\|\w+\|>)"""

_LONGEST_SEARCHED = 12_000  # characters of all spellings. Patterns of many more would be too large to compile.
_GAP = r"[\s_-]+"
_GAP_BETWEEN_WORDS = re.compile(r"(?<=[^\W_])[\s_-]+(?=[^\W\d_])")
_ZERO_FRACTION = r"^(-?\d+)\.0+$"


class ClassNames:
    """The ways to write each class, as a pattern and as a look-up."""

    def __init__(self, spellings: Mapping[str, str]) -> None:
        """`spellings` maps each text that stands for a class to its label."""
        escaped = {json.dumps(text)[1:-1]: label for text, label in spellings.items()}  # as JSON writes Chinese
        self._exact = {**escaped, **spellings}

        # A folded spelling that two classes share, as `a` and `A` do, stands for neither.
        table = pl.DataFrame({"text": list(self._exact), "label": list(self._exact.values())})
        folded = table.select(_folded(pl.col("text")), "label").unique()
        self._folded = dict(folded.filter(pl.col("text").is_unique()).iter_rows())

        self.can_be_searched = sum(map(len, self._exact)) <= _LONGEST_SEARCHED
        longest_first = sorted(self._exact, key=len, reverse=True)  # `yes, but` before `yes`, and `10` before `1`
        self.pattern = f"(?i:{'|'.join(map(_pattern_of, longest_first))})"

    def label(self, written: pl.Expr) -> pl.Expr:
        """Look up the label of what `pattern` has matched."""
        exact = written.replace_strict(self._exact, default=None, return_dtype=pl.String)
        folded = _folded(written).replace_strict(self._folded, default=None, return_dtype=pl.String)
        return pl.coalesce(exact, folded)


def _folded(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all(_GAP, " ").str.replace(_ZERO_FRACTION, "${1}")


def _pattern_of(spelling: str) -> str:
    """Make the pattern of one spelling. Its words may be joined in any way, and a whole number may end in `.0`."""
    pattern = _GAP.join(map(pl.escape_regex, _GAP_BETWEEN_WORDS.split(spelling)))
    is_whole_number = spelling.removeprefix("-").isdecimal()
    return rf"{pattern}(?:\.0+)?" if is_whole_number else pattern
