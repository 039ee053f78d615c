"""Findings in words."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from reportgen.findings.arguments import Style
from reportgen.findings.finding import Finding
from reportgen.findings.index import declaration_of
from reportgen.render.view import View
from reportgen.render.wording.spots import describe_spot
from reportgen.results.records import SavedFinding
from reportgen.words import numbers
from reportgen.words.text import clean

MOST_SHOWN = 3  # on the first screen
_MOST_CASES = 3  # of one kind of finding, on one metric
_MOST_NAMES = 6
_MOST_COLUMNS = 12
_MOST_METRICS = 4
_LONG_TEXT = 300  # characters


class FindingText(NamedTuple):
    """A finding's sentences."""

    level: str
    title: str
    text: str
    flags: str = ""  # advice that names options: for the terminal and the method section
    section: str = "method"  # where its evidence is
    label: str | None = None  # the class that it is about
    cases: tuple[str, ...] = ()  # where a finding holds several times: the text, a line for each
    is_about_input: bool = True  # It may mean that the data was misread, or is not what was meant.


def _formatters(view: View, finding: SavedFinding) -> dict[Style, Callable[[Any], str]]:
    """Return the function that shows each style of argument in this finding's sentence."""
    say = view.say
    label = finding.args.get("label")
    count = finding.args.get("count")

    def names(items: list[str]) -> str:
        return say.series(map(view.short, items[:_MOST_NAMES]), len(items))

    def quoted_names(items: list[str]) -> str:
        total = count if isinstance(count, int) else len(items)
        return say.series(map(view.quote, items[:_MOST_NAMES]), total)

    return {
        Style.NAME: view.short,
        Style.QUOTED: view.quote,
        Style.CLASS: lambda name: "" if name is None else view.quote(name),
        Style.METRIC: lambda name: view.metric(name, None if label is None else str(label)),
        Style.OTHER_METRIC: view.metric,
        Style.AXIS: lambda axis: say(f"axis.{axis}"),
        Style.SPOT: lambda place: describe_spot(view, view.results.weak_spots[place]),
        Style.TO_PASTE: clean,
        Style.LONG_TEXT: lambda text: view.short(text, _LONG_TEXT),
        Style.FILES: names,
        Style.MODELS: names,
        Style.COLUMNS: lambda items: say.series(map(view.quote, items[:_MOST_COLUMNS]), len(items)),
        Style.CLASSES: quoted_names,
        Style.QUOTED_LIST: quoted_names,
        Style.EXAMPLES: lambda items: say.series(map(view.quote, items[:_MOST_NAMES]), len(items)),
        Style.METRICS: lambda items: say.series(map(say.metric, items[:_MOST_METRICS]), len(items)),
        Style.VALUE: view.number,
        Style.COUNT: numbers.amount,
        Style.SHARE: numbers.percent,
        Style.RISK: lambda share: numbers.percent(share, 1 if share >= 0.01 else 3),
        Style.THRESHOLD: numbers.exact,
        Style.P_VALUE: view.p_value,
        Style.SCIENTIFIC: numbers.scientific,
    }


def _linked_class(view: View, finding: SavedFinding, declaration: type[Finding]) -> str | None:
    """Find the class that the link to a finding's evidence should choose."""
    if view.task.has_positive_class or declaration.section == "method":
        return None
    for name, style in declaration.styles().items():
        label = finding.args.get(name)
        if style is Style.CLASSES and isinstance(label, list) and label:
            label = label[0]
        if style in (Style.CLASS, Style.CLASSES) and isinstance(label, str) and label in view.class_index:
            return label
    return None


def _values(view: View, finding: SavedFinding, declaration: type[Finding]) -> dict[str, str]:
    """Show each argument as its declaration says."""
    formatters = _formatters(view, finding)
    styles = declaration.styles()
    return {name: formatters[styles[name]](value) for name, value in finding.args.items() if name in styles}


def _sentence_key(finding: SavedFinding) -> str:
    return f"finding.{finding.code}.{finding.args.get('kind') or 'text'}"


def describe_private(view: View, finding: SavedFinding) -> str:
    """Say a finding's private arguments; nothing if it has none, or if they were taken out."""
    declaration = declaration_of(finding)
    key = f"{_sentence_key(finding)}_private"
    if declaration is None or key not in view.say.sentences:
        return ""
    if not any(finding.args.get(name) for name in declaration.private_fields()):
        return ""
    return view.say(key, **_values(view, finding, declaration))


def private_notes(view: View, findings: Sequence[SavedFinding]) -> list[str]:
    """Say the findings' private arguments, once for all models that have the same."""
    alike = defaultdict(list)
    for finding in findings:
        without_model = replace(finding, args=finding.args | {"model": ""})
        alike[describe_private(view, without_model)].append(finding)
    notes = []
    for first, *others in alike.values():
        models = [view.short(str(other.args["model"])) for other in others if "model" in other.args]
        notes.append(view.say.join(describe_private(view, first), _likewise(view, models)))
    return notes


def _likewise(view: View, models: list[str]) -> str:
    """Say that the sentence before holds for these models too, if there are any."""
    return view.say("summary.likewise", models=view.say.series(models[:_MOST_NAMES], len(models))) if models else ""


