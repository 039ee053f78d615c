"""What the command prints. Results go to stdout; progress, notes and errors go to stderr."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from reportgen.errors import tr
from reportgen.render.text import clean
from reportgen.runners import Progress


def write(content: str | bytes, stream: TextIO | None = None) -> None:
    """Write to stdout. A reader that has gone, as `head` does, must not change the exit code."""
    stream = stream or sys.stdout
    try:
        stream.write(content + "\n") if isinstance(content, str) else stream.buffer.write(content)
        stream.flush()
    except OSError as failure:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or the flush at exit would fail again
        if failure.errno not in (errno.EPIPE, errno.EINVAL, errno.EBADF):  # Windows says EINVAL.
            raise


def _label(word: str, colour: int) -> str:
    is_coloured = sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    label = tr("{word}: ", word=word)
    return f"\x1b[{colour}m{label}\x1b[0m" if is_coloured else label


def error(message: str) -> None:
    """Print an error, which may have several lines."""
    write(_label(tr("Error"), 31) + "\n".join(map(clean, message.split("\n"))), sys.stderr)


def warn(remarks: Iterable[str]) -> None:
    """Print warnings."""
    for remark in remarks:
        write(_label(tr("Warning"), 33) + clean(remark), sys.stderr)


def note(remarks: Iterable[str]) -> None:
    """Print notes."""
    for remark in remarks:
        write(_label(tr("Note"), 2) + clean(remark), sys.stderr)


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    """Yield a callback that shows progress, on a terminal only."""
    if quiet or not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich import console, progress

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TaskProgressColumn()
    stderr = console.Console(stderr=True)
    with progress.Progress(*columns, console=stderr, transient=True, redirect_stdout=False) as bar:
        stages: dict[str, progress.TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                for task in stages.values():
                    bar.remove_task(task)
                stages.clear()
                stages[stage] = bar.add_task(stage, total=total or None)
            bar.update(stages[stage], completed=done)

        yield show
