"""Files with a token in each row: CoNLL text, and tables with or without a column of sentences."""

import gzip
import random
from contextlib import ExitStack

import polars as pl
import pytest
from seqeval.metrics import f1_score

import reportgen
from reportgen.columns.sample import locate
from reportgen.columns.tokens import sentences as sentences_module
from reportgen.options.all_options import Options
from reportgen.read import table as table_module
from reportgen.read.cells.spelling import Spelling
from reportgen.read.open import open_table

WORDS = ['"', ",", "#", "NA", "model", "label", "the", "river", "'s", "北京", "\u3000", "#tag", "-", "Total"]
TYPES = ["PER", "LOC", "WORK-OF-ART"]


def tagged(seed=0, count=60):
    """Make sentences of (token, true tag, a model's tag, another's). Many start or end inside an entity."""
    rng = random.Random(seed)
    tags = ["O"] * 6 + [f"{prefix}-{kind}" for prefix in "BI" for kind in TYPES]

    def token():
        truth = rng.choice(tags)
        return rng.choice(WORDS), truth, *(truth if rng.random() < right else rng.choice(tags) for right in (0.8, 0.6))

    return [[token() for _ in range(rng.randint(1, 12))] for _ in range(count)]


SENTENCES = tagged()


def expected(sentences=SENTENCES, pred=2):
    truth, predicted = ([[token[column] for token in sentence] for sentence in sentences] for column in (1, pred))
    return pytest.approx(f1_score(truth, predicted))


def as_one(sentences):
    return [[token for sentence in sentences for token in sentence]]


def conll(sentences=SENTENCES, line="{0} {1} {2}", before=lambda number: "", after="\n"):
    return "".join(
        before(number) + "".join(line.format(*token) + "\n" for token in sentence) + after
        for number, sentence in enumerate(sentences)
    )


def frame(sentences=SENTENCES, pred=2, **columns):
    """Make a table of tokens. Each further column is a function of the sentence's number and the token's."""
    return pl.DataFrame(
        {name: cell(number, place) for name, cell in columns.items()}
        | {"word": token[0], "gold": token[1], "pred": token[pred]}
        for number, sentence in enumerate(sentences)
        for place, token in enumerate(sentence)
    )


def f1(results):
    values = [row["value"] for row in results["estimates"] if row["metric"] == "f1_micro" and not row.get("by")]
    return values[0] if len(values) == 1 else values


def roles(results):
    return results["provenance"]["sources"][0]["roles"]


def p_values(results):
    return [comparison["p"] for comparison in results["comparisons"]]


def assumed(results):
    return {finding["args"].get("kind") for finding in results["findings"]}


SUMMARY = "processed 9 tokens with 4 phrases; found: 4 phrases; correct: 3.\naccuracy:  90.00%; FB1:  75.00\n"
CONLL_FILES = {
    "spaces": conll(),
    "tabs": conll(line="{0}\t{1}\t{2}"),
    "mixed": conll(line="{0}\t{1} {2}"),
    "aligned": conll(line=" {0:10} {1:15} {2} "),
    "trailing tab": conll(line="{0}\t{1}\t{2}\t"),
    "windows": ("\ufeff" + conll()).replace("\n", "\r\n"),
    "gbk": conll().encode("gbk"),
    "gzip": gzip.compress(conll().encode()),
    "chunks": conll(line="{0} NNP B-NP {1} {2}"),
    "confidence": conll(line="{0} {1} {2} 0.93"),
    "numbered words": conll(line="7 {0} {1} {2}"),
    "only tags": conll(line="{1} {2}"),
    "comments": conll(before=lambda number: f"# sent_id = {number}\n# text = plan B\n# just a remark\n"),
    "documents": conll(before=lambda number: "" if number % 9 else "-DOCSTART-\n\n"),
    "boundary marks": conll(after="-X- O O\n"),
    "summary": conll() + SUMMARY,
    "header": "word gold pred\n" + conll(),
    "header and tabs": "word\tgold\tpred\n" + conll(line="{0}\t{1}\t{2}"),
    "space as a token": conll().replace("\nthe ", "\n  "),
    "commas": conll(line="model,{1},{2}").replace("model", "label", 1),
}


@pytest.mark.parametrize("name", CONLL_FILES)
def test_conll_text_gets_seqevals_f1(metrics, write, name):
    assert f1(metrics(write(CONLL_FILES[name]))) == expected()


def test_a_sentence_ends_with_its_part_file(metrics, write):
    sentences = [[("a", "I-PER", "I-PER"), ("b", "O", "O"), ("c", "I-PER", "O")]] * 20
    for part in range(3):
        write(conll(sentences).removesuffix("\n"), f"tags/part-{part}.conll")
    results = metrics("tags")
    assert (results["rows"], f1(results)) == (60, expected(sentences))


def test_an_index_does_not_hide_the_numbers_of_the_words(metrics, write):
    table = frame(position=lambda sentence, place: place).with_row_index("Unnamed: 0")
    results = metrics(write(table.write_csv()))
    assert (results["rows"], f1(results)) == (len(SENTENCES), expected())


