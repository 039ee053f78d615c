"""Every metric's name, need, direction and range. Any stage may import this; `core/metrics.py` has the formulas."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

from reportgen.errors import InputError
from reportgen.words.messages import message, quoted, suggestion

Reason = Literal[
    "never_predicted",
    "always_predicted",
    "no_positives",
    "no_negatives",
    "no_variation",
    "no_groups",
    "no_answers",
    "no_ratings",
    "none_confident",
]

_AVERAGES = ("macro", "micro", "weighted")


@dataclass(frozen=True)
class Metric:
    """What a report needs to know of a metric, short of how to compute it."""

    # Answers are predictions held against --classes.
    need: Literal["truth", "predictions", "answers", "raters", "scores", "probabilities", "confidence"]
    higher_is_better: bool = True
    low: float = 0.0
    high: float = 1.0
    per_class: bool = False
    averages: tuple[str, ...] = ()
    is_count: bool = False
    per_group: bool = False  # also reported for each fold, data set and slice
    # A number follows the name, as β does in `f2`. It is above 0, and at most this.
    parameter_up_to: float | None = None
    on_request: bool = False  # computed only when an option names it
    binary_only: bool = False
    one_label_only: bool = False  # It needs exactly one class an example.
    label_sets_only: bool = False  # It needs a set of labels an example.
    least_classes: int | None = None  # It needs a multiclass task with so many.
    ignores_negatives: bool = False  # It needs no count of true negatives.
    has_direction: bool = True  # If not, neither a higher nor a lower value is better.
    judged_by: str | None = None  # what stands in for it as the primary metric
    complement_of: str | None = None  # It is 1 less that metric, and so has a mean wherever that has one.

    @property
    def is_of_abstaining(self) -> bool:
        """Tell whether it judges a model that answers only its most confident rows."""
        return self.need == "confidence"


_COUNT = Metric("predictions", high=math.inf, per_class=True, is_count=True, ignores_negatives=True)
_ERROR_COUNT = replace(_COUNT, higher_is_better=False)
_RETRIEVAL = Metric(
    "predictions", per_class=True, averages=(*_AVERAGES, "samples", "ovo"), per_group=True, ignores_negatives=True
)
_F_AVERAGES = (*_AVERAGES, "samples", "macro_harmonic", "ovo_harmonic")
_CURVE_PART = Metric("scores", parameter_up_to=1.0, on_request=True, binary_only=True)
_LEVEL = Metric("probabilities", low=-math.inf, high=math.inf, on_request=True, binary_only=True, has_direction=False)
_DISTANCE = Metric("probabilities", higher_is_better=False, high=math.inf, on_request=True, binary_only=True)

METRICS: dict[str, Metric] = {
    "tp": _COUNT,
    "fp": _ERROR_COUNT,
    "fn": _ERROR_COUNT,
    "tn": replace(_COUNT, ignores_negatives=False),
    "support": _COUNT,
    "precision": _RETRIEVAL,
    "recall": _RETRIEVAL,
    "specificity": Metric("predictions", per_class=True, averages=_AVERAGES, per_group=True),
    "fpr": Metric(
        "predictions", higher_is_better=False, per_class=True, averages=_AVERAGES, complement_of="specificity"
    ),
    "npv": Metric("predictions", per_class=True, averages=_AVERAGES),
    "f": replace(_RETRIEVAL, averages=_F_AVERAGES, parameter_up_to=1e6),
    "accuracy": Metric("predictions", per_group=True),
    "balanced_accuracy": Metric("predictions", per_group=True, one_label_only=True),
    "mcc": Metric("predictions", low=-1.0, per_group=True, one_label_only=True),
    "kappa": Metric("predictions", low=-1.0, per_group=True, one_label_only=True),
    "answer_rate": Metric("answers", per_group=True),
    "accuracy_answered": Metric("answers", per_group=True),
    "accuracy_majority": Metric("predictions", per_group=True, on_request=True),
    "rater_agreement": Metric("raters", per_group=True),
    "rater_gap": Metric("raters", low=-1.0, per_group=True),
    "hamming_loss": Metric("predictions", higher_is_better=False, per_group=True, label_sets_only=True),
    "roc_auc": Metric("scores", per_class=True, averages=(*_AVERAGES, "ovo"), per_group=True),
    "average_precision": Metric("scores", per_class=True, averages=_AVERAGES, per_group=True, ignores_negatives=True),
    "ks": Metric("scores", per_class=True),
    "break_even": Metric("scores", per_class=True),
    "top3_accuracy": Metric("scores", least_classes=4),
    "top5_accuracy": Metric("scores", least_classes=6),
    "log_loss": Metric("probabilities", higher_is_better=False, high=math.inf, per_group=True),
    "brier": Metric("probabilities", higher_is_better=False, high=2.0, per_group=True),
    "ece": Metric("probabilities", higher_is_better=False),
    "alert_rate": Metric("predictions", per_class=True, on_request=True, has_direction=False),
    "prevalence": Metric("truth", on_request=True, binary_only=True, has_direction=False),
    "mean_score": replace(_LEVEL, need="scores"),
    "lr_plus": Metric("predictions", high=math.inf, per_class=True, on_request=True),
    "lr_minus": Metric("predictions", higher_is_better=False, high=math.inf, per_class=True, on_request=True),
    "cost": Metric("predictions", higher_is_better=False, high=math.inf, on_request=True, binary_only=True),
    "kappa_quadratic": Metric("predictions", low=-1.0, on_request=True, one_label_only=True),
    "roc_auc@fpr": _CURVE_PART,
    "recall@fpr": _CURVE_PART,
    "recall@precision": _CURVE_PART,
    "precision@top": _CURVE_PART,
    "recall@top": _CURVE_PART,
    "value@top": _CURVE_PART,
    "accuracy@coverage": Metric("confidence", parameter_up_to=1.0, on_request=True),
    "coverage@accuracy": Metric("confidence", parameter_up_to=1.0, on_request=True),
    "aurc": Metric("confidence", higher_is_better=False, on_request=True),
    "calibration_slope": replace(_LEVEL, judged_by="calibration_slope_error"),
    "calibration_intercept": replace(_LEVEL, judged_by="calibration_intercept_error"),
    "calibration_slope_error": _DISTANCE,
    "calibration_intercept_error": _DISTANCE,
}

# Names that other tools use, and not always for the same number. They are refused, with a pointer to ours.
_OTHER_NAMES = dict.fromkeys(("ap", "pr_auc", "auc_pr", "aucpr", "auprc"), "average_precision")
_OTHER_NAMES |= {"auc": "roc_auc", "auroc": "roc_auc"}
# Names that are accepted for ours.
_SYNONYMS = {"sensitivity": "recall", "tpr": "recall", "ppv": "precision"}

_WITH_PARAMETER = re.compile(r"(?P<base>\D+)(?P<parameter>\d{1,6}(?:\.\d{1,12})?)(?:_(?P<average>\w+))?")


class Name(NamedTuple):
    """A metric's name taken apart: `f2_macro` is base "f", parameter 2.0 and average "macro"."""

    base: str
    parameter: float | None = None
    average: str | None = None

    def __str__(self) -> str:
        stem = self.base + self.parameter_text
        return f"{stem}_{self.average}" if self.average else stem

    @property
    def parameter_text(self) -> str:
        """Return the parameter as the name spells it."""
        return "" if self.parameter is None else f"{self.parameter:.12f}".rstrip("0").rstrip(".")

    @property
    def metric(self) -> Metric:
        """Return the catalogue's entry."""
        return METRICS[self.base]

    def averaged(self, average: str) -> str:
        """Return the name of one of this metric's averages."""
        return str(self._replace(average=average))


