"""CSV and JUnit XML."""

import csv
import io
from functools import cache, lru_cache
from xml.etree import ElementTree

from reportgen.ownership.marks import CSV_HEADER
from reportgen.results.records import Gate, Results
from reportgen.words.messages import message
from reportgen.words.text import clean, for_spreadsheet


def csv_text(results: Results) -> str:
    """Return every estimate as a row of CSV."""
    # The same few names come again and again, and so do the numbers of small groups.
    cell = cache(_csv_cell)
    digits = lru_cache(maxsize=None, typed=True)(str)

    def number(value: float | None) -> str:
        if value is None:
            return ""
        return digits(value) if value else str(value)  # A cache would take -0.0 for 0.0.

    lines = [CSV_HEADER]
    for estimate in results.estimates:
        row = (
            cell(estimate.model),
            cell(estimate.metric),
            cell(estimate.label),
            cell(estimate.by),
            cell(estimate.group),
            cell(estimate.across),
            number(estimate.value),
            number(estimate.se),
            number(estimate.low),
            number(estimate.high),
            cell(estimate.method),
            cell(estimate.reason),
        )
        lines.append(",".join(row))
    return "\n".join(lines) + "\n"


def _csv_cell(text: str | None) -> str:
    """Write text so that a spreadsheet takes it for text, in quotes if it needs them."""
    if not text:
        return ""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerow([for_spreadsheet(text)])
    return stream.getvalue().removesuffix("\n")


def _failure_message(gate: Gate) -> str:
    """Say that a gate does not hold, with its value in full and its baseline."""
    if gate.value is None:
        key = "render.gate_undefined_against" if gate.baseline else "render.gate_undefined"
    else:
        key = "render.gate_failed_against" if gate.baseline else "render.gate_failed"
    value = message(f"render.gate_{gate.basis}", value=repr(gate.value)) if gate.basis else repr(gate.value)
    return message(key, rule=clean(gate.rule), value=value, baseline=clean(gate.baseline or ""))


def _test_case(gate: Gate) -> ElementTree.Element:
    """Turn a gate into a test case that has passed, failed or been skipped."""
    name = " ".join(filter(None, [gate.rule, gate.of_class, gate.group]))
    case = ElementTree.Element("testcase", classname=clean(gate.model), name=clean(name))
    if not gate.passed:
        text = _failure_message(gate)
        failure = ElementTree.SubElement(case, "failure", message=text)
        failure.text = text  # GitLab shows only the text.
    elif gate.skipped:
        text = message("render.gate_skipped")
        ElementTree.SubElement(case, "skipped", message=text).text = text
    return case


def junit(results: Results) -> bytes:
    """Return the gates as JUnit test cases."""
    gates = results.gates
    failures = sum(not gate.passed for gate in gates)
    attributes = {"name": "reportgen", "tests": str(len(gates)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    suite.extend([_test_case(gate) for gate in gates])
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content + b"\n"
