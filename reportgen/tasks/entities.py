"""Each example is a sentence, in which a model marks spans and gives each a type."""

from reportgen.catalogue import Metric
from reportgen.tasks.task import SECTIONS, ClassBalance, PrimaryReason, Task


class Entities(Task):
    """The classes are the types. Nobody can count the spans that are rightly left unmarked, so there is no TN."""

    name = "entities"
    has_spans = True
    has_true_negatives = False
    pools_thresholds = True
    headline_average = "micro"
    sections = tuple(section for section in SECTIONS if section != "calibration")
    wording = "entities"
    slice_metrics = ("f1_micro",)

    def has_metric(self, metric: Metric) -> bool:
        """Keep the metrics that need no true negatives."""
        return metric.ignores_negatives

    @property
    def headline_metrics(self) -> list[str]:
        """Give macro F1 too, which shows whether the rare types are found."""
        return ["f1_micro", "precision_micro", "recall_micro", "f1_macro", "average_precision_micro"]

    def usual_primary(self, balance: ClassBalance) -> dict[str, PrimaryReason]:
        """Use micro F1, as the CoNLL shared tasks did."""
        return {"f1_micro": "entities"}