def _as_declared(view: View, finding: SavedFinding, declaration: type[Finding]) -> FindingText:
    """Fill in a finding's sentences."""
    say = view.say
    values = _values(view, finding, declaration)

    table = f"finding.{finding.code}"
    key = _sentence_key(finding)
    advice_keys = [each for each in (f"{key}_flags", f"{table}.flags") if each in say.sentences]
    return FindingText(
        level=finding.level,
        title=say(f"{table}.title"),
        text=say.join(say(key, **values), describe_private(view, finding)),
        flags=say(advice_keys[0], **values) if advice_keys else "",
        section=declaration.section,
        label=_linked_class(view, finding, declaration),
        is_about_input=declaration.section == "method" or declaration.doubts_input,
    )


def _as_saved(view: View, finding: SavedFinding) -> FindingText:
    """Show a finding that we have no sentence for, by its code and its arguments."""
    details = ", ".join(f"{name}: {value}" for name, value in finding.args.items())
    return FindingText(finding.level, view.short(finding.code), view.short(details, _LONG_TEXT))


def describe_finding(view: View, finding: SavedFinding) -> FindingText:
    """Put a finding into words."""
    declaration = declaration_of(finding)
    if declaration is None:  # It is from a later release.
        return _as_saved(view, finding)
    try:
        return _as_declared(view, finding, declaration)
    except (LookupError, TypeError, AttributeError, ValueError):  # The file was edited.
        return _as_saved(view, finding)


def describe_findings(view: View, *declarations: type[Finding], unless_in: Sequence[str] = ()) -> list[str]:
    """Return the texts of the findings that have these declarations' codes, with the options that would change them.

    Those that are part of a text in `unless_in` are left out.
    """
    codes = {declaration.code for declaration in declarations}
    described = [describe_finding(view, finding) for finding in view.results.findings if finding.code in codes]
    unsaid = [finding for finding in described if not any(finding.text in text for text in unless_in)]
    return [view.say.join(finding.text, finding.flags) for finding in unsaid]


def _is_for_summary(finding: SavedFinding) -> bool:
    """Tell whether the summary lists a finding. Some notes are said only where they belong."""
    declaration = declaration_of(finding)
    return finding.level == "warning" or declaration is None or declaration.is_summarised


def _for_other_model(view: View, first: SavedFinding, other: SavedFinding) -> str:
    """Name another model of which a finding says the same, with its numbers if they differ; "" if it says more."""
    declaration = declaration_of(first)
    if declaration is None or "model" not in other.args or other.args["model"] == first.args.get("model"):
        return ""
    sentence = view.say.join(*(view.say.sentences.get(_sentence_key(first) + end, "") for end in ("", "_private")))
    said = [name for name in first.args | other.args if name != "model" and f"{{{name}}}" in sentence]
    differing = [name for name in [*said, "label"] if first.args.get(name) != other.args.get(name)]
    model = view.short(str(other.args["model"]))
    if not differing:
        return model
    key = f"{_sentence_key(first)}_numbers"
    if not all(f"{{{name}}}" in view.say.sentences.get(key, "") for name in differing):
        return ""
    try:
        own_numbers = view.say(key, **_values(view, other, declaration))
    except (LookupError, TypeError, AttributeError, ValueError):  # The file was edited.
        return ""
    return view.say("summary.model_with", model=model, numbers=own_numbers)


def _cases(view: View, alike: list[SavedFinding]) -> tuple[list[FindingText], int]:
    """Describe the first few findings, each once for all the models that it holds for. Count those left over."""
    cases: list[FindingText] = []
    remaining = alike
    while remaining and len(cases) < _MOST_CASES:
        first, *others = remaining
        mentions = [_for_other_model(view, first, other) for other in others]
        remaining = [other for other, mention in zip(others, mentions, strict=True) if not mention]
        case = describe_finding(view, first)
        likewise = _likewise(view, list(filter(None, mentions)))
        cases.append(case._replace(text=view.say.join(case.text, likewise)))
    return cases, len(remaining)


def _rows_counted(view: View, finding: SavedFinding) -> str:
    """Say that a finding counts more rows than the tables do, if it does."""
    declaration = declaration_of(finding)
    raters = view.results.raters
    if declaration and declaration.counts_undecided and raters and raters.no_majority:
        return view.say("raters.counted_too", count=numbers.amount(raters.no_majority))
    return ""


def _as_one(view: View, alike: list[SavedFinding]) -> FindingText:
    """Describe findings of one kind under one title: for each metric the best models' first, and the advice once."""
    rank = {model: at for at, model in enumerate(view.ranked)}
    by_metric = defaultdict(list)
    for finding in sorted(alike, key=lambda finding: rank.get(str(finding.args.get("model")), 0)):
        by_metric[str(finding.args.get("metric"))].append(finding)

    cases = []
    left_out = 0
    for of_metric in by_metric.values():
        described, left_over = _cases(view, of_metric)
        cases += described
        left_out += left_over
    more = view.say("summary.more_alike", count=left_out) if left_out else ""
    advice = view.say.sentences.get(f"finding.{alike[0].code}.advice", "")
    lines = (*(case.text for case in cases), view.say.join(more, advice, _rows_counted(view, alike[0])))
    return cases[0]._replace(text=view.say.join(*lines), cases=lines if len(cases) > 1 else ())


def concerns(view: View) -> list[FindingText]:
    """Describe the findings of the summary, each kind once."""
    by_likeness = defaultdict(list)
    for finding in filter(_is_for_summary, view.results.findings):
        by_likeness[finding.code, str(finding.args.get("kind")), finding.level].append(finding)
    return [_as_one(view, alike) for alike in by_likeness.values()]
