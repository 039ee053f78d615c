"""The names that people and tools give to columns and classes. To teach the reader a new one, add it here."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

# A name is one of a role's words among any fillers: y_true, oof_pred_proba, top-1-预测名称. Words are patterns.
_FILLERS = (
    "y labels label classes class category names name text idx index ids id values value val test oof top1 "
    "final model outcome answer for of is 标签 标记 答案 类别 名称 结果 情况 值 类 的 编号 標籤 類別 "
    "klassen? wert classe clase valeurs? valor(?:es|e)? [eé]ti(?:quett[ea]|queta|chetta) r[oó]tulo kelas s[ıi]n[ıi]f "
    "класс метка значение ラベル クラス 値 레이블 라벨 클래스 값"
)
_ROLE_WORDS = {
    "truth": "groundtruth ground truth true actuals actual gold gt real observed references reference expected "
    "真实 实际 标注 真值 真實 實際 金标准 正解 実際 真の 실제 정답 tats(?:ä|ae)chlich(?:e[rns]?)? "
    "wahre[rns]? wahrheit r[eé]el(?:le)?s? vraie? observ(?:é|ée|ad[oa]) reales? reais verdade(?:i?r[oa])? "
    "effettiv[oa] werkelijke? ger[cç]ek aktual sebenarnya rzeczywist[aey] thựctế "
    "(?:истинн|реальн)(?:ый|ая|ое|ые) факт(?:ическ(?:ий|ая|ое|ие))?",
    "pred": "predictions prediction predicted predict preds pred hat estimate guess classified scored 识别 预测 "
    "預測 予測 予想 예측 vorhersagen? vorhergesagt(?:e[rns]?)? prognose pr[eé]dite?s? prédictions? "
    "predicci[oó]n predich[oa]s? previst[oa] predit[oa] previs(?:[aã]o|ione) predi[cç][aã]o predett[oa] "
    "predizione voorspel(?:de?|ling) tahmin prediksi przewidywan[aey] predykcja dựđoán прогноз "
    "предсказан(?:ие|ия|о|н(?:ый|ая|ое|ые))",
    "score": "probabilities probability probas proba probs prob scores score logits logit confidences confidence "
    "conf decisionfunction decision softmax logp logprob 概率 得分 分数 置信度 機率",
}

# These name the truth, or else a flag that says whether the model was right.
_RIGHT_ANSWERS = "correctanswer correctlabel correctclass correctoption correctchoice rightanswer 正确答案 标准答案"

# Whole names, compared without case, spaces or punctuation. A weak truth's name may as well be a prediction's.
_WHOLE_NAMES = {
    "weak_truth": "label labels target targets obs class y ytest yval category tags answer outcome labelid "
    "labelids labelname labeltext classid classname targetname 标签 类别 標籤 類別 " + _RIGHT_ANSWERS,
    "score": "p phat",
    "fold": "folds resample 折 折数",
    "repeat": "repeat rep repetition repeatid 重复",
    "dataset": "dataset 数据集",
    "run": "run",  # a data set or a seed
    "seed": "seed seeds randomseed randomstate seedid 种子 随机种子",
    "split": "split datasplit subset partition 划分",
    "model": "model modelname classifier config wflowid 模型 模型名称",
    "count": "n count counts cnt count1 freq frequency 人数 个数 数量 频数 计数 样本数",
    "weight": "sampleweight sampleweights samplingweight caseweight caseweights instanceweight weights 权重 样本权重",
    "row_number": "rowindex row",  # caret and tidymodels number the examples
    "id": "id idx index inst instance uid uuid guid 编号 序号",
    "tp": "tp truepositive truepositives 真正例 真阳性",
    "fp": "fp falsepositive falsepositives 假正例 假阳性",
    "fn": "fn falsenegative falsenegatives 假反例 假负例 假阴性",
    "tn": "tn truenegative truenegatives 真反例 真负例 真阴性",
}
# A language model's raw output, alone or in a longer name; and the texts of a task, which may state its answer too.
_RESPONSE_WORD = r"answers?|responses?|resps?|outputs?|completions?|generations?|generated|repl(?:y|ies)"
_CHINESE_RESPONSE_WORD = "回答|回复|答复|答案|输出|生成|响应"
_BARE_RESPONSE = re.compile(
    rf"(?:raw|full|model|llm|原始|模型)*(?:{_RESPONSE_WORD}|{_CHINESE_RESPONSE_WORD})(?:raw|text|内容)?"
)
_TASK_TEXT_WORD = "prompt|question|input|options|choices|solution|explanation|rationale|reason|reasoning"
_CHINESE_TASK_TEXT_WORD = "问题|题目|提示|选项|解析|理由|参考"
# Words that name an axis of a confusion matrix, though no column.
_AXIS_WORDS = {"test": "pred", "output": "pred", "disease": "truth", "condition": "truth", "检测": "pred"}

# The fold in which a row was held out: fold, outer_fold, cv_fold_number. An inner fold only served for tuning.
_FOLD = re.compile(r"(?:outer|cv|k|oof|test|val|valid|validation){0,2}fold(?:id|idx|index|no|nr|num|number)?")
_ID_SUFFIX = re.compile(r".+(?:[\W_][iI][dD]|[a-z0-9]I[dD]|[^\x00-\x7f](?i:id))$")
_NOT_A_ROLE = re.compile(
    r"(?:is)?(?:in)?correct|errors?|wrong|match|hit|(?:test|final)scores?|.*正确|.*错误|top(?!1\D|1$)(?:\d+|n|k).*",
)
# Columns that were worked out from a model's answer: loss, val_ce_loss, is_correct, top2_margin.
_DERIVED_FROM_OUTPUT = re.compile(
    r"(?:is|was|sample|example|val|test|eval|train|log|ce|bce|abs|sq|squared|model|top\d|max|min)*"
    r"(?:loss(?:es)?|nll|entropy|crossentropy|margin|residual|uncertainty|perplexity|brier|right|mistake|"
    r"misclassified|accuracy|acc|agree(?:s|ment)?|suspectlabel|损失|熵)",
)

# What a record calls the parts of a span, as plain names. Of several, the first is taken.
_OFFSET_NAMES = "{}char char{} {} {}offset offset{} {}pos {}position {}idx {}index span{} token{} {}token"
_SPAN_FIELDS = {
    "type": "entitygroup label labels entitytype entitylabel nerlabel type tag category class labelname entity 类型",
    "score": "score confidence confidencescore nerconfidence conf probability prob proba probs",
    "text": "text word mention surface",
}
SPAN_FIELDS = {part: names.split() for part, names in _SPAN_FIELDS.items()}
SPAN_OFFSETS = [
    (name.format(start), name.format(end))
    for name in _OFFSET_NAMES.split()
    for start, end in (("start", "end"), ("begin", "end"), ("start", "stop"), ("from", "to"))
]
# Words in the name of a column of tags or spans that say only that; and those for other notes on each token.
_ENTITY_WORDS = (
    "ner tag tags entity entities ent ents span spans slot slots bio iob mention mentions annotation annotations "
    "seq sequence sequences list"
)
_OTHER_ANNOTATIONS = "pos upos xpos chunk chunks dep deprel input mask words tokens offsets"
ENTITY_WORDS = frozenset(_ENTITY_WORDS.split())
OTHER_ANNOTATIONS = frozenset(_OTHER_ANNOTATIONS.split())

# The columns of a table that has a token in each row, as patterns for their plain names.
_NUMBERED = "(?:id|idx|index|no|nr|num|number|编号|序号|号)"
_TOKEN_TABLE_NAMES = {
    "token": "(?:tokens?|words?|subwords?|wordpieces?|chars?|characters?|form)(?:text|str)?|词语?|单词|字符?",
    "position": f"(?:token|tok|word|char|词|字){_NUMBERED}|position|tid|wid",
    "sentence": f"(?:sentence|sent|sequence|seq|utterance|utt|句子?){_NUMBERED}?|sid",
    "document": f"(?:document|doc|article|abstract|file|note|文档|文章){_NUMBERED}?|(?:file|doc|document)name|pmid",
    "annotation": f".*(?:tag|label|entity|ent|ner|pos|span|chunk|type|class|pred|true|gold){_NUMBERED}",
}

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"  # scripts without spaces between words, for Polars' patterns
TOTALS = frozenset(["all", "total", "totals", "sum", "grandtotal", "support", "合计", "总计", "总数"])
SUMMARIES = TOTALS | {"mean", "average", "avg", "std", "sd", "overall", "accuracy", "平均", "平均值", "均值", "标准差"}
MARGIN_RATES = frozenset(["classerror", "error", "rate", "precision", "recall", "accuracy", "查准率", "召回率"])
SEED_WORDS = frozenset(["seed", "run", "trial", "rep", "repeat", "repetition", "replicate", "attempt", "iteration"])
# Words in the name of a column that numbers a language model's answers to one item.
SAMPLE_WORDS = frozenset(["sample", "samples", "draw", "rollout", "generation", "completion", "采样", "采样序号"])
CLASS_LISTS = ("classes", "classnames", "targetnames", "labelnames", "labels", "classlabels", "categories", "类别")
MISSING_WORDS = frozenset(["na", "n/a", "#n/a", "<na>", "nan", "none", "null", "?"])
IGNORE_INDEX = "-100"  # PyTorch and Hugging Face give it to padding, and to other rows that are not to be scored
DOCUMENT_START = "-DOCSTART-"  # stands in place of a token, in CoNLL's files
UNCOMPUTED = "#UNCOMPUTED!"  # stands for a workbook's formula that has no stored result
CELL_ERRORS = frozenset(["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", UNCOMPUTED])
_SPLITS = {
    "train": r"train(?:ing)?|trn|insample|训练|訓練",
    "valid": r"val(?:id(?:ation)?)?|dev|eval(?:uation)?|验证|驗證|开发",
    "test": r"test(?:ing)?|tst|holdout|heldout|outofsample|测试|測試",
}
# Each conventional positive class, and its opposite.
OPPOSITES = {
    "1": "0",
    "True": "False",
    "yes": "no",
    "y": "n",
    "positive": "negative",
    "pos": "neg",
    "是": "否",
    "正例": "反例",
    "正类": "负类",
    "阳性": "阴性",
    "正": "负",
    "正样本": "负样本",
    "陽性": "陰性",
}
POSITIVE_WORDS = frozenset(map(str.casefold, OPPOSITES))
NEGATIVE_WORDS = frozenset(map(str.casefold, OPPOSITES.values()))

_LONGEST_NAME_READ = 200  # characters; the rest of a name is ignored
_LONGEST_ID_NAME_READ = 60


def plain(name: str) -> str:
    """Reduce a name to its letters and digits, in lower case."""
    folded = unicodedata.normalize("NFKC", name[:_LONGEST_NAME_READ]).casefold()
    return re.sub(r"[\W_]+", "", folded)


def words_of(name: str) -> list[str]:
    """Split a name at punctuation, and where camel case starts a word."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:_LONGEST_NAME_READ])
    return re.findall(r"[^\W_]+", spaced)


