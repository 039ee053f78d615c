"""What an evaluation gives, whether it read data or opened a saved report."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.pipeline.wrong_rows import ErrorTable
from reportgen.results.records import Results, SavedFinding


class Evaluation(NamedTuple):
    """A report's results, and the table of wrong rows, which is empty unless rows were asked for."""

    results: Results
    errors: ErrorTable
    private: Sequence[SavedFinding] = ()  # whole findings, of which the results hold only a part
    was_saved: bool = False  # It was loaded, and no data was read.

    def private_notes(self) -> list[str]:
        """Say what the report leaves out, for the terminal."""
        from reportgen.render.view import View
        from reportgen.render.wording.findings import private_notes

        return private_notes(View(self.results), self.private)
