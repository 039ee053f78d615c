"""CoNLL text: a token on each line with its tags, between spaces or tabs. Nothing in it is quoted."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from reportgen.errors import InputError
from reportgen.findings.of_files import SummaryLines
from reportgen.options.reading import FileOptions
from reportgen.read.cells.token_tags import are_token_tags, could_be_tag
from reportgen.read.formats.delimiters import SPACES, delimiter_name, named_delimiter
from reportgen.read.formats.raw_files import first_bytes
from reportgen.read.formats.text_index import index_rows
from reportgen.read.formats.text_rows import TextRows, decoded_lines, split_lines
from reportgen.read.table import Chunk, Request, Table, column_names
from reportgen.read.vocabulary import DOCUMENT_START, role_of
from reportgen.words.messages import message

CONLL = "conll"
TOKEN = "token"  # the name of the tokens' column, where there is no header

_TAB = "\t"
_HEAD_BYTES = 1 << 18  # Entities can be rare, so that the first lines show only O.
_TAIL_BYTES = 1 << 16
_LEAST_REGULAR_SHARE = 0.75  # of the first lines. A faulty one is refused when it is read.
_MOST_COLUMNS = 50
_MOST_BARE_TAGS = 500

# These patterns are for both Python and Polars.
_DOCUMENT_MARK = rf"^(?:{DOCUMENT_START}|# ?newdoc\b)"
_SENTENCE_MARK = r"^-X-(?:[ \t]|$)"  # conlleval's other way to end a sentence
# `# sent_id = 7`, `# newpar` or a remark. The line of the token # is as wide as the others, or ends in a tag.
_KEYED_COMMENT = r"^#+ ?\w[\w.: -]*[ \t]=|^# (?:\w+[:=]|newpar\b)"
_REMARK = r"^#+(?: |$)"
_END_OF_TOKEN_LINE = r"[ \t](?:[A-Z]|[A-Z][-_]\S+|[-\d.]+)[ \t]*$"
# By delimiter, the white space that has to be tidied away.
_UNTIDY = {SPACES: r"\t|  |\n | \n|\n\x{3000}\n", _TAB: r"\n[ \t\x{3000}]"}
_SUMMARY = re.compile(r"^processed \d+ tokens with \d+ phrases", re.MULTILINE)  # as conlleval prints it


class _Layout(NamedTuple):
    """One way to split the first lines, and what it finds in them."""

    delimiter: str
    rows: list[list[str]]  # those of the usual width, without the header
    header: list[str] | None
    tag_columns: list[int]


@dataclass(frozen=True, kw_only=True)
class ConllRows(TextRows):
    """A stretch of a CoNLL file. Blank lines and comments are skipped, and leave a gap in the rows' numbers."""

    def read(self, request: Request) -> Chunk:
        """Read the tokens. With `keep_blank`, the start of a document is a row too, of -DOCSTART- in every cell."""
        data = self._bytes()
        lines = self._filled_lines(data)
        lines = self._without_marks(lines, data, keep_documents=request.keep_blank)
        lines_down = lines.get_column("down").to_numpy()

        width = len(self.columns)
        fields = lines.get_column("line").str.splitn(self.delimiter, width + 1).struct.unnest()
        *cells, surplus = fields.get_columns()
        is_uneven = cells[-1].is_null() | (surplus.is_not_null() & (surplus.str.strip_chars(" \t") != ""))
        if is_uneven.any():
            raise self._uneven_line(*lines.row(is_uneven.arg_true()[0]))

        wanted = zip(request.columns, self._positions(request.columns), strict=True)
        frame = pl.DataFrame({name: cells[position] for name, position in wanted})
        if self.delimiter == _TAB:
            frame = frame.select(pl.when(pl.all() != "").then(pl.all()).name.keep())
        return Chunk(
            frame=frame,
            place=lambda row: self._place(int(lines_down[row])),
            numbers=lines_down.astype(int) + self.numbers.start,
        )

    def _filled_lines(self, data: bytes) -> pl.DataFrame:
        """Return the lines that are not blank, with one delimiter between cells, and how far down each is."""
        text = data.replace(b"\r", b"").decode(errors="replace")
        whole = pl.Series("line", [text])
        lines = whole.str.split("\n").explode().to_frame().with_row_index("down")
        line = pl.col("line")
        # One search of the whole text is far quicker than one of each line.
        is_tidy = not text.startswith((" ", _TAB)) and not whole.str.contains(_UNTIDY[self.delimiter]).item()
        if is_tidy:
            return lines.filter(line != "")
        lines = lines.filter(line.str.strip_chars() != "")
        if self.delimiter == _TAB:
            return lines

        # A tagger of characters writes the token for a space as it is.
        tidy = line.str.replace_all(r"[ \t]+", " ").str.strip_chars(" ")
        lacks_token = line.str.starts_with(" ") & (tidy.str.count_matches(" ") == len(self.columns) - 2)
        return lines.with_columns(line=pl.when(lacks_token).then(" " + tidy).otherwise(tidy))

    def _without_marks(self, lines: pl.DataFrame, data: bytes, keep_documents: bool) -> pl.DataFrame:
        """Drop the lines that hold no token."""
        if not any(mark in data for mark in (b"#", b"-X-", DOCUMENT_START.encode())):
            return lines
        line = pl.col("line")
        marked = lines.filter(line.str.starts_with("#") | line.str.starts_with("-"))
        has_other_width = line.str.count_matches(self.delimiter) != len(self.columns) - 1
        is_remark = line.str.contains(_REMARK) & has_other_width & ~line.str.contains(_END_OF_TOKEN_LINE)
        starts_document = line.str.contains(_DOCUMENT_MARK)
        is_mark = starts_document | is_remark | line.str.contains(f"{_KEYED_COMMENT}|{_SENTENCE_MARK}")
        dropped = marked.filter(is_mark & ~(starts_document & keep_documents)).get_column("down")
        documents = marked.filter(starts_document).get_column("down")

        full_mark = pl.lit(self.delimiter.join([DOCUMENT_START] * len(self.columns)))
        lines = lines.filter(~pl.col("down").is_in(dropped.implode()))
        return lines.with_columns(
            line=pl.when(pl.col("down").is_in(documents.implode())).then(full_mark).otherwise(line)
        )

    def _uneven_line(self, lines_down: int, line: str) -> InputError:
        cells = line.count(self.delimiter) + 1
        width = len(self.columns)
        key = "tokens.line_too_long" if cells > width else "tokens.line_too_short"
        return InputError(message(key, place=self._place(lines_down), cells=cells, width=width))


