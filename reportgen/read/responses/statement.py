"""The rule for a response that states its answer. The last statement counts, even if it cannot be read."""

import polars as pl

from reportgen.read.responses.class_names import BOUNDARY, ClassNames
from reportgen.read.responses.commitment import opening_class

ANSWER_WORDS = [
    "answer",
    "label",
    "verdict",
    "prediction",
    "classification",
    "correct option",
    "答案",
    "标签",
    "正确选项",
]
# These can be about something else, as in "Answer: B. Category: physics", so they count only without the others.
TOPIC_WORDS = [
    *("class", "category", "choice", "decision", "judgment", "sentiment", "intent", "rating", "score"),
    *("类别", "分类", "结论", "判断", "结果", "情感", "评分", "回答"),
]

_LINK = r"""[*_"]*(?: ?[:：]| is(?-u:\b)[*_]*:?| IS(?-u:\b):?|(?:应该|应当|应|就)?[是为选][:：]?)"""


def _cue(words: list[str]) -> str:
    """Make the pattern of `Answer:` and `答案是`. A few fixed cases of a word are found far faster than any case."""
    cases = dict.fromkeys(case for word in words for case in (word, word.capitalize(), word.title(), word.upper()))
    return f"(?:{'|'.join(cases)}){_LINK}"


CUE = rf"{_cue(ANSWER_WORDS)}|\\boxed\{{|<answer>|故选[:：]?"
_TOPIC_CUE = _cue(TOPIC_WORDS)

# What takes a statement back before it is made. A negation reaches to the end of its clause, a condition further.
_NEGATIONS = "not|never|cannot|no way|unlikely|doubt|unsure|unclear|wrong|incorrect|or|maybe|perhaps|might|may"
_CONDITIONS = "if|unless|whether|suppose|supposing|assuming"
_REPORTS = "says?|said|claims?|claimed|argues?|thinks|thought|believes"
_OTHERS = "reference|expected|gold|given|their|his|her|previous|original|initial"  # whose answer it is
_DOUBTS = [
    rf"{BOUNDARY}(?i:{_REPORTS})[:,]?(?: that)?(?i: the)?(?: correct)? ",
    rf"(?:{BOUNDARY}(?i:{_OTHERS})|[a-z]['’]s)(?: final)? ",
    r"(?:参考|学生的?|有人说|有人认为|之前的|原来的)",
    rf"(?:{BOUNDARY}(?i:{_NEGATIONS})|n['’]t){BOUNDARY}[^.,;:!?\n]*",
    rf"{BOUNDARY}(?i:{_CONDITIONS}){BOUNDARY}[^.;:!?\n]*",
    r"(?:不|没|并非|无法|错误|或|可能|也许|是否)[^。，；：！？.,\n]*",
    r"(?:如果|假如|假设|若)[^。；：！？.\n]*",
    r"(?i:example|e\.g\.|format|例如|格式)[\s*:：,，]*",
    r"[a-zA-Z]",  # The cue is the end of a longer word.
]
_DOUBT = f"(?:{'|'.join(_DOUBTS)})$"
_CONCLUSION = r"(?: (?:so|therefore|thus|hence) the(?: correct| final)? |(?:所以|因此)(?:正确|最终)?)$"


def statement(texts: pl.Series, names: ClassNames) -> pl.Series:
    r"""Take the class after the last `Answer:`, `the answer is`, `\boxed{` or `答案是`."""
    return _after_last(CUE, texts, names)


def statement_of_topic(texts: pl.Series, names: ClassNames) -> pl.Series:
    """Take the class after the last `Category:`, `the sentiment is` or `类别：`."""
    return _after_last(_TOPIC_CUE, texts, names, may_be_aside=True)


def _after_last(cue: str, texts: pl.Series, names: ClassNames, may_be_aside: bool = False) -> pl.Series:
    """Take the class after the last cue. Null without a cue, and empty if no class is stated there.

    A cue that may be an aside, as `Score: 0.9` is, leaves the text to the next rule if no class follows it, or if it
    comes more than once.
    """
    pieces = pl.col("pieces")
    is_clear = pieces.list.len() == 2 if may_be_aside else pieces.list.len() > 1
    split = pl.DataFrame({"text": texts}).select(pieces=pl.col("text").str.split(cue, literal=False))
    sides = split.select(
        before=pieces.list.get(-2, null_on_oob=True),
        after=pl.when(is_clear).then(pieces.list.last()),
    )
    # Statements repeat where responses do not, so each is judged once.
    distinct = sides.select(pl.col("after").drop_nulls().unique())
    judged = distinct.with_columns(stated=opening_class(pl.col("after"), names))
    stated = pl.col("after").replace_strict(judged["after"], judged["stated"], default=None, return_dtype=pl.String)
    if not may_be_aside:
        stated = stated.fill_null("")

    is_doubted = pl.col("before").str.contains(_DOUBT) & ~pl.col("before").str.contains(_CONCLUSION)
    return sides.select(pl.when(is_doubted).then(pl.lit("")).when(~is_doubted).then(stated)).to_series()
