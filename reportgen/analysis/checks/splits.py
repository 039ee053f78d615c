"""Training rows: a report that is of them, and models that do much better on them."""

from collections.abc import Iterator

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.measure.scope import ScopeMetrics
from reportgen.core.differences import mover
from reportgen.findings.finding import Finding
from reportgen.findings.of_study import JudgedOnTrainingRows, TrainTestGap

_LARGE_GAP = 0.05


def judged_on_training_rows(evidence: Evidence) -> Iterator[Finding]:
    """Report that the split which is reported on is one that the models were trained on."""
    study = evidence.analysis.setup.study
    if study.report_on is not None and study.reports_on_training_rows:
        yield JudgedOnTrainingRows(group=study.report_on)


def train_test_gaps(evidence: Evidence) -> Iterator[Finding]:
    """Report each model whose primary metric is much better on a training split than on the one reported on."""
    analysis = evidence.analysis
    study = analysis.setup.study
    if study.splits is None or study.report_on is None or study.reports_on_training_rows:
        return
    key = analysis.primary
    for model, on_test in analysis.models.items():
        for split, on_split in analysis.groups(model, study.splits).items():
            is_training = study.splits.names[split] in study.training_splits
            if is_training and _is_much_better(evidence, on_split, on_test):
                yield TrainTestGap(
                    model=model,
                    metric=key.metric,
                    label=analysis.label(key),
                    value=on_split.intervals[key].value,
                    against=on_test.intervals[key].value,
                    group=study.report_on,
                )


def _is_much_better(evidence: Evidence, on_training: ScopeMetrics, on_test: ScopeMetrics) -> bool:
    """Tell whether the gap in the primary metric is large, and more than chance."""
    key = evidence.analysis.primary
    training = on_training.intervals.get(key)
    test = on_test.intervals.get(key)
    if training is None or test is None:
        return False
    correlation = 0.0  # The splits share no rows.
    gap = mover(training, test, correlation, evidence.analysis.confidence, min(training.df, test.df))
    return key.direction * gap.difference >= _LARGE_GAP and gap.p < evidence.alpha
