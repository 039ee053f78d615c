"""Findings in words."""

from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.render import numbers
from reportgen.render.text import short
from reportgen.render.view import View
from reportgen.results.records import Argument, Finding


class Worded(NamedTuple):
    level: str
    title: str
    text: str
    cases: tuple[str, ...] = ()  # where a finding holds several times: the text, a line for each


def _argument(view: View, finding: Finding, name: str, value: Argument) -> str:
    say, count = view.say, finding.args.get("count")
    if isinstance(value, list):
        if name == "metrics":
            return say.series(map(say.metric, value[:4]), len(value))
        if name in ("classes", "groups"):
            return say.series(map(say.quoted, value[:6]), count if isinstance(count, int) else len(value))
        return say.series(map(short, value[:6]), len(value))
    if isinstance(value, str):
        if name in ("metric", "other_metric"):
            label = finding.args.get("label") if name == "metric" else None
            return say.metric(value, None if label is None else str(label))
        if name == "axis":
            return say(f"axis.{value}")
        return (
            say.quoted(value)
            if name in ("label", "positive", "group", "column", "by", "sheet", "separator")
            else short(value, 300 if name == "options" else 60)
        )
    if value is None or name in ("count", "rows", "before", "errors", "clusters"):
        return numbers.amount(value)
    formats = {"share": numbers.percent, "threshold": numbers.exact, "p": view.p_value, "bound": "{:.1e}".format}
    return formats.get(name, view.number)(value)  # type: ignore[operator,no-any-return]


def worded(view: View, finding: Finding) -> Worded:
    kind = finding.args.get("kind")
    try:
        values = {name: _argument(view, finding, name, value) for name, value in finding.args.items()}
        text = view.say(f"finding.{finding.code}.{kind or 'text'}", **values)
        return Worded(finding.level, view.say(f"finding.{finding.code}.title"), text)
    except (KeyError, InputError):  # from a later release, or an edited file
        details = ", ".join(f"{name}: {value}" for name, value in finding.args.items())
        return Worded(finding.level, short(finding.code), short(details, 300))


def concerns(view: View) -> list[Worded]:
    """All but the routine assumptions. One that holds for many models is said for the first three."""
    seen: dict[tuple[str, ...], list[Worded]] = {}
    for finding in view.results.findings:
        if finding.code != "assumed" or finding.level == "warning":
            key = finding.code, str(finding.args.get("kind")), str(finding.args.get("metric")), finding.level
            seen.setdefault(key, []).append(worded(view, finding))
    result = []
    for (code, *_), alike in seen.items():
        more = [view.say("summary.more_alike", count=len(alike) - 3)] if len(alike) > 3 else []
        # Findings of one kind end on the same advice, which is worth saying once.
        advice = view.say.sentences.get(f"finding.{code}.advice", "")
        lines = (*(own.text for own in alike[:3]), view.say.together([*more, advice]))
        result.append(alike[0]._replace(text=view.say.together(lines), cases=lines if alike[1:] else ()))
    return result


def assumptions(view: View) -> list[Worded]:
    return [worded(view, finding) for finding in view.results.findings if finding.code == "assumed"]
