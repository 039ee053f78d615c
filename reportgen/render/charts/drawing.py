"""Draws charts as SVG, here or in a second process. That one runs this file, which so imports nothing of ours."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from tempfile import TemporaryFile
from typing import Any

Specs = dict[str, dict[str, Any]]  # Vega-Lite specifications, by name
Drawings = dict[str, str]  # SVG, by the same names


def draw(specs: Specs, font_folder: str | None) -> Drawings:
    """Draw each chart. Labels are measured in the system's fonts, and in those of `font_folder`."""
    import vl_convert

    if font_folder:
        vl_convert.register_font_directory(font_folder)
    return {name: vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for name, spec in specs.items()}


def _start_process(specs: Specs, font_folder: str | None) -> subprocess.Popen[bytes] | None:
    """Start drawing in a second Python; None if there is none to start."""
    if not sys.executable or getattr(sys, "frozen", False):  # A frozen application would start itself again.
        return None
    try:
        with TemporaryFile() as request:  # A pipe would make us wait until the process reads it.
            request.write(json.dumps([specs, font_folder]).encode())
            request.seek(0)
            command = [sys.executable, "-P", __file__]
            return subprocess.Popen(command, stdin=request, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError:
        return None


def _answer_of(process: subprocess.Popen[bytes]) -> Drawings | None:
    """Wait for the process's drawings; None if it failed."""
    output, _ = process.communicate()
    try:
        drawings: Drawings = json.loads(output)
    except ValueError:
        return None
    return drawings


@contextmanager
def drawing_meanwhile(specs: Specs, font_folder: str | None) -> Iterator[Callable[[], Drawings]]:
    """Draw in a second process while the block runs, and yield a function that waits for the drawings.

    A thread would not do, since vl-convert holds the GIL. If the process fails, the charts are drawn here, where a
    fault of their own is raised as usual.
    """
    process = _start_process(specs, font_folder)

    @cache  # The process can be read only once, and `drawings` runs again after it has raised.
    def answer() -> Drawings | None:
        return _answer_of(process) if process else None

    @cache
    def drawings() -> Drawings:
        return answer() or draw(specs, font_folder)

    with ExitStack() as stack:
        if process:
            stack.enter_context(process)
            stack.callback(process.kill)
        yield drawings


if __name__ == "__main__":
    json.dump(draw(*json.load(sys.stdin)), sys.stdout)
