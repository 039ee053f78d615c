"""Detects the columns of a table that has a row for each example."""

from dataclasses import replace

from reportgen.columns.groups.design import is_example_id
from reportgen.columns.groups.find import find_groups
from reportgen.columns.groups.row_groups import RowGroups
from reportgen.columns.groups.splits import plain_split_flags
from reportgen.columns.label_sets import is_one_hot
from reportgen.columns.leftovers import other_outputs
from reportgen.columns.model_columns import Field, FieldsByModel, ModelColumns, Origin, OtherInputs
from reportgen.columns.not_examples import check_for_footer, check_is_no_matrix
from reportgen.columns.outputs import Outputs, find_outputs
from reportgen.columns.raters import check_raters, claim_raters, stand_in_for_majority
from reportgen.columns.roles import check_roles
from reportgen.columns.sample import ColumnSample, locate
from reportgen.columns.scales import with_scales
from reportgen.findings.of_columns import NoHeader, NumberedHeader
from reportgen.options.inputs import InputOptions
from reportgen.words.messages import message


def find_models(
    origin: Origin, sample: ColumnSample, options: InputOptions, other_inputs: OtherInputs
) -> list[ModelColumns]:
    """Find the columns of each model in a table."""
    table = sample.table
    given = options.columns
    check_for_footer(sample)
    if not given.name_labels_or_scores:
        check_is_no_matrix(sample)

    groups = RowGroups(sample, given)
    raters = claim_raters(sample, given.raters)
    majority = stand_in_for_majority(sample, raters) if raters and not given.truth else None
    outputs = _outputs_beside_split_flags(sample, options, majority)
    one_hot = is_one_hot(sample, [outputs.truth, *outputs.preds.values()], options.reading.task)

    slice_names = {locate(table, wanted, "slice"): wanted for wanted in given.slice}
    find_groups(groups, outputs, slice_names, options.reading, has_siblings=other_inputs.has_siblings)
    ids_number_examples = _are_row_numbers(groups)
    _drop_unhelpful_id(groups, outputs.truth, other_inputs)

    # These are reported by group anyway.
    design_columns = groups.columns("fold", "dataset", "seed", "split")
    shared = ModelColumns(
        origin=origin,
        table=table,
        spelling=sample.spelling,
        truth=outputs.truth,
        pred=None,
        scores=None,
        others=groups.fields,
        slices={wanted: column for column, wanted in slice_names.items() if column not in design_columns},
        shown=tuple(locate(table, wanted, "show") for wanted in dict.fromkeys(given.show)),
        raters=raters,
        truth_is_majority=majority is not None,
        one_hot=one_hot,
        ids_number_examples=ids_number_examples,
        images=locate(table, given.images, "images") if given.images else None,
    )
    models = _split_by_model(shared, outputs.preds, outputs.scores)
    check_raters(sample, models)
    check_roles(models)
    models = with_scales(sample, models, options)

    if not (given.pred or given.score or given.class_scores):
        sample.notes += other_outputs(sample, models)
    if not table.has_header and not table.roles:
        _note_missing_header(sample)
    return models


def _outputs_beside_split_flags(sample: ColumnSample, options: InputOptions, majority: Field | None) -> Outputs:
    """Find the truth and the outputs, with flags such as `is_train` held back, since they have a truth's values."""
    flags = plain_split_flags(sample)
    sample.claim(flags)
    outputs = find_outputs(sample, options, majority)
    fields = [outputs.truth, *outputs.preds.values(), *outputs.scores.values()]
    for column in flags:
        if not any(column in field.columns for field in fields):
            sample.release(column)
    return outputs


def _are_row_numbers(groups: RowGroups) -> bool:
    """Tell whether the ids were found under a name such as caret's `rowIndex`."""
    column = groups.inferred("id")
    return column is not None and groups.sample.role(column) == "row_number"


def _drop_unhelpful_id(groups: RowGroups, truth: Field, other_inputs: OtherInputs) -> None:
    """Give up an id that no option names, if it should not be used to pair or cluster the rows."""
    column = groups.inferred("id")
    has_other_inputs = other_inputs.has_rivals or other_inputs.has_siblings
    if column is not None and not is_example_id(groups, column, truth, has_other_inputs):
        groups.release("id")


def _split_by_model(shared: ModelColumns, preds: FieldsByModel, scores: FieldsByModel) -> list[ModelColumns]:
    """Pair predictions with scores, and name the models if there are several."""
    if len(preds) < 2 and len(scores) < 2:
        only_pred = next(iter(preds.values()), None)
        only_scores = next(iter(scores.values()), None)
        return [replace(shared, pred=only_pred, scores=only_scores)]

    def model(name: str, pred: Field | None, scores: Field | None) -> ModelColumns:
        return replace(shared, pred=pred, scores=scores).with_origin(column_name=name)

    if not scores:
        return [model(pred.column, pred, None) for pred in preds.values()]
    if not preds:
        return [model(field.column, None, field) for field in scores.values()]
    if set(scores) <= set(preds):
        return [model(key, pred, scores.get(key)) for key, pred in preds.items()]
    if set(preds) <= set(scores):
        return [model(key, preds.get(key), field) for key, field in scores.items()]
    if len(preds) == len(scores):
        return [model(pred.column, pred, field) for pred, field in zip(preds.values(), scores.values(), strict=True)]
    raise shared.table.error(message("columns.unpaired_outputs"))


def _note_missing_header(sample: ColumnSample) -> None:
    """Note that the columns were taken by position, and warn if the first row is 0, 1, 2..."""
    table = sample.table
    sample.notes.append(NoHeader(files=[table.name]))
    positions = tuple(str(position) for position in range(len(table.columns)))
    if len(positions) > 1 and table.sample.frame.row(0) == positions:
        sample.notes.append(NumberedHeader(files=[table.name]))
