"""The verdict, the headline numbers, and what should worry the reader."""

from dataclasses import replace

from markupsafe import Markup

from reportgen.changes.outcome import what_moved
from reportgen.findings.finding import Assumption
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.gates import gate_table
from reportgen.render.sections import changes, method
from reportgen.render.view import Values, View
from reportgen.render.wording import findings, headlines, verdict
from reportgen.render.wording.language import capital
from reportgen.results.records import Estimate
from reportgen.words.text import clean

_MOST_MODELS = 8
_PRINTED_MODELS = 5
_PRINTED_GATES = 6


def _notes(text: str) -> Markup:
    """Render Markdown. Raw HTML stays text, and pictures are off, since the page fetches nothing."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = parser.parse("\n".join(clean(line.expandtabs(4)) for line in text.splitlines()))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"  # below the section's own heading
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _overlap(a: Estimate, b: Estimate) -> bool:
    return max(a.low or 0.0, b.low or 0.0) < min(a.high or 0.0, b.high or 0.0)


def _leaders(view: View, models: list[str]) -> Figure | None:
    """Draw each model's primary metric with its interval."""
    say, metric = view.say, view.metric(*view.primary)
    found = [
        each for model in models if (each := view.estimates.summary(model, *view.primary)) and each.low is not None
    ]
    if not found:
        return None
    rows = [view.store.row(e.model, row=at, value=e.value, low=e.low, high=e.high) for at, e in enumerate(found)]
    baseline = headlines.baseline_of(view, view.primary)
    shows_baseline = baseline is not None and not view.has_rivals
    guessing = [{"value": baseline if shows_baseline else found[0].value, "opacity": 0.6 * shows_baseline}]
    data = {"rows": view.store.add("leaders", rows), "guessing": view.store.add("guessing", guessing)}
    if view.has_rivals:
        values = [each.value or 0.0 for each in found]
        ends = (found[values.index(end(values))] for end in (min, max))
        low, high = (say("summary.end", value=view.number(e.value), model=view.short(e.model, 30)) for e in ends)
        key = "summary.range" if min(values) < max(values) else "summary.alike"
        caption = say(key, count=len(found), low=low, high=high, value=view.number(values[0]))
        if view.results.verdict.decided and found[1:] and _overlap(found[0], found[1]):
            caption = say.join(caption, say("summary.overlap"))
    else:
        caption = say("summary.lone", low=view.number(found[0].low), high=view.number(found[0].high))
    key = "summary.picture" if view.higher_is_better else "summary.picture_lower"
    words = Words(say(key, metric=capital(metric), level=view.level), caption)
    guide = say("summary.guessing", value=view.number(baseline)) if shows_baseline else ""
    names = [view.short(each.model, 30) for each in found]
    return Figure("leaders", data, words, guide, names, height=36 + 24 * len(found))


def build(view: View) -> Values:
    """Build the section. Alone in print, it is a brief, which says where it came from and can be signed."""
    notes, concerns = view.results.presentation.notes, findings.concerns(view)
    most = (_PRINTED_MODELS if view.printed else _MOST_MODELS) if len(view.ranked) > _PRINTED_MODELS + 1 else None
    is_brief = view.results.presentation.sections == ["summary"]
    gates = gate_table(view)
    rows = sorted(gates.rows, key=lambda row: not row[-1].strong)  # Those that failed come first.
    most_gates = _PRINTED_GATES if view.printed else len(rows)
    return {
        "verdict": verdict.describe_verdict(view),
        "moved": what_moved(view.results),
        "change": changes.describe_change(view),
        "decided": verdict.is_settled(view),
        "figure": _leaders(view, headlines.leading_models(view, most)),
        "headline": headlines.headline_table(view, most),
        "all_models": headlines.headline_table(view) if most and len(view.ranked) > most else None,
        "gates": gates,
        "gate_rows": replace(
            gates,
            caption="",
            rows=rows[:most_gates],
            remark=view.say.showing("table.first_rows", most_gates, len(rows)),
        ),
        "gates_failed": not all(gate.passed for gate in view.results.gates),
        "findings": concerns[: findings.MOST_SHOWN],
        "more_findings": concerns[findings.MOST_SHOWN :],
        "assumptions": len(findings.describe_findings(view, Assumption)),
        "notes": _notes(notes) if notes else None,
        "origin": method.origin(view) if is_brief else "",
        "is_signed": is_brief and view.printed and bool(view.results.challenges),
    }
