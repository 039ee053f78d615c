"""CSV, Markdown and JUnit XML."""

import csv
import io
from xml.etree import ElementTree

from reportgen.files import CSV_HEADER
from reportgen.render import findings, verdict
from reportgen.render.gates import gate_grid
from reportgen.render.tables import Cell, Grid
from reportgen.render.text import clean, for_markdown, for_spreadsheet
from reportgen.render.view import View
from reportgen.results.records import Results

JUNIT_MARK = b'<testsuite name="reportgen"'


def csv_text(results: Results) -> str:
    stream = io.StringIO()
    writer, safe = csv.writer(stream, lineterminator="\n"), dict[str | None, str | None]({None: None})
    writer.writerow(CSV_HEADER.split(","))
    for e in results.estimates:
        for text in (e.model, e.label, e.by, e.group, e.method):
            if text not in safe:
                safe[text] = for_spreadsheet(text or "")
        names = safe[e.model], e.metric, safe[e.label], safe[e.by], safe[e.group], e.across
        writer.writerow((*names, e.value, e.se, e.low, e.high, safe[e.method], e.reason))
    return stream.getvalue()


def _markdown_table(grid: Grid) -> str:
    def text(cell: Cell) -> str:
        own = for_markdown(cell.text)
        return f"{f'**{own}**' if cell.strong else own} {for_markdown(cell.note)}".strip()

    rule = [":--" if grid.is_text(at) else "--:" for at in range(len(grid.head))]
    rows = [list(map(for_markdown, grid.head)), rule, *(list(map(text, row)) for row in (*grid.rows, *grid.foot))]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def markdown(results: Results) -> str:
    """Short enough for a comment on a pull request."""
    view = View(results)
    said, grid, say = verdict.spoken(view), verdict.headline_grid(view), view.say
    blocks = [
        f"## {for_markdown(view.title)}",
        f"**{for_markdown(said.headline)}** {for_markdown(say.together([said.evidence, said.why]))}",
        _markdown_table(grid),
        for_markdown(f"{verdict.facts_line(view)} · {grid.caption}"),
    ]
    if gates := gate_grid(view):
        blocks += [f"### {say('gates.title')}", for_markdown(gates.caption), _markdown_table(gates)]
    if concerns := findings.concerns(view):
        lines = (
            say("join.titled", title=f"**{for_markdown(own.title)}**", text=for_markdown(own.text)) for own in concerns
        )
        blocks += [f"### {say('summary.findings')}", "\n".join(f"- {line}" for line in lines)]
    return "\n\n".join(blocks) + "\n"


def junit(results: Results) -> bytes:
    failures = sum(not gate.passed for gate in results.gates)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", name="reportgen", tests=str(len(results.gates)), failures=str(failures), errors="0"
    )
    for gate in results.gates:
        case = ElementTree.SubElement(suite, "testcase", classname=clean(gate.model), name=clean(gate.rule))
        if not gate.passed:
            value = "undefined" if gate.value is None else repr(gate.value)
            ElementTree.SubElement(case, "failure", message=f"{clean(gate.rule)} does not hold: the value is {value}")
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"
