"""CSV, Markdown and JUnit XML."""

import csv
import io
from functools import cache
from xml.etree import ElementTree

from reportgen.files import CSV_HEADER
from reportgen.render.export.requested import remarks_on, requested_tables
from reportgen.render.gates import gate_table
from reportgen.render.sections.changes import describe_change
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording import findings, headlines, verdict
from reportgen.render.wording.evidence import describe_evidence
from reportgen.render.wording.raters import describe_raters
from reportgen.results.records import Gate, Results
from reportgen.words.messages import message
from reportgen.words.text import clean, for_markdown, for_spreadsheet


def csv_text(results: Results) -> str:
    """Return every estimate as a row of CSV."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    escaped = cache(for_spreadsheet)  # The same few names come again and again.
    writer.writerow(CSV_HEADER.split(","))
    for estimate in results.estimates:
        row = (
            escaped(estimate.model),
            estimate.metric,
            escaped(estimate.label or ""),
            escaped(estimate.by or ""),
            escaped(estimate.group or ""),
            estimate.across,
            estimate.value,
            estimate.se,
            estimate.low,
            estimate.high,
            escaped(estimate.method or ""),
            estimate.reason,
        )
        writer.writerow(row)
    return stream.getvalue()


def _bold(text: str) -> str:
    return f"**{for_markdown(text)}**"


def _heading(text: str) -> str:
    return f"### {for_markdown(text)}"


def _markdown_cell(cell: Cell) -> str:
    text = _bold(cell.text) if cell.strong else for_markdown(cell.text)
    return f"{text} {for_markdown(cell.note)}".strip()


def markdown_table(table: Table) -> str:
    """Return a table in GitHub's Markdown."""
    head = [for_markdown(heading) for heading in table.head]
    alignments = [":--" if column < table.labels else "--:" for column in range(len(head))]
    body = [[_markdown_cell(cell) for cell in row] for row in table.rows + table.foot]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, alignments, *body])


def _rater_blocks(view: View) -> list[str]:
    """Say how the model stands beside the raters, if there are any."""
    raters = describe_raters(view)
    if raters is None:
        return []
    of_model = [f"{_bold(raters.headline)} {for_markdown(raters.support)}"] if raters.headline else []
    return [*of_model, for_markdown(raters.panel)]


def _summary_blocks(view: View) -> list[str]:
    """Give what changed since the baseline, the verdict, the headline numbers and the evidence."""
    blocks = []
    change, change_support = describe_change(view)
    if change:
        blocks.append(f"{_bold(change)} {for_markdown(change_support)}")
    answer = verdict.describe_verdict(view)
    table = headlines.headline_table(view)
    return [
        *blocks,
        f"{_bold(answer.headline)} {for_markdown(answer.support)}",
        *_rater_blocks(view),
        markdown_table(table),
        for_markdown(f"{headlines.facts_line(view)} · {table.caption}"),
        for_markdown(view.say.join(describe_evidence(view), answer.why)),
    ]


def _requested_blocks(view: View) -> list[str]:
    """Give each table that options asked for, with its title and its remarks."""
    blocks = []
    for title, table in requested_tables(view):
        blocks += [_heading(title), markdown_table(table)]
        if remarks := remarks_on(view, table):
            blocks.append(for_markdown(remarks))
    return blocks


def _gate_blocks(view: View) -> list[str]:
    """Give the table of gates, if there are any."""
    table = gate_table(view)
    if not table.rows:
        return []
    return [_heading(view.say("gates.title")), for_markdown(table.caption), markdown_table(table)]


def _finding_blocks(view: View) -> list[str]:
    """List the findings that matter, if there are any."""
    items = [
        "- " + view.say("join.titled", title=_bold(finding.title), text=for_markdown(finding.text))
        for finding in findings.concerns(view)
    ]
    if not items:
        return []
    return [_heading(view.say("summary.findings")), "\n".join(items)]


def markdown(results: Results) -> str:
    """Return a summary that is short enough for a comment on a pull request."""
    view = View(results)
    blocks = [
        f"## {for_markdown(view.title)}",
        *_summary_blocks(view),
        *_requested_blocks(view),
        *_gate_blocks(view),
        *_finding_blocks(view),
    ]
    return "\n\n".join(blocks) + "\n"


def _failure_message(gate: Gate) -> str:
    """Say that a gate does not hold, with its value in full and its baseline."""
    if gate.value is None:
        key = "render.gate_undefined_against" if gate.baseline else "render.gate_undefined"
    else:
        key = "render.gate_failed_against" if gate.baseline else "render.gate_failed"
    return message(key, rule=clean(gate.rule), value=repr(gate.value), baseline=clean(gate.baseline or ""))


def _test_case(gate: Gate) -> ElementTree.Element:
    """Turn a gate into a test case that has passed, failed or been skipped."""
    name = " ".join(filter(None, [gate.rule, gate.of_class, gate.group]))
    case = ElementTree.Element("testcase", classname=clean(gate.model), name=clean(name))
    if not gate.passed:
        text = _failure_message(gate)
        failure = ElementTree.SubElement(case, "failure", message=text)
        failure.text = text  # GitLab shows only the text.
    elif gate.skipped:
        ElementTree.SubElement(case, "skipped", message=message("render.gate_skipped"))
    return case


def junit(results: Results) -> bytes:
    """Return the gates as JUnit test cases."""
    gates = results.gates
    failures = sum(not gate.passed for gate in gates)
    attributes = {"name": "reportgen", "tests": str(len(gates)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    suite.extend([_test_case(gate) for gate in gates])
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"
