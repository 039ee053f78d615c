"""The names that people and tools give to columns and classes. To teach the reader a new one, add it here."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

# A name is one of a role's words among any fillers: y_true, oof_pred_proba, top-1-预测名称. Words are patterns.
_FILLERS = (
    "y labels label classes class category names name text idx index ids id values value val test oof top1 "
    "final model outcome for of is 标签 类别 名称 结果 情况 值 类 的 编号 標籤 類別 "
    "klassen? wert classe clase valeurs? valor(?:es|e)? [eé]ti(?:quett[ea]|queta|chetta) r[oó]tulo kelas s[ıi]n[ıi]f "
    "класс метка значение ラベル クラス 値 레이블 라벨 클래스 값"
)
_WORDS = {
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

# Whole names, compared without case, spaces or punctuation.
_NAMES = {
    "weak_truth": "label labels target targets obs class y ytest yval category tags answer outcome labelid "
    "labelids labelname labeltext classid classname targetname 标签 类别 標籤 類別",
    "score": "p phat",
    "fold": "fold folds foldid foldidx kfold cvfold resample 折 折数",
    "repeat": "repeat rep repetition repeatid 重复",
    "dataset": "dataset 数据集",
    "run": "run",  # a data set or a seed
    "seed": "seed seeds randomseed randomstate seedid 种子 随机种子",
    "split": "split datasplit subset partition 划分",
    "model": "model modelname classifier config wflowid 模型 模型名称",
    "count": "n count counts cnt count1 freq frequency 人数 个数 数量 频数 计数 样本数",
    "weight": "sampleweight sampleweights weights 权重",
    "row_number": "rowindex row",  # caret and tidymodels number the examples
    "id": "id idx index inst instance uid uuid guid 编号 序号",
    "tp": "tp truepositive truepositives 真正例 真阳性",
    "fp": "fp falsepositive falsepositives 假正例 假阳性",
    "fn": "fn falsenegative falsenegatives 假反例 假负例 假阴性",
    "tn": "tn truenegative truenegatives 真反例 真负例 真阴性",
}
_ID_SUFFIX = re.compile(r".+(?:[\W_][iI][dD]|[a-z0-9]I[dD]|[^\x00-\x7f](?i:id))$")
_NOT_A_ROLE = re.compile(
    r"(?:is)?(?:in)?correct|errors?|wrong|match|hit|(?:test|final)scores?|.*正确|.*错误|top(?!1\D|1$)(?:\d+|n|k).*",
)
# Columns that were worked out from a model's answer: loss, val_ce_loss, is_correct, top2_margin.
_OUTCOME = re.compile(
    r"(?:is|was|sample|example|val|test|eval|train|log|ce|bce|abs|sq|squared|model|top\d|max|min)*"
    r"(?:loss(?:es)?|nll|entropy|crossentropy|margin|residual|uncertainty|perplexity|brier|right|mistake|"
    r"misclassified|accuracy|acc|agree(?:s|ment)?|suspectlabel|损失|熵)",
)

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"  # scripts without spaces between words, for Polars' patterns
TOTALS = frozenset(["all", "total", "totals", "sum", "grandtotal", "support", "合计", "总计", "总数"])
SUMMARIES = TOTALS | {"mean", "average", "avg", "std", "sd", "overall", "accuracy", "平均", "平均值", "均值", "标准差"}
MARGIN_RATES = frozenset(["classerror", "error", "rate", "precision", "recall", "accuracy", "查准率", "召回率"])
SEED_WORDS = frozenset(["seed", "run", "trial", "rep", "repeat", "repetition", "replicate", "attempt", "iteration"])
CLASS_LISTS = ("classes", "classnames", "targetnames", "labelnames", "labels", "classlabels", "categories", "类别")
MISSING_WORDS = frozenset(["na", "n/a", "#n/a", "<na>", "nan", "none", "null", "?"])
IGNORE_INDEX = "-100"  # PyTorch and Hugging Face give it to padding, and to other rows that are not to be scored
UNCOMPUTED = "#UNCOMPUTED!"  # stands for a workbook's formula that has no stored result
CELL_ERRORS = frozenset(["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", UNCOMPUTED])
_SPLITS = {
    "train": r"train(?:ing)?|trn|训练|訓練",
    "valid": r"val(?:id(?:ation)?)?|dev|验证|驗證|开发",
    "test": r"test(?:ing)?|tst|holdout|heldout|测试|測試",
}
# Each conventional positive class, and its opposite.
OPPOSITES = {
    "1": "0", "True": "False", "yes": "no", "y": "n", "positive": "negative", "pos": "neg",
    "是": "否", "正例": "反例", "正类": "负类", "阳性": "阴性", "正": "负", "正样本": "负样本", "陽性": "陰性",
}  # fmt: skip
POSITIVE_WORDS = frozenset(map(str.casefold, OPPOSITES))
NEGATIVE_WORDS = frozenset(map(str.casefold, OPPOSITES.values()))


def plain(name: str) -> str:
    """Reduce a name to its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def _any_of(words: str) -> str:
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)) + ")"


