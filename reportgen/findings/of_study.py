"""Findings on the study's design: its splits, seeds, folds, clusters and pairing."""

from typing import Literal

from reportgen.findings.arguments import Count, MetricClass, MetricName, Models, Name, Quoted, Value
from reportgen.findings.finding import Assumption, Finding, Level


class ReportOn(Assumption):
    """The test split was chosen for the report."""

    group: Quoted
    kind: str = "report_on"

    @property
    def pin(self) -> list[str]:
        return ["--report-on", self.group]


class IdClusters(Assumption):
    """Rows with the same id were taken as a cluster."""

    column: Quoted
    kind: str = "id_clusters"


class SamplesOfItems(Assumption):
    """A column was taken to number a model's several answers to each item."""

    column: Quoted
    kind: Literal["samples", "uneven_samples"]


class Repeats(Assumption):
    """The cross-validation is repeated, so each example appears several times."""

    count: Count  # of the repeats
    kind: str = "repeats"


class AreSeeds(Assumption):
    """A column of folds or data sets holds the same examples again and again, so it names seeds."""

    column: Quoted
    kind: str = "seeds"


class SeedFiles(Assumption):
    """A model's files hold the same examples, so they are seeds."""

    kind: str = "seed_files"


class FoldFiles(Assumption):
    """A model's files were taken as folds."""

    kind: str = "fold_files"


class Unpaired(Finding):
    """Some models cannot be shown to share their rows."""

    code = "unpaired"
    level = Level.WARNING
    section = "comparison"
    doubts_input = True

    models: Models  # the first model, and those that share its rows
    others: Models


class UnpairedOnDatasets(Finding):
    """Some models that are ranked over data sets cannot be shown to share their rows."""

    code = "unpaired"
    level = Level.WARNING
    section = "comparison"
    doubts_input = True

    models: Models
    others: Models
    kind: str = "sets"


class SeedsDiffer(Finding):
    """A model's seeds cannot be shown to share their rows."""

    code = "seeds_differ"
    level = Level.NOTE
    section = "groups"
    doubts_input = True

    models: Models


class JudgedOnTrainingRows(Finding):
    """The report is of a training split."""

    code = "judged_on_training_rows"
    level = Level.WARNING
    section = "groups"
    doubts_input = True

    group: Quoted


class TrainTestGap(Finding):
    """A model is much better on its training rows than on the split that is reported on."""

    code = "train_test_gap"
    level = Level.WARNING
    section = "groups"

    model: Name
    metric: MetricName
    label: MetricClass
    value: Value  # on the training rows
    against: Value
    group: Quoted  # the split that is reported on
