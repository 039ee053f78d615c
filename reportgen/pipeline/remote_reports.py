"""Saved reports and sites at an address: telling which is there, and fetching it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.homes import public_name
from reportgen.ownership import ledger, marks
from reportgen.remote.failures import NothingThere, Refused
from reportgen.remote.store import Store, file_name, folder_of
from reportgen.results import storage
from reportgen.results.records import Results
from reportgen.site import layout, manifest
from reportgen.site.place import is_placeholder
from reportgen.words.addresses import path_on_disk, public_address, public_path
from reportgen.words.messages import message

# An address of one of these stands for its folder, as when it is copied from a browser.
_FRONT_FILES = (layout.PAGE, manifest.FILE_NAME)
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".gz", ".parquet", ".xlsx", ".npz", ".npy", ".zip")


class RemoteReport(NamedTuple):
    """A saved report that has been fetched."""

    name: str
    results: Results
    folder: Store | None  # that has its other files; None for a copy of metrics.json under another name


def _suffix(address: str) -> str:
    return PurePosixPath(file_name(address)).suffix.lower()


def _as_folder(address: str) -> str:
    return folder_of(address) if file_name(address) in _FRONT_FILES else address


def _report_name(address: str) -> str:
    """Name a report after its file or its folder, unless that is a home folder."""
    on_disk = path_on_disk(address)
    return public_name(Path(on_disk)) if on_disk else file_name(address)


def _from_file(address: str) -> RemoteReport | None:
    store = Store(address)
    content = store.read()
    if content is None:
        return None
    results = storage.from_json(content, store.name)
    if file_name(address) != storage.FILE_NAME:
        return RemoteReport(_report_name(address), results, None)
    folder = folder_of(address)
    return RemoteReport(_report_name(folder), results, Store(folder))


def _from_folder(folder: Store) -> RemoteReport | Store | None:
    """Return the report in a folder, or the folder itself if it is a site.

    Some hosts refuse every file that they lack, and some answer with a page. So both files are tried before a refusal
    counts.
    """
    refusal = None
    for name in (storage.FILE_NAME, manifest.FILE_NAME):
        try:
            content = folder.read(name)
        except Refused as error:
            refusal = error
            continue
        if content is None or content.lstrip().startswith(b"<"):
            continue
        if name == manifest.FILE_NAME:
            return folder
        results = storage.from_json(content, f"{folder.name.rstrip('/')}/{name}")
        return RemoteReport(_report_name(folder.address), results, folder)
    if refusal:
        raise refusal
    return None


def _find(address: str) -> RemoteReport | Store | None:
    """Return the report at an address, or the store of the site there."""
    address = _as_folder(address)
    return _from_file(address) if _suffix(address) == ".json" else _from_folder(Store(address))


def _is_unused(folder: Store) -> bool:
    """Tell whether a store shows that nothing was ever published to a folder.

    A bucket has no empty folders, so a mistyped one looks just like a new one. It therefore needs a placeholder,
    unless the whole bucket is empty.
    """
    if not folder.can_list:
        return False
    names = folder.listing()
    if not names and not folder.is_s3:
        return bool(folder.ask("", folder.system.isdir))
    names = names or Store(f"s3://{public_path(folder.address).partition('/')[0]}").listing()
    return all(not is_folder and is_placeholder(name) for name, is_folder in names.items())


def report_or_site(address: str, *, may_be_new: bool) -> RemoteReport | Store:
    """Return the report at an address, or the store of a site, which may have no run yet. Refuse any other address.

    With `may_be_new`, the user vouches for a folder in which a store lists nothing. A web server's 404 is never enough,
    since a private site answers so too.
    """
    if found := _find(address):
        return found
    folder = Store(_as_folder(address))
    if _suffix(folder.address) == ".json":
        raise NothingThere(message("remote.nothing_there", address=folder.name))
    names = folder.listing()
    is_new = may_be_new and folder.can_list and not names
    if is_new or layout.RUNS in names or _is_unused(folder):
        return folder
    key = "remote.no_baseline_in_store" if folder.can_list else "remote.no_baseline_on_web"
    raise NothingThere(message(key, address=folder.name))


def is_saved(address: str) -> bool:
    """Tell a saved report, or a site, from data. Data is not fetched for this."""
    if _suffix(address) in _DATA_SUFFIXES:
        return False
    store = Store(_as_folder(address))
    if _suffix(store.address) == ".json":
        start = store.first_bytes(storage.HEAD_BYTES) or b""
        return storage.starts_like_a_report(start, lambda: store.read() or b"")
    for name, mark in ((storage.FILE_NAME, marks.JSON_MARK), (manifest.FILE_NAME, manifest.MARK)):
        with suppress(Refused):  # as when a signature is for the address alone
            if marks.has_mark(store.read(name) or b"", mark):
                return True
    return False


def fetch_report(address: str) -> RemoteReport:
    """Fetch a saved report, from its folder or its file."""
    found = _find(address)
    if found is None:
        raise NothingThere(message("remote.no_report", address=public_address(address)))
    if isinstance(found, Store):
        raise InputError(message("remote.is_a_site", address=found.name.rstrip("/")))
    return found


@contextmanager
def files_beside(report: RemoteReport, names: Iterable[str]) -> Iterator[Path]:
    """Yield a temporary folder with those of these files that the report has, and the checksums that vouch for them."""
    with TemporaryDirectory(prefix="reportgen-") as scratch:
        if report.folder:
            for name in (ledger.FILE_NAME, *names):
                with suppress(Refused):
                    report.folder.download(name, Path(scratch, name))
        yield Path(scratch)
