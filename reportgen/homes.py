"""A home folder is named after a person, so its name is kept out of reports."""

import os
from pathlib import Path

_FOLDERS_OF_HOMES = ("home", "Users")


def is_home(path: Path) -> bool:
    """Tell whether this is the user's home folder, or lies where the system keeps everyone's."""
    own = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 - Path.home raises where there is none
    for folder in (Path(os.path.abspath(path)), Path(os.path.realpath(path))):  # noqa: PTH100 - It keeps links.
        is_among_homes = len(folder.parts) == 3 and folder.parts[1] in _FOLDERS_OF_HOMES
        is_beside_own = folder.parent == own.parent and own.parent.name in _FOLDERS_OF_HOMES  # as in /nfs/home
        if folder == own or is_among_homes or is_beside_own:
            return not os.path.isfile(folder)  # noqa: PTH113 - Path.is_file raises on an overlong name
    return False


def public_name(path: Path) -> str:
    """Return the last part of a path, or ~ for a home folder."""
    return "~" if is_home(path) else path.name
