"""The report's numbers, as plain text for a terminal. `one_screen.py` has the short form."""

import re
import shutil
import textwrap
from dataclasses import replace

from rich.cells import cell_len

from reportgen.render.export.requested import remarks_on, requested_tables
from reportgen.render.gates import gate_table
from reportgen.render.sections import by_dataset, classes
from reportgen.render.sections.changes import describe_change
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording import findings, headlines, verdict
from reportgen.render.wording.answers import describe_answers_read
from reportgen.render.wording.evidence import describe_evidence
from reportgen.render.wording.raters import describe_raters
from reportgen.render.wording.spots import describe_search
from reportgen.results.records import Results
from reportgen.words.text import clean

_WIDEST_LINE = 100
_SHORT_QUOTATION = re.compile("“[^”]{1,30}”")
_MOST_MODELS_ACROSS = 3  # So many fit side by side, each with all its intervals.


def line_width() -> int:
    """Return how long a line may be. Without a terminal, that is 80."""
    return min(_WIDEST_LINE, shutil.get_terminal_size().columns)


def wrap(text: str, indent: str = "") -> str:
    """Break a paragraph into lines that fit the terminal."""
    if cell_len(text) > 1.3 * len(text):  # Chinese has no spaces to break at; the terminal will wrap it.
        return text
    glued = _SHORT_QUOTATION.sub(lambda name: name[0].replace(" ", "\0"), text)  # A name stays on one line.
    text = textwrap.fill(glued, line_width(), subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return text.replace("\0", " ")


def align(rows: list[list[str]], labels: int = 1) -> str:
    """Lay out columns: the first `labels` flush left, the rest flush right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    aligned = []
    for row in rows:
        cells = []
        for column, text in enumerate(row):
            padding = " " * (widths[column] - cell_len(text))
            cells.append(text + padding if column < labels else padding + text)
        aligned.append("  ".join(cells).rstrip())
    return "\n".join(aligned)


def lines(*texts: str) -> str:
    """Put texts on lines of their own, skipping empty ones."""
    return "\n".join(text for text in texts if text)


def _cell_text(cell: Cell) -> str:
    return f"{clean(cell.text)} {cell.note}".strip()


def table_text(table: Table, transpose: bool = False) -> str:
    """Lay out a table. Transposed, it has no heading in its corner."""
    head = [clean(heading) for heading in table.head]
    rows = [[_cell_text(cell) for cell in row] for row in table.rows + table.foot]
    if not transpose:
        return align([head, *rows], table.labels)
    head[0] = ""
    columns = [list(column) for column in zip(head, *rows, strict=True)]
    return align(columns, table.labels)


def gates_text(view: View) -> str:
    """Show the gates and their outcome, if there are any."""
    table = gate_table(view)
    return f"{table_text(table)}\n\n{table.caption}" if table.rows else ""


def failure_text(view: View, cautions: list[str]) -> str:
    """Tell a test why its gates failed. The outcome leads, since pytest's summary shows only the first line."""
    table = gate_table(view)
    blocks = [table.caption, table_text(table), change_text(view), *map(wrap, cautions)]
    return "\n\n".join(filter(None, blocks))


def change_text(view: View) -> str:
    """Say what moved since the baseline, if there is one."""
    return wrap(view.say.join(*describe_change(view)))


def _raters_text(view: View) -> str:
    """Say how the model stands beside the raters, if there are any."""
    raters = describe_raters(view)
    return lines(wrap(raters.headline), wrap(raters.support), wrap(raters.panel)) if raters else ""


def _headline_numbers(view: View) -> str:
    """Show the summary's table. With many models, there is room for the primary metric's interval alone."""
    table = headlines.headline_table(view)
    if len(view.results.models) <= _MOST_MODELS_ACROSS:
        return table_text(table, transpose=True)
    rows = []
    for model, primary, *others in table.rows:
        without_intervals = [cell._replace(note="") for cell in others]
        rows.append([model, primary, *without_intervals])
    return table_text(replace(table, rows=rows))


def _class_blocks(view: View) -> list[str]:
    """Show each model's table of classes, and then the metrics of all classes together."""
    blocks = []
    for name, part in by_dataset.views(view).items():
        blocks += _tables_of_classes(part, title=clean(name))
    if not view.results.by_dataset:
        title = view.pooled_title(view.say("classes.title")) if view.study.judged_over else ""
        blocks += _tables_of_classes(view, title)
    overall = classes.overall_table(view)
    if overall.rows:
        blocks.append(lines(table_text(overall), wrap(overall.caption)))
    return blocks


def _tables_of_classes(view: View, title: str) -> list[str]:
    """Show each model's table of classes, under a title if one is needed."""
    blocks = [title]
    for model in view.ranked:
        text = table_text(classes.class_table(view, model, intervals=False))
        blocks.append(f"{clean(model)}\n{text}" if view.has_rivals else text)
    return blocks


def finding_text(view: View, finding: findings.FindingText) -> str:
    """Show a finding as an item of a list, with its advice on options."""
    bullet = "! " if finding.level == "warning" else "- "
    text = view.say("join.titled", title=finding.title, text=finding.text)
    advice = finding.flags and f"  {finding.flags}"  # on one line, to be pasted
    return lines(wrap(bullet + text, indent="  "), advice)


def summary_text(results: Results, with_classes: bool = False) -> str:
    """Show the verdict, the headline numbers, the findings and the gates."""
    view = View(results)
    answer = verdict.describe_verdict(view)
    blocks = [
        change_text(view),
        lines(wrap(answer.headline), wrap(answer.support)),
        _raters_text(view),
        headlines.facts_line(view),
        _headline_numbers(view),
        wrap(view.say.join(describe_evidence(view), answer.why)),
    ]
    blocks.append(lines(*map(wrap, describe_answers_read(view))))
    for title, table in requested_tables(view):
        blocks.append(lines(title, table_text(table), wrap(remarks_on(view, table))))
    if not results.weak_spots:  # Any that were found are among the findings.
        blocks.append(wrap(describe_search(view)))
    if with_classes:
        blocks += _class_blocks(view)
    blocks.append(lines(*(finding_text(view, finding) for finding in findings.concerns(view))))
    blocks.append(gates_text(view))
    return "\n\n".join(block for block in blocks if block)
