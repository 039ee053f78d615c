"""Keeps what is slow to make and the same every time: the Vega bundle, chart skeletons and compiled templates."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.files import write_all


def load_or_make(name: str, key: str, make: Callable[[], bytes]) -> bytes:
    """Return a cache entry, made first if it is missing. Without a cache folder, all still works."""
    folder = Path(os.environ.get("REPORTGEN_CACHE") or platformdirs.user_cache_dir("reportgen", appauthor=False))
    path = folder / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:  # A damaged entry is made again.
            return stored[32:]
    content = make()
    with suppress(EnvironmentProblem, InputError, OSError):
        write_all({path: hashlib.sha256(content).digest() + content})
    return content