def _any_of(words: str) -> str:
    """Return a pattern for any one of these space-separated patterns, which tries the longest first."""
    longest_first = sorted(words.split(), key=len, reverse=True)
    return f"(?:{'|'.join(longest_first)})"


def _fillers_of(role: str) -> str:
    """Return the words that may stand beside a role's own. A score's name may also say `predicted`."""
    return f"{_FILLERS} {_ROLE_WORDS['pred']}" if role == "score" else _FILLERS


@cache
def _name_pattern(role: str) -> re.Pattern[str]:
    """Compile the pattern for a plain name: one of the role's words, with up to three others on each side."""
    before = _any_of(_fillers_of(role))
    word = _any_of(_ROLE_WORDS[role])
    after = _any_of(f"{_fillers_of(role)} {_ROLE_WORDS[role]}")
    return re.compile(f"{before}{{0,3}}{word}{after}{{0,3}}")


@cache
def _class_with_axis_patterns(axis: str) -> list[re.Pattern[str]]:
    """Compile the patterns for a class with a word for this axis before it, or after it. Their group is the class."""
    axis_words = [word for word, its_axis in _AXIS_WORDS.items() if its_axis == axis]
    word = _any_of(" ".join([_ROLE_WORDS[axis], *axis_words]))
    link = r"(?:[\s_]*(?:as|class|label|类别|结果))?(?:[\s_.:：=]+|-(?!\d)|(?<=[\u2e80-\ud7ff])[为為是]?)"
    word_first = rf"(?:y_)?{word}{link}(.+)"
    word_last = rf"(.+?)(?:\s*[(（]{word}[)）]|[\s_.-]{word})"
    return [re.compile(word_first, re.IGNORECASE), re.compile(word_last, re.IGNORECASE)]


