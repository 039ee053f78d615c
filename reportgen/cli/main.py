"""The entry point: turns failures into messages and exit codes.

It loads no library until it can catch the failure, since Python would exit with 1, which means that a gate failed.
"""

import atexit
import gc
import io
import os
import signal
import sys
from contextvars import copy_context
from pathlib import Path

from reportgen.cli.allocator import share_one_heap
from reportgen.errors import EnvironmentProblem, InputError
from reportgen.processor import avoid_slow_sort
from reportgen.words.addresses import without_secrets
from reportgen.words.messages import message

# Exit codes
BAD_INPUT = 2
BAD_ENVIRONMENT = 3


def _explain(error: BaseException) -> str:
    """Put a failure into words."""
    if isinstance(error, InputError | EnvironmentProblem | OSError):
        return without_secrets(str(error))
    if isinstance(error, MemoryError):
        return message("cli.out_of_memory")
    if isinstance(error, ImportError):
        return message("cli.broken_install", error=error)
    return message("cli.unexpected", name=type(error).__name__, error=error)


class _Terminated(SystemExit):
    """Raised by SIGTERM, so that temporary copies are removed on the way out."""


def _terminate(number: int, _: object) -> None:
    raise _Terminated


def _prepare_streams() -> None:
    """Make sure that stdout and stderr exist, and can take any character."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed, as by >&-
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows would get the ANSI code page, which lacks β and most Chinese.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _run() -> None:
    """Run the command, and turn a failure into a message and an exit code."""
    try:
        from reportgen.cli import terminal
        from reportgen.cli.program import program_for

        app = program_for(sys.argv[1:])
    except Exception as error:  # A library of the wrong version can raise anything.
        sys.stderr.write(message("cli.error") + message("cli.broken_install", error=error) + "\n")
        sys.exit(BAD_ENVIRONMENT)

    try:
        app(prog_name="reportgen", windows_expand_args=False)  # It would take r[1].csv and f1[cat] for patterns.
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        terminal.error(_explain(error))
        sys.exit(BAD_INPUT if isinstance(error, InputError) else BAD_ENVIRONMENT)


def main() -> None:
    """Run the command line."""
    gc.set_threshold(500_000)  # Imports make some 200,000 objects, and little garbage.
    atexit.register(gc.freeze)  # Or Python would search them all for garbage on its way out.
    avoid_slow_sort()
    share_one_heap()
    _prepare_streams()
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        copy_context().run(_run)  # The language that it chooses does not outlast it.
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, before)
