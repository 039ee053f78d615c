"""Decides which columns are cut into bins before their cells are read: the time column, and slices of numbers."""

from collections.abc import Mapping, Sequence

from reportgen.columns.model_columns import ModelColumns
from reportgen.dataset.reading.bands import Bands, TableColumn, find_bands
from reportgen.dataset.reading.periods import Periods, find_periods
from reportgen.dataset.reading.rows import PERIODS
from reportgen.findings.finding import Finding
from reportgen.findings.of_cells import Banded
from reportgen.read.table import Request
from reportgen.runners import Runner

Bins = Mapping[str, Bands | Periods]  # by the name in a grouping's key

_BANDS_PER_SLICE_COLUMN = 4
_MOST_UNBANDED_NUMBERS = 10  # So few are slices themselves.


def find_bins(tables: Sequence[list[ModelColumns]], streamed: bool, runner: Runner) -> tuple[Bins, list[Finding]]:
    """Find the bins that all tables share, and note each slice column that is cut."""
    first_models = [models[0] for models in tables]
    bins: dict[str, Bands | Periods] = {}
    notes: list[Finding] = []

    times = [TableColumn(model, model.others["time"].column) for model in first_models if "time" in model.others]
    if times:
        bins[PERIODS.name] = find_periods(times, streamed, runner)

    first = first_models[0]
    for name, first_column in first.slices.items():
        columns = [TableColumn(model, model.slices[name]) for model in first_models if name in model.slices]
        if all(map(_has_few_whole_numbers, columns)):
            continue
        bands = find_bands(columns, streamed, runner, count=_BANDS_PER_SLICE_COLUMN, most_exact=_MOST_UNBANDED_NUMBERS)
        if bands and not bands.is_exact:
            bins[name] = bands
            notes.append(Banded(column=name if first.is_from_python else first_column))
    return bins, notes


def _has_few_whole_numbers(column: TableColumn) -> bool:
    """Tell at a glance whether a column in memory has whole numbers, of a range too narrow to be cut."""
    table = column.model.table
    if not table.is_in_memory or not table.sample.frame.schema[column.name].is_integer():
        return False
    cells = table.read(Request((column.name,))).frame.to_series()
    spread = (cells.max() or 0) - (cells.min() or 0)  # type: ignore[operator]
    return bool(spread < _MOST_UNBANDED_NUMBERS)  # type: ignore[operator]
