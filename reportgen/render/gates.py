"""The table of gates."""

from reportgen.catalogue import parse_name
from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Gate
from reportgen.rules import Rule, parse_rule
from reportgen.words import numbers

_LEAST_DIGITS = 4
_MOST_DIGITS = 17  # enough for any float


def _least_digits(rule: Rule, *values: float | None) -> int:
    """Return how many decimals some values are shown with. Counts have none, unless weights or seeds give them some."""
    are_whole = all(value is None or value == round(value) for value in values)
    return 0 if parse_name(rule.metric).metric.is_count and are_whole else _LEAST_DIGITS


def _digits_for(rule: Rule, value: float, least: int) -> int:
    """Find how many decimals a value needs to stay on its side of the rule's bound."""
    for digits in range(least, _MOST_DIGITS):
        if rule.holds(numbers.rounded(value, digits)) == rule.holds(value):
            return digits
    return _MOST_DIGITS


def _rule_cell(view: View, gate: Gate) -> Cell:
    """Show a rule, with the class and the group that its wildcards stand for, and with its baseline."""
    notes = []
    if gate.of_class is not None:
        notes.append(view.say("gates.for_class", name=view.quote(gate.of_class)))
    if gate.group and "=*}" in gate.rule:
        notes.append(view.say("gates.in_group", name=view.quote(gate.group)))
    if gate.baseline:
        notes.append(view.say("gates.against", name=view.quote(gate.baseline)))
    if gate.baseline_gone:
        notes.append(view.say("gates.against_gone"))
    return Cell(gate.rule, note=" · ".join(notes))


def _value_cell(view: View, gate: Gate) -> Cell:
    """Show the value that was checked, and whether it is a mean or pooled. A change is shown with its two ends."""
    if gate.value is None:
        return Cell(view.say("gates.no_run" if gate.skipped else "gates.undefined"))
    rule = parse_rule(gate.rule)
    least_digits = _least_digits(rule, gate.value, gate.before)
    digits = _digits_for(rule, gate.value, least_digits)
    basis = view.say(f"gates.{gate.basis}") if gate.basis else ""
    if gate.before is None:
        return Cell(numbers.decimal(gate.value, digits), note=basis and f"({basis})")
    current_value = gate.after
    if current_value is None:  # Release 1.1 did not save it, and checked the pooled rows.
        current_value = view.estimates.pooled_value(gate.model, rule.metric, rule.label)
    before = numbers.decimal(gate.before, least_digits)
    after = numbers.decimal(current_value, least_digits)
    ends = f"{basis} {before} → {after}".lstrip()
    return Cell(numbers.difference(gate.value, digits), note=f"({ends})")


def _outcome_cell(view: View, gate: Gate) -> Cell:
    """Show whether a gate passed. A failure is bold."""
    if gate.skipped:
        return Cell(view.say("gates.skipped"))
    if gate.passed:
        return Cell(view.say("gates.pass"))
    return Cell(view.say("gates.fail"), strong=True)


def _caption(view: View) -> str:
    """Count the gates that failed or passed, and those that were skipped."""
    gates = view.results.gates
    failed = sum(not gate.passed for gate in gates)
    skipped = sum(gate.skipped for gate in gates)
    checked = len(gates) - skipped
    sentences = []
    if checked:
        sentences.append(view.say("gates.failed" if failed else "gates.passed", failed=failed, count=checked))
    if skipped:
        sentences.append(view.say("gates.first", count=skipped))
    return view.say.join(*sentences)


def gate_table(view: View, *, gravest_first: bool = False) -> Table:
    """Build a table with a row for each gate: in the order given, or the failed ones first and then the skipped."""
    gates = view.results.gates
    if gravest_first:
        gates = sorted(gates, key=lambda gate: (gate.passed, not gate.skipped))
    head = view.say.each("gates.rule", "table.model", "table.value", "gates.outcome")
    rows = [
        [_rule_cell(view, gate), view.model_cell(gate.model), _value_cell(view, gate), _outcome_cell(view, gate)]
        for gate in gates
    ]
    return Table(head, rows, caption=_caption(view), labels=2, records=gates)
