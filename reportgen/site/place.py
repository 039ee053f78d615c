"""Where a site is kept: a folder, or a branch."""

from typing import Protocol

from reportgen import files
from reportgen.errors import InputError
from reportgen.site import manifest
from reportgen.words.messages import listed

Changes = dict[str, bytes | None]  # in the order of writing; None deletes

LOCK = ".reportgen.lock"
# What hosts and systems leave in a place that is otherwise empty.
_INCIDENTAL = frozenset(["CNAME", ".nojekyll", ".git", ".gitignore", ".gitkeep", ".DS_Store", "Thumbs.db", LOCK])


class Place(Protocol):
    """Paths are relative to the site's root, with forward slashes."""

    name: str

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder."""


def read_manifest(place: Place, may_be_lost: bool) -> manifest.Manifest | None:
    """Return the manifest, or None for an empty place and for a site that has lost it. Refuse any other place."""
    expected = _INCIDENTAL | {"runs", "assets", "latest"} if may_be_lost else _INCIDENTAL
    # Listed first: another publish writes the manifest before anything else.
    foreign = [name for name in place.entries("") if name not in expected and not name.endswith(files.STAGING_SUFFIX)]
    data = place.read(manifest.FILE_NAME)
    if data is not None and files.has_mark(data, manifest.MARK):
        return manifest.from_json(data, f"{place.name}: {manifest.FILE_NAME}")
    if foreign and files.SITE_MARK not in (place.read("index.html") or b""):
        raise InputError(
            f"{place.name} is not empty ({listed(sorted(foreign), 3)}), and is not a reportgen site. "
            "Choose an empty place, or an unused sub-folder with --prefix.",
        )
    return None
