"""Opens a path as a table. The content says what kind of file it is; the name only hints."""

import hashlib
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from reportgen.errors import InputError
from reportgen.findings.of_files import Encoding, TitleRows
from reportgen.options.reading import FileOptions
from reportgen.read.formats.archives import gunzip, read_zip
from reportgen.read.formats.decoding import as_utf8
from reportgen.read.formats.fences import fenced_json
from reportgen.read.formats.folder import read_folder
from reportgen.read.formats.json import read_json
from reportgen.read.formats.numpy import read_numpy
from reportgen.read.formats.parquet import read_parquet
from reportgen.read.formats.raw_files import first_bytes, scratch_copy
from reportgen.read.formats.text import read_text, with_narrow_commas
from reportgen.read.table import Table
from reportgen.words.addresses import is_address, public_address
from reportgen.words.messages import message

STDIN = "-"

# How each kind of file starts.
_SIGNATURE_BYTES = 256
_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1"
_NPY = b"\x93NUMPY"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*[\[{])')
# The starts of files that are not read, as patterns, each with the message that refuses it.
_REFUSED = {
    rb"\x80[\x02-\x05]": "read.is_pickle",
    rb"%PDF": "read.is_pdf",
    rb"\x89PNG": "read.is_picture",
    rb"\x89HDF": "read.is_hdf5",
    rb"ARROW1": "read.is_arrow",
    rb"BZh9": "read.is_bzip2",
    rb"\xfd7zXZ": "read.is_xz",
    rb"\x28\xb5\x2f\xfd": "read.is_zstd",
    rb"\xd0\xcf\x11\xe0": "read.is_old_excel",
    rb"version https://git-lfs": "read.is_lfs_pointer",
    rb"[./]*(?:\.git)?/annex/objects/": "read.is_annex_pointer",
    rb"(?i)\s*<(?:!doctype )?html": "read.is_web_page",
}

_JSON_SUFFIX = re.compile(r"\.(nd)?jsonl?(\.gz)?$", re.IGNORECASE)
_MATRIX_THEN_WORDS = re.compile(rb"\s*\[\[[\d\s,\[\]]+\]\]\s*\w")
_PRINTOUT_BYTES = 1 << 16


def open_table(location: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Open a file, a folder, an address or stdin. The table may rest on copies, which last until `cleanup` closes."""
    name = "stdin" if location == STDIN else public_address(location)
    try:
        table = _read_location(location, name, options, cleanup)
    except PermissionError as error:
        raise InputError(message("read.no_permission", name=name, reason=error.strerror)) from None
    if not (table.rows and table.columns and table.sample.frame.height):
        raise InputError(message("read.no_rows", name=table.name))
    return table


def _read_location(location: str, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Read what is at a location. A stream is copied first, since a file is read several times."""

    def read_file(file: Path, file_name: str) -> Table:
        return _read_file(file, file_name, options, cleanup)

    if location == STDIN:
        return read_file(scratch_copy(sys.stdin.buffer, cleanup), name)
    if is_address(location):
        from reportgen.read.remote import local_copy

        copy = local_copy(location, cleanup)
        return read_folder(copy, name, read_file) if copy.is_dir() else read_file(copy, name)
    path = Path(location)
    if path.is_fifo():  # as from the shell's <(...)
        with path.open("rb") as stream:
            copy = scratch_copy(stream, cleanup)
        return read_file(copy, name)
    if path.is_dir():
        return replace(read_folder(path, name, read_file), folder=path.absolute())
    if path.is_file():
        return replace(read_file(path, name), folder=path.parent.absolute())
    raise InputError(message("read.no_such_file", name=name))


def _read_file(path: Path, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Read one file, which may be gzipped. Its digest is computed meanwhile."""
    cleanup.enter_context(_refusing_changes(path, name))
    is_gzipped = first_bytes(path, len(_GZIP)) == _GZIP
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(_sha256, path)
        unpacked = gunzip(path, name, cleanup) if is_gzipped else path
        table = _read_by_signature(unpacked, name, options, cleanup)
    if is_gzipped:
        table = table.with_details(compression="gzip")
    if table.titles:
        table = table.with_notes(TitleRows(files=[name], count=len(table.titles)))
    return replace(table, sha256=digest.result())


def _read_by_signature(path: Path, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Hand a file to the reader that its first bytes call for."""
    start = first_bytes(path, _SIGNATURE_BYTES)
    for pattern, refusal in _REFUSED.items():
        if re.match(pattern, start):
            raise InputError(message(refusal, name=name))
    if start.startswith(_PARQUET):
        return read_parquet(path, name)
    if start.startswith(_NPY):
        return read_numpy(path, name)
    if start.startswith(_ZIP):
        return read_zip(path, name, options)
    return _read_any_text(path, name, options, cleanup)


def _read_any_text(path: Path, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Read JSON or delimited text in any encoding. A guessed encoding other than Unicode's is noted."""
    path, encoding = as_utf8(path, name, options.encoding, cleanup)
    path = fenced_json(path, cleanup) or path
    if _is_json(path, name):
        table = read_json(path, name, options, cleanup)
    else:
        if not options.delimiter:
            path = with_narrow_commas(path, name, cleanup)
        table = read_text(path, name, options, cleanup)
    if not options.encoding and not encoding.startswith("utf"):
        table = table.with_notes(Encoding(files=[name], encoding=encoding))
    return table.with_details(encoding=encoding)


def _is_json(path: Path, name: str) -> bool:
    """Tell whether a UTF-8 file is JSON. One that starts with a printed matrix, and goes on in words, is not."""
    if _JSON_SUFFIX.search(name):
        return True
    if not _JSON.match(first_bytes(path, _SIGNATURE_BYTES)):
        return False
    return not _MATRIX_THEN_WORDS.match(first_bytes(path, _PRINTOUT_BYTES))


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _version(path: Path) -> tuple[int, int, int] | None:
    """Return what changes when a file is written or replaced. None if it is gone."""
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def _refusing_changes(path: Path, name: str) -> Iterator[None]:
    """Refuse a file that changes meanwhile. It is read several times, and the passes would disagree."""
    before = _version(path)
    try:
        yield
    finally:
        if _version(path) != before:
            raise InputError(message("read.file_changed", name=name))
