"""Every form of every metric in the catalogue, in every task: its value, error, interval, names and place on the page.

A new metric or average fails here until `oracles.py` has an oracle for it.
"""

import re
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from html import unescape

import numpy as np
import pytest
from helpers import binary, estimate, multiclass, multilabel
from oracles import BETAS, ORACLES, TASKS, flags

from reportgen import evaluate
from reportgen.catalogue import METRICS, parse_name
from reportgen.render.wording.language import language

ROWS, CLUSTERS = 60, 20
WEIGHT, CLUSTER = np.random.default_rng(0).uniform(0.3, 3, ROWS), np.arange(ROWS) % CLUSTERS
DESIGNS = {"plain": {}, "weighted": {"weight": WEIGHT}, "clustered": {"weight": WEIGHT, "cluster": CLUSTER}}
DATA = {
    "binary": binary(1, ROWS, ties=True),
    "multiclass": multiclass(1, ROWS, classes=6, skill=1.0),
    "multilabel": multilabel(1, ROWS),
}


def forms(key):
    metric = METRICS[key]
    suffixes = ["", *(f"_{average}" for average in metric.averages)]
    if metric.per_class:
        suffixes.append("[]")
    return [stem + suffix for stem in (BETAS if key == "f" else [key]) for suffix in suffixes]


def cases():
    """A form with no oracle, or with no task, still gets a case in which to fail."""
    for key in METRICS:
        # Those are in `test_answers.py`, `test_raters.py` and `test_on_request.py`.
        for form in () if METRICS[key].need in ("answers", "raters") or METRICS[key].on_request else forms(key):
            tasks = ORACLES[form].tasks if form in ORACLES else ()
            for task in tasks or [None]:
                yield pytest.param(form, task, id=f"{form}-{task}")


@cache
def report(task, design):
    truth, scores = DATA[task]
    return evaluate(truth, y_score=scores, beta=list(BETAS.values()), **DESIGNS[design])


@cache
def content(task, design):
    return report(task, design).to_dict()


def is_reported(form, task):
    names = {each["metric"] + ("[]" if "class" in each else "") for each in content(task, "plain")["estimates"]}
    return form in names


def estimates(form, task, design):
    """One for each class, or just one."""
    labels = [None]
    if form.endswith("[]"):  # Where the oracle has only one value, it is of the positive class, which is the last.
        labels = content(task, design)["classes"][-len(expected(form, task, WEIGHT)) :]
    return [estimate(content(task, design), form.removesuffix("[]"), label=label) for label in labels]


def expected(form, task, weight):
    truth, scores = DATA[task]
    pred = scores.argmax(axis=1) if task == "multiclass" else (scores >= 0.5).astype(int)
    return np.atleast_1d(ORACLES[form].function(truth, pred, scores, weight))


def weights(is_weighted):
    return WEIGHT if is_weighted else np.ones(ROWS)


@cache
def influences(form, task, is_weighted):
    """Each row's weight times the oracle's slope in it, by finite differences."""
    weight = weights(is_weighted)
    moved = np.array([expected(form, task, weight + step) for step in 1e-6 * np.diag(weight)])
    return (moved - expected(form, task, weight)) / 1e-6


def text_of(markup):
    return unescape(re.sub(r"<[^>]+>", "", markup)).strip()


def cells_by_heading(page):
    """The text of every table cell, under the heading of its row and under that of its column."""
    found = defaultdict(list)
    for table in re.findall(r"<table.*?</table>", page, re.DOTALL):
        rows = re.findall(r"<tr.*?</tr>", table, re.DOTALL)
        head, *body = ([text_of(cell) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.DOTALL)] for row in rows)
        for row in body:
            for heading, cell in zip(head[1:], row[1:], strict=False):
                found[heading.casefold()].append(cell)
                found[row[0].casefold()].append(cell)
    return found


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    paths = {task: report(task, "plain").save(tmp_path_factory.mktemp(task)) for task in TASKS}
    return {task: cells_by_heading(path.read_text(encoding="utf-8")) for task, path in paths.items()}


def check_value(form, task, design):
    values = [each["value"] for each in estimates(form, task, design)]
    assert values == pytest.approx(expected(form, task, weights(design != "plain")), abs=1e-9), design


def check_error(form, task, design):
    if form.startswith("average_precision_") and design == "plain":
        return  # Sparse classes get the jackknife's, which `test_interval_ends.py` pins.
    by_row, tolerance = influences(form, task, design != "plain"), 1e-4
    if design == "clustered":
        by_cluster = np.eye(CLUSTERS)[CLUSTER].T @ by_row
        variances = (by_cluster**2).sum(axis=0) * CLUSTERS / (CLUSTERS - 1)
    else:
        variances = (by_row**2).sum(axis=0)
        if form.startswith("roc_auc"):  # Without clusters, DeLong adds n/(n-1) for each class.
            tolerance = 1 / (flags(*DATA[task]).sum(axis=0).min() - 1)
    reported = [each["se"] ** 2 for each in estimates(form, task, design)]
    assert reported == pytest.approx(variances, rel=tolerance), design


def check_range(form, task, design):
    metric = METRICS[parse_name(form.removesuffix("[]")).base]
    for each in estimates(form, task, design):
        if ORACLES[form].has_interval:
            assert metric.low <= each["low"] <= each["value"] <= each["high"] <= metric.high, design
            assert each["high"] - each["low"] > 1e-3, design
        else:
            assert metric.low <= each["value"] <= metric.high, design
            assert not each.keys() & {"se", "low", "high"}, design


def check_names(name):
    """In each language it has a name, which no other metric has."""
    others = {form.removesuffix("[]") for key in METRICS for form in forms(key)} & ORACLES.keys() - {name}
    for code in ("en", "zh"):
        say = language(code).metric
        assert re.fullmatch(r"[^_{}]+", say(name)), code
        assert say(name) not in map(say, others), code


def rounded(number):
    return str(Decimal(repr(number)).quantize(Decimal("0.001"), ROUND_HALF_UP))


def check_page(form, task, pages):
    """Its numbers stand in a row or a column that is headed by its name, with or without the average."""
    name = form.removesuffix("[]")
    stem = name.removesuffix(f"_{parse_name(name).average}")
    headings = {language("en").metric(each).casefold() for each in (name, stem)}
    if (name, task) == ("accuracy", "multilabel"):
        headings = {"exact match"}
    if name == "support":
        headings = {"examples"}
    cells = [cell.replace("−", "-") for heading in headings for cell in pages[task][heading]]
    assert cells, f"no row or column is headed {headings}"
    for each in estimates(form, task, "plain"):
        if "low" in each:
            shown = f"{rounded(each['value'])} [{rounded(each['low'])}, {rounded(each['high'])}]"
        else:
            shown = rounded(each["value"]) if isinstance(each["value"], float) else str(each["value"])
        assert f" {shown} " in f" {' '.join(cells)} "


@pytest.mark.parametrize(("form", "task"), list(cases()))
def test_metric(form, task, pages):
    assert form in ORACLES, f"{form} is in the catalogue, and needs an oracle in oracles.py"
    reported_in = {each for each in TASKS if is_reported(form, each)}
    assert reported_in, f"{form} is in the catalogue, but no task reports it"
    assert reported_in == set(ORACLES[form].tasks)

    for design in DESIGNS:
        check_value(form, task, design)
        check_range(form, task, design)
        if ORACLES[form].has_interval:
            check_error(form, task, design)
    check_names(form.removesuffix("[]"))
    check_page(form, task, pages)
