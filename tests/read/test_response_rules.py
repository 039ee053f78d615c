"""The rules that find the answer in a response. The expected answers are model-labelled."""

import re

import numpy as np
import polars as pl
import pytest

from reportgen.errors import InputError
from reportgen.read.responses.reader import read_responses

LETTERS = ("A", "B", "C", "D")
MAIL = ("spam", "ham")
YES_NO = ("yes", "no")
CHINESE = ("垃圾邮件", "正常邮件")
NESTED = ("spam", "not spam")
NUMBERS = ("1", "10", "1.5", "-1", "2")
QUALIFIED = ("yes", "yes, but", "no")
SIGNS = ("C", "C++", "C#", "a.b", "(none)", "x|y")

# By the classes: the response, its answer, and the rule that reads it.
READ = {
    LETTERS: [
        ("B.", "B", "whole"),
        (" (c) ", "C", "whole"),
        ("**D**", "D", "whole"),
        ("[[A]]", "A", "whole"),
        ("B</s>", "B", "whole"),
        ("<think>Answer: A</think>\nB", "B", "whole"),
        ("The answer is A, surely.</think>C", "C", "whole"),
        ("Answer: B", "B", "stated"),
        ("**Answer:** B", "B", "stated"),
        ("**Final Answer**: (D)", "D", "stated"),
        ("ANSWER: $C$", "C", "stated"),
        ("Answer:\n\nB", "B", "stated"),
        ("A quick check shows the answer is C.", "C", "stated"),
        ("The answer is (B) Paris.", "B", "stated"),
        ("The correct answer is: **B. Paris**", "B", "stated"),
        ("The answer is option C because it floats.", "C", "stated"),
        ("Since it is not A, the answer is B.", "B", "stated"),
        ("Answer: A. No wait, let me redo it. Answer: D", "D", "stated"),
        ("Answer: B\nCategory: physics", "B", "stated"),
        ("Answer: B. A careful reader sees why.", "B", "stated"),
        ("A) is tempting. The answer is B.", "B", "stated"),
        (r"So we get $\boxed{B}$", "B", "stated"),
        (r"The answer is \(\boxed{\text{C}}\).", "C", "stated"),
        (r"We have $\boxed{x < 2}$. **Answer: D**", "D", "stated"),
        ("<answer>B</answer>", "B", "stated"),
        ("Answer: B\n<think>Or is the answer: C", "B", "stated"),
        ("It is not A so the answer is B.", "B", "stated"),
        ("The correct option is (B).", "B", "stated"),
        ("答案：B", "B", "stated"),
        ("经过分析，答案是D。", "D", "stated"),
        ("A不对，所以正确答案为（C）", "C", "stated"),
        ("答案是B选项。", "B", "stated"),
        ("故选：A．巴黎", "A", "stated"),
        ("B) Paris", "B", "leading"),
        ("C. The second law applies.", "C", "leading"),
        ("**(A)** Rome", "A", "leading"),
        ("D\n\nThe others sink.", "D", "leading"),
        ("B、巴黎", "B", "leading"),
        ('{"answer": "B) Paris", "category": "maps"}', "B", "json"),
    ],
    MAIL: [
        ("SPAM!", "spam", "whole"),
        ("`ham`", "ham", "whole"),
        ("Label: spam", "spam", "stated"),
        ("Category: Ham\nConfidence: high", "ham", "stated"),
        ("Label: spam (it sells pills)", "spam", "stated"),
        ("Label: spam\nScore: 0.9", "spam", "stated"),
        ('{"label": "spam"}\nThat was hasty. Final answer: ham', "ham", "stated"),
        ("Spam. It sells pills.", "spam", "leading"),
        ("ham\nScore: 0.9", "ham", "leading"),
        ('{"reason": "not spam", "label": "ham"}', "ham", "json"),
        ('```json\n{"label": "ham", "reasoning": "Some say the answer is spam."}\n```', "ham", "json"),
        ('{"label": "ham", "reasoning": "It says \\"label\\": \\"spam\\"."}', "ham", "json"),
        ("Here it is:\n{'final_answer': 'Spam'}", "spam", "json"),
        ('{"label": "spam", "reasoning": "The answer is ham. Or', "spam", "json"),
    ],
    YES_NO: [("Yes, the passage says so.", "yes", "leading"), ("Verdict: No, it does not.", "no", "stated")],
    CHINESE: [
        ("「垃圾邮件」。", "垃圾邮件", "whole"),
        ("分类结果：正常邮件", "正常邮件", "stated"),
        ('{"标签": "垃圾邮件"}', "垃圾邮件", "json"),
        ('{"label": "\\u6b63\\u5e38\\u90ae\\u4ef6"}', "正常邮件", "json"),
    ],
    NESTED: [
        ("Answer: not spam", "not spam", "stated"),
        ("NOT_SPAM", "not spam", "whole"),
        ("Answer: spam", "spam", "stated"),
    ],
    NUMBERS: [
        ("Answer: 10", "10", "stated"),
        ("Answer: 1.5", "1.5", "stated"),
        ("Answer: 1.", "1", "stated"),
        ("Answer: -1", "-1", "stated"),
        ("Rating: [[2]]", "2", "stated"),
        ('{"score": 2.0}', "2", "json"),
    ],
    QUALIFIED: [("Answer: yes, but", "yes, but", "stated"), ("Yes, but.", "yes, but", "whole")],
    SIGNS: [
        ("Answer: C++", "C++", "stated"),
        ("c#.", "C#", "whole"),
        ("Answer: (none)", "(none)", "stated"),
        ("Label: x|y", "x|y", "stated"),
    ],
    ("a", "A"): [("Answer: a", "a", "stated"), ("A.", "A", "whole")],
}

