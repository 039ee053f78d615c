"""The list of checks, and the order in which findings are shown."""

from collections.abc import Callable, Iterable, Iterator

from reportgen.analysis.checks import (
    calibration,
    classes,
    disagreement,
    entities,
    over_time,
    pairing,
    performance,
    slices,
    splits,
    uncertainty,
    undefined,
    unequal_errors,
)
from reportgen.analysis.checks.evidence import Evidence
from reportgen.findings.finding import Assumption, Finding, Level

Check = Callable[[Evidence], Iterator[Finding]]

_GRAVEST_FIRST: tuple[Check, ...] = (
    performance.only_mistakes,
    performance.inverted_scores,
    performance.no_better_than_baseline,
    performance.possible_leak,
    pairing.unpaired_models,
    pairing.identical,
    entities.types_on_one_side,
    classes.only_predicted,
    entities.strict_changes_leader,
    over_time.changes,
    performance.flags_too_little,
    splits.judged_on_training_rows,
    splits.train_test_gaps,
    unequal_errors.between_slices,
    slices.weak_slices,
    classes.weak_class,
    disagreement.metrics_disagree,
    classes.imbalance,
    undefined.for_classes,
    undefined.in_groups,
    uncertainty.small_classes,
    uncertainty.few_clusters,
    uncertainty.uneven_weights,
    uncertainty.few_errors,
    uncertainty.certain_probabilities,
    uncertainty.near_perfect,
    uncertainty.few_seeds,
    pairing.seeds_differ,
    calibration.miscalibrated,
    uncertainty.binned_scores,
)


def run_checks(evidence: Evidence) -> list[Finding]:
    """List what the checks find, the gravest first."""
    return [finding for check in _GRAVEST_FIRST for finding in check(evidence)]


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    """Put the warnings before the notes, and otherwise keep the order.

    Warnings about how the data was read come first, since every number rests on that. Notes about it come last.
    """
    return sorted(findings, key=_tier)


def _tier(finding: Finding) -> int:
    """Number the four parts of the reading order."""
    is_assumption = isinstance(finding, Assumption)
    if finding.level is Level.WARNING:
        return 0 if is_assumption else 1
    return 3 if is_assumption else 2