def test_a_line_of_another_width_is_refused_with_its_number(refusal, write):
    lines = conll().split("\n")
    for faulty, problem in (("river O", "has 2 of the 3 columns"), ("New York O O", "has 4 columns")):
        text = "\n".join([*lines[:300], faulty, *lines[300:]])
        assert f"line 301: this line {problem}" in refusal(write(text))


def test_a_missing_tag_is_refused_at_the_start_of_its_sentence(refusal, write):
    start = conll().count("\n") + 1
    assert f"line {start}," in refusal(write(CONLL_FILES["tabs"] + "a\tO\tO\nb\tO\tO\nc\t\tO\n"))


def test_three_columns_of_the_same_types_need_options(metrics, refusal, write):
    file = write(conll(line="{0} {1} {2} {3}"))
    assert "--truth 2 --pred 3 --pred 4" in refusal(file)
    assert f1(metrics(file, "--truth", 2, "--pred", 3, "--pred", 4)) == [expected(), expected(pred=3)]
    assert f1(metrics(file, "--truth", 2)) == [expected(), expected(pred=3)]


def test_tokens_are_scored_on_request(metrics, write):
    [tokens] = as_one(SENTENCES)
    results = metrics(write(CONLL_FILES["documents"]), "--task", "multiclass")
    [accuracy] = [row["value"] for row in results["estimates"] if row["metric"] == "accuracy"]
    assert accuracy == pytest.approx(sum(token[1] == token[2] for token in tokens) / len(tokens))


def test_numbered_tags_take_names(metrics, write):
    names = sorted({tag for token in as_one(SENTENCES)[0] for tag in token[1:]})
    numbered = [[(word, *map(names.index, tags)) for word, *tags in sentence] for sentence in SENTENCES]
    names_file = write("\n".join(names), "names.txt")
    assert f1(metrics(write(conll(numbered)), "--names", names_file)) == expected()
    table = frame(numbered, sentence_id=lambda sentence, place: sentence).write_csv()
    assert f1(metrics(write(table), "--names", names_file)) == expected()


def test_bare_types_are_entities_on_request(metrics, write):
    inside = [[(word, *(tag.replace("B-", "I-") for tag in tags)) for word, *tags in each] for each in SENTENCES]
    assert f1(metrics(write(conll(inside).replace("I-", "")), "--task", "entities")) == expected(inside)


def test_the_truth_can_be_in_another_file(metrics, refusal, write):
    truth = write(conll(line="{0} NN {1}"), "gold.txt")
    assert f1(metrics(write(conll(line="{0} {2}")), "--truth-file", truth)) == expected()
    assert "must mark their sentences" in refusal(write(conll(line="{0} {2}", after="")), "--truth-file", truth)


@pytest.mark.parametrize("name", ["1", "token", "tokens"])
def test_shown_tokens_are_a_list_for_each_sentence(write, name):
    options = Options.of({"show": [name]}).inputs
    with ExitStack() as cleanup:
        tokens = open_table(write(conll()), options.file, cleanup)
        [table] = sentences_module.as_sentences([tokens], "both", Spelling(), options, cleanup)
        shown = table.sample.frame.get_column(locate(table, name, "show"))
    assert shown.to_list() == [[token[0] for token in sentence] for sentence in SENTENCES]


