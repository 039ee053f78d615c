"""`errors.csv`: every wrong row. It is gathered in temporary files, since a stream's may not fit in memory."""

import codecs
import io
import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any

from reportgen.errors import InputError
from reportgen.ownership.on_disk import Kind, is_ours
from reportgen.ownership.shapes import csv_rows
from reportgen.results import storage
from reportgen.tasks import TASKS, Task
from reportgen.words.messages import message
from reportgen.words.text import NEEDS_ESCAPING, cell_for_spreadsheet

if TYPE_CHECKING:
    import polars as pl

    from reportgen.analysis.failures.wrong_rows import WrongRows

FILE_NAME = "errors.csv"
COLUMNS = ("model", "row", "truth", "predicted", "confidence", "suspect_label")
ENTITY_COLUMNS = ("model", "row", "kind", "truth", "predicted", "entity", "start", "end", "confidence")
_BLOCK_BYTES = 1 << 22


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(_BLOCK_BYTES), b"")


def _as_cells(series: "pl.Series") -> "pl.Series":
    """Give a column as text that no spreadsheet runs."""
    from reportgen.read.cells.labels import as_text

    texts = as_text(series).clone()
    rows = texts.str.contains(NEEDS_ESCAPING).arg_true()
    if len(rows):
        texts.scatter(rows, [cell_for_spreadsheet(text) for text in texts.gather(rows)])
    return texts


def _own_columns(task: Task) -> tuple[str, ...]:
    """Name the columns that come before the shown ones. With entities, a line is an entity, and not a row."""
    return ENTITY_COLUMNS if task.has_spans else COLUMNS


def _header(own: Sequence[str], shown: Sequence[str]) -> list[str]:
    """Name the file's columns, which are ours and then the shown ones."""
    names = [f"{name} (shown)" if name in own else name for name in shown]
    return [*own, *map(cell_for_spreadsheet, names)]


def _unescaped(texts: "pl.Expr") -> "pl.Expr":
    """Take off the apostrophe that keeps a spreadsheet from running a cell."""
    return texts.str.replace(r"^'(\s*[-=+@])", "${1}")


class ErrorTable:
    """The wrong rows as CSV, model by model."""

    def __init__(self, shown: Sequence[str] = (), task: Task | None = None) -> None:
        self._own = _own_columns(task) if task else COLUMNS
        self._names = _header(self._own, shown)
        self._parts: dict[str, IO[bytes]] = {}
        self._is_ascii = True

    def __bool__(self) -> bool:
        return bool(self._parts)

    def append(self, model: str, content: bytes) -> None:
        """Add bytes to a model's part of the file."""
        if model not in self._parts:
            self._parts[model] = SpooledTemporaryFile(_BLOCK_BYTES)  # noqa: SIM115
            weakref.finalize(self, self._parts[model].close)
        self._parts[model].write(content)

    def add(self, rows: "WrongRows") -> None:
        """Add some of a model's wrong rows."""
        import polars as pl

        facts = rows.facts | {"confidence": rows.facts["confidence"].round_sig_figs(12)}
        own = [facts[name] for name in self._own[1:]]
        columns = [
            pl.repeat(cell_for_spreadsheet(rows.model), len(facts["row"]), dtype=pl.String, eager=True),
            *(_as_cells(series) if series.dtype == pl.String else series for series in own),
            *map(_as_cells, rows.cells),
        ]
        # A picture column that is shown too has no name of its own, and is left out.
        frame = pl.DataFrame(dict(zip(self._names, columns, strict=False)))
        buffer = io.BytesIO()
        frame.write_csv(buffer, include_header=not self._parts)
        content = buffer.getvalue()
        self._is_ascii &= content.isascii()
        self.append(rows.model, content)

    def __iter__(self) -> Iterator[bytes]:
        """Yield the file in blocks."""
        if not self._is_ascii:
            yield codecs.BOM_UTF8  # Excel needs the mark.
        for part in self._parts.values():
            part.seek(0)
            yield from _blocks(part)

    def required(self) -> "ErrorTable":
        """Return the table, or say what would bring it."""
        if not self:
            raise InputError(message("pipeline.no_errors_table"))
        return self

    def frame(self) -> "pl.DataFrame":
        """Read the table back, without the marks that keep a spreadsheet from running a cell."""
        import polars as pl

        frame = pl.read_csv(b"".join(self.required()), infer_schema=False)
        headings = pl.select(_unescaped(pl.lit(pl.Series(frame.columns)))).to_series()
        frame = frame.select(_unescaped(pl.all()))
        if not headings.is_duplicated().any():  # as they would be for the columns =a and '=a
            frame.columns = headings.to_list()
        frame = frame.with_columns(pl.col("row").cast(pl.Int64), pl.col("confidence").cast(pl.Float64))
        if tuple(frame.columns[: len(ENTITY_COLUMNS)]) == ENTITY_COLUMNS:
            return frame.with_columns(pl.col("start", "end").cast(pl.Int64))
        return frame.with_columns(pl.col("suspect_label") == "true")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the content, since temporary files cannot be."""
        return _of_blocks, (list(self),)


def _of_blocks(blocks: Iterable[bytes]) -> ErrorTable:
    """Make a table from the bytes of its file."""
    table = ErrorTable()
    for block in blocks:
        table.append("", block)
    return table


def _fits_its_report(path: Path) -> bool:
    """Tell whether a file has just the columns that the report beside it showed, and no spreadsheet has saved it."""
    try:
        results = storage.load(path.with_name(storage.FILE_NAME))
    except InputError:
        return False
    pictures = [column for source in results.provenance.sources for column in source.roles.get("images", [])]
    own = _own_columns(TASKS[results.task])
    header = _header(own, list(dict.fromkeys([*results.settings.show, *pictures])))
    if "suspect_label" not in own:
        return False  # Nothing would show that a spreadsheet has saved it.
    flag_column = own.index("suspect_label")  # A spreadsheet writes TRUE and FALSE.
    with path.open("rb") as stream:
        rows = csv_rows(stream)
        if next(rows, None) != header:
            return False
        return all(len(row) == len(header) and row[flag_column] in ("true", "false") for row in rows)


KIND = Kind("errors", _fits_its_report)


def load(folder: Path) -> ErrorTable:
    """Take up the table in a report's folder. It is empty if there is none, or if it has been changed."""
    if not is_ours(folder / FILE_NAME, KIND):
        return ErrorTable()
    with (folder / FILE_NAME).open("rb") as stream:
        return _of_blocks(_blocks(stream))