def f_name(beta: float) -> str:
    """Return the name of the F-score with this β."""
    return str(Name("f", beta))


def _with_parameter(text: str) -> Name | None:
    """Read a name that has a number in it, such as `f2_macro` or `recall@fpr0.01`."""
    found = _WITH_PARAMETER.fullmatch(text)
    if found is None or found["base"] not in METRICS:
        return None
    metric = METRICS[found["base"]]
    parameter = float(found["parameter"])
    is_in_range = metric.parameter_up_to is not None and 0 < parameter <= metric.parameter_up_to
    if is_in_range and found["average"] in (None, *metric.averages):
        return Name(found["base"], parameter, found["average"])
    return None


def _every_name() -> dict[str, Name]:
    """Return every metric and each of its averages, by their spelling. One that takes a parameter has 1."""
    names = {}
    for base, metric in METRICS.items():
        parameter = 1.0 if metric.parameter_up_to else None
        for average in (None, *metric.averages):
            name = Name(base, parameter, average)
            names[str(name)] = name
    return names


def _no_such_metric(text: str) -> InputError:
    """Make the error for an unknown name, with our name for it or the nearest ones."""
    if ours := _OTHER_NAMES.get(text.lower()):
        return InputError(message("options.metric_renamed", name=quoted(text), ours=quoted(ours)))
    names = _every_name()
    usual_first = sorted(names, key=lambda known: names[known].metric.is_count or names[known].average is not None)
    return InputError(message("options.no_such_metric", name=quoted(text), choices=suggestion(text, usual_first)))


@cache
def parse_name(text: str) -> Name:
    """Take a metric's name apart. Refuse one that the catalogue lacks."""
    text = re.sub(r"^[a-z]+", lambda word: _SYNONYMS.get(word[0], word[0]), text)
    name = _with_parameter(text) or _every_name().get(text)
    if name is None:
        raise _no_such_metric(text)
    return name


def with_parameters(wanted: Iterable[Name]) -> list[Name]:
    """List the catalogue's metrics. One that is on request, or takes a parameter, comes as `wanted` names it."""
    asked_for = sorted({name._replace(average=None) for name in wanted})
    names = []
    for base, metric in METRICS.items():
        if metric.parameter_up_to or metric.on_request:
            names += [name for name in asked_for if name.base == base]
        else:
            names.append(Name(base))
    return names
