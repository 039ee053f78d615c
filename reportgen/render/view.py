"""A report as its sections see it: the results, the words, and how much room there is."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from reportgen.catalogue import parse_name
from reportgen.render.charts.figure import Store
from reportgen.render.tables import Cell, Table
from reportgen.render.wording.language import capital, language
from reportgen.render.wording.names import Names
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate, Results
from reportgen.results.saved_study import SavedStudy
from reportgen.tasks import TASKS
from reportgen.words import numbers

MANY_CLASSES = 30
_MOST_LINES = 6

MetricKey = tuple[str, str | None]  # a metric, and its class if it has one
Values = dict[str, Any]  # for a template


class Published(NamedTuple):
    """What a site knows of a run."""

    name: str
    commit: str | None


class View:
    """The results in one language, for the screen or for print."""

    def __init__(self, results: Results, printed: bool = False, whole: bool = False) -> None:
        """`whole` is for a table or a chart that is taken alone: nothing is left out, and means have their SD."""
        self.results, self.printed, self.whole = results, printed, whole
        self.say = language(results.presentation.lang)
        self.title = results.presentation.title or self.say("page.title")
        self.estimates = Estimates(results)
        self.index = {model: at for at, model in enumerate(results.models)}
        groups = (name for each in results.groups for name in each.names)
        self.short = Names([*results.classes, *results.models, *groups])
        self.class_index = {label: at for at, label in enumerate(results.classes)}
        self.store = Store([self.short(model, 40) for model in results.models], printed or whole, self.index)
        self.level = numbers.level(results.settings.confidence)
        self.task = TASKS[results.task]
        self.has_rivals = len(results.models) > 1
        self.primary: MetricKey = results.verdict.metric, results.verdict.label
        self.higher_is_better = parse_name(results.verdict.metric).metric.higher_is_better
        self.study = SavedStudy.of(results)
        if len(results.models) > _MOST_LINES + 2:
            self.store.hidden = [self.index[model] for model in self.ranked[_MOST_LINES:]]

    def judged_value(self, model: str) -> float | None:
        """Return a model's value of the primary metric, as the verdict sees it."""
        estimate = self.estimates.summary(model, *self.primary)
        return estimate.value if estimate else None

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Return the models' mean ranks over data sets, if there are any."""
        return {rank.model: rank.mean_rank for rank in self.results.ranks}

    @cached_property
    def digits(self) -> int:
        """Return three decimals, or more where the data warrants them."""
        estimate = self.estimates.pooled(self.results.verdict.leader or self.results.models[0], *self.primary)
        if estimate is None or estimate.high is None or estimate.low is None:
            return 3
        return 3 + sum(estimate.high - estimate.low < width for width in (0.004, 0.0004))

    @cached_property
    def ranked(self) -> list[str]:
        """List the models, best first."""
        sign = -1 if self.higher_is_better else 1

        def rank(model: str) -> tuple[bool, bool, float, float]:
            value = self.judged_value(model)
            return (
                model != self.results.verdict.leader,
                value is None,
                self.mean_ranks.get(model, 0),
                sign * (value or 0.0),
            )

        return sorted(self.results.models, key=rank)

    def best_first(self, models: Container[str]) -> list[str]:
        """Sort some of the models by rank."""
        return [model for model in self.ranked if model in models]

    def models_with(self, metric: str, label: str | None = None) -> list[str]:
        """List the models that have a metric, best first."""
        return [model for model in self.ranked if self.estimates.pooled(model, metric, label)]

    def available(self, metrics: Iterable[str]) -> list[MetricKey]:
        """Keep the metrics that some model has."""
        return [(metric, None) for metric in dict.fromkeys(metrics) if self.models_with(metric)]

    def weakest_first(
        self,
        model: str,
        metrics: Sequence[str] = ("f1", "average_precision"),
        labels: Sequence[str] = (),
    ) -> list[str]:
        """Sort the classes by the first of the metrics that each has."""

        def strength(label: str) -> float:
            values = (self.estimates.pooled_value(model, metric, label) for metric in metrics)
            return next((value for value in values if value is not None), 2.0)

        return sorted(labels or self.results.classes, key=strength)

    def classes_within(self, model: str, most: int) -> list[str]:
        """List all classes in order if they are few, else the model's weakest."""
        classes = self.results.classes
        if len(classes) <= min(most, MANY_CLASSES) or self.whole:
            return classes
        return list(dict.fromkeys([self.weakest_class, *self.weakest_first(model)]))[:most]

    @cached_property
    def weakest_class(self) -> str:
        """Return the class that the report dwells on: the positive one, or the leader's weakest that has examples."""
        if self.results.positive is not None:
            return self.results.positive
        model = self.ranked[0]
        by_size = sorted(
            self.results.classes, key=lambda label: -(self.estimates.pooled_value(model, "support", label) or 0)
        )
        ordered = self.weakest_first(model, labels=by_size)
        return next((label for label in ordered if self.estimates.pooled_value(model, "support", label)), ordered[0])

    def shows(self, section: str) -> bool:
        """Tell whether a section is among those that were asked for."""
        return not self.results.presentation.sections or section in self.results.presentation.sections

    def quote(self, name: str) -> str:
        """Put a name in quotation marks."""
        return self.say("join.quoted", name=self.short(name))

    def metric(self, name: str, label: str | None = None) -> str:
        """Name a metric as it reads inside a sentence."""
        return self.say.metric(name, None if label is None else self.short(label))

    def heading(self, metric: str, label: str | None = None) -> str:
        """Name a metric for a column's head."""
        if own_word := self.task.metric_headings.get(metric):
            return capital(self.say(f"metric.{own_word}"))
        return capital(self.metric(metric, label))

    def headings(self, metrics: Iterable[MetricKey]) -> list[str]:
        """Name several metrics' columns."""
        return [self.heading(*metric) for metric in metrics]

    def number(self, value: float | None) -> str:
        """Format a value to the report's digits."""
        return numbers.decimal(value, self.digits)

    def difference(self, value: float) -> str:
        """Format a difference to the report's digits."""
        return numbers.difference(value, self.digits)

    def p_value(self, p: float) -> str:
        """Format a p-value for the report's level."""
        return numbers.p_value(p, 1 - self.results.settings.confidence)

    def p_relation(self, p: float) -> str:
        """Format what follows "p" in a sentence."""
        text = self.p_value(p)
        return f"< {text[1:]}" if text[0] == "<" else f"= {text}"

    def cell(self, estimate: Estimate | None, strong: bool = False, interval: bool = True) -> Cell:
        """Show an estimate, or why it is undefined."""
        if estimate is None:
            return Cell("")
        if estimate.value is None:
            return Cell(numbers.DASH, reason=self.say(f"reason.{estimate.reason or 'no_variation'}"), estimate=estimate)
        if parse_name(estimate.metric).metric.is_count:
            return Cell(numbers.amount(estimate.value), estimate=estimate)
        has_interval = interval and estimate.low is not None
        note = numbers.interval(estimate.low, estimate.high, self.digits) if has_interval else ""
        if self.whole and estimate.sd is not None:
            note = f"± {numbers.fixed(estimate.sd, self.digits)}"
        return Cell(self.number(estimate.value), note, strong, estimate=estimate)

    def model_cell(self, model: str) -> Cell:
        """Show a model's name and mark."""
        return self.name_cell(model)._replace(model=self.index[model], fields=(("model", model),))

    def name_cell(self, name: str, most: int = 60) -> Cell:
        """Show a name. If it is cut short, the whole of it can still be read and searched for."""
        text = name if self.whole else self.short(name, most)
        return Cell(text, hint="" if text == name else name)

    def class_cell(self, label: str) -> Cell:
        """Show a class's name, which chooses it when pressed."""
        place = None if self.task.has_positive_class else self.class_index[label]
        return self.name_cell(label)._replace(label=place, fields=(("class", label),))

    def best_cells(self, models: list[str], metric: str, label: str | None = None) -> list[Cell]:
        """Show the models' values of one metric, with the best in bold."""
        return self.best_in_bold([self.estimates.pooled(model, metric, label) for model in models], metric)

    def best_in_bold(self, estimates: Sequence[Estimate | None], metric: str) -> list[Cell]:
        """Show rival estimates of one metric."""
        values = {estimate.value for estimate in estimates if estimate and estimate.value is not None}
        entry = parse_name(metric).metric
        pick = max if entry.higher_is_better else min
        best = self.number(pick(values)) if entry.has_direction and len(set(map(self.number, values))) > 1 else None
        return [self.cell(each, each is not None and self.number(each.value) == best) for each in estimates]

    def metric_table(
        self,
        models: list[str],
        metrics: list[MetricKey],
        caption: str = "",
        judged: bool = False,
    ) -> Table:
        """Build a table of models by metrics, with each metric's best in bold."""
        find = self.estimates.summary if judged else self.estimates.pooled
        columns = [self.best_in_bold([find(model, *metric) for model in models], metric[0]) for metric in metrics]
        rows = [list(row) for row in zip(map(self.model_cell, models), *columns, strict=True)]
        return Table([self.say("table.model"), *self.headings(metrics)], rows, caption)

    def fit_model_column(self, table: Table, at: int) -> Table:
        """Drop a table's model column if there is one model, else group its rows."""
        return replace(table, grouped=True) if self.has_rivals else table.without_column(at)
