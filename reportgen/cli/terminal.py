"""What the command prints. Results go to stdout; progress, notes and errors go to stderr."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from reportgen.runners import Progress, Step
from reportgen.words.messages import message
from reportgen.words.text import clean

# The terminal's codes for them
_RED = 31
_YELLOW = 33
_FAINT = 2


def write(content: str | bytes, stream: TextIO | None = None) -> None:
    """Write to stdout. A reader that has gone, as `head` does, must not change the exit code."""
    stream = stream or sys.stdout
    try:
        if isinstance(content, str):
            stream.write(content + "\n")
        else:
            stream.buffer.write(content)
        stream.flush()
    except OSError as failure:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or the flush at exit would fail again
        if failure.errno not in (errno.EPIPE, errno.EINVAL, errno.EBADF):  # Windows says EINVAL.
            raise


def _label(key: str, colour: int) -> str:
    """Return the word that starts a line on stderr, in colour where the terminal allows."""
    label = message(key)
    is_coloured = sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    return f"\x1b[{colour}m{label}\x1b[0m" if is_coloured else label


def error(text: str) -> None:
    """Print an error, which may have several lines."""
    lines = map(clean, text.split("\n"))
    write(_label("cli.error", _RED) + "\n".join(lines), sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    """Print warnings."""
    for text in warnings:
        write(_label("cli.warning", _YELLOW) + clean(text), sys.stderr)


def note(notes: Iterable[str]) -> None:
    """Print notes."""
    for text in notes:
        write(_label("cli.note", _FAINT) + clean(text), sys.stderr)


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    """Yield a callback that shows progress, on a terminal only."""
    if quiet or not sys.stderr.isatty():
        yield lambda step, done, total: None
        return
    from rich import console, progress

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TaskProgressColumn()
    stderr = console.Console(stderr=True)
    with progress.Progress(*columns, console=stderr, transient=True, redirect_stdout=False) as bar:

        def show(step: Step, done: int, total: int) -> None:
            """Move the bar on. Each step has a new one, since a bar's total cannot be made unknown again."""
            description = message(f"progress.{step}")
            if bar.tasks and bar.tasks[0].description != description:
                bar.remove_task(bar.tasks[0].id)
            if not bar.tasks:
                bar.add_task(description, total=total or None)
            bar.update(bar.tasks[0].id, completed=done)

        yield show
