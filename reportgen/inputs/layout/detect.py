"""Gives every role its columns: those that options name first, then by names, then by values."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.errors import listed, quoted
from reportgen.inputs import cells
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.label_sets import evidence_of_sets, separator_of
from reportgen.inputs.layout import label_columns, pred_columns, score_columns, truth_columns
from reportgen.inputs.layout.columns import Columns, locate
from reportgen.inputs.layout.grouping_columns import find_groupings, given_groupings
from reportgen.inputs.layout.records import Field, Layout, Output
from reportgen.inputs.layout.score_columns import Known
from reportgen.inputs.spelling import Spelling, are_indexed
from reportgen.inputs.table import GRANULE, Request, Table
from reportgen.inputs.vocabulary import SUMMARIES, plain
from reportgen.options import Options, flag
from reportgen.results.records import Finding


def adapted(spelling: Spelling, table: Table) -> Spelling:
    """Looks for Weka's numbered labels."""
    view = Columns(table, Spelling(), {})
    labels = [label for role in ("truth", "pred") for column in view.named(role)[:3] for label in view.labels(column)]
    return replace(spelling, indexed=are_indexed(labels))


def _as_sets(view: Columns, fields: list[Field], options: Options, notes: list[Finding]) -> list[Field]:
    """Splits plain cells into sets of labels where the task or the cells themselves call for it."""
    found = {label for field in fields if field.form == "label" for label in view.labels(field.columns[0])}
    if options.task == "multilabel" or any(field.form == "set" for field in fields):
        separator = separator_of(found)
    elif options.task is None and (evidence := evidence_of_sets(found)):
        if not evidence.is_plain:
            example = quoted(min(label for label in found if evidence.separator in label))
            raise view.refusal(f"{example} could be one label or several. Give --task multiclass or --task multilabel.")
        separator = evidence.separator
        notes.append(assumed("sets", ["--task", "multilabel"], separator=separator))
    else:
        return fields
    return [replace(field, form="set", separator=separator) if field.form == "label" else field for field in fields]


def _is_one_hot(view: Columns, field: Field) -> bool:
    if field.form == "set":
        sizes = cells.sets(view.table.sample, field.columns[0], field.separator, view.spelling).values.sum(axis=0)
    elif field.form == "flags" and (vectors := view.vectors(field.columns[0])) is not None:
        sizes = vectors.sum(axis=1)
    elif field.form == "flags":
        sizes = sum(
            cells.keys(view.series(c)).str.to_lowercase().is_in(["1", "true"]).fill_null(False).to_numpy().astype(int)
            for c in field.columns
        )
    else:
        return True
    return bool(np.all(sizes == 1))


def _outputs(view: Columns, preds: Mapping[str, Field], scores: Mapping[str, Field]) -> tuple[Output, ...]:
    if len(preds) < 2 and len(scores) < 2:
        return (Output(None, next(iter(preds.values()), None), next(iter(scores.values()), None)),)
    if not (preds and scores):
        return tuple(
            Output(own.columns[0], preds.get(part), scores.get(part)) for part, own in (preds or scores).items()
        )
    if set(scores) <= set(preds):
        return tuple(Output(part, pred, scores.get(part)) for part, pred in preds.items())
    if len(preds) != len(scores):
        raise view.refusal("give as many --pred as --score, in the same order; or only one of the two.")
    return tuple(Output(p.columns[0], p, s) for p, s in zip(preds.values(), scores.values(), strict=True))


def _no_output(view: Columns, truth: Field) -> Exception:
    numeric = [column for column in view.plain_free(borrowed=False) if view.numbers(column) is not None]
    example = " such as " + " ".join(f"--score {quoted(column)}" for column in numeric[:3]) if numeric else ""
    return view.refusal(
        f"the truth is in {listed(map(view.name, truth.columns))}, but no column is plainly the model's output; there "
        f"are {listed(view.free(borrowed=False), 12) or 'no others'}. Name it with --pred; "
        f"with --class-scores and a pattern like 'prob_{{class}}'; or with --score{example}."
    )


def _check_roles(view: Columns, layout: Layout) -> None:
    owners: dict[str, str] = {}
    for option, field in layout.roles:
        for column in field.columns:
            if column in view.table.repeated:
                raise view.refusal(f"the header has {quoted(column)} more than once. Rename or delete one of them.")
            is_exclusive = option in ("truth", "pred", "score", "model", "fold", "dataset", "count", "weight")
            if is_exclusive and owners.setdefault(column, option) != option:
                raise view.refusal(f"{quoted(column)} is given as both {flag(owners[column])} and {flag(option)}.")
    if "repeat" in layout.others and "fold" not in layout.others:
        raise view.refusal("--repeat needs folds too. Give --fold; or use --dataset for independent runs.")


