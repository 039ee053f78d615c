"""Files as bytes: reading them in blocks, and making temporary copies."""

import io
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

BLOCK_BYTES = 4 << 20


def blocks(path: Path, start: int = 0, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Read a file a block at a time, from the offset `start`."""
    with path.open("rb") as stream:
        stream.seek(start)
        while block := stream.read(size):
            yield block


def first_bytes(path: Path, size: int) -> bytes:
    """Read the start of a file."""
    with path.open("rb") as stream:
        return stream.read(size)


def scratch_file(cleanup: ExitStack) -> Path:
    """Return a path for a temporary file, which lasts until `cleanup` is closed."""
    folder = cleanup.enter_context(TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True))
    return Path(folder, "copy")


def scratch_copy(stream: BinaryIO | io.BufferedIOBase, cleanup: ExitStack) -> Path:
    """Copy a stream into a temporary file."""
    path = scratch_file(cleanup)
    with path.open("wb") as target:
        shutil.copyfileobj(stream, target, BLOCK_BYTES)
    return path
