"""Models that do much better on their training rows than on the rows that are reported on."""

from collections.abc import Iterator

from reportgen.analysis.passes import Analysis
from reportgen.core.differences import mover
from reportgen.findings import of_study
from reportgen.findings.finding import Finding

_LARGE_GAP = 0.05


def training_findings(analysis: Analysis) -> Iterator[Finding]:
    """Report a gap in the primary metric that is large, and more than chance; or that training rows are judged."""
    splits, key, report_on = analysis.setup.study.splits, analysis.primary, analysis.setup.study.report_on
    if report_on is None:
        return
    if analysis.setup.study.reports_on_training_rows:
        yield of_study.JudgedOnTrainingRows(group=report_on)
        return
    if splits is None:
        return
    for model, tested in analysis.models.items():
        for at, trained in analysis.groups(model, splits).items():
            of_train, of_test = trained.intervals.get(key), tested.intervals.get(key)
            if splits.names[at] not in analysis.setup.study.training_splits or of_train is None or of_test is None:
                continue
            gap = mover(of_train, of_test, 0.0, analysis.confidence, min(of_train.df, of_test.df))
            if key.direction * gap.difference >= _LARGE_GAP and gap.p < 1 - analysis.confidence:
                yield of_study.TrainTestGap(
                    model=model,
                    metric=key.metric,
                    label=analysis.label(key),
                    value=of_train.value,
                    against=of_test.value,
                    group=report_on,
                )
