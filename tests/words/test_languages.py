"""Every stage's errors come in the caller's language, with options as the caller writes them."""

import re

import pytest
from helpers import EXAMPLES

import reportgen

DATA = EXAMPLES / "homework.csv"


@pytest.mark.parametrize(
    "words",
    [
        ["check", DATA, "--gate", "recall[nothing]>=0.5"],
        ["check", DATA, "--gate", "accuracy.change>=0"],
        ["check", DATA, "--gate", "accuracy{region=north}>=0.5"],
        ["check", DATA, "--gate", "accuracy is high"],
        ["check", DATA],
        ["metrics", DATA, "--confidence", "2"],
        ["metrics", DATA, "--primary", "tp"],
        ["metrics", DATA, "--tune-on", "valid"],
        ["export", DATA, "--chart", "nothing", "-o", "chart.svg"],
        ["publish", "--to", "site", "--rebuild"],
    ],
    ids=lambda words: " ".join(word for word in words if isinstance(word, str)),
)
def test_an_error_is_wholly_in_chinese(words, run):
    outcome = run(*words, "--lang", "zh", "--quiet")
    assert outcome.code == 2
    without_quotes = re.sub("'.*?'", "", outcome.err)
    assert re.search("[\u4e00-\u9fff]{2}", without_quotes.removeprefix("错误："))
    assert not re.search("[a-z]+ [a-z]+ [a-z]+", without_quotes)


def test_python_gets_keywords_in_its_own_language():
    with pytest.raises(reportgen.InputError, match=r"`confidence` 须在 0\.5 到 0\.9999 之间"):
        reportgen.evaluate([0, 1], [0, 1], confidence=2, lang="zh")
    with pytest.raises(reportgen.InputError, match=r"`confidence` must be from 0\.5 to 0\.9999"):
        reportgen.evaluate([0, 1], [0, 1], confidence=2)