UNREAD = {
    LETTERS: [
        *("", " ", "-1", "undefined", "E", "B?", "AB", "A/B", "A, B", "~~A~~"),
        "Either A or B",
        "A careful reader would need more facts.",
        "Answer: A or B",
        "Answer: (A) or (B)",
        "Answer: A, B",
        "Answer: A, C and D",
        "Answer: (A) Rome or (B) Paris",
        "Answer: B is wrong",
        "Answer: (B) is incorrect",
        "Answer: B, but maybe C",
        "Answer:\nA) Rome\nB) Paris",
        "the answer is a bit unclear",
        "the answer is a (rather) hard one",
        "The answer is not B.",
        "I don't think the answer is B.",
        "If it floats, the answer is B.",
        "Do you think the answer is B, then?",
        "Wrong answer: C",
        "Some say the answer is A.",
        "The student's answer is A.",
        "The reference answer is A.",
        "The answer is A, which is wrong.",
        "The answer is A. However, B is right.",
        "Fluency score: A\nAccuracy score: C",
        "The answer is A. Wait, that fails.",
        "Answer: A\nOn reflection the answer is unclear.",
        "B) Paris\nFinal answer: none of them",
        r"\boxed{A} or \boxed{B}",
        r"\boxed{A + B}",
        "<think>The answer is B.",
        "<think>Answer: B</think>",
        "A) Rome\nB) Paris\nC) Oslo",
        "A) Rome B) Paris",
        "(A) is wrong.",
        "B.C. comes before A.D.",
        "A: I have no idea",
        "答案是A还是B",
        "答案是A或B。",
        "答案是A、B",
        "答案不是A",
        "答案是A吗？",
        "我不认为答案是A。",
        "如果它能浮起来，答案是B。",
        "答案是A。不对，再想想。",
    ],
    MAIL: [
        "It is not spam.",
        "Answer: not spam",
        "Answer: spam/ham",
        "Answer: spam | ham",
        "Answer: spammy",
        "Label: spam (or ham)",
        "Example: Label: spam",
        "Spam: no",
        "Spam, as a rule, sells things.",
        "Spam filters would differ.",
        '{"label": "not spam"}',
        '{"label": null, "reasoning": "The answer is spam."}',
        '{"reasoning": "The answer is spam."}',
        '{"label": ["spam", "ham"]}',
        '{"label": "spam", "others": [{"label": "ham"}]}',
    ],
    YES_NO: ["No one knows.", "Answer: no idea", "Yes and no.", "Yes, but only in part.", "No, I cannot help."],
    CHINESE: ["不是垃圾邮件", "答案：不是垃圾邮件", "垃圾邮件还是正常邮件？"],
    NUMBERS: ["Answer: 100", "Answer: 1.25", "Answer: 1,000", "Answer: 1-2", "Answer: -2", ".1", "1. Read the text."],
    QUALIFIED: ["Answer: yes, but no"],
    SIGNS: ["Answer: aXb", "Answer: x", "Answer: C+"],
}


def read(texts, classes, extract=None):
    return read_responses(pl.Series(texts, dtype=pl.String), {name: name for name in classes}, extract).rows()


@pytest.mark.parametrize("classes", READ, ids="/".join)
def test_an_answer_that_the_text_commits_to_is_read(classes):
    expected = {text: (label, rule) for text, label, rule in READ[classes]}
    assert dict(zip(expected, read(list(expected), classes), strict=True)) == expected


@pytest.mark.parametrize("classes", UNREAD, ids="/".join)
def test_any_other_text_is_unread(classes):
    found = zip(UNREAD[classes], read(UNREAD[classes], classes), strict=True)
    assert {text: answer for text, answer in found if answer != (None, None)} == {}


@pytest.mark.parametrize("pattern", [r"(\d+)", r"\b(\d)\b", r"(?m)^x(\d+)$", r"(?x) x (\d) # the digit"])
@pytest.mark.parametrize("padding", ["", "y" * 2_500 + "\n"], ids=["short", "long"])
def test_a_pattern_gives_the_last_match_that_python_finds(pattern, padding):
    classes = ("0", "1", "10", "11")
    random = np.random.default_rng(0)
    texts = [padding + "".join(random.choice(list("01x \n"), 9)) for _ in range(60)]
    last = [(re.findall(pattern, text) or [None])[-1] for text in texts]
    assert [label for label, _ in read(texts, classes, pattern)] == [g if g in classes else None for g in last]


@pytest.mark.parametrize(("count", "stated"), [(250, True), (2_000, False)])
def test_classes_too_many_to_search_for_are_still_read_as_the_whole_text(count, stated):
    classes = [f"some long kind of intent number {number} of the bank" for number in range(count)]
    found = read([f"**{classes[7].upper()}**", f"Answer: {classes[5]}", f"{classes[3]}. So.", '{"a": 1}'], classes)
    assert [label for label, _ in found[:2]] == [classes[7], classes[5] if stated else None]


def test_texts_and_patterns_that_stall_other_engines_are_read():
    texts = ["A" * 200_000, "(" * 200_000, "Answer: " * 25_000 + "B", "<think>" * 25_000, '{"label":' * 20_000]
    assert [label for label, _ in read(texts, LETTERS)] == [None, None, "B", None, None]
    assert read(texts[:1], LETTERS, ".*[^A-Z]|([A-Z])") == [("A", "pattern")]
    assert read(texts[:1], LETTERS, "(A+)+B") == [(None, None)]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("(A", "unclosed group"),
        ("(?<=x)(A)", "look-around"),
        ("(?:A)", "has no group"),
        (r"(\w{999}){99}", "too large"),
    ],
)
def test_a_bad_pattern_is_refused(pattern, words):
    with pytest.raises(InputError, match=words):
        read(["A"], LETTERS, pattern)
