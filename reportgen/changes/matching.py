"""What in an earlier report corresponds to what in this one."""

from typing import Literal, NamedTuple

from reportgen.catalogue import parse_name
from reportgen.identity import are_one_test_set
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate, Results
from reportgen.results.saved_study import row_identity
from reportgen.tasks import TASKS

_SAME_FOR_EITHER_CLASS = ("roc_auc", "ks")


class Meaning(NamedTuple):
    """The settings that two reports must share for a number to be compared. One that it does not depend on is None."""

    positive: str | None
    costs: tuple[float, float] | None
    matching: Literal["strict"] | None  # of entities


def counterpart(earlier: Results, model: str) -> str | None:
    """Find a model's namesake, or else the only model: a lone one is named after its file, which often changes."""
    if model in earlier.models:
        return model
    return earlier.models[0] if len(earlier.models) == 1 else None


def depends_on_positive(results: Results, metric: str, label: str | None) -> bool:
    """Tell whether a number would be another with the other class as the positive one."""
    if not TASKS[results.task].has_positive_class or label is not None:
        return False
    name = parse_name(metric)
    is_of_one_class = name.metric.binary_only or (name.metric.per_class and not name.average)
    return is_of_one_class and name.base not in _SAME_FOR_EITHER_CLASS


def meaning_of(results: Results, metric: str, label: str | None) -> Meaning:
    """Give the settings that one of a report's numbers depends on."""
    return Meaning(
        positive=results.positive if depends_on_positive(results, metric, label) else None,
        costs=results.settings.costs if metric == "cost" else None,
        matching="strict" if results.settings.strict else None,
    )


def positive_differs(results: Results, earlier: Results) -> bool:
    """Tell whether both reports have a positive class, and not the same one."""
    return bool(results.positive and earlier.positive) and results.positive != earlier.positive


def same_examples(results: Results, earlier: Results) -> bool:
    """Tell whether two reports are of one test set. Where no model is in both, their first models are compared."""
    counterparts = {model: counterpart(earlier, model) for model in results.models}
    models = [(ours, theirs) for ours, theirs in counterparts.items() if theirs is not None]
    if not models:
        models = [(results.models[0], earlier.models[0])]
    identities = [(row_identity(results, ours), row_identity(earlier, theirs)) for ours, theirs in models]
    return are_one_test_set(identities)


def like_estimates(
    now: Estimate, before: Estimate, estimates: Estimates, earlier: Estimates
) -> tuple[Estimate, Estimate]:
    """Given a number's value in two reports, return the two to set against each other.

    They are the summaries' values, unless both reports have folds or data sets and only one summary averages them.
    Then both are means if the earlier report holds one, and otherwise both are pooled.
    """
    if (now.by is None) == (before.by is None) or estimates.averaged is None or earlier.averaged is None:
        return now, before
    if now.by is not None and (mean := earlier.mean(before.model, before.metric, before.label, earlier.averaged)):
        return now, mean
    pooled_now = estimates.pooled(now.model, now.metric, now.label)
    pooled_before = earlier.pooled(before.model, before.metric, before.label)
    return pooled_now or now, pooled_before or before
