"""What the latest runs of a series show together: a slide, and each class's rates. Only those runs are read."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import pairwise
from statistics import fmean

from reportgen.catalogue import parse_name
from reportgen.changes.comparer import Comparer, Trace
from reportgen.changes.matching import counterpart
from reportgen.changes.slides import MOST_RUNS, Fall, find_slide
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate, Results
from reportgen.site.manifest import ClassLine, Manifest, Run, Slide, Stretch, Trend
from reportgen.site.runs import by_series

_CLASS_METRICS = ("f1", "recall", "precision")
_MOST_CLASSES = 100  # times models
_DIGITS = 4
_SUDDEN_SHARE = 0.8  # of a fall, if one run made it

_Reader = Callable[[Run], Results | None]
_Point = tuple[float, float | None, float | None]
_Rate = tuple[str, str, str]  # a model, a metric and a class


def _point(estimate: Estimate | None) -> _Point | None:
    """Round a value and its interval to what a chart shows."""
    if estimate is None or estimate.value is None:
        return None
    low, high = (None if end is None else round(end, _DIGITS) for end in (estimate.low, estimate.high))
    return round(estimate.value, _DIGITS), low, high


def _charted_classes(runs: list[Run], latest: Results) -> list[str]:
    """Choose the classes to chart. Of too many, those that fell lately come first, and then the weakest."""
    estimates = Estimates(latest)
    fallen = [label for run in reversed(runs) for _, _, label in run.fallen if label in latest.classes]
    f1 = {label: estimates.value(latest.verdict.leader or latest.models[0], "f1", label) for label in latest.classes}
    weakest = sorted((label for label in f1 if f1[label] is not None), key=lambda label: f1[label] or 0)
    chosen = list(dict.fromkeys(fallen + weakest))[: max(1, _MOST_CLASSES // len(latest.models))]
    return [label for label in latest.classes if label in chosen]


def _class_points(results: Results, models: list[str], labels: list[str]) -> dict[_Rate, _Point | None]:
    """Look up a run's rates of these classes, for the latest run's models."""
    estimates = Estimates(results)
    points = {}
    for model in models:
        own_name = counterpart(results, model) if len(models) == 1 else model
        for label in labels:
            for metric in _CLASS_METRICS:
                points[model, metric, label] = _point(estimates.summary(own_name or model, metric, label))
    return points


def _negated(trace: Trace) -> Trace:
    return Trace(-trace.value, [-total for total in trace.bucket_sums], trace.step)


def _stretch(traces: list[tuple[Run, Trace]]) -> Stretch:
    return Stretch(traces[0][0].name, traces[-1][0].name, round(fmean(trace.value for _, trace in traces), 6))


def _as_slide(latest: Results, model: str, traces: list[tuple[Run, Trace]], fall: Fall) -> Slide:
    """Describe a fall by its runs. It is sudden if a run that is marked as worse made nearly all of it."""
    traces = traces[-fall.span :]
    early = _stretch(traces[: fall.side])
    late = _stretch(traces[-fall.side :])
    shares = [
        ((after.value - before.value) / (late.mean - early.mean), run) for (_, before), (run, after) in pairwise(traces)
    ]
    share, steepest = max(shares, key=lambda pair: pair[0])
    is_sudden = share >= _SUDDEN_SHARE and steepest.drop is not None
    return Slide(
        model=model,
        metric=latest.verdict.metric,
        label=latest.verdict.label,
        runs=fall.span,
        early=early,
        late=late,
        p=fall.p,
        sudden_at=steepest.name if is_sudden else None,
    )


def _in_buckets_of_last(traces: list[tuple[Run, Trace]]) -> list[tuple[Run, Trace]]:
    """Keep the runs that can be paired all at once. A rate that was asked for by its class has fewer buckets."""
    _, last = traces[-1]
    return [(run, trace) for run, trace in traces if len(trace.bucket_sums) == len(last.bucket_sums)]


def _clearest_slide(latest: Results, traces: Mapping[str, list[tuple[Run, Trace]]]) -> Slide | None:
    """Look for a slide in each model's primary metric. The models share the level."""
    alpha = latest.settings.alpha / len(latest.models)
    higher_is_better = parse_name(latest.verdict.metric).metric.higher_is_better
    slides = []
    for model in traces:
        of_model = _in_buckets_of_last(traces[model])
        upright = [trace if higher_is_better else _negated(trace) for _, trace in of_model]
        if fall := find_slide(upright, alpha):
            slides.append(_as_slide(latest, model, of_model, fall))
    return min(slides, key=lambda slide: slide.p, default=None)


def _key(runs: list[Run]) -> str:
    """Hash all that a trend depends on."""
    facts = [(run.name, run.digest, run.origin.accepted, run.step and run.step.digest) for run in runs]
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _trend(runs: list[Run], read: _Reader) -> Trend | None:
    """Read these runs, one at a time, and sum them up. Only those of the latest run's test set count for a slide."""
    latest = read(runs[-1])
    if latest is None:
        return None
    labels = _charted_classes(runs, latest)
    names = []
    points: dict[_Rate, list[_Point | None]] = defaultdict(list)
    traces: dict[str, list[tuple[Run, Trace]]] = defaultdict(list)
    for run in runs:
        results = latest if run is runs[-1] else read(run)
        if results is None:
            continue
        names.append(run.name)
        for rate, point in _class_points(results, latest.models, labels).items():
            points[rate].append(point)
        if run.origin.accepted:  # What was lost up to here has been agreed to.
            traces.clear()
        comparer = Comparer(latest, results)
        for model in latest.models:
            trace = comparer.earlier_trace(model, latest.verdict.metric, latest.verdict.label)
            if trace is not None and (len(latest.models) == 1 or model in results.models):
                traces[model].append((run, trace))
    return Trend(
        key=_key(runs),
        runs=names,
        slide=_clearest_slide(latest, traces),
        classes=tuple(ClassLine(*rate, points=line) for rate, line in points.items() if any(line)),
    )


def find_trends(runs: list[Run], stored: Manifest | None, read: _Reader) -> dict[str, Trend]:
    """Give each series of several runs its trend. A stored one is kept if its runs are still the latest."""
    trends = {}
    for name, series in by_series(runs).items():
        if len(series) == 1:
            continue
        recent = series[-MOST_RUNS:]
        trend = stored.trends.get(name) if stored else None
        if trend is None or trend.key != _key(recent):
            trend = _trend(recent, read)
        if trend is not None:
            trends[name] = trend
    return trends
