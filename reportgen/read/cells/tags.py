"""Tags such as `B-PER`, and the spans that a sequence of them marks.

Spans are cut as conlleval cuts them, so a stray `I-PER` opens one. Each remembers the schemes in which it is
well-formed, since a column's scheme is known only once all of its rows have been read.
"""

import re
from collections.abc import Collection, Sequence
from enum import IntFlag
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.read.cells.spans import UNTYPED, Spans
from reportgen.read.limits import MOST_CLASSES
from reportgen.read.vocabulary import IGNORE_INDEX

# What stands in the truth for a place that is not judged: padding, a special token, or the rest of a split word.
PADDING_TAGS = frozenset({IGNORE_INDEX, "X", "[CLS]", "[SEP]", "[PAD]", "<pad>", "<PAD>", "<s>", "</s>"})

MOST_TAGS = 4 * MOST_CLASSES

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
# BILOU and BMES are BIOES in other letters.
_PREFIXES = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}
_PREFIX_FIRST = re.compile(r"(?P<prefix>[BIMELSUbimelsu])[-_](?P<type>\S.*)")
_PREFIX_LAST = re.compile(r"(?P<type>.*\S)[-_](?P<prefix>[BIMELSU])")


class Scheme(IntFlag):
    """The ways to write spans as tags."""

    IOB2 = 1  # Every span opens with B.
    IOB1 = 2  # A span opens with I, but for one that follows another of its type.
    BIOES = 4  # A span is one S, or runs from a B to an E.
    IOE = 8  # Every span closes with E, and there is no B.
    # No scheme, but a mark on the spans that have an E or an S.
    USES_CLOSING_TAGS = 16


class Tag(NamedTuple):
    """A tag taken apart. Outside any span, the type is empty."""

    prefix: int
    type: str = ""


def parse_tag(text: str) -> Tag | None:
    """Read `O`, `B-PER`, `B_PER`, `PER-B` or a bare `B`. Return None for any other text."""
    if text in ("O", "o"):
        return Tag(OUTSIDE)
    if text in _PREFIXES:
        return Tag(_PREFIXES[text], UNTYPED)
    found = _PREFIX_FIRST.fullmatch(text) or _PREFIX_LAST.fullmatch(text)
    return Tag(_PREFIXES[found["prefix"].upper()], found["type"]) if found else None


def are_tags(labels: Collection[str]) -> bool:
    """Tell whether these distinct labels are those of a tagging scheme, and no classes that only look like some.

    `B` and `M` stand for benign and malignant, and `B-cell` is a class. So single letters must be just those of a
    scheme, and typed tags need an `O` beside them, or two prefixes for one type.
    """
    texts = set(labels) - PADDING_TAGS
    parsed = [parse_tag(text) for text in texts]
    tags = {tag for tag in parsed if tag is not None}
    if None in parsed or not any(tag.prefix in (BEGIN, INSIDE, SINGLE) for tag in tags):
        return False
    if all(len(text) == 1 for text in texts):
        return texts >= {"B", "I", "O"} or texts >= {"B", "E", "S"}
    types = {tag.type for tag in tags}
    return Tag(OUTSIDE) in tags or len(types) < len(tags)


class TagSequences(NamedTuple):
    """The tags of some sentences, end to end."""

    codes: Array  # (tokens,) into `tags`
    tags: Sequence[Tag]
    lengths: Array  # (sentences,)


def cut_spans(sequences: TagSequences, is_judged: Array | None = None) -> Spans:
    """Find the spans that the tags mark. Tokens that are not judged neither join a span nor end one."""
    names = list(dict.fromkeys(tag.type for tag in sequences.tags if tag.type))
    prefix_of_code = np.array([tag.prefix for tag in sequences.tags], np.uint8)
    type_of_code = np.array([names.index(tag.type) if tag.type else 0 for tag in sequences.tags], np.int32)

    # From here on, only the tokens inside spans are looked at. They are the fewer by far.
    is_marked = (prefix_of_code != OUTSIDE).take(sequences.codes)
    tokens = np.flatnonzero(is_marked if is_judged is None else is_marked & is_judged)
    place_among_judged = tokens if is_judged is None else np.cumsum(is_judged).take(tokens)
    codes = sequences.codes.take(tokens)
    prefix = prefix_of_code.take(codes)
    types = type_of_code.take(codes)
    sentence_ends = np.cumsum(sequences.lengths, dtype=np.int64)
    row = np.searchsorted(sentence_ends, tokens, side="right")

    follows_same_type = np.zeros(len(tokens), bool)
    follows_same_type[1:] = (np.diff(place_among_judged) == 1) & (np.diff(row) == 0) & (np.diff(types) == 0)
    can_follow = (prefix == INSIDE) | (prefix == END)
    can_be_followed = (prefix == BEGIN) | (prefix == INSIDE)
    continues = follows_same_type & can_follow & np.roll(can_be_followed, 1)
    first = np.flatnonzero(~continues)
    last = np.flatnonzero(~np.roll(continues, -1))

    sentence_starts = (sentence_ends - sequences.lengths).take(row[first])
    return Spans(
        rows=len(sequences.lengths),
        names=names,
        row=row[first],
        start=tokens[first] - sentence_starts,
        end=tokens[last] + 1 - sentence_starts,
        codes=types[first],
        schemes=_schemes(prefix[first], prefix[last], follows_same_type[first]),
    )


def _schemes(opening: Array, closing: Array, follows_same_type: Array) -> Array:
    """Mark the schemes in which each span is well-formed, from its first and its last prefix."""
    is_closed = (closing == END) | (closing == SINGLE)
    fits = {
        Scheme.IOB2: (opening == BEGIN) & ~is_closed,
        Scheme.IOB1: ((opening == INSIDE) | ((opening == BEGIN) & follows_same_type)) & ~is_closed,
        Scheme.BIOES: (opening == SINGLE) | ((opening == BEGIN) & (closing == END)),
        Scheme.IOE: ((opening == INSIDE) | (opening == END)) & (closing == END),
        Scheme.USES_CLOSING_TAGS: is_closed,
    }
    bits = np.zeros(len(opening), np.uint8)
    for scheme, is_fit in fits.items():
        bits[is_fit] |= np.uint8(scheme)
    return bits
