"""Finding the score columns. Which class each is for is left to `dataset`, which has seen every label."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np

from reportgen.columns.labels import holds_scores
from reportgen.columns.model_columns import Field, FoundBy
from reportgen.columns.patterns import Family, Pattern, patterns
from reportgen.columns.predictions import twin_of
from reportgen.columns.resemblance import follows, ranks_the_truth
from reportgen.columns.sample import Sample, locate
from reportgen.errors import InputError
from reportgen.read.cells.labels import is_list, parse_sets
from reportgen.read.cells.spelling import Spelling, loose
from reportgen.read.limits import MOST_MODELS
from reportgen.read.vocabulary import IGNORE_INDEX, NEGATIVE_WORDS, plain, says_probability
from reportgen.words.messages import listed, quoted, tr


def class_scores_field(sample: Sample, family: Family, pattern: str, found_by: FoundBy) -> Field:
    """Claim a score column for each class."""
    sample.claim(family.values())
    columns, classes = tuple(family.values()), sample.class_names(family)
    if len(family) == 1:
        return Field("score", columns, found_by, classes)
    return Field("scores", columns, found_by, classes, pattern=pattern)


def score_field(sample: Sample, column: str, found_by: FoundBy, classes: tuple[str, ...] = ()) -> Field:
    """Claim one column: a vector in each cell, or a lone score."""
    sample.claim([column])
    if not is_list(sample.series(column)):
        return Field("score", (column,), found_by, classes)
    if (vectors := sample.vectors(column)) is None:
        raise sample.table.error(
            tr("column {column} should hold lists of numbers, all of one length.", column=quoted(column)),
        )
    return Field("scores", (column,), found_by, sample.positions(vectors.shape[1]))


class ScoreFinder:
    """Tells score columns from others by the classes in their names."""

    def __init__(self, sample: Sample, labels: Sequence[Field]) -> None:
        """`labels` are the truth, and then the predictions."""
        self._sample, self._labels = sample, labels
        self._classes: set[str] = set()
        self._gather_classes(whole_table=False)

    def _gather_classes(self, whole_table: bool) -> None:
        sample, found = self._sample, set[str]()
        for field in self._labels:
            if field.kind == "label":
                found |= sample.all_labels(field.column) if whole_table else sample.labels(field.column)
            elif field.kind == "set":
                found.update(parse_sets(sample.table.sample, field.column, field.separator, sample.spelling).names)
            found.update(field.classes)
        self._classes = set(map(loose, found)) - {IGNORE_INDEX}

    def _is_class(self, middle: str) -> bool:
        return loose(self._sample.spelling.name(middle)) in self._classes

    def _of_classes(self, family: Family) -> Family:
        return {middle: column for middle, column in family.items() if self._is_class(middle)}

    def _single(self, column: str, found_by: FoundBy) -> Field:
        """Claim one column, whose name may say which class it is for."""
        sample = self._sample
        has_name = sample.role(column) is None and not is_list(sample.series(column))
        middles = [middle for _, middle in patterns(column, "score")] if has_name else []
        if middles and not any(map(self._is_class, middles)):
            self._gather_classes(whole_table=True)
        named = [sample.spelling.name(middle) for middle in middles if self._is_class(middle)]
        # `prob_negative` beside labels 0 and 1 names a class, but not in the labels' words.
        negative = [middle for middle in middles if middle.casefold() in NEGATIVE_WORDS]
        return score_field(sample, column, found_by, tuple((named or negative)[:1]))

    def given(self, wanted: Sequence[str]) -> dict[str, Field]:
        """Claim the columns that --score names."""
        table = self._sample.table
        names = {column: column for column in table.columns if column not in self._sample.truth_file}
        columns = [locate(table, name, "score", names) for name in wanted]
        return {column: self._single(column, "given") for column in columns}

    def given_by_class(self, pattern: str) -> Field:
        """Claim the columns that --class-scores names."""
        sample = self._sample
        family = sample.matching(pattern, filter(sample.is_numeric, sample.free(in_truth_file=False)), "class_scores")
        if pattern == "{class}":
            self._gather_classes(whole_table=True)
            unfamiliar = set(sample.unfamiliar())
            family = self._of_classes(family) or {m: c for m, c in family.items() if c in unfamiliar} or family
        return class_scores_field(sample, family, pattern, "given")

    def _models_or_classes(self, columns: Sequence[str]) -> InputError:
        return self._sample.table.error(
            tr(
                "the columns {columns} could be models or classes. Give {option:score} for each model, or "
                "{option:class_scores} with a pattern such as 'score_{{class}}'.",
                columns=listed(columns),
            ),
        )

    def _move_together(self, columns: Sequence[str]) -> bool:
        """Tell whether the columns are correlated, as models' scores are and rival classes' are not."""
        values = self._sample.stacked(columns)
        centred = values - values.mean(axis=1, keepdims=True) if values.size else values
        return bool((centred @ centred[0] > 0).all())

    def _weka_distribution(self) -> Field | None:
        """Find Weka's scores, of which only the first has a header. The labels' numbers give their order."""
        sample, columns = self._sample, self._sample.table.columns
        if not sample.spelling.numbered or "distribution" not in sample.free():
            return None
        scores = [c for c in columns[columns.index("distribution") :] if c == "distribution" or c.startswith("column ")]
        written = Sample(sample.table, Spelling()).all_labels(self._labels[0].column)
        names = {label.partition(":")[0]: label for label in written}
        family = {names.get(str(at), f"class {at}"): column for at, column in enumerate(scores, 1)}
        return class_scores_field(sample, family, "", "position")

    def _bare_family(self, family: Family, has_preds: bool) -> Family:
        """Choose among columns that have no score word in their names. They may be features, and then none is."""
        sample = self._sample
        if not sample.sum_to_one(self._of_classes(family).values()):
            self._gather_classes(whole_table=True)
        chosen = self._of_classes(family)
        # A class that never occurs still has its column, and the sum shows it.
        wider = {m: c for m, c in family.items() if m in chosen or (sample.role(c) is None and sample.within_unit(c))}
        if not sample.sum_to_one(chosen.values()) and sample.sum_to_one(wider.values()):
            chosen = wider
        # pandas numbers nameless features 0, 1, 2...
        could_be_features = all(map(str.isdecimal, chosen)) and (has_preds or bool(sample.named("score")))
        is_doubtful = could_be_features or not any(map(sample.has_fractions, chosen.values()))
        return {} if is_doubtful and not sample.sum_to_one(chosen.values()) else chosen

    def _by_class(self, has_preds: bool) -> Field | None:
        """Find the family of numeric columns that names the most classes."""
        sample = self._sample
        numeric = [c for c in sample.free(in_truth_file=False) if sample.is_numeric(c) and not sample.is_index(c)]
        numeric = [c for c in numeric if sample.role(c) is None or self._is_class(c) or sample.has_fractions(c)]
        families = sample.families(numeric, "score")

        def merit(pattern: Pattern) -> tuple[int, bool, bool, int]:
            columns = self._of_classes(families[pattern]).values()
            in_unit = all(map(sample.within_unit, columns))
            return len(columns), in_unit, says_probability(str(pattern)), len(str(pattern))

        pattern = max(families, key=merit, default=None)
        if pattern is None or not (matched := self._of_classes(families[pattern])):
            return None
        if pattern.names_role("score"):
            family = {m: c for m, c in families[pattern].items() if m in matched or sample.role(c) is None}
            if sample.sum_to_one(matched.values()) and not sample.sum_to_one(family.values()):
                family = matched
        else:
            family = self._bare_family(families[pattern], has_preds)
        if not family or (len(family) == 1 and len(self._classes) > 2):
            return None
        columns = list(family.values())
        is_numbered_pair = set(family) == {"0", "1"} and all(map(sample.within_unit, columns))
        could_be_models = is_numbered_pair and not any(field.holds_sets for field in self._labels)
        if could_be_models and not sample.sum_to_one(columns) and self._move_together(columns):
            raise self._models_or_classes(columns)
        return class_scores_field(sample, family, str(pattern), "name")

    def _rank_alike(self, columns: Sequence[str]) -> bool:
        """Tell whether the columns order the rows alike, as a logit and its probability do."""
        values = self._sample.stacked(columns)
        return bool((np.diff(values[:, np.lexsort(values)]) >= 0).all())

    def _by_name(self) -> Field | None:
        """Find the one column that is called a score, or is called a prediction and holds scores."""
        sample = self._sample
        called_score = sample.named("score", in_truth_file=False)
        called_pred = [*sample.named("pred", in_truth_file=False), twin_of(sample, self._labels[0])]
        named = [column for column in called_score if sample.is_numeric(column) or sample.is_vector(column)]
        named += [c for c in dict.fromkeys(called_pred) if c and holds_scores(sample, c, self._classes)]
        # A score column that is all words is a fault to report, not a column to pass over.
        named = named or list(filter(sample.labels, called_score))
        named = list(filter(sample.is_vector, named)) or named
        if len(named) > 1 and (sample.is_vector(named[0]) or self._rank_alike(named)):
            named = [max(named, key=lambda column: (sample.within_unit(column), says_probability(column)))]
        named = [column for column in named if not re.search("conf|置信", plain(column))] or named
        named = [column for column in named if plain(column).startswith("y")] or named
        if len(named) > 1:
            problem = tr(
                "the columns {named} could each be the score. Choose with {option:score}.",
                named=listed(named),
            )
            raise sample.table.error(problem)
        return score_field(sample, named[0], "name") if named else None

    def _named_and_fellows(self) -> dict[str, Field]:
        """Find two-class models' scores such as `score_logit` and `score_bayes`, where one alone has a usual name."""
        sample, named = self._sample, self._sample.named("score", in_truth_file=False)
        for family in sample.worded_families("score", widely=True) if named and len(self._classes) == 2 else ():
            columns = list(family.values())
            are_scores = all(map(sample.has_fractions, columns)) and all(map(sample.is_numeric, columns))
            if not (are_scores and set(named) < set(columns)) or any(map(self._is_class, family)):
                continue
            is_one_kind = len(set(map(sample.within_unit, columns))) == 1
            if is_one_kind and self._move_together(columns) and not self._rank_alike(columns):
                return {middle: self._single(column, "name") for middle, column in family.items()}
        return {}

    def _by_family(self, models: Collection[str]) -> dict[str, Field]:
        """Find columns with a score word whose other part is no class. They are models, or classes by position."""
        sample = self._sample
        for family in sample.worded_families("score", widely=len(models) > 1):
            family = {m: c for m, c in family.items() if sample.is_numeric(c) or sample.is_vector(c)}
            columns = list(family.values())
            if family and set(family) <= set(models):
                return {middle: self._single(column, "name") for middle, column in family.items()}
            if not family or not all(map(sample.is_numeric, columns)):
                continue
            is_sure = not models or all(says_probability(c) and sample.within_unit(c) for c in columns)
            is_one_a_class = len(columns) == len(self._classes) > 2 and (is_sure or "logit" in columns[0])
            if is_one_a_class or sample.sum_to_one(columns):
                readings = patterns(columns[0], "score", sample.target)
                pattern = next(pattern for pattern, middle in readings if middle == next(iter(family)))
                return {"": class_scores_field(sample, family, str(pattern), "name")}
            if not is_sure or (models and len(columns) > 1):
                continue
            if len(columns) > 1 and not self._move_together(columns):
                raise self._models_or_classes(columns)
            return {middle: self._single(column, "name") for middle, column in family.items()}
        return {}

    def _by_values(self, has_preds: bool) -> Field | None:
        """Take what is left over as scores, if there is no header or nothing else could be the model's output."""
        sample, is_bare = self._sample, not self._sample.table.has_header
        if has_preds and not is_bare:
            return None
        unfamiliar = sample.unfamiliar(in_truth_file=False)
        rest = list(filter(sample.has_fractions, unfamiliar))
        if len(rest) == 1:
            looks_right = bool(sample.truth_file) or sample.within_unit(rest[0]) or sample.is_vector(rest[0])
            if is_bare or (not has_preds and rest == unfamiliar and looks_right):
                return self._single(rest[0], "position" if is_bare else "values")
        rest = list(filter(sample.is_numeric, rest))
        if len(rest) > 1 and (is_bare or (not has_preds and sample.sum_to_one(rest))):
            return class_scores_field(sample, {column: column for column in rest}, "{class}", "position")
        return None

    def _by_behaviour(self) -> dict[str, Field]:
        """Take columns of any name as models' scores, if they rank the truth and are most of the fractions."""
        every = filter(self._sample.has_fractions, self._sample.unfamiliar(in_truth_file=False))
        fractions = list(islice(every, 2 * MOST_MODELS + 1))
        if not 1 < len(fractions) <= 2 * MOST_MODELS:
            return {}
        found = [column for column in fractions if ranks_the_truth(self._sample, column, self._labels[0])]
        if len(found) < 2 or len(found) * 3 < len(fractions) * 2 or not self._move_together(found):
            return {}
        weaker = [c for c in fractions if self._sample.within_unit(c) and follows(self._sample, c, found[0])]
        found = [column for column in fractions if column in found or column in weaker]
        return {column: self._single(column, "values") for column in found}

    def find(self, models: Collection[str]) -> dict[str, Field]:
        """Claim the score columns, keyed as predictions are. `models` are the keys of the predictions."""
        field = self._weka_distribution()
        if field is None and not models and (fellows := self._named_and_fellows()):
            return fellows
        if field is None and len(models) < 2:
            field = self._by_class(bool(models)) or self._by_name()
            if field is None and self._sample.worded_families("score"):
                self._gather_classes(whole_table=True)
                field = self._by_class(bool(models))
        if field is None and (by_model := self._by_family(models)):
            return by_model
        field = field or self._by_values(bool(models))
        if field is None:
            return {} if models else self._by_behaviour()
        return {"": field}
