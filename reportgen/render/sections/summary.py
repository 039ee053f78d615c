"""The verdict, the headline numbers, and what should worry the reader."""

from markupsafe import Markup

from reportgen.render import findings, headlines, verdict
from reportgen.render.gates import gate_table
from reportgen.render.text import clean
from reportgen.render.view import Values, View


def _notes(text: str) -> Markup:
    """Render Markdown. Raw HTML stays text, and pictures are off, since the page fetches nothing."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = parser.parse("\n".join(clean(line.expandtabs(4)) for line in text.splitlines()))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"  # below the section's own heading
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def build(view: View) -> Values:
    """Build the section."""
    notes = view.results.presentation.notes
    return {
        "verdict": verdict.describe_verdict(view),
        "decided": verdict.is_settled(view),
        "headline": headlines.headline_table(view),
        "gates": gate_table(view),
        "gates_failed": not all(gate.passed for gate in view.results.gates),
        "findings": findings.concerns(view),
        "assumptions": len(findings.describe_findings(view, "assumed")),
        "notes": _notes(notes) if notes else None,
    }
