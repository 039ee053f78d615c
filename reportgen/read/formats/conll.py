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
_SUMMARY = re.compile(rb"^processed \d+ tokens with \d+ phrases", re.MULTILINE)  # as conlleval prints it


class _Layout(NamedTuple):
    """One way to split the first lines, and how well it fits them."""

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
    """Split the first lines at the delimiter that shows the most columns of tags. Of equals, the first is taken."""
    text = "".join(lines).partition("\nprocessed ")[0]
    if " " not in text and _TAB not in text:
        return None
    token_lines = list(filter(_holds_token, split_lines(text)))
    layouts = [_layout(token_lines, delimiter, expects_tags) for delimiter in delimiters if delimiter in (_TAB, SPACES)]
    fitting = [layout for layout in layouts if layout]
    if fitting and fitting[0].delimiter == _TAB and not _has_spaces_between_tags(fitting):
        return fitting[0]
    return fitting[-1] if fitting else None


def _has_spaces_between_tags(layouts: list[_Layout]) -> bool:
    """Tell whether splitting at any white space shows more tags, or fits more lines, than splitting at tabs."""
    at_tabs, at_spaces = layouts[0], layouts[-1]
    return len(at_spaces.tag_columns) > len(at_tabs.tag_columns) or len(at_spaces.rows) > len(at_tabs.rows)


def _layout(lines: list[str], delimiter: str, expects_tags: bool) -> _Layout | None:
    """Split lines at a delimiter, if that gives rows of one width in which some columns could be tags."""
    if not lines or not 2 <= len(_split(lines[len(lines) // 2], delimiter)) <= _MOST_COLUMNS:
        return None
    all_rows = [_split(line, delimiter) for line in lines]
    width, _ = Counter(map(len, all_rows)).most_common(1)[0]
    rows = [row for row in all_rows if len(row) == width]
    if width < 2 or len(rows) < max(2, _LEAST_REGULAR_SHARE * len(all_rows)) or _has_other_delimiter(rows):
        return None

    first, *others = rows
    tag_columns = [column for column in range(width) if _mostly_tags([row[column] for row in others])]
    if expects_tags and not tag_columns and _could_be_bare_tags([row[-1] for row in others]):
        last_cells = {row[-1] for row in others}
        has_pair = sum(row[-2] in last_cells for row in others) >= _LEAST_REGULAR_SHARE * len(others)
        tag_columns = [width - 2, width - 1] if has_pair else [width - 1]
    if not tag_columns:
        return None
    # Any word can be a token, so only what stands over the tags tells a header.
    over_tags = [first[column] for column in tag_columns]
    recurs = any(row[tag_columns[-1]] == over_tags[-1] for row in others)
    if recurs or any(map(could_be_tag, over_tags)) or (expects_tags and over_tags[-1].isdecimal()):
        is_under_other_header = len(all_rows[0]) != width and any(map(role_of, re.split(r"\W+", lines[0])[1:]))
        return None if is_under_other_header else _Layout(delimiter, rows, None, tag_columns)
    return _Layout(delimiter, others, first, tag_columns) if first is all_rows[0] else None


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


def _summary_lines(path: Path) -> list[bytes]:
    """Return the lines of conlleval's summary, if the file ends in one."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        tail = stream.read()
    start = _SUMMARY.search(tail)
    return tail[start.start() :].removesuffix(b"\n").split(b"\n") if start else []
