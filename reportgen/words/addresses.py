"""Addresses such as `s3://bucket/key`: telling one from a path, and which part of one may be shown.

A user name, a password, a query and a fragment may each be a secret. Every message passes through `without_secrets`,
and whatever else shows or stores an address asks `public_address`.
"""

import re
from urllib.parse import unquote

_SCHEME = r"[A-Za-z][A-Za-z0-9+._-]{1,30}"  # One letter would be a drive on Windows.
_START = re.compile(rf"(?:{_SCHEME}::)*{_SCHEME}://")
# fsspec chains addresses, as in zip://test.csv::https://host/all.zip
_BETWEEN_LINKS = re.compile(rf"::(?={_SCHEME}:[:/])")
_LINK = re.compile(rf"({_SCHEME}:/+)(.*)", re.DOTALL)  # A `Path` leaves only one of the slashes.
_IN_TEXT = re.compile(rf"{_SCHEME}:/\S*[^\s'\".,:;)>]")
_HOST_AND_PORT = re.compile(r"(?:\[[^\]]*\]|[^:]*)(?::\d+)?")


def is_address(location: str) -> bool:
    """Tell an address from a path."""
    return _START.match(location) is not None


def links_of(address: str) -> list[str]:
    """Split a chained address. The last link is the store, and the first is the file."""
    return _BETWEEN_LINKS.split(address)


def _before_query(text: str) -> str:
    return re.split(r"[?#]", text, maxsplit=1)[0]


def _without_login(rest: str) -> str:
    """Remove the user and the password from what follows the scheme."""
    authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
    if not _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2]):
        # The password has a slash or the like, which was not escaped. A query may have an @ of its own.
        login = _before_query(rest) if "@" in _before_query(rest) else rest
        return rest[login.rfind("@") + 1 :]
    return rest[authority.rfind("@") + 1 :]


def _public_link(link: str) -> str:
    parts = _LINK.fullmatch(link)
    if parts is None:
        return link
    scheme, rest = parts.groups()
    return scheme + _before_query(_without_login(rest))


def public_address(location: str) -> str:
    """Return an address without its login, query and fragment. A path is returned as it is."""
    if not is_address(location):
        return location
    return "::".join(map(_public_link, links_of(location)))


def without_secrets(text: str) -> str:
    """Cut every address in a text down to its public part."""
    return _IN_TEXT.sub(lambda found: "::".join(map(_public_link, links_of(found[0]))), text)


def public_path(address: str) -> str:
    """Return the host, folders and file of an address, as a path to take names from."""
    link = next(link for link in links_of(public_address(address)) if "://" in link)
    scheme, _, path = link.partition("://")
    return (unquote(path) if scheme.startswith("http") else path).strip("/")


def path_on_disk(location: str) -> str | None:
    """Return the path that a file:// address stands for, to take names from; None for any other location."""
    if not is_address(location) or not links_of(location)[-1].lower().startswith(("file:", "local:")):
        return None
    return "/" + public_path(location)


def split_input(word: str) -> tuple[str, str]:
    """Split MODEL=location. An equals sign within an address is a part of that, and the model is then empty."""
    model, _, location = word.partition("=")
    return (model, location) if model and location and not is_address(word) else ("", word)


def public_word(word: str) -> str:
    """Return a word of a command, which may be an address or MODEL=address, as it may be shown."""
    _, location = split_input(word)
    return word.removesuffix(location) + public_address(location)
