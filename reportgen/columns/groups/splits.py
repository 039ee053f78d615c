"""Finding the column that parts the rows for training and testing: by its words, or as a flag such as `is_train`."""

from collections.abc import Collection
from dataclasses import replace

from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.model_columns import Field
from reportgen.columns.sample import ColumnSample
from reportgen.read.cells.spelling import canonical, loose
from reportgen.read.vocabulary import flagged_split, plain, split_of, words_of
from reportgen.words.messages import message, quoted

_MOST_SPLITS = 12
_FLAG_WORDS = {"0": False, "no": False, "否": False, "1": True, "yes": True, "是": True}
# By the split that a flag is named for, the names of the rows without it and with it. The most telling comes first.
_FLAGGED_NAMES = {"test": ("train", "test"), "valid": ("train", "valid"), "train": ("test", "train")}
_SEVERAL_OTHER_SPLITS = "rest"


def plain_split_flags(sample: ColumnSample) -> list[str]:
    """List the flags such as `is_train`, which can be nothing else, and so are no truth and no predictions."""
    flags = [column for column in sample.free() if _is_split_flag(sample, column)]
    return [column for column in flags if _is_plain(sample, column)]


def _is_split_flag(sample: ColumnSample, column: str) -> bool:
    if flagged_split(sample.name(column)) is None:
        return False
    values = sample.classes(column)
    return bool(values) and values <= _FLAG_WORDS.keys()


def _is_plain(sample: ColumnSample, column: str) -> bool:
    """Tell whether a flag's name leaves no doubt.

    A bare `train` may be a vehicle, and so may `is_train` beside `pred_train`. `is_valid` may be said of an answer.
    """
    name = sample.name(column)
    if split_of(name) or plain(name) == "isvalid":
        return False
    others = [other for other in sample.table.columns if other != column]
    is_about_trains = flagged_split(name) == "train" and any("train" in words_of(other.lower()) for other in others)
    return not is_about_trains


def find_split(groups: RowGroups, truth: Field, slices: Collection[str], *, keep_constant: bool) -> None:
    """Claim a column of any name that holds words such as train and test, or else a flag. Refuse a doubtful one.

    A flag with one value is of use only where other files can have the other: `keep_constant`.
    """
    sample = groups.sample
    if not groups.is_open("split"):
        return
    free = [column for column in sample.free() if column not in slices]
    worded = [column for column in free if _has_split_word(sample, column, truth)]
    doubtful = [column for column in worded if _may_be_feature(sample, column)]
    if splits := [column for column in worded if column not in doubtful and _names_several_splits(sample, column)]:
        named = [column for column in splits if sample.role(column) == "split"]
        groups.take_first("split", named + splits, found_by="name" if named else "values")
        return
    if any(sample.role(column) == "split" and sample.varies(column) for column in worded):
        return  # It is found by its name, with the rest of the design.

    flags = [column for column in free if _is_split_flag(sample, column)]
    flags = [column for column in flags if keep_constant or sample.varies(column)]
    if any(_is_plain(sample, column) for column in flags):
        _claim_flag(groups, flags)
    elif unclear := flags or doubtful:
        raise sample.table.error(message("columns.could_be_split", column=quoted(sample.name(unclear[0]))))


def _has_split_word(sample: ColumnSample, column: str, truth: Field) -> bool:
    """Tell whether a column of a few values has a word for a split, and does not just repeat the truth's classes."""
    if sample.is_numeric(column) or sample.series(column).n_unique() > _MOST_SPLITS:
        return False
    if not any(map(split_of, sample.labels(column))):
        return False
    values = set(map(loose, sample.all_labels(column)))
    return not values <= sample.classes(truth.column)


def _names_several_splits(sample: ColumnSample, column: str) -> bool:
    """Tell whether a column has the words of two splits. All rows count, since the test rows often come last."""
    labels = sample.all_labels(column)
    splits = set(map(split_of, labels)) - {None}
    return len(splits) > 1 and len(labels) <= _MOST_SPLITS


def _may_be_feature(sample: ColumnSample, column: str) -> bool:
    """Tell whether a column of an unfamiliar name mixes words for splits with others, so that it could be either.

    Examples are `train` and `bus`; or `dev`, `test` and `sales`. With `train` and `test`, other words do no harm.
    """
    labels = sample.all_labels(column)
    splits = set(map(split_of, labels))
    if sample.role(column) is not None or None not in splits:
        return False
    if "train" in splits:
        return len(labels) == 2
    return _names_several_splits(sample, column)


def _claim_flag(groups: RowGroups, flags: list[str]) -> None:
    """Claim the flag that marks the rows to report on."""
    sample = groups.sample
    by_split = {flagged_split(sample.name(column)): column for column in flags}
    if "test" not in by_split and len(by_split) > 1:
        marks = sample.table.sample.frame.select(by_split.values())
        has_unmarked_rows = marks.n_unique() > 2
        if has_unmarked_rows:
            raise sample.table.error(message("columns.unmarked_rows", column=quoted(sample.name(by_split["valid"]))))
    groups.take_first("split", (by_split[split] for split in _FLAGGED_NAMES if split in by_split))


def name_flagged_splits(groups: RowGroups, report_on: str | None) -> None:
    """Say which split each value of a flag stands for, unless --report-on goes by the values themselves."""
    sample = groups.sample
    field = groups.fields.get("split")
    if field is None or not _is_split_flag(sample, field.column):
        return
    if report_on is not None and loose(canonical(report_on)) in _FLAG_WORDS:
        return

    split = flagged_split(sample.name(field.column))
    assert split is not None
    unmarked, marked = _FLAGGED_NAMES[split]
    flagged = {flagged_split(sample.name(column)) for column in sample.free() if _is_split_flag(sample, column)}
    if flagged - {split, unmarked}:
        unmarked = _SEVERAL_OTHER_SPLITS

    renames = {}
    for label in sample.all_labels(field.column):
        if loose(label) in _FLAG_WORDS:
            renames[label] = marked if _FLAG_WORDS[loose(label)] else unmarked
    groups.fields["split"] = replace(field, renames=tuple(renames.items()))
