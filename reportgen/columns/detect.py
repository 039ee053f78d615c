"""Gives every role its columns: those that options name first, then by names, then by values."""

import shlex
from dataclasses import replace
from typing import NamedTuple

from reportgen.columns.coded_labels import with_named_codes
from reportgen.columns.counts.long_table import read_count_table
from reportgen.columns.example_table import find_models
from reportgen.columns.features import find_features, usage_hint
from reportgen.columns.labels import spelling_for
from reportgen.columns.lists_in_cells import with_plain_cells
from reportgen.columns.model_columns import NO_PATTERN, ModelColumns, Origin, OtherInputs, roles_of
from reportgen.columns.roles import account_for
from reportgen.columns.sample import ColumnSample
from reportgen.columns.sparse_scores import with_sparse_scores
from reportgen.columns.truth_file import check_truth_header, join_truth
from reportgen.findings.finding import Finding
from reportgen.findings.of_columns import ColumnsDetected
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.spelling import Spelling, as_number
from reportgen.read.table import Table
from reportgen.read.vocabulary import role_of
from reportgen.results.records import Source
from reportgen.words.messages import flag

_MOST_LABEL_COLUMNS_READ = 6  # to tell how labels are spelt
_TIDYMODELS_MODEL_COLUMN = ".config"


class Detection(NamedTuple):
    """One table's models, the account of its columns for the report, and what was assumed."""

    models: list[ModelColumns]
    source: Source
    notes: list[Finding]


def detect(
    name: str,
    table: Table,
    truth_file: Table | None,
    spelling: Spelling,
    options: InputOptions,
    other_inputs: OtherInputs,
) -> Detection:
    """Find the models in the table of the input called `name`."""
    sample = _start_detection(table, truth_file, spelling, options)

    origin = Origin(name, has_rival_inputs=other_inputs.has_rivals)
    if counts := read_count_table(origin, sample, options, other_inputs):
        models = [counts.model]
        roles_of_counts = counts.roles
    else:
        models = find_models(origin, sample, options, other_inputs)
        models = _with_features(sample, models, options)
        roles_of_counts = {}

    if truth_file:
        check_truth_header(truth_file, sample, models)
    if _has_redundant_model_column(models[0]):
        others = {role: field for role, field in models[0].others.items() if role != "model"}
        models = [replace(model, others=others) for model in models]

    _note_detected_columns(sample, models)
    source = account_for(sample, models, roles_of_counts)
    if len(models) == 1 and not options.reading.drop_missing:
        models = [with_sparse_scores(sample, models[0])]
    return Detection(models=models, source=source, notes=[*sample.table.notes, *sample.notes])


def _start_detection(table: Table, truth_file: Table | None, spelling: Spelling, options: InputOptions) -> ColumnSample:
    """Settle what the rules rest on: how labels are spelt, the classes of vectors, and the truth file's columns."""
    table = with_plain_cells(table, spelling, options)
    label_columns = [column for column in table.columns if role_of(column) in ("truth", "pred")]
    label_columns += [column for column in options.columns.raters if column in table.columns]
    spelling = spelling_for(table, label_columns[:_MOST_LABEL_COLUMNS_READ], spelling)

    # Classes that are numbers are the places of a vector themselves.
    given_classes = options.reading.classes
    if table.classes is None and any(as_number(name) is None for name in given_classes):
        table = replace(table, classes=given_classes)

    if truth_file is None:
        return with_named_codes(ColumnSample(table, spelling), options.columns)
    joined = join_truth(table, truth_file, options.columns.id)
    return ColumnSample(joined.table, spelling, joined.truth_names)


def _with_features(sample: ColumnSample, models: list[ModelColumns], options: InputOptions) -> list[ModelColumns]:
    """Find the columns to search for weak spots; or, if there is no search, say which options could use them."""
    taken: set[str] = set()
    for role, field in roles_of(models):
        if role not in ("show", "slice"):
            taken.update(field.columns)
    columns = [column for column in sample.table.columns if column not in taken]

    if options.keeps_features:
        features = find_features(sample, sample.by_name(columns))
        return [replace(model, features=features) for model in models]

    shows_rows = options.columns.show or options.columns.images
    if not shows_rows and "count" not in models[0].others:
        unused = [column for column in columns if column not in models[0].slices.values()]
        sample.notes += usage_hint(sample, unused, of_entities=models[0].truth.holds_entities)
    return models


def _has_redundant_model_column(model: ModelColumns) -> bool:
    """Tell whether a model column has one value, where the files name the models or tidymodels made the value up."""
    field = model.others.get("model")
    if field is None or field.found_by == "given" or len(field.columns) > 1:
        return False
    if not model.origin.has_rival_inputs and field.column != _TIDYMODELS_MODEL_COLUMN:
        return False
    sample = ColumnSample(model.table, model.spelling)
    return len(sample.labels(field.column)) == 1 and len(sample.all_labels(field.column)) == 1


def _note_detected_columns(sample: ColumnSample, models: list[ModelColumns]) -> None:
    """Note the roles that no option gave, as the options that would give them."""
    words = []
    reasons: list[str] = []
    for role, field in roles_of(models):
        if field.found_by == "given" or field.pattern == NO_PATTERN:
            continue
        words += [flag(role), field.pattern or sample.name(field.column)]
        reasons.append(field.found_by)
    if words:
        sample.notes.append(ColumnsDetected(files=[sample.table.name], options=shlex.join(words), why=reasons))
