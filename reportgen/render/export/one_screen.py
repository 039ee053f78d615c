"""What `build` prints: the verdict, the headline numbers and the warnings, on one screen of a terminal.

What is left out is named or counted. A doubt about how the data was read is never left out.
"""

from dataclasses import replace

from rich.cells import cell_len

from reportgen.render.export import plain
from reportgen.render.gates import gate_table
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording import findings, headlines, verdict
from reportgen.render.wording.raters import describe_raters
from reportgen.render.wording.spots import describe_search

_MOST_MODELS = 6
_MOST_WARNINGS = 3
_MOST_GATES = 10


def _fits(text: str) -> bool:
    return max(map(cell_len, text.splitlines())) <= plain.line_width()


def _with_intervals_apart(view: View, table: Table) -> Table:
    """Give the primary metric's interval a column of its own, and leave out the other intervals."""

    def spread(row: list[Cell]) -> list[Cell]:
        model, primary, *others = row
        return [model, Cell(primary.text), Cell(primary.note), *(Cell(cell.text) for cell in others)]

    model, primary, *others = table.head
    head = [model, primary, view.say("table.interval", level=view.level), *others]
    return replace(table, head=head, rows=list(map(spread, table.rows)), foot=list(map(spread, table.foot)))


def _headline_numbers(view: View) -> str:
    """Show the summary's table in the fullest layout that fits. At worst, the last of the usual metrics go."""
    table = headlines.headline_table(view, _MOST_MODELS, short_headings=True)
    narrower = _with_intervals_apart(view, table)
    for candidate in (table, narrower):
        text = plain.table_text(candidate, transpose=True)
        if _fits(text):
            return plain.lines(text, table.remark)
    asked_for = {view.primary, *view.results.settings.metrics}
    least_columns = 2 + len(asked_for)  # with the model's name and the interval
    while len(narrower.head) > least_columns and not _fits(plain.table_text(narrower)):
        narrower = narrower.without_column(len(narrower.head) - 1)
    return plain.lines(plain.table_text(narrower), table.remark)


def _findings_text(view: View) -> str:
    """Give all findings on the input, and the gravest warnings on the models. The others are named."""
    concerns = findings.concerns(view)
    on_models = [finding for finding in concerns if finding.level == "warning" and not finding.is_about_input]
    shown = [finding for finding in concerns if finding.is_about_input or finding in on_models[:_MOST_WARNINGS]]
    other_titles = dict.fromkeys(finding.title for finding in concerns if finding not in shown)
    texts = [plain.finding_text(view, finding) for finding in shown]
    if other_titles:
        titles = view.say.series(view.say("join.quoted", name=title) for title in other_titles)
        texts.append(plain.wrap("- " + view.say("terminal.other_findings", titles=titles), indent="  "))
    return plain.lines(*texts)


def gates_outcome(view: View) -> str:
    """Show the gates that failed or were skipped, and count them all."""
    table = gate_table(view, gravest_first=True)
    failed_or_skipped = sum(gate.skipped or not gate.passed for gate in view.results.gates)
    rows = table.rows[:failed_or_skipped]
    if not rows:
        return table.caption
    shown = replace(table, rows=rows[:_MOST_GATES])
    remark = view.say.showing("comment.first_rows", len(shown.rows), len(rows))
    return plain.lines(plain.table_text(shown), plain.wrap(view.say.join(table.caption, remark)))


def screen_text(view: View) -> str:
    """Show the verdict, the headline numbers, the warnings and the gates' outcome."""
    answer = verdict.describe_verdict(view)
    answers = [answer.headline, answer.support]
    if raters := describe_raters(view):
        answers.append(raters.headline)
    search = "" if view.results.weak_spots else describe_search(view)  # Any that were found are among the findings.
    blocks = [
        plain.change_text(view),
        plain.lines(*map(plain.wrap, answers)),
        plain.lines(plain.wrap(headlines.facts_line(view)), _headline_numbers(view)),
        plain.wrap(search),
        _findings_text(view),
        gates_outcome(view),
    ]
    return "\n\n".join(block for block in blocks if block)
