"""The small language of `--primary`, `--target` and `--gate`: `MODEL:metric[class]{column=group}.part>=number`."""

import math
import operator
import re
from dataclasses import dataclass
from typing import Any

from reportgen.catalogue import parse_name
from reportgen.errors import InputError, option, quoted

_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_METRIC = r"(?P<metric>[\w@]+(?:\.\d\w*)?)(?:\[(?P<label>.+)\])?"
_RULE = re.compile(
    rf"(?:(?P<model>.+?):)??\s*{_METRIC}(?:\{{(?P<by>.+?)=(?P<group>.*)\}})?"
    r"(?:\.(?P<part>low|high|change(?:\.low|\.high)?))?"
    r"\s*(?P<operator>[<>]=?)\s*(?P<bound>[-+]?[\d.]+(?:[eE][-+]?\d+)?)",
    re.DOTALL,
)
_ROUNDING = 1e-12  # Sums of weights can leave 76 of 80 just under 0.95.
TARGET_METRICS = ("precision", "recall", "specificity", "fpr", "npv")


@dataclass(frozen=True)
class Rule:
    """A bound on a metric."""

    text: str
    model: str | None
    metric: str
    label: str | None
    part: str | None
    operator: str
    bound: float
    by: str | None = None
    group: str | None = None  # "*" stands for each

    @property
    def is_on_change(self) -> bool:
        """Tell whether the rule needs an earlier report."""
        return self.part is not None and self.part.startswith("change")

    def holds(self, value: Any) -> Any:
        """Tell whether a number meets the rule; for an array, each of them."""
        slack = _ROUNDING * abs(self.bound) * (-1 if self.operator in (">=", "<") else 1)
        return _OPERATORS[self.operator](value, self.bound + slack)


def parse_metric(text: str) -> tuple[str, str | None]:
    """Split `recall[cat]` into the metric's one spelling and the class."""
    found = re.fullmatch(_METRIC, text.strip(), re.DOTALL)
    return (str(parse_name(found["metric"])), found["label"]) if found else (str(parse_name(text)), None)


def parse_rule(text: str) -> Rule:
    """Read a rule such as `forest:recall[cat].low>=0.9`."""
    found = _RULE.fullmatch(text.strip())
    try:
        bound = float(found["bound"]) if found else math.nan
    except ValueError:
        bound = math.nan
    if not found or not math.isfinite(bound):
        raise InputError(
            f"Cannot read the rule {quoted(text)}. Write it like 'recall>=0.9', 'recall[fraud]>=0.9' or "
            "'roc_auc.low>=0.85', in quotes so that the shell leaves > and < alone.",
        )
    metric = str(parse_name(found["metric"]))
    model, label, part, operator, by, group = found.group("model", "label", "part", "operator", "by", "group")
    return Rule(text.strip(), model, metric, label, part, operator, bound, by, group)


def parse_target(text: str) -> Rule:
    """Read a rule that a threshold is to meet."""
    rule = parse_rule(text)
    if rule.metric not in TARGET_METRICS or rule.part or rule.model or rule.by or not 0 <= rule.bound <= 1:
        raise InputError(
            f"{option('target')} {quoted(text)}: a target bounds one of {', '.join(TARGET_METRICS)} "
            "by a number from 0 to 1, such as 'recall>=0.9'.",
        )
    return rule
