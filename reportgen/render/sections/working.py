"""The working, for --explain: each formula with the user's own counts."""

from collections import Counter

from reportgen.catalogue import f_name
from reportgen.render.sections import working_averages, working_curves
from reportgen.render.tables import Pane
from reportgen.render.view import Values, View
from reportgen.render.wording.formulas import Fraction, Step, count, decimal, share

_MOST_MODELS = 6
_MOST_IN_MATRIX = 10
_MOST_CLASSES = 30
_OUTCOMES = ("tp", "fp", "fn", "tn")
_OTHERS, _NO_ANSWER = -1, -2


def _marked_matrix(view: View, model: str, label: str) -> Values | None:
    """Lay out the matrix round one class. Of many classes, those least confused with it are put together."""
    matrix = next((each for each in view.results.matrices if each.model == model), None)
    if matrix is None:
        return None
    classes, at = view.results.classes, view.class_index[label]
    shown = sorted(range(len(classes)), key=lambda each: view.task.has_positive_class and each != at)
    if len(classes) > _MOST_IN_MATRIX:
        confused = sorted((cell for cell in matrix.cells if at in cell[:2]), key=lambda cell: -cell[2])
        nearest = dict.fromkeys([at, *(truth + pred - at for truth, pred, _ in confused)])
        shown = [*sorted(list(nearest)[: _MOST_IN_MATRIX - 2]), _OTHERS]
    counts = Counter[tuple[int, int]]()
    for truth, pred, amount in [*matrix.cells, *((t, _NO_ANSWER, n) for t, n in enumerate(matrix.unanswered))]:
        counts[tuple(each if each in (*shown, _NO_ANSWER) else _OTHERS for each in (truth, pred))] += amount  # type: ignore[index, assignment]
    columns = [*shown, _NO_ANSWER] if matrix.unanswered else shown
    words = {_OTHERS: view.say("working.others"), _NO_ANSWER: view.say("matrix.unanswered")}
    names = [words.get(each) or view.short(classes[each], 90 // len(columns)) for each in columns]
    kinds = {(True, True): "tp", (False, True): "fp", (True, False): "fn", (False, False): "tn"}
    return {
        "names": names,
        "rows": [[(count(counts[t, p]), kinds[t == at, p == at]) for p in columns] for t in shown],
        "fp": [counts[t, at] for t in shown if t != at and counts[t, at]],
        "fn": [counts[at, p] for p in columns if p != at and counts[at, p]],
    }


def _f_step(view: View, model: str, label: str, beta: float) -> Step:
    precision, recall, value = (
        view.estimates.pooled_value(model, m, label) for m in ("precision", "recall", f_name(beta))
    )
    tp, fp, fn = (count(view.estimates.pooled_value(model, name, label) or 0) for name in _OUTCOMES[:3])
    square, both = f"{beta**2:.8g}", f"{1 + beta**2:.8g}"
    of_counts = Fraction(f"{both} × {tp}", f"{both} × {tp} + {square} × {fn} + {fp}")
    if not (precision and recall):
        return Step(f"F{beta:g}", [of_counts], value)
    weighted = Fraction(both, [Fraction("1", decimal(precision)), " + ", Fraction(square, decimal(recall))])
    return Step(f"F{beta:g}", [weighted, of_counts], value)


def _of_class(view: View, model: str, label: str, matrix: Values | None) -> list[Step]:
    tp, fp, fn = (view.estimates.pooled_value(model, name, label) or 0 for name in _OUTCOMES[:3])
    down, along = (matrix["fp"] or [0], matrix["fn"] or [0]) if matrix else ([fp], [fn])
    steps = []
    for symbol, metric, other, cells in (("P", "precision", "FP", down), ("R", "recall", "FN", along)):
        value = view.estimates.pooled_value(model, metric, label)
        remark = view.say(f"working.{metric}" if value is not None else "working.undefined", label=view.quote(label))
        steps.append(Step(symbol, [Fraction("TP", f"TP + {other}"), share(tp, *cells)], value, remark))
    return steps


def _class_rows(view: View, model: str, labels: list[str]) -> list[Values]:
    rows = []
    for label in labels:
        tp, fp, fn, _ = counts = [view.estimates.pooled_value(model, name, label) or 0 for name in _OUTCOMES]
        fractions = (
            share(tp, fp),
            share(tp, fn),
            Fraction(f"2 × {count(tp)}", f"2 × {count(tp)} + {count(fp)} + {count(fn)}"),
        )
        values = (view.estimates.pooled_value(model, metric, label) for metric in ("precision", "recall", "f1"))
        steps = [Step("", [fraction], value) for fraction, value in zip(fractions, values, strict=True)]
        rows.append({"name": view.short(label, 24), "counts": list(map(count, counts)), "steps": steps})
    return rows


def _from_counts(view: View, model: str, label: str) -> Values:
    present = [
        each for each in view.results.classes if any(view.estimates.pooled_value(model, n, each) for n in _OUTCOMES[:3])
    ]
    matrix = _marked_matrix(view, model, label)
    general = Fraction("1 + β²", [Fraction("1", "P"), " + ", Fraction("β²", "R")])
    of_counts = Fraction("(1 + β²) × TP", "(1 + β²) × TP + β² × FN + FP")
    return {
        "intro": view.say("working.one_class" if matrix else "working.one_label", label=view.quote(label)),
        "matrix": matrix,
        "rates": _of_class(view, model, label, matrix),
        "f_scores": [
            Step("Fβ", [general, Fraction("(1 + β²) × P × R", "β² × P + R"), of_counts], None),
            *(_f_step(view, model, label, beta) for beta in view.results.settings.betas),
        ],
        "classes": _class_rows(view, model, present[:_MOST_CLASSES]),
        "remark": view.say.showing("table.first_rows", _MOST_CLASSES, len(present)),
        "averages": working_averages.over_classes(view, model, present),
    }


def _of_model(view: View, model: str) -> Values:
    """With seeds, the report's numbers are means over runs, which no one matrix gives."""
    label, is_one_run = view.weakest_class, not view.study.seeds
    groups = view.study.datasets or view.study.folds or view.study.seeds
    has_counts = view.estimates.pooled(model, "tp", label) is not None
    return {
        "counts": _from_counts(view, model, label) if has_counts and is_one_run else None,
        "matrices": working_averages.over_matrices(view, model, groups) if groups else None,
        "curves": working_curves.build(view, model, label) if is_one_run else None,
    }


def build(view: View) -> Values | None:
    """Build the section, if it was asked for."""
    if not (view.results.presentation.explain or "working" in view.results.presentation.sections):
        return None
    models = view.ranked[: 1 if view.printed else _MOST_MODELS]
    remarks = [
        view.say("working.seeds") if view.study.seeds else view.say("working.pooled") if view.study.judged_over else "",
        view.say.showing("table.best_models", len(models), len(view.ranked)),
    ]
    panes = [Pane(view.model_cell(model), _of_model(view, model)) for model in models]
    return {"panes": panes, "remark": view.say.join(*remarks)}
