"""Finding a score column for each class, by the classes in the columns' names."""

from reportgen.columns.model_columns import Field
from reportgen.columns.patterns import Family, Pattern
from reportgen.columns.resemblance import move_together
from reportgen.columns.scores import ScoreSearch, class_scores_field, models_or_classes_error
from reportgen.read.vocabulary import says_probability


def find_class_scores(search: ScoreSearch) -> Field | None:
    """Claim the family of numeric columns that names the most classes."""
    sample = search.sample
    candidates = [column for column in sample.free(in_truth_file=False) if _could_be_class_score(search, column)]
    families = sample.families(candidates, "score")
    if not families:
        return None
    pattern = max(families, key=lambda pattern: _preference(search, pattern, families[pattern]))
    if not search.of_classes(families[pattern]):
        return None

    if pattern.names_role("score"):
        family = _scores_of_worded_family(search, families[pattern])
    else:
        family = _scores_of_bare_family(search, families[pattern])
    is_one_of_many_classes = len(family) == 1 and len(search.classes) > 2
    if not family or is_one_of_many_classes:
        return None
    if _could_be_two_models(search, family):
        raise models_or_classes_error(sample, family)
    return class_scores_field(sample, family, str(pattern), "name")


def _could_be_class_score(search: ScoreSearch, column: str) -> bool:
    """Tell whether a column is numeric, and not whole numbers under the name of another role."""
    sample = search.sample
    if not sample.is_numeric(column) or sample.is_index(column):
        return False
    return sample.role(column) is None or search.is_class(column) or sample.has_fractions(column)


def _preference(search: ScoreSearch, pattern: Pattern, family: Family) -> tuple[int, bool, bool, int]:
    """Rank a family: by the classes it names, then by holding and being called probabilities, then by its pattern."""
    columns = search.of_classes(family).values()
    hold_probabilities = all(map(search.sample.within_unit, columns))
    return len(columns), hold_probabilities, says_probability(str(pattern)), len(str(pattern))


def _scores_of_worded_family(search: ScoreSearch, family: Family) -> Family:
    """Choose among columns such as `prob_cat`. One that names no known class stays, unless it spoils a sum of 1."""
    sample = search.sample
    of_classes = search.of_classes(family)
    with_unknown = {
        middle: column for middle, column in family.items() if middle in of_classes or sample.role(column) is None
    }
    if sample.sum_to_one(of_classes.values()) and not sample.sum_to_one(with_unknown.values()):
        return of_classes
    return with_unknown


def _scores_of_bare_family(search: ScoreSearch, family: Family) -> Family:
    """Choose among columns such as `cat`, which have no score word. They may be features, and then none is chosen."""
    sample = search.sample
    if not sample.sum_to_one(search.of_classes(family).values()):
        search.add_rare_classes()
    of_classes = search.of_classes(family)
    if sample.sum_to_one(of_classes.values()):
        return of_classes

    # A class that never occurs still has its column, and the sum shows it.
    with_unknown = {
        middle: column
        for middle, column in family.items()
        if middle in of_classes or (sample.role(column) is None and sample.within_unit(column))
    }
    if sample.sum_to_one(with_unknown.values()):
        return with_unknown

    # pandas numbers nameless features 0, 1, 2...
    are_numbered = all(middle.isdecimal() for middle in of_classes)
    has_other_output = search.has_preds or bool(sample.named("score"))
    if are_numbered and has_other_output:
        return {}
    has_fractions = any(map(sample.has_fractions, of_classes.values()))
    return of_classes if has_fractions else {}


def _could_be_two_models(search: ScoreSearch, family: Family) -> bool:
    """Tell whether columns such as `prob_0` and `prob_1` behave like two models' scores, and not two classes'."""
    sample = search.sample
    columns = list(family.values())
    if set(family) != {"0", "1"} or not all(map(sample.within_unit, columns)):
        return False
    if any(field.holds_sets for field in search.labels):
        return False
    return not sample.sum_to_one(columns) and move_together(sample, columns)
