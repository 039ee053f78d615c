"""Text in any encoding, as a UTF-8 file that can be read in parts."""

import codecs
import re
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.read.formats.raw_files import BLOCK_BYTES, blocks, first_bytes, scratch_file
from reportgen.words.messages import message, quoted

_SCAN_BYTES = 1 << 16
_SAMPLE_BYTES = 2 * _SCAN_BYTES

# The first of these that decodes the sample is taken. Statistical detectors do worse, since a few labels repeated do
# not look like prose. GB2312 is the common part of GBK: all of GBK would also decode most Windows-1252 text.
# Latin-1 decodes anything, so UnicodeDammit never goes on to a charset that a cell declares, nor to whichever detector
# is installed (cchardet can abort the process).
_ENCODINGS_TO_TRY = ["utf-8", "gb2312", "cp1252", "gb18030", "latin-1"]
# The codec for the whole file, where it is not the one that UnicodeDammit names.
_CODEC_FOR = {
    "gb2312": "gb18030",  # Rarer characters may follow the sample.
    "latin-1": "utf-8",  # Nothing likely fits. Reading it as UTF-8 finds the line to refuse.
    "utf-16le": "utf-16",
    "utf-16be": "utf-16",
    "utf-32le": "utf-32",
    "utf-32be": "utf-32",
}

# A file is binary if its first bytes hold more NULs than this.
_MOST_NULS = 8
_BYTES_CHECKED_FOR_NULS = 4096


class Utf8File(NamedTuple):
    """A file in UTF-8 with line feeds: the original if that is one, or else a temporary copy."""

    path: Path
    original_encoding: str


def as_utf8(path: Path, name: str, given_encoding: str | None, cleanup: ExitStack) -> Utf8File:
    """Make a text file readable as UTF-8. Its encoding is guessed unless it is given."""
    ascii_end = _end_of_ascii(path)
    encoding = _codec_name(given_encoding) if given_encoding else _guess_encoding(path, ascii_end)
    try:
        if encoding != "utf-8" or not _has_line_feeds(path):
            path = _copy_as_utf8(path, encoding, cleanup)
        elif ascii_end is not None:
            _check_utf8(path, ascii_end)
    except UnicodeError:
        line = _first_undecodable_line(path, encoding)
        raise InputError(message("read.undecodable", name=name, line=line, encoding=encoding)) from None
    if not given_encoding and first_bytes(path, _BYTES_CHECKED_FOR_NULS).count(b"\0") > _MOST_NULS:
        raise InputError(message("read.not_text", name=name))
    return Utf8File(path, encoding)


def _end_of_ascii(path: Path) -> int | None:
    """Find the offset of the first block that is not ASCII, which may be far down a large file. None if all are."""
    for index, block in enumerate(blocks(path, size=_SCAN_BYTES)):
        if not block.isascii():
            return index * _SCAN_BYTES
    return None


def _sample(path: Path, start: int) -> bytes:
    """Read some text from the offset `start`. It ends at a line break, so that no character is cut in two."""
    sample = next(blocks(path, start, _SAMPLE_BYTES), b"")
    if len(sample) < _SAMPLE_BYTES:
        return sample
    end = max(sample.rfind(b"\n"), sample.rfind(b"\r"), 0)
    return sample[: end + end % 2]  # UTF-16 needs an even length.


def _guess_encoding(path: Path, ascii_end: int | None) -> str:
    """Guess a file's encoding from where it stops being ASCII. A byte order mark decides, if there is one."""
    if ascii_end is None:
        return "utf-8"
    from bs4 import UnicodeDammit

    guess = UnicodeDammit(_sample(path, ascii_end), user_encodings=_ENCODINGS_TO_TRY).original_encoding or "utf-8"
    return _CODEC_FOR.get(guess, guess)


def _codec_name(given: str) -> str:
    """Return Python's name for the encoding that the user gave."""
    try:
        b"a".decode(given, "ignore")  # Also refuses codecs that are not for text.
    except (LookupError, ValueError):
        raise InputError(message("read.unknown_encoding", encoding=quoted(given))) from None
    return codecs.lookup(given).name.removesuffix("-sig")


def _has_line_feeds(path: Path) -> bool:
    """Tell whether lines end in a line feed, and not in a carriage return alone."""
    outside_quotes = re.sub(rb'"[^"]*"', b"", _sample(path, 0))
    return outside_quotes.count(b"\r") <= 2 * outside_quotes.count(b"\n")


def _check_utf8(path: Path, start: int) -> None:
    """Raise UnicodeError unless the file is UTF-8 from `start` on. The parser would not say where a bad byte is."""
    for _ in codecs.iterdecode(blocks(path, start), "utf-8"):
        pass


def _copy_as_utf8(path: Path, encoding: str, cleanup: ExitStack) -> Path:
    """Copy a file as UTF-8 with line feeds, a block at a time."""
    copy = scratch_file(cleanup)
    with path.open(encoding=encoding) as source, copy.open("w", encoding="utf-8", newline="\n") as target:
        shutil.copyfileobj(source, target, BLOCK_BYTES)
    return copy


def _first_undecodable_line(path: Path, encoding: str) -> int:
    """Find the number of the first line that is not in this encoding, or 1 if none can be told."""
    with suppress(UnicodeError), path.open(encoding=encoding, errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if "\N{REPLACEMENT CHARACTER}" in line:
                return number
    return 1