def _side_words(role: str) -> str:
    return f"{_FILLERS} {_WORDS['pred']}" if role == "score" else _FILLERS


_BY_NAME = {name: role for role, names in _NAMES.items() for name in names.split()}
_PATTERNS = {
    role: re.compile(
        f"{_any_of(_side_words(role))}{{0,3}}{_any_of(words)}{_any_of(f'{_side_words(role)} {words}')}{{0,3}}",
    )
    for role, words in _WORDS.items()
}


_AXES = {"test": "pred", "output": "pred", "disease": "truth", "condition": "truth", "检测": "pred"}


def _with_axis(role: str) -> list[re.Pattern[str]]:
    word = _any_of(" ".join([_WORDS[role], *(word for word, axis in _AXES.items() if axis == role)]))
    link = r"(?:[\s_]*(?:as|class|label|类别|结果))?(?:[\s_.:：=]+|-(?!\d)|(?<=[\u2e80-\ud7ff])[为為是]?)"
    before, after = rf"(?:y_)?{word}{link}(.+)", rf"(.+?)(?:\s*[(（]{word}[)）]|[\s_.-]{word})"
    return [re.compile(pattern, re.IGNORECASE) for pattern in (before, after)]


_WITH_AXIS = {role: _with_axis(role) for role in ("truth", "pred")}


def role_of(column: str) -> str | None:
    """Return the role that a column's name suggests; "other" for a name that rules every role out."""
    name = plain(column)
    if name in _BY_NAME:
        return _BY_NAME[name]
    if _NOT_A_ROLE.fullmatch(name):
        return "other"
    if re.search(r"[\W_][as]$", column, re.IGNORECASE):
        return None  # `prob_a` is not `proba`
    role = next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(name)), None)
    return role or ("id" if _ID_SUFFIX.fullmatch(column[-60:]) else None)


def words_of(name: str) -> list[str]:
    """Split a name at punctuation, and where camel case starts a word."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]))


def is_outcome(name: str) -> bool:
    """Tell whether a column's name says that it holds the truth, a model's output, or how right that is."""
    if role_of(name) in ("truth", "pred", "score", "tp", "fp", "fn", "tn") or _OUTCOME.fullmatch(plain(name)):
        return True
    words = [word.casefold() for word in words_of(name)]
    is_output = any(
        role_of(word) == "pred" or re.fullmatch("probs?|proba|logits?|(in)?correct", word) for word in words
    )
    return is_output or (role_of(name) == "other" and not plain(name).startswith(("top", "test", "final")))


def axis_of(text: str) -> str | None:
    """Return "truth" or "pred", if a heading over or beside a confusion matrix names one of them."""
    roles = (_AXES.get(plain(word)) or role_of(word) for word in (text, *reversed(words_of(text))))
    return next(
        ("pred" if role == "pred" else "truth" for role in roles if role in ("truth", "weak_truth", "pred")),
        None,
    )


@cache
def without_axis(name: str) -> tuple[str, str | None]:
    """Split a name such as `Predicted cat`, `cat (actual)` or 实际为正 into its class and its axis."""
    for role, patterns in _WITH_AXIS.items():
        for pattern in patterns:
            if (found := pattern.fullmatch(name)) and role_of(found[1]) not in ("truth", "pred", "weak_truth"):
                return found[1], role
    return name, None


def split_of(value: str) -> str | None:
    """Return "train", "valid" or "test", if a value of a split column is a word for one of them."""
    return next(
        (part for part, word in _SPLITS.items() if re.fullmatch(f"(?:{word})(?:set|data|集)?", plain(value))),
        None,
    )


@cache
def role_words(role: str) -> str:
    """Return a regular expression for any word that can be part of the name of a role's column."""
    return _any_of(f"{_side_words(role)} {_WORDS[role]} {_NAMES.get(role, '')}")


def are_opposites(labels: Iterable[str]) -> bool:
    """Tell whether these are a conventional pair of classes, such as yes and no."""
    folded = set(map(str.casefold, labels))
    return any({yes.casefold(), no.casefold()} == folded for yes, no in OPPOSITES.items())


def says_probability(name: str) -> bool:
    """Tell whether a column's name says that it holds probabilities."""
    return bool(re.search("prob|概率|機率|^p[^a-z]", name.casefold()))


def class_list(lengths: Mapping[str, int]) -> str | None:
    """Find, among named arrays of these lengths, the short one that lists the classes."""
    return next(
        (key for key, size in lengths.items() if plain(key) in CLASS_LISTS and size < max(lengths.values())),
        None,
    )
