"""The two ways a run can fail that are not bugs."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The data or the options cannot be used. The message names the place and the remedy."""


class EnvironmentProblem(RuntimeError):
    """Something outside the data failed: a missing library, a font, git, a cluster."""


def quoted(text: object) -> str:
    """Users' text, short and with control characters escaped, for a message."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Iterable[object], most: int = 8) -> str:
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def suggestion(wanted: str, choices: Iterable[str]) -> str:
    """A sentence that points at the nearest choice, followed by the choices."""
    choices = list(choices)
    near = difflib.get_close_matches(wanted[:100], [c for c in choices[:2000] if len(c) < 200], n=1)
    hint = f"Did you mean {quoted(near[0])}? " if near else ""
    return f"{hint}There are: {listed(choices, 12)}."
