"""What a schema cannot say about a report: that its parts agree with each other."""

from collections.abc import Iterator, Sized
from typing import Any

from msgspec import Struct

from reportgen.catalogue import parse_name
from reportgen.errors import InputError
from reportgen.results.records import Estimate, Matrix, Results
from reportgen.tasks import TASKS
from reportgen.words.messages import message, quoted

_ROUNDING = 1e-9
_ABOVE_RANGE = 1.1  # A Brier score can pass its bound where the probabilities add up to a little over 1.


def _records(value: Any) -> Iterator[Struct]:
    """Yield a record, and all the records inside it."""
    if isinstance(value, Struct):
        yield value
        for name in value.__struct_fields__:
            yield from _records(getattr(value, name))
    elif isinstance(value, list) and value and isinstance(value[0], Struct):
        for item in value:
            yield from _records(item)


def _is_metric(name: str) -> bool:
    """Tell whether the catalogue has this name."""
    try:
        parse_name(name)
    except InputError:
        return False
    return True


def _duplicate_faults(results: Results) -> Iterator[str]:
    for names in (results.models, results.classes):
        if len(set(names)) < len(names):
            yield message("faults.listed_twice")


def _reference_faults(results: Results) -> Iterator[str]:
    """Check every field that names a model, a class, a column of groups or a metric."""
    listed = dict.fromkeys(("model", "a", "b", "leader", "rival", "champion"), frozenset(results.models))
    listed["label"] = listed["positive"] = frozenset(results.classes)
    listed["by"] = frozenset(groups.by for groups in results.groups)
    for record in _records(results):
        for field in record.__struct_fields__:
            value = getattr(record, field)
            if field in listed and value is not None and value not in listed[field]:
                yield message("faults.not_listed", record=type(record).__name__, name=quoted(value))
            if field == "metric" and not _is_metric(value):
                yield message("faults.no_such_metric", name=quoted(value))


def _model_faults(results: Results) -> Iterator[str]:
    """Check the lists of models, and that the task has a positive class if it should."""
    if [facts.name for facts in results.model_facts] != results.models:
        yield message("faults.model_facts")
    if TASKS[results.task].has_positive_class != (results.positive is not None):
        yield message("faults.positive")
    named = [*results.verdict.undecided, *results.verdict.wins, *results.verdict.best, *results.verdict.unread]
    if results.f_curves:
        named += results.f_curves.values
        named += [model for _, model in results.f_curves.leaders]
    if not set(named) <= set(results.models):
        yield message("faults.unknown_model")


def _lies_in_interval(estimate: Estimate) -> bool:
    """Tell whether a value is within its interval, if it has one."""
    if estimate.low is None or estimate.high is None:
        return True
    return estimate.value is not None and estimate.low - _ROUNDING <= estimate.value <= estimate.high + _ROUNDING


def _estimate_faults(results: Results) -> Iterator[str]:
    """Check each value against its metric's range and its own interval."""
    for estimate in results.estimates:
        metric = parse_name(estimate.metric).metric
        value = estimate.value
        if value is not None and not metric.low - _ROUNDING <= value <= metric.high * _ABOVE_RANGE:
            yield message("faults.out_of_range", metric=estimate.metric, value=value)
        if (estimate.low is None) != (estimate.high is None):
            yield message("faults.one_end", metric=estimate.metric)
        if not _lies_in_interval(estimate):
            yield message("faults.outside_interval", metric=estimate.metric, model=quoted(estimate.model))


def _verdict_faults(results: Results) -> Iterator[str]:
    """Check that the report has what its verdict and its changes rest on."""
    verdict = results.verdict
    primary = (verdict.metric, verdict.label, verdict.by, None)
    with_value = set()
    for estimate in results.estimates:
        if (estimate.metric, estimate.label, estimate.by, estimate.group) == primary and estimate.value is not None:
            with_value.add(estimate.model)
    if not {verdict.leader, verdict.rival} <= {None, *with_value}:
        yield message("faults.verdict")
    if results.challenges and not (verdict.decision and results.settings.champion):
        yield message("faults.challenges")
    if results.changes and results.since is None:
        yield message("faults.changes")