_ROLE_BY_WHOLE_NAME = {name: role for role, names in _WHOLE_NAMES.items() for name in names.split()}


def role_of(column: str) -> str | None:
    """Return the role that a column's name suggests; "other" for a name that rules every role out."""
    name = plain(column)
    if name in _ROLE_BY_WHOLE_NAME:
        return _ROLE_BY_WHOLE_NAME[name]
    if _FOLD.fullmatch(name):
        return "fold"
    if _NOT_A_ROLE.fullmatch(name):
        return "other"
    if re.search(r"[\W_][as]$", column, re.IGNORECASE):
        return None  # `prob_a` is not `proba`
    for role in _ROLE_WORDS:
        if _name_pattern(role).fullmatch(name):
            return role
    if _ID_SUFFIX.fullmatch(column[-_LONGEST_ID_NAME_READ:]):
        return "id"
    return None


def token_role_of(column: str) -> str | None:
    """Return what a column's name suggests in a table of tokens: a key of `_TOKEN_TABLE_NAMES`."""
    name = plain(column)
    return next((role for role, pattern in _TOKEN_TABLE_NAMES.items() if re.fullmatch(pattern, name)), None)


def is_outcome(name: str) -> bool:
    """Tell whether a column's name says that it holds the truth, a model's output, or how right that is."""
    role = role_of(name)
    if role in ("truth", "pred", "score", "tp", "fp", "fn", "tn") or _DERIVED_FROM_OUTPUT.fullmatch(plain(name)):
        return True
    if any(_is_word_for_output(word.casefold()) for word in words_of(name)):
        return True
    return role == "other" and not plain(name).startswith(("top", "test", "final"))


