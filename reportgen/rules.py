"""The small language of `--primary`, `--target` and `--gate`: `MODEL:metric[class]{column=group}.part>=number`."""

import math
import operator
import re
from dataclasses import dataclass
from typing import Any

from reportgen.catalogue import parse_name
from reportgen.errors import InputError
from reportgen.words.messages import message, quoted

EACH = "*"  # class, or group
TARGET_METRICS = ("precision", "recall", "specificity", "fpr", "npv")

_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_ROUNDING = 1e-12  # Sums of weights can leave 76 of 80 just under 0.95.

_METRIC = r"(?P<metric>[\w@]+(?:\.\d\w*)?)(?:\[(?P<label>.+)\])?"
_RULE = re.compile(
    rf"""
    (?:(?P<model>.+?):)?? \s*
    {_METRIC}
    (?:\{{ (?P<by>.+?) = (?P<group>.*) \}})?
    (?P<change>\.change)?
    (?:\.(?P<end>low|high))?
    \s* (?P<operator>[<>]=?)
    \s* (?P<bound>[-+]?[\d.]+(?:[eE][-+]?\d+)?)
    """,
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A bound on a metric."""

    text: str
    model: str | None
    metric: str
    label: str | None  # a class, or EACH
    by: str | None  # a column of groups
    group: str | None  # one of them, or EACH
    is_on_change: bool  # since the baseline
    end: str | None  # "low" or "high", where the rule is on the interval
    operator: str
    bound: float

    @property
    def needs_interval(self) -> bool:
        """Tell whether the rule is on an end of an interval."""
        return self.end is not None

    def holds(self, value: Any) -> Any:
        """Tell whether a number meets the rule; for an array, each of them."""
        # A number within rounding of the bound counts as equal to it.
        slack = _ROUNDING * abs(self.bound)
        bound = self.bound - slack if self.operator in (">=", "<") else self.bound + slack
        return _OPERATORS[self.operator](value, bound)

    def is_met_by(self, value: float | None) -> bool:
        """Tell whether a value meets the rule. An undefined one never does."""
        return value is not None and bool(self.holds(value))


def parse_metric(text: str) -> tuple[str, str | None]:
    """Split `recall[cat]` into the metric's one spelling and the class."""
    found = re.fullmatch(_METRIC, text.strip(), re.DOTALL)
    if found is None:
        return str(parse_name(text)), None
    return str(parse_name(found["metric"])), found["label"]


def _is_finite_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def parse_rule(text: str) -> Rule:
    """Read a rule such as `forest:recall[cat].low>=0.9`."""
    found = _RULE.fullmatch(text.strip())
    if found is None or not _is_finite_number(found["bound"]):
        raise InputError(message("options.unreadable_rule", rule=quoted(text)))
    return Rule(
        text=text.strip(),
        model=found["model"],
        metric=str(parse_name(found["metric"])),
        label=found["label"],
        by=found["by"],
        group=found["group"],
        is_on_change=found["change"] is not None,
        end=found["end"],
        operator=found["operator"],
        bound=float(found["bound"]),
    )


def parse_target(text: str) -> Rule:
    """Read a rule that a threshold is to meet."""
    rule = parse_rule(text)
    is_on_value = not (rule.model or rule.by or rule.is_on_change or rule.needs_interval)
    if not (is_on_value and rule.metric in TARGET_METRICS and 0 <= rule.bound <= 1):
        raise InputError(message("options.bad_target", rule=quoted(text), metrics=", ".join(TARGET_METRICS)))
    return rule
