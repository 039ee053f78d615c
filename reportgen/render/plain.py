"""The report's top, as plain text for a terminal."""

import shutil
import textwrap

from reportgen.render import findings, verdict
from reportgen.render.gates import gate_grid
from reportgen.render.tables import Cell, Grid
from reportgen.render.text import clean, short, width
from reportgen.render.view import View
from reportgen.results.records import Results


def wrapped(text: str, indent: str = "") -> str:
    columns = min(100, shutil.get_terminal_size((100, 24)).columns)
    is_wide = width(text) > 1.3 * len(text)  # Chinese has no spaces to break at; the terminal will wrap it.
    return (
        text
        if is_wide
        else textwrap.fill(text, columns, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    )


def aligned(rows: list[list[str]], labels: int = 1) -> str:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def padded(at: int, text: str) -> str:
        gap = " " * (widths[at] - width(text))
        return text + gap if at < labels else gap + text

    return "\n".join("  ".join(padded(at, text) for at, text in enumerate(row)).rstrip() for row in rows)


def _joined(cell: Cell) -> str:
    return f"{short(cell.text, 60)} {cell.note}".strip()


def grid_text(grid: Grid, turned: bool = False) -> str:
    rows = [list(map(clean, grid.head)), *(list(map(_joined, row)) for row in (*grid.rows, *grid.foot))]
    if turned:
        rows = [list(column) for column in zip(["", *rows[0][1:]], *rows[1:], strict=True)]
    return aligned(rows, grid.labels)


def gates_text(view: View) -> str:
    grid = gate_grid(view)
    return f"{grid_text(grid)}\n\n{grid.caption}" if grid else ""


def summary_text(results: Results, with_classes: bool = False) -> str:
    view = View(results)
    said, grid = verdict.spoken(view), verdict.headline_grid(view)
    if len(grid.rows) > 3:
        grid = Grid(
            grid.head, [[row[0], row[1], *(Cell(cell.text) for cell in row[2:])] for row in grid.rows], foot=grid.foot
        )
    blocks = [
        "\n".join(wrapped(line) for line in (said.headline, said.evidence, said.why) if line),
        verdict.facts_line(view),
        grid_text(grid, turned=len(grid.rows) <= 3),
    ]
    if with_classes:
        from reportgen.render.sections import classes

        for model in view.ranked:
            blocks.append(
                f"{clean(model)}\n" * view.has_rivals + grid_text(classes.main_grid(view, model, intervals=False))
            )
        blocks.append(grid_text(classes.overall_grid(view)))
    concerns = findings.concerns(view)
    blocks.append(
        "\n".join(
            wrapped(
                f"{'!' if own.level == 'warning' else '-'} {view.say('join.titled', title=own.title, text=own.text)}",
                "  ",
            )
            for own in concerns
        )
    )
    return "\n\n".join(block for block in (*blocks, gates_text(view)) if block)
