"""Finding the truth and the predictions where they mark entities, a sentence a row."""

from reportgen.columns.entity_cells import EntityCells, could_be_sentences, entity_cells
from reportgen.columns.model_columns import FIRST_ITEM, Field, FieldsByModel, FoundBy
from reportgen.columns.patterns import worded_middles
from reportgen.columns.sample import ColumnSample
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import is_list
from reportgen.read.vocabulary import ENTITY_WORDS, OTHER_ANNOTATIONS, role_of, words_of
from reportgen.words.messages import listed, message, quoted

_LEAST_SHARE_OF_SAME_TYPES = 0.5
_MOST_COLUMNS_SEARCHED = 200
_TRUTH_ROLES = ("truth", "weak_truth")

_CellsByColumn = dict[str, EntityCells]


def find_entity_columns(
    sample: ColumnSample, truth: Field | None, preds: FieldsByModel, options: InputOptions
) -> tuple[Field, FieldsByModel] | None:
    """Claim the truth and the predictions that were not given, if the table's outputs are tags or spans.

    The usual rules cannot, since they go by classes, and know no names such as `ner_tags`.
    """
    task = options.reading.task
    if task == "multilabel":
        return None
    if sample.table.has_tags and not sample.truth_file:
        return None  # Their roles were settled when the tokens were gathered.
    given = [field.column for field in (truth, *preds.values()) if field]
    columns = [*given, *sample.free()[:_MOST_COLUMNS_SEARCHED]]
    candidates = [column for column in columns if could_be_sentences(sample.series(column), sample.spelling)]
    cells = {column: found for column in candidates if (found := entity_cells(sample, column))}
    if all(found.kind == "unmarked" for found in cells.values()):
        return None
    if task != "entities" and _has_other_outputs(sample, cells, given):
        return None

    found_truth = truth or _claim_truth(sample, cells)
    if found_truth is None:
        return None
    if preds := preds or _claim_preds(sample, cells, found_truth):
        if task not in (None, "entities"):
            raise sample.table.error(message("entities.sentences_as_labels", column=quoted(found_truth.column)))
        return found_truth, preds
    if truth is None:
        sample.release(found_truth.column)
    return None


def _role(sample: ColumnSample, column: str) -> str | None:
    """Return the role that a name suggests for tags or spans: `ner_tags` is as `labels`, and `bert_pred` as `pred`."""
    words = [word for word in words_of(sample.name(column)) if word.casefold() not in ENTITY_WORDS | OTHER_ANNOTATIONS]
    if not words:
        return "weak_truth"
    roles = [role_of("_".join(words)), *map(role_of, words)]
    return next((role for role in ("pred", "truth") if role in roles), roles[0])


def _annotation(sample: ColumnSample, column: str) -> set[str]:
    """Return the words of a name, such as `chunk`, that say that its tags are not of entities."""
    return {word.casefold() for word in words_of(sample.name(column))} & OTHER_ANNOTATIONS


def _has_other_outputs(sample: ColumnSample, cells: _CellsByColumn, given: list[str]) -> bool:
    """Tell whether the table is of a classifier, and only carries its sentences' entities along."""
    if given:
        return cells.keys().isdisjoint(given)
    plain_columns = [column for column in sample.free() if column not in cells and not is_list(sample.series(column))]
    others = [column for column in plain_columns if not _is_part_of_entities(column, cells)]
    roles = set(map(sample.role, others))
    has_named_pair = not roles.isdisjoint(_TRUTH_ROLES) and not roles.isdisjoint(("pred", "score"))
    # As with `pred_intent` beside `intent` or `true_intent`.
    targets = {middle for column in others for middle in (sample.name(column), *worded_middles(column, "truth"))}
    predicted = {middle for column in others for middle in worded_middles(column, "pred")}
    has_plain_pair = has_named_pair or not predicted.isdisjoint(targets)
    return has_plain_pair and not {"truth", "pred"} <= set(map(sample.role, cells))


def _is_part_of_entities(column: str, cells: _CellsByColumn) -> bool:
    """Tell a column such as `gold_entities.0.type`, which is of the first in a list of entities."""
    whole, is_part, _ = column.partition(FIRST_ITEM)
    return bool(is_part) and (whole in cells or not ENTITY_WORDS.isdisjoint(words_of(whole.casefold())))


def _claim(sample: ColumnSample, column: str, found_by: FoundBy) -> Field:
    sample.claim([column])
    return Field.of_labels(column, found_by)


def _claim_truth(sample: ColumnSample, cells: _CellsByColumn) -> Field | None:
    """Claim the column whose name is the most like a truth's. Chunks count only where there are no entities."""
    free = [column for column in sample.free(in_truth_file=True) if column in cells and _role(sample, column) != "pred"]
    free = [column for column in free if not _annotation(sample, column)] or free
    for role in _TRUTH_ROLES:
        if named := [column for column in free if _role(sample, column) == role]:
            marked = [column for column in named if cells[column].kind != "unmarked"] or named
            return _claim(sample, _only_truth(sample, cells, marked), "name")
    if not sample.table.has_header and len(free) == 2:
        return _claim(sample, free[0], "position")
    return _claim(sample, _only_truth(sample, cells, free), "values") if free else None


def _only_truth(sample: ColumnSample, cells: _CellsByColumn, columns: list[str]) -> str:
    """Choose among truths the one that is of the predictions' kind, as where both tags and spans were saved."""
    predicted_kinds = {found.kind for column, found in cells.items() if _role(sample, column) == "pred"}
    alike = [column for column in columns if cells[column].kind in predicted_kinds] or columns
    if len(alike) > 1:
        raise sample.table.error(message("columns.several_truths", columns=listed(map(sample.name, alike))))
    return alike[0]


def _claim_preds(sample: ColumnSample, cells: _CellsByColumn, truth: Field) -> FieldsByModel:
    """Claim a model for each column that is named as predictions, or that has the truth's types."""
    of_truth = cells.get(truth.column, EntityCells("unmarked"))
    annotation = _annotation(sample, truth.column)
    free = [column for column in sample.free(in_truth_file=False) if _annotation(sample, column) <= annotation]
    named = [column for column in free if _role(sample, column) == "pred"]

    def is_model(column: str) -> bool:
        found = cells.get(column)
        if found is None or {found.kind, of_truth.kind} == {"tags", "spans"}:
            return False
        if column in named:
            return True
        # `labels` beside `gold` is a model only where nothing else is.
        role = _role(sample, column)
        is_other_truth = role in _TRUTH_ROLES and (bool(named) or (role == "truth" and not sample.truth_file))
        return not is_other_truth and _have_same_types(found, of_truth)

    # Lists that are named as predictions and hold something else are claimed, so that reading says what is wrong.
    unreadable = [column for column in named if is_list(sample.series(column)) and not sample.has_fractions(column)]
    columns = list(filter(is_model, free)) or unreadable
    return {column: _claim(sample, column, "name" if column in named else "values") for column in columns}


def _have_same_types(one: EntityCells, other: EntityCells) -> bool:
    shared = len(one.types & other.types)
    return shared > 0 and shared >= _LEAST_SHARE_OF_SAME_TYPES * min(len(one.types), len(other.types))
