"""What a -1 or a -100 means among the flags of a multilabel truth."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.dataset.profile import Profile
from reportgen.findings.finding import Finding
from reportgen.findings.of_cells import NegativeIsNo, UnknownLabels


class Masking(NamedTuple):
    """Whether such flags are left out, and the note that says what was done."""

    is_needed: bool
    notes: list[Finding]


def decide_masking(profiles: Sequence[Profile]) -> Masking:
    """Take them as unknown beside 0 and 1. Where there is no 0, the labels are coded as -1 and 1."""
    cells = max(profile.unknown_flags for profile in profiles)
    if not cells:
        return Masking(is_needed=False, notes=[])
    if not any(profile.zero_flags for profile in profiles):
        return Masking(is_needed=False, notes=[NegativeIsNo()])
    return Masking(is_needed=True, notes=[UnknownLabels(count=cells)])
