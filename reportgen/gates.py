"""Pass or fail: rules on a report's unrounded numbers."""

import dataclasses
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from msgspec.structs import replace

from reportgen.catalogue import parse_name
from reportgen.changes.comparer import Comparer, difference_of
from reportgen.changes.matching import counterpart, depends_on_positive, like_estimates, meaning_of
from reportgen.errors import InputError
from reportgen.results.lookup import Estimates, deciding_first
from reportgen.results.records import Estimate, Gate, Results
from reportgen.results.saved_study import has_guessed_axes
from reportgen.rules import EACH, Rule
from reportgen.words.messages import listed, message, quoted, suggestion

_SAME_WITH_AXES_SWAPPED = ("accuracy", "mcc", "kappa", "kappa_quadratic", "tp", "tn")


class NoBaseline(Enum):
    """Why there is no earlier report to check a change against."""

    NOT_GIVEN = auto()
    FIRST_RUN = auto()  # One was asked for, and its series has no run yet.


class _Checker:
    """Checks rules on one report. A gate that cannot be evaluated fails, or else is refused."""

    def __init__(self, results: Results, baseline: Results | NoBaseline) -> None:
        self._results = results
        self._baseline = baseline
        self._estimates = Estimates(results)

    @cached_property
    def _earlier(self) -> Estimates:
        assert isinstance(self._baseline, Results)
        return Estimates(self._baseline)

    @cached_property
    def _comparer(self) -> Comparer:
        assert isinstance(self._baseline, Results)
        return Comparer(self._results, self._baseline)

    def gates(self, rule: Rule, model: str) -> list[Gate]:
        """Check one rule on one model. It gives several gates where it is for each class or each group."""
        _refuse_guesses(self._results, rule)
        if rule.by is not None and rule.is_on_change:
            raise InputError(message("gates.change_in_group"))
        if rule.label != EACH or EACH in self._results.classes:
            return self._of_one_class(rule, model)

        gates = []
        for label, is_comparable in self._each_class(rule, model).items():
            if is_comparable:
                of_class = self._of_one_class(dataclasses.replace(rule, label=label), model)
            else:
                of_class = [Gate(rule=rule.text, model=model, value=None, passed=False)]
            gates += [replace(gate, of_class=label) for gate in of_class]
        return gates

    def _each_class(self, rule: Rule, model: str) -> dict[str, bool]:
        """List the classes that have examples, each with whether every report that the rule reads has some."""
        self._estimates.require(model, rule.metric, self._results.classes[0])
        now = _true_classes(self._results, self._estimates, model)
        if not (rule.is_on_change and isinstance(self._baseline, Results)):
            return dict.fromkeys(now, True)
        before = _true_classes(self._baseline, self._earlier, _model_in_baseline(self._baseline, model))
        in_both = set(now).intersection(before)
        return {label: label in in_both for label in [*now, *before]}

    def _of_one_class(self, rule: Rule, model: str) -> list[Gate]:
        """Check a rule that names one class, or none."""
        estimate = self._estimates.require(model, rule.metric, rule.label)
        if rule.needs_interval and estimate.lacks_interval:
            raise InputError(message("gates.no_interval", metric=rule.metric, end=rule.end))
        if rule.by is not None:
            return self._in_groups(rule, rule.by, model)
        if rule.is_on_change:
            return [self._on_change(rule, estimate)]
        return [replace(_on_estimate(rule, model, estimate), basis=self._estimates.basis(estimate))]

    def _group_names(self, by: str, wanted: str) -> list[str]:
        """List the groups that a rule is for."""
        columns = {groups.by: groups.names for groups in self._results.groups}
        if by not in columns and any(source.is_matrix for source in self._results.provenance.sources):
            raise InputError(message("gates.no_groups_in_matrix", column=quoted(by)))
        if by not in columns:
            sentence = "gates.no_such_column" if columns else "gates.no_groups"
            raise InputError(message(sentence, column=quoted(by), columns=listed(columns)))
        if wanted == EACH:
            return columns[by]
        if wanted not in columns[by]:
            choices = suggestion(wanted, columns[by])
            raise InputError(message("results.no_such_group", group=quoted(wanted), choices=choices))
        return [wanted]

    def _in_groups(self, rule: Rule, by: str, model: str) -> list[Gate]:
        """Check a rule on the group that it names, or on each. A group that the model has no rows of fails."""
        names = self._group_names(by, rule.group or "")
        estimates = {name: self._estimates.in_group(model, rule.metric, rule.label, by, name) for name in names}
        if not any(estimates.values()):
            raise InputError(message("gates.not_in_groups", model=quoted(model), metric=rule.metric))
        return [replace(_on_estimate(rule, model, estimate), group=name) for name, estimate in estimates.items()]

    def _estimate_before(self, rule: Rule, model: str, baseline: Results) -> Estimate:
        """Find the baseline's value of the rule's metric, and refuse one that means something else."""
        results = self._results
        now = meaning_of(results, rule.metric, rule.label)
        before = meaning_of(baseline, rule.metric, rule.label)
        if now.positive != before.positive:
            positives = {"before": quoted(baseline.positive), "now": quoted(results.positive)}
            raise InputError(message("gates.other_positive", **positives))
        if now.costs != before.costs:
            raise InputError(message("gates.other_costs"))
        if now.matching != before.matching:
            raise InputError(message("gates.other_matching"))
        earlier_model = _model_in_baseline(baseline, model)
        try:
            _refuse_guessed_axes(baseline, rule)
            return self._earlier.require(earlier_model, rule.metric, rule.label)
        except InputError as error:
            raise InputError(message("gates.in_baseline", error=error)) from None

    def _on_change(self, rule: Rule, estimate: Estimate) -> Gate:
        """Check a rule on the change since the baseline. On a first run it is skipped."""
        model = estimate.model
        if self._baseline is NoBaseline.NOT_GIVEN:
            raise InputError(message("gates.no_baseline"))
        if self._baseline is NoBaseline.FIRST_RUN:
            is_defined = estimate.value is not None
            return Gate(rule=rule.text, model=model, value=None, passed=is_defined, skipped=is_defined)

        assert self._results.since is not None
        before = self._estimate_before(rule, model, self._baseline)
        now, before = like_estimates(estimate, before, self._estimates, self._earlier)
        value = None
        if rule.needs_interval:
            change = self._comparer.change(model, rule.metric, rule.label)
            if change is not None:
                value = change.low if rule.end == "low" else change.high
        elif now.value is not None and before.value is not None:
            value = difference_of(now.value, before.value)
        return Gate(
            rule=rule.text,
            model=model,
            value=value,
            passed=rule.is_met_by(value),
            before=before.value,
            after=now.value,
            baseline=self._results.since.name,
            basis=self._estimates.basis(now),
        )


