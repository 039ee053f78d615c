"""What finding the truth and finding the predictions have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from reportgen.columns.model_columns import Field, FoundBy
from reportgen.columns.patterns import Family
from reportgen.columns.sample import Sample, locate
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_text, is_list
from reportgen.read.cells.spelling import Spelling, are_numbered, as_number, canonical
from reportgen.read.names_file import read_names
from reportgen.read.table import Table
from reportgen.words.messages import listed, option, tr


def given_spelling(options: InputOptions) -> Spelling:
    """Return the spelling that --names and --missing ask for."""
    return Spelling(
        read_names(options.reading.names) if options.reading.names else {},
        frozenset(map(canonical, options.reading.missing)),
    )


def spelling_for(table: Table, columns: Iterable[str], spelling: Spelling) -> Spelling:
    """Adapt a spelling to these label columns, which may hold Weka's numbered labels."""
    as_written = Sample(table, Spelling())
    return replace(spelling, numbered=are_numbered(label for column in columns for label in as_written.labels(column)))


def label_field(sample: Sample, column: str, found_by: FoundBy) -> Field:
    """Claim one column of labels, lists of labels, or vectors of flags."""
    sample.claim([column])
    if (vectors := sample.vectors(column)) is not None and sample.is_flags(column):
        return Field("flags", (column,), found_by, sample.positions(vectors.shape[1]))
    return Field("set" if is_list(sample.series(column)) else "label", (column,), found_by)


def flags_field(sample: Sample, family: Family, pattern: str, found_by: FoundBy) -> Field:
    """Claim a 0/1 column for each class."""
    sample.claim(family.values())
    return Field("flags", tuple(family.values()), found_by, sample.class_names(family), pattern=pattern)


def given_labels(sample: Sample, wanted: str, role: str) -> Field:
    """Claim the columns that --truth or --pred names."""
    is_truth = role == "truth"
    if "{class}" in wanted:
        family = sample.matching(wanted, filter(sample.is_flags, sample.free(is_truth)), role)
        return flags_field(sample, family, wanted, "given")
    columns = [c for c in sample.table.columns if not sample.truth_file or (c in sample.truth_file) == is_truth]
    return label_field(sample, locate(sample.table, wanted, role, {c: sample.name(c) for c in columns}), "given")


def overlap(one: set[str], other: set[str]) -> bool:
    """Tell whether two sets of labels are mostly the same, or the first is within the second."""
    shared = len(one & other)
    return shared > 0 and shared * 2 >= len(one) and (shared * 2 >= len(other) or len(one) <= shared)


def holds_scores(sample: Sample, column: str, classes: set[str]) -> bool:
    """Tell whether a column holds fractions that are not classes, as one named like a prediction can."""
    return sample.has_fractions(column) and len(sample.classes(column) - classes) * 2 >= len(sample.classes(column))


def is_text(sample: Sample, column: str) -> bool:
    """Tell whether some label is no number."""
    return any(as_number(label) is None for label in sample.classes(column))


def are_equivalent(sample: Sample, columns: Sequence[str]) -> bool:
    """Tell whether the columns say the same in other words, as a class's id and its name do."""
    texts = sample.table.sample.frame.select(as_text(sample.series(column)) for column in columns)
    return all(series.n_unique() == texts.n_unique() for series in texts)


def one_of(sample: Sample, columns: Sequence[str], role: str, found_by: FoundBy) -> Field:
    """Claim the only candidate for the truth or the predictions; of equivalent ones, that with names."""
    if len(columns) > 1 and not are_equivalent(sample, columns):
        what = tr("the truth") if role == "truth" else tr("the prediction")
        names = listed(map(sample.name, columns))
        raise sample.table.error(
            tr(
                "the columns {names} could each be {what}. Choose with {flag}.",
                names=names,
                what=what,
                flag=option(role),
            ),
        )
    return label_field(sample, max(columns, key=lambda column: is_text(sample, column)), found_by)
