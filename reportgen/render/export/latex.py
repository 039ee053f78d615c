"""A table as LaTeX, with booktabs' rules."""

import re

from reportgen.render.tables import Cell, Table
from reportgen.words.text import clean

MARK = "% made by reportgen"
_COMMANDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "–": "--",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "β": r"$\beta$",
    "→": r"$\to$",
    "“": "``",
    "”": "''",
    "’": "'",
    "…": r"\ldots{}",
    "·": r"$\cdot$",
} | {sign: f"\\{sign}" for sign in "&%$#_{}"}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')")


def escaped(text: str) -> str:
    """Make text print as itself."""
    return "{}".join("".join(_COMMANDS.get(char, char) for char in part) for part in _LIGATURE.split(clean(text)))


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{escaped(cell.text)}}}" if cell.strong else escaped(cell.text)
    return f"{text} {escaped(cell.note)}" if cell.note.startswith("±") else text


def _line(cells: list[str]) -> str:
    return f"    {' & '.join(cells)} \\\\"


def _lines(table: Table, rows: list[list[Cell]]) -> list[str]:
    """Set each row, with its intervals small beneath it. A first cell that repeats is set once."""
    lines = []
    for at, row in enumerate(rows):
        is_again = table.grouped and at > 0 and row[0].text == rows[at - 1][0].text
        lines += [r"    \addlinespace"] if table.grouped and at and not is_again else []
        lines.append(_line(["" if is_again else _cell(row[0]), *map(_cell, row[1:])]))
        notes = ["" if cell.note[:1] in "±" else rf"{{\scriptsize {escaped(cell.note)}}}" for cell in row]
        lines += [_line(notes)] if any(notes) else []
    return lines


def latex(table: Table, name: str, caption: str) -> str:
    """Return a `table` environment. One that is wider than the text is scaled down to it."""
    foot = [r"    \midrule", *_lines(table, table.foot)] if table.foot else []
    body = [
        r"\begin{table}",
        r"  \centering",
        rf"  \caption{{{escaped(caption)}}}",
        rf"  \label{{tab:{name.replace('_', '-')}}}",
        r"  \smallskip\sbox0{%",
        rf"  \begin{{tabular}}{{{'l' * table.labels}{'r' * (len(table.head) - table.labels)}}}",
        r"    \toprule",
        _line(list(map(escaped, table.head))),
        r"    \midrule",
        *_lines(table, table.rows),
        *foot,
        r"    \bottomrule",
        r"  \end{tabular}}",
        r"  \ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{.99\linewidth}{!}{\usebox0}}\fi\fi\usebox0",
        r"\end{table}",
    ]
    head = [rf"{MARK}. It needs \usepackage{{booktabs}}; with \usepackage{{graphicx}}, it shrinks to fit the line."]
    if max("".join(body)) > "\u017f":
        head.append(
            r"% Some letters need XeLaTeX or LuaLaTeX and a font that has them; for Chinese, \usepackage{ctex}.",
        )
    return "\n".join([*head, *body, ""])
