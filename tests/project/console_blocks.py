"""The manual's `console` blocks: commands after `$ `, each followed by what it prints.

A line of `...` stands for any number of lines that are left out. A block is run only if all its commands are of
`reportgen`, `head -N FILE`, `cat FILE` or `echo $?`.
"""

import re
import shlex
import sys
from contextlib import redirect_stderr
from pathlib import Path

CUT = "..."
_RUNNABLE = re.compile(r"reportgen .*|head -\d+ \S+|cat \S+|echo \$\?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


def steps(block):
    """Split a block into its commands, each with the lines shown under it."""
    parts = re.split(r"(?m)^\$ ", block)[1:]
    return [(command, shown) for command, *shown in map(str.splitlines, parts)]


def can_run(block):
    commands = [command for command, _ in steps(block)]
    return bool(commands) and all(map(_RUNNABLE.fullmatch, commands))


def agrees(shown, printed):
    """Tell whether the shown lines are the printed ones, but for cuts and dates."""
    pattern = "".join(r"(?:.*\n)*" if line == CUT else re.escape(_MOMENT.sub("DATE", line) + "\n") for line in shown)
    return bool(re.fullmatch(pattern, "".join(_MOMENT.sub("DATE", line) + "\n" for line in printed)))


class Terminal:
    """Runs commands one after another, and returns the lines that a terminal would show."""

    def __init__(self, run):
        self.run = run
        self.exit_code = 0

    def enter(self, command):
        text = self._output(*shlex.split(command, comments=True))
        text = text.replace(str(Path.cwd()), "/home/you/project")
        return [line.rstrip() for line in text.rstrip().splitlines()]

    def _output(self, program, *arguments):
        if program == "echo":
            return str(self.exit_code)
        if program == "reportgen":
            with redirect_stderr(sys.stdout):
                outcome = self.run(*arguments)
            self.exit_code = outcome.code
            return outcome.out
        lines = Path(arguments[-1]).read_text(encoding="utf-8").splitlines(keepends=True)
        count = int(arguments[0].removeprefix("-")) if program == "head" else None
        return "".join(lines[:count])


def replay(block, terminal, rewrite=False):
    """Run a block. Return it as it should read, and a complaint for each command that prints something else.

    With `rewrite`, the real output takes the place of a stale one, unless the author has cut lines out of that.
    """
    lines, complaints = [], []
    for command, shown in steps(block):
        printed = terminal.enter(command)
        if not agrees(shown, printed):
            if rewrite and CUT not in shown:
                shown = printed
            else:
                gone = [line for line in shown if line != CUT and line not in printed]
                complaints.append("\n".join([f"$ {command}", *printed, "--- Shown, but not printed:", *gone]))
        lines += [f"$ {command}", *shown]
    return "".join(f"{line}\n" for line in lines), complaints
