"""Times reportgen beside its peers, in one run, and prints the ratios as Markdown.

    python benchmarks/speed.py [--scale 0.1] [--evidently PYTHON] [WORK ...]

"20x" says how many times faster than a peer we are, and "3 times" how many times as long as other work ours takes.
Evidently needs pandas<3, so it lives in an environment of its own; --evidently names that interpreter.
"""

import argparse
import os
import platform
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import speed_of_command as command
import speed_of_library as library
from timing import print_header

# Each takes a `Bench`, and prints its rows of the table.
WORKS = {
    work.__name__: work
    for work in (
        library.binary,
        library.classes,
        library.many_classes,
        library.groups,
        command.small,
        command.first,
        command.pdf,
        command.large,
        command.slices,
        command.stream,
        command.texts,
    )
}
LIBRARIES = ("numpy", "polars", "pandas", "scikit-learn", "rapidstats")


class Bench(NamedTuple):
    """The settings of a run."""

    scale: float
    folder: Path  # for inputs and reports
    evidently: str | None  # its interpreter

    def scaled(self, rows):
        """Return the number of rows to use in place of `rows`."""
        return int(rows * self.scale)


def parse_arguments():
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("works", nargs="*", metavar="WORK", help=f"of {', '.join(WORKS)}; default all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rows of the large inputs")
    parser.add_argument("--evidently", metavar="PYTHON")
    given = parser.parse_args()
    if unknown := [name for name in given.works if name not in WORKS]:
        parser.error(f"no such work: {', '.join(unknown)}. Choose from {', '.join(WORKS)}.")
    return given


def main():
    """Describe the machine, and print the table."""
    given = parse_arguments()
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {libraries}\n")
    print_header()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given.scale, Path(folder), given.evidently)
        for name in given.works or WORKS:
            WORKS[name](bench)


if __name__ == "__main__":
    main()
