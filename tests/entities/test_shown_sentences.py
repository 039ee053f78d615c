"""With --show, each list has its sentences, and each entity is marked on its own words or not at all."""

import json
import random
from collections import Counter, defaultdict

import polars as pl
import pytest
from browsing import pick, type_into
from entities.tagging import true_tags, with_errors
from playwright.sync_api import expect
from seqeval.metrics.sequence_labeling import get_entities

import reportgen
from reportgen.read import table
from reportgen.render.sections.mistakes.sentences import _pieces, _Span
from reportgen.results.excerpts import excerpt
from reportgen.results.records import Entity, Sentence

TRUTH = [["B-PER", "I-PER", "O", "B-LOC"], ["B-LOC", "O", "O"], ["O", "O", "B-PER"]]
PRED = [["B-PER", "O", "O", "B-ORG"], ["O", "O", "B-ORG"], ["O", "O", "B-PER"]]
TOKENS = [["Ada", "O'Hara", "left", "London"], ["Rome", "😀\x07", "<b>=1"], ["I", "saw", "Bo"]]


@pytest.fixture
def saved(write):
    def saved(**columns):
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return write("".join(json.dumps(row) + "\n" for row in rows), "tags.jsonl")

    return saved


def marked_words(content):
    """The words of each example's entities, by its row; None where nothing is marked."""
    words = {}
    for example in content["examples"]:
        sentence = example["sentence"]
        text = example["shown"][sentence["column"]] if "column" in sentence else None
        words[example["row"]] = text and [text[entity["start"] : entity["end"]] for entity in sentence["entities"]]
    return words


def numbered_tokens(tags):
    return [[f"w{row}x{place}" for place in range(len(sentence))] for row, sentence in enumerate(tags)]


def test_each_cell_has_the_sentences_and_the_entities_that_seqeval_finds(saved, metrics):
    truth = true_tags(3, sentences=40)
    pred = with_errors(truth, 3)
    rows, entities = defaultdict(set), Counter()
    for row, sides in enumerate(zip(truth, pred, strict=True), 1):
        true, predicted = ({(start, end): kind for kind, start, end in get_entities(tags)} for tags in sides)
        for ends in true | predicted:
            rows[true.get(ends), predicted.get(ends)].add(row)
            entities[true.get(ends), predicted.get(ends)] += 1

    content = metrics(saved(tokens=numbered_tokens(truth), labels=truth, predictions=pred), "--show", "tokens")

    cells = {(one.get("class"), one.get("predicted")): one for one in content["listings"] if one["kind"] == "cell"}
    assert {cell: one["entities"] for cell, one in cells.items()} == entities
    assert {cell: one["rows"] for cell, one in cells.items()} == {cell: len(found) for cell, found in rows.items()}
    for cell, one in cells.items():
        held = {content["examples"][place]["row"] for place in one["examples"]}
        assert held and (held <= rows[cell] if cell[0] == cell[1] else held == rows[cell])
    by_kind = {one["kind"]: one.get("entities") for one in content["listings"]}
    for kind in ("wrong_type", "wrong_boundary", "missed", "spurious"):
        assert by_kind.get(kind, 0) == content["matrices"][0]["entities"][kind]


@pytest.mark.parametrize("form", [list, repr, json.dumps, " ".join])
def test_tokens_are_marked_however_they_were_saved(form, saved, metrics):
    parts_of_speech = [["NN"] * len(tokens) for tokens in TOKENS]
    path = saved(pos=parts_of_speech, a=list(map(form, TOKENS)), labels=TRUTH, predictions=PRED)

    content = metrics(path, "--show", "pos", "--show", "a")

    assert marked_words(content) == {1: ["Ada", "Ada O'Hara", "London"], 2: ["Rome", "<b>=1"], 3: ["Bo"]}


