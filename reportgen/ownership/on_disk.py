"""Checks and writes the files of a folder, by its ledger."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reportgen import files
from reportgen.errors import InputError
from reportgen.ownership import ledger
from reportgen.ownership.ledger import Ledger, Version, checksum
from reportgen.words.messages import message

_BLOCK_BYTES = 1 << 22


class Kind(NamedTuple):
    """A kind of output."""

    name: str  # in the ledger
    looks_untouched: Callable[[Path], bool]  # judges a file that the ledger does not list

    @classmethod
    def of_shape(cls, name: str, has_shape: Callable[[bytes], bool]) -> "Kind":
        """Make a kind whose files are judged by their content alone."""
        return cls(name, lambda path: has_shape(path.read_bytes()))


class Output(NamedTuple):
    """What a file is to hold. Blocks are gone through twice, so they must not be an iterator."""

    kind: Kind
    content: bytes | Iterable[bytes]


def _ledger_of(folder: Path) -> Ledger:
    path = folder / ledger.FILE_NAME
    return Ledger(path.read_bytes() if path.is_file() else None)


def checksum_at(path: Path) -> str | None:
    """Hash a plain file. None if there is none, or if it is a link."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as stream:
        return checksum(iter(partial(stream.read, _BLOCK_BYTES), b""))


def is_ours(path: Path, kind: Kind) -> bool:
    """Tell whether a file is an output of this kind, and still as we wrote it."""
    present = checksum_at(path)  # First, since a run that is writing just now changes the ledger before the file.
    if present is None:
        return False
    return _ledger_of(path.parent).is_ours(path.name, Version(kind.name, present), partial(kind.looks_untouched, path))


def check_is_ours(path: Path, kind: Kind, flag: str) -> None:
    """Refuse a path where writing could lose someone's work. `flag` is the one that chooses the path."""
    files.check_no_loop(path, flag)
    if os.path.lexists(path) and not is_ours(path, kind):
        raise InputError(message("files.not_ours", path=path, flag=flag))


def write_recorded(folder: Path, outputs: Mapping[str, Output | None]) -> None:
    """Write files by name, or for None delete them, and keep the ledger. The caller has the lock, and has checked."""
    written = _ledger_of(folder)
    contents: dict[Path, bytes | Iterable[bytes] | None] = {}
    for name, output in outputs.items():
        if output is None:
            written.forget(name)
            contents[folder / name] = None
        else:
            version = Version(output.kind.name, checksum(output.content))
            written.record(name, version, replaced=checksum_at(folder / name))
            contents[folder / name] = output.content
    files.write_all({folder / ledger.FILE_NAME: written.to_bytes()} | contents)


def write_one(path: Path, output: Output, flag: str) -> None:
    """Write a file, over nothing but an unchanged output of its kind, or the very same content."""
    with files.locked(path.parent):  # Exports into one folder share its ledger.
        if checksum_at(path) != checksum(output.content):
            check_is_ours(path, output.kind, flag)
        write_recorded(path.parent, {path.name: output})
