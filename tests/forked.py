"""Runs the command in a process of its own, without paying for a new Python's imports.

The process is forked from a server that has imported the package and done nothing else. Use it to kill a run, to
measure it or to race it against another. Where starting up is the point, use `helpers.COMMAND`.
"""

import itertools
import multiprocessing
import os
import sys
import tempfile

from reportgen.cli.main import main

# What the command imports only once it needs it.
_IMPORTED_AHEAD = [
    "reportgen.analysis.assemble",
    "reportgen.api",
    "reportgen.cli.program",
    "reportgen.dataset.from_files",
    "reportgen.pipeline.publishing",
    "numpy.random",
    "pydantic.type_adapter",  # by Typer
]
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(_IMPORTED_AHEAD)


def start(*arguments, variables=None, prepare=None, stderr=None):
    """Start the command in the working folder, and return its process.

    `variables` are added to its environment. It first calls `prepare`, which must be something that can be pickled.
    `stderr` names a file for its errors.
    """
    environment = os.environ | (variables or {})
    process = _PROCESSES.Process(target=_run, args=(arguments, environment, prepare, stderr))
    process.start()
    return process


def exit_code(process):
    process.join()
    return process.exitcode


def interrupt_after(function_name, calls, interruption):
    """Have a function of `os` call `interruption` once it has done its work `calls` times, and each time after."""
    function, count = getattr(os, function_name), itertools.count(1)

    def interrupting(*arguments):
        function(*arguments)
        if next(count) >= calls:
            interruption()

    setattr(os, function_name, interrupting)


def _run(arguments, environment, prepare, stderr):
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None  # The server has chosen one by its own environment.
    if stderr:
        os.dup2(os.open(stderr, os.O_WRONLY | os.O_CREAT), sys.stderr.fileno())
    if prepare:
        prepare()
    sys.argv = ["reportgen", *map(str, arguments)]
    main()
