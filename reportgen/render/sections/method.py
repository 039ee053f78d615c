"""What was read, what was assumed, and how the numbers were made."""

import shlex
from typing import Any

from reportgen.catalogue import parse_name
from reportgen.render import findings
from reportgen.render.charts.figure import Store
from reportgen.render.text import short
from reportgen.render.view import View
from reportgen.results.records import Source

_MOST_SOURCES = 30


def described(view: View, source: Source) -> list[tuple[str, str]]:
    """A file's reading and its columns' roles, as pairs of a term and its value."""
    say = view.say

    def term(group: str, key: str) -> str:
        return say.sentences.get(f"{group}.{key}", key)

    reading = [
        (term("reading", key), value if key == "sheet" else term("read_as", value))
        for key, value in source.reading.items()
    ]
    roles = [
        (term("role", role), say.series(map(short, columns[:8]), len(columns)))
        for role, columns in source.roles.items()
    ]
    return reading + roles


def _formulas(view: View) -> list[tuple[str, str]]:
    results = view.results
    bases = {parse_name(metric).base for metric in {own.metric for own in results.estimates}}
    used = {own.method for own in results.estimates} | {own.test for own in results.comparisons}
    keys: list[str] = [key for key in ("precision", "f", "roc_auc", "average_precision", "ece") if key in bases]
    keys += [f"zero_{results.settings.zero_division}"] * ("precision" in bases)
    keys += [
        "intervals",
        *(
            key
            for key in ("wilson", "dirichlet", "delong_logit", "delong_newcombe", "influence_logit", "influence_log")
            if key in used
        ),
    ]
    keys += [key for key in ("mcnemar", "delong", "mover", "influence", "unpaired", "corrected_t") if key in used]
    keys += ["weighted"] * results.settings.weighted + ["clustered"] * results.settings.clustered + ["baseline"]
    return [(view.say(f"formula.{key}.term"), view.say(f"formula.{key}.text")) for key in keys]


def build(view: View, store: Store) -> dict[str, Any]:
    provenance = view.results.provenance
    shown_as = ["--lang", view.say.code] * (view.say.code != "en") + ["--pdf"] * view.printed
    more = len(provenance.sources) - _MOST_SOURCES
    return {
        "sources": [(source, described(view, source)) for source in provenance.sources[:_MOST_SOURCES]],
        "more_sources": view.say("summary.more_alike", count=more) if more > 0 else "",
        "assumptions": findings.assumptions(view),
        "formulas": _formulas(view),
        "made": view.say(
            "method.made", version=provenance.reportgen, date=provenance.created.replace("T", " ").replace("Z", " UTC")
        ),
        "command": shlex.join(provenance.command + shown_as) if provenance.command else "",
    }
