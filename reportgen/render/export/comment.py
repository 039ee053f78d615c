"""`summary.md`, which is a comment on a pull request: the outcome first, and never more than a comment holds."""

from dataclasses import replace

from reportgen.render.export.requested import remarks_on, requested_tables
from reportgen.render.gates import gate_table
from reportgen.render.sections import changes
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.render.wording import findings, headlines, verdict
from reportgen.render.wording.evidence import describe_evidence
from reportgen.render.wording.raters import describe_raters
from reportgen.results.records import Results
from reportgen.words.text import for_markdown

# GitHub takes 65,536 characters. This leaves room for a pipeline's own lines, however it counts them.
_MOST_BYTES = 60_000
_ROW_LIMITS = (50, 20, 5, 1)  # of a table. The first with which all fits is used.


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


def _first_rows(view: View, table: Table, most_rows: int) -> list[str]:
    """Give a table's first rows, and say so if it has more."""
    shown = replace(table, rows=table.rows[:most_rows])
    remark = view.say.showing("comment.first_rows", len(shown.rows), len(table.rows))
    return [markdown_table(shown), for_markdown(remark)]


def _outcome_blocks(view: View) -> list[str]:
    """Say whether the gates passed, and whether the run is better or worse than its baseline."""
    change, support = changes.describe_change(view)
    outcome = view.say.join(gate_table(view).caption, change)
    return [f"{_bold(outcome)} {for_markdown(support)}".strip()] if outcome else []


def _change_blocks(view: View, most_rows: int) -> list[str]:
    """Give the values before and after, and then the classes that moved."""
    overall = changes.overall_table(view)
    of_classes = changes.moved_classes_table(view)
    blocks = []
    if overall.rows:
        blocks += [*_first_rows(view, overall, most_rows), for_markdown(overall.caption)]
    if of_classes.rows:
        blocks += [_heading(view.say("comment.moved")), *_first_rows(view, of_classes, most_rows)]
    return blocks


def _gate_blocks(view: View, most_rows: int) -> list[str]:
    """Give the table of gates, if there are any."""
    table = gate_table(view, gravest_first=True)
    if not table.rows:
        return []
    return [_heading(view.say("gates.title")), *_first_rows(view, table, most_rows)]


def _summary_blocks(view: View, most_rows: int) -> list[str]:
    """Give the verdict, the headline numbers and the evidence."""
    answer = verdict.describe_verdict(view)
    table = headlines.headline_table(view)
    return [
        f"{_bold(answer.headline)} {for_markdown(answer.support)}",
        *_rater_blocks(view),
        *_first_rows(view, table, most_rows),
        for_markdown(f"{headlines.facts_line(view)} · {table.caption}"),
        for_markdown(view.say.join(describe_evidence(view), answer.why)),
    ]


def _requested_blocks(view: View, most_rows: int) -> list[str]:
    """Give each table that options asked for, with its title and its remarks."""
    blocks = []
    for title, table in requested_tables(view):
        blocks += [_heading(title), *_first_rows(view, table, most_rows), for_markdown(remarks_on(view, table))]
    return blocks


def _finding_blocks(view: View) -> list[str]:
    """List the findings that matter, if there are any."""
    items = [
        "- " + view.say("join.titled", title=_bold(finding.title), text=for_markdown(finding.text))
        for finding in findings.concerns(view)
    ]
    if not items:
        return []
    return [_heading(view.say("summary.findings")), "\n".join(items)]


def _blocks(view: View, most_rows: int) -> list[str]:
    """List the paragraphs and the tables. With a baseline, what changed comes before the run's own numbers."""
    summary = _summary_blocks(view, most_rows)
    gates = _gate_blocks(view, most_rows)
    if view.results.since is None:
        body = [*summary, *gates]
    else:
        body = [*_change_blocks(view, most_rows), *gates, _heading(view.say("comment.this_run")), *summary]
    blocks = [
        f"## {for_markdown(view.title)}",
        *_outcome_blocks(view),
        *body,
        *_finding_blocks(view),
        *_requested_blocks(view, most_rows),
    ]
    return [block for block in blocks if block]


def _size(blocks: list[str]) -> int:
    return len("\n\n".join(blocks).encode())


def markdown(results: Results) -> str:
    """Return the summary. Its tables are cut short until it fits, and at worst its longest parts are left out."""
    view = View(results)
    for most_rows in _ROW_LIMITS:
        blocks = _blocks(view, most_rows)
        if _size(blocks) <= _MOST_BYTES:
            break
    left_out = for_markdown(view.say("comment.left_out"))
    if _size(blocks) > _MOST_BYTES:
        while _size([*blocks, left_out]) > _MOST_BYTES:
            blocks.remove(max(blocks, key=len))
        blocks.append(left_out)
    return "\n\n".join(blocks) + "\n"
