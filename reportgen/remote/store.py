"""The file or the folder at an address. fsspec is imported only when one is opened."""

import re
import string
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import quote

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.remote.failures import NothingThere, Refused, explained, means_absent
from reportgen.words.addresses import links_of, public_address, public_path
from reportgen.words.messages import message

_Answer = TypeVar("_Answer")

_WEB = ("http", "https")
_S3 = ("s3", "s3a")
_GOOGLE = ("gs", "gcs")
_EXTRA = "'.[remote]'"
_PACKAGES = {"gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs", "abfss": "adlfs", "hf": "huggingface_hub"}
_SILENT_SECONDS = 60

# The system's own table is not asked, since on Windows it may call a script plain text.
_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".pdf": "application/pdf",
}
_PLAIN_TEXT = "text/plain; charset=utf-8"


def _scheme(link: str) -> str:
    return link.partition(":")[0].lower()


def _file_scheme(address: str) -> str:
    """Return the scheme of the link that names the file. A cache, as in simplecache::s3://, names none."""
    return next(_scheme(link) for link in links_of(address) if "://" in link)


def _settings(scheme: str) -> dict[str, Any]:
    """Return the settings of one kind of store. Nothing is cached, since other jobs write there too."""
    if scheme in _WEB:
        import aiohttp

        # A large file may take any time, while it keeps coming. `encoded` leaves a signature as it was made.
        timeout = aiohttp.ClientTimeout(total=None, sock_connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS)
        return {"encoded": True, "client_kwargs": {"timeout": timeout, "trust_env": True}}
    return {"use_listings_cache": False} if scheme in _S3 + _GOOGLE else {}


def _as_sent(link: str) -> str:
    """Put a link's scheme in lower case; and on the web, escape spaces and the like, but nothing a second time."""
    scheme = _scheme(link)
    link = scheme + link[len(scheme) :]
    if scheme in _S3 and re.match(r"[^/]*[:@]", link.partition("://")[2]):
        raise InputError(message("remote.login_in_s3", address=public_address(link)))
    return quote(link.partition("#")[0], safe=string.punctuation) if scheme in _WEB else link


def _open(address: str) -> tuple[Any, str]:
    """Return an address's file system, and its path there."""
    links = [_as_sent(link) for link in links_of(address)]
    schemes = [_scheme(link) for link in links]
    shown = public_address(address)
    try:
        import fsspec

        if unknown := [scheme for scheme in schemes if scheme not in {*fsspec.available_protocols(), *fsspec.registry}]:
            raise InputError(message("remote.unknown_scheme", address=shown, scheme=unknown[0]))
        settings = {scheme: _settings(scheme) for scheme in schemes} if len(links) > 1 else _settings(schemes[0])
        system, path = fsspec.url_to_fs("::".join(links), skip_instance_cache=True, **settings)
    except InputError:
        raise
    except ImportError as error:
        packages = [_EXTRA, *(_PACKAGES[scheme] for scheme in schemes if scheme in _PACKAGES)]
        if len(packages) == 1 and not set(schemes) <= {*_WEB, *_S3} and error.name != "fsspec":
            raise EnvironmentProblem(message("remote.needs_driver", address=shown, error=error)) from None
        raise EnvironmentProblem(message("remote.needs_packages", address=shown, packages=" ".join(packages))) from None
    except Exception as error:  # An archive is opened at once, and each store has errors of its own.
        if means_absent(error):
            raise NothingThere(message("remote.nothing_there", address=shown)) from None
        raise explained(error, address) from None
    return system, path


def _with_path(address: str, change: Callable[[str], str]) -> str:
    """Change the path of an address. A query stays, since one token may open a whole folder."""
    links = links_of(address)
    index = next(index for index, link in enumerate(links) if "://" in link)
    link = links[index]
    base, mark, query = link.partition("#")[0].partition("?") if _scheme(link) in _WEB else (link, "", "")
    links[index] = change(base) + mark + query
    return "::".join(links)


def below(address: str, path: str) -> str:
    """Return the address of a path within a folder."""
    if not path:
        return address
    path = quote(path) if _file_scheme(address) in _WEB else path
    return _with_path(address, lambda base: base + path if base.endswith("/") else f"{base}/{path}")


