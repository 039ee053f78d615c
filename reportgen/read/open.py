"""Opens a path as a table. The content says what kind of file it is; the name only hints."""

import gzip
import hashlib
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.findings import of_files
from reportgen.options.reading import FileOptions
from reportgen.read.formats.decoding import BLOCK_BYTES, as_utf8, blocks, scratch_file
from reportgen.read.formats.excel import check_extent, read_workbook
from reportgen.read.formats.folder import read_folder
from reportgen.read.formats.json import read_json
from reportgen.read.formats.numpy import read_numpy
from reportgen.read.formats.parquet import read_parquet
from reportgen.read.formats.text import read_text, with_narrow_commas
from reportgen.read.limits import MOST_INFLATED, MOST_INFLATION
from reportgen.read.table import Table
from reportgen.words.messages import tr

STDIN = "-"
_NOT_READ = {
    b"\x80\x02": "a pickle",
    b"\x80\x03": "a pickle",
    b"\x80\x04": "a pickle",
    b"\x80\x05": "a pickle",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\x89HDF": "an HDF5 file",
    b"ARROW1": "an Arrow file",
    b"BZh9": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
}
_NOT_THE_DATA = {
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Fetch the data with `git lfs pull`",
    rb"[./]*(?:\.git)?/annex/objects/": "a git-annex pointer, not the data. Fetch the data with `git annex get`",
    rb"(?i)\s*<(?:!doctype )?html": "a web page, not the data. Download the raw file, or save its table as CSV",
}
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*[\[{])')


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(256)


def _copy(stream: Any, cleanup: ExitStack) -> Path:
    path = scratch_file(cleanup)
    with path.open("wb") as target:
        shutil.copyfileobj(stream, target, BLOCK_BYTES)
    return path


def _check_inflation(path: Path, name: str, inflated: int) -> None:
    if inflated > MOST_INFLATED and inflated > MOST_INFLATION * path.stat().st_size:
        raise InputError(
            tr(
                "{name}: the archive inflates past 1 GB and {most_inflation} times its size, which is the limit. "
                "If that is right, unpack it and give the plain file.",
                name=name,
                most_inflation=MOST_INFLATION,
            ),
        )


def _gunzip(path: Path, name: str, cleanup: ExitStack) -> Path:
    with gzip.open(path) as stream:
        try:
            while stream.read(BLOCK_BYTES):  # It is inflated once without writing, so that a refusal costs no disk.
                _check_inflation(path, name, stream.tell())
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(
                tr("{name}: the gzip archive is damaged ({error}). Copy or compress it again.", name=name, error=error),
            ) from None
        stream.seek(0)
        return _copy(stream, cleanup)


def _read_zip(path: Path, name: str, options: FileOptions) -> Table:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
            _check_inflation(path, name, sum(member.file_size for member in archive.infolist()))
            is_sparse = check_extent(archive, name)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(
            tr("{name}: the file is damaged or cut short ({error}). Save it again.", name=name, error=error),
        ) from None
    if "xl/workbook.xml" in members:
        return read_workbook(path, name, options, is_sparse)
    if members and all(member.endswith(".npy") for member in members):
        return read_numpy(path, name)
    raise InputError(
        tr("{name}: this zip archive is neither xlsx nor npz. Unpack it, or save the data as CSV.", name=name),
    )


def _is_printout(path: Path) -> bool:
    """Tell whether a file starts with a printed matrix, and goes on in words."""
    return bool(re.match(rb"\s*\[\[[\d\s,\[\]]+\]\]\s*\w", next(blocks(path, size=1 << 16))))


def _read_content(path: Path, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    start = _start(path)
    for signature, kind in _NOT_READ.items():
        if start.startswith(signature):
            problem = tr(
                "this is {kind}, which reportgen does not read. Save the data as CSV or Parquet.",
                kind=tr(kind),
            )
            raise InputError(f"{name}: {problem}")
    for pattern, kind in _NOT_THE_DATA.items():
        if re.match(pattern, start):
            raise InputError(tr("{name}: this is {kind}.", name=name, kind=tr(kind)))
    if start.startswith(b"PAR1"):
        return read_parquet(path, name)
    if start.startswith(b"\x93NUMPY"):
        return read_numpy(path, name)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_zip(path, name, options)
    path, encoding = as_utf8(path, name, options.encoding, cleanup)
    is_json = re.search(r"\.(nd)?jsonl?(\.gz)?$", name, re.IGNORECASE) or (
        _JSON_START.match(_start(path)) and not _is_printout(path)
    )
    if is_json:
        table = read_json(path, name, options, cleanup)
    else:
        table = read_text(path if options.delimiter else with_narrow_commas(path, name, cleanup), name, options)
    if not options.encoding and not encoding.startswith("utf"):
        table = table.with_notes(of_files.Encoding(files=[name], encoding=encoding))
    return replace(table, details=table.details | {"encoding": encoding})


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _version(path: Path) -> tuple[int, int, int] | None:
    status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)


@contextmanager
def _unchanged(path: Path, name: str) -> Iterator[None]:
    """Refuse a file that changes meanwhile. It is read several times, and the passes would disagree."""
    before = _version(path)
    try:
        yield
    finally:
        if _version(path) != before:
            raise InputError(
                tr("{name}: the file changed while it was read. Wait until it is written, or give a copy.", name=name),
            )


def _read_file(path: Path, name: str, options: FileOptions, cleanup: ExitStack) -> Table:
    cleanup.enter_context(_unchanged(path, name))
    is_packed = _start(path).startswith(b"\x1f\x8b")
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(_sha256, path)
        table = _read_content(_gunzip(path, name, cleanup) if is_packed else path, name, options, cleanup)
    if is_packed:
        table = replace(table, details=table.details | {"compression": "gzip"})
    if table.titles:
        table = table.with_notes(of_files.TitleRows(files=[name], count=len(table.titles)))
    return replace(table, sha256=digest.result())


def open_table(location: str, options: FileOptions, cleanup: ExitStack) -> Table:
    """Open a file, a folder or stdin. The table may rest on temporary copies, which last until `cleanup` is closed."""
    path, name = Path(location), "stdin" if location == STDIN else location
    try:
        if location == STDIN:
            path = _copy(sys.stdin.buffer, cleanup)
        elif path.is_fifo():  # as from the shell's <(...)
            with path.open("rb") as stream:
                path = _copy(stream, cleanup)
        if path.is_dir():
            table = read_folder(path, name, lambda file, part: _read_file(file, part, options, cleanup))
        elif path.is_file():
            table = _read_file(path, name, options, cleanup)
        else:
            raise InputError(tr("{name}: there is no such file or folder. Check the path.", name=name))
    except PermissionError as error:
        problem = tr(
            "cannot read it ({strerror}). Check its permissions, and close it elsewhere.",
            strerror=error.strerror,
        )
        raise InputError(f"{name}: {problem}") from None
    if not (table.rows and table.columns and table.sample.frame.height):
        raise table.error(tr("there are no rows of data. It should hold a row for each example."))
    is_stream = location == STDIN or Path(location).is_fifo()
    return table if is_stream else replace(table, folder=(path if path.is_dir() else path.parent).absolute())
