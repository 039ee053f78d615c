"""CSV, Markdown and JUnit XML."""

import csv
import io
from functools import cache
from xml.etree import ElementTree

from reportgen.files import CSV_HEADER
from reportgen.render.export.requested import requested_tables
from reportgen.render.gates import gate_table
from reportgen.render.sections.changes import describe_change
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording import findings, headlines, verdict
from reportgen.render.wording.evidence import describe_evidence
from reportgen.results.records import Results
from reportgen.words.text import clean, for_markdown, for_spreadsheet

JUNIT_MARK = b'<testsuite name="reportgen"'


def csv_text(results: Results) -> str:
    """Return every estimate as a row of CSV."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    safe = cache(for_spreadsheet)
    writer.writerow(CSV_HEADER.split(","))
    for row in results.estimates:
        names = safe(row.model), row.metric, safe(row.label or ""), safe(row.by or ""), safe(row.group or "")
        writer.writerow((*names, row.across, row.value, row.se, row.low, row.high, safe(row.method or ""), row.reason))
    return stream.getvalue()


def _markdown_cell(cell: Cell) -> str:
    text = f"**{for_markdown(cell.text)}**" if cell.strong else for_markdown(cell.text)
    return f"{text} {for_markdown(cell.note)}".strip()


def markdown_table(table: Table) -> str:
    """Return a table in GitHub's Markdown."""
    rule = [":--" if at < table.labels else "--:" for at in range(len(table.head))]
    rows = [map(for_markdown, table.head), rule, *(map(_markdown_cell, row) for row in table.rows + table.foot)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def markdown(results: Results) -> str:
    """Return a summary that is short enough for a comment on a pull request."""
    view = View(results)
    say = view.say
    table = headlines.headline_table(view)
    gates = gate_table(view)
    headline, support, why = verdict.describe_verdict(view)
    blocks = [
        f"## {for_markdown(view.title)}",
        f"**{for_markdown(headline)}** {for_markdown(support)}",
        markdown_table(table),
        for_markdown(f"{headlines.facts_line(view)} · {table.caption}"),
        for_markdown(say.join(describe_evidence(view), why)),
    ]
    if (change := describe_change(view))[0]:
        blocks.insert(1, f"**{for_markdown(change[0])}** {for_markdown(change[1])}")
    for title, asked in requested_tables(view):
        remarks = say.join(asked.caption, asked.remark, *(f"– {reason}" for reason in asked.reasons))
        blocks += filter(None, [f"### {for_markdown(title)}", markdown_table(asked), for_markdown(remarks)])
    if gates.rows:
        blocks += [f"### {say('gates.title')}", for_markdown(gates.caption), markdown_table(gates)]
    lines = [
        "- " + say("join.titled", title=f"**{for_markdown(finding.title)}**", text=for_markdown(finding.text))
        for finding in findings.concerns(view)
    ]
    if lines:
        blocks += [f"### {say('summary.findings')}", "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"


def junit(results: Results) -> bytes:
    """Return the gates as JUnit test cases."""
    counts = {"tests": str(len(results.gates)), "failures": str(sum(not gate.passed for gate in results.gates))}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", {"name": "reportgen", **counts, "errors": "0"})
    for gate in results.gates:
        case = ElementTree.SubElement(
            suite,
            "testcase",
            classname=clean(gate.model),
            name=clean(" ".join(filter(None, [gate.rule, gate.group]))),
        )
        if not gate.passed:
            value = "undefined" if gate.value is None else repr(gate.value)
            since = f", against {clean(gate.baseline)}" if gate.baseline else ""
            message = f"{clean(gate.rule)} does not hold: the value is {value}{since}"
            ElementTree.SubElement(case, "failure", message=message).text = message  # GitLab shows only the text.
        elif gate.skipped:
            ElementTree.SubElement(case, "skipped", message="There is no earlier run to compare with.")
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"
