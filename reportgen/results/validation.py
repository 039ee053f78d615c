"""What a schema cannot say about a report: that its parts agree with each other."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from reportgen.catalogue import parse_name
from reportgen.errors import InputError, quoted
from reportgen.results.records import Results
from reportgen.tasks import TASKS


def _records(value: Any) -> Iterator[Struct]:
    if isinstance(value, Struct):
        yield value
        for name in value.__struct_fields__:
            yield from _records(getattr(value, name))
    elif isinstance(value, list) and value and isinstance(value[0], Struct):
        for item in value:
            yield from _records(item)


def _name_faults(results: Results) -> Iterator[str]:
    models = set(results.models)
    classes = set(results.classes)
    if len(models) < len(results.models) or len(classes) < len(results.classes):
        yield "a model or a class is listed twice"
    known = dict.fromkeys(("model", "a", "b", "leader", "rival", "champion"), models)
    known |= {"label": classes, "positive": classes, "by": {groups.by for groups in results.groups}}
    for record in _records(results):
        for field in record.__struct_fields__:
            value = getattr(record, field)
            if field in known and value is not None and value not in known[field]:
                yield f"{type(record).__name__} refers to {quoted(value)}, which the report does not list"
            if field == "metric":
                try:
                    parse_name(value)
                except InputError:
                    yield f"there is no metric {quoted(value)}"
    if [facts.name for facts in results.model_facts] != results.models:
        yield "`model_facts` does not match `models`"
    if TASKS[results.task].has_positive_class != (results.positive is not None):
        yield "`positive` does not fit the task"
    f_models = [*results.f_curves.values, *(m for _, m in results.f_curves.leaders)] if results.f_curves else []
    if not models.issuperset([*results.verdict.undecided, *results.verdict.wins, *results.verdict.best, *f_models]):
        yield "a model is named that the report does not list"


def _number_faults(results: Results) -> Iterator[str]:
    for estimate in results.estimates:
        metric = parse_name(estimate.metric).metric
        value = estimate.value
        if value is not None and not metric.low - 1e-9 <= value <= metric.high * 1.1:
            yield f"{estimate.metric} cannot be {value}"
        if (estimate.low is None) != (estimate.high is None):
            yield f"an interval of {estimate.metric} has only one end"
        low = estimate.low
        high = estimate.high
        if low is not None and high is not None and (value is None or not low - 1e-9 <= value <= high + 1e-9):
            yield f"{estimate.metric} of {quoted(estimate.model)} lies outside its interval"
    verdict = results.verdict
    overall = [row for row in results.estimates if (row.by, row.group) == (verdict.by, None) and row.value is not None]
    ranked = {row.model for row in overall if (row.metric, row.label) == (verdict.metric, verdict.label)}
    if not ranked.issuperset(model for model in (verdict.leader, verdict.rival) if model is not None):
        yield "the verdict rests on a number that the report lacks"
    if results.challenges and not (verdict.decision and results.settings.champion):
        yield "there are `challenges`, but no champion or no decision"


def _shape_faults(results: Results) -> Iterator[str]:
    size = len(results.classes)
    if any(max(row, column) >= size for matrix in results.matrices for row, column, _ in matrix.cells):
        yield "a matrix cell lies outside the classes"
    parallel: list[tuple[str, list[Any]]] = [
        *(("matrices", [results.classes, m.unanswered]) for m in results.matrices if m.unanswered),
        *(("curves", [c.thresholds, c.tp, c.fp]) for c in results.curves),
        *(("curves", [c.thresholds, c.places]) for c in results.curves if c.places),
        *(("curves", [c.band.fpr, c.band.low, c.band.high]) for c in results.curves if c.band),
        *(("threshold_grids", [g.thresholds, c.tp, c.fp]) for g in results.threshold_grids for c in g.counts),
        *(("histograms", [h.edges[1:], h.positives, h.negatives]) for h in results.histograms),
        *(("decision_curves", [c.thresholds, c.benefit, c.margin]) for c in results.decision_curves),
        *(("groups", [g.names, g.rows]) for g in results.groups),
        *(("mistakes", [results.settings.show, m.shown]) for m in results.mistakes),
        *(("examples", [["", *results.settings.show], ["", *e.shown]]) for e in results.examples),
    ]
    if results.f_curves:
        parallel.append(("f_curves", [results.f_curves.betas, *results.f_curves.values.values()]))
    for key, lists in parallel:
        if len(set(map(len, lists))) != 1 or not lists[0]:
            yield f"lists in `{key}` differ in length"
    if any(len(sketch.sums) % 2 for sketch in results.sketches):
        yield "a sketch is cut short"
    if results.changes and results.since is None:
        yield "there are `changes`, but no `since`"
    if any(grid.start >= len(grid.thresholds) for grid in results.threshold_grids):
        yield "a threshold grid starts past its end"


def _example_faults(results: Results) -> Iterator[str]:
    places: dict[str, list[int | None]] = {
        "examples": [at for listing in results.listings for at in listing.examples],
        "pictures": [example.picture for example in results.examples],
        "weak_spots": [listing.spot for listing in results.listings],
    }
    for key, found in places.items():
        if any(at is not None and at >= len(getattr(results, key)) for at in found):
            yield f"an entry of `{key}` is missing"
    named = [name for example in results.examples for name in (*example.truth, *example.predicted)]
    if not {None, *results.classes}.issuperset([*named, *(listing.predicted for listing in results.listings)]):
        yield "an example has a class that the report does not list"


def first_fault(results: Results) -> str | None:
    """Describe the first inconsistency in a report, if it has one."""
    checks = (_name_faults, _number_faults, _shape_faults, _example_faults)
    return next((fault for check in checks for fault in check(results)), None)