def _is_word_for_output(word: str) -> bool:
    return role_of(word) == "pred" or bool(re.fullmatch("probs?|proba|logits?|(in)?correct", word))


def axis_of(text: str) -> str | None:
    """Return "truth" or "pred", if a heading over or beside a confusion matrix names one of them.

    The whole heading is tried first, and then each word from the last.
    """
    for word in (text, *reversed(words_of(text))):
        role = _AXIS_WORDS.get(plain(word)) or role_of(word)
        if role == "pred":
            return "pred"
        if role in ("truth", "weak_truth"):
            return "truth"
    return None


@cache
def without_axis(name: str) -> tuple[str, str | None]:
    """Split a name such as `Predicted cat`, `cat (actual)` or 实际为正 into its class and its axis."""
    for axis in ("truth", "pred"):
        for pattern in _class_with_axis_patterns(axis):
            match = pattern.fullmatch(name)
            if match and role_of(match[1]) not in ("truth", "pred", "weak_truth"):
                return match[1], axis
    return name, None


def split_of(value: str) -> str | None:
    """Return "train", "valid" or "test", if a value of a split column is a word for one of them."""
    for split, words in _SPLITS.items():
        if re.fullmatch(f"(?:{words})(?:set|data|集)?", plain(value)):
            return split
    return None


def flagged_split(name: str) -> str | None:
    """Return the split that a flag such as `is_train`, `in_val` or `test_mask` is named for."""
    return split_of(re.sub(r"^(?:is|in|for|usedfor|是否为?)(?!sample)|(?:flag|mask)$", "", plain(name)))


def says_response(name: str) -> bool:
    """Tell whether a column has a name such as `response`, `llm_answer` or `模型回复`."""
    return _has_word(name, _RESPONSE_WORD, _CHINESE_RESPONSE_WORD)


def is_bare_response_name(name: str) -> bool:
    """Tell whether a name such as `raw_output` says that the column holds responses, and not whose they are."""
    return bool(_BARE_RESPONSE.fullmatch(plain(name)))


def says_task_text(name: str) -> bool:
    """Tell whether a column has a name such as `prompt` or `solution`, and is not `prompt_2_response`."""
    is_gold = any(role_of(word) == "truth" for word in words_of(name))
    return is_gold or (_has_word(name, _TASK_TEXT_WORD, _CHINESE_TASK_TEXT_WORD) and not says_response(name))


def _has_word(name: str, spaced: str, unspaced: str) -> bool:
    """Tell whether a word of a name matches `spaced`, or any part of it `unspaced`."""
    return any(re.fullmatch(spaced, word.casefold()) or re.search(unspaced, word) for word in words_of(name))


def says_right_answer(name: str) -> bool:
    """Tell whether a column has a name such as `correct_answer`."""
    return plain(name) in _RIGHT_ANSWERS.split()


def says_correct(name: str) -> bool:
    """Tell whether a column's name is that of a flag for the rows that the model got right."""
    return bool(re.fullmatch("(?:is|was)?(?:correct|right|match|hit)|(?:是否|预测)正确", plain(name)))


@cache
def role_words(role: str) -> str:
    """Return a regular expression for any word that can be part of the name of a role's column."""
    return _any_of(f"{_fillers_of(role)} {_ROLE_WORDS[role]} {_WHOLE_NAMES.get(role, '')}")


def are_opposites(labels: Iterable[str]) -> bool:
    """Tell whether these are a conventional pair of classes, such as yes and no."""
    folded = {label.casefold() for label in labels}
    return any({positive.casefold(), negative.casefold()} == folded for positive, negative in OPPOSITES.items())


def says_probability(name: str) -> bool:
    """Tell whether a column's name says that it holds probabilities."""
    return bool(re.search("prob|概率|機率|^p[^a-z]", name.casefold()))


def class_list(lengths: Mapping[str, int]) -> str | None:
    """Find, among named arrays of these lengths, the short one that lists the classes."""
    for name, length in lengths.items():
        if plain(name) in CLASS_LISTS and length < max(lengths.values()):
            return name
    return None
