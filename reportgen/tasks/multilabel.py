"""Each example has a set of labels."""

from typing import ClassVar

from reportgen.tasks.task import SECTIONS, ClassBalance, PrimaryReason, Task


class Multilabel(Task):
    """A yes-or-no question for each label. No label is taken for another, so there is no confusion matrix."""

    name = "multilabel"
    has_label_sets = True
    sections = tuple(section for section in SECTIONS if section != "matrix")
    metric_headings: ClassVar[dict[str, str]] = {"accuracy": "exact_match"}
    slice_metrics = ("roc_auc_macro", "recall_macro", "specificity_macro")

    def usual_primary(self, balance: ClassBalance) -> dict[str, PrimaryReason]:
        """Use macro F1, which counts a rare label as much as a common one."""
        return {"f1_macro": "many_classes"}
