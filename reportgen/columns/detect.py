"""Gives every role its columns: those that options name first, then by names, then by values."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from reportgen.columns import predictions
from reportgen.columns.counted import count_table
from reportgen.columns.design import is_example_id
from reportgen.columns.features import find_features, usage_hint
from reportgen.columns.groups import find_groups, given_groups
from reportgen.columns.label_sets import is_one_hot, split_into_sets
from reportgen.columns.labels import given_labels, spelling_for
from reportgen.columns.leftovers import other_outputs, set_other_tasks_aside
from reportgen.columns.model_columns import Field, ModelColumns, roles_of
from reportgen.columns.resemblance import ranks_the_truth
from reportgen.columns.sample import Sample, locate
from reportgen.columns.scales import with_scales
from reportgen.columns.scores import ScoreFinder
from reportgen.columns.truth import check_is_no_matrix, check_is_not_regression, find_truth
from reportgen.columns.truth_file import join_truth
from reportgen.errors import InputError
from reportgen.findings import of_columns
from reportgen.findings.finding import Finding
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.spelling import Spelling, as_number
from reportgen.read.table import BLOCK_ROWS, Request, Table
from reportgen.read.vocabulary import SUMMARIES, plain, role_of
from reportgen.results.records import Source
from reportgen.words.messages import flag, listed, option, quoted, tr

_EXCLUSIVE = ("truth", "pred", "score", "model", "fold", "dataset", "seed", "split", "count", "weight")


class Company(NamedTuple):
    """What other inputs a table was given with."""

    has_rivals: bool  # of other models
    has_siblings: bool  # of the same model


class Detection(NamedTuple):
    """One table's models, the account of its columns for the report, and what was assumed."""

    models: list[ModelColumns]
    source: Source
    notes: list[Finding]


