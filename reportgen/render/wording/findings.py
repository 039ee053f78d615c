"""Findings in words."""

from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.render import numbers
from reportgen.render.text import clean
from reportgen.render.view import View
from reportgen.render.wording.spots import describe_spot
from reportgen.results.records import Argument, Finding

MOST_SHOWN = 3  # on the first screen
_MOST_COLUMNS = 12
_SAID_ELSEWHERE = ("assumed", "certain_probabilities", "unused_columns", "could_show")  # As notes, where they belong.
_EVIDENCE = {
    "changes": ("baseline_differs",),
    "comparison": ("metrics_disagree", "near_perfect", "unpaired"),
    "matrix": ("class_only_predicted", "no_valid_answer", "only_mistakes"),
    "classes": ("weak_class", "imbalanced", "undefined_metric", "small_sample", "no_better_than_baseline"),
    "curves": ("flags_too_little", "scores_look_inverted", "scores_not_probabilities"),
    "calibration": ("miscalibrated", "certain_probabilities"),
    "mistakes": ("weak_spot", "no_picture"),
    "groups": ("train_test_gap", "judged_on_training_rows", "few_seeds", "seeds_differ"),
}


class FindingText(NamedTuple):
    """A finding's sentences."""

    level: str
    title: str
    text: str
    flags: str = ""  # advice that names options: for the terminal and the method section
    section: str = "method"  # where its evidence is
    label: str | None = None  # the class that it is about
    cases: tuple[str, ...] = ()  # where a finding holds several times: the text, a line for each


def _risk(share: float) -> str:
    return numbers.percent(share, 1 if share >= 0.01 else 3)


def _format_argument(view: View, finding: Finding, name: str, value: Argument) -> str:
    say = view.say
    count = finding.args.get("count")
    if isinstance(value, list):
        if name == "metrics":
            return say.series(map(say.metric, value[:4]), len(value))
        if name == "columns":
            return say.series(map(view.quote, value[:_MOST_COLUMNS]), len(value))
        if name in ("classes", "groups", "entries", "answers", "spellings"):
            return say.series(map(view.quote, value[:6]), count if isinstance(count, int) else len(value))
        return say.series(map(view.short, value[:6]), len(value))
    if isinstance(value, str):
        if name in ("metric", "other_metric"):
            label = finding.args.get("label") if name == "metric" else None
            return view.metric(value, None if label is None else str(label))
        if name == "axis":
            return say(f"axis.{value}")
        if name in ("label", "positive", "group", "other_group", "column", "by", "sheet", "separator"):
            return view.quote(value)
        if name == "options" and finding.args.get("kind") != "columns":
            return clean(value)  # They are to be pasted.
        return view.short(value, 300 if name == "options" else 60)
    if name == "spot" and isinstance(value, int):
        return describe_spot(view, view.results.weak_spots[value])
    if value is None or name in ("count", "rows", "before", "errors", "clusters"):
        return numbers.amount(value)
    formats = {
        "share": numbers.percent,
        "claimed": _risk,
        "observed": _risk,
        "threshold": numbers.exact,
        "p": view.p_value,
        "bound": "{:.1e}".format,
    }
    return formats.get(name, view.number)(value)


def _evidence(view: View, finding: Finding) -> tuple[str, str | None]:
    """Find the section that bears a finding out, and the class to look at there."""
    section = next((name for name, codes in _EVIDENCE.items() if finding.code in codes), "method")
    if "by" in finding.args:
        section = "groups"
    classes = finding.args.get("classes")
    label = classes[0] if isinstance(classes, list) and classes else finding.args.get("label")
    is_class = isinstance(label, str) and label in view.class_index and not view.task.has_positive_class
    return section, str(label) if is_class and section != "method" else None


def describe_finding(view: View, finding: Finding) -> FindingText:
    """Put a finding into words."""
    try:
        values = {name: _format_argument(view, finding, name, value) for name, value in finding.args.items()}
        key = f"finding.{finding.code}.{finding.args.get('kind') or 'text'}"
        advice = next(
            (each for each in (f"{key}_flags", f"finding.{finding.code}.flags") if each in view.say.sentences),
            "",
        )
        title, flags = view.say(f"finding.{finding.code}.title"), advice and view.say(advice, **values)
        return FindingText(finding.level, title, view.say(key, **values), flags, *_evidence(view, finding))
    except (LookupError, InputError):  # from a later release, or an edited file
        details = ", ".join(f"{name}: {value}" for name, value in finding.args.items())
        return FindingText(finding.level, view.short(finding.code), view.short(details, 300))


def describe_findings(view: View, *codes: str) -> list[str]:
    """Return the texts of the findings with these codes, with the options that would change them."""
    described = (describe_finding(view, finding) for finding in view.results.findings if finding.code in codes)
    return [view.say.join(finding.text, finding.flags) for finding in described]


def concerns(view: View) -> list[FindingText]:
    """Describe the findings of the summary. One that holds for many models is said for the best three."""
    seen: dict[tuple[str, ...], list[Finding]] = {}
    rank = {model: at for at, model in enumerate(view.ranked)}
    for finding in view.results.findings:
        if finding.code not in _SAID_ELSEWHERE or finding.level == "warning":
            key = finding.code, str(finding.args.get("kind")), str(finding.args.get("metric")), finding.level
            seen.setdefault(key, []).append(finding)
    result = []
    for (code, *_), found in seen.items():
        found.sort(key=lambda finding: rank.get(str(finding.args.get("model")), 0))
        alike = [describe_finding(view, finding) for finding in found]
        more = view.say("summary.more_alike", count=len(alike) - 3) if len(alike) > 3 else ""
        # Findings of one kind end on the same advice, which is worth saying once.
        advice = view.say.sentences.get(f"finding.{code}.advice", "")
        lines = (*(case.text for case in alike[:3]), view.say.join(more, advice))
        result.append(alike[0]._replace(text=view.say.join(*lines), cases=lines if alike[1:] else ()))
    return result
