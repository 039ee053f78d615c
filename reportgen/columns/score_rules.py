"""Finding the score columns: by the classes in their names, by their names, then by values. `_RULES` has the order."""

import re
from collections.abc import Callable
from itertools import islice

from reportgen.columns.class_scores import find_class_scores
from reportgen.columns.labels import holds_scores
from reportgen.columns.model_columns import NO_PATTERN, ONLY_MODEL, FieldsByModel
from reportgen.columns.patterns import PLACEHOLDER, Family, pattern_around
from reportgen.columns.predictions import namesake_of_truth
from reportgen.columns.resemblance import follows, is_cut_into, move_together, rank_alike, ranks_the_truth
from reportgen.columns.sample import NAMELESS_PREFIX, ColumnSample
from reportgen.columns.scores import ScoreSearch, class_scores_field, models_or_classes_error, score_field
from reportgen.read.cells.spelling import Spelling
from reportgen.read.limits import MOST_MODELS
from reportgen.read.vocabulary import plain, role_of, says_probability, words_of
from reportgen.words.messages import listed, message

_CONFIDENCE = re.compile("conf|置信")
_MOST_TRIED = 2 * MOST_MODELS  # columns that are tested for ranking the truth


def _weka_distribution(search: ScoreSearch) -> FieldsByModel:
    """Weka's `distribution` and the nameless columns after it. Labels such as `2:yes` give their order."""
    sample = search.sample
    if not sample.spelling.numbered or "distribution" not in sample.free():
        return {}
    start = sample.table.columns.index("distribution")
    nameless = [column for column in sample.table.columns[start:] if column.startswith(NAMELESS_PREFIX)]

    as_written = ColumnSample(sample.table, Spelling()).all_labels(search.truth.column)
    label_by_number = {label.partition(":")[0]: label for label in as_written}
    family = {}
    for number, column in enumerate(["distribution", *nameless], start=1):
        label = label_by_number.get(str(number), f"class {number}")
        family[label] = column
    return {ONLY_MODEL: class_scores_field(sample, family, NO_PATTERN, "position")}


def _family_around_score_name(search: ScoreSearch) -> FieldsByModel:
    """`score_logit` and `score_bayes`: models of two classes, of which some have a name that would pass alone."""
    sample = search.sample
    if search.has_preds or len(search.classes) != 2:
        return {}
    named = sample.named("score", in_truth_file=False)
    if not named:
        return {}
    for family in sample.worded_families("score", with_named=True):
        columns = list(family.values())
        adds_to_named = set(named) < set(columns)
        if adds_to_named and not search.of_classes(family) and _behave_like_models(sample, columns):
            return search.claim_as_models(family, "name")
    return {}


def _behave_like_models(sample: ColumnSample, columns: list[str]) -> bool:
    """Tell whether columns are lone scores on one scale, which move together without restating each other."""
    if not all(sample.is_numeric(column) and sample.has_fractions(column) for column in columns):
        return False
    are_on_one_scale = len(set(map(sample.within_unit, columns))) == 1
    return are_on_one_scale and move_together(sample, columns) and not rank_alike(sample, columns)


def _class_names(search: ScoreSearch) -> FieldsByModel:
    """`prob_cat` and `prob_dog`, or just `cat` and `dog`, for a single model."""
    if len(search.models) > 1:
        return {}
    scores = find_class_scores(search)
    return {ONLY_MODEL: scores} if scores else {}


def _score_name(search: ScoreSearch) -> FieldsByModel:
    """`y_score` or `probability`, or `pred` if it holds scores, for a single model."""
    sample = search.sample
    if len(search.models) > 1:
        return {}
    columns = _preferred_scores(sample, _named_like_scores(search))
    if not columns:
        return {}
    if len(columns) > 1:
        raise sample.table.error(message("columns.several_scores", columns=listed(columns)))
    return {ONLY_MODEL: score_field(sample, columns[0], "name")}


def _named_like_scores(search: ScoreSearch) -> list[str]:
    """List the columns that are called a score, and those that are called a prediction and hold scores."""
    sample = search.sample
    called_score = sample.named("score", in_truth_file=False)
    called_pred = sample.named("pred", in_truth_file=False)
    namesake = namesake_of_truth(sample, search.truth)
    if namesake and namesake not in called_pred:
        called_pred.append(namesake)

    columns = [column for column in called_score if sample.is_numeric(column) or sample.is_vector(column)]
    columns += [column for column in called_pred if holds_scores(sample, column, search.classes)]
    # A score column that is all words is a fault to report, not a column to pass over.
    return columns or [column for column in called_score if sample.labels(column)]