@pytest.mark.parametrize("form", [list, str, " ".join])
def test_chinese_characters_get_no_spaces(form, saved, metrics):
    tags = ["O", "O", "O", "B-LOC", "I-LOC"]
    path = saved(text=[form("08年北京"), form("好")], labels=[tags, ["O"]], predictions=[["B-PER", *tags[1:]], ["O"]])

    content = metrics(path, "--show", "text")

    assert (content["examples"][0]["shown"], marked_words(content)) == (["08年北京"], {1: ["0", "北京"]})


def test_words_fit_tags_that_have_padding(saved, metrics):
    truth = [["-100", "B-PER", "-100", "I-PER", "O", "B-LOC", "-100"]]
    pred = [["O", "B-PER", "O", "I-PER", "O", "O", "O"]]

    content = metrics(
        saved(tokens=[TOKENS[0], ["Hi"]], labels=[*truth, ["O"]], predictions=[*pred, ["O"]]), "--show", "tokens"
    )

    assert marked_words(content) == {1: ["Ada O'Hara", "London"]}


def test_a_column_that_fits_one_sentence_by_chance_is_not_marked(saved, metrics):
    path = saved(note=["from the old batch", "checked", "new"], labels=TRUTH, predictions=PRED)

    content = metrics(path, "--show", "note")

    assert marked_words(content) == {1: None, 2: None, 3: None}
    first = next(example["sentence"]["entities"] for example in content["examples"] if example["row"] == 1)
    assert [(entity["start"], entity["end"]) for entity in first] == [(0, 1), (0, 2), (3, 4)]


def spans_of(*triples):
    return [{"start": start, "end": end, "label": label} for start, end, label in triples]


ENGLISH = {
    "text": "😀 Ada Lovelace left, for London.",
    "tokens": ["😀", "Ada", "Lovelace", "left", ",", "for", "London", "."],
}
CHINESE = {"text": "记者昨天访问北京大学", "tokens": ["记者", "昨天", "访问", "北京", "大学"]}


@pytest.mark.parametrize(
    ("sentence", "shown", "ends", "expected"),
    [
        (ENGLISH, ["tokens", "text"], (25, 31), "London"),
        (ENGLISH, ["text", "tokens"], (6, 7), "London"),
        (ENGLISH, ["text"], (5, 6), None),  # the token "for", whereas the sixth word is "London."
        (ENGLISH, ["text"], (26, 32), None),  # in UTF-16
        (CHINESE, ["tokens", "text"], (6, 10), "北京大学"),
        (CHINESE, ["text", "tokens"], (3, 5), "北京大学"),
        (CHINESE, ["text"], (3, 5), None),
    ],
)
def test_the_unit_of_listed_spans_is_settled_from_the_data(sentence, shown, ends, expected, saved, metrics):
    columns = {name: [cell] * 25 for name, cell in sentence.items()}
    path = saved(
        **columns, truth=[spans_of((*ends, "A"))] * 25, pred=[spans_of((*ends, label)) for label in "B" + "A" * 24]
    )

    content = metrics(path, *(word for name in shown for word in ("--show", name)))

    assert marked_words(content)[1] == (expected and [expected])


def test_the_table_of_errors_has_a_line_for_each_wrong_entity(saved):
    tokens = [TOKENS[0], ["Rome", "is", "=1+1"], TOKENS[2]]
    report = reportgen.evaluate_files(saved(entity=tokens, labels=TRUTH, predictions=PRED), show="entity")

    errors = report.table("errors")

    assert errors.columns[-1] == "entity (shown)"
    assert errors.select(pl.exclude("model", "confidence")).rows() == [
        (1, "wrong_boundary", None, "PER", "Ada", 0, 1, "Ada O'Hara left London"),
        (1, "wrong_boundary", "PER", None, "Ada O'Hara", 0, 2, "Ada O'Hara left London"),
        (1, "wrong_type", "LOC", "ORG", "London", 3, 4, "Ada O'Hara left London"),
        (2, "missed", "LOC", None, "Rome", 0, 1, "Rome is =1+1"),
        (2, "spurious", None, "ORG", "=1+1", 2, 3, "Rome is =1+1"),
    ]


