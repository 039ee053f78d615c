"""The verdict, the headline numbers, and what should worry the reader."""

from typing import Any

from markupsafe import Markup

from reportgen.render import findings, verdict
from reportgen.render.charts.figure import Store
from reportgen.render.gates import gate_grid
from reportgen.render.text import clean
from reportgen.render.view import View


def _notes(text: str) -> Markup:
    """Raw HTML stays text. Pictures are off, since the page fetches nothing."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = parser.parse("\n".join(clean(line.expandtabs(4)) for line in text.splitlines()))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"  # below the section's own heading
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def build(view: View, store: Store) -> dict[str, Any]:
    notes = view.results.presentation.notes
    return {
        "verdict": verdict.spoken(view),
        "decided": view.results.verdict.decided,
        "headline": verdict.headline_grid(view),
        "gates": gate_grid(view),
        "gates_failed": not all(gate.passed for gate in view.results.gates),
        "findings": findings.concerns(view),
        "assumptions": len(findings.assumptions(view)),
        "notes": _notes(notes) if notes else None,
    }
