"""Opens a path as a table. The content says what kind of file it is; the name only hints."""

import gzip
import hashlib
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from reportgen.errors import InputError
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.containers.folder import read_folder
from reportgen.inputs.containers.json_files import read_json
from reportgen.inputs.containers.numpy_files import read_numpy
from reportgen.inputs.containers.parquet import read_parquet
from reportgen.inputs.containers.scratch import BLOCK, Scratch
from reportgen.inputs.containers.text import as_utf8, read_text, with_encoding
from reportgen.inputs.containers.workbook import check_extent, read_workbook
from reportgen.inputs.limits import check_inflation
from reportgen.inputs.table import Table
from reportgen.options import Options

STDIN = "-"
_UNREAD = {
    b"\x80\x02": "a pickle", b"\x80\x03": "a pickle", b"\x80\x04": "a pickle", b"\x80\x05": "a pickle",
    b"%PDF": "a PDF", b"\x89PNG": "a picture", b"\x89HDF": "an HDF5 file", b"ARROW1": "an Arrow file",
    b"BZh9": "a bzip2 archive", b"\xfd7zXZ": "an xz archive", b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
}  # fmt: skip
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*[\[{])')


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(256)


def _stream_blocks(stream: BinaryIO) -> Iterator[bytes]:
    while block := stream.read(BLOCK):
        yield block


def _check_gzip(path: Path, name: str) -> None:
    """Inflates without writing, so that a refusal costs no disk."""
    inflated = 0
    with gzip.open(path) as stream:
        while block := stream.read(BLOCK):
            inflated += len(block)
            check_inflation(name, path.stat().st_size, inflated)


def _gunzipped(path: Path, name: str, scratch: Scratch) -> Path:
    try:
        _check_gzip(path, name)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name}: the gzip archive is damaged ({error}). Copy or compress it again.") from None
    with gzip.open(path) as stream:
        return scratch.write(iter(lambda: stream.read(BLOCK), b""))


def _read_zip(path: Path, name: str, sheet: str | None) -> Table:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
            check_inflation(name, path.stat().st_size, sum(member.file_size for member in archive.infolist()))
            check_extent(archive, name)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(f"{name}: the file is damaged or cut short ({error}). Save it again.") from None
    if "xl/workbook.xml" in members:
        return read_workbook(path, name, sheet)
    if members and all(member.endswith(".npy") for member in members):
        return read_numpy(path, name)
    raise InputError(f"{name}: this zip archive is neither xlsx nor npz. Unpack it, or save the data as CSV.")


def _read_content(path: Path, name: str, options: Options, scratch: Scratch) -> Table:
    if is_packed := _start(path).startswith(b"\x1f\x8b"):
        path = _gunzipped(path, name, scratch)
    start = _start(path)
    if kind := next((kind for magic, kind in _UNREAD.items() if start.startswith(magic)), None):
        raise InputError(f"{name}: this is {kind}, which reportgen does not read. Save the data as CSV or Parquet.")
    if start.startswith(b"PAR1"):
        table = read_parquet(path, name)
    elif start.startswith(b"\x93NUMPY"):
        table = read_numpy(path, name)
    elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        table = _read_zip(path, name, options.sheet)
    else:
        path, encoding = as_utf8(path, name, options.encoding, scratch)
        is_json = _JSON_START.match(_start(path)) or re.search(r"\.(nd)?jsonl?(\.gz)?$", name, re.IGNORECASE)
        table = with_encoding((read_json if is_json else read_text)(path, name), encoding, bool(options.encoding))
    return replace(table, reading=table.reading | {"compression": "gzip"}) if is_packed else table


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _read_file(path: Path, name: str, options: Options, scratch: Scratch) -> Table:
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(_sha256, path)
        table = _read_content(path, name, options, scratch)
    skipped = [assumed("title_rows", files=[name], count=len(table.titles))] if table.titles else []
    return replace(table, sha256=digest.result(), assumptions=table.assumptions + skipped)


def open_table(location: str, options: Options, scratch: Scratch) -> Table:
    path, name = Path(location), "stdin" if location == STDIN else location
    try:
        if location == STDIN:
            path = scratch.write(_stream_blocks(sys.stdin.buffer))
        elif path.is_fifo():  # as from the shell's <(...)
            with path.open("rb") as stream:
                path = scratch.write(_stream_blocks(stream))
        if path.is_dir():
            table = read_folder(path, name, lambda file, own: _read_file(file, own, options, scratch))
        elif path.is_file():
            table = _read_file(path, name, options, scratch)
        else:
            raise InputError(f"{name}: there is no such file or folder. Check the path.")
    except PermissionError as error:
        raise InputError(
            f"{name}: cannot read it ({error.strerror}). Check its permissions, and close it elsewhere."
        ) from None
    if not (table.rows and table.columns and table.sample.frame.height):
        raise InputError(f"{name}: there are no rows of data. It should hold a row for each example.")
    return table
