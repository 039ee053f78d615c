"""Text in any encoding, as a UTF-8 file that can be read in parts."""

import codecs
import re
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import charset_normalizer

from reportgen.errors import InputError
from reportgen.words.messages import option, quoted, tr

BLOCK_BYTES = 4 << 20
_SAMPLE_BYTES = 1 << 16
# With every encoding allowed, a short list of labels is often taken for an exotic one.
_LIKELY = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252"]


def blocks(path: Path, start: int = 0, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Read a file a block at a time."""
    with path.open("rb") as stream:
        stream.seek(start)
        while block := stream.read(size):
            yield block


def scratch_file(cleanup: ExitStack) -> Path:
    """Return a path for a temporary copy, which lasts until `cleanup` is closed."""
    return Path(cleanup.enter_context(TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)), "copy")


def _ascii_bytes(path: Path) -> int | None:
    """Find about where the text stops being ASCII, which may be far down a large file. None if it never does."""
    for at, block in enumerate(blocks(path, size=_SAMPLE_BYTES)):
        if not block.isascii():
            return at * _SAMPLE_BYTES
    return None


def _whole_lines(path: Path, start: int) -> bytes:
    sample = next(blocks(path, start, 2 * _SAMPLE_BYTES), b"")
    end = max(sample.rfind(b"\n"), sample.rfind(b"\r"), 0)
    return sample if len(sample) < 2 * _SAMPLE_BYTES else sample[: end + end % 2]  # UTF-16 needs an even length.


def _undecodable(path: Path, name: str, encoding: str) -> InputError:
    line = 1
    with suppress(UnicodeError), path.open(encoding=encoding, errors="replace") as text:
        line = next((at for at, content in enumerate(text, 1) if "\ufffd" in content), 1)
    remedy = tr("Give the right {option:encoding}, such as big5 or cp1251, or mend the line.")
    return InputError(
        tr(
            "{name}, line {line}: the text is not valid {encoding}. {remedy}",
            name=name,
            line=line,
            encoding=encoding,
            remedy=remedy,
        ),
    )


def _encoding(path: Path, name: str, given: str | None, start: int) -> str:
    if given:
        try:
            b"a".decode(given, "ignore")  # Also refuses codecs that are not for text.
        except (LookupError, ValueError):
            problem = tr("{given} is not known. Try utf-8, gb18030 or cp1252.", given=quoted(given))
            raise InputError(f"{option('encoding')} {problem}") from None
        return codecs.lookup(given).name.removesuffix("-sig")
    sample = _whole_lines(path, start)
    readings = charset_normalizer.from_bytes(
        sample,
        cp_isolation=_LIKELY,
        threshold=100.0,
        language_threshold=0.5,
        preemptive_behaviour=False,
    )
    # A few labels repeated do not look like prose, so valid UTF-8 can be ranked low: α and kötü as Chinese.
    best = next((text for text in readings if text.encoding == "utf_8" and "\0" not in str(text)), readings.best())
    if best and best.chaos > 0.5 and readings[0].encoding == "gb18030" and readings[0].chaos < 0.1:
        best = readings[0]  # Common Chinese words that are valid UTF-8 by chance: 违约 as ΥԼ.
    if best is None or (best.encoding != "utf_8" and best.chaos > 1):
        raise _undecodable(path, name, "utf-8")
    if str(best).count("\0", 0, 4096) > 8:
        raise InputError(
            tr("{name}: this is not text, nor a format that reportgen reads. Save it as CSV or Parquet.", name=name),
        )
    return codecs.lookup(best.encoding).name


def as_utf8(path: Path, name: str, given: str | None, cleanup: ExitStack) -> tuple[Path, str]:
    """Return a UTF-8 file with line feeds, which is the original if that is one; and the original's encoding."""
    start = _ascii_bytes(path)
    encoding = _encoding(path, name, given, start or 0)
    head = re.sub(rb'"[^"]*"', b"", _whole_lines(path, 0))
    has_line_feeds = head.count(b"\r") <= 2 * head.count(b"\n")
    try:
        if encoding == "utf-8" and has_line_feeds:
            if start is not None:  # The parser would not say where a bad byte is.
                deque(codecs.iterdecode(blocks(path, start), encoding), maxlen=0)
            return path, encoding
        copy = scratch_file(cleanup)
        with path.open(encoding=encoding) as source, copy.open("w", encoding="utf-8", newline="\n") as target:
            shutil.copyfileobj(source, target, BLOCK_BYTES)
        return copy, encoding
    except UnicodeError:
        raise _undecodable(path, name, encoding) from None
