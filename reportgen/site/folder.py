"""A site in a folder."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.files import write_all
from reportgen.options.site import SiteOptions
from reportgen.site import layout, manifest
from reportgen.site.place import Changes, read_manifest
from reportgen.site.plan import Edit, Plan, empty_site, plan
from reportgen.words.messages import message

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
            raise InputError(message("site.folder_or_link", path=file))
        return file.read_bytes() if file.is_file() else None

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder."""
        path = self.root / folder
        return sorted(entry.name for entry in path.iterdir()) if path.is_dir() else []


def _apply(root: Path, changes: Changes) -> None:
    """Make the changes, and remove the folders that they leave empty."""
    if not (root / manifest.FILE_NAME).exists():
        write_all({root / manifest.FILE_NAME: empty_site(changes)})
    write_all({root / path: content for path, content in changes.items()})
    for path, content in changes.items():
        if content is None:
            with suppress(OSError):  # It is not empty.
                (root / path).parent.rmdir()


def publish_to_folder(root: Path, edit: Edit, options: SiteOptions) -> Plan:
    """Plan a publish and apply it, under a lock. The lock is in the site, since that is all that two jobs share."""
    if root.exists() and not root.is_dir():
        raise InputError(message("site.is_a_file", path=root))
    place = Folder(root)
    has_nothing_to_edit = edit.addition is None and not place.entries("")  # The plan then says so.
    if options.publishing.dry_run or has_nothing_to_edit:
        return plan(place, edit, options)

    # This refuses other people's folders, before a lock is left in them.
    read_manifest(place, may_be_lost=options.publishing.can_mend_manifest)
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / layout.LOCK, timeout=_LOCK_SECONDS, mode=0o666):
            planned = plan(place, edit, options)
            _apply(root, planned.changes)
    except Timeout:
        raise EnvironmentProblem(message("site.locked", path=root, seconds=_LOCK_SECONDS)) from None
    except NotADirectoryError:
        raise InputError(message("site.file_in_the_way", path=root)) from None
    return planned
