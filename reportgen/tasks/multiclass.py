"""Each example has one of several classes."""

from reportgen.tasks.task import ClassBalance, PrimaryReason, Task


class Multiclass(Task):
    """Any number of classes, which all count alike."""

    name = "multiclass"
    has_rival_scores = True
    slice_metrics = ("accuracy", "balanced_accuracy")

    def usual_primary(self, balance: ClassBalance) -> dict[str, PrimaryReason]:
        """Use macro F1, unless a class that is only predicted would drag it down with an F1 of 0."""
        if balance.has_stray_classes:
            return {"balanced_accuracy": "stray_classes"}
        return {"f1_macro": "many_classes"}
