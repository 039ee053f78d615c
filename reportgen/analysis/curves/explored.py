"""Which classes get a threshold slider, operating points and a detailed curve."""

from reportgen.analysis.measure.sweeps import Sweeps
from reportgen.analysis.measured import Analysis
from reportgen.catalogue import Name
from reportgen.errors import InputError
from reportgen.options.analysis import AnalysisOptions
from reportgen.words.messages import message, quoted, suggestion

_MOST_EXPLORED = 90  # classes x models
_LEAST_CLASSES = 5


def explored_labels(analysis: Analysis, options: AnalysisOptions) -> list[int]:
    """Choose the classes that a target names, and then those with the lowest AP, as far as there is room."""
    classes = analysis.setup.classes
    scored_models = [metrics.sweeps for metrics in analysis.models.values() if metrics.sweeps.by_class]
    if not scored_models and (options.targets or options.costs):
        raise InputError(message("analysis.threshold_needs_scores"))

    lowest_ap = _lowest_average_precision(scored_models)
    named = {target.label for target in options.targets if target.label is not None}
    _check_named(named, available=[classes[label] for label in lowest_ap])

    by_priority = sorted(lowest_ap, key=lambda label: (classes[label] not in named, lowest_ap[label]))
    room = max(_LEAST_CLASSES, len(named), _MOST_EXPLORED // max(1, len(scored_models)))
    return sorted(by_priority[:room])


def _lowest_average_precision(models: list[Sweeps]) -> dict[int, float]:
    """Return the worst model's AP, for each class that has a curve."""
    lowest: dict[int, float] = {}
    for sweeps in models:
        for label in sweeps.defined(Name("roc_auc")):
            lowest[label] = min(lowest.get(label, 1.0), sweeps.by_class[label].average_precision)
    return lowest


def _check_named(named: set[str], available: list[str]) -> None:
    """Refuse a target for a class that has no curve."""
    if unknown := named.difference(available):
        first = min(unknown)
        choices = suggestion(first, available)
        raise InputError(message("analysis.no_such_target_class", label=quoted(first), choices=choices))