def folder_of(address: str) -> str:
    """Return the address of the folder that a file is in."""
    return _with_path(address, lambda base: base.rpartition("/")[0] + "/")


def file_name(address: str) -> str:
    """Return the last part of an address's path."""
    return PurePosixPath(public_path(address)).name


class Store:
    """What is at an address. Paths are relative to that, and the empty one is the address itself.

    An answer of None means that the store said it has no such file. Every other failure raises `Unreachable`.
    """

    def __init__(self, address: str) -> None:
        self.address = address
        self.name = public_address(address)
        self.system, self._root = _open(address)
        self._scheme = _file_scheme(address)
        self.can_list = self._scheme not in _WEB
        self.can_write = self.can_list and len(links_of(address)) == 1
        self.is_s3 = _scheme(address) in _S3
        self.is_on_disk = _scheme(address) in ("file", "local")

    def key(self, path: str = "") -> str:
        """Return the file system's own name for a path."""
        if not self.can_list:
            return below(self._root, path)
        return f"{self._root.rstrip('/')}/{path}" if self._root and path else self._root or path

    def ask(self, path: str, request: Callable[[str], _Answer]) -> _Answer | None:
        """Make a request about a path, which is handed over as its key."""
        try:
            return request(self.key(path))
        except Exception as error:  # Each store has errors of its own.
            if means_absent(error) or isinstance(error, IsADirectoryError | NotADirectoryError):
                return None
            failure = explained(error, below(self.address, path))
        raise failure  # Out here, it carries no trace of the library's error, which may hold a secret.

    def read(self, path: str = "") -> bytes | None:
        """Return a file's content."""
        return self.ask(path, self.system.cat_file)  # `cat` and `get` would take r[1].csv for a pattern.

    def first_bytes(self, size: int) -> bytes | None:
        """Return the start of the file at the address."""
        content: bytes | None = self.ask("", lambda key: self.system.cat_file(key, start=0, end=size))
        return content and content[:size]

    def download(self, path: str, target: Path) -> bool:
        """Copy a file to disk, and tell whether it was there."""

        def copy(key: str) -> bool:
            self.system.get_file(key, str(target))
            return target.is_file()

        return bool(self.ask(path, copy))

    def listing(self, folder: str = "") -> dict[str, bool]:
        """Map the names in a folder to whether each is a folder too. It is empty for a file, and on the web."""
        if not self.can_list:
            return {}
        start = f"{self.key(folder)}/".lstrip("/").replace("//", "/")
        names = {}
        for entry in self.ask(folder, lambda key: self.system.ls(key, detail=True)) or []:
            key = entry["name"].strip("/")
            if key.startswith(start):  # A file lists itself, and so does the marker of a folder.
                names[key.removeprefix(start)] = entry["type"] == "directory"
        return names

    def listing_if_allowed(self) -> dict[str, bool]:
        """List the address itself. One may be allowed to read a bucket's files, and not to list them."""
        try:
            return self.listing()
        except Refused:
            return {}

    def write(self, path: str, content: bytes) -> None:
        """Write a file, with its content type where the store keeps one."""
        content_type = _CONTENT_TYPES.get(PurePosixPath(path).suffix, _PLAIN_TEXT)

        def put(key: str) -> bool:
            if self._scheme in _S3:  # With no-cache, a browser asks whether its copy is still good.
                self.system.pipe_file(key, content, ContentType=content_type, CacheControl="no-cache")
            elif self._scheme in _GOOGLE:
                self.system.pipe_file(key, content, content_type=content_type)
            else:
                self.system.makedirs(key.rpartition("/")[0], exist_ok=True)
                self.system.pipe_file(key, content)
            return True

        if not self.ask(path, put):
            raise EnvironmentProblem(message("remote.cannot_write", address=public_address(below(self.address, path))))

    def delete(self, path: str) -> None:
        """Delete a file, and its folder if the store keeps empty ones."""
        self.ask(path, self.system.rm_file)
        folder = path.rpartition("/")[0]
        if folder and self._scheme not in _S3 + _GOOGLE and not self.listing(folder):
            self.ask(folder, self.system.rmdir)
