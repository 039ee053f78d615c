"""Precision, recall and Fβ written out from the counts: first for one class, and then for each."""

from reportgen.catalogue import f_name
from reportgen.render.sections.working import averages
from reportgen.render.sections.working.marked_matrix import MarkedMatrix, marked_matrix
from reportgen.render.sections.working.outcomes import outcomes_of_class
from reportgen.render.view import Values, View
from reportgen.render.wording.formulas import Fraction, Step, count, decimal, share
from reportgen.words import numbers

_MOST_CLASSES = 30
_NAME_WIDTH = 24

_F_BETA_IN_SYMBOLS = Step(
    symbol="Fβ",
    expressions=[
        Fraction("1 + β²", [Fraction("1", "P"), " + ", Fraction("β²", "R")]),
        Fraction("(1 + β²) × P × R", "β² × P + R"),
        Fraction("(1 + β²) × TP", "(1 + β²) × TP + β² × FN + FP"),
    ],
    value=None,
)


def _precision_and_recall(view: View, model: str, label: str, matrix: MarkedMatrix | None) -> list[Step]:
    """Write out a class's P and R. With a matrix, FP and FN are sums of its cells."""
    outcomes = outcomes_of_class(view, model, label)
    if matrix:
        false_positives = matrix.false_positives or [0]
        false_negatives = matrix.false_negatives or [0]
    else:
        false_positives = [outcomes.fp]
        false_negatives = [outcomes.fn]

    precision = view.estimates.pooled_value(model, "precision", label)
    recall = view.estimates.pooled_value(model, "recall", label)
    name = view.quote(label)
    return [
        Step(
            symbol="P",
            expressions=[Fraction("TP", "TP + FP"), share(outcomes.tp, *false_positives)],
            value=precision,
            remark=view.say("working.undefined" if precision is None else "working.precision", label=name),
        ),
        Step(
            symbol="R",
            expressions=[Fraction("TP", "TP + FN"), share(outcomes.tp, *false_negatives)],
            value=recall,
            remark=view.say("working.undefined" if recall is None else "working.recall", label=name),
        ),
    ]


def _f_score(view: View, model: str, label: str, beta: float) -> Step:
    """Write out a class's Fβ from its counts; and as a harmonic mean, unless P or R is 0 or undefined."""
    symbol = f"F{numbers.significant(beta, 6)}"
    value = view.estimates.pooled_value(model, f_name(beta), label)
    beta_squared = numbers.significant(beta**2, 8)
    total_weight = numbers.significant(1 + beta**2, 8)

    tp, fp, fn = map(count, outcomes_of_class(view, model, label))
    from_counts = Fraction(f"{total_weight} × {tp}", f"{total_weight} × {tp} + {beta_squared} × {fn} + {fp}")

    precision = view.estimates.pooled_value(model, "precision", label)
    recall = view.estimates.pooled_value(model, "recall", label)
    if not (precision and recall):
        return Step(symbol, [from_counts], value)
    from_rates = Fraction(
        total_weight, [Fraction("1", decimal(precision)), " + ", Fraction(beta_squared, decimal(recall))]
    )
    return Step(symbol, [from_rates, from_counts], value)


def _outcome_names(view: View) -> list[str]:
    """List those of TP, FP, FN and TN that the task can count."""
    return view.task.metrics_among(("tp", "fp", "fn", "tn"))


def _class_row(view: View, model: str, label: str) -> Values:
    """Give a class's counts, and its P, R and F1 as fractions of them."""
    tp, fp, fn = outcomes_of_class(view, model, label)
    counts = [view.estimates.pooled_value(model, outcome, label) or 0 for outcome in _outcome_names(view)]
    fractions = {
        "precision": share(tp, fp),
        "recall": share(tp, fn),
        "f1": Fraction(f"2 × {count(tp)}", f"2 × {count(tp)} + {count(fp)} + {count(fn)}"),
    }
    steps = [
        Step(symbol="", expressions=[fraction], value=view.estimates.pooled_value(model, metric, label))
        for metric, fraction in fractions.items()
    ]
    return {
        "name": view.name_cell(label, _NAME_WIDTH),
        "counts": list(map(count, counts)),
        "steps": steps,
    }


def build(view: View, model: str, label: str) -> Values:
    """Work from a model's counts to the rates of the class `label`, to those of each class, and to their averages."""
    occurring = [name for name in view.results.classes if any(outcomes_of_class(view, model, name))]
    matrix = marked_matrix(view, model, label)
    f_scores = [_f_score(view, model, label, beta) for beta in view.results.settings.betas]
    return {
        "intro": view.say("working.one_class" if matrix else "working.one_label", label=view.quote(label)),
        "matrix": matrix,
        "rates": _precision_and_recall(view, model, label, matrix),
        "f_scores": [_F_BETA_IN_SYMBOLS, *f_scores],
        "outcomes": [name.upper() for name in _outcome_names(view)],
        "classes": [_class_row(view, model, name) for name in occurring[:_MOST_CLASSES]],
        "remark": view.say.showing("table.first_rows", _MOST_CLASSES, len(occurring)),
        "averages": averages.over_classes(view, model, occurring),
    }