def _on_estimate(rule: Rule, model: str, estimate: Estimate | None) -> Gate:
    """Check a rule on a value, or on an end of its interval."""
    value = None
    if estimate is not None:
        value = {None: estimate.value, "low": estimate.low, "high": estimate.high}[rule.end]
    return Gate(rule=rule.text, model=model, value=value, passed=rule.is_met_by(value))


def _true_classes(results: Results, estimates: Estimates, model: str) -> list[str]:
    return [label for label in results.classes if estimates.pooled_value(model, "support", label)]


def _model_in_baseline(baseline: Results, model: str) -> str:
    earlier_model = counterpart(baseline, model)
    if earlier_model is None:
        raise InputError(message("gates.not_in_baseline", models=listed(baseline.models), model=quoted(model)))
    return earlier_model


def _refuse_guesses(results: Results, rule: Rule) -> None:
    """Refuse a rule whose outcome would rest on a guess: of the positive class, or of a matrix's axes."""
    if results.settings.positive_guessed and depends_on_positive(results, rule.metric, rule.label):
        raise InputError(message("gates.positive_guessed", positive=quoted(results.positive)))
    _refuse_guessed_axes(results, rule)


def _refuse_guessed_axes(results: Results, rule: Rule) -> None:
    """Refuse a rule on a number that would be another if the truth and the predictions were swapped."""
    name = parse_name(rule.metric)
    is_f1 = name.base == "f" and name.parameter == 1 and name.average != "weighted"
    is_accuracy = name.base in ("precision", "recall", "f") and name.average == "micro"
    is_symmetric = is_f1 or is_accuracy or name.base in _SAME_WITH_AXES_SWAPPED
    if has_guessed_axes(results) and not is_symmetric:
        raise InputError(message("gates.axes_guessed"))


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


def with_gates(results: Results, gates: list[Gate]) -> Results:
    """Return the results with these gates in place of their own. A challenger that fails one is not promoted."""
    failing = {gate.model for gate in gates if not gate.passed}
    challenges = []
    for challenge in results.challenges:
        on_its_merits = challenge.but_for_gates or challenge.decision
        if challenge.model in failing and on_its_merits != "keep":
            challenges.append(replace(challenge, decision="keep", but_for_gates=on_its_merits))
        else:
            challenges.append(replace(challenge, decision=on_its_merits, but_for_gates=None))
    challenges = deciding_first(challenges)
    verdict = replace(results.verdict, decision=challenges[0].decision if challenges else None)
    return replace(results, gates=gates, challenges=challenges, verdict=verdict)