def _preferred_scores(sample: ColumnSample, columns: list[str]) -> list[str]:
    """Narrow down several columns that are named like scores, as far as there is a reason to."""
    vectors = [column for column in columns if sample.is_vector(column)]
    columns = vectors or columns

    # Of several forms of the same scores, take the probabilities.
    if len(columns) > 1 and (vectors or rank_alike(sample, columns)):
        return [max(columns, key=lambda column: (sample.within_unit(column), says_probability(column)))]

    not_confidences = [column for column in columns if not _CONFIDENCE.search(plain(column))]
    columns = not_confidences or columns
    like_y_score = [column for column in columns if plain(column).startswith("y")]
    return like_y_score or columns


def _rare_class_names(search: ScoreSearch) -> FieldsByModel:
    """`prob_fraud`, where no sampled row is of that class."""
    if len(search.models) > 1 or not search.sample.worded_families("score"):
        return {}
    search.add_rare_classes()
    return _class_names(search)


def _more_models_than_predictions(search: ScoreSearch) -> FieldsByModel:
    """`prob_xgb` beside `pred_svm` and `score_svm`: models of two classes, of which only some have predictions."""
    sample = search.sample
    if not search.has_preds or len(search.classes) != 2 or sample.target in search.models:
        return {}
    model_of: dict[str, str] = {}
    for family in sample.worded_families("score"):
        for middle, column in family.items():
            if sample.is_numeric(column) and sample.has_fractions(column) and not search.is_class(middle):
                model_of.setdefault(column, middle)

    paired = {model: column for column, model in model_of.items() if model in search.models}
    probabilities = [column for column in model_of if _is_plainly_a_model(search, column)]
    others = {model_of[column]: column for column in probabilities if model_of[column] not in paired}
    if not others or len(paired) < len(search.models):
        return {}
    models = paired | others
    return search.claim_as_models(models, "name") if move_together(sample, list(models.values())) else {}


def _is_plainly_a_model(search: ScoreSearch, column: str) -> bool:
    """Tell whether fractions are called probabilities, or are called predictions and rank the truth."""
    sample = search.sample
    if says_probability(column):
        return sample.within_unit(column)
    return _is_called_predicted(column) and ranks_the_truth(sample, column, search.truth)


def _is_called_predicted(column: str) -> bool:
    """Tell whether a word of a column's name is one for a prediction."""
    return "pred" in map(role_of, words_of(column))


def _score_behind_predictions(search: ScoreSearch) -> FieldsByModel:
    """`predicted_risk`, from 0 to 1, where a cut of it gives exactly the only model's predictions of two classes.

    `credit_score` is not enough, since a feature that the model leans on can part its predictions too.
    """
    sample = search.sample
    if len(search.models) != 1 or len(search.classes) != 2:
        return {}
    pred = search.labels[1]
    if pred.kind != "label" or len(sample.classes(pred.column)) != 2:
        return {}
    worded = filter(_is_called_predicted, sample.unfamiliar(in_truth_file=False))
    fractions = [column for column in worded if sample.within_unit(column) and sample.has_fractions(column)]
    columns = [column for column in fractions if is_cut_into(sample, column, pred.column)]
    if len(columns) != 1:
        return {}
    return {ONLY_MODEL: search.claim_column(columns[0], "values")}


def _family_without_class_names(search: ScoreSearch) -> FieldsByModel:
    """`prob_svm` and `prob_forest`, which are models; or `prob_0` to `prob_2`, which are classes by position."""
    sample = search.sample
    families = sample.worded_families("score", with_named=len(search.models) > 1)
    # `p_churn` comes before `pred_revenue`, which another kind of model may have written.
    families.sort(key=lambda family: (-len(family), not all(map(sample.within_unit, family.values()))))
    for family in families:
        numeric = {
            middle: column for middle, column in family.items() if sample.is_numeric(column) or sample.is_vector(column)
        }
        if not numeric:
            continue
        if scores := _as_models_or_classes(search, numeric):
            return scores
    return {}


def _as_models_or_classes(search: ScoreSearch, family: Family) -> FieldsByModel:
    """Claim a family of score columns as one for each model, or one for each class. Claim none if it is neither."""
    sample = search.sample
    if set(family) <= set(search.models):
        return search.claim_as_models(family, "name")
    if len(search.models) > 1 and set(search.models) <= set(family):
        return search.claim_as_models({model: family[model] for model in search.models}, "name")
    columns = list(family.values())
    if not all(map(sample.is_numeric, columns)):
        return {}

    if _are_classes_by_position(search, columns):
        first_middle = next(iter(family))
        pattern = pattern_around(first_middle, columns[0], "score", sample.target)
        return {ONLY_MODEL: class_scores_field(sample, family, str(pattern), "name")}

    if _could_be_features(search, columns) or (search.has_preds and len(columns) > 1):
        return {}
    if len(columns) > 1 and not move_together(sample, columns):
        raise models_or_classes_error(sample, family)
    return search.claim_as_models(family, "name")


