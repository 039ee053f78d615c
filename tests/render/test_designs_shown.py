"""Every design on the page and in print, and odd studies that must still give a whole report."""

import numpy as np
import pytest
from helpers import EXAMPLES, estimate
from pypdf import PdfReader

import reportgen
from reportgen import InputError


@pytest.fixture(scope="module")
def pairs():
    return reportgen.evaluate_files(EXAMPLES / "digit_pairs.csv")


def test_data_sets_get_a_table_and_a_critical_difference_diagram(pairs, visit):
    content, page = pairs.to_dict(), visit(pairs.save())
    leader = content["verdict"]["leader"]
    found = estimate(content, "roc_auc", model=leader, by="dataset", group="8 or 9")
    row = page.locator("#comparison tr", has_text="8 or 9")
    assert f"{found['value']:.3f} ± {found['sd']:.3f}" in " ".join(row.text_content().split())
    diagram = page.locator(".chart.ranks")
    diagram.scroll_into_view_if_needed()
    diagram.locator("svg").wait_for()
    assert f"Critical difference, {content['critical_difference']:.2f}" in diagram.text_content()
    assert diagram.locator(".mark-symbol path").count() == 3
    mean = estimate(content, "roc_auc", model=leader, by="dataset", across="mean")["value"]
    assert f"{mean:.3f}" in page.locator(".headlines tbody tr").first.text_content()


def test_the_comparison_leads_with_the_verdicts_tests(pairs, visit):
    rows = visit(pairs.save()).locator("#comparison table").first.locator("tbody tr").all_text_contents()
    content = pairs.to_dict()
    used = [
        c
        for c in content["comparisons"]
        if (c["metric"], c["test"], c["a"]) == ("roc_auc", "wilcoxon", content["verdict"]["leader"])
    ]
    assert [row.strip()[-5:] for row in rows] == [f"{test['p']:.3f}" for test in used]


@pytest.mark.usefixtures("pango")
def test_the_design_in_print(pairs):
    pairs.save(pdf=True)
    text = " ".join(" ".join(page.extract_text() for page in PdfReader("report/report.pdf").pages[:3]).split())
    assert all(words in text for words in ("8 data sets · 3 seeds", "Mean rank", "Friedman", "Pooled (micro)"))


def odd_study(random):
    """Few rows, with groups that are uneven, lack a class, or are missing for a model."""
    rows, classes = random.choice([8, 30, 120]), random.choice([2, 2, 3, 6])
    copies = random.choice([1, 2, 3])
    columns = {"y_true": random.integers(0, classes, rows)}
    for name, sizes in {"fold": [2, 5], "dataset": [2, 3, 7], "slice": [3], "cluster": [6]}.items():
        if random.random() < 0.4:
            columns[name] = random.integers(0, random.choice(sizes), rows)
    if random.random() < 0.3:
        columns["weight"] = random.lognormal(0, 2, rows)
    if random.random() < 0.2:
        columns["split"] = random.choice(["train", "test"], rows)
    models = random.choice([1, 2, 4])
    columns = {name: np.tile(each, copies * models) for name, each in columns.items()}
    columns |= {
        "seed": np.tile(np.repeat(range(copies), rows), models),
        "model": np.repeat(range(models), copies * rows),
    }
    scores = np.eye(classes)[columns["y_true"]] * random.choice([0, 1, 9]) + random.integers(
        1, 4, (len(columns["seed"]), classes)
    )
    columns["y_score"] = scores / scores.sum(axis=1, keepdims=True)
    kept = random.random(len(scores)) < random.choice([1, 1, 0.8])
    if random.random() < 0.3:
        kept &= (columns["model"] == 0) | (columns.get("dataset", columns["seed"]) != 1)
    options = {"champion": "0", "margin": random.choice([0, 0.05])} if models > 1 and random.random() < 0.4 else {}
    options["primary"] = random.choice([None, "accuracy", "log_loss", "precision[1]", "roc_auc[1]"])
    return {name: each[kept] for name, each in columns.items()} | options


@pytest.mark.parametrize("seed", range(25))
def test_odd_studies_give_a_report_that_opens_again(seed):
    try:
        report = reportgen.evaluate(**odd_study(np.random.default_rng(seed)), lang=["en", "zh"][seed % 2])
    except InputError:
        return  # A clear refusal, as of one split without test rows.
    page = report.save()
    assert reportgen.load(page.parent).to_dict() == report.to_dict()
    assert "nan" not in repr(report).split()
