"""Models that do so badly, or so well, that the data, or the threshold, may be at fault."""

from collections.abc import Iterator

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.compare.baselines import beats_baseline, primary_baseline
from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.analysis.measured import Analysis
from reportgen.core.arrays import amount
from reportgen.core.counts import TP
from reportgen.dataset.batch import Model
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import (
    FlagsTooLittle,
    NoBetterThanBaseline,
    OnlyMistakes,
    PossibleLeak,
    ScoresLookInverted,
)

_CHANCE_AUC = 0.5
_FEW_FLAGGED = 0.1  # rows flagged, for each positive
_ALL_BUT_PERFECT = 0.999
_MANY_ROWS = 100  # outside the commonest class


def only_mistakes(evidence: Evidence) -> Iterator[Finding]:
    """Report the models that get no row right at all. People often save a model's errors alone."""
    models = [model for model, metrics in evidence.analysis.models.items() if _is_never_right(metrics)]
    if models:
        yield OnlyMistakes(models=models)


def _is_never_right(metrics: ScopeMetrics) -> bool:
    """Tell whether a model has no true positive in any class, and no right row."""
    counts = metrics.summary.class_counts
    if counts is None or counts.mass[TP].any():
        return False
    return metrics.value(Key("accuracy")) == 0


def inverted_scores(evidence: Evidence) -> Iterator[Finding]:
    """Report a ROC AUC whose whole interval is below chance, as is the value that the model is judged by."""
    analysis = evidence.analysis
    key = Key(analysis.setup.task.headline("roc_auc"))
    for model, metrics in analysis.models.items():
        if key not in metrics.intervals:
            continue
        _, high = metrics.intervals[key].ends(analysis.confidence)
        value = evidence.standings.models[model].value(key)
        if high < _CHANCE_AUC and value < _CHANCE_AUC:
            yield ScoresLookInverted(model=model, metric=key.metric, value=value)


def no_better_than_baseline(evidence: Evidence) -> Iterator[Finding]:
    """Report each model whose primary metric does not clearly beat the trivial baseline."""
    analysis = evidence.analysis
    key = analysis.primary
    for model, metrics in evidence.standings.models.items():
        is_perfect = metrics.value(Key("accuracy")) == 1  # It only lacks examples, as another finding says.
        if beats_baseline(analysis, metrics) is False and not is_perfect:  # None means that it cannot be told.
            baseline = primary_baseline(analysis, metrics)
            assert baseline is not None
            yield NoBetterThanBaseline(
                model=model,
                metric=key.metric,
                label=analysis.label(key),
                value=metrics.value(key),
                baseline=baseline,
            )


def possible_leak(evidence: Evidence) -> Iterator[Finding]:
    """Report each model that is all but perfect on many rows, unless it was trained on them."""
    setup = evidence.analysis.setup
    if setup.study.reports_on_training_rows:
        return
    # With many classes, good models reach such a ROC AUC honestly.
    names = ["roc_auc", "balanced_accuracy"] if setup.task.has_positive_class else ["f1_macro"]
    for model, metrics in evidence.standings.models.items():
        rows_by_class = metrics.runs[0].summary.support.rows / setup.study.copies
        if rows_by_class.sum() - rows_by_class.max() < _MANY_ROWS:
            continue
        for name in names:
            if metrics.value(Key(name)) >= _ALL_BUT_PERFECT:
                yield PossibleLeak(model=model, metric=name, value=metrics.value(Key(name)))
                break


def flags_too_little(evidence: Evidence) -> Iterator[Finding]:
    """Report each model whose default threshold flags far fewer rows than there are positives."""
    analysis = evidence.analysis
    for model in analysis.setup.models:
        if default_threshold_flags_too_little(analysis, model):
            assert model.threshold is not None
            metrics = analysis.models[model.name]
            yield FlagsTooLittle(
                model=model.name,
                threshold=model.threshold,
                count=amount(_flagged(metrics)),
                rows=amount(metrics.value(Key("support"))),
            )


def default_threshold_flags_too_little(analysis: Analysis, model: Model) -> bool:
    """Tell whether a threshold that nobody chose flags far fewer rows than there are positives.

    F1 then says little of the model.
    """
    setup = analysis.setup
    if setup.positive is None or model.threshold_chosen or model.threshold is None:
        return False
    metrics = analysis.models[model.name]
    return _flagged(metrics) < _FEW_FLAGGED * metrics.value(Key("support"))


def _flagged(metrics: ScopeMetrics) -> float:
    return metrics.value(Key("tp")) + metrics.value(Key("fp"))
