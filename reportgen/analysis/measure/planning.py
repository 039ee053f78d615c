"""Which metrics to compute, from the options and the data."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar, cast

from reportgen.analysis.measure.measures import Key
from reportgen.catalogue import Name, parse_name, with_parameters
from reportgen.core.declarations import CalibrationMetric, CountMetric, RowMean
from reportgen.core.metrics import DECLARATIONS, call, mean_cost, over_rows
from reportgen.dataset.batch import Dataset, Scope, Setup
from reportgen.errors import InputError
from reportgen.options.analysis import AnalysisOptions
from reportgen.rules import EACH
from reportgen.study import FOLDS_OF_SETS
from reportgen.words.messages import message, repeated_option

_Declaration = TypeVar("_Declaration")

# In a stream, the rankings share this many entries, but none is held to fewer than the least.
_STREAM_ENTRIES = 1 << 19
_LEAST_ENTRIES = 1 << 12


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What every pass needs to know besides the rows."""

    setup: Setup
    metrics: tuple[Name, ...]
    skip_undefined: bool  # An average over classes leaves out a 0/0, rather than counting it as 0.
    streamed: bool
    confidence: float
    requested: tuple[Key, ...] = ()  # to headline and compare
    for_groups: frozenset[Key] = frozenset()  # what groups get besides the usual metrics
    costs: tuple[float, float] | None = None  # of a false alarm and of a miss
    pairs_periods: bool = False  # A champion is to be compared since a break in time.

    @property
    def betas(self) -> list[float]:
        """List the β of the F-scores."""
        return [name.parameter for name in self.metrics if name.base == "f" and name.parameter]

    @cached_property
    def groups_need_bins(self) -> bool:
        """Tell whether a metric of the reliability bins was asked for by group."""
        names = (name for name, _ in self.declared(CalibrationMetric))
        return any(Key(str(name)) in self.for_groups or name.metric.per_group for name in names)

    @cached_property
    def sorts_confidences(self) -> bool:
        """Tell whether a metric of abstaining was asked for."""
        return any(name.metric.is_of_abstaining for name in self.metrics)

    @property
    def bins_confidences(self) -> bool:
        """Tell whether accuracy is charted against coverage unasked. A binary task has its threshold instead."""
        return self.setup.task.has_rival_scores and not self.sorts_confidences

    @cached_property
    def row_means(self) -> dict[str, RowMean]:
        """Return the metrics that are means over rows in this task, by name."""
        means = self._means_of_label_sets() if self.setup.task.has_label_sets else {}
        for name, mean in self.declared(RowMean):
            means[str(name)] = replace(mean, values=partial(call, mean.values, name))
        if self.setup.has_label_counts_only:  # The others depend on which labels share a row.
            return {name: mean for name, mean in means.items() if name == "hamming_loss"}
        if self.costs is not None and self.setup.positive is not None:
            means["cost"] = mean_cost(*self.costs, self.setup.positive)
        return means

    def _means_of_label_sets(self) -> dict[str, RowMean]:
        """Return the means over rows that count metrics become where a row has a set of labels."""
        means = {}
        for name, count_metric in self.declared(CountMetric):
            if count_metric.multilabel:
                means[str(name)] = count_metric.multilabel
            if "samples" in name.metric.averages:
                means[name.averaged("samples")] = over_rows(name, self.skip_undefined)
        return means

    def declared(self, kind: type[_Declaration]) -> list[tuple[Name, _Declaration]]:
        """List the metrics of one kind, with their declarations."""
        names = self._names_by_kind.get(kind, [])
        return [(name, cast(_Declaration, DECLARATIONS[name.base])) for name in names]

    @cached_property
    def _names_by_kind(self) -> dict[type, list[Name]]:
        """Group the metrics by the kind of their declarations, once, since every scope asks for them."""
        by_kind: dict[type, list[Name]] = {}
        for name in self.metrics:
            kind = type(DECLARATIONS[name.base])
            by_kind.setdefault(kind, []).append(name)
        return by_kind

    def with_implied_label(self, key: Key) -> Key:
        """Name the positive class in the key of a per-class metric, where a binary task leaves it unsaid."""
        name = parse_name(key.metric)
        if key.label is None and name.metric.per_class and name.average is None:
            return Key(key.metric, self.setup.positive)
        return key

    def may_pair(self, scope: Scope) -> bool:
        """Tell whether a test will need to know which other scopes have the same rows."""
        study = self.setup.study
        has_rivals = len(self.setup.models) > 1
        if scope.by is None:
            return has_rivals or study.seeds is not None
        if study.periods is not None and scope.by == study.periods.column:
            return self.pairs_periods
        if study.datasets is None:
            return has_rivals and study.folds is not None and scope.by == study.folds.column
        if scope.by == FOLDS_OF_SETS:
            return has_rivals and study.compares_within_datasets
        return scope.by == study.datasets.column and study.compares_within_datasets

    def most_entries(self, scope: Scope) -> int:
        """Return the size that a streamed ranking is held to. The groups of a column share one allowance."""
        study = self.setup.study
        groups_by_column = {grouping.column: len(grouping.names) for grouping in study.groupings}
        groups_by_column[FOLDS_OF_SETS] = math.prod(len(grouping.names) for grouping in study.test_sets)

        groups = groups_by_column.get(scope.by or "", 1)
        seeds = len(study.seeds.names) if study.seeds else 1
        score_columns = max(1, sum(len(model.scored) for model in self.setup.models))
        return max(_LEAST_ENTRIES, _STREAM_ENTRIES // (groups * seeds * score_columns))


def make_plan(dataset: Dataset, options: AnalysisOptions) -> Plan:
    """Plan the passes."""
    setup = dataset.setup
    group_metrics = _extra_group_metrics(setup)
    of_design = ["accuracy_majority"] if setup.study.has_samples else []
    candidates = with_parameters([*options.metrics, *map(Name, group_metrics + of_design)])
    metrics = tuple(name for name in candidates if _can_compute(setup, name))
    _check_class_order(setup, metrics)
    if Name("cost") in metrics and options.costs is None:
        raise InputError(message("results.needs_costs"))

    requested = list(dict.fromkeys([*keys_of(setup, options.requested), *map(Key, of_design)]))
    # A complement has a mean in any report. A gate on its change also needs the sketch of that mean.
    by_group = [rule for rule in options.gates if rule.by or _is_complement(rule.metric, rule.label)]
    gated_by_group = keys_of(setup, [(rule.metric, rule.label) for rule in by_group])
    return Plan(
        setup=setup,
        metrics=metrics,
        skip_undefined=options.zero_division == "skip",
        streamed=dataset.streamed,
        confidence=options.confidence,
        requested=tuple(requested),
        for_groups=frozenset([*requested, *gated_by_group, *map(Key, group_metrics)]),
        costs=options.costs,
        pairs_periods=bool(options.champion),
    )


def _is_complement(metric: str, label: str | None) -> bool:
    """Tell whether a number is 1 less another that every group has."""
    name = parse_name(metric)
    return name.metric.complement_of is not None and name.average is None and label is None


def keys_of(setup: Setup, names: Iterable[tuple[str, str | None]]) -> list[Key]:
    """Turn metrics and the names of their classes into keys. An unknown class is refused later, by its option."""
    keys = []
    for metric, label in names:
        if label is None:
            keys.append(Key(metric))
        elif label in setup.classes:
            keys.append(Key(metric, setup.classes.index(label)))
        elif label == EACH:
            keys += [Key(metric, each) for each in range(len(setup.classes))]
    return keys


def _extra_group_metrics(setup: Setup) -> list[str]:
    """List the metrics that this task gives to these kinds of group, such as the rates of a binary task's slices."""
    names: list[str] = []
    for grouping in setup.study.groupings:
        names += setup.task.group_metrics.get(grouping.kind, ())
    return names


def _can_compute(setup: Setup, name: Name) -> bool:
    if name.metric.need == "answers" and not setup.checks_answers:
        return False
    if name.metric.need == "raters" and setup.raters is None:
        return False
    return setup.task.has_metric(name.metric)


def _check_class_order(setup: Setup, metrics: tuple[Name, ...]) -> None:
    """Refuse quadratic kappa where the classes have no order."""
    if Name("kappa_quadratic") in metrics and setup.task.has_rival_scores and not setup.is_ordered:
        example = repeated_option("classes", ["low", "middle", "high"])
        raise InputError(message("measure.kappa_needs_order", example=example))
