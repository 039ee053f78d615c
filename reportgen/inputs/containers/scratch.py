"""Temporary copies of input that cannot be read in place: stdin, archives, other encodings."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

BLOCK = 4 << 20


def blocks(path: Path, start: int = 0) -> Iterator[bytes]:
    with path.open("rb") as stream:
        stream.seek(start)
        while block := stream.read(BLOCK):
            yield block


class Scratch:
    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None
        self._files = 0

    def write(self, content: Iterable[bytes]) -> Path:
        self._folder = self._folder or TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)
        self._files += 1
        path = Path(self._folder.name, str(self._files))
        with path.open("wb") as stream:
            stream.writelines(content)
        return path

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()
