"""The entry point: turns failures into messages and exit codes."""

import gc
import io
import os
import signal
import sys
from contextvars import copy_context
from pathlib import Path

from reportgen.cli import terminal
from reportgen.cli.commands import app
from reportgen.errors import EnvironmentProblem, InputError, tr

BAD_INPUT, BAD_ENVIRONMENT = 2, 3


def _explain(error: BaseException) -> tuple[str, int]:
    if isinstance(error, InputError):
        return str(error), BAD_INPUT
    if isinstance(error, MemoryError):
        return tr("Out of memory. Try --stream, which reads the data in chunks."), BAD_ENVIRONMENT
    if isinstance(error, EnvironmentProblem | OSError):
        return str(error), BAD_ENVIRONMENT
    if isinstance(error, ImportError):
        return tr("A library did not load ({error}). Install reportgen again.", error=error), BAD_ENVIRONMENT
    plea = tr("This is a fault in reportgen. Please report it with the output of --debug.")
    return tr("Unexpected {name}: {error}\n{plea}", name=type(error).__name__, error=error, plea=plea), BAD_ENVIRONMENT


class _Terminated(SystemExit):
    """Raised by SIGTERM, so that temporary copies are removed on the way out."""


def _terminate(number: int, _: object) -> None:
    raise _Terminated


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # closed, as by >&-
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows would get the ANSI code page, which lacks β and most Chinese.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _run() -> None:
    try:
        app(prog_name="reportgen", windows_expand_args=False)  # It would take r[1].csv and f1[cat] for patterns.
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        message, code = _explain(error)
        terminal.error(message)
        sys.exit(code)


def main() -> None:
    """Run the command line."""
    gc.set_threshold(100_000)  # Imports make many objects and little garbage.
    _prepare_streams()
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        copy_context().run(_run)  # The language that it chooses does not outlast it.
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, before)
