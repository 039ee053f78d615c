"""The evidence that a column has one token's tag in each cell, where it could as well have one example's class."""

from collections.abc import Collection

from reportgen.read.cells.spans import UNTYPED
from reportgen.read.cells.tags import BEGIN, INSIDE, OUTSIDE, PADDING_TAGS, Tag, are_tags, parse_tag
from reportgen.read.vocabulary import DOCUMENT_START


def could_be_tag(cell: str) -> bool:
    """Tell whether a cell could stand in a column of tags. A type may hold spaces, but no further tag."""
    if any(map(parse_tag, cell.replace(",", " ").split()[1:])):
        return False
    return cell in PADDING_TAGS or parse_tag(cell) is not None


def is_tag_sequence(cell: str) -> bool:
    """Tell whether a cell is the tags of several tokens, joined by spaces."""
    words = cell.split()
    return len(words) > 1 and all(map(parse_tag, words))


def are_token_tags(labels: Collection[str]) -> bool:
    """Tell whether the distinct labels of a column are the tags of tokens, and no classes such as S-size and L-size.

    A stray label is passed over, to be refused with its line, only where B and I of one type leave no doubt.
    """
    tags = {tag for tag in map(parse_tag, labels) if tag}
    if any(tag.prefix == BEGIN and tag.type != UNTYPED and Tag(INSIDE, tag.type) in tags for tag in tags):
        return True
    return are_tags(set(labels) - {DOCUMENT_START}) and any(tag.prefix in (OUTSIDE, BEGIN) for tag in tags)
