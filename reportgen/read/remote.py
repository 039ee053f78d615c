"""Data at an address. It is copied to disk first, since a file is read several times."""

from contextlib import ExitStack
from pathlib import Path

from reportgen.read.formats.folder import is_hidden, is_named_as_part
from reportgen.read.formats.raw_files import scratch_file
from reportgen.remote.failures import NothingThere
from reportgen.remote.store import Store
from reportgen.words.messages import message


def _download(store: Store, path: str, target: Path) -> None:
    if not store.download(path, target):
        raise NothingThere(message("remote.nothing_there", address=f"{store.name}/{path}" if path else store.name))


def _copy_parts(store: Store, folder: str, listing: dict[str, bool], target: Path) -> None:
    """Copy a folder's parts. Its other entries are made empty, so that the report can name them as unread."""
    target.mkdir()
    for name, is_folder in listing.items():
        copy = target / name
        path = f"{folder}/{name}" if folder else name
        if copy.parent != target or is_hidden(copy):
            continue
        if is_folder and "=" in name:
            _copy_parts(store, path, store.listing(path), copy)
        elif not is_folder and is_named_as_part(copy):
            _download(store, path, copy)
        else:
            copy.mkdir()


def local_copy(address: str, cleanup: ExitStack) -> Path:
    """Copy the file, or the folder of parts, at an address. The copy lasts until `cleanup` is closed."""
    store = Store(address)
    target = scratch_file(cleanup)
    if listing := store.listing_if_allowed():
        _copy_parts(store, "", listing, target)
    else:
        _download(store, "", target)
    return target
