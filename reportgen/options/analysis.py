"""The options that say what is computed, and what it is held against."""

from dataclasses import dataclass
from typing import Literal

from reportgen.catalogue import Name, parse_name, with_parameters
from reportgen.errors import InputError
from reportgen.options.declaration import OptionRecord, option
from reportgen.rules import Rule, parse_metric, parse_rule, parse_target
from reportgen.words.messages import message

_DEFAULT_BETAS = (0.5, 2.0)  # F1 is always computed.

MetricOfClass = tuple[str, str | None]  # a metric's name, and its class if it has one


@dataclass(frozen=True, kw_only=True)
class AnalysisOptions(OptionRecord):
    """What is computed, and how the models are judged."""

    panel = "Analysis"
    needs_data = True

    beta: tuple[float, ...] = option("β of Fβ. Repeatable; default 0.5, 1 and 2.", metavar="B", default=())
    primary: str | None = option("The metric that the verdict rests on.", metavar="METRIC")
    metric: tuple[str, ...] = option("Also compute and headline this metric. Repeatable.", metavar="NAME", default=())
    tune_on: str | None = option("Choose each model's threshold on this split.", metavar="VALUE")
    prevalence: float | None = option("Restate a binary task for this share of positives.", metavar="P")
    discover: bool = option("Search the other columns for weak spots.", default=False, negatable=True)
    champion: str | None = option("The model in use: should another replace it?", metavar="MODEL")
    margin: float | None = option("The loss against the champion that does not matter; default 0.", metavar="X")
    confidence: float = option("The level of intervals and tests; default 0.95.", metavar="LEVEL", default=0.95)
    zero_division: Literal["0", "skip"] = option(
        "What an undefined value counts as in an average over classes.", metavar="0|skip", default="0"
    )
    target: tuple[str, ...] = option("An operating point, such as 'recall>=0.9'.", metavar="RULE", default=())
    cost_fp: float | None = option("The cost of a false alarm.", metavar="X")
    cost_fn: float | None = option("The cost of a miss.", metavar="X")
    gate: tuple[str, ...] = option(
        "A rule to meet, such as 'f1>=0.8'. Repeatable.", metavar="RULE", default=(), needs_data=False
    )

    def __post_init__(self) -> None:
        self._check_ranges()
        for text in self.target:
            parse_target(text)
        _ = self.metrics  # This reads every metric's name, so that a slip shows before any long work.

    def _check_ranges(self) -> None:
        """Refuse a number that is outside its range."""
        if not 0.5 <= self.confidence <= 0.9999:
            raise InputError(message("options.confidence_range"))
        if not all(1e-3 <= beta <= 1e3 for beta in self.beta):
            raise InputError(message("options.beta_range"))
        if self.prevalence is not None and not 1e-9 <= self.prevalence <= 1 - 1e-9:
            raise InputError(message("options.prevalence_range"))
        if self.costs and not (all(0 <= cost <= 1e15 for cost in self.costs) and any(self.costs)):
            raise InputError(message("options.cost_range"))
        largest_margin = max(self.costs) if self.costs and self.primary == "cost" else 1
        if self.margin is not None and not (self.champion and 0 <= self.margin < largest_margin):
            raise InputError(message("options.margin_range"))

    @property
    def gates(self) -> list[Rule]:
        """List the rules that the report is to meet."""
        return [parse_rule(text) for text in self.gate]

    @property
    def targets(self) -> list[Rule]:
        """List the rules that a threshold is to meet."""
        return [parse_target(text) for text in self.target]

    @property
    def costs(self) -> tuple[float, float] | None:
        """Return the costs of a false alarm and of a miss. Where only one is given, the other is 1."""
        if self.cost_fp is None and self.cost_fn is None:
            return None
        false_alarm = 1.0 if self.cost_fp is None else self.cost_fp
        miss = 1.0 if self.cost_fn is None else self.cost_fn
        return false_alarm, miss

    @property
    def primary_metric(self) -> MetricOfClass | None:
        """Return the metric that the verdict is to rest on, if one was chosen."""
        if self.primary is None:
            return None
        metric, label = parse_metric(self.primary)
        stand_in = parse_name(metric).metric.judged_by
        return stand_in or metric, label

    @property
    def requested(self) -> list[MetricOfClass]:
        """List the metrics to headline besides the usual ones: those asked for, and those that a rule needs."""
        in_rules = [(rule.metric, rule.label) for rule in self.gates]
        if self.primary:
            in_rules.append(parse_metric(self.primary))
        asked_for = [parse_metric(text) for text in self.metric]
        needed = [(metric, label) for metric, label in in_rules if parse_name(metric).metric.on_request]
        if self.costs:
            needed.append(("cost", None))
        return list(dict.fromkeys(asked_for + needed))

    @property
    def metrics(self) -> tuple[Name, ...]:
        """List the metrics to compute. Their parameters come from --beta, and from the options that name metrics."""
        betas = (1.0, *(self.beta or _DEFAULT_BETAS))
        wanted = [Name("f", round(beta, 12)) for beta in betas]
        wanted += [parse_name(rule.metric) for rule in self.gates]
        wanted += [parse_name(metric) for metric, _ in self.requested]
        if self.primary_metric:
            wanted.append(parse_name(self.primary_metric[0]))
        return tuple(with_parameters(wanted))


BRANCH_MARK = "branch:"  # A baseline that starts with this is on a git branch.
NEW_MARK = "new:"  # before a series' name


@dataclass(frozen=True, kw_only=True)
class BaselineOptions(OptionRecord):
    """The earlier report that this one is set against."""

    panel = "Analysis"

    baseline: str | None = option(
        "A saved report, a site, or branch:NAME, to show the change since.", metavar="PATH", takes_address=True
    )
    series: str | None = option("The history that a run belongs to on a site; new:NAME may start it.", metavar="NAME")

    @property
    def series_name(self) -> str | None:
        """Return the series' name, without the mark that allows it to be new."""
        return self.series and self.series.removeprefix(NEW_MARK)

    @property
    def may_start_series(self) -> bool:
        """Tell whether the series may be one that the site does not have yet."""
        return bool(self.series_name) and self.series != self.series_name
