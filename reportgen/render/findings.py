"""Findings in words."""

from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.render import numbers
from reportgen.render.text import clean, short
from reportgen.render.view import View
from reportgen.results.records import Argument, Finding

_MOST_COLUMNS = 12
_SAID_ELSEWHERE = ("assumed", "certain_probabilities", "unused_columns")  # As notes, in the section they concern.


class FindingText(NamedTuple):
    """A finding's sentences."""

    level: str
    title: str
    text: str
    flags: str = ""  # advice that names options: for the terminal and the method section
    cases: tuple[str, ...] = ()  # where a finding holds several times: the text, a line for each


def _format_argument(view: View, finding: Finding, name: str, value: Argument) -> str:
    say = view.say
    count = finding.args.get("count")
    if isinstance(value, list):
        if name == "metrics":
            return say.series(map(say.metric, value[:4]), len(value))
        if name == "columns":
            return say.series(map(say.quote, value[:_MOST_COLUMNS]), len(value))
        if name in ("classes", "groups", "entries", "answers", "spellings"):
            return say.series(map(say.quote, value[:6]), count if isinstance(count, int) else len(value))
        return say.series(map(short, value[:6]), len(value))
    if isinstance(value, str):
        if name in ("metric", "other_metric"):
            label = finding.args.get("label") if name == "metric" else None
            return say.metric(value, None if label is None else str(label))
        if name == "axis":
            return say(f"axis.{value}")
        if name in ("label", "positive", "group", "column", "by", "sheet", "separator"):
            return say.quote(value)
        if name == "options" and finding.args.get("kind") != "columns":
            return clean(value)  # They are to be pasted.
        return short(value, 300 if name == "options" else 60)
    if value is None or name in ("count", "rows", "before", "errors", "clusters"):
        return numbers.amount(value)
    formats = {"share": numbers.percent, "threshold": numbers.exact, "p": view.p_value, "bound": "{:.1e}".format}
    return formats.get(name, view.number)(value)  # type: ignore[operator,no-any-return]


def describe_finding(view: View, finding: Finding) -> FindingText:
    """Put a finding into words."""
    try:
        values = {name: _format_argument(view, finding, name, value) for name, value in finding.args.items()}
        key = f"finding.{finding.code}.{finding.args.get('kind') or 'text'}"
        flags = view.say(f"{key}_flags", **values) if f"{key}_flags" in view.say.sentences else ""
        return FindingText(finding.level, view.say(f"finding.{finding.code}.title"), view.say(key, **values), flags)
    except (KeyError, InputError):  # from a later release, or an edited file
        details = ", ".join(f"{name}: {value}" for name, value in finding.args.items())
        return FindingText(finding.level, short(finding.code), short(details, 300))


def describe_findings(view: View, *codes: str) -> list[str]:
    """Return the texts of the findings with these codes, with the options that would change them."""
    described = (describe_finding(view, finding) for finding in view.results.findings if finding.code in codes)
    return [view.say.join(finding.text, finding.flags) for finding in described]


def concerns(view: View) -> list[FindingText]:
    """Describe the findings of the summary. One that holds for many models is said for the first three."""
    seen: dict[tuple[str, ...], list[FindingText]] = {}
    for finding in view.results.findings:
        if finding.code not in _SAID_ELSEWHERE or finding.level == "warning":
            key = finding.code, str(finding.args.get("kind")), str(finding.args.get("metric")), finding.level
            seen.setdefault(key, []).append(describe_finding(view, finding))
    result = []
    for (code, *_), alike in seen.items():
        more = view.say("summary.more_alike", count=len(alike) - 3) if len(alike) > 3 else ""
        # Findings of one kind end on the same advice, which is worth saying once.
        advice = view.say.sentences.get(f"finding.{code}.advice", "")
        lines = (*(case.text for case in alike[:3]), view.say.join(more, advice))
        result.append(alike[0]._replace(text=view.say.join(*lines), cases=lines if alike[1:] else ()))
    return result
