"""Each example is positive or negative."""

from typing import ClassVar

from reportgen.study import GroupKind
from reportgen.tasks.task import RARE_SHARE, ClassBalance, PrimaryReason, Task


class Binary(Task):
    """Two classes, of which one is the positive one."""

    name = "binary"
    has_positive_class = True
    slice_metrics = ("roc_auc", "balanced_accuracy", "recall", "fpr")
    group_metrics: ClassVar[dict[GroupKind, tuple[str, ...]]] = {
        "slice": ("support", "alert_rate", "fpr"),
        "time": ("support", "alert_rate", "fpr", "prevalence", "mean_score"),
    }
    gap_metrics = ("alert_rate", "recall", "fpr")

    def headline(self, per_class_metric: str) -> str:
        """Keep the metric's name, which stands for the positive class's value."""
        return per_class_metric

    def usual_primary(self, balance: ClassBalance) -> dict[str, PrimaryReason]:
        """Prefer a metric of the scores. Where positives are rare, ROC AUC would hide the false alarms."""
        assert balance.positive_share is not None
        if balance.positive_share < RARE_SHARE:
            return {"average_precision": "rare_positives", "f1": "binary_labels"}
        return {"roc_auc": "balanced", "f1": "binary_labels"}
