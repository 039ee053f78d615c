"""A site in a folder."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.files import write_all
from reportgen.options.site import SiteOptions
from reportgen.site import manifest
from reportgen.site.place import LOCK, Changes, read_manifest
from reportgen.site.plan import Edit, Plan, empty_site, plan

_LOCK_SECONDS = 300


class Folder:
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


def _apply(root: Path, changes: Changes) -> None:
    if not (root / manifest.FILE_NAME).exists():
        write_all({root / manifest.FILE_NAME: empty_site(changes)})
    write_all({root / path: content for path, content in changes.items()})
    for path in (path for path, content in changes.items() if content is None):
        with suppress(OSError):
            (root / path).parent.rmdir()  # only if it is empty


def publish_to_folder(root: Path, edit: Edit, options: SiteOptions) -> Plan:
    """Plan a publish and apply it, under a lock. The lock is in the site, since that is all that two jobs share."""
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file, and a site is a folder. Choose another place with --to.")
    place = Folder(root)
    if options.publishing.dry_run or not (edit.addition or place.entries("")):
        return plan(place, edit, options)
    read_manifest(
        place, options.publishing.rebuild or options.publishing.remove is not None
    )  # Other people's folders get no lock.
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / LOCK, timeout=_LOCK_SECONDS, mode=0o666):
            planned = plan(place, edit, options)
            _apply(root, planned.changes)
    except Timeout:
        remedy = "Try again when it is done."
        raise EnvironmentProblem(f"Another publish has held {root} for {_LOCK_SECONDS} s. {remedy}") from None
    except NotADirectoryError:
        raise InputError(f"Cannot make {root}: a file stands in the way. Choose another place with --to.") from None
    return planned
