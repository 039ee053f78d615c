"""Any split into chunks merges to the whole."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import assumed, binary, codes, multiclass, multilabel, numbers, scores_for, value
from sklearn import metrics as sk

from reportgen import evaluate_files
from reportgen.dataset import memory
from reportgen.read import table


def frame_of(task, seed, rows=900):
    truth, scores = task(seed, rows=rows)
    random = np.random.default_rng(seed)
    if task is binary:
        columns = {"y_true": truth, "score_a": scores.round(2), "score_b": scores_for(truth, seed)}
    else:
        columns = {"y_true": truth} if task is multiclass else {f"true_{at}": each for at, each in enumerate(truth.T)}
        columns |= {f"prob_{at}": each for at, each in enumerate(scores.T)}
    extras = {
        "fold": np.arange(rows) // 300,
        "w": random.uniform(0.1, 2, rows),
        "site": random.choice(list("xyz"), rows),
    }
    return pl.DataFrame(columns | extras | {"patient": random.integers(0, 90, rows)})


def write_parts(frame, cuts):
    Path("parts").mkdir()
    for at, (start, stop) in enumerate(zip([0, *cuts], [*cuts, len(frame)], strict=True)):
        frame[start:stop].write_parquet(f"parts/part-{at}.parquet")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("task", [binary, multiclass, multilabel])
def test_any_split_merges_to_the_whole(task, seed):
    frame = frame_of(task, seed)
    frame.write_csv("parts.csv")
    write_parts(frame, sorted(np.random.default_rng(seed).integers(0, len(frame), 7).tolist()))
    options = {"slice": "site", "show": "patient"} | [{}, {"weight": "w"}, {"cluster": "patient"}][seed]
    whole = evaluate_files("parts.csv", **options).to_dict()
    split = evaluate_files("parts", stream=True, **options).to_dict()
    assert numbers(split) == pytest.approx(numbers(whole), abs=1e-9)
    assert [each["p"] for each in split["comparisons"]] == pytest.approx(
        [each["p"] for each in whole["comparisons"]], abs=1e-8
    )
    assert (split["verdict"], split["mistakes"]) == (whole["verdict"], whole["mistakes"])
    assert split["provenance"]["test_set"] == whole["provenance"]["test_set"]


@pytest.mark.parametrize("run", ["model", "seed"])
def test_a_stream_that_is_sorted_by_id_names_the_test_set_as_memory_does(run):
    truth, _ = binary(0, rows=900)
    runs = []
    for number in (2, 1):  # The first seed comes last, so it is the one whose rows are put in another order.
        columns = {run: f"r{number}", "id": np.arange(900), "y_true": truth, "y_score": scores_for(truth, number)}
        runs.append(pl.DataFrame(columns).sample(fraction=1, shuffle=True, seed=number))
    write_parts(pl.concat(runs), [100, 700, 1300])

    whole = evaluate_files("parts").to_dict()
    streamed = evaluate_files("parts", stream=True).to_dict()

    assert streamed["provenance"]["test_set"] == whole["provenance"]["test_set"]


def test_chunks_of_csv_keep_quoted_lines_pairs_and_line_numbers(monkeypatch, write, metrics, refusal):
    monkeypatch.setattr(table, "_CHUNK_ROWS", 256)
    truth, score = binary(0, rows=1000)
    write({"text": ['"two\nlines, ""quoted"""'] * 1000, "y_true": truth, "y_score": score}, "a.csv")
    write({"y_true": truth, "y_score": scores_for(truth, 1)}, "b.csv")
    streamed = metrics("a.csv", "b.csv", "--stream")
    assert numbers(streamed) == pytest.approx(numbers(metrics("a.csv", "b.csv")))
    assert streamed["verdict"]["test"] == "delong"
    write(Path("a.csv").read_text(encoding="utf-8") + "x,1,oops\n", "a.csv")
    assert "line 2002" in refusal("a.csv", "--stream")


@pytest.mark.parametrize("crowding", ["rare positives", "near 0", "near 1"])
def test_binned_scores_stay_within_their_bound(crowding):
    truth, score = binary(0, rows=700_000, share=0.002 if crowding == "rare positives" else 0.1, skill=2)
    score = {"near 0": score * 1e-9, "near 1": 1 - (1 - score) * 1e-7}.get(crowding, score)
    pl.DataFrame({"y_true": truth, "y_score": score}).write_parquet("data.parquet")
    content = evaluate_files("data.parquet", stream=True).to_dict()
    bound = next(each["args"]["bound"] for each in content["findings"] if each["code"] == "approximate")
    assert abs(value(content, "roc_auc") - sk.roc_auc_score(truth, score)) <= min(bound, 1e-5)
    assert value(content, "tp") == (score[truth == 1] >= 0.5).sum()


def test_it_streams_by_itself_when_memory_is_short(monkeypatch, metrics):
    frame_of(binary, 0).write_csv("data.csv")
    assert "streamed" not in assumed(metrics("data.csv"))
    monkeypatch.setattr(memory, "_SURELY_FITS", 0)
    monkeypatch.setattr(memory, "available_bytes", lambda: 1000)
    content = metrics("data.csv")
    assert "streamed" in assumed(content)
    assert "approximate" not in codes(content)
