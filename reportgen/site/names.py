"""The names of runs, series and sub-folders. Each becomes a folder, and a part of an address."""

import re

from reportgen.errors import InputError
from reportgen.words.messages import message, quoted

NAME_PATTERN = r"[^\W_](?:[\w.+@=-]{0,78}[^\W_])?"
_MOST_BYTES = 200
_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)  # Windows has no such files.


def is_plain_name(name: str) -> bool:
    """Tell whether a name is safe as a folder on every system, and in an address."""
    if not re.fullmatch(NAME_PATTERN, name) or _DEVICES.fullmatch(name):
        return False
    return len(name.encode()) <= _MOST_BYTES


def check_name(name: str, flag: str) -> None:
    """Refuse a flag's value that cannot name a folder."""
    if not is_plain_name(name):
        raise InputError(message("site.bad_name", flag=flag, name=quoted(name)))


def prefix_levels(prefix: str | None) -> list[str]:
    """Split the site's sub-folder into its checked levels."""
    levels = prefix.rstrip("/").split("/") if prefix else []
    for level in levels:
        check_name(level, "--prefix")
    return levels
