"""Keeps a stream's parsed rows in temporary files, so that its later passes need not parse the text again.

They only save time. A part that has no room, or whose file cannot be written or read, is simply parsed again.
"""

import pickle
import shutil
import threading
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from reportgen.columns.model_columns import ModelColumns
from reportgen.dataset.reading.cells import CellRules
from reportgen.dataset.reading.remarks import Remarks
from reportgen.dataset.reading.rows import Rows
from reportgen.read.formats.raw_files import scratch_file

_SHARE_OF_FREE_DISK = 0.25  # The rest is left for the report, and for other programs.
_MOUNTS = Path("/proc/self/mounts")
_FILE_SYSTEMS_IN_MEMORY = ("tmpfs", "ramfs")


class Shelf:
    """A temporary folder, with an allowance of bytes."""

    def __init__(self, folder: Path, room: int) -> None:
        self._folder = folder
        self._room = room
        self._numbers = count()
        self._lock = threading.RLock()

    def put(self, data: bytes) -> Path | None:
        """Write a new file. Return None if it does not fit. After a failure to write, nothing more is tried."""
        with self._lock:
            if len(data) > self._room:
                return None
            path = self._folder / str(next(self._numbers))
            try:
                path.write_bytes(data)
            except OSError:
                self.clear()  # Something else has filled the disk, and needs the room more.
                return None
            self._room -= len(data)
            return path

    def remove(self, path: Path) -> None:
        """Delete a file, and so make room for another."""
        with self._lock, suppress(OSError):
            size = path.stat().st_size
            path.unlink()
            self._room += size

    def clear(self) -> None:
        """Delete all the files, and take no more.

        The folder stays. Parts still look for their files in it, so another user must not get to make one of its name.
        """
        with self._lock:
            self._room = 0
            for path in self._folder.glob("*"):
                with suppress(OSError):
                    path.unlink()


def open_shelf(cleanup: ExitStack) -> Shelf | None:
    """Make a shelf that lasts until `cleanup` is closed. Return None if temporary files would not go to a disk."""
    try:
        folder = scratch_file(cleanup).parent
        if _is_in_memory(folder):
            return None
        return Shelf(folder, room=int(shutil.disk_usage(folder).free * _SHARE_OF_FREE_DISK))
    except OSError:
        return None


def _is_in_memory(folder: Path) -> bool:
    """Tell whether a folder's files take memory, as those in /tmp do on some Linux systems."""
    if not _MOUNTS.exists():
        return False
    mounts = (line.split() for line in _MOUNTS.read_text(encoding="utf-8", errors="replace").splitlines())
    file_system_at = {Path(mount_point): file_system for _, mount_point, file_system, *_ in mounts}
    folder = folder.resolve()
    nearest = next((place for place in (folder, *folder.parents) if place in file_system_at), None)
    return nearest is not None and file_system_at[nearest] in _FILE_SYSTEMS_IN_MEMORY


class _Reading(NamedTuple):
    """One reading of a part, but for the cells, which are in the file."""

    rules: CellRules
    models: list[ModelColumns]  # of each run
    remarks: Remarks
    path: Path


class KeptPart:
    """The latest reading of one part."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._reading: _Reading | None = None
        self._tried_rules: CellRules | None = None

    def recall(self, rules: CellRules) -> tuple[list[Rows], Remarks] | None:
        """Return what reading the part by these rules gave, if that is still kept."""
        reading = self._reading
        if reading is None or reading.rules is not rules:
            return None
        try:
            with reading.path.open("rb") as stream:
                cells_by_run = pickle.load(stream)
        except OSError:
            return None
        runs = [Rows(model=model, **cells) for model, cells in zip(reading.models, cells_by_run, strict=True)]
        return runs, reading.remarks

    def keep(self, rules: CellRules, runs: list[Rows], remarks: Remarks) -> None:
        """Keep the first reading by these rules, in the place of any by other rules."""
        if rules is self._tried_rules:
            return
        self._tried_rules = rules
        if self._reading is not None:
            self._shelf.remove(self._reading.path)
        path = self._shelf.put(pickle.dumps([rows.without_model() for rows in runs], pickle.HIGHEST_PROTOCOL))
        self._reading = None if path is None else _Reading(rules, [rows.model for rows in runs], remarks, path)