KEYS = {
    "id": {"sentence_id": lambda sentence, place: sentence},
    "kaggle": {"Sentence #": lambda sentence, place: None if place else f"Sentence: {sentence}"},
    "in documents": {"doc_id": lambda sentence, place: sentence // 2, "sent_id": lambda sentence, place: sentence % 2},
    "one a document": {"doc": lambda sentence, place: sentence, "sent_id": lambda sentence, place: 1},
    "word index": {"word_id": lambda sentence, place: place + 1},
    "other id": {
        "tweet_id": lambda sentence, place: f"t{sentence}",
        "id": lambda sentence, place: sentence * 99 + place,
    },
    "confidence": {
        "sentence": lambda sentence, place: sentence,
        "confidence": lambda sentence, place: 0.9 - place / 50,
    },
}


@pytest.mark.parametrize("name", KEYS)
def test_a_column_parts_the_sentences(metrics, write, name):
    assert f1(metrics(write(frame(**KEYS[name]).write_csv()))) == expected()


@pytest.mark.parametrize("writer", ["write_parquet", "write_ndjson", "write_excel"])
def test_tokens_in_other_formats(metrics, writer):
    getattr(frame(**KEYS["kaggle"]), writer)("tokens.xlsx" if writer == "write_excel" else "tokens")
    assert f1(metrics("tokens.xlsx" if writer == "write_excel" else "tokens")) == expected()


@pytest.mark.parametrize("names", [("true_tag", "pred_tag"), ("ner", "ner_pred"), ("gold", "bert"), ("label", "pred")])
def test_tags_are_told_by_their_names_and_from_chunks(metrics, write, names):
    table = frame(**KEYS["id"], chunk=lambda sentence, place: "I-NP" if place else "B-NP")
    assert f1(metrics(write(table.rename({"gold": names[0], "pred": names[1]}).write_csv()))) == expected()


def test_tokens_in_a_data_frame():
    assert reportgen.evaluate_table(frame(**KEYS["id"])).value("f1_micro") == expected()


def test_sentence_ids_pair_files_in_different_orders(metrics, write):
    first = write(frame(**KEYS["in documents"]).write_csv(), "a.csv")
    second = frame(pred=3, **KEYS["in documents"])
    in_order = metrics(first, write(second.write_csv(), "b.csv"))
    backwards = second.sort("doc_id", descending=True, maintain_order=True)
    assert p_values(metrics(first, write(backwards.write_csv(), "b.csv"))) == pytest.approx(p_values(in_order))


def test_scores_and_roles_of_single_tokens_are_refused(metrics, refusal, write):
    file = write(frame(**KEYS["confidence"]).write_csv())
    assert "confidence" in metrics(file)["provenance"]["sources"][0]["unused"]
    assert "scores single tokens" in refusal(file, "--score", "confidence")
    for option in ("--slice", "--weight", "--fold"):
        assert "changes inside a sentence" in refusal(file, option, "confidence")


def test_shuffled_tokens_are_refused(refusal, write):
    shuffled = frame(**KEYS["id"]).sample(fraction=1, shuffle=True, seed=0)
    assert "Sort the rows" in refusal(write(shuffled.write_csv()))


@pytest.mark.parametrize(("per_document", "are_units"), [(2, True), (3, False)])
def test_thirty_documents_are_the_units(metrics, write, per_document, are_units):
    file = write(conll(before=lambda number: "" if number % per_document else "-DOCSTART- O O\n\n"))
    results = metrics(file)
    assert ("cluster" in roles(results), "documents_are_units" in assumed(results)) == (are_units, are_units)
    assert metrics(file, "--cluster", "")["estimates"] == metrics(write(conll(), "data.csv"))["estimates"]


@pytest.mark.parametrize("full_stops", [True, False])
def test_unparted_tokens_are_one_sequence_and_models_are_cut_alike(metrics, write, full_stops):
    sentences = tagged(1, 400)
    if full_stops:
        sentences = [[*sentence, (".", "O", *sentence[-1][2:])] for sentence in sentences]
    files = [write(conll(sentences, f"{{0}} {{1}} {{{pred}}}", after=""), f"m{pred}.txt") for pred in (2, 3)]
    apart = metrics(*files)
    assert f1(apart) == [expected(as_one(sentences)), expected(as_one(sentences), pred=3)]
    assert ("cut_at_full_stops" if full_stops else "cut_into_stretches") in assumed(apart)

    together = metrics(write(conll(sentences, "{0} {1} {2} {3}", after="")), "--truth", 2, "--pred", 3, "--pred", 4)
    assert p_values(apart) == pytest.approx(p_values(together))


def stacked(sentences):
    tables = [frame(sentences, pred, model=lambda *_, pred=pred: f"m{pred}") for pred in (2, 3)]
    return pl.concat(tables).write_csv()


STREAMS = {
    "blank lines": conll,
    "documents": lambda sentences: conll(sentences, before=lambda number: "" if number % 5 else "-DOCSTART- O O\n"),
    "unparted": lambda sentences: conll(sentences, after=""),
    "kaggle": lambda sentences: frame(sentences, **KEYS["kaggle"]).write_csv(),
    "word index": lambda sentences: frame(sentences, **KEYS["word index"]).write_csv(),
    "stacked and unparted": stacked,
}


@pytest.mark.parametrize(("seed", "name"), list(enumerate(STREAMS)))
def test_a_stream_has_the_same_numbers_wherever_its_chunks_end(metrics, write, monkeypatch, name, seed):
    sentences = tagged(seed, 300)
    sentences[100] = as_one(tagged(seed, 100))[0]  # longer than two chunks
    file = write(STREAMS[name](sentences))
    whole = metrics(file)
    monkeypatch.setattr(table_module, "_CHUNK_ROWS", table_module.BLOCK_ROWS)
    monkeypatch.setattr(sentences_module, "_MOST_TOKENS_IN_MEMORY", 0)
    streamed = metrics(file, "--stream")
    assert streamed["estimates"] == [pytest.approx(row) for row in whole["estimates"]]


@pytest.mark.parametrize(
    "classes", ["B M", "A B C D E", "A B O AB", "B O", "I E", "S-size M-size L-size", "B-cell T-cell O"]
)
@pytest.mark.parametrize("line", ["{0},{1}", "{0}\t{1}", "{0} {1}"])
def test_classes_that_look_like_tags_stay_classes(metrics, write, classes, line):
    rng = random.Random(0)
    rows = [line.format(*rng.choices(classes.split(), k=2)) for _ in range(60)]
    results = metrics(write("\n".join(rows)))
    assert sorted(results["classes"]) == sorted(classes.split())
