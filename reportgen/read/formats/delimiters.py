"""The character between the cells of a text file: its name, and how it is guessed."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from reportgen.errors import InputError
from reportgen.read.cells.tags import parse_tag
from reportgen.read.vocabulary import plain, role_of
from reportgen.words.messages import message, quoted

NO_DELIMITER = "\x1f"  # for a single column
SPACES = " "  # stands for any run of white space

_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "spaces", NO_DELIMITER: "none"}
_BY_NAME = {name: delimiter for delimiter, name in _NAMES.items()} | {"\\t": "\t", "space": SPACES}

_CANDIDATES = "\t;,| "  # Where several fit, the earlier one is taken.
_SAMPLE_LINES = 60
_NAMES_LOOKED_AT = 60
_MOST_OF_ONE_LENGTH = 0.75  # the share of sentences that may have as many tags
# Where the sniffer must see no signs. It takes one beside a quote for the delimiter, and knows no lists or decimals.
_INSIDE_CELLS = re.compile(
    r"""
    (?<![^\t;,|\ \n]) (?:"[^"]*")+  # quoted text
    | \[ [^\[\]\n]* \]              # a list
    | ^0,\d{3,}$                    # a score with a decimal comma
    | ["']                          # any other quote
    """,
    re.MULTILINE | re.VERBOSE,
)


def delimiter_name(delimiter: str) -> str:
    """Return the word for a delimiter, or the character itself if it has none."""
    return _NAMES.get(delimiter, delimiter)


def named_delimiter(given: str) -> str:
    """Return the delimiter that a word such as `tab` stands for. A character stands for itself."""
    return _BY_NAME.get(given, given)


def count_roles(line: str, separators: str) -> int:
    """Count the roles that the names in a line suggest, when it is split at any of these characters."""
    names = re.split(f"[{separators}]", line)[:_NAMES_LOOKED_AT]
    return len({role_of(name) for name in names} - {None})


def guess_delimiter(lines: list[str]) -> str:
    """Guess the delimiter of a file from its first lines."""
    if _are_sentences_of_tags(lines):
        return NO_DELIMITER
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_CANDIDATES)
    try:
        return sniffer.sniff(_sample(lines), _CANDIDATES).delimiter
    except csv.Error:
        return NO_DELIMITER


def _are_sentences_of_tags(lines: list[str]) -> bool:
    """Tell whether each line is one sentence's tags, joined by spaces. Columns of tags would be alike in length."""
    sample = [line.strip() for line in lines[:_SAMPLE_LINES] if line.strip()]
    if not sample or any(sign in line for line in sample for sign in "\t;,|"):
        return False
    sentences = [line.split() for line in sample]
    words = {word for sentence in sentences for word in sentence}
    _, of_usual_length = Counter(map(len, sentences)).most_common(1)[0]
    return of_usual_length <= _MOST_OF_ONE_LENGTH * len(sentences) and all(map(parse_tag, words))


def _sample(lines: list[str]) -> str:
    """Choose the text to sniff: the header if its names are familiar, since labels such as `a|b` would mislead."""
    masked = _INSIDE_CELLS.sub(_without_signs, "".join(lines)).split("\n")[:_SAMPLE_LINES]
    rows = [re.sub(" +", " ", line.strip(" ")) for line in masked if line.strip()]
    header = max(rows, key=lambda row: count_roles(row, "\t;,|"), default="")
    if count_roles(header, "\t;,|"):
        return header
    without_titles_and_footer = rows[len(rows) // 3 : -1]
    return "\n".join(without_titles_and_footer or rows)


def _without_signs(text: re.Match[str]) -> str:
    """Reduce a text to its letters and digits, so that a quoted name is still familiar. An empty one becomes 0."""
    return plain(text[0]) or "0"


def refuse_split_labels(name: str, rows: Sequence[Sequence[str]]) -> None:
    """Refuse rows that were split at spaces by a guess, and may as well be one column of labels such as `very high`.

    Real columns hold numbers, or share some of their labels as the truth and the predictions do.
    """
    placed_words = {(column, word) for row in rows for column, word in enumerate(row) if word}
    words = {word for _, word in placed_words}
    columns_share_words = len(words) < len(placed_words)
    if columns_share_words or any(word[-1].isdigit() for word in words):
        return
    longest_row = max(rows, key=len)
    line = " ".join(longest_row)
    raise InputError(message("read.one_cell_or_several", name=name, line=quoted(line)))
