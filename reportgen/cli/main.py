"""The entry point: turns failures into messages and exit codes."""

import gc
import io
import os
import sys
from contextvars import copy_context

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


def main() -> None:
    """Run the command line. The language that it chooses does not outlast it."""
    copy_context().run(_run)


def _run() -> None:
    gc.set_threshold(100_000)  # Imports make many objects and little garbage.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows would get the ANSI code page, which lacks β and most Chinese.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        try:
            app(prog_name="reportgen")
        finally:
            sys.stdout.flush()
    except (SystemExit, KeyboardInterrupt):
        raise
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except BaseException as error:  # A panic in a Rust library is no Exception.
        message, code = _explain(error)
        terminal.error(message)
        sys.exit(code)