def read_conll(path: Path, name: str, first_lines: list[str], options: FileOptions) -> Table | None:
    """Open a UTF-8 file as CoNLL text. Return None if it is not that."""
    delimiters = [named_delimiter(options.delimiter)] if options.delimiter else [_TAB, SPACES]
    layout = _best_layout(first_lines, delimiters, options.expects_tags)
    if layout is None:
        return None
    head = first_bytes(path, _HEAD_BYTES)
    lines = decoded_lines(head)
    if not (options.expects_tags or _shows_tags(layout, lines)) or _is_plain_tsv(layout, lines):
        return None

    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    lines_above = 0
    if layout.header:
        lines_above = next(number for number, line in enumerate(first_lines, 1) if _holds_token(line))
        start = sum(len(line) + 1 for line in head.split(b"\n")[:lines_above])
    columns, repeated = column_names(layout.header or _made_up_names(layout))
    index = index_rows(path, name, start, first_line=lines_above + 1)
    segment: TextRows = ConllRows(
        name=name,
        path=path.absolute(),
        delimiter=layout.delimiter,
        columns=columns,
        numbers=range(1, index.rows + 1),
        offsets=index.offsets,
        lines=index.lines,
        has_bare_quotes=True,
    )
    summary = _summary_lines(path)
    if summary:
        segment = segment.up_to(index.rows - len(summary))
    table = Table(
        name=name,
        columns=columns,
        segments=(segment,),
        details={"format": CONLL, "delimiter": delimiter_name(layout.delimiter)},
        has_header=layout.header is not None,
        repeated=repeated,
        row_bytes=float(index.offsets[-1] - start) / max(1, index.rows),
    )
    if summary:
        return table.with_notes(SummaryLines(files=[name], count=sum(bool(line.strip()) for line in summary)))
    return table


def _made_up_names(layout: _Layout) -> list[str]:
    """Name the first column of words as the tokens, and leave the others without a name."""
    names = [""] * len(layout.rows[0])
    for column in range(layout.tag_columns[0]):
        if not all(row[column].isdecimal() for row in layout.rows):
            names[column] = TOKEN
            break
    return names


def _holds_token(line: str) -> bool:
    """Tell whether a line is neither blank, a comment nor a mark."""
    line = line.rstrip("\n")
    if not line.startswith(("#", "-")):
        return bool(line.strip())
    is_remark = re.match(_REMARK, line) and not re.search(_END_OF_TOKEN_LINE, line)
    return not is_remark and not re.match(f"{_DOCUMENT_MARK}|{_SENTENCE_MARK}|{_KEYED_COMMENT}", line)


def _split(line: str, delimiter: str) -> list[str]:
    """Split a line into cells. Other white space than the delimiter, such as the ideographic space, is a token."""
    if delimiter == _TAB:
        return [cell.strip(" ") for cell in line.rstrip("\n").split(_TAB)]
    return re.findall(r"[^ \t\n]+", line)


def _best_layout(lines: list[str], delimiters: list[str], expects_tags: bool) -> _Layout | None:
    """Split the first lines at tabs, unless only spaces fit, or they fit better."""
    text = _SUMMARY.split("".join(lines))[0]
    if " " not in text and _TAB not in text:
        return None
    token_lines = list(filter(_holds_token, split_lines(text)))
    at_tabs = _layout(token_lines, _TAB, expects_tags) if _TAB in delimiters else None
    at_spaces = _layout(token_lines, SPACES, expects_tags) if SPACES in delimiters else None
    if at_tabs and at_spaces:
        fits_better = len(at_spaces.tag_columns) > len(at_tabs.tag_columns) or len(at_spaces.rows) > len(at_tabs.rows)
        return at_spaces if fits_better else at_tabs
    return at_tabs or at_spaces


