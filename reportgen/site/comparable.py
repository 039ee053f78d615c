"""A run's `compare.js`: what the index needs to test it against any other run.

All that depends on one run alone is worked out here, so that `templates/scripts/comparer.js` only joins two of them.
It is a script and not JSON, since a page that is opened from disk may not fetch.
"""

import msgspec
from msgspec.structs import replace

from reportgen.catalogue import parse_name
from reportgen.changes.comparer import IndexedReport
from reportgen.changes.matching import meaning_of
from reportgen.changes.outcome import is_overall
from reportgen.changes.since import tested_metrics
from reportgen.render.view import Values, View
from reportgen.render.wording.language import language
from reportgen.results.records import Estimate, Results
from reportgen.results.saved_study import row_identity
from reportgen.tasks import TASKS
from reportgen.words.sentences import LANGUAGES

FILE_NAME = "compare.js"
_VERSION = 1  # The index refuses a file of another, and asks for a rebuild.


def _present(values: Values) -> Values:
    """Leave out what is None, to keep the file small."""
    return {key: value for key, value in values.items() if value is not None}


class _Numbers:
    """Prepares the numbers of one report."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._report = IndexedReport(results)
        self._averaged = self._report.estimates.averaged
        self._sketch_places = {sketch: place for place, sketch in enumerate(results.sketches)}

    def _sketch_place(self, estimate: Estimate) -> int | None:
        sketch = self._report.sketch(estimate)
        return None if sketch is None else self._sketch_places[sketch]

    def _support(self, estimate: Estimate) -> float | None:
        """Count the rows behind a class's recall, whose flips can be told. Any other number has None."""
        if estimate.metric != "recall" or estimate.label is None or estimate.by is not None:
            return None
        return self._report.estimates.pooled_value(estimate.model, "support", estimate.label) or 0

    def _estimate(self, estimate: Estimate | None) -> Values | None:
        """Give a value with what its error is found from. One that has no interval has no arms."""
        if estimate is None:
            return None
        if estimate.low is None:
            return _present({"by": estimate.by})
        report = self._report
        folds = report.study.folds
        datasets = report.on_each_dataset(estimate)
        prepared = {
            "value": estimate.value,
            "by": estimate.by,
            "isOverFolds": True if folds is not None and estimate.by == folds.by else None,
            "arms": report.arms([estimate]),
            "datasets": {"names": ascii(sorted(datasets)), "arms": report.arms(datasets.values())}
            if datasets
            else None,
            "sketch": self._sketch_place(estimate),
            "pooledSketch": self._sketch_place(replace(estimate, by=None)),
            "classlessSketch": self._sketch_place(replace(estimate, label=None)),
            "seedSd": report.seed_sd(estimate) or None,
            "support": self._support(estimate),
        }
        return _present(prepared)

    def _meaning(self, metric: str, label: str | None) -> str | None:
        """Spell out a number's meaning, so that the script need only compare two texts."""
        settings = [setting for setting in meaning_of(self._results, metric, label) if setting is not None]
        return msgspec.json.encode(settings, order="sorted").decode() if settings else None

    def _number(self, model: str, metric: str, label: str | None) -> Values | None:
        """Give a number's value in the summary, and the others that `like_estimates` may take for it."""
        estimates = self._report.estimates
        summary = estimates.summary(model, metric, label)
        if summary is None or (summary.low is None and self._averaged is None):
            return None
        number = {
            "metric": metric,
            "label": label,
            "meaning": self._meaning(metric, label),
            "summary": self._estimate(summary),
        }
        if self._averaged is not None and summary.by is None:
            number["mean"] = self._estimate(estimates.mean(model, metric, summary.label, self._averaged))
        elif self._averaged is not None:
            number["pooled"] = self._estimate(estimates.pooled(model, metric, summary.label))
        return _present(number)

    def of_models(self) -> list[Values]:
        """Give each model's rows and numbers. It has them all, since a later run may ask for any."""
        results = self._results
        held = [(estimate.metric, estimate.label) for estimate in results.estimates if estimate.group is None]
        of_positive = [(metric, results.positive) for metric, label in held if label is None]
        metrics = dict.fromkeys(held + of_positive)
        models = []
        for model in results.models:
            rows = row_identity(results, model)
            numbers = [number for metric in metrics if (number := self._number(model, *metric))]
            identity = {"examples": rows.examples, "outline": rows.outline, "buckets": rows.buckets}
            models.append({"name": model, **identity, "numbers": numbers})
        return models


def _test(results: Results, metric: str, label: str | None) -> Values:
    """Say what part a metric's change has in the outcome."""
    return {
        "metric": metric,
        "label": label,
        "isPrimary": (metric, label) == (results.verdict.metric, results.verdict.label),
        "isOverall": is_overall(results, metric, label),
    }


def _metric(results: Results, metric: str) -> Values:
    """Give a metric's direction and range, and its name in every language, since the index's may change."""
    declared = parse_name(metric).metric
    wording = TASKS[results.task].wording
    return {
        "hasDirection": declared.has_direction,
        "higherIsBetter": declared.higher_is_better,
        "widest": declared.high - declared.low,  # Infinity is written as null.
        "name": {lang: language(lang, wording).metric(metric) for lang in LANGUAGES},
    }


def to_script(results: Results) -> bytes:
    """Write the script, which leaves the run on the element that loaded it."""
    view = View(results)
    tested = tested_metrics(results)
    names = [*results.classes, *results.models]
    run = {
        "version": _VERSION,
        "confidence": results.settings.confidence,
        "level": view.level,
        "digits": view.digits,
        "positive": results.positive,
        "short": [(name, view.short(name)) for name in names if view.short(name) != name],
        "leader": results.verdict.leader,
        "isOneSample": view.study.is_one_sample,
        "hasMeans": view.estimates.averaged is not None,
        "isJudgedOnMeans": view.study.judged_over is not None,
        "tests": [_test(results, *metric) for metric in tested],
        "metrics": {metric: _metric(results, metric) for metric in dict(tested)},
        "models": _Numbers(results).of_models(),
        "sketches": [
            {"label": each.label, "unit": each.unit, "sums": each.sums, "step": each.step, "seeds": each.seeds}
            for each in results.sketches
        ],
    }
    return b"document.currentScript.run = " + msgspec.json.encode(run) + b";\n"
