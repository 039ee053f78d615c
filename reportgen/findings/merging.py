"""Findings that hold for several files or models are given once, and name no folder."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from reportgen.findings.arguments import Style
from reportgen.findings.finding import Finding


def _fields_of_style(finding: Finding, *styles: Style) -> list[str]:
    return [name for name, style in finding.styles().items() if style in styles]


def merge_alike(findings: Iterable[Finding]) -> list[Finding]:
    """Join the findings that differ only in their files or their models. Each keeps the place of its first."""
    merged: dict[str, Finding] = {}
    for finding in findings:
        subjects = _fields_of_style(finding, Style.FILES, Style.MODELS)
        rest = {name: value for name, value in finding.arguments().items() if name not in subjects}
        likeness = repr((finding.code, rest))
        earlier = merged.get(likeness, finding)
        joined = {name: list(dict.fromkeys(getattr(earlier, name) + getattr(finding, name))) for name in subjects}
        merged[likeness] = replace(finding, **joined)
    return list(merged.values())


def with_files_renamed(finding: Finding, rename: Callable[[str], str]) -> Finding:
    """Return a finding with other names for its files."""
    renamed = {name: list(map(rename, getattr(finding, name))) for name in _fields_of_style(finding, Style.FILES)}
    return replace(finding, **renamed)