def _chart_lists(results: Results) -> Iterator[tuple[str, list[Sized]]]:
    """Yield the lists behind each chart that must be equally long, with their key."""
    for curve in results.curves:
        yield "curves", [curve.thresholds, curve.tp, curve.fp, curve.places or curve.tp]
        if curve.band:
            yield "curves", [curve.band.fpr, curve.band.low, curve.band.high]
    for grid in results.threshold_grids:
        for counts in grid.counts:
            yield "threshold_grids", [grid.thresholds, counts.tp, counts.fp]
    for histogram in results.histograms:
        yield "histograms", [histogram.edges[1:], histogram.positives, histogram.negatives]
    for decision in results.decision_curves:
        yield "decision_curves", [decision.thresholds, decision.benefit, decision.margin]
    for coverage in results.coverage_curves:
        yield "coverage_curves", [coverage.thresholds, coverage.answered, coverage.right]
    if results.f_curves:
        yield "f_curves", [results.f_curves.betas, *results.f_curves.values.values()]


def _matrices(results: Results) -> Iterator[tuple[Matrix, list[str]]]:
    """Yield each confusion matrix, with the classes that it numbers."""
    for matrix in results.matrices:
        yield matrix, results.classes
    for dataset in results.by_dataset:
        for matrix in dataset.matrices:
            yield matrix, dataset.classes


def _table_lists(results: Results) -> Iterator[tuple[str, list[Sized]]]:
    """Yield the lists behind each table that must be equally long, with their key."""
    for matrix, classes in _matrices(results):
        yield "matrices", [classes, matrix.unanswered or classes]
        if matrix.entities:
            yield "matrices", [classes, matrix.entities.only_true, matrix.entities.only_predicted]
    for groups in results.groups:
        yield "groups", [groups.names, groups.rows]
    for mistake in results.mistakes:
        yield "mistakes", [results.settings.show, mistake.shown]


def _length_faults(results: Results) -> Iterator[str]:
    """Check that parallel lists are equally long, and not empty."""
    for key, lists in (*_chart_lists(results), *_table_lists(results)):
        lengths = {len(items) for items in lists}
        if len(lengths) > 1 or 0 in lengths:
            yield message("faults.lengths", key=key)
    if any(len(example.shown) != len(results.settings.show) for example in results.examples):
        yield message("faults.lengths", key="examples")
    if any(len(sketch.sums) % 2 for sketch in results.sketches):
        yield message("faults.sketch")


def _place_faults(results: Results) -> Iterator[str]:
    """Check every number that is a place in a list."""
    for matrix, classes in _matrices(results):
        if any(max(truth, predicted) >= len(classes) for truth, predicted, _ in matrix.cells):
            yield message("faults.matrix_cell")
    if any(grid.start >= len(grid.thresholds) for grid in results.threshold_grids):
        yield message("faults.grid_start")


def _example_faults(results: Results) -> Iterator[str]:
    """Check what the listings and the examples refer to."""
    references: dict[str, list[int | None]] = {
        "examples": [place for listing in results.listings for place in listing.examples],
        "pictures": [example.picture for example in results.examples],
        "weak_spots": [listing.spot for listing in results.listings],
    }
    for key, places in references.items():
        size = len(getattr(results, key))
        if any(place is not None and place >= size for place in places):
            yield message("faults.missing_entry", key=key)

    named = {listing.predicted for listing in results.listings}
    for example in results.examples:
        named.update(example.truth, example.predicted)
        if sentence := example.sentence:
            named.update(name for entity in sentence.entities for name in (entity.truth, entity.predicted))
            if sentence.column is not None and sentence.column >= len(example.shown):
                yield message("faults.missing_entry", key="shown")
    if not named <= {None, *results.classes}:
        yield message("faults.example_class")


# Later checks rely on what earlier ones have shown, such as that every metric's name is known.
_CHECKS = (
    _duplicate_faults,
    _reference_faults,
    _model_faults,
    _estimate_faults,
    _verdict_faults,
    _place_faults,
    _length_faults,
    _example_faults,
)


def first_fault(results: Results) -> str | None:
    """Describe the first inconsistency in a report, if it has one."""
    return next((fault for check in _CHECKS for fault in check(results)), None)
