"""Keeps what is slow to make and the same every time: the Vega bundle, chart skeletons and compiled templates.

A wheel comes with these entries. Each is named after all that it depends on, so one that was prepared with other
versions than the installed ones is not found, and is made again in the user's cache.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.files import write_all

_CHECKSUM_BYTES = 32  # An entry starts with the SHA-256 of its content.
_PREPARED = Path(__file__).parents[1] / "_prepared"  # only in a wheel


def _users_cache() -> Path:
    import platformdirs

    return Path(os.environ.get("REPORTGEN_CACHE") or platformdirs.user_cache_dir("reportgen", appauthor=False))


def _load(path: Path) -> bytes | None:
    """Return an entry's content; None if it is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum = stored[:_CHECKSUM_BYTES]
    content = stored[_CHECKSUM_BYTES:]
    return content if hashlib.sha256(content).digest() == checksum else None


def load_or_make(name: str, key: str, make: Callable[[], bytes]) -> bytes:
    """Return a cache entry, made first if need be. `key` holds all that the content depends on.

    Without a cache folder that can be written, all still works.
    """
    key_hash = hashlib.sha256(key.encode()).hexdigest()[:16]
    file_name = f"{name}-{key_hash}"
    if prepared := _load(_PREPARED / file_name):
        return prepared
    path = _users_cache() / file_name
    content = _load(path)
    if content is None:
        content = make()
        with suppress(EnvironmentProblem, InputError, OSError):
            write_all({path: hashlib.sha256(content).digest() + content})
    return content
