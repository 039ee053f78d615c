"""The table of gates."""

from reportgen.render import numbers
from reportgen.render.tables import Cell, Grid
from reportgen.render.view import View
from reportgen.results.records import Gate
from reportgen.rules import parse_rule


def _value(view: View, gate: Gate) -> Cell:
    """With enough digits to stay on its side of the bound. A change shows what it is between."""
    value, rule = gate.value, parse_rule(gate.rule)
    if value is None:
        return Cell(view.say("gates.undefined"))
    digits = next((n for n in range(4, 17) if rule.holds(round(value, n)) == rule.holds(value)), 17)
    if gate.before is None:
        return Cell(numbers.decimal(value, digits))
    before, after = (numbers.decimal(own, 4) for own in (gate.before, round(gate.before + value, 12)))
    return Cell(numbers.difference(value, digits), f"({before} → {after})")


def gate_grid(view: View) -> Grid | None:
    say, gates = view.say, view.results.gates
    rows = [
        [
            Cell(gate.rule),
            view.model_cell(gate.model),
            _value(view, gate),
            Cell(say("gates.pass" if gate.passed else "gates.fail"), strong=not gate.passed),
        ]
        for gate in gates
    ]
    failed = sum(not gate.passed for gate in gates)
    caption = say("gates.failed", failed=failed, count=len(gates)) if failed else say("gates.passed", count=len(gates))
    head = [say(key) for key in ("gates.rule", "table.model", "table.value", "gates.outcome")]
    return Grid(head, rows, caption, labels=2) if gates else None
