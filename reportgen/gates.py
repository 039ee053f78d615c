"""Pass or fail: rules on a report's unrounded numbers."""

from collections.abc import Sequence

from reportgen.changes import Comparer, counterpart, depends_on_positive
from reportgen.errors import InputError, listed, option, quoted, suggestion
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate, Gate, Results
from reportgen.rules import Rule, parse_rule


def check_same_task(results: Results, baseline: Results) -> None:
    """Refuse a baseline that shares no class with the report."""
    if not set(baseline.classes) & set(results.classes):
        problem = f"The baseline is of another task: its classes are {listed(baseline.classes)}."
        raise InputError(f"{problem} Check {option('baseline')}.")


def _before(results: Results, baseline: Results, rule: Rule, model: str) -> float | None:
    """Return the baseline's value of the rule's metric."""
    if depends_on_positive(results, rule.metric, rule.label) and baseline.positive != results.positive:
        problem = f"The baseline's positive class is {quoted(baseline.positive)}, not {quoted(results.positive)}."
        raise InputError(f"{problem} Give {option('positive')}.")
    if (earlier := counterpart(baseline, model)) is None:
        problem = f"The baseline has the models {listed(baseline.models)}, and no {quoted(model)}."
        raise InputError(f"{problem} Start the gate with 'MODEL:'.")
    try:
        return Estimates(baseline).require_pooled(earlier, rule.metric, rule.label).value
    except InputError as error:
        raise InputError(f"In the baseline: {error}") from None


def _change_gate(results: Results, baseline: Results | None, rule: Rule, estimate: Estimate) -> Gate:
    model, value = estimate.model, None
    if baseline is None or results.since is None:
        if not any(
            finding.args.get("kind") == "first" for finding in results.findings if finding.code == "no_baseline"
        ):
            raise InputError(f"A change needs an earlier report. Give {option('baseline')}.")
        return Gate(rule.text, model, None, estimate.value is not None, skipped=estimate.value is not None)
    before = _before(results, baseline, rule, model)
    if rule.part == "change" and estimate.value is not None and before is not None:
        value = round(estimate.value - before, 12)  # 0.89 - 0.9 is then -0.01, and not just under it.
    elif change := Comparer(results, baseline).change(model, rule.metric, rule.label):
        value = change.low if rule.part == "change.low" else change.high
    return Gate(rule.text, model, value, value is not None and bool(rule.holds(value)), before, results.since.name)


def _in_groups(results: Results, estimates: Estimates, rule: Rule, model: str) -> list[Estimate]:
    """Find the estimates of the group that a rule names, or of each."""
    columns = {groups.by: groups.names for groups in results.groups}
    if rule.is_on_change:
        raise InputError("A change is of all rows. Leave out the group.")
    if rule.by not in columns:
        known = f"It has {listed(list(columns))}. " if columns else ""
        raise InputError(f"The report has no groups by {quoted(rule.by)}. {known}Evaluate with {option('slice')}.")
    if rule.group != "*" and rule.group not in columns[rule.by]:
        raise InputError(f"There is no group {quoted(rule.group)}. {suggestion(rule.group or '', columns[rule.by])}")
    names = columns[rule.by] if rule.group == "*" else [rule.group]
    found = [each for name in names if (each := estimates.in_group(model, rule.metric, rule.label, rule.by, name))]
    if not found:
        raise InputError(f"These groups of {quoted(model)} have no {rule.metric}. Evaluate the data with this gate.")
    return found


def _on_value(rule: Rule, estimate: Estimate) -> Gate:
    value = {None: estimate.value, "low": estimate.low, "high": estimate.high}[rule.part]
    return Gate(rule.text, estimate.model, value, value is not None and bool(rule.holds(value)), group=estimate.group)


def _gates(results: Results, estimates: Estimates, baseline: Results | None, rule: Rule, model: str) -> list[Gate]:
    """Check one rule on one model. A gate on an undefined value fails."""
    if results.settings.positive_guessed and depends_on_positive(results, rule.metric, rule.label):
        raise InputError(
            f"It depends on the positive class, and {quoted(results.positive)} was only guessed as the rarer one. "
            f"Give {option('positive')}.",
        )
    estimate, end = estimates.require_pooled(model, rule.metric, rule.label), (rule.part or "").rpartition(".")[2]
    if end in ("low", "high") and estimate.value is not None and estimate.low is None:
        raise InputError(f"{rule.metric} has no interval. Leave out .{end}.")
    if rule.by is not None:
        return [_on_value(rule, each) for each in _in_groups(results, estimates, rule, model)]
    return [_change_gate(results, baseline, rule, estimate) if rule.is_on_change else _on_value(rule, estimate)]


def judge(results: Results, rules: Sequence[str], baseline: Results | None) -> list[Gate]:
    """Check each rule on the model that it names, or else on every model."""
    estimates, gates = Estimates(results), []
    for rule in map(parse_rule, dict.fromkeys(rules)):
        for model in results.models if rule.model is None else [rule.model]:
            try:
                gates += _gates(results, estimates, baseline, rule, model)
            except InputError as error:
                raise InputError(f"{option('gate')} {quoted(rule.text)}: {error}") from None
    return gates
