"""Classes that are only predicted, that a model is weak on, or that swamp the others."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.analysis.checks.entities import has_types_on_each_side
from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.findings.finding import Finding, warning_if
from reportgen.findings.of_models import (
    AnswerOnlyPredicted,
    ClassOnlyPredicted,
    Imbalanced,
    OneClass,
    WeakClass,
    WorseOnRareClasses,
)
from reportgen.tasks.task import RARE_SHARE
from reportgen.words.messages import repeated_option

_MOST_CLASSES_TO_PASTE = 200
_WEAK_CLASS_GAP = 0.1  # in F1, under the macro average
_FLATTERING_GAP = 0.05  # of accuracy over balanced accuracy
_UNEVEN_RATIO = 5  # of the commonest class to the rarest

_ACCURACY = Key("accuracy")
_BALANCED_ACCURACY = Key("balanced_accuracy")


def only_predicted(evidence: Evidence) -> Iterator[Finding]:
    """Report the classes that a model predicts and no row has. Where --classes would help, spell it out."""
    setup = evidence.analysis.setup
    could_check_answers = setup.task.has_one_label and not setup.checks_answers
    for model, metrics in evidence.analysis.models.items():
        labels = metrics.summary.only_predicted
        if not labels or has_types_on_each_side(metrics):
            continue
        names = evidence.first_class_names(labels)
        true_classes = [name for name, mass in zip(setup.classes, metrics.summary.support.mass, strict=True) if mass]
        if could_check_answers and 1 < len(true_classes) <= _MOST_CLASSES_TO_PASTE:
            options = repeated_option("classes", true_classes)
            yield AnswerOnlyPredicted(model=model, classes=names, count=len(labels), options=options)
        else:
            yield ClassOnlyPredicted(model=model, classes=names, count=len(labels))


def weak_class(evidence: Evidence) -> Iterator[Finding]:
    """Report the leader's worst class, if even the top of its F1's interval is well under the average."""
    analysis = evidence.analysis
    leader = evidence.verdict.leader
    if leader is None or analysis.setup.task.has_positive_class or not evidence.is_one_task:
        return
    metrics = analysis.models[leader]
    upper_bounds = _upper_bounds_of_f1(metrics, evidence.alpha)
    if not upper_bounds:
        return

    worst = min(upper_bounds, key=lambda label: upper_bounds[label])
    overall = metrics.value(Key("f1_macro"))
    if upper_bounds[worst] < overall - _WEAK_CLASS_GAP:
        yield WeakClass(
            model=leader,
            label=analysis.setup.classes[worst],
            value=metrics.value(Key("f1", worst)),
            overall=overall,
            precision=_if_defined(metrics.value(Key("precision", worst))),
            recall=_if_defined(metrics.value(Key("recall", worst))),
        )


def _upper_bounds_of_f1(metrics: ScopeMetrics, alpha: float) -> dict[int, float]:
    """Bound the F1 of each class that some row has.

    Of many classes, some will look weak by chance alone, so the bounds have Bonferroni's correction.
    """
    support = metrics.summary.support.mass
    labels = [key.label for key in metrics.intervals if key.metric == "f1" and key.label is not None]
    present = [label for label in labels if support[label]]
    bounds = {}
    for label in present:
        _, high = metrics.intervals[Key("f1", label)].ends(1 - alpha / len(present))
        bounds[label] = high
    return bounds


def _if_defined(value: float) -> float | None:
    return None if math.isnan(value) else value


def imbalance(evidence: Evidence) -> Iterator[Finding]:
    """Report one class that swamps the rest; or else uneven classes, if they make a model's accuracy flatter it."""
    setup = evidence.analysis.setup
    with_predictions = [metrics for metrics in evidence.analysis.models.values() if metrics.summary.counts is not None]
    if not setup.task.has_one_label or not with_predictions or not evidence.is_one_task:
        return

    summary = with_predictions[0].summary
    shares = summary.support.mass / summary.total.mass
    commonest = setup.classes[int(shares.argmax())]
    largest_share = float(shares.max())
    smallest_share = shares[shares > 0].min()
    most_flattered = max(with_predictions, key=_flattery)
    accuracy_flatters = _flattery(most_flattered) >= _FLATTERING_GAP

    if np.count_nonzero(shares) == 1:
        yield OneClass(label=commonest)
    elif 1 - largest_share < RARE_SHARE:
        level = warning_if(accuracy_flatters or evidence.verdict.metric == "accuracy")
        yield Imbalanced(level=level, label=commonest, share=largest_share)
    elif accuracy_flatters and largest_share >= _UNEVEN_RATIO * smallest_share:
        yield WorseOnRareClasses(
            model=most_flattered.scope.model,
            value=most_flattered.value(_ACCURACY),
            against=most_flattered.value(_BALANCED_ACCURACY),
            label=commonest,
            share=largest_share,
        )


def _flattery(metrics: ScopeMetrics) -> float:
    """Return how far a model's accuracy is above its balanced accuracy."""
    return metrics.value(_ACCURACY) - metrics.value(_BALANCED_ACCURACY)
