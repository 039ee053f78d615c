"""Pass or fail: rules on a report's unrounded numbers."""

from collections.abc import Sequence

from reportgen.catalogue import parse_name
from reportgen.errors import InputError, listed, option, quoted
from reportgen.results.lookup import Estimates, require
from reportgen.results.records import Gate, Results
from reportgen.rules import Rule, parse_rule

_SAME_FOR_EITHER_CLASS = ("roc_auc", "ks")


def _depends_on_positive(results: Results, rule: Rule) -> bool:
    name = parse_name(rule.metric)
    is_of_positive = results.task == "binary" and name.metric.per_class and not name.average and rule.label is None
    return is_of_positive and name.base not in _SAME_FOR_EITHER_CLASS


def _before(results: Results, baseline: Results | None, rule: Rule, model: str) -> float | None:
    """Return the baseline's value of the rule's metric."""
    if baseline is None:
        raise InputError(f"A change needs an earlier report. Give {option('baseline')}.")
    if not set(baseline.classes) & set(results.classes):
        problem = f"The baseline is of another task: its classes are {listed(baseline.classes)}."
        raise InputError(f"{problem} Check {option('baseline')}.")
    if _depends_on_positive(results, rule) and baseline.positive != results.positive:
        problem = f"The baseline's positive class is {quoted(baseline.positive)}, not {quoted(results.positive)}."
        raise InputError(f"{problem} Give {option('positive')}.")
    # A lone model is named after its file, which often changes between runs.
    earlier = model if model in baseline.models or len(baseline.models) > 1 else baseline.models[0]
    if earlier not in baseline.models:
        problem = f"The baseline has the models {listed(baseline.models)}, and no {quoted(model)}."
        raise InputError(f"{problem} Start the gate with 'MODEL:'.")
    try:
        return require(baseline, Estimates(baseline.estimates), earlier, rule.metric, rule.label).value
    except InputError as error:
        raise InputError(f"In the baseline: {error}") from None


def _gate(results: Results, estimates: Estimates, baseline: Results | None, rule: Rule, model: str) -> Gate:
    """Check one rule on one model. A gate on an undefined value fails."""
    if results.settings.positive_guessed and _depends_on_positive(results, rule):
        raise InputError(
            f"It depends on the positive class, and {quoted(results.positive)} was only guessed as the rarer one. "
            f"Give {option('positive')}."
        )
    estimate = require(results, estimates, model, rule.metric, rule.label)
    if rule.part in ("low", "high") and estimate.value is not None and estimate.low is None:
        raise InputError(f"{rule.metric} has no interval. Leave out .{rule.part}.")
    before = _before(results, baseline, rule, model) if rule.part == "change" else None
    change = None if estimate.value is None or before is None else estimate.value - before
    value = {None: estimate.value, "low": estimate.low, "high": estimate.high, "change": change}[rule.part]
    return Gate(rule.text, model, value, value is not None and bool(rule.holds(value)), before)


def judge(results: Results, rules: Sequence[str], baseline: Results | None) -> list[Gate]:
    """Check each rule on the model that it names, or else on every model."""
    estimates, gates = Estimates(results.estimates), []
    for rule in map(parse_rule, dict.fromkeys(rules)):
        for model in results.models if rule.model is None else [rule.model]:
            try:
                gates.append(_gate(results, estimates, baseline, rule, model))
            except InputError as error:
                raise InputError(f"{option('gate')} {quoted(rule.text)}: {error}") from None
    return gates
