"""A report as its sections see it: the results, the words, and how much room there is."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from reportgen.catalogue import headline, parse_name
from reportgen.render import numbers
from reportgen.render.language import capital, language
from reportgen.render.tables import Cell
from reportgen.render.text import short
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate, Results

MANY_CLASSES = 30
_PAGE_ROWS = 3000
_PRINT_ROWS = 90


class View:
    def __init__(self, results: Results, printed: bool = False) -> None:
        self.results, self.printed = results, printed
        self.say = language(results.presentation.lang)
        self.estimates = Estimates(results.estimates)
        self.index = {model: at for at, model in enumerate(results.models)}
        self.level = f"{100 * results.settings.confidence:g}%"
        self.is_binary = results.task == "binary"
        self.has_rivals = len(results.models) > 1

    @property
    def title(self) -> str:
        return self.results.presentation.title or self.say("page.title")

    @cached_property
    def digits(self) -> int:
        """Three decimals, or more where the data is large enough to warrant them."""
        own = self.primary(self.results.verdict.leader or self.results.models[0])
        spread = 1.0 if own is None or own.high is None or own.low is None else own.high - own.low
        return 3 + (spread < 0.004) + (spread < 0.0004)

    def primary(self, model: str) -> Estimate | None:
        return self.estimates.get(model, self.results.verdict.metric, self.results.verdict.label)

    @cached_property
    def ranked(self) -> list[str]:
        """The models, best first."""
        sign = -1 if parse_name(self.results.verdict.metric).metric.higher_is_better else 1

        def rank(model: str) -> tuple[bool, bool, float]:
            value = (own := self.primary(model)) and own.value
            return model != self.results.verdict.leader, value is None, sign * (value or 0.0)

        return sorted(self.results.models, key=rank)

    def having(self, metric: str, label: str | None = None) -> list[str]:
        return [model for model in self.ranked if self.estimates.get(model, metric, label)]

    def available(self, metrics: Iterable[str], label: str | None = None) -> list[str]:
        return [metric for metric in dict.fromkeys(metrics) if self.having(metric, label)]

    def summing_up(self, base: str) -> str:
        return headline(self.results.task, base)

    def weakest_first(self, model: str, metrics: Sequence[str] = ("f1", "average_precision")) -> list[str]:
        def strength(label: str) -> float:
            values = (self.estimates.value(model, metric, label) for metric in metrics)
            return next((value for value in values if value is not None), 2.0)

        return sorted(self.results.classes, key=strength)

    def listed_classes(self, model: str, models: int) -> tuple[list[str], str]:
        """The classes that a model's table has room for, and a remark on the rest. The leader's page table is whole."""
        classes = self.results.classes
        most = min(40, max(15, _PRINT_ROWS // models)) if self.printed else len(classes)
        if not self.printed and (self.ranked.index(model) + 1) * len(classes) > _PAGE_ROWS and model != self.ranked[0]:
            most = max(10, min(100, _PAGE_ROWS // models // 3))
        if len(classes) <= min(most, MANY_CLASSES):
            return classes, ""
        remark = self.say("table.weakest", shown=most, count=f"{len(classes):,}") if len(classes) > most else ""
        return self.weakest_first(model)[:most], remark

    def heading(self, metric: str, label: str | None = None) -> str:
        is_exact_match = metric == "accuracy" and self.results.task == "multilabel"
        return capital(self.say("metric.exact_match") if is_exact_match else self.say.metric(metric, label))

    def number(self, value: float | None) -> str:
        return numbers.decimal(value, self.digits)

    def difference(self, value: float) -> str:
        return numbers.difference(value, self.digits)

    def p_value(self, p: float) -> str:
        return numbers.p_value(p, 1 - self.results.settings.confidence)

    def cell(self, estimate: Estimate | None, strong: bool = False, interval: bool = True) -> Cell:
        if estimate is None:
            return Cell("")
        if estimate.value is None:
            return Cell(numbers.DASH, reason=self.say(f"reason.{estimate.reason or 'no_variation'}"))
        if parse_name(estimate.metric).metric.is_count:
            return Cell(numbers.amount(estimate.value))
        has_interval = interval and estimate.low is not None
        note = numbers.interval(estimate.low, estimate.high, self.digits) if has_interval else ""
        return Cell(self.number(estimate.value), note, strong)

    def best_cells(self, estimates: Sequence[Estimate | None]) -> list[Cell]:
        """Rival models' values of one metric, with the best in bold."""
        known = [(own.metric, own.value) for own in estimates if own and own.value is not None]
        values = [value for _, value in known]
        best = (
            (max if parse_name(known[0][0]).metric.higher_is_better else min)(values) if len(set(values)) > 1 else None
        )
        return [self.cell(own, own is not None and own.value == best) for own in estimates]

    def model_cell(self, model: str) -> Cell:
        return Cell(short(model), model=self.index[model])