def _check_for_footer(view: Columns) -> None:
    """A last row that starts with Total or Accuracy would pass for an example."""
    segment, first = view.table.segments[-1], view.table.columns[0]
    if not view.table.has_header or view.table.reading.get("format") not in ("text", "xlsx"):
        return
    end = segment.cut((segment.rows - 1) // GRANULE * GRANULE, segment.rows).read(Request((first,)))
    for row, cell in list(enumerate(cells.text(end.frame.to_series())))[-3:]:
        is_word = plain(cell or "") in SUMMARIES and cell not in view.spelling.renames.values()
        is_alone = is_word and (cells.text(view.series(first)) == cell).sum() <= 1 < len(view.series(first)) // 10
        if is_alone:
            problem = f"{quoted(cell)} looks like a footer. Delete the row; or, if it is a class, list it in --names."
            raise end.fault(row, first, problem)


def detect(
    table: Table, spelling: Spelling, options: Options, borrowed: Mapping[str, str], notes: list[Finding]
) -> Layout:
    view = Columns(table, spelling, borrowed)
    _check_for_footer(view)
    others = given_groupings(view, options)
    wanted_preds, wanted_scores = (
        [name for name in dict.fromkeys(own) if name] for own in (options.pred, options.score)
    )
    truth = label_columns.given_labels(view, options.truth, "truth") if options.truth else None
    preds = {name: label_columns.given_labels(view, name, "pred") for name in wanted_preds}
    view.claim(locate(table, name, "score") for name in wanted_scores)
    likely = [field.columns[0] for field in preds.values()] or pred_columns.pred_candidates(view)
    truth = truth or truth_columns.find_truth(view, likely)
    truth_columns.check_is_not_regression(view, truth)

    view.target = view.name(truth.columns[0]) if truth.form == "label" and view.role(truth.columns[0]) is None else ""
    infers_preds = not options.pred and len(wanted_scores) < 2
    preds = pred_columns.find_preds(view, truth) if infers_preds else preds
    if len(preds) > 1 and infers_preds and (wanted_scores or options.class_scores):
        preds = {}  # They are other models'.
    known = Known(view, _as_sets(view, [truth, *preds.values()], options, []))
    if options.class_scores:
        scores = {"": score_columns.given_class_scores(view, known, options.class_scores)}
    elif options.score or len(wanted_preds) > 1:
        scores = score_columns.given_scores(view, known, wanted_scores)
    else:
        scores = score_columns.find_scores(view, known, truth, preds)
    if infers_preds and not preds:
        preds = pred_columns.remaining_preds(view, truth, bool(scores))
    if infers_preds and not preds and len(scores) == 1 and options.score_of in (None, "predicted"):
        preds = pred_columns.preds_behind_confidence(view, truth, *scores.values())
    if not scores and not options.score:
        notes += [assumed("score_unread", column=column) for column in view.named("score", borrowed=False)[:1]]
    if not preds and not scores:
        raise _no_output(view, truth)

    truth, *pred_fields = _as_sets(view, [truth, *preds.values()], options, notes)
    has_sets = any(field.holds_sets for field in (truth, *pred_fields))
    one_hot = has_sets and options.task != "multilabel"
    if one_hot and options.task is None:
        one_hot = all(_is_one_hot(view, field) for field in (truth, *pred_fields))
        notes += [assumed("one_hot", ["--task", "multiclass"])] * one_hot
    slices = list(dict.fromkeys(locate(table, name, "slice") for name in options.slice))
    others |= find_groupings(view, options, slices, bool(scores), notes)
    grouped = {others[option].columns[0] for option in ("fold", "dataset") if option in others}
    layout = Layout(
        truth,
        _outputs(view, dict(zip(preds, pred_fields, strict=True)), scores),
        others,
        tuple(column for column in slices if column not in grouped),
        tuple(locate(table, name, "show") for name in dict.fromkeys(options.show)),
        one_hot,
        "id" in others and (others["id"].why == "given" or view.role(others["id"].columns[0]) == "row_number"),
    )
    _check_roles(view, layout)
    return layout
