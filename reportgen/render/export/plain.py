"""The report's top, as plain text for a terminal."""

import shutil
import textwrap

from rich.cells import cell_len

from reportgen.render.export.requested import requested_tables
from reportgen.render.gates import gate_table
from reportgen.render.sections.changes import describe_change
from reportgen.render.tables import Table
from reportgen.render.view import View
from reportgen.render.wording import findings, headlines, verdict
from reportgen.render.wording.evidence import describe_evidence
from reportgen.render.wording.spots import describe_search
from reportgen.results.records import Results
from reportgen.words.text import clean


def wrap(text: str, indent: str = "") -> str:
    """Break a paragraph into lines that fit the terminal."""
    if cell_len(text) > 1.3 * len(text):  # Chinese has no spaces to break at; the terminal will wrap it.
        return text
    columns = min(100, shutil.get_terminal_size((100, 24)).columns)
    return textwrap.fill(text, columns, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def align(rows: list[list[str]], labels: int = 1) -> str:
    """Lay out columns: the first `labels` flush left, the rest flush right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def pad(at: int, text: str) -> str:
        gap = " " * (widths[at] - cell_len(text))
        return text + gap if at < labels else gap + text

    return "\n".join("  ".join(pad(at, text) for at, text in enumerate(row)).rstrip() for row in rows)


def _table_text(table: Table, transpose: bool = False) -> str:
    head = list(map(clean, table.head))
    rows = [[f"{clean(cell.text)} {cell.note}".strip() for cell in row] for row in table.rows + table.foot]
    if transpose:
        return align([list(column) for column in zip(["", *head[1:]], *rows, strict=True)], table.labels)
    return align([head, *rows], table.labels)


def gates_text(view: View) -> str:
    """Show the gates and their outcome, if there are any."""
    table = gate_table(view)
    return f"{_table_text(table)}\n\n{table.caption}" if table.rows else ""


def change_text(view: View) -> str:
    """Say what moved since the baseline, if there is one."""
    return wrap(view.say.join(*describe_change(view)))


def summary_text(results: Results, with_classes: bool = False) -> str:
    """Show the verdict, the headline numbers, the findings and the gates."""
    view = View(results)
    table = headlines.headline_table(view)
    is_few = len(results.models) <= 3
    if not is_few:  # There is room for the primary metric's interval alone.
        for row in table.rows:
            row[2:] = [cell._replace(note="") for cell in row[2:]]
    headline, support, why = verdict.describe_verdict(view)
    answer = "\n".join(wrap(line) for line in (headline, support) if line)
    blocks = [change_text(view), answer, headlines.facts_line(view), _table_text(table, transpose=is_few)]
    blocks.append(wrap(view.say.join(describe_evidence(view), why)))
    for title, asked in requested_tables(view):
        remarks = view.say.join(asked.caption, asked.remark, *(f"– {reason}" for reason in asked.reasons))
        blocks.append("\n".join(filter(None, [title, _table_text(asked), wrap(remarks)])))
    blocks.append("" if results.weak_spots else wrap(describe_search(view)))
    if with_classes:
        from reportgen.render.sections import classes

        for model in view.ranked:
            text = _table_text(classes.class_table(view, model, intervals=False))
            blocks.append(f"{clean(model)}\n{text}" if view.has_rivals else text)
        blocks.append(_table_text(classes.overall_table(view)))
    concerns = []
    for finding in findings.concerns(view):
        bullet = "! " if finding.level == "warning" else "- "
        concerns.append(wrap(bullet + view.say("join.titled", title=finding.title, text=finding.text), "  "))
        if finding.flags:
            concerns.append(f"  {finding.flags}")  # on one line, to be pasted
    return "\n\n".join(filter(None, [*blocks, "\n".join(concerns), gates_text(view)]))
