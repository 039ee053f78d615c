"""Every metric's name, need, direction and range. Any stage may import this."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from reportgen.errors import InputError, quoted, suggestion

Task = Literal["binary", "multiclass", "multilabel"]

_AVERAGES = ("macro", "micro", "weighted")


@dataclass(frozen=True)
class Metric:
    need: Literal["predictions", "scores", "probabilities"]
    higher_is_better: bool = True
    low: float = 0.0
    high: float = 1.0
    per_class: bool = False
    averages: tuple[str, ...] = ()
    is_count: bool = False
    per_group: bool = False  # Also reported for each fold, data set and slice.


_COUNT = Metric("predictions", high=math.inf, per_class=True, is_count=True)
_ERROR_COUNT = Metric("predictions", False, high=math.inf, per_class=True, is_count=True)
_RETRIEVAL = Metric("predictions", per_class=True, averages=(*_AVERAGES, "samples", "ovo"), per_group=True)

METRICS: dict[str, Metric] = {
    "tp": _COUNT,
    "fp": _ERROR_COUNT,
    "fn": _ERROR_COUNT,
    "tn": _COUNT,
    "support": _COUNT,
    "precision": _RETRIEVAL,
    "recall": _RETRIEVAL,
    "specificity": Metric("predictions", per_class=True, averages=_AVERAGES, per_group=True),
    "fpr": Metric("predictions", False, per_class=True, averages=_AVERAGES),
    "npv": Metric("predictions", per_class=True, averages=_AVERAGES),
    "f": Metric(
        "predictions",
        per_class=True,
        averages=(*_AVERAGES, "samples", "macro_harmonic", "ovo_harmonic"),
        per_group=True,
    ),
    "accuracy": Metric("predictions", per_group=True),
    "balanced_accuracy": Metric("predictions", per_group=True),
    "mcc": Metric("predictions", low=-1.0, per_group=True),
    "kappa": Metric("predictions", low=-1.0, per_group=True),
    "hamming_loss": Metric("predictions", False, per_group=True),
    "roc_auc": Metric("scores", per_class=True, averages=(*_AVERAGES, "ovo"), per_group=True),
    "average_precision": Metric("scores", per_class=True, averages=_AVERAGES, per_group=True),
    "ks": Metric("scores", per_class=True),
    "break_even": Metric("scores", per_class=True),
    "top3_accuracy": Metric("scores"),
    "top5_accuracy": Metric("scores"),
    "log_loss": Metric("probabilities", False, high=math.inf, per_group=True),
    "brier": Metric("probabilities", False, high=2.0, per_group=True),
    "ece": Metric("probabilities", False),
}

_OTHER_NAMES = dict.fromkeys(("ap", "pr_auc", "auc_pr", "aucpr", "auprc"), "average_precision")
_OTHER_NAMES |= {"auc": "roc_auc", "auroc": "roc_auc", "sensitivity": "recall", "tpr": "recall", "ppv": "precision"}


class Name(NamedTuple):
    """A metric's name taken apart: `f2_macro` is base "f", beta 2.0 and average "macro"."""

    base: str
    beta: float | None = None
    average: str | None = None

    def __str__(self) -> str:
        stem = self.base if self.beta is None else f_name(self.beta)
        return f"{stem}_{self.average}" if self.average else stem

    @property
    def metric(self) -> Metric:
        return METRICS[self.base]


def f_name(beta: float) -> str:
    return "f" + f"{beta:.12f}".rstrip("0").rstrip(".")


@cache
def parse_name(text: str) -> Name:
    f_score = re.fullmatch(r"f(\d{1,6}(?:\.\d{1,12})?)(?:_(\w+))?", text)
    if f_score and float(f_score[1]) > 0 and f_score[2] in (None, *METRICS["f"].averages):
        return Name("f", float(f_score[1]), f_score[2])
    names = {
        str(name): name
        for base, metric in METRICS.items()
        for name in (Name(base, 1.0 if base == "f" else None, a) for a in (None, *metric.averages))
    }
    if text in names:
        return names[text]
    if other := _OTHER_NAMES.get(text.lower()):
        raise InputError(f"There is no metric {quoted(text)}. Here it is called {quoted(other)}.")
    usual_first = sorted(names, key=lambda known: names[known].metric.is_count or names[known].average is not None)
    raise InputError(f"There is no metric {quoted(text)}. {suggestion(text, usual_first)}")


def headline(task: Task, base: str) -> str:
    """The form of a per-class metric that sums up a model: the positive class's, or the macro average."""
    return base if task == "binary" else f"{base}_macro"
