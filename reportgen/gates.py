"""Pass or fail: rules on a report's unrounded numbers."""

from collections.abc import Sequence
from enum import Enum, auto

from reportgen.changes.comparer import Comparer, difference_of
from reportgen.changes.matching import counterpart, depends_on_positive
from reportgen.errors import InputError
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate, Gate, Results
from reportgen.rules import EACH_GROUP, Rule
from reportgen.words.messages import listed, message, quoted, suggestion


class NoBaseline(Enum):
    """Why there is no earlier report to check a change against."""

    NOT_GIVEN = auto()
    FIRST_RUN = auto()  # One was asked for, and its series has no run yet.


def _on_estimate(rule: Rule, estimate: Estimate) -> Gate:
    """Check a rule on a value, or on an end of its interval."""
    value = {None: estimate.value, "low": estimate.low, "high": estimate.high}[rule.end]
    return Gate(rule=rule.text, model=estimate.model, value=value, passed=rule.is_met_by(value), group=estimate.group)


class _Checker:
    """Checks rules on one report. A gate on an undefined value fails."""

    def __init__(self, results: Results, baseline: Results | NoBaseline) -> None:
        self._results = results
        self._baseline = baseline
        self._estimates = Estimates(results)

    def gates(self, rule: Rule, model: str) -> list[Gate]:
        """Check one rule on one model. It gives several gates where it is for each group."""
        results = self._results
        if results.settings.positive_guessed and depends_on_positive(results, rule.metric, rule.label):
            raise InputError(message("gates.positive_guessed", positive=quoted(results.positive)))
        estimate = self._estimates.require_pooled(model, rule.metric, rule.label)
        if rule.needs_interval and estimate.lacks_interval:
            raise InputError(message("gates.no_interval", metric=rule.metric, end=rule.end))

        if rule.by is not None:
            return [_on_estimate(rule, of_group) for of_group in self._in_groups(rule, rule.by, model)]
        if rule.is_on_change:
            return [self._on_change(rule, estimate)]
        return [_on_estimate(rule, estimate)]

    def _group_names(self, by: str, wanted: str) -> list[str]:
        """List the groups that a rule is for."""
        columns = {groups.by: groups.names for groups in self._results.groups}
        if by not in columns:
            sentence = "gates.no_such_column" if columns else "gates.no_groups"
            raise InputError(message(sentence, column=quoted(by), columns=listed(columns)))
        if wanted == EACH_GROUP:
            return columns[by]
        if wanted not in columns[by]:
            choices = suggestion(wanted, columns[by])
            raise InputError(message("results.no_such_group", group=quoted(wanted), choices=choices))
        return [wanted]

    def _in_groups(self, rule: Rule, by: str, model: str) -> list[Estimate]:
        """Find the estimates of the group that a rule names, or of each."""
        if rule.is_on_change:
            raise InputError(message("gates.change_in_group"))
        names = self._group_names(by, rule.group or "")
        estimates = [self._estimates.in_group(model, rule.metric, rule.label, by, name) for name in names]
        present = [estimate for estimate in estimates if estimate is not None]
        if not present:
            raise InputError(message("gates.not_in_groups", model=quoted(model), metric=rule.metric))
        return present

    def _value_before(self, rule: Rule, model: str, baseline: Results) -> float | None:
        """Return the baseline's value of the rule's metric."""
        positive = self._results.positive
        if depends_on_positive(self._results, rule.metric, rule.label) and baseline.positive != positive:
            raise InputError(message("gates.other_positive", before=quoted(baseline.positive), now=quoted(positive)))
        earlier_model = counterpart(baseline, model)
        if earlier_model is None:
            raise InputError(message("gates.not_in_baseline", models=listed(baseline.models), model=quoted(model)))
        try:
            return Estimates(baseline).require_pooled(earlier_model, rule.metric, rule.label).value
        except InputError as error:
            raise InputError(message("gates.in_baseline", error=error)) from None

    def _on_change(self, rule: Rule, estimate: Estimate) -> Gate:
        """Check a rule on the change since the baseline. On a first run it is skipped."""
        results = self._results
        model = estimate.model
        if self._baseline is NoBaseline.NOT_GIVEN:
            raise InputError(message("gates.no_baseline"))
        if self._baseline is NoBaseline.FIRST_RUN:
            is_defined = estimate.value is not None
            return Gate(rule=rule.text, model=model, value=None, passed=is_defined, skipped=is_defined)

        assert results.since is not None
        before = self._value_before(rule, model, self._baseline)
        value = None
        if rule.needs_interval:
            change = Comparer(results, self._baseline).change(model, rule.metric, rule.label)
            if change is not None:
                value = change.low if rule.end == "low" else change.high
        elif estimate.value is not None and before is not None:
            value = difference_of(estimate.value, before)
        return Gate(
            rule=rule.text,
            model=model,
            value=value,
            passed=rule.is_met_by(value),
            before=before,
            baseline=results.since.name,
        )


def check_gates(results: Results, rules: Sequence[Rule], baseline: Results | NoBaseline) -> list[Gate]:
    """Check each rule on the model that it names, or else on every model."""
    checker = _Checker(results, baseline)
    gates = []
    for rule in dict.fromkeys(rules):
        models = results.models if rule.model is None else [rule.model]
        for model in models:
            try:
                gates += checker.gates(rule, model)
            except InputError as error:
                raise InputError(message("gates.in_gate", rule=quoted(rule.text), error=error)) from None
    return gates
