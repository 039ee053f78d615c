"""The records that the stages before the analysis share."""

from dataclasses import dataclass, field

from reportgen.options.columns import ColumnOptions
from reportgen.options.reading import FileOptions, ReadingOptions, ScaleOptions


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """How inputs become a `Dataset`."""

    columns: ColumnOptions = field(default_factory=ColumnOptions)
    reading: ReadingOptions = field(default_factory=ReadingOptions)
    file: FileOptions = field(default_factory=FileOptions)
    scale: ScaleOptions = field(default_factory=ScaleOptions)
    keeps_features: bool = False  # The columns that have no role will be searched for weak spots.
    needs_majority: bool = False  # The rows of one id are to be taken as answers to one item.
