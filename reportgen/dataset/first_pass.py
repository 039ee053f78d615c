"""The first pass over the data, which checks every cell and profiles every run."""

from dataclasses import dataclass, replace
from functools import partial

from reportgen.columns.model_columns import Run
from reportgen.core.arrays import add_by_key
from reportgen.dataset.limits import check_limits
from reportgen.dataset.profile import Profile
from reportgen.dataset.profiling import profile_of
from reportgen.dataset.reading.cells import CellRules
from reportgen.dataset.reading.parts import Part
from reportgen.dataset.reading.pieces import read_parts
from reportgen.dataset.reading.remarks import Remarks
from reportgen.dataset.reading.rows import Rows
from reportgen.runners import Progress, Runner
from reportgen.words.messages import message


@dataclass(frozen=True, kw_only=True)
class FirstPass:
    """What reading some pieces gave. Those of a stream add."""

    profiles: dict[Run, Profile]
    remarks: Remarks
    rows: dict[Run, Rows]  # empty in a stream
    piece_sizes: list[dict[Run, int]]  # for each piece, how many rows of each run it holds

    @property
    def runs(self) -> list[Profile]:
        """List the profile of each run."""
        return list(self.profiles.values())

    def __add__(self, other: "FirstPass") -> "FirstPass":
        profiles = add_by_key(self.profiles, other.profiles)
        check_limits(profiles)
        return FirstPass(
            profiles=profiles,
            remarks=self.remarks + other.remarks,
            rows={},
            piece_sizes=self.piece_sizes + other.piece_sizes,
        )


def read_first_pass(pieces: list[list[Part]], rules: CellRules, streamed: bool, runner: Runner) -> FirstPass:
    """Read and profile every row. The runs come in the order of the inputs."""
    if streamed:
        read_piece = partial(_read_piece, rules=rules, keeps_rows=False)
        result = runner.fold("reading", read_piece, pieces, FirstPass.__add__)
    else:
        result = _read_piece(pieces[0], rules, keeps_rows=True, progress=runner.progress)

    tables = {part.models[0].origin.input_name: part.models[0].table for part in pieces[0]}
    inputs_with_rows = {profile.model.origin.input_name for profile in result.runs}
    for name, table in tables.items():
        if name not in inputs_with_rows:
            raise table.error(message("dataset.no_rows_left"))

    inputs = list(tables)
    runs = sorted(result.profiles, key=lambda run: inputs.index(result.profiles[run].model.origin.input_name))
    return replace(result, profiles={run: result.profiles[run] for run in runs})


def _read_piece(parts: list[Part], rules: CellRules, keeps_rows: bool, progress: Progress | None = None) -> FirstPass:
    """Read and profile the parts of one piece."""
    runs, remarks = read_parts(parts, rules, progress)
    profiles = {run: profile_of(rows) for run, rows in runs.items()}
    check_limits(profiles)
    return FirstPass(
        profiles=profiles,
        remarks=remarks,
        rows=runs if keeps_rows else {},
        piece_sizes=[{run: len(rows) for run, rows in runs.items()}],
    )