def test_a_stream_holds_the_same_sentences(saved, metrics, monkeypatch):
    truth = true_tags(4, sentences=600)
    path = saved(
        tokens=numbered_tokens(truth), labels=truth, pred_a=with_errors(truth, 1), pred_b=with_errors(truth, 2)
    )
    whole = metrics(path, "--show", "tokens")
    monkeypatch.setattr(table, "_CHUNK_ROWS", 256)

    streamed = metrics(path, "--show", "tokens", "--stream")

    assert {"flip", "all_wrong"} <= {listing["kind"] for listing in whole["listings"]}
    assert (streamed["examples"], streamed["listings"]) == (whole["examples"], whole["listings"])


def test_without_show_no_token_and_no_script_for_them_is_in_the_report(saved, tmp_path):
    reportgen.evaluate_files(saved(tokens=TOKENS, labels=TRUTH, predictions=PRED)).save(tmp_path / "out", pdf=False)

    written = b"".join(path.read_bytes() for path in (tmp_path / "out").iterdir())
    assert b"London" not in written and b"bracket-piece" not in written


@pytest.mark.parametrize("seed", range(20))
def test_an_excerpt_keeps_each_sort_of_entity_on_its_words(seed):
    rng = random.Random(seed)
    text = "".join(rng.choice("abc 北😀") for _ in range(5000))
    starts = sorted(rng.sample(range(4990), 30))
    sorts = [("A", "A", None), ("A", "B", "wrong_type"), ("B", None, "missed")]
    entities = [Entity(start, start + rng.randint(1, 9), *rng.choice(sorts), score=start) for start in starts]

    sentence, (short,) = excerpt(Sentence(tuple(entities), 0), [text], 300)

    originals = {entity.score: text[entity.start : entity.end] for entity in entities}
    assert len(short) < 400
    assert all(short[entity.start : entity.end] == originals[entity.score] for entity in sentence.entities)
    assert {entity.error for entity in sentence.entities} == {entity.error for entity in entities}
    kept_errors = sum(bool(entity.error) for entity in sentence.entities)
    assert kept_errors + sentence.errors_left_out == sum(bool(entity.error) for entity in entities)


def test_nested_and_crossing_spans_can_be_told_apart():
    spans = [_Span(0, 1, "X", "right"), _Span(0, 3, "Y", "right"), _Span(2, 5, "Z", "wrong")]

    assert "".join(piece.text for piece in _pieces("a b c", spans)) == "[Y [X a] [Z b Y] c]"


def test_a_click_on_a_cell_opens_its_sentences(saved, tmp_path, visit):
    report = reportgen.evaluate_files(saved(tokens=TOKENS, labels=TRUTH, predictions=PRED), show="tokens")
    report.save(tmp_path / "out", pdf=False)
    page = visit(tmp_path / "out" / "index.html")

    page.locator("#matrix .matrix td[data-n]").first.click()

    opened = page.locator("#matrix .browser")
    assert opened.locator("[role=status]").inner_text() == "There is one such entity. The list has one sentence."
    assert opened.locator(".tagged > span").all_inner_texts() == [
        "[PER Ada O'Hara] left [LOC London]",
        "[PER Ada] O'Hara left [ORG London]",
    ]
    assert opened.locator(".text-piece.listed").all_inner_texts() == ["London", "London"]
    page.locator("#matrix .matrix td[data-n]").nth(-2).click()  # (none) taken for ORG
    assert opened.locator(".tagged > span").last.inner_text() == "Rome 😀\\x07 [ORG <b>=1]"
    page.locator("#matrix [data-rows$=missed]").click()
    assert opened.locator(".entity-notes strong").inner_text() == "▸ “Rome” is LOC, but was missed"
    pick(opened.locator(".lists"), "wrong")
    type_into(opened.locator("input"), "hara left lon")
    assert "".join(opened.locator(".tagged").first.locator("mark").all_inner_texts()) == "Hara left Lon"

    page.keyboard.press("Tab")
    other_tab = visit(tmp_path / "out" / "index.html")
    other_tab.goto(page.url)
    expect(other_tab.locator("#matrix .browser mark").first).to_be_in_viewport()
