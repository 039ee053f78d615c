"""Claiming score columns, and what the rules that find them share.

Which class a score is for is settled by `dataset`, which has seen every label. Here the classes only tell score
columns from others.
"""

from collections.abc import Collection, Sequence

from reportgen.columns.model_columns import Field, FieldsByModel, FoundBy
from reportgen.columns.patterns import PLACEHOLDER, Family, middles, pattern_around
from reportgen.columns.sample import ColumnSample, locate
from reportgen.errors import InputError
from reportgen.read.cells.labels import is_list, parse_sets
from reportgen.read.cells.spelling import loose
from reportgen.read.vocabulary import IGNORE_INDEX, NEGATIVE_WORDS
from reportgen.words.messages import listed, message, quoted


def class_scores_field(sample: ColumnSample, family: Family, pattern: str, found_by: FoundBy) -> Field:
    """Claim a score column for each class."""
    columns = tuple(family.values())
    sample.claim(columns)
    classes = sample.class_names(family)
    if len(family) == 1:
        return Field(kind="score", columns=columns, found_by=found_by, classes=classes)
    return Field(kind="scores", columns=columns, found_by=found_by, classes=classes, pattern=pattern)


def score_field(sample: ColumnSample, column: str, found_by: FoundBy, classes: tuple[str, ...] = ()) -> Field:
    """Claim one column: a vector in each cell, or a lone score."""
    sample.claim([column])
    if not is_list(sample.series(column)):
        return Field(kind="score", columns=(column,), found_by=found_by, classes=classes)
    vectors = sample.vectors(column)
    if vectors is None:
        raise sample.table.error(message("columns.ragged_scores", column=quoted(column)))
    classes = sample.positional_classes(vectors.shape[1])
    return Field(kind="scores", columns=(column,), found_by=found_by, classes=classes)


def models_or_classes_error(sample: ColumnSample, family: Family) -> InputError:
    """Make the error for score columns that could be one for each model, or one for each class."""
    middle, column = next(iter(family.items()))
    pattern = pattern_around(middle, sample.name(column), "score", sample.target)
    problem = message("columns.models_or_classes", columns=listed(family.values()), pattern=quoted(str(pattern)))
    return sample.table.error(problem)


class ScoreSearch:
    """What is known of the labels, while the scores are looked for."""

    def __init__(self, sample: ColumnSample, labels: Sequence[Field], models: Collection[str]) -> None:
        """`labels` are the truth, and then the predictions. `models` are the keys of the predictions."""
        self.sample = sample
        self.labels = labels
        self.truth = labels[0]
        self.models = models
        self.classes = self._read_classes(whole_table=False)

    @property
    def has_preds(self) -> bool:
        """Tell whether predicted labels have been found."""
        return bool(self.models)

    def add_rare_classes(self) -> None:
        """Read the labels of the whole table, in case a column is named for a class that the sample lacks."""
        self.classes = self._read_classes(whole_table=True)

    def _read_classes(self, whole_table: bool) -> set[str]:
        """Return the classes of the truth and the predictions, loosely spelt."""
        sample = self.sample
        names: set[str] = set()
        for field in self.labels:
            if field.kind == "label":
                names |= sample.all_labels(field.column) if whole_table else sample.labels(field.column)
            elif field.kind == "set":
                sets = parse_sets(sample.table.sample, field.column, field.separator, sample.spelling)
                names.update(sets.names)
            names.update(field.classes)
        return set(map(loose, names)) - {IGNORE_INDEX}

    def is_class(self, middle: str) -> bool:
        """Tell whether a part of a column's name is one of the classes."""
        return self.sample.as_class(middle) in self.classes

    def of_classes(self, family: Family) -> Family:
        """Keep the members of a family that are named for a class."""
        return {middle: column for middle, column in family.items() if self.is_class(middle)}

    def claim_column(self, column: str, found_by: FoundBy) -> Field:
        """Claim one column, whose name may say which class it is for."""
        named_class = self._class_in_name(column)
        classes = () if named_class is None else (named_class,)
        return score_field(self.sample, column, found_by, classes)

    def claim_as_models(self, family: Family, found_by: FoundBy) -> FieldsByModel:
        """Claim each column of a family as one model's scores."""
        return {middle: self.claim_column(column, found_by) for middle, column in family.items()}

    def _class_in_name(self, column: str) -> str | None:
        """Return the class that a lone score's name, such as `prob_cat`, says it is for."""
        sample = self.sample
        if sample.role(column) is not None or is_list(sample.series(column)):
            return None
        parts = middles(column, "score")
        if not any(map(self.is_class, parts)):
            self.add_rare_classes()
        for part in parts:
            if self.is_class(part):
                return sample.spelling.name(part)
        # `prob_negative` beside labels 0 and 1 names a class, but not in the labels' words.
        for part in parts:
            if part.casefold() in NEGATIVE_WORDS:
                return part
        return None


def given_scores(search: ScoreSearch, wanted: Sequence[str]) -> FieldsByModel:
    """Claim the columns that --score names."""
    sample = search.sample
    names = {column: column for column in sample.table.columns if column not in sample.truth_file}
    columns = [locate(sample.table, name, "score", names) for name in wanted]
    return {column: search.claim_column(column, "given") for column in columns}


def given_class_scores(search: ScoreSearch, pattern: str) -> Field:
    """Claim the columns that --class-scores names."""
    sample = search.sample
    numeric = filter(sample.is_numeric, sample.free(in_truth_file=False))
    family = sample.matching(pattern, numeric, "class_scores")
    if pattern == PLACEHOLDER:
        # Every numeric column fits this pattern.
        search.add_rare_classes()
        unfamiliar = set(sample.unfamiliar())
        of_no_role = {middle: column for middle, column in family.items() if column in unfamiliar}
        family = search.of_classes(family) or of_no_role or family
    return class_scores_field(sample, family, pattern, "given")
