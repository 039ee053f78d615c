"""Users' text, made safe to show: on a page, in a chart, in a terminal, in Markdown and in CSV."""

import re
import shlex

from rich.cells import cell_len

# Controls, direction overrides, surrogates and non-characters. Some of them abort vl-convert outright.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")
_MARKDOWN = re.compile(
    r"""
    [\\`*<>|~&#$]               # special anywhere
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore, unless it is inside a word
    | (?<=\])[(\[:]             # what makes a link of [text]
    | (?<=\[)[\^!]              # a footnote or an alert
    | ^[-+=]                    # a bullet, or a heading's underline
    | (?<=\d)[.)](?=[ ])        # a numbered item
    """,
    re.VERBOSE,
)
_MENTION_OR_LINK = re.compile(r"(@|:(?=//)|www(?=\.))")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")
# For Polars: the cells that `cell_for_spreadsheet` may change.
NEEDS_ESCAPING = r"^\s*[-=+@]|[\p{Cc}&&[^\t\r\n]]"


def _spell_out(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def encodable(text: str) -> str:
    """Replace lone surrogates, which file names and JSON can hold, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def clean(text: str) -> str:
    """Spell out unsafe characters, so that two names never come to look alike."""
    return text if text.isprintable() else _UNSAFE.sub(_spell_out, text)


def short(text: str, most: int = 60) -> str:
    """Cut text to `most` terminal cells in the middle, since long names often differ only at their ends."""
    text = clean(text)
    if cell_len(text) <= most:
        return text
    head_width = most * 2 // 3
    tail_width = most // 3 - 1
    head = text[:head_width]
    tail = text[-tail_width:]
    # A wide character takes two cells.
    while cell_len(head) > head_width:
        head = head[:-1]
    while cell_len(tail) > tail_width:
        tail = tail[1:]
    return f"{head}…{tail}"


def for_markdown(text: str) -> str:
    """Escape text for Markdown. A zero-width space stops GitHub from making a mention or a link."""
    escaped = _MARKDOWN.sub(lambda match: "\\" + match[0], clean(text))
    return _MENTION_OR_LINK.sub(r"\1&#8203;", escaped)


def for_shell(word: str) -> str:
    """Quote a word of a command. A tab or another unsafe character is spelled out, as bash and zsh read it in $'…'."""
    if clean(word) == word:
        return shlex.quote(word)
    escaped = re.sub(r"['\\]", r"\\\g<0>", word)
    return f"$'{clean(escaped)}'"


def _is_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)


def for_spreadsheet(text: str) -> str:
    """Escape text for CSV. A leading apostrophe stops a cell from being run as a formula."""
    return f"'{clean(text)}" if _is_formula(text) else clean(text)


def clean_lines(text: str) -> str:
    """Spell out unsafe characters in prose, and keep its line breaks and tabs."""
    parts = re.split(r"([\t\r\n])", text)  # texts and breaks in turn
    parts[::2] = map(clean, parts[::2])
    return "".join(parts)


def cell_for_spreadsheet(text: str) -> str:
    """Escape prose for CSV, where it may have several lines."""
    return f"'{clean_lines(text)}" if _is_formula(text) else clean_lines(text)
