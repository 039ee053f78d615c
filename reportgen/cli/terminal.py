"""What the command prints. Results go to stdout; progress, notes and errors go to stderr."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from reportgen.errors import tr
from reportgen.render.text import clean
from reportgen.runners import Progress


def _label(word: str, colour: int) -> str:
    is_coloured = sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    label = tr("{word}: ", word=word)
    return f"\x1b[{colour}m{label}\x1b[0m" if is_coloured else label


def error(message: str) -> None:
    """Print an error, which may have several lines."""
    print(_label(tr("Error"), 31), "\n".join(map(clean, message.split("\n"))), sep="", file=sys.stderr)


def warn(remarks: Iterable[str]) -> None:
    """Print warnings."""
    for remark in remarks:
        print(_label(tr("Warning"), 33), clean(remark), sep="", file=sys.stderr)


def note(remarks: Iterable[str]) -> None:
    """Print notes."""
    for remark in remarks:
        print(_label(tr("Note"), 2), clean(remark), sep="", file=sys.stderr)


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
