"""What a kind of task has: its metrics, its headline, its primary metric and its sections."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from reportgen.catalogue import METRICS, Metric
from reportgen.study import GroupKind

if TYPE_CHECKING:
    from reportgen.tasks import TaskName

# Why the verdict rests on its metric. Each has a sentence under `[why]` in the locales.
PrimaryReason = Literal[
    "chosen",
    "rare_positives",
    "balanced",
    "binary_labels",
    "many_classes",
    "stray_classes",
    "entities",
    "fallback",
]

# Every section of a report, in order.
SECTIONS = (
    "summary",
    "changes",
    "comparison",
    "matrix",
    "classes",
    "f_beta",
    "curves",
    "calibration",
    "groups",
    "mistakes",
    "working",
    "method",
)

# A class with a smaller share of the examples is rare.
RARE_SHARE = 0.2


@dataclass(frozen=True, kw_only=True)
class ClassBalance:
    """What the choice of a primary metric needs to know of the data."""

    positive_share: float | None  # None where there is no positive class
    has_stray_classes: bool  # A model predicts a class that no example has.


@dataclass(frozen=True)
class Task(ABC):
    """A kind of task. Other code asks it for these facts, and never tests its name."""

    name: ClassVar["TaskName"]

    # One class is what the model looks for. A metric that names no class is then of that one.
    has_positive_class: ClassVar[bool] = False
    # The classes' scores compete for each example, and the highest is the prediction. No threshold is used.
    has_rival_scores: ClassVar[bool] = False
    # An example has any number of labels. The truth and the predictions are then (classes, rows) booleans.
    has_label_sets: ClassVar[bool] = False
    # An example is a sentence with any number of spans, and it is those that are counted.
    has_spans: ClassVar[bool] = False
    # What a model rightly leaves alone can be counted. Without that, there is no ROC curve.
    has_true_negatives: ClassVar[bool] = True
    # The curves and the thresholds of all classes together come first, since one cut for all is what is used.
    pools_thresholds: ClassVar[bool] = False

    # The average over the classes that sums up a model, where no class is the positive one.
    headline_average: ClassVar[str] = "macro"
    sections: ClassVar[tuple[str, ...]] = SECTIONS
    # A file in the locales whose sentences take the place of the usual ones with the same keys.
    wording: ClassVar[str | None] = None
    # Metrics that go by other words in this task: their keys under `[metric]` in the locales.
    metric_headings: ClassVar[dict[str, str]] = {}
    # Slices are tested for weakness on these metrics, which a slice's mix of classes does not move.
    slice_metrics: ClassVar[tuple[str, ...]]
    # Metrics that these kinds of group get besides the usual ones.
    group_metrics: ClassVar[dict[GroupKind, tuple[str, ...]]] = {}
    # The gap between the highest and the lowest slice is reported for these metrics.
    gap_metrics: ClassVar[tuple[str, ...]] = ()

    @property
    def has_one_label(self) -> bool:
        """Tell whether each example has exactly one class, so that one class's false alarm is another's miss."""
        return self.has_positive_class or self.has_rival_scores

    def has_metric(self, metric: Metric) -> bool:
        """Tell whether a metric can be computed for this kind of task."""
        if metric.is_of_abstaining or metric.one_label_only:
            return self.has_one_label
        return self.has_positive_class or not metric.binary_only

    def metrics_among(self, names: Iterable[str]) -> list[str]:
        """Keep those of the catalogue's metrics that can be computed for this kind of task."""
        return [name for name in names if self.has_metric(METRICS[name])]

    def headline(self, per_class_metric: str) -> str:
        """Name the form of a per-class metric that sums up a model, such as `f1_macro` for `f1`."""
        return f"{per_class_metric}_{self.headline_average}"

    @property
    def headline_metrics(self) -> list[str]:
        """List the metrics that sum up a model."""
        return [
            self.headline("f1"),
            self.headline("precision"),
            self.headline("recall"),
            "accuracy",
            self.headline("roc_auc"),
            self.headline("average_precision"),
        ]

    def primary_candidates(self, balance: ClassBalance) -> dict[str, PrimaryReason]:
        """List the metrics that the verdict can rest on by default, the most fitting first, each with its reason."""
        candidates = self.usual_primary(balance)
        candidates.setdefault("accuracy", "fallback")
        candidates.setdefault(self.headline("average_precision"), "fallback")
        return candidates

    @abstractmethod
    def usual_primary(self, balance: ClassBalance) -> dict[str, PrimaryReason]:
        """List the metrics that fit this kind of task and these classes best, each with its reason."""
