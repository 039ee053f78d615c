"""CSV and JUnit XML."""

import csv
import io
from functools import cache, lru_cache
from xml.etree import ElementTree

from reportgen.files import CSV_HEADER
from reportgen.results.records import Gate, Results
from reportgen.words.messages import message
from reportgen.words.text import clean, for_spreadsheet


def csv_text(results: Results) -> str:
    """Return every estimate as a row of CSV."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    escaped = cache(for_spreadsheet)  # The same few names come again and again.
    written = lru_cache(maxsize=None, typed=True)(str)  # So do the numbers of small groups.
    writer.writerow(CSV_HEADER.split(","))
    for estimate in results.estimates:
        row = (
            escaped(estimate.model),
            estimate.metric,
            escaped(estimate.label or ""),
            escaped(estimate.by or ""),
            escaped(estimate.group or ""),
            estimate.across,
            estimate.value and written(estimate.value),
            estimate.se and written(estimate.se),
            estimate.low and written(estimate.low),
            estimate.high and written(estimate.high),
            escaped(estimate.method or ""),
            estimate.reason,
        )
        writer.writerow(row)
    return stream.getvalue()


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
