"""The checksums of the files that were written to a folder or a site.

They are kept in a file of their own, since CSV and JSON have no room for one.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

FILE_NAME = ".reportgen-files"

_HEADING = "# Checksums, by which reportgen replaces only the files that nobody has changed. Keep it with them."
_DIGITS = 32


def checksum(content: bytes | Iterable[bytes]) -> str:
    """Hash a file's content. Carriage returns do not count, since git adds them on Windows."""
    digest = hashlib.sha256()
    for block in [content] if isinstance(content, bytes) else content:
        digest.update(block.replace(b"\r", b""))
    return digest.hexdigest()[:_DIGITS]


class Version(NamedTuple):
    """One content that a file was given."""

    kind: str  # so that one kind of output never replaces another
    checksum: str


class Ledger:
    """The versions of each file, by its path from the ledger's folder."""

    def __init__(self, stored: bytes | None) -> None:
        self._versions: dict[str, set[Version]] = defaultdict(set)
        for line in (stored or b"").decode(errors="replace").splitlines():
            match line.split():
                case [name, kind, digits]:  # Any other line is the heading, or is left from a merge.
                    self._versions[unquote(name, errors="surrogateescape")].add(Version(kind, digits))

    def versions(self, name: str) -> set[Version]:
        """Return what a file may hold if nobody has changed it. There is nothing for a file that is not listed."""
        return self._versions.get(name, set())

    def is_ours(self, name: str, present: Version, looks_untouched: Callable[[], bool]) -> bool:
        """Tell whether a file is still as we wrote it. Only one that is not listed is judged by its looks."""
        if versions := self.versions(name):
            return present in versions
        return looks_untouched()

    def record(self, name: str, new: Version, replaced: str | None) -> None:
        """Note a file's new version, and the checksum of what it replaces.

        The ledger is written before its files. With both versions, it is true wherever a run is killed.
        """
        kept = {version for version in self.versions(name) if version.checksum == replaced}
        if replaced and not kept:
            kept = {Version(new.kind, replaced)}
        self._versions[name] = {new, *kept}

    def forget(self, name: str) -> None:
        """Drop a file that is to be deleted."""
        self._versions.pop(name, None)

    def to_bytes(self) -> bytes:
        """Encode the ledger, with a line for each version."""
        lines = [
            f"{quote(name, errors='surrogateescape')} {version.kind} {version.checksum}"
            for name, versions in self._versions.items()
            for version in versions
        ]
        return "\n".join([_HEADING, *sorted(lines), ""]).encode()
