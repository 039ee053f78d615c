"""Which classes get a threshold slider, operating points and a detailed curve."""

from reportgen.analysis.curves.roc_pr import sweeps_of_class
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import parse_name
from reportgen.errors import InputError
from reportgen.options.analysis import AnalysisOptions
from reportgen.tasks import Task
from reportgen.words.messages import message, quoted, suggestion

_MOST_EXPLORED = 90  # classes x models
_LEAST_CLASSES = 5


def explored_labels(analysis: Analysis, options: AnalysisOptions) -> list[int | None]:
    """Choose the classes that a target names, and then those with the lowest AP, as far as there is room.

    None stands for all classes together, which come first where the task has thresholds for them.
    """
    classes = analysis.setup.classes
    task = analysis.setup.task
    scored_models = sum(bool(metrics.sweeps.by_class) for metrics in analysis.models.values())
    _check_target_metrics(task, options)
    if not scored_models and (options.targets or options.costs):
        sentence = "entities.goal_without_scores" if task.has_spans else "analysis.threshold_needs_scores"
        raise InputError(message(sentence))

    lowest_ap = _lowest_average_precision(analysis) if scored_models else {}
    named = {target.label for target in options.targets if target.label is not None}
    _check_named(named, available=[classes[label] for label in lowest_ap])

    by_priority = sorted(lowest_ap, key=lambda label: (classes[label] not in named, lowest_ap[label]))
    room = max(_LEAST_CLASSES, len(named), _MOST_EXPLORED // max(1, scored_models))
    explored: list[int | None] = [*sorted(by_priority[:room])]
    if task.pools_thresholds and sweeps_of_class(analysis, None):
        is_same_as_pooled = len(classes) == 1 and not named
        return [None] if is_same_as_pooled else [None, *explored]
    return explored


def _lowest_average_precision(analysis: Analysis) -> dict[int, float]:
    """Return the worst model's AP, for each class that has a curve."""
    scored = dict.fromkeys(label for metrics in analysis.models.values() for label in metrics.sweeps.by_class)
    lowest: dict[int, float] = {}
    for label in scored:
        if sweeps := sweeps_of_class(analysis, label):
            lowest[label] = min(sweep.average_precision for sweep in sweeps.values())
    return lowest


def _check_target_metrics(task: Task, options: AnalysisOptions) -> None:
    """Refuse a target on a rate that needs true negatives, where there are none."""
    for target in options.targets:
        if not task.has_metric(parse_name(target.metric).metric):
            raise InputError(message("entities.target_needs_negatives", rule=quoted(target.text)))


def _check_named(named: set[str], available: list[str]) -> None:
    """Refuse a target for a class that has no curve."""
    if unknown := named.difference(available):
        first = min(unknown)
        choices = suggestion(first, available)
        raise InputError(message("analysis.no_such_target_class", label=quoted(first), choices=choices))
