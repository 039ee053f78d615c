"""Where a site is kept: a folder, a branch, or an address."""

from pathlib import Path
from typing import Protocol

from reportgen import files
from reportgen.errors import InputError
from reportgen.ownership import ledger, marks
from reportgen.site import layout, manifest
from reportgen.words.messages import listed, message

Changes = dict[str, bytes | None]  # in the order of writing; None deletes

# What hosts and systems leave in a place that is otherwise empty.
_PLACEHOLDERS = frozenset(
    ["CNAME", ".nojekyll", ".git", ".gitignore", ".gitkeep", ".keep", ".DS_Store", "Thumbs.db", layout.LOCK]
)
_OF_A_SITE = frozenset([layout.RUNS, layout.ASSETS, layout.LATEST, ledger.FILE_NAME])


class Place(Protocol):
    """Paths are relative to the site's root, with forward slashes."""

    name: str

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder."""


def is_placeholder(name: str) -> bool:
    """Tell whether a file may be all there is of a site that has no run yet."""
    return name in _PLACEHOLDERS or name.endswith(files.STAGING_SUFFIX)


def is_kept_by_a_site(folder: Path) -> bool:
    """Tell whether a folder on disk is a site, or one of its runs."""
    folder = folder.resolve()
    is_a_run = folder.parent.name == layout.RUNS and (folder / layout.ORIGIN).is_file()
    root = folder.parent.parent if is_a_run else folder
    file = root / manifest.FILE_NAME
    return file.is_file() and marks.has_mark(file.read_bytes(), manifest.MARK)


def _foreign_entries(place: Place, may_be_lost: bool) -> list[str]:
    """List what a place holds that does not belong in an empty one, or in a site that has lost its manifest."""
    names = [name for name in place.entries("") if not is_placeholder(name)]
    return [name for name in names if name not in _OF_A_SITE] if may_be_lost else names


def read_manifest(place: Place, *, may_be_lost: bool) -> manifest.Manifest | None:
    """Return the manifest, or None for an empty place and for a site that has lost it. Refuse any other place."""
    # Listed first: another publish writes the manifest before anything else.
    foreign = _foreign_entries(place, may_be_lost)
    data = place.read(manifest.FILE_NAME)
    if data is not None and marks.has_mark(data, manifest.MARK):
        return manifest.from_json(data, f"{place.name}: {manifest.FILE_NAME}")
    if foreign and marks.SITE_MARK not in (place.read(layout.PAGE) or b""):
        raise InputError(message("site.not_a_site", place=place.name, entries=listed(sorted(foreign), 3)))
    return None
