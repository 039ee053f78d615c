"""Delimited text or JSON in a Markdown code fence, as a chat or a README holds it."""

import re
from contextlib import ExitStack
from pathlib import Path

from reportgen.errors import InputError
from reportgen.read.formats.delimiters import count_roles
from reportgen.read.formats.raw_files import first_bytes, scratch_file
from reportgen.read.formats.text_rows import decoded_lines
from reportgen.words.messages import message

_FENCE = re.compile(r" {0,3}(?:`{3,}|~{3,})\s*(\w*)\s*")  # Its group is the language.
_STARTS_WITH_FENCE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:```|~~~)\w*\s*\[?\s*\{")  # and an object in it
_START_BYTES = 256
_TABLE_LANGUAGES = ("csv", "tsv")
_PLAIN_LANGUAGES = ("", "text", "txt", "plaintext")


def fenced_table(path: Path, name: str, first_lines: list[str], cleanup: ExitStack) -> Path | None:
    """Copy the one table that a file has in a fence, at the same line numbers. Return None if it has none."""
    if not _opens_fence(first_lines):
        return None
    lines = decoded_lines(path.read_bytes())
    blocks = _blocks(lines)
    tables = [block for block, language in blocks.items() if _is_table(lines[block.start], language)]
    tables = tables or [block for block, language in blocks.items() if language in _PLAIN_LANGUAGES]
    if not tables:
        return None
    if len(tables) > 1:
        raise InputError(message("read.second_table", name=name, line=tables[1].start + 1))
    return _copy(lines, tables[0], cleanup)


def fenced_json(path: Path, cleanup: ExitStack) -> Path | None:
    """Copy the JSON of a file that is one fence and nothing else, at the same line numbers. Else return None."""
    if not _STARTS_WITH_FENCE.match(first_bytes(path, _START_BYTES)):
        return None
    lines = decoded_lines(path.read_bytes())
    filled = [index for index, line in enumerate(lines) if line.strip()]
    inside = range(filled[0] + 1, filled[-1])
    is_closed = bool(inside) and bool(_FENCE.fullmatch(lines[inside.stop]))
    return _copy(lines, inside, cleanup) if is_closed else None


def _copy(lines: list[str], block: range, cleanup: ExitStack) -> Path:
    """Write a block to a temporary file, under as many blank lines as were above it."""
    copy = scratch_file(cleanup)
    copy.write_bytes(("\n" * block.start + "".join(lines[block.start : block.stop])).encode())
    return copy


def _opens_fence(lines: list[str]) -> bool:
    """Tell whether some line opens a fence. One inside a quoted cell, such as a model's answer, does not."""
    quotes = 0
    for line in lines:
        if quotes % 2 == 0 and _FENCE.fullmatch(line):
            return True
        quotes += line.count('"')
    return False


def _blocks(lines: list[str]) -> dict[range, str]:
    """Find the lines inside each fence that is closed and not empty, with the language that it names."""
    blocks = {}
    start = None
    language = ""
    quotes = 0
    for index, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        if fence and start is None:
            start = index + 1
            language = fence[1].lower()
            quotes = 0
        elif fence and start is not None and quotes % 2 == 0:
            if index > start:
                blocks[range(start, index)] = language
            start = None
        quotes += line.count('"')
    return blocks


def _is_table(first_line: str, language: str) -> bool:
    """Tell whether a block says that it is a table, or starts with usual names of columns."""
    return language in _TABLE_LANGUAGES or (language in _PLAIN_LANGUAGES and count_roles(first_line, "\t;,| ") > 1)
