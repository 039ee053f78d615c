"""A site in a folder."""

import hashlib
import os
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock, Timeout

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.files import write_all
from reportgen.options import Options
from reportgen.site import manifest
from reportgen.site.changes import Addition, Changes, empty_site, plan

_LOCK_SECONDS = 300


class _Folder:
    """A folder, as a `Place`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.name = str(root)

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""
        file = self.root / path
        if not file.resolve().is_relative_to(self.root.resolve()) or file.is_dir():
            raise InputError(f"{file} is a folder, or a link that leaves the site. Move it away.")
        return file.read_bytes() if file.is_file() else None

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder."""
        return sorted(path.name for path in (self.root / folder).iterdir()) if (self.root / folder).is_dir() else []


def publish_to_folder(root: Path, addition: Addition | None, options: Options) -> Changes:
    """Plan a publish and apply it, under a lock."""
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file, and a site is a folder. Choose another place with --to.")
    place = _Folder(root)
    # The lock lives outside the site, which may be uploaded as it is.
    lock = Path(gettempdir(), f"reportgen-{hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]}.lock")
    try:
        with FileLock(lock, timeout=_LOCK_SECONDS, mode=0o666):
            changes = plan(place, addition, options)
            if not options.dry_run:
                if place.read(manifest.FILE_NAME) is None:
                    write_all({root / manifest.FILE_NAME: empty_site(changes)})
                write_all({root / path: content for path, content in changes.items()})
    except Timeout:
        remedy = "Try again when it is done."
        raise EnvironmentProblem(f"Another publish has held {root} for {_LOCK_SECONDS} s. {remedy}") from None
    return changes
