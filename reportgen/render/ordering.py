"""The order in which a report lists its models and its classes."""

from collections.abc import Mapping, Sequence

from reportgen.catalogue import parse_name
from reportgen.results.lookup import Estimates
from reportgen.results.records import Results

CLASS_METRICS = ("f1", "average_precision")  # A class is as strong as the first of these that it has.
_ABOVE_ANY_VALUE = 2.0


def models_best_first(results: Results, estimates: Estimates, mean_ranks: Mapping[str, float]) -> list[str]:
    """Sort the models: the verdict's leader, then by mean rank over data sets, then by the primary metric.

    Models that have no value of that metric come last.
    """
    verdict = results.verdict
    sign = -1 if parse_name(verdict.metric).metric.higher_is_better else 1

    def sort_key(model: str) -> tuple[bool, bool, float, float]:
        estimate = estimates.summary(model, verdict.metric, verdict.label)
        value = estimate.value if estimate else None
        return model != verdict.leader, value is None, mean_ranks.get(model, 0), sign * (value or 0.0)

    return sorted(results.models, key=sort_key)


def classes_weakest_first(estimates: Estimates, model: str, labels: Sequence[str], metrics: Sequence[str]) -> list[str]:
    """Sort classes by a model's value of the first of the metrics that each has. Those with none come last."""

    def strength(label: str) -> float:
        for metric in metrics:
            value = estimates.pooled_value(model, metric, label)
            if value is not None:
                return value
        return _ABOVE_ANY_VALUE

    return sorted(labels, key=strength)


def weakest_class(estimates: Estimates, model: str, labels: Sequence[str]) -> str:
    """Find a model's weakest class among those that have examples. Of equally weak ones, it is the largest."""

    def support(label: str) -> float:
        return estimates.pooled_value(model, "support", label) or 0

    largest_first = sorted(labels, key=support, reverse=True)
    weakest_first = classes_weakest_first(estimates, model, largest_first, CLASS_METRICS)
    return next((label for label in weakest_first if support(label)), weakest_first[0])
