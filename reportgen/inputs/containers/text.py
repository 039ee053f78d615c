"""CSV, TSV and other delimited text. A clean UTF-8 file is read in place; others are first rewritten as one."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from reportgen.batch import Array
from reportgen.errors import InputError
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.containers import encoding as encodings
from reportgen.inputs.containers.dialect import DELIMITERS, sniff
from reportgen.inputs.containers.scratch import BLOCK, Scratch, blocks
from reportgen.inputs.containers.text_rows import LINE_FEED, QUOTE, TextRows, outside_quotes
from reportgen.inputs.limits import LONGEST_LINE
from reportgen.inputs.table import GRANULE, Table, column_names

_HEAD_LINES = 200
_HEAD_BYTES = 1 << 20


def _too_long(name: str, line: int) -> InputError:
    return InputError(f"{name}, line {line}: the line is longer than 16 MB, which is the limit. Is this a table?")


def _line_at(path: Path, offset: int) -> int:
    return 1 + sum(block[: max(0, offset - at * BLOCK)].count(b"\n") for at, block in enumerate(blocks(path)))


def _guess_encoding(path: Path, name: str) -> str:
    decoder = codecs.getincrementaldecoder("utf-8")()
    previous = b""
    for at, block in enumerate(blocks(path)):
        if at == 0 and (evident := encodings.evident(block)) not in (None, "utf-8"):
            return str(evident)
        if at == 0 and block[:4096].count(0) > 8:
            raise InputError(f"{name}: this is not text, nor a format that reportgen reads. Save it as CSV or Parquet.")
        try:
            if not block.isascii() or decoder.getstate()[0]:
                decoder.decode(block, final=len(block) < BLOCK)
        except UnicodeDecodeError as error:
            place = f"{name}, line {_line_at(path, at * BLOCK + error.start)}"
            return encodings.judged(previous.rpartition(b"\n")[2] + block, place)
        previous = block
    return "utf-8"


def _rewritten(path: Path, name: str, encoding: str) -> Iterator[bytes]:
    decoder, line, held = codecs.getincrementaldecoder(encoding)(), 1, ""
    for block in chain(blocks(path), [b""]):
        try:
            text = held + decoder.decode(block, final=not block)
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].count(b"\n")
            raise InputError(
                f"{name}, line {line}: the text is not valid {encoding}. Give the right --encoding, or mend the line."
            ) from None
        held = "\r" if block and text.endswith("\r") else ""
        text = text.removesuffix(held).replace("\r\n", "\n").replace("\r", "\n")
        line += text.count("\n")
        yield text.encode(errors="replace")


def as_utf8(path: Path, name: str, given: str | None, scratch: Scratch) -> tuple[Path, str]:
    """A UTF-8 file with line feeds, and the encoding that the original has."""
    encoding = encodings.checked_name(given) if given else _guess_encoding(path, name)
    head = re.sub(rb'"[^"]*"', b"", next(blocks(path), b"")[: 1 << 16])
    ends_with_cr = head.count(b"\r") > 2 * head.count(b"\n")
    if encoding == "utf-8" and not ends_with_cr and not given:
        return path, encoding
    return scratch.write(_rewritten(path, name, encoding)), encoding


def _head(path: Path, name: str) -> tuple[int, list[bytes]]:
    """The length of the byte order mark, and the first lines."""
    lines: list[bytes] = []
    with path.open("rb") as stream:
        mark = 3 if stream.read(3) == codecs.BOM_UTF8 else 0
        stream.seek(mark)
        while len(lines) < _HEAD_LINES and (len(lines) < 8 or stream.tell() < _HEAD_BYTES):
            if not (line := stream.readline(LONGEST_LINE + 1)):
                break
            if len(line) > LONGEST_LINE:
                raise _too_long(name, len(lines) + 1)
            lines.append(line)
    return mark, lines


def _index(path: Path, name: str, start: int, line: int) -> tuple[int, Array, Array]:
    """The number of records, and the offset and line number of each granule of them."""
    offsets, lines, rows, inside, position, line_start = (
        [np.array([start])],
        [np.array([line])],
        0,
        False,
        start,
        start,
    )
    record_start = start
    for block in blocks(path, start):
        text = np.frombuffer(block, np.uint8)
        feeds = np.flatnonzero(text == LINE_FEED)
        if position + (feeds[0] if len(feeds) else len(block)) - line_start > LONGEST_LINE:
            raise _too_long(name, line)
        ends = np.arange(len(feeds))
        if inside or b'"' in block:
            quotes = np.flatnonzero(text == QUOTE)
            ends = np.flatnonzero(outside_quotes(feeds, quotes, inside))
            # No cell is that long: the quote was a stray one, such as an inch mark.
            inside = inside != bool(len(quotes) % 2) and position - record_start < LONGEST_LINE
        chosen = ends[(GRANULE - 1 - rows) % GRANULE :: GRANULE]
        offsets.append(feeds[chosen] + position + 1)
        lines.append(chosen + line + 1)
        record_start = position + int(feeds[ends[-1]]) + 1 if len(ends) else record_start
        line_start = position + int(feeds[-1]) + 1 if len(feeds) else line_start
        rows, line, position = rows + len(ends), line + len(feeds), position + len(block)
    rows += position > record_start
    granules = -(-rows // GRANULE)
    return (rows, np.append(np.concatenate(offsets)[:granules], position), np.concatenate(lines)[: granules + 1])


def read_text(path: Path, name: str) -> Table:
    mark, head = _head(path, name)
    dialect = sniff(b"".join(head).decode(errors="replace"), name)
    start = mark + sum(map(len, head[: dialect.lines_above_data]))
    rows, offsets, lines = _index(path, name, start, dialect.lines_above_data + 1)
    columns, repeated = column_names(dialect.names)
    segment = TextRows(name, path.absolute(), dialect.delimiter, columns, rows, offsets, lines)
    reading = {"format": "text", "delimiter": DELIMITERS.get(dialect.delimiter, "none")}
    table = Table(name, columns, (segment,), reading, dialect.has_header, repeated, dialect.titles)
    return replace(table, row_bytes=float(offsets[-1] - start) / max(1, rows))


def with_encoding(table: Table, encoding: str, was_given: bool) -> Table:
    is_guess = encoding in ("gb18030", "cp1252") and not was_given
    guesses = [assumed("encoding", ["--encoding", encoding], files=[table.name], encoding=encoding)] * is_guess
    return replace(table, reading=table.reading | {"encoding": encoding}, assumptions=guesses + table.assumptions)
