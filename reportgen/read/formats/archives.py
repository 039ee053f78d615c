"""gzip files, and the zip archives that xlsx and npz files are."""

import gzip
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path

from reportgen.errors import InputError
from reportgen.options.reading import FileOptions
from reportgen.read.formats.excel import read_workbook
from reportgen.read.formats.excel_xml import WORKBOOK_MEMBER, sheet_extents
from reportgen.read.formats.numpy import read_numpy
from reportgen.read.formats.raw_files import BLOCK_BYTES, scratch_copy
from reportgen.read.limits import MOST_INFLATED, MOST_INFLATION
from reportgen.read.table import Table
from reportgen.words.messages import message


def _check_inflation(path: Path, name: str, inflated_bytes: int) -> None:
    if inflated_bytes > MOST_INFLATED and inflated_bytes > MOST_INFLATION * path.stat().st_size:
        raise InputError(message("read.inflates_too_far", name=name, times=MOST_INFLATION))


def gunzip(path: Path, name: str, cleanup: ExitStack) -> Path:
    """Unpack a gzip file into a temporary one."""
    with gzip.open(path) as stream:
        try:
            while stream.read(BLOCK_BYTES):  # It is inflated once without writing, so that a refusal costs no disk.
                _check_inflation(path, name, stream.tell())
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(message("read.damaged_gzip", name=name, error=error)) from None
        stream.seek(0)
        return scratch_copy(stream, cleanup)


def read_zip(path: Path, name: str, options: FileOptions) -> Table:
    """Read a zip archive as the workbook or the numpy arrays that it holds."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
            _check_inflation(path, name, sum(member.file_size for member in archive.infolist()))
            extents = sheet_extents(archive, name)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(message("read.damaged_zip", name=name, error=error)) from None
    if WORKBOOK_MEMBER in members:
        return read_workbook(path, name, options, has_sparse_sheet=any(extent.is_sparse for extent in extents))
    if members and all(member.endswith(".npy") for member in members):
        return read_numpy(path, name)
    raise InputError(message("read.other_zip", name=name))
