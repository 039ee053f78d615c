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
    content = pairs.to_dict()
    page = visit(pairs.save(sections=["summary", "comparison"]))
    leader = content["verdict"]["leader"]
    in_dataset = estimate(content, "roc_auc", model=leader, by="dataset", group="8 or 9")
    row = page.locator("#comparison tr", has_text="8 or 9")
    assert f"{in_dataset['value']:.3f} ± {in_dataset['sd']:.3f}" in " ".join(row.text_content().split())

    diagram = page.locator(".chart.ranks")
    diagram.scroll_into_view_if_needed()
    diagram.locator("svg").wait_for()
    assert f"Critical difference, {content['critical_difference']:.2f}" in diagram.text_content()
    assert diagram.locator(".mark-symbol path").count() == 3

    mean = estimate(content, "roc_auc", model=leader, by="dataset", across="mean")["value"]
    assert f"{mean:.3f}" in page.locator(".headlines tbody tr").first.text_content()


def test_the_comparison_leads_with_the_verdicts_tests(pairs, visit):
    page = visit(pairs.save(sections="comparison"))
    rows = page.locator("#comparison table").first.locator("tbody tr").all_text_contents()
    content = pairs.to_dict()
    leader = content["verdict"]["leader"]
    used = [
        test
        for test in content["comparisons"]
        if test["metric"] == "roc_auc" and test["test"] == "wilcoxon" and test["a"] == leader
    ]
    assert [row.strip()[-5:] for row in rows] == [f"{test['p']:.3f}" for test in used]


@pytest.mark.usefixtures("pango")
def test_the_design_in_print(pairs):
    pairs.save(pdf=True)
    first_pages = PdfReader("report/report.pdf").pages[:3]
    text = " ".join(word for page in first_pages for word in page.extract_text().split())
    for words in ("8 data sets · 3 seeds", "Mean rank", "Friedman", "Pooled (micro)"):
        assert words in text


def odd_examples(random, rows, classes):
    """Draw the truth, and by chance some columns of groups, weights and splits."""
    columns = {"y_true": random.integers(0, classes, rows)}
    for name, group_counts in {"fold": [2, 5], "dataset": [2, 3, 7], "slice": [3], "cluster": [6]}.items():
        if random.random() < 0.4:
            columns[name] = random.integers(0, random.choice(group_counts), rows)
    if random.random() < 0.3:
        columns["weight"] = random.lognormal(0, 2, rows)
    if random.random() < 0.2:
        columns["split"] = random.choice(["train", "test"], rows)
    return columns


def odd_probabilities(random, truth, classes):
    """Draw probabilities with many ties, of no, some or perfect skill."""
    skill = random.choice([0, 1, 9])
    noise = random.integers(1, 4, (len(truth), classes))
    scores = skill * np.eye(classes)[truth] + noise
    return scores / scores.sum(axis=1, keepdims=True)


def odd_rows_to_keep(random, columns):
    """By chance, drop a fifth of the rows; and a data set or a seed from all models but the first."""
    kept = random.random(len(columns["model"])) < random.choice([1, 1, 0.8])
    if random.random() < 0.3:
        groups = columns.get("dataset", columns["seed"])
        kept &= (columns["model"] == 0) | (groups != 1)
    return kept


def odd_options(random, models):
    """Draw a primary metric, and by chance a champion."""
    options = {}
    if models > 1 and random.random() < 0.4:
        options = {"champion": "0", "margin": random.choice([0, 0.05])}
    options["primary"] = random.choice([None, "accuracy", "log_loss", "precision[1]", "roc_auc[1]"])
    return options


def odd_study(random):
    """Few rows, with groups that are uneven, lack a class, or are missing for a model."""
    rows = random.choice([8, 30, 120])
    classes = random.choice([2, 2, 3, 6])
    seeds = random.choice([1, 2, 3])
    examples = odd_examples(random, rows, classes)
    models = random.choice([1, 2, 4])

    columns = {name: np.tile(values, seeds * models) for name, values in examples.items()}
    columns["seed"] = np.tile(np.repeat(range(seeds), rows), models)
    columns["model"] = np.repeat(range(models), seeds * rows)
    columns["y_score"] = odd_probabilities(random, columns["y_true"], classes)
    kept = odd_rows_to_keep(random, columns)
    return {name: values[kept] for name, values in columns.items()} | odd_options(random, models)


@pytest.mark.parametrize("seed", range(15))
def test_odd_studies_give_a_report_that_opens_again(seed):
    study = odd_study(np.random.default_rng(seed))
    try:
        report = reportgen.evaluate(**study, lang="zh" if seed % 2 else "en")
    except InputError:
        return  # A clear refusal, as of one split without test rows.
    page = report.save()
    assert reportgen.load(page.parent).to_dict() == report.to_dict()
    assert "nan" not in repr(report).split()
