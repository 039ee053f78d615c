"""Text in any encoding, as a UTF-8 file that can be read in parts."""

import codecs
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import charset_normalizer

from reportgen.errors import InputError, option, quoted

BLOCK_BYTES = 4 << 20
_SAMPLE_BYTES = 1 << 16
# With every encoding allowed, a short list of labels is often taken for an exotic one.
_LIKELY = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252"]


def blocks(path: Path, start: int = 0) -> Iterator[bytes]:
    """Read a file a block at a time."""
    with path.open("rb") as stream:
        stream.seek(start)
        while block := stream.read(BLOCK_BYTES):
            yield block


def scratch_file(cleanup: ExitStack) -> Path:
    """Return a path for a temporary copy, which lasts until `cleanup` is closed."""
    return Path(cleanup.enter_context(TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)), "copy")


def _sample(path: Path) -> bytes:
    """Return whole lines from where the text stops being ASCII, which may be far down a large file."""
    with path.open("rb") as stream:
        first = sample = stream.read(_SAMPLE_BYTES)
        while sample and sample.isascii():
            sample = stream.read(_SAMPLE_BYTES)
        sample = sample or first
        if len(sample) < _SAMPLE_BYTES:
            return sample
        sample += stream.read(_SAMPLE_BYTES)
    end = max(sample.rfind(b"\n"), sample.rfind(b"\r"), 0)
    return sample[: end + end % 2]  # UTF-16 needs an even length.


def _undecodable(path: Path, name: str, encoding: str) -> InputError:
    line = 1
    with suppress(UnicodeError), path.open(encoding=encoding, errors="replace") as text:
        line = next((at for at, content in enumerate(text, 1) if "\ufffd" in content), 1)
    remedy = f"Give the right {option('encoding')}, such as big5 or cp1251, or mend the line."
    return InputError(f"{name}, line {line}: the text is not valid {encoding}. {remedy}")


def _encoding(path: Path, name: str, given: str | None) -> str:
    if given:
        try:
            b"a".decode(given, "ignore")  # Also refuses codecs that are not for text.
        except (LookupError, ValueError):
            problem = f"{quoted(given)} is not known. Try utf-8, gb18030 or cp1252."
            raise InputError(f"{option('encoding')} {problem}") from None
        return codecs.lookup(given).name.removesuffix("-sig")
    readings = charset_normalizer.from_bytes(
        _sample(path), cp_isolation=_LIKELY, threshold=100.0, language_threshold=0.5, preemptive_behaviour=False
    )
    # A few labels repeated do not look like prose, so valid UTF-8 can be ranked low: α and kötü as Chinese.
    best = next((text for text in readings if text.encoding == "utf_8" and "\0" not in str(text)), readings.best())
    if best is None or (best.encoding != "utf_8" and best.chaos > 1):
        raise _undecodable(path, name, "utf-8")
    if str(best).count("\0", 0, 4096) > 8:
        raise InputError(f"{name}: this is not text, nor a format that reportgen reads. Save it as CSV or Parquet.")
    return codecs.lookup(best.encoding).name


def as_utf8(path: Path, name: str, given: str | None, cleanup: ExitStack) -> tuple[Path, str]:
    """Return a UTF-8 file with line feeds, which is the original if that is one; and the original's encoding."""
    encoding = _encoding(path, name, given)
    head = re.sub(rb'"[^"]*"', b"", next(blocks(path), b"")[:_SAMPLE_BYTES])
    has_line_feeds = head.count(b"\r") <= 2 * head.count(b"\n")
    try:
        if encoding == "utf-8" and has_line_feeds:
            for _ in codecs.iterdecode(blocks(path), encoding):  # The parser would not say where a bad byte is.
                pass
            return path, encoding
        copy = scratch_file(cleanup)
        with path.open(encoding=encoding) as source, copy.open("w", encoding="utf-8", newline="\n") as target:
            shutil.copyfileobj(source, target, BLOCK_BYTES)
        return copy, encoding
    except UnicodeError:
        raise _undecodable(path, name, encoding) from None
