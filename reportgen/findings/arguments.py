"""The types of findings' arguments. Each says what the value is, and so how a sentence shows it."""

from enum import Enum, auto
from typing import Annotated, Literal


class Style(Enum):
    """How an argument is put into a sentence. `render/wording/findings.py` has the function for each."""

    NAME = auto()
    QUOTED = auto()
    CLASS = auto()
    METRIC = auto()
    OTHER_METRIC = auto()
    AXIS = auto()
    SPOT = auto()
    TO_PASTE = auto()
    LONG_TEXT = auto()
    FILES = auto()
    MODELS = auto()
    COLUMNS = auto()
    CLASSES = auto()
    QUOTED_LIST = auto()
    EXAMPLES = auto()
    METRICS = auto()
    VALUE = auto()
    COUNT = auto()
    SHARE = auto()
    RISK = auto()
    THRESHOLD = auto()
    P_VALUE = auto()
    SCIENTIFIC = auto()


class Private(Enum):
    """Marks an argument that a report does not hold. It is told in the terminal."""

    UNLESS_SHOWN = auto()  # free text from the data, which --show lets in
    ALWAYS = auto()  # what else is on the user's machine


# One text
Name = Annotated[str, Style.NAME]  # shown as it is, such as a model's
Quoted = Annotated[str, Style.QUOTED]  # a column, a group or other text from the data
ClassName = Annotated[str, Style.CLASS]  # The finding's link chooses this class.
MetricName = Annotated[str, Style.METRIC]  # with the class that the finding has as `label`, if any
MetricClass = Annotated[str | None, Style.CLASS]  # that `label`; None for a metric of no single class
OtherMetricName = Annotated[str, Style.OTHER_METRIC]  # never with a class
Axis = Annotated[Literal["rows", "columns"], Style.AXIS]
OptionsToPaste = Annotated[str, Style.TO_PASTE]  # never shortened
LongText = Annotated[str, Style.LONG_TEXT]

# Lists. Where one holds only its first items, the finding's `count` says how many there are.
Files = Annotated[list[str], Style.FILES]  # Paths from outside the working folder are cut to their names.
Models = Annotated[list[str], Style.MODELS]
Columns = Annotated[list[str], Style.COLUMNS]
ClassNames = Annotated[list[str], Style.CLASSES]  # The finding's link chooses the first.
QuotedList = Annotated[list[str], Style.QUOTED_LIST]
MetricNames = Annotated[list[str], Style.METRICS]

# Private lists
DataTexts = Annotated[list[str], Style.EXAMPLES, Private.UNLESS_SHOWN]  # a few of them, which `count` does not count
LocalNames = Annotated[list[str], Style.QUOTED_LIST, Private.ALWAYS]

# Numbers
Value = Annotated[float, Style.VALUE]  # of a metric, to the report's digits
ValueOrUndefined = Annotated[float | None, Style.VALUE]
Count = Annotated[int | float, Style.COUNT]  # whole, unless rows are weighted
Share = Annotated[float, Style.SHARE]  # as a percentage
Risk = Annotated[float, Style.RISK]  # as a percentage, with more digits if it is small
Threshold = Annotated[float, Style.THRESHOLD]  # never rounded
PValue = Annotated[float, Style.P_VALUE]
TinyNumber = Annotated[float, Style.SCIENTIFIC]
Spot = Annotated[int, Style.SPOT]  # a place in the report's `weak_spots`
