"""Finding predicted labels by their values, where no column's name says that it holds them."""

from reportgen.columns.labels import are_equivalent, holds_scores, is_text, label_field, only_candidate, overlap
from reportgen.columns.model_columns import ONLY_MODEL, Field, FieldsByModel, FoundBy
from reportgen.columns.resemblance import MODEL_KAPPA, are_distinctive, fits_classes, kappa_above_chance
from reportgen.columns.sample import ColumnSample
from reportgen.read.cells.labels import is_list
from reportgen.words.messages import listed, message, quoted

_MOST_TRIED = 60  # columns whose agreement with the truth is measured


def preds_by_values(sample: ColumnSample, truth: Field, has_scores: bool) -> FieldsByModel:
    """Claim the columns with unfamiliar names that hold the truth's classes, unless they could well be features.

    An example is `svm` and `forest` beside `y_true`.
    """
    if has_scores and sample.table.has_header:
        return {}
    unfamiliar = sample.unfamiliar(in_truth_file=False)
    columns = _like_the_truth(sample, truth, unfamiliar)

    has_features = len(columns) < len(unfamiliar)
    is_lone_text = len(columns) == 1 and is_text(sample, columns[0])
    if has_features and not is_lone_text and not truth.holds_sets:
        columns = _models_among_features(sample, truth, columns, len(unfamiliar))

    found_by: FoundBy = "values" if sample.table.has_header else "position"
    return {column: label_field(sample, column, found_by) for column in columns}


def _like_the_truth(sample: ColumnSample, truth: Field, columns: list[str]) -> list[str]:
    """Keep the columns that hold what the truth holds: lists, or its classes."""
    if truth.holds_sets:
        return [column for column in columns if is_list(sample.series(column)) and not sample.has_fractions(column)]

    classes = sample.classes(truth.column)
    is_settled_by_position = len(columns) == 1 and (bool(sample.truth_file) or not sample.table.has_header)
    if not is_settled_by_position:
        columns = [column for column in columns if fits_classes(sample, column, classes)]
    return [column for column in columns if not holds_scores(sample, column, classes)]


def _models_among_features(sample: ColumnSample, truth: Field, columns: list[str], unfamiliar_count: int) -> list[str]:
    """Keep, of the columns with the truth's classes, those that are models, in a table that has other things too."""
    if are_distinctive(sample.classes(truth.column)):
        are_copies = all(are_equivalent(sample, [column, truth.column]) for column in columns)
        return [] if are_copies else columns

    kappas = {column: kappa_above_chance(sample, column, truth.column) for column in columns[:_MOST_TRIED]}
    if max(kappas.values(), default=0) < MODEL_KAPPA:
        return []
    are_most_columns = len(columns) * 2 >= unfamiliar_count
    if are_most_columns and len(columns) <= _MOST_TRIED:
        return columns
    return [column for column, kappa in kappas.items() if kappa > 0]


def preds_behind_confidence(sample: ColumnSample, truth: Field, scores: Field) -> FieldsByModel:
    """Claim the labels, whatever their column is called, that a lone score which is never under 1/K belongs to.

    An example is `answer` beside `y_true` and `confidence`.
    """
    classes = sample.classes(truth.column) if truth.kind == "label" else set()
    is_of_no_class = scores.kind == "score" and not scores.classes
    if not is_of_no_class or not sample.could_be_confidence(scores.column, len(classes)):
        return {}

    candidates = sample.unfamiliar(in_truth_file=False) + sample.named("weak_truth", in_truth_file=False)
    columns = [column for column in candidates if overlap(sample.classes(column), classes)]
    if not columns:
        return {}
    truth_could_be_prediction = truth.found_by == "name" and sample.role(truth.column) != "truth"
    if truth_could_be_prediction:
        labels = listed([*truth.columns, *columns])
        raise sample.table.error(message("columns.confidence_in_which", score=quoted(scores.column), columns=labels))
    return {ONLY_MODEL: only_candidate(sample, columns, "pred", "values")}
