"""A report as its sections see it: the results, the words, and how much room there is."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from reportgen.catalogue import parse_name
from reportgen.render import ordering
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
_MOST_LINES = 8  # With more models than this, charts hide all but the best few at first.
_LINES_OF_MANY = 6
_LEGEND_WIDTH = 40  # terminal cells for a model's name
# Where the data sets have different classes, these sections have nothing true to show.
_SECTIONS_OF_ONE_TASK = ("f_beta", "curves", "working")

MetricKey = tuple[str, str | None]  # a metric, and its class if it has one
Values = dict[str, Any]  # for a template


class Published(NamedTuple):
    """What a site knows of a run."""

    name: str
    commit: str | None


class View:
    """The results in one language, for the screen or for print.

    Its methods come in four groups: which models and classes to show, names, numbers, and cells and tables.
    """

    def __init__(self, results: Results, printed: bool = False, whole: bool = False) -> None:
        """`whole` is for a table or a chart that is taken alone: nothing is left out, and means have their SD."""
        self.results = results
        self.printed = printed
        self.whole = whole

        self.task = TASKS[results.task]
        self.study = SavedStudy.of(results)
        self.estimates = Estimates(results)
        self.primary: MetricKey = (results.verdict.metric, results.verdict.label)
        self.higher_is_better = parse_name(results.verdict.metric).metric.higher_is_better
        self.has_rivals = len(results.models) > 1
        self.chooses_class = not (self.task.has_positive_class or results.by_dataset)  # The reader can pick one.
        self.index = {model: index for index, model in enumerate(results.models)}
        self.class_index = {label: index for index, label in enumerate(results.classes)}

        self.say = language(results.presentation.lang, self.task.wording)
        self.title = results.presentation.title or self.say("page.title")
        self.level = numbers.level(results.settings.confidence)
        group_names = [name for groups in results.groups for name in groups.names]
        self.short = Names([*results.classes, *results.models, *group_names])

        legend_names = [self.short(model, _LEGEND_WIDTH) for model in results.models]
        self.store = Store(legend_names, printed or whole, self.index)
        if len(results.models) > _MOST_LINES:
            self.store.hidden = [self.index[model] for model in self.ranked[_LINES_OF_MANY:]]

    # What to show, and in which order

    @cached_property
    def sections(self) -> list[str]:
        """List the sections that apply to the task and the study, whether or not they were asked for."""
        lacking = _SECTIONS_OF_ONE_TASK if self.results.by_dataset else ()
        return [section for section in self.task.sections if section not in lacking]

    def shows(self, section: str) -> bool:
        """Tell whether a section is among those that were asked for."""
        asked_for = self.results.presentation.sections
        return not asked_for or section in asked_for

    def shows_details(self, section: str) -> bool:
        """Tell whether a section has the parts that decide nothing. Print has them only if it was asked for by name."""
        presentation = self.results.presentation
        return not self.printed or self.whole or presentation.all_sections or section in presentation.sections

    def judged_value(self, model: str) -> float | None:
        """Return a model's value of the primary metric, as the verdict sees it."""
        return self.estimates.value(model, *self.primary)

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Return the models' mean ranks over data sets, if there are any."""
        return {rank.model: rank.mean_rank for rank in self.results.ranks}

    @cached_property
    def ranked(self) -> list[str]:
        """List the models, best first."""
        return ordering.models_best_first(self.results, self.estimates, self.mean_ranks)

    def best_first(self, models: Container[str]) -> list[str]:
        """Sort some of the models by rank."""
        return [model for model in self.ranked if model in models]

    def models_with(self, metric: str, label: str | None = None) -> list[str]:
        """List the models that have a metric, best first."""
        return [model for model in self.ranked if self.estimates.pooled(model, metric, label)]

    def makes_predictions(self, model: str) -> bool:
        """Tell whether a model has predicted labels, given or from a threshold, and not scores alone."""
        return self.estimates.pooled(model, "f1_macro") is not None

    @property
    def has_invalid_answers(self) -> bool:
        """Tell whether some model gives no valid answer on some example."""
        return any(self.estimates.value(model, "answer_rate") not in (None, 1) for model in self.ranked)

    def differ_in_rows(self, models: Container[str]) -> bool:
        """Tell whether some of these models were judged on more rows than others."""
        return len({facts.rows for facts in self.results.model_facts if facts.name in models}) > 1

    def available(self, metrics: Iterable[str]) -> list[MetricKey]:
        """Keep the metrics that some model has, each once."""
        return [(metric, None) for metric in dict.fromkeys(metrics) if self.models_with(metric)]

    def weakest_first(
        self,
        model: str,
        metrics: Sequence[str] = ordering.CLASS_METRICS,
        labels: Sequence[str] = (),
    ) -> list[str]:
        """Sort the classes, or only those in `labels`, by the first of the metrics that each has."""
        return ordering.classes_weakest_first(self.estimates, model, labels or self.results.classes, metrics)

    @cached_property
    def weakest_class(self) -> str:
        """Return the class that the report dwells on: the positive one, or the leader's weakest that has examples."""
        if self.results.positive is not None:
            return self.results.positive
        return ordering.weakest_class(self.estimates, self.ranked[0], self.results.classes)

    def classes_within(self, model: str, most: int) -> list[str]:
        """List all classes in order if they are few, or else the model's `most` weakest."""
        classes = self.results.classes
        if self.whole or len(classes) <= min(most, MANY_CLASSES):
            return classes
        others = [label for label in self.weakest_first(model) if label != self.weakest_class]
        return [self.weakest_class, *others][:most]

    # Names

    def quote(self, name: str) -> str:
        """Put a name in quotation marks."""
        return self.say("join.quoted", name=self.short(name))

    def metric(self, name: str, label: str | None = None) -> str:
        """Name a metric as it reads inside a sentence."""
        short_label = None if label is None else self.short(label)
        return self.say.metric(name, short_label)

    def pooled_title(self, title: str) -> str:
        """Add to the title of a view of all rows together that it pools them, where the summary gives means."""
        groups = self.study.judged_over
        return title if groups is None else self.say(f"scope.title_{groups.kind}", title=title)

    def heading(self, metric: str, label: str | None = None) -> str:
        """Name a metric for a column's head."""
        if own_word := self.task.metric_headings.get(metric):
            return capital(self.say(f"metric.{own_word}"))
        return capital(self.metric(metric, label))

    def headings(self, metrics: Iterable[MetricKey]) -> list[str]:
        """Name several metrics' columns."""
        return [self.heading(*metric) for metric in metrics]

    # Numbers

    @cached_property
    def digits(self) -> int:
        """Return how many decimals values get: three, or more if the leader's interval is very narrow."""
        model = self.results.verdict.leader or self.results.models[0]
        estimate = self.estimates.summary(model, *self.primary)
        if estimate is None or estimate.high is None or estimate.low is None:
            return 3
        width = estimate.high - estimate.low
        if width < 0.0004:
            return 5
        return 4 if width < 0.004 else 3

    @property
    def alpha(self) -> float:
        """Return the significance level of the report's tests."""
        return self.results.settings.alpha

    def is_significant(self, p: float) -> bool:
        """Tell whether a p-value is under the report's level."""
        return p < self.alpha

    def number(self, value: float | None) -> str:
        """Format a value to the report's digits."""
        return numbers.decimal(value, self.digits)

    def difference(self, value: float) -> str:
        """Format a difference to the report's digits."""
        return numbers.difference(value, self.digits)

    def difference_interval(self, low: float, high: float) -> str:
        """Format the interval of a difference, with the sign of each end."""
        return f"[{self.difference(low)}, {self.difference(high)}]"

    def p_value(self, p: float) -> str:
        """Format a p-value for the report's significance level."""
        return numbers.p_value(p, self.alpha)

    def p_relation(self, p: float) -> str:
        """Format what follows "p" in a sentence: "= 0.020", or "< 0.001"."""
        text = self.p_value(p)
        if text.startswith("<"):
            return f"< {text.removeprefix('<')}"
        return f"= {text}"

    # Cells and tables

    def cell(self, estimate: Estimate | None, strong: bool = False, interval: bool = True) -> Cell:
        """Show an estimate, or why it is undefined."""
        if estimate is None:
            return Cell("")
        if estimate.value is None:
            reason = estimate.reason or "no_variation"
            return Cell(numbers.DASH, reason=self.say(f"reason.{reason}"), estimate=estimate)
        if parse_name(estimate.metric).metric.is_count:
            return Cell(numbers.amount(estimate.value), estimate=estimate)
        note = ""
        if self.whole and estimate.sd is not None:
            note = f"± {numbers.fixed(estimate.sd, self.digits)}"
        elif interval and estimate.low is not None:
            note = numbers.interval(estimate.low, estimate.high, self.digits)
        return Cell(self.number(estimate.value), note=note, strong=strong, estimate=estimate)

    def name_cell(self, name: str, most: int = 60) -> Cell:
        """Show a name. If it is cut short, the whole of it can still be read and searched for."""
        text = name if self.whole else self.short(name, most)
        return Cell(text, hint="" if text == name else name)

    def model_cell(self, model: str) -> Cell:
        """Show a model's name and mark."""
        return self.name_cell(model)._replace(model=self.index[model], fields=(("model", model),))

    @property
    def pooled_name(self) -> str:
        """Name all classes together, as the subject of a curve or a threshold."""
        return self.say("curves.pooled")

    def class_cell(self, label: str | None, most: int = 60) -> Cell:
        """Show a class's name, which chooses it when pressed. None stands for all classes together."""
        if label is None:
            return Cell(self.pooled_name, fields=(("class", None),))
        index = self.class_index[label] if self.chooses_class else None
        return self.name_cell(label, most)._replace(label=index, fields=(("class", label),))

    def best_cells(self, models: list[str], metric: str, label: str | None = None, pooled: bool = False) -> list[Cell]:
        """Show the models' values of one metric, with the best in bold."""
        find = self.estimates.pooled if pooled else self.estimates.summary
        estimates = [find(model, metric, label) for model in models]
        return self.best_in_bold(estimates, metric)

    def best_in_bold(self, estimates: Sequence[Estimate | None], metric: str) -> list[Cell]:
        """Show rival estimates of one metric. Every one that looks like the best is bold."""
        best = self._best_as_shown(estimates, metric)
        cells = []
        for estimate in estimates:
            is_best = best is not None and estimate is not None and self.number(estimate.value) == best
            cells.append(self.cell(estimate, strong=is_best))
        return cells

    def _best_as_shown(self, estimates: Sequence[Estimate | None], metric: str) -> str | None:
        """Format the best of the values. There is none if the metric has no direction, or if all look alike."""
        declaration = parse_name(metric).metric
        values = {estimate.value for estimate in estimates if estimate and estimate.value is not None}
        if not declaration.has_direction or len(set(map(self.number, values))) < 2:
            return None
        return self.number(max(values) if declaration.higher_is_better else min(values))

    def metric_table(self, models: list[str], metrics: list[MetricKey], caption: str = "") -> Table:
        """Build a table of models by metrics, with each metric's best in bold."""
        columns = [[self.model_cell(model) for model in models]]
        columns += [self.best_cells(models, *metric) for metric in metrics]
        rows = [list(row) for row in zip(*columns, strict=True)]
        head = [self.say("table.model"), *self.headings(metrics)]
        return Table(head, rows, caption)

    def fit_model_column(self, table: Table, at: int) -> Table:
        """Group a table's rows by its model column, or drop that column if there is only one model."""
        if self.has_rivals:
            return replace(table, grouped=True)
        return table.without_column(at)
