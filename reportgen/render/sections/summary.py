"""The Summary section: the verdict, the headline numbers, and what should worry the reader."""

from dataclasses import replace

from markupsafe import Markup

from reportgen.changes.outcome import what_moved
from reportgen.findings.finding import Assumption
from reportgen.render.charts.figure import Figure, Words
from reportgen.render.gates import gate_table
from reportgen.render.sections import changes, method
from reportgen.render.sections.common import AXIS_HEIGHT, LINE_HEIGHT, cut_for_print
from reportgen.render.tables import Table
from reportgen.render.view import Values, View
from reportgen.render.wording import findings, headlines, raters, verdict
from reportgen.render.wording.language import capital
from reportgen.results.records import Estimate
from reportgen.words.text import clean

_MOST_MODELS = 8
_MOST_PRINTED_MODELS = 5
_MOST_PRINTED_GATES = 6
_NAME_WIDTH = 30
_BASELINE_OPACITY = 0.6
_LOWEST_HEADING = 6  # HTML has h1 to h6.


def _notes_as_html(text: str) -> Markup:
    """Render the user's Markdown. Raw HTML stays text, and pictures are off, since the page fetches nothing."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    lines = [clean(line.expandtabs(4)) for line in text.splitlines()]
    tokens = parser.parse("\n".join(lines))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            depth = int(token.tag[1]) + 2  # below the section's own heading
            token.tag = f"h{min(_LOWEST_HEADING, depth)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _intervals_overlap(one: Estimate, other: Estimate) -> bool:
    return max(one.low or 0.0, other.low or 0.0) < min(one.high or 0.0, other.high or 0.0)


def _leaders_caption(view: View, estimates: list[Estimate]) -> str:
    """Say what the chart of the best models could be misread on, if anything. The leader's estimate comes first."""
    leader = estimates[0]
    if not view.has_rivals:
        return view.say("summary.lone", low=view.number(leader.low), high=view.number(leader.high))
    if len({estimate.value for estimate in estimates}) == 1:
        return view.say("summary.alike", count=len(estimates), value=view.number(leader.value))
    rival = estimates[1]
    is_won = view.results.verdict.decided and not view.results.challenges  # A challenger can qualify without a lead.
    if is_won and _intervals_overlap(leader, rival):
        return view.say("summary.overlap", model=view.short(leader.model), rival=view.short(rival.model))
    return ""


def _leaders_figure(view: View, models: list[str]) -> Figure | None:
    """Draw each model's primary metric with its interval. A lone model is set against the trivial baseline."""
    of_models = [view.estimates.summary(model, *view.primary) for model in models]
    estimates = [estimate for estimate in of_models if estimate and estimate.low is not None]
    if not estimates:
        return None
    rows = [
        view.store.row(estimate.model, row=row, value=estimate.value, low=estimate.low, high=estimate.high)
        for row, estimate in enumerate(estimates)
    ]

    baseline = headlines.baseline_of(view, view.primary)
    if baseline is None or view.has_rivals:
        baseline_line = {"value": estimates[0].value, "opacity": 0.0}
        guide = ""
    else:
        baseline_line = {"value": baseline, "opacity": _BASELINE_OPACITY}
        guide = view.say("summary.guessing", value=view.number(baseline))

    title = view.say(
        "summary.picture" if view.higher_is_better else "summary.picture_lower",
        metric=capital(view.metric(*view.primary)),
        level=view.level,
    )
    return Figure(
        kind="leaders",
        data={"rows": view.store.add("leaders", rows), "guessing": view.store.add("guessing", [baseline_line])},
        words=Words(title, _leaders_caption(view, estimates)),
        guide=guide,
        names=[view.short(estimate.model, _NAME_WIDTH) for estimate in estimates],
        height=AXIS_HEIGHT + LINE_HEIGHT * len(estimates),
    )


def _most_models(view: View) -> int | None:
    """Return how many models the summary has room for; None for all. It never leaves out just one in print."""
    if len(view.ranked) <= _MOST_PRINTED_MODELS + 1:
        return None
    return _MOST_PRINTED_MODELS if view.printed else _MOST_MODELS


def _shown_gates(view: View, gates: Table) -> Table:
    """Cut the table of gates short for print. Its caption is shown apart."""
    shown = cut_for_print(view, gates.rows, _MOST_PRINTED_GATES)
    remark = view.say.showing("table.first_rows", len(shown), len(gates.rows))
    return replace(gates, caption="", rows=shown, remark=remark)


def build(view: View) -> Values:
    """Build the section. Alone in print, it is a brief, which says where it came from and can be signed."""
    results = view.results
    notes = results.presentation.notes
    is_brief = results.presentation.sections == ["summary"]
    concerns = findings.concerns(view)
    gates = gate_table(view, gravest_first=True)
    change_headline, change_support = changes.describe_change(view)
    most_models = _most_models(view)
    leaves_out_models = most_models is not None and len(view.ranked) > most_models
    return {
        "verdict": verdict.describe_verdict(view),
        "decided": verdict.is_settled(view),
        "raters": raters.describe_raters(view),
        "rater_table": raters.rater_table(view),
        "moved": what_moved(results),
        "change_headline": change_headline,
        "change_support": change_support,
        "figure": _leaders_figure(view, headlines.leading_models(view, most_models)),
        "headline": headlines.headline_table(view, most_models),
        "all_models": headlines.headline_table(view) if leaves_out_models else None,
        "gates_outcome": gates.caption,
        "gates": _shown_gates(view, gates),
        "gates_failed": not all(gate.passed for gate in results.gates),
        "findings": concerns[: findings.MOST_SHOWN],
        "more_findings": concerns[findings.MOST_SHOWN :],
        "assumptions": len(findings.describe_findings(view, Assumption)),
        "notes": _notes_as_html(notes) if notes else None,
        "origin": method.origin(view) if is_brief else "",
        "is_signed": is_brief and view.printed and bool(results.challenges or results.raters),
    }
