"""The options that say which column is what."""

from dataclasses import dataclass

from reportgen.errors import InputError
from reportgen.options.declaration import OptionRecord, option
from reportgen.words.messages import message


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(OptionRecord):
    """The column of each role. None leaves it to be detected, and an empty name says that there is none."""

    panel = "Columns"
    needs_data = True

    truth: str | None = option("The true labels.", metavar="COL")
    pred: tuple[str, ...] = option("Predicted labels. Repeat for a model per column.", metavar="COL", default=())
    score: tuple[str, ...] = option("A score. Repeat for a model per column.", metavar="COL", default=())
    class_scores: str | None = option("A score column per class, such as 'prob_{class}'.", metavar="PATTERN")
    score_of: str | None = option("The class that a lone score is of, or 'predicted'.", metavar="CLASS")
    truth_file: str | None = option(
        "Truth in another file, joined by id or else by order.", metavar="PATH", takes_address=True
    )
    rater: tuple[str, ...] = option(
        "One rater's labels. Repeat for each. Without --truth, the truth is their majority.", metavar="COL", default=()
    )
    id: str | None = option("Row ids. Ids that repeat within a model are clusters.", metavar="COL")
    model: str | None = option("The model of each row, in a long table.", metavar="COL")
    fold: str | None = option("Cross-validation folds.", metavar="COL")
    repeat: str | None = option("Repeats of the cross-validation.", metavar="COL")
    dataset: str | None = option("Independent data sets.", metavar="COL")
    seed: str | None = option("Training runs of a model on the same examples.", metavar="COL")
    split: str | None = option("Train, validation and test rows.", metavar="COL")
    slice: tuple[str, ...] = option("Subgroups to report. Repeatable.", metavar="COL", default=())
    count: str | None = option("How many examples each row stands for.", metavar="COL")
    weight: str | None = option("Sampling weights.", metavar="COL")
    cluster: str | None = option("Rows that depend on each other, such as one patient's.", metavar="COL")
    value: str | None = option("What each row is worth, such as an amount.", metavar="COL")
    time: str | None = option("Dates, or ordered numbers.", metavar="COL")
    show: tuple[str, ...] = option(
        "Show the rows behind the errors, with this column. Repeatable.", metavar="COL", default=()
    )
    images: str | None = option("Show the pictures at these paths, relative to the data file.", metavar="COL")
    images_in: str | None = option("A folder that pictures may come from, besides the data file's.", metavar="DIR")

    def __post_init__(self) -> None:
        if self.class_scores is not None and self.class_scores.count("{class}") != 1:
            raise InputError(message("options.class_scores_pattern"))
        if len(self.raters) == 1:
            raise InputError(message("raters.only_one"))

    @property
    def raters(self) -> list[str]:
        """List the raters' columns once each, without the empty name that stands for none."""
        return [name for name in dict.fromkeys(self.rater) if name]

    @property
    def copied_to_errors(self) -> list[str]:
        """List the columns whose cells the table of wrong rows has."""
        pictures = [self.images] if self.images else []
        return list(dict.fromkeys([*self.show, *pictures]))

    @property
    def name_labels_or_scores(self) -> bool:
        """Tell whether the truth or a model's output is named, which rules out a confusion matrix."""
        names_truth = self.truth or self.truth_file or self.raters
        return bool(names_truth or any(self.pred) or any(self.score) or self.class_scores)