def _check_for_footer(sample: Sample) -> None:
    """Refuse a last row that starts with Total or Accuracy, which would pass for an example."""
    segment, first = sample.table.segments[-1], sample.table.columns[0]
    if not sample.table.has_header or sample.table.details["format"] not in ("text", "xlsx"):
        return
    end = segment.cut((len(segment) - 1) // BLOCK_ROWS * BLOCK_ROWS, len(segment)).read(Request((first,)))
    for row, cell in list(enumerate(as_text(end.frame.to_series())))[-3:]:
        is_word = plain(cell or "") in SUMMARIES and cell not in sample.spelling.renames.values()
        if is_word and (as_text(sample.series(first)) == cell).sum() <= 1 < len(sample.series(first)) // 10:
            remedy = tr("Delete the row; or, if it is a class, list it in {option:names}.")
            raise end.error(row, first, tr("{cell} looks like a footer. {remedy}", cell=quoted(cell), remedy=remedy))


def _no_output(sample: Sample, truth: Field) -> InputError:
    numeric = list(filter(sample.has_fractions, sample.unfamiliar(in_truth_file=False)))
    numeric.sort(key=lambda column: not ranks_the_truth(sample, column, truth))
    example = tr(" such as ") + " ".join(f"{option('score')} {quoted(c)}" for c in numeric[:3])
    example = example if numeric and len(sample.classes(truth.column)) == 2 else ""  # One score ranks no more.
    return sample.table.error(
        tr(
            "the truth is in {columns}, but no column is plainly the model's output; there are {free}. Name it "
            "with {option:pred}; with {option:class_scores} and a pattern like 'prob_{{class}}'; or with "
            "{option:score}{example}.",
            columns=listed(map(sample.name, truth.columns)),
            free=listed(sample.free(in_truth_file=False), 12) or tr("no others"),
            example=example,
        ),
    )


def _truth_and_outputs(sample: Sample, options: InputOptions) -> tuple[Field, dict[str, Field], dict[str, Field]]:
    """Claim the truth, and the predictions and the scores by model."""
    wanted_scores = list(filter(None, dict.fromkeys(options.columns.score)))
    truth = given_labels(sample, options.columns.truth, "truth") if options.columns.truth else None
    preds = {name: given_labels(sample, name, "pred") for name in dict.fromkeys(options.columns.pred) if name}
    sample.claim(locate(sample.table, name, "score") for name in wanted_scores)
    truth = truth or find_truth(sample, [field.column for field in preds.values()] or predictions.likely_preds(sample))
    check_is_not_regression(sample, truth)
    if truth.kind == "label" and sample.role(truth.column) is None:
        sample.target = sample.name(truth.column)
    set_other_tasks_aside(sample, truth)

    infers_preds = not options.columns.pred and len(wanted_scores) < 2
    if infers_preds:
        preds = predictions.find_preds(sample, truth)
        if len(preds) > 1 and (wanted_scores or options.columns.class_scores):
            preds = {}  # They are other models'.
    finder = ScoreFinder(sample, split_into_sets(sample, [truth, *preds.values()], options))
    if options.columns.class_scores:
        scores = {"": finder.given_by_class(options.columns.class_scores)}
    elif options.columns.score or (options.columns.pred and len(preds) > 1):
        scores = finder.given(wanted_scores)
    else:
        scores = finder.find(preds)
    if infers_preds and not preds:
        preds = predictions.remaining_preds(sample, truth, bool(scores))
    if infers_preds and not preds and len(scores) == 1 and options.columns.score_of in (None, "predicted"):
        preds = predictions.preds_behind_confidence(sample, truth, *scores.values())
    if not scores and not options.columns.score and (unread := sample.named("score", in_truth_file=False)):
        sample.notes.append(of_columns.ScoreUnread(column=unread[0]))
    if not preds and not scores:
        raise _no_output(sample, truth)
    truth, *split = split_into_sets(sample, [truth, *preds.values()], options)
    return truth, dict(zip(preds, split, strict=True)), scores


def _by_model(shared: ModelColumns, preds: Mapping[str, Field], scores: Mapping[str, Field]) -> list[ModelColumns]:
    """Pair predictions with scores, and name the models if there are several."""
    if len(preds) < 2 and len(scores) < 2:
        return [replace(shared, pred=next(iter(preds.values()), None), scores=next(iter(scores.values()), None))]
    if not (preds and scores):
        names = {key: field.column for key, field in (preds or scores).items()}
    elif set(scores) <= set(preds):
        names = {key: key for key in preds}
    elif len(preds) == len(scores):
        names = {key: field.column for key, field in preds.items()}
        scores = dict(zip(preds, scores.values(), strict=True))
    else:
        problem = tr("give as many {option:pred} as {option:score}, in the same order; or only one of the two.")
        raise shared.table.error(problem)
    return [replace(shared, column_name=names[key], pred=preds.get(key), scores=scores.get(key)) for key in names]


def check_roles(models: list[ModelColumns]) -> None:
    """Refuse roles that contradict each other."""
    table, taken = models[0].table, dict[str, str]()
    for role, field in roles_of(models):
        for column in field.columns:
            if column in table.repeated and role not in ("show", "images"):
                raise table.error(
                    tr("the header has {column} more than once. Rename or delete one of them.", column=quoted(column)),
                )
            if role in _EXCLUSIVE and taken.setdefault(column, role) != role:
                raise table.error(
                    tr(
                        "{column} is given as both {flag} and {other_flag}.",
                        column=quoted(column),
                        flag=option(taken[column]),
                        other_flag=option(role),
                    ),
                )
    if "repeat" in models[0].others and "fold" not in models[0].others:
        remedy = tr("Give {option:fold}; or use {option:seed} for runs on the same examples.")
        raise table.error(tr("{option:repeat} needs folds too. {remedy}", remedy=remedy))


def _example_table(name: str, sample: Sample, options: InputOptions, company: Company) -> list[ModelColumns]:
    """Detect the columns of a table that has a row for each example."""
    table = sample.table
    _check_for_footer(sample)
    if not options.columns.name_labels_or_scores:
        check_is_no_matrix(sample)
    others = given_groups(sample, options)
    truth, preds, scores = _truth_and_outputs(sample, options)
    one_hot = is_one_hot(sample, [truth, *preds.values()], options.reading.task)
    asked_for = {locate(table, wanted, "slice"): wanted for wanted in options.columns.slice}
    others = find_groups(sample, options, truth, others, asked_for, bool(scores), company.has_siblings)
    ids = others.get("id")
    is_inferred = ids is not None and ids.found_by != "given"
    if ids and is_inferred and not is_example_id(sample, ids.column, truth, others, any(company)):
        sample.release(others.pop("id").column)
    grouped = {others[role].column for role in ("fold", "dataset", "seed", "split") if role in others}
    slices = {wanted: column for column, wanted in asked_for.items() if column not in grouped}
    shown = tuple(locate(table, wanted, "show") for wanted in dict.fromkeys(options.columns.show))
    is_numbered = ids is not None and is_inferred and sample.role(ids.column) == "row_number"
    shared = ModelColumns(name, table, sample.spelling, truth, None, None, others, slices, shown, one_hot, is_numbered)
    shared = replace(shared, images=locate(table, options.columns.images, "images") if options.columns.images else None)
    models = _by_model(shared, preds, scores)
    check_roles(models)
    models = with_scales(sample, models, options)
    if not (options.columns.pred or options.columns.score or options.columns.class_scores):
        sample.notes += other_outputs(sample, models)
    if not table.has_header:
        sample.notes.append(of_columns.NoHeader(files=[table.name]))
        if len(table.columns) > 1 and table.sample.frame.row(0) == tuple(map(str, range(len(table.columns)))):
            sample.notes.append(of_columns.NumberedHeader(files=[table.name]))
    return models


def _has_idle_model_column(model: ModelColumns, has_rival_inputs: bool) -> bool:
    """Tell whether a model column has one value, where the files name the models or tidymodels made the value up."""
    field = model.others.get("model")
    if (
        field is None
        or field.found_by == "given"
        or field.columns[1:]
        or not (has_rival_inputs or field.column == ".config")
    ):
        return False
    sample = Sample(model.table, model.spelling)
    return len(sample.labels(field.column)) == 1 == len(sample.all_labels(field.column))


def account_for(sample: Sample, models: list[ModelColumns], more_roles: Mapping[str, list[str]]) -> Source:
    """Record each column of the table under its role, or as unused."""
    roles, known = dict(more_roles), set(sample.table.columns)
    for role, field in roles_of(models):
        if field.column in known:
            roles.setdefault(role, []).extend(field.columns)
    if models[0].features:
        roles["discover"] = [feature.column for feature in models[0].features]
    used = set().union(*roles.values())
    unused = [sample.name(column) for column in sample.table.columns if column not in used]
    unused += sample.table.unread
    names = {role: list(map(sample.name, columns)) for role, columns in roles.items()}
    return Source(sample.table.name, sample.table.sha256, models[0].table.details, names, unused)


def _with_features(sample: Sample, models: list[ModelColumns], options: InputOptions) -> list[ModelColumns]:
    """Find the columns to search; or say which options could use them."""
    roles = roles_of(models)
    taken = {column for role, field in roles if role not in ("show", "slice") for column in field.columns}
    columns = [column for column in sample.table.columns if column not in taken]
    if options.keeps_features:
        features = find_features(sample, {sample.name(column): column for column in columns})
        return [replace(model, features=features) for model in models]
    if not (options.columns.show or options.columns.images or "count" in models[0].others):
        sample.notes += usage_hint(sample, (column for column in columns if column not in models[0].slices.values()))
    return models


def detect(
    name: str,
    table: Table,
    truth_file: Table | None,
    spelling: Spelling,
    options: InputOptions,
    company: Company,
) -> Detection:
    """Find the models in the table of the input called `name`."""
    labels = [column for column in table.columns if role_of(column) in ("truth", "pred")]
    spelling = spelling_for(table, labels[:6], spelling)
    if table.classes is None and any(as_number(name) is None for name in options.reading.classes):
        table = replace(table, classes=options.reading.classes)  # Numbers are the places of a vector themselves.
    table, joined = join_truth(table, truth_file, options.columns.id) if truth_file else (table, {})
    sample = Sample(table, spelling, joined)
    if counted := count_table(name, sample, options):
        models, more_roles = [counted[0]], counted[1]
    else:
        models, more_roles = _with_features(sample, _example_table(name, sample, options, company), options), {}
    others = dict(models[0].others)
    if _has_idle_model_column(models[0], company.has_rivals):
        del others["model"]
    models = [replace(model, others=others, has_rival_inputs=company.has_rivals) for model in models]

    inferred = [(role, field) for role, field in roles_of(models) if field.found_by != "given" and field.pattern != ""]
    if pin := [word for role, field in inferred for word in (flag(role), field.pattern or sample.name(field.column))]:
        why = [str(field.found_by) for _, field in inferred]
        sample.notes.append(of_columns.ColumnsDetected(files=[table.name], options=shlex.join(pin), why=why))
    return Detection(models, account_for(sample, models, more_roles), [*table.notes, *sample.notes])
