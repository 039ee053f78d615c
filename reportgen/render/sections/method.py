"""The Data and method section: what was read, what was assumed, and how the numbers were made."""

from reportgen.catalogue import parse_name
from reportgen.findings.finding import Assumption
from reportgen.render.view import Values, View
from reportgen.render.wording import findings
from reportgen.render.wording.answers import describe_answers_read
from reportgen.render.wording.evidence import primary_comparisons
from reportgen.render.wording.paragraph import methods_paragraph
from reportgen.render.wording.verdict import describe_verdict
from reportgen.results.records import Presentation, Source
from reportgen.words.text import for_shell, short

_MOST_SOURCES = 30
_MOST_ARRAYS = 3  # They have no checksum to check, and are all alike.
_MOST_COLUMNS_OF_ROLE = 8
_MOST_UNUSED_COLUMNS = 100
_MOST_FILES_IN_ORIGIN = 3
_SHORT_HASH = 12  # digits
_UNNAMED_NOTES = "notes.md"  # Earlier releases saved the notes without their file's name.

# What has a definition under `[formula]` in the locales, in the order in which they are listed.
_METRICS = ("precision", "f", "roc_auc", "average_precision", "ece")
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
    "folds",
    "corrected_t",
    "seeds",
    "wilcoxon",
    "each_dataset",
    "tango",
)


def _list_columns(view: View, columns: list[str], most: int) -> str:
    return view.say.series(map(short, columns[:most]), len(columns))


def describe_source(view: View, source: Source) -> list[tuple[str, str]]:
    """List how a file was read and its columns' roles, as terms and values."""
    say = view.say
    facts = []
    for key, value in source.reading.items():
        is_users_name = key == "sheet"
        facts.append((say.term("reading", key), value if is_users_name else say.term("read_as", value)))
    for role, columns in source.roles.items():
        facts.append((say.term("role", role), _list_columns(view, columns, _MOST_COLUMNS_OF_ROLE)))
    if source.unused:
        facts.append((say("role.unused"), _list_columns(view, source.unused, _MOST_UNUSED_COLUMNS)))
    return facts


def _sources_part(view: View) -> Values:
    """Describe the first inputs, and count the others."""
    sources = view.results.provenance.sources
    has_files = any(source.sha256 for source in sources)
    shown = sources[: _MOST_SOURCES if has_files else _MOST_ARRAYS]
    left_out = len(sources) - len(shown)
    return {
        "sources": [(source, describe_source(view, source)) for source in shown],
        "more_sources": view.say("summary.more_alike", count=left_out) if left_out else "",
    }


def _findings_part(view: View) -> Values:
    """List the assumptions, the options that bear on the findings, and in print the findings that the summary lacks."""
    concerns = findings.concerns(view)
    assumptions = findings.describe_findings(view, Assumption)
    hints = []
    for concern in concerns:
        is_said = any(concern.flags in assumption for assumption in assumptions)
        if concern.flags and not is_said:
            hints.append(view.say("join.titled", title=concern.title, text=concern.flags))
    in_summary = findings.MOST_SHOWN if view.shows("summary") else 0
    return {
        "assumptions": assumptions,
        "hints": hints,
        "more_findings": concerns[in_summary:] if view.printed else [],
    }


def _methods_used(view: View) -> set[str | None]:
    """Collect the names of the report's intervals and tests."""
    results = view.results
    used = {estimate.method for estimate in results.estimates}
    for comparison in results.comparisons if view.shows_details("comparison") else primary_comparisons(view):
        used.add(comparison.test)
        used.update(in_dataset.test for in_dataset in comparison.sets)
    used.update(challenge.test for challenge in results.challenges)
    if view.study.seeds:
        used.add("seeds")
    return used


def _formulas(view: View) -> list[tuple[str, str]]:
    """Define the metrics, the intervals and the tests that the report uses, as terms and texts."""
    settings = view.results.settings
    metrics = {parse_name(estimate.metric).base for estimate in view.results.estimates}
    methods = _methods_used(view)

    keys: list[str] = []
    if view.task.has_spans:
        keys.append("strict" if settings.strict else "lenient")
    keys += [metric for metric in _METRICS if metric in metrics]
    if "precision" in metrics:
        keys.append(f"zero_{settings.zero_division}")
    if view.results.raters:
        keys.append("raters")
    keys.append("intervals")
    keys += [method for method in _INTERVALS + _TESTS if method in methods]
    if settings.prevalence:
        keys.append("prevalence")
    if view.study.weighted:
        keys.append("weighted")
    if view.study.clustered:
        keys.append("sentences" if settings.clusters_are_sentences else "clustered")
    if not view.task.has_spans:  # Nobody marks spans without reading the sentence.
        keys.append("baseline")
    return [(view.say(f"formula.{key}.term"), view.say(f"formula.{key}.text")) for key in keys]


def _presentation_words(presentation: Presentation) -> list[str]:
    """Spell the options that give a report its look."""
    usual = Presentation()
    values = {
        "--title": presentation.title,
        "--notes": (presentation.notes_file or _UNNAMED_NOTES) if presentation.notes else None,
        "--lang": None if presentation.lang == usual.lang else presentation.lang,
        "--paper": None if presentation.paper == usual.paper else presentation.paper,
        "--templates": presentation.templates,
        "--font": presentation.font,
    }
    words = []
    for flag, value in values.items():
        if value:
            words += [flag, value]
    for section in presentation.sections:
        words += ["--sections", section]
    if presentation.all_sections:
        words += ["--sections", "all"]
    if presentation.explain:
        words.append("--explain")
    return words


def _command(view: View) -> str:
    """Give the command that makes this form of the report again; nothing if no command made it."""
    recorded = view.results.provenance.command
    if not recorded:
        return ""
    words = [*recorded, *_presentation_words(view.results.presentation)]
    if view.printed:
        words.append("--pdf")
    return " ".join(map(for_shell, words))


def _made_by(view: View) -> str:
    provenance = view.results.provenance
    date = provenance.created.replace("T", " ").replace("Z", " UTC")
    return view.say("method.made", version=provenance.reportgen, date=date)


def origin(view: View) -> str:
    """Say in a line what a report was made from."""
    files = [
        f"{short(source.name)} (SHA-256 {source.sha256[:_SHORT_HASH]})"
        for source in view.results.provenance.sources
        if source.sha256
    ]
    if not files:
        return _made_by(view)
    named = view.say.series(files[:_MOST_FILES_IN_ORIGIN], len(files))
    return view.say.join(view.say("method.origin", files=named), _made_by(view))


def build(view: View) -> Values:
    """Build the section. It says why the verdict rests on its metric where there is no comparison to do so."""
    return {
        **_sources_part(view),
        "answers_read": describe_answers_read(view),
        **_findings_part(view),
        "why": "" if view.results.comparisons else describe_verdict(view).why,
        "paragraph": methods_paragraph(view),
        "formulas": _formulas(view),
        "made": _made_by(view),
        "command": _command(view),
    }
