"""The second pass over the rows. Three jobs need the finished metrics, and share one reading of the data."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.analysis.compare.flips import count_flips
from reportgen.analysis.sketches.buckets import Scan, add_scans, scan_piece
from reportgen.analysis.sketches.sampling import Sampling
from reportgen.analysis.uncertainty.influence import sum_influences
from reportgen.analysis.uncertainty.influence_sums import InfluenceSums
from reportgen.analysis.uncertainty.pairing import Paired
from reportgen.analysis.uncertainty.row_influence import Influence
from reportgen.core.arrays import Array, add_by_key
from reportgen.dataset.batch import Piece, Scope, Setup
from reportgen.runners import Runner


class SecondPassSums(NamedTuple):
    """What each job of the second pass found in some rows."""

    influence_sums: dict[Paired, InfluenceSums]
    scans: dict[Scope, Scan]
    both_wrong: dict[Paired, Array]


@dataclass(frozen=True, kw_only=True)
class SecondPass:
    """The jobs of the second pass. On a cluster, this is pickled and sent to the workers."""

    setup: Setup
    influences: dict[Paired, list[Influence]]  # to sum, for variances and covariances
    samplings: dict[Scope, Sampling]  # the runs to scan, for the sketches
    rivals: list[Paired]  # the runs whose shared errors are counted

    def run(self, runner: Runner, numbered_pieces: list[tuple[int, Piece]]) -> SecondPassSums:
        """Do the jobs on all pieces of the data. With no job to do, the data is not read."""
        if not (self.influences or self.samplings or self.rivals):
            return SecondPassSums(influence_sums={}, scans={}, both_wrong={})
        return runner.fold("estimating", self._sum_piece, numbered_pieces, _add_sums)

    def _sum_piece(self, numbered_piece: tuple[int, Piece]) -> SecondPassSums:
        """Load one piece, and do each job on it."""
        number, load_batches = numbered_piece
        batches = load_batches()
        return SecondPassSums(
            influence_sums=sum_influences(self.influences, batches),
            scans=scan_piece(self.setup, self.samplings, number, batches),
            both_wrong=count_flips(self.rivals, batches),
        )


def _add_sums(a: SecondPassSums, b: SecondPassSums) -> SecondPassSums:
    """Add what was found in different pieces."""
    return SecondPassSums(
        influence_sums=add_by_key(a.influence_sums, b.influence_sums),
        scans=add_by_key(a.scans, b.scans, add_scans),
        both_wrong=add_by_key(a.both_wrong, b.both_wrong),
    )