def _are_classes_by_position(search: ScoreSearch, columns: list[str]) -> bool:
    """Tell whether numeric columns with a score word add up to 1, or are one for each of three classes or more."""
    if search.sample.sum_to_one(columns):
        return True
    is_one_for_each_class = len(columns) == len(search.classes) and len(columns) > 2
    return is_one_for_each_class and ("logit" in columns[0] or not _could_be_features(search, columns))


def _could_be_features(search: ScoreSearch, columns: list[str]) -> bool:
    """Tell whether columns such as `credit_score` stand beside predictions, and are not plainly probabilities."""
    if not search.has_preds:
        return False
    return not all(says_probability(column) and search.sample.within_unit(column) for column in columns)


def _fractions_without_header(search: ScoreSearch) -> FieldsByModel:
    """Rows such as `1,0.83` or `2,0.1,0.2,0.7` without a header: a lone score, or one for each class."""
    sample = search.sample
    if sample.table.has_header:
        return {}
    fractions = list(filter(sample.has_fractions, sample.unfamiliar(in_truth_file=False)))
    if len(fractions) == 1:
        return {ONLY_MODEL: search.claim_column(fractions[0], "position")}
    columns = list(filter(sample.is_numeric, fractions))
    if len(columns) < 2:
        return {}
    return _claim_as_classes_by_position(sample, columns)


def _claim_as_classes_by_position(sample: ColumnSample, columns: list[str]) -> FieldsByModel:
    family = {column: column for column in columns}
    return {ONLY_MODEL: class_scores_field(sample, family, PLACEHOLDER, "position")}


def _only_column_left(search: ScoreSearch) -> FieldsByModel:
    """`risk`, which holds fractions, where nothing else could be the model's output."""
    sample = search.sample
    if search.has_preds:
        return {}
    unfamiliar = sample.unfamiliar(in_truth_file=False)
    if len(unfamiliar) != 1 or not sample.has_fractions(unfamiliar[0]):
        return {}
    column = unfamiliar[0]
    if sample.truth_file or sample.within_unit(column) or sample.is_vector(column):
        return {ONLY_MODEL: search.claim_column(column, "values")}
    return {}


def _fractions_that_sum_to_one(search: ScoreSearch) -> FieldsByModel:
    """`a`, `b` and `c`, which name no class but add up to 1, where there are no predictions."""
    sample = search.sample
    if search.has_preds:
        return {}
    unfamiliar = sample.unfamiliar(in_truth_file=False)
    columns = [column for column in unfamiliar if sample.has_fractions(column) and sample.is_numeric(column)]
    if not sample.sum_to_one(columns):
        return {}
    return _claim_as_classes_by_position(sample, columns)


def _fractions_that_rank_the_truth(search: ScoreSearch) -> FieldsByModel:
    """`svm` and `forest`, from 0 to 1, if they rank the truth and are two thirds or more of the fractions.

    A weaker model is taken with them, if it follows the first.
    """
    sample = search.sample
    if search.has_preds:
        return {}
    every_fraction = filter(sample.has_fractions, sample.unfamiliar(in_truth_file=False))
    fractions = list(islice(every_fraction, _MOST_TRIED + 1))
    if not 1 < len(fractions) <= _MOST_TRIED:
        return {}

    strong = [column for column in fractions if ranks_the_truth(sample, column, search.truth)]
    are_most = len(strong) * 3 >= len(fractions) * 2
    if len(strong) < 2 or not are_most or not move_together(sample, strong):
        return {}
    weaker = [column for column in fractions if sample.within_unit(column) and follows(sample, column, strong[0])]
    models = {column: column for column in fractions if column in strong or column in weaker}
    return search.claim_as_models(models, "values")


# A rule claims the scores and returns them, or returns none to leave it to the next. It refuses a table that it could
# read in two ways.
_RULES: tuple[Callable[[ScoreSearch], FieldsByModel], ...] = (
    _weka_distribution,
    _family_around_score_name,
    _class_names,
    _score_name,
    _rare_class_names,
    _more_models_than_predictions,
    _family_without_class_names,
    _score_behind_predictions,
    _fractions_without_header,
    _only_column_left,
    _fractions_that_sum_to_one,
    _fractions_that_rank_the_truth,
)


def find_scores(search: ScoreSearch) -> FieldsByModel:
    """Claim the score columns that no option names."""
    for rule in _RULES:
        if scores := rule(search):
            return scores
    return {}
