"""Takes the private arguments out of findings, before anything is saved or rendered."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.findings.arguments import Private
from reportgen.findings.index import declaration_of
from reportgen.results.records import SavedFinding


class Parted(NamedTuple):
    """Findings, by who may see them."""

    for_report: list[SavedFinding]  # all, with their private lists emptied
    for_terminal: list[SavedFinding]  # those that lost something, whole


def _emptied(finding: SavedFinding, shows_data: bool) -> SavedFinding:
    """Return a finding as a report may hold it."""
    declaration = declaration_of(finding)
    assert declaration is not None
    arguments = dict(finding.args)
    for name, privacy in declaration.private_fields().items():
        if privacy is Private.ALWAYS or not shows_data:
            arguments[name] = []
    return replace(finding, args=arguments)


def part_by_privacy(findings: Iterable[SavedFinding], *, shows_data: bool) -> Parted:
    """Part newly made findings. `shows_data` says that the user has asked for the data's text in the report."""
    parted = Parted(for_report=[], for_terminal=[])
    for finding in findings:
        public = _emptied(finding, shows_data)
        parted.for_report.append(public)
        if public != finding:
            parted.for_terminal.append(finding)
    return parted
