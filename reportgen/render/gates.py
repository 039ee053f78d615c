"""The table of gates."""

from reportgen.render.tables import Cell, Table
from reportgen.render.view import View
from reportgen.results.records import Gate
from reportgen.rules import parse_rule
from reportgen.words import numbers


def _value(view: View, gate: Gate) -> Cell:
    """Show a value with enough digits to stay on its side of the bound, and a change with its two ends."""
    value = gate.value
    rule = parse_rule(gate.rule)
    if value is None:
        return Cell(view.say("gates.no_run" if gate.skipped else "gates.undefined"))
    digits = next((n for n in range(4, 17) if rule.holds(numbers.rounded(value, n)) == rule.holds(value)), 17)
    if gate.before is None:
        return Cell(numbers.decimal(value, digits))
    now = view.estimates.pooled_value(gate.model, rule.metric, rule.label)
    before, after = (numbers.decimal(end, 4) for end in (gate.before, now))
    return Cell(numbers.difference(value, digits), f"({before} → {after})")


def gate_table(view: View) -> Table:
    """Build a table with a row for each gate."""
    say = view.say
    gates = view.results.gates
    rows = []
    for gate in gates:
        outcome = Cell(say("gates.pass" if gate.passed else "gates.fail"), strong=not gate.passed)
        outcome = Cell(say("gates.skipped")) if gate.skipped else outcome
        rule = Cell(gate.rule, say("gates.against", name=view.quote(gate.baseline)) if gate.baseline else "")
        rule = rule._replace(note=view.short(gate.group)) if gate.group and "=*}" in gate.rule else rule
        rows.append([rule, view.model_cell(gate.model), _value(view, gate), outcome])
    failed, skipped = sum(not gate.passed for gate in gates), sum(gate.skipped for gate in gates)
    checked = len(gates) - skipped
    caption = say.join(
        say("gates.failed" if failed else "gates.passed", failed=failed, count=checked) if checked else "",
        say("gates.first", count=skipped) if skipped else "",
    )
    return Table(
        say.each("gates.rule", "table.model", "table.value", "gates.outcome"),
        rows,
        caption,
        labels=2,
        records=gates,
    )