def _layout(lines: list[str], delimiter: str, expects_tags: bool) -> _Layout | None:
    """Split lines at a delimiter, if that gives rows of one width in which some columns could be tags."""
    rows = _regular_rows(lines, delimiter)
    if not rows:
        return None
    first, *others = rows
    tag_columns = _tag_columns(others, expects_tags)
    if not tag_columns:
        return None

    is_first_line_regular = _split(lines[0], delimiter) == first
    if _is_header(first, others, tag_columns, expects_tags):
        return _Layout(delimiter, others, header=first, tag_columns=tag_columns) if is_first_line_regular else None
    if not is_first_line_regular and _names_columns(lines[0]):
        return None  # It is a table with another delimiter.
    return _Layout(delimiter, rows, header=None, tag_columns=tag_columns)


def _regular_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    """Return the rows of the usual width, or none unless most lines have it."""
    if not lines or not 2 <= len(_split(lines[len(lines) // 2], delimiter)) <= _MOST_COLUMNS:
        return []  # One line spares most other files the splitting of all.
    all_rows = [_split(line, delimiter) for line in lines]
    width, _ = Counter(map(len, all_rows)).most_common(1)[0]
    rows = [row for row in all_rows if len(row) == width]
    are_most = len(rows) >= max(2, _LEAST_REGULAR_SHARE * len(all_rows))
    return rows if width >= 2 and are_most and not _has_other_delimiter(rows) else []


def _tag_columns(rows: list[list[str]], expects_tags: bool) -> list[int]:
    """Find the columns that could be tags. Where tags are expected, the last one or two may also be bare ones."""
    columns = [list(cells) for cells in zip(*rows, strict=True)]
    with_tags = [position for position, cells in enumerate(columns) if _mostly_tags(cells)]
    if with_tags or not expects_tags or not _could_be_bare_tags(columns[-1]):
        return with_tags
    last = len(columns) - 1
    bare_tags = set(columns[last])
    is_one_of_pair = sum(cell in bare_tags for cell in columns[last - 1]) >= _LEAST_REGULAR_SHARE * len(rows)
    return [last - 1, last] if is_one_of_pair else [last]


def _is_header(row: list[str], rows_below: list[list[str]], tag_columns: list[int], expects_tags: bool) -> bool:
    """Tell a header by what stands over the tags, since any word can be a token."""
    if any(could_be_tag(row[column]) for column in tag_columns):
        return False
    last = tag_columns[-1]
    is_numbered_tag = expects_tags and row[last].isdecimal()
    recurs = any(below[last] == row[last] for below in rows_below)
    return not is_numbered_tag and not recurs


def _names_columns(line: str) -> bool:
    """Tell whether a word after a line's first, which may be any token, is a usual name of a column."""
    _, *words = re.split(r"\W+", line)
    return any(map(role_of, words))


def _mostly_tags(cells: list[str]) -> bool:
    return sum(map(could_be_tag, cells)) >= _LEAST_REGULAR_SHARE * len(cells)


def _could_be_bare_tags(cells: list[str]) -> bool:
    """Tell whether cells could be numbered tags, or types without a prefix."""
    distinct = set(cells)
    return len(distinct) <= _MOST_BARE_TAGS and all(re.fullmatch(r"[\w.-]+", cell) for cell in distinct)


def _has_other_delimiter(rows: list[list[str]]) -> bool:
    """Tell whether the spaces only pad another delimiter, as in `the, O, O`."""
    return any(all(row[0].endswith(sign) or sign in row[1] for row in rows) for sign in ",;|")


def _shows_tags(layout: _Layout, lines: list[str]) -> bool:
    """Tell whether any column surely holds tags, if need be from many more lines than the first."""
    if any(are_token_tags({row[column] for row in layout.rows}) for column in layout.tag_columns):
        return True
    width = len(layout.rows[0])
    all_rows = (_split(line, layout.delimiter) for line in dict.fromkeys(lines[:-1] or lines) if _holds_token(line))
    rows = [row for row in all_rows if len(row) == width] + layout.rows
    return any(are_token_tags({row[column] for row in rows}) for column in layout.tag_columns)


def _is_plain_tsv(layout: _Layout, lines: list[str]) -> bool:
    """Tell whether this is a table for the usual reader: one with a header, and quoted cells or no blank lines."""
    if layout.delimiter != _TAB or layout.header is None:
        return False
    has_quoted_cells = any(re.search(r'(?:^|\t)"(?:[^\t]*""[^\t]*|[^\t"]+)"(?:\t|$)', line) for line in lines)
    has_marks = not all(map(_holds_token, "".join(lines).strip().split("\n")))
    return has_quoted_cells or not has_marks


def _summary_lines(path: Path) -> list[str]:
    """Return the lines of conlleval's summary, if the file ends in one."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        tail = stream.read().decode(errors="replace")
    start = _SUMMARY.search(tail)
    return split_lines(tail[start.start() :]) if start else []
