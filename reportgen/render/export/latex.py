"""A table as LaTeX, with booktabs' rules."""

import re

from reportgen.render.tables import Cell, Table
from reportgen.words.text import clean

_PACKAGES_COMMENT = (
    r"% From reportgen. It needs \usepackage{booktabs}; with \usepackage{graphicx}, it shrinks to fit the line."
)
_FONTS_COMMENT = r"% Some letters need XeLaTeX or LuaLaTeX and a font that has them; for Chinese, \usepackage{ctex}."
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
_TRANSLATION = str.maketrans(_COMMANDS)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')")  # where TeX would join two characters into one
_LAST_LATIN_LETTER = "\u017f"  # the end of Latin Extended-A


def escaped(text: str) -> str:
    """Make text print as itself."""
    parts = _LIGATURE.split(clean(text))
    return "{}".join(part.translate(_TRANSLATION) for part in parts)


def _value(cell: Cell) -> str:
    """Set a cell's text, with its standard deviation beside it."""
    text = escaped(cell.text)
    if cell.strong:
        text = rf"\textbf{{{text}}}"
    return f"{text} {escaped(cell.note)}" if cell.has_sd else text


def _note_beneath(cell: Cell) -> str:
    if not cell.note or cell.has_sd:
        return ""
    return rf"{{\scriptsize {escaped(cell.note)}}}"


def _line(cells: list[str]) -> str:
    return f"    {' & '.join(cells)} \\\\"


def _lines(rows: list[list[Cell]], grouped: bool) -> list[str]:
    """Set each row, with its intervals small beneath it. If `grouped`, a first cell that repeats is set once."""
    lines = []
    for index, row in enumerate(rows):
        values = [_value(cell) for cell in row]
        if grouped and index > 0:
            if row[0].text == rows[index - 1][0].text:
                values[0] = ""
            else:
                lines.append(r"    \addlinespace")
        lines.append(_line(values))
        notes = [_note_beneath(cell) for cell in row]
        if any(notes):
            lines.append(_line(notes))
    return lines


def _tabular_content(table: Table) -> list[str]:
    """Set the head, the rows and the foot, between rules."""
    lines = [r"    \toprule", _line([escaped(heading) for heading in table.head])]
    lines += [r"    \midrule", *_lines(table.rows, table.grouped)]
    if table.foot:
        lines += [r"    \midrule", *_lines(table.foot, table.grouped)]
    return [*lines, r"    \bottomrule"]


def latex(table: Table, name: str, caption: str) -> str:
    """Return a `table` environment. One that is wider than the text is scaled down to it."""
    alignments = "l" * table.labels + "r" * (len(table.head) - table.labels)
    body = [
        r"\begin{table}",
        r"  \centering",
        rf"  \caption{{{escaped(caption)}}}",
        rf"  \label{{tab:{name.replace('_', '-')}}}",
        r"  \smallskip\sbox0{%",
        rf"  \begin{{tabular}}{{{alignments}}}",
        *_tabular_content(table),
        r"  \end{tabular}}",
        r"  \ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{.99\linewidth}{!}{\usebox0}}\fi\fi\usebox0",
        r"\end{table}",
    ]
    comments = [_PACKAGES_COMMENT]
    if max("".join(body)) > _LAST_LATIN_LETTER:
        comments.append(_FONTS_COMMENT)
    return "\n".join([*comments, *body]) + "\n"
