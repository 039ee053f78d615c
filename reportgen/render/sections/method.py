"""What was read, what was assumed, and how the numbers were made."""

import shlex

from reportgen.catalogue import parse_name
from reportgen.findings.finding import Assumption
from reportgen.render.view import Values, View
from reportgen.render.wording import findings
from reportgen.render.wording.paragraph import methods_paragraph
from reportgen.render.wording.verdict import describe_verdict
from reportgen.results.records import Source
from reportgen.words.text import short

_MOST_SOURCES = 30
_MOST_ARRAYS = 3  # They have no checksum to check, and are all alike.
_MOST_UNUSED = 100
_INTERVALS = (
    "wilson",
    "dirichlet",
    "delong_logit",
    "delong_newcombe",
    "influence_logit",
    "influence_log",
    "two_arms",
    "normal",
)
_TESTS = (
    "mcnemar",
    "delong",
    "mover",
    "influence",
    "unpaired",
    "corrected_t",
    "seeds",
    "wilcoxon",
    "each_dataset",
    "tango",
)


def describe_source(view: View, source: Source) -> list[tuple[str, str]]:
    """List how a file was read and its columns' roles, as terms and values."""
    say = view.say
    facts = []
    for key, value in source.reading.items():
        facts.append((say.term("reading", key), value if key == "sheet" else say.term("read_as", value)))
    for role, columns in source.roles.items():
        facts.append((say.term("role", role), say.series(map(short, columns[:8]), len(columns))))
    if source.unused:
        facts.append((say("role.unused"), say.series(map(short, source.unused[:_MOST_UNUSED]), len(source.unused))))
    return facts


def _formulas(view: View) -> list[list[str]]:
    results = view.results
    bases = {parse_name(estimate.metric).base for estimate in results.estimates}
    used = {estimate.method for estimate in results.estimates} | {test.test for test in results.comparisons}
    used |= {each.test for test in results.comparisons for each in test.sets} | {
        each.test for each in results.challenges
    }
    if view.study.seeds:
        used.add("seeds")
    keys: list[str] = [key for key in ("precision", "f", "roc_auc", "average_precision", "ece") if key in bases]
    if "precision" in bases:
        keys.append(f"zero_{results.settings.zero_division}")
    keys += ["intervals", *(key for key in _INTERVALS + _TESTS if key in used)]
    if results.settings.prevalence:
        keys.append("prevalence")
    if results.settings.weighted:
        keys.append("weighted")
    if results.settings.clustered:
        keys.append("clustered")
    return [view.say.each(f"formula.{key}.term", f"formula.{key}.text") for key in (*keys, "baseline")]


def _made(view: View) -> str:
    provenance = view.results.provenance
    date = provenance.created.replace("T", " ").replace("Z", " UTC")
    return view.say("method.made", version=provenance.reportgen, date=date)


def origin(view: View) -> str:
    """Say in a line what a report was made from."""
    sources = [source for source in view.results.provenance.sources if source.sha256]
    files = [f"{short(source.name)} (SHA-256 {(source.sha256 or '')[:12]})" for source in sources[:3]]
    return view.say.join(
        view.say("method.origin", files=view.say.series(files, len(sources))) if files else "",
        _made(view),
    )


def build(view: View) -> Values:
    """Build the section, with the command that makes the report again."""
    provenance = view.results.provenance
    command = list(provenance.command)
    if view.say.code != "en":
        command += ["--lang", view.say.code]
    for section in view.results.presentation.sections:
        command += ["--sections", section]
    if view.results.presentation.explain:
        command.append("--explain")
    if view.printed:
        command.append("--pdf")
    most = _MOST_SOURCES if any(source.sha256 for source in provenance.sources) else _MOST_ARRAYS
    more = len(provenance.sources) - most
    concerns, said = findings.concerns(view), findings.describe_findings(view, Assumption)
    hints = [each for each in concerns if each.flags and not any(each.flags in text for text in said)]
    return {
        "why": describe_verdict(view).why if not view.results.comparisons else "",
        "more_findings": concerns[findings.MOST_SHOWN if view.shows("summary") else 0 :] if view.printed else [],
        "hints": [view.say("join.titled", title=each.title, text=each.flags) for each in hints],
        "sources": [(source, describe_source(view, source)) for source in provenance.sources[:most]],
        "more_sources": view.say("summary.more_alike", count=more) if more > 0 else "",
        "assumptions": said,
        "paragraph": methods_paragraph(view),
        "formulas": _formulas(view),
        "made": _made(view),
        "command": shlex.join(command) if provenance.command else "",
    }
