"""Encodings and delimiters: what the libraries are asked, and what a user can say outright."""

import pytest
from helpers import assumed, value


@pytest.mark.parametrize("labels", [["α", "other"], ["kötü", "iyi"], ["да", "нет"], ["20°C", "±1"], ["❤️", "🙂"]])
def test_valid_utf8_is_never_taken_for_another_encoding(labels, write, metrics):
    content = metrics(write({"y_true": labels * 30, "y_pred": labels[:1] * 60}))
    assert (set(content["classes"]), "encoding" in assumed(content)) == (set(labels), False)


@pytest.mark.parametrize(("encoding", "label"), [("gb18030", "阳性"), ("cp1252", "indéterminé"), ("utf-8", "阳性")])
def test_the_first_letter_that_is_not_ascii_can_come_late(encoding, label, write, metrics):
    text = "y_true,y_pred\n" + "a,a\nb,a\n" * 30_000 + f"{label},{label}\n" * 20_000
    content = metrics(write(text.encode(encoding)))
    assert (content["classes"], "encoding" in assumed(content)) == (["a", "b", label], encoding != "utf-8")


@pytest.mark.parametrize("rows", [2, 300])
@pytest.mark.parametrize(
    ("encoding", "labels", "is_noted"),
    [
        ("utf-8", ["猫", "狗"], False),
        ("utf-8-sig", ["猫", "狗"], False),
        ("utf-16", ["猫", "狗"], False),
        ("utf-16", ["cat", "dog"], False),
        ("utf-32", ["猫", "狗"], False),
        ("cp1252", ["bénin", "malin"], True),
        ("cp1252", ["niño", "niña"], True),
        ("cp1252", ["20°C", "5 €"], True),
        ("gbk", ["猫", "狗"], True),
        ("gbk", ["是", "否"], True),
        ("gbk", ["良性", "恶性"], True),
    ],
)
def test_the_usual_encodings_need_no_option(encoding, labels, is_noted, rows, write, metrics):
    text = "y_true,y_pred\n" + "{0},{0}\n{1},{0}\n".format(*labels) * rows
    content = metrics(write(text.encode(encoding)))
    assert set(content["classes"]) == set(labels)
    assert ("encoding" in assumed(content)) == is_noted


@pytest.mark.parametrize("declaration", ["<meta charset=koi8-r>", "<?xml version='1.0' encoding='koi8-r'?>"])
def test_a_charset_that_a_cell_declares_is_not_obeyed(declaration, write, metrics):
    text = f"{declaration},y_true,y_pred\n" + f"{declaration},bénin,bénin\nplain,malin,bénin\n" * 4
    assert metrics(write(text.encode("cp1252")))["classes"] == ["bénin", "malin"]


def test_no_installed_detector_is_asked(write, refusal, monkeypatch):
    monkeypatch.setattr("bs4.dammit._chardet_dammit", lambda _: pytest.fail("A detector was asked."))
    assert "line 3" in refusal(write(b"y_true,y_pred\na,a\n\x81\xff,a\n"))


def test_utf16_without_a_byte_order_mark_needs_the_option(write, metrics, refusal):
    path = write("y_true,y_pred\ncat,cat\ndog,cat\n".encode("utf-16-le"))
    assert "--encoding utf-16-le" in refusal(path)
    assert metrics(path, "--encoding", "utf-16-le")["classes"] == ["cat", "dog"]


def test_a_guessed_encoding_is_said_with_its_remedy(write, run):
    outcome = run("metrics", write("y_true,y_pred\nкошка,кошка\nсобака,кошка\n".encode("cp1251")))
    assert "If names look garbled, give --encoding" in outcome.err


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("y_true,y_pred\na|b,a|c\nb|c,a|b\nc,b|c\nb|a,a\n", ["a", "b", "c"]),
        ("y_true\ty_pred\na,b\ta,c\nb,c\ta,b\nc\tb,c\nb,a\ta\n", ["a", "b", "c"]),
        ("true label,predicted label\nvery high,very low\nvery low,very low\n", ["very high", "very low"]),
        ("label,probs\n1,[0.1 0.2 0.7]\n0,[0.8 0.1 0.1]\n2,[0.3 0.3 0.4]\n", ["0", "1", "2"]),
        ("cat dog\ndog dog\ncat cat\ndog cat\n", ["cat", "dog"]),
    ],
)
def test_signs_inside_labels_are_no_delimiters(text, classes, write, metrics):
    assert metrics(write(text))["classes"] == classes


def test_single_columns_without_a_header_stay_whole(write, metrics):
    truth, scores = write("very high\nlow\n" * 4, "truth.txt"), write("0,875\n0,125\n" * 4, "scores.txt")
    assert value(metrics(scores, "--truth-file", truth, "--positive", "very high"), "brier") == 0.125**2


@pytest.mark.parametrize("header", ["", "true label\n"])
def test_labels_of_two_words_are_not_silently_split(header, write, metrics, refusal):
    labels = "very high\nvery low\n" * 4
    pred = write("prediction\n" + labels, "pred.txt")
    assert "--delimiter none" in refusal(pred, "--truth-file", write(header + labels, "truth.txt"))
    assert metrics(pred, "--truth-file", "truth.txt", "--delimiter", "none")["classes"] == ["very high", "very low"]
    assert metrics(pred, "--truth-file", write("label\n" + labels, "truth.txt"))["classes"] == ["very high", "very low"]


@pytest.mark.parametrize("mark", [",", ";", "\t", "|"])
@pytest.mark.parametrize("header", [[], ["y_true", "y_pred"], ["true label", "predicted label"]])
@pytest.mark.parametrize("labels", [("cat", "dog"), ("don't know", "it's ok"), ("very high", "very low")])
def test_the_usual_delimiters_need_no_option(mark, header, labels, write, metrics):
    first, second = labels
    rows = [header, *[[first, first], [second, first], [second, second], [first, first]] * 5]
    content = metrics(write("".join(mark.join(row) + "\n" for row in rows if row)))
    assert (content["classes"], value(content, "accuracy")) == (list(labels), 0.75)


@pytest.mark.parametrize(("given", "mark"), [(":", ":"), ("tab", "\t"), ("\\t", "\t"), ("spaces", "  "), (";", ";")])
def test_a_given_delimiter(given, mark, write, metrics):
    rows = [("y_true", "y_pred"), ("a", "a"), ("b", "a"), ("b", "b"), ("a", "a")]
    assert (
        value(metrics(write("".join(mark.join(row) + "\n" for row in rows)), "--delimiter", given), "accuracy") == 0.75
    )


def test_no_delimiter_keeps_each_line_whole(write, metrics):
    truth, pred = write("type 1\ntype 2\n" * 4, "truth.txt"), write("type 1\n" * 8, "pred.txt")
    assert metrics(pred, "--truth-file", truth, "--delimiter", "none")["classes"] == ["type 1", "type 2"]


@pytest.mark.parametrize("given", ["", "ab", '"', "，", "\n", "x"])
def test_a_delimiter_that_cannot_be_one(given, write, refusal):
    assert "--delimiter" in refusal(write("y_true,y_pred\n1,1\n"), "--delimiter", given)


def test_the_token_processed_starts_no_summary(write, run):
    name = write("He O O\nprocessed O O\nJohn B-PER B-PER\nSmith I-PER I-PER\n\n" * 5, "data.conll")
    assert "--show token" in run("metrics", name).err
