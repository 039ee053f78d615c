"""The options that say how a file is read, and what its cells mean."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError
from reportgen.options.declaration import OptionRecord, option
from reportgen.tasks import TaskName
from reportgen.words.messages import message, quoted, repeated_option

_DELIMITER = re.compile(r"[\x01-\t !#-/:-@\[-`{-~]|\\t|tab|comma|semicolon|bar|spaces?|none")


@dataclass(frozen=True)
class Thresholds:
    """The thresholds that were given."""

    by_model: dict[str, float]
    for_others: float | None

    def of(self, model: str) -> float | None:
        """Return the threshold that was given for a model, if any."""
        return self.by_model.get(model, self.for_others)


def _parse_threshold(text: str) -> tuple[str, float]:
    """Split `MODEL=X` into the model, which may be empty, and the number."""
    model, _, number = text.rpartition("=")
    try:
        threshold = float(number)
    except ValueError:
        threshold = math.nan
    if not math.isfinite(threshold):
        raise InputError(message("options.threshold_not_a_number", text=quoted(text)))
    return model, threshold


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(OptionRecord):
    """What the cells mean."""

    panel = "Reading"
    needs_data = True

    classes: tuple[str, ...] = option(
        "The classes, in order. Repeatable. Any other prediction is no valid answer.", metavar="NAME", default=()
    )
    extract: str | None = option("The answer in a response is the first group of the last match.", metavar="REGEX")
    softmax: bool = option("The scores are logits: turn them into probabilities.", default=False, negatable=True)
    task: TaskName | None = option("binary, multiclass, multilabel or entities.", metavar="TASK")
    strict: bool = option("Ill-formed tags make no entity.", default=False, negatable=True)
    positive: str | None = option("The positive class.", metavar="CLASS")
    threshold: tuple[str, ...] = option(
        "Predict positive where the score is at least X. MODEL=X is for one model. Repeatable.",
        metavar="X",
        default=(),
        takes_pairs=True,
    )
    truth_in: Literal["rows", "columns"] | None = option(
        "Where a confusion matrix has the truth: rows or columns.", metavar="AXIS"
    )
    report_on: str | None = option("The split to report on; by default the test part.", metavar="VALUE")
    names: str | dict[str, str] | None = option("Class names: one a line, or two columns, from and to.", metavar="FILE")
    missing: tuple[str, ...] = option("Another spelling of a missing cell. Repeatable.", metavar="TEXT", default=())
    drop_missing: bool = option("Drop rows with a missing cell, and say how many.", default=False, negatable=True)

    def __post_init__(self) -> None:
        for text in self.threshold:
            _parse_threshold(text)
        if len(self.classes) == 1 or len(set(self.classes)) < len(self.classes):
            example = repeated_option("classes", ["cat", "dog"])
            raise InputError(message("options.too_few_classes", example=example))

    @property
    def thresholds(self) -> Thresholds:
        """Return the thresholds that were given, as numbers."""
        by_model = dict(map(_parse_threshold, self.threshold))
        for_others = by_model.pop("", None)
        return Thresholds(by_model, for_others)


@dataclass(frozen=True, kw_only=True)
class FileOptions(OptionRecord):
    """How bytes become a table."""

    panel = "Reading"
    needs_data = True

    encoding: str | None = option("The text encoding, such as gb18030 or cp1252.", metavar="NAME")
    delimiter: str | None = option("The cell separator: a character, or tab, spaces or none.", metavar="CHAR")
    sheet: str | None = option("A sheet, or one of a file's matrices or lists, by name or number.", metavar="NAME")

    # No option of its own: naming the truth or an output says that the file holds examples.
    may_be_matrix: bool = True
    # Nor has this: --task or --names can say that numbers and bare types are tags.
    expects_tags: bool = False

    def __post_init__(self) -> None:
        if self.delimiter is not None and not _DELIMITER.fullmatch(self.delimiter):
            raise InputError(message("options.bad_delimiter", delimiter=quoted(self.delimiter)))


@dataclass(frozen=True, kw_only=True)
class ScaleOptions(OptionRecord):
    """How data that does not fit in memory is handled."""

    panel = "Large data"

    stream: bool = option("Read in chunks, in bounded memory.", default=False, negatable=True)
    scheduler: str | None = option("Count on the Dask cluster at this address.", metavar="ADDRESS")
