"""Reads a shown cell as a sentence's text, and says where the units that offsets count lie in it."""

import ast
import json
import re
from collections.abc import Sequence
from itertools import accumulate, compress
from typing import Literal, NamedTuple

# What offsets count: the items of a list, the words between spaces, or characters. A list's characters are those of
# its items with a space between them.
Unit = Literal["items", "words", "characters"]
UNITS: tuple[Unit, ...] = ("items", "words", "characters")

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PRINTED_LIST = re.compile(rf"\s*[\[(]\s*(?:(?:{_QUOTED})[,\s]*)+[\])]\s*")
_WORD = re.compile(r"[^ \t\r\n]+")  # Other spaces, such as the ideographic one, can be tokens.
# Chinese and Japanese, with their punctuation.
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")


class Text(NamedTuple):
    """A sentence as plain text, and where each unit starts and ends in it, in code points."""

    plain: str
    starts: Sequence[int]
    ends: Sequence[int]

    def place(self, start: int, end: int) -> tuple[int, int]:
        """Turn a span's offsets into those of the plain text."""
        return self.starts[start], self.ends[end - 1]

    def has(self, start: int, end: int) -> bool:
        """Tell whether a span lies inside the text."""
        return 0 <= start < end <= len(self.starts)

    def spread(self, tag_places: bytes) -> "Text | None":
        """Give each tag its unit, or return None if they are not as many. Padding need not have units of its own."""
        if len(tag_places) == len(self.starts):
            return self
        judged = list(compress(range(len(tag_places)), tag_places))
        if not judged or len(judged) != len(self.starts):
            return None
        units = [max(0, count - 1) for count in accumulate(tag_places)]
        return Text(self.plain, [self.starts[unit] for unit in units], [self.ends[unit] for unit in units])


def _unquoted(item: str) -> str:
    """Read one string of a list that Python or JSON printed."""
    if "\\" not in item:
        return item[1:-1]
    try:
        return str(json.loads(item))
    except ValueError:
        return str(ast.literal_eval(item))


def _items(cell: object) -> list[str] | None:
    """Return the tokens of a list, or of a printed one. Lists of numbers, such as token ids, have none."""
    if isinstance(cell, list):
        return [item or "" for item in cell] if all(isinstance(item, str | None) for item in cell) else None
    if not (isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell)):
        return None
    try:
        return [_unquoted(item).encode(errors="replace").decode() for item in re.findall(_QUOTED, cell)]
    except (ValueError, SyntaxError):
        return None


def _of_tokens(tokens: list[str]) -> Text:
    """Join tokens with spaces, but for those of a script that has none."""
    gaps = [1] * len(tokens)  # after each token
    if _UNSPACED.search("".join(tokens)):
        is_unspaced = [bool(_UNSPACED.search(token)) for token in tokens]
        # Where each character is a token, so is each digit of a year.
        is_character = [len(token) == 1 for token in tokens]
        for left in range(len(tokens) - 1):
            if any(is_unspaced[left : left + 2]) or all(is_character[left : left + 2]):
                gaps[left] = 0
    spaced = [token + " " * gap for token, gap in zip(tokens, gaps, strict=True)]
    starts = list(accumulate(map(len, spaced), initial=0))[:-1]
    ends = [start + len(token) for start, token in zip(starts, tokens, strict=True)]
    return Text("".join(spaced)[: ends[-1] if ends else 0], starts, ends)


def read_text(cell: object, unit: Unit) -> Text | None:
    """Read a cell as so many units; None if it has no such."""
    items = _items(cell)
    if unit == "items":
        return None if items is None else _of_tokens(items)
    if unit == "words":
        return _of_tokens(_WORD.findall(cell)) if items is None and isinstance(cell, str) else None
    plain = cell if items is None else " ".join(items)
    return Text(plain, range(len(plain)), range(1, len(plain) + 1)) if isinstance(plain, str) else None
