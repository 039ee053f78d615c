"""However a table was saved, it gives the same numbers."""

import csv
import gzip
import io
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import EXAMPLES, binary, csv_text, numbers, spawn, value
from sklearn import metrics as sk

from reportgen import evaluate

TRUTH, SCORE = binary(0, rows=60)
FRAME = pd.DataFrame({"y_true": TRUTH, "y_pred": (SCORE > 0.4).astype(int), "y_score": SCORE**40})
EXPECTED = sk.accuracy_score(TRUTH, FRAME.y_pred), sk.roc_auc_score(TRUTH, SCORE)


def with_title_and_notes(path):
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        pd.DataFrame({"About": ["Exported on Monday"]}).to_excel(writer, sheet_name="notes")
        FRAME.to_excel(writer, sheet_name="data", startrow=3, startcol=1, index=False)
        writer.sheets["data"]["B1"] = "Churn model"


def as_parts(path):
    Path(path).mkdir()
    Path(path, "_SUCCESS").touch()
    for at in range(3):
        FRAME[at::3].to_csv(f"{path}/part-{at}.csv.gz", index=False)


SAVERS = {
    "index.csv": FRAME.to_csv,
    "r[1].csv.gz": FRAME.to_csv,
    "spaces.txt": lambda path: Path(path).write_text(FRAME.to_string(index=False, float_format=str), encoding="utf-8"),
    "savetxt.txt": lambda path: np.savetxt(path, FRAME, header="y_true y_pred y_score"),
    "bare.csv": lambda path: FRAME.to_csv(path, header=False, index=False),
    "bare_with_index.csv": lambda path: FRAME.to_csv(path, header=False),
    "r_row_names.txt": lambda path: FRAME.to_csv(path, sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "utf16.tsv": lambda path: FRAME.to_csv(path, sep="\t", encoding="utf-16"),
    "double_cr.csv": lambda path: FRAME.to_csv(path, lineterminator="\r\r\n"),
    "sep_hint.csv": lambda path: Path(path).write_text("sep=;\n" + FRAME.to_csv(sep=";"), encoding="utf-8"),
    "comments.csv": lambda path: Path(path).write_text(
        "# run 4, model b\n# seed 1\n" + FRAME.to_csv(), encoding="utf-8"
    ),
    "trailing.csv": lambda path: Path(path).write_text(
        FRAME.to_csv(index=False, lineterminator="\n").replace("\n", ",\n"), encoding="utf-8"
    ),
    "book.xlsx": FRAME.to_excel,
    "titled.xlsx": with_title_and_notes,
    "arrays.npz": lambda path: np.savez(path, **FRAME),
    "records.npy": lambda path: np.save(path, FRAME.to_records(index=False)),
    "grid.npy": lambda path: np.save(path, FRAME.to_numpy()),
    "lines.jsonl": lambda path: Path(path).write_text(
        "\n".join(map(json.dumps, FRAME.to_dict("records"))), encoding="utf-8"
    ),
    "wrapped.json": lambda path: Path(path).write_text(
        json.dumps({"n": 60, "rows": FRAME.to_dict("records")}), encoding="utf-8"
    ),
    "parts": as_parts,
} | {
    f"{orient}.json": lambda path, orient=orient: Path(path).write_text(
        json.dumps(FRAME.to_dict(orient), indent=1), encoding="utf-8"
    )
    for orient in ("records", "list", "dict", "split", "index")
}


@pytest.mark.parametrize("name", SAVERS)
def test_container(name, metrics):
    SAVERS[name](name)
    content = metrics(name)
    assert (content["rows"], value(content, "accuracy"), value(content, "roc_auc")) == pytest.approx((60, *EXPECTED))


def test_stdin():
    assert value(
        json.loads(spawn("metrics", "-", "--format", "json", input=FRAME.to_csv()).stdout), "roc_auc"
    ) == pytest.approx(EXPECTED[1])


def test_partition_folders_are_a_column(metrics):
    import polars as pl

    pl.DataFrame(FRAME.to_dict("list") | {"fold": np.arange(60) % 3}).write_parquet("out", partition_by="fold")
    for at in range(3):
        Path(f"csv/fold={at}").mkdir(parents=True)
        FRAME[at::3].to_csv(f"csv/fold={at}/part-0.csv", index=False)
    assert (
        metrics("out")["groups"]
        == metrics("csv")["groups"]
        == [{"by": "fold", "kind": "fold", "names": ["0", "1", "2"], "rows": [20] * 3}]
    )


LOCALES = {
    "excel": {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
    "windows": {"encoding": "utf-16", "sep": "\t", "lineterminator": "\r\n"},
    "european": {"encoding": "cp1252", "sep": ";", "decimal": ",", "lineterminator": "\r\n"},
    "chinese": {"encoding": "gb18030", "lineterminator": "\r\n"},
}


@pytest.mark.parametrize("example", sorted(path.name for path in EXAMPLES.glob("*.csv")))
def test_examples_saved_in_other_locales(example, metrics):
    frame, expected = pd.read_csv(EXAMPLES / example, engine="python"), numbers(metrics(EXAMPLES / example))
    for locale, settings in LOCALES.items():
        names = {"truth": "真实标签", "y_true": "真实标签", "y_pred": "预测标签"} if locale == "chinese" else {}
        frame.rename(columns=names).to_csv(example, index=False, **settings)
        assert numbers(metrics(example)) == expected, locale
    frame.to_excel(book := example.replace("csv", "xlsx"), index=False)
    assert numbers(metrics(book)) == expected


LABELS = {
    "utf-8": [["a;b", 'say "hi"', "two\nlines"], ["01", "1", "1.5"], ["😀", "é", "猫"], ["None", "low", "very high"]],
    "utf-16": [["猫", "狗", "鸟"], ["cat", "dog", "a\tb"]],
    "gb18030": [["猫", "狗", "鸟"], ["A类", "B类", "其他"]],
    "cp1252": [["bénin", "malin", "indéterminé"], ["größer", "kleiner", "Übrige"], ["não", "sim", "exceção"]],
}


@pytest.mark.parametrize("seed", range(100))
def test_random_dialects(seed, write, metrics):
    choose = random.Random(seed).choice
    encoding, delimiter, rows = choose(list(LABELS)), choose(",;\t|"), choose([9, 40, 700])
    labels, decimal, pad = choose(LABELS[encoding]), choose(".,"), choose(["", "", " "])
    truth, pred = ([*labels, *(choose(labels) for _ in range(rows - 3))] for _ in range(2))
    weight = [choose([0.25, 1.5, 2.0]) for _ in truth]
    columns = {
        choose(["y_true", "Actual", "TRUE LABEL"]): truth,
        choose(["y_pred", "Predicted"]): pred,
        "w": [str(each).replace(".", decimal) for each in weight],
    }
    columns |= choose(
        [{}, {"": range(rows)}, {"remark": [choose(["", "fine, really", '5" disk', "a|b; c"]) for _ in truth]}]
    )
    order = random.Random(seed).sample(list(columns), len(columns))
    stream = io.StringIO()
    writer = csv.writer(
        stream,
        delimiter=delimiter,
        lineterminator=choose(["\n", "\r\n", "\r"]),
        quoting=csv.QUOTE_ALL if "two\nlines" in labels else choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows(choose([[], [["Results, March"], []], [["Export"] + [""] * (len(order) - 1)]]))
    for row in [order, *zip(*(columns[name] for name in order), strict=True)]:
        writer.writerows([[f"{pad}{cell}{pad}" for cell in row], *choose([[]] * 20 + [[[]], [[""] * len(order)]])])
    data = stream.getvalue().encode(encoding)
    content = metrics(write(choose([data, gzip.compress(data)]), "model.csv"), "--weight", "w")
    assert numbers(content) == pytest.approx(numbers(evaluate(truth, pred, weight=weight).to_dict()))


@pytest.mark.parametrize(
    "name",
    [
        "index.csv",
        "r[1].csv.gz",
        "book.xlsx",
        "arrays.npz",
        "grid.npy",
        "lines.jsonl",
        "dict.json",
        "data.parquet",
        "matrix.csv",
    ],
)
def test_random_damage_is_refused_or_read_but_never_a_crash(name, run):
    import polars as pl

    others = {
        "data.parquet": pl.DataFrame(FRAME.to_dict("list")).write_parquet,
        "matrix.csv": pd.crosstab(FRAME.y_true, FRAME.y_pred, margins=True).to_csv,
    }
    (SAVERS | others)[name](name)
    original = Path(name).read_bytes()
    for seed in range(40):
        chance, data = random.Random(seed), bytearray(original)
        for _ in range(chance.choice([1, 1, 5])):
            at = chance.randrange(min(len(data), chance.choice([40, len(data)])) or 1)
            data[at : at + chance.choice([0, 1, 1, 9, len(data)])] = chance.choice(
                [b"", b'"', b",", b"\n", b"\0", b"[", b"-", chance.randbytes(3)]
            )
        Path(name).write_bytes(data)
        outcome = run("metrics", name, "--debug")
        assert outcome.code in (0, 2), (seed, outcome.err)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", ["data.csv", "empty"]),
        ("y_true,y_pred\n", ["no rows"]),
        ("y_true,y_pred\n1,0\n\n0,0,1\n1,1\n", ["line 4", "3 cells"]),
        ("y_true,y_pred,y_score\n1,0,0.2\n0,0\n1,1,0.9\n", ["line 3", "2 cells"]),
        ('y_true,y_pred\na,b\n"b,a\na,a\nb,b\n', ["line 3", "quote"]),
        ("y_true,y_pred,y_pred\n1,0,1\n0,0,1\n", ["y_pred", "more than once"]),
        ("y_true,y_pred\na,b\nb,a\ny_true,y_pred\na,a\n", ["line 4", "header"]),
        ("y_true,y_pred\n不是,是\n是,不是\n".encode() + b"\xff,a\n", ["line 4", "--encoding"]),
        (b"\x80\x04\x95 pickled", ["pickle"]),
        ('[{"y_true": 1, "y_pred": 0},\n{"y_true": 1, "y_pred": }]', ["line 2", "JSON"]),
    ],
)
def test_a_broken_file_is_refused_at_its_place(content, words, write, refusal):
    message = refusal(write(content))
    assert all(word in message for word in words), message


def test_a_given_encoding(write, metrics):
    assert metrics(write("y_true,y_pred\nда,да\nнет,да\n".encode("cp1251")), "--encoding", "cp1251")["classes"] == [
        "да",
        "нет",
    ]


def test_pickled_arrays_are_never_loaded(refusal):
    np.savez("data.npz", y_true=np.array(["a", None]), y_pred=np.array(["a", "b"]))
    assert "never loaded" in refusal("data.npz")


def test_sheets(refusal, metrics):
    with pd.ExcelWriter("book.xlsx", engine="openpyxl") as writer:
        FRAME.to_excel(writer, sheet_name="train")
        FRAME.astype(object).assign(y_score=[*SCORE[:-1], "late text"]).to_excel(writer, sheet_name="test", startrow=2)
    assert "--sheet" in refusal("book.xlsx")
    assert "row 63, column 'y_score': 'late text'" in refusal("book.xlsx", "--sheet", "test")
    assert metrics("book.xlsx", "--sheet", "1")["rows"] == 60


def test_models_are_named_by_their_files(write, metrics):
    text = csv_text(FRAME.to_dict("list"))
    assert metrics(write(text, "a/out.csv"), write(text, "b/out.csv"), write(text, "lr=0.01.csv"), "mine=a/out.csv")[
        "models"
    ] == ["a", "b", "lr=0.01", "mine"]
    write(csv_text(FRAME[:40].to_dict("list")), "b/out.csv")
    folded = metrics("m=a/out.csv", "m=b/out.csv", "--seed", "")
    assert (folded["models"], folded["rows"], folded["groups"][0]["names"]) == (["m"], 100, ["1", "2"])


@pytest.mark.parametrize("name", ["data.json", "data.jsonl"])
def test_an_empty_json_file_is_called_empty(name, refusal, write):
    assert "the file is empty" in refusal(write("\n", name))
