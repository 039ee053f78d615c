"""Where lower is better, the lowest value leads, ranks first and is in bold."""

import re

import numpy as np
import pytest
from helpers import binary, scores_for
from scipy import stats
from sklearn import metrics as sk

import reportgen

TRUTH, _ = binary(0, rows=900)
SCORES = {"fair": scores_for(TRUTH, 1, 1.5), "poor": scores_for(TRUTH, 2, 0.5), "good": scores_for(TRUTH, 3, 3)}
LOSS = {model: sk.log_loss(TRUTH, scores) for model, scores in SCORES.items()}
LOWEST_FIRST = sorted(LOSS, key=LOSS.get)


@pytest.fixture(scope="module")
def by_log_loss():
    return reportgen.evaluate(TRUTH, y_score=SCORES, primary="log_loss")


def test_the_lowest_loss_leads_and_the_next_is_its_rival(by_log_loss):
    verdict = by_log_loss.to_dict()["verdict"]
    assert [verdict["leader"], verdict["rival"]] == LOWEST_FIRST[:2]
    assert verdict["decided"]


def test_tables_list_the_lowest_loss_first(by_log_loss):
    assert by_log_loss.table("summary")["model"].to_list() == LOWEST_FIRST


def test_the_lowest_loss_and_the_highest_area_are_in_bold(run, write):
    data = write({"y_true": TRUTH} | {f"score_{model}": scores for model, scores in SCORES.items()})
    areas = [sk.roc_auc_score(TRUTH, scores) for scores in SCORES.values()]

    markdown = run("metrics", data, "--primary", "log_loss", "--format", "markdown").out

    bold = re.findall(r"\*\*(\d\.\d+)\*\*", markdown)
    assert f"{min(LOSS.values()):.3f}" in bold
    assert f"{max(LOSS.values()):.3f}" not in bold
    assert f"{max(areas):.3f}" in bold


def test_the_lowest_loss_on_a_data_set_has_rank_one():
    dataset = np.arange(900) % 6
    losses = [
        [sk.log_loss(TRUTH[dataset == at], scores[dataset == at]) for scores in SCORES.values()] for at in range(6)
    ]
    mean_ranks = stats.rankdata(losses, axis=1).mean(axis=0)

    content = reportgen.evaluate(TRUTH, y_score=SCORES, dataset=dataset, primary="log_loss").to_dict()

    ranks = {each["model"]: each["mean_rank"] for each in content["ranks"]}
    assert ranks == pytest.approx(dict(zip(SCORES, mean_ranks, strict=True)))
    assert content["verdict"]["leader"] == min(ranks, key=ranks.get)
    assert content["verdict"]["wins"] == {"fair": 0, "poor": 0, "good": 6}
