"""Which labels are the same class, and which class each score column is of."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, listed, quoted
from reportgen.inputs.assumptions import assumed
from reportgen.inputs.label_sets import evidence_of_sets
from reportgen.inputs.layout.records import Field
from reportgen.inputs.spelling import as_number, is_fraction, natural_order
from reportgen.inputs.survey import Facts
from reportgen.inputs.vocabulary import MISSING_WORDS, OPPOSITES
from reportgen.results.records import Finding

_BOOLEANS = {"False": "0", "True": "1"}
_FEW = 10


@dataclass(frozen=True)
class Entrant:
    """A model as it was read."""

    name: str
    table: str
    truth_column: str
    facts: Facts
    scores: Field | None
    follows_sklearn: bool = False  # arrays from Python: columns without names are in sorted order

    @property
    def score_names(self) -> tuple[str, ...]:
        return self.scores.names if self.scores else ()

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self.table}: {problem}")


def _seen(entrants: Iterable[Entrant]) -> tuple[Counter[str], Counter[str], set[str]]:
    truth, pred, scored = Counter[str](), Counter[str](), set[str]()
    for entrant in entrants:
        truth.update(entrant.facts.truth)
        pred.update(entrant.facts.pred or {})
        scored.update(entrant.score_names if entrant.scores and entrant.scores.by_name else ())
    return truth, pred, scored


def missing_words(entrants: Sequence[Entrant], named: Iterable[str], notes: list[Finding]) -> frozenset[str]:
    """NA and its like are classes where truth and model both use them, among labels that are text."""
    truth, pred, scored = _seen(entrants)
    words = {label for label in truth.keys() | pred.keys() if label.casefold() in MISSING_WORDS} - set(named)
    among_text = any(as_number(label) is None and label not in _BOOLEANS for label in truth.keys() - words)
    classes = {
        word
        for word in words
        if word in scored or (among_text and word in truth and word in pred and word not in ("nan", "NaN"))
    }
    notes += [assumed("word_is_class", label=word) for word in sorted(classes)]
    return frozenset(words - classes)


def _case_aliases(entrants: Sequence[Entrant], notes: list[Finding]) -> dict[str, str]:
    truth, pred, _ = _seen(entrants)
    scored = [set(entrant.score_names) for entrant in entrants]
    spellings = defaultdict(list)
    for label in sorted(set().union(truth, pred, *scored), key=lambda label: (-truth[label], -pred[label], label)):
        spellings[label.casefold()].append(label)
    alike = [labels for labels in spellings.values() if len(labels) > 1]

    def are_real(labels: list[str]) -> bool:
        return sum(label in truth and label in pred for label in labels) > 1 or any(
            len(own.intersection(labels)) > 1 for own in scored
        )

    if any(map(are_real, alike)):
        # Where case tells some classes apart, it does so for all: a rare letter may never be predicted.
        notes.append(assumed("case_apart", classes=[label for labels in alike for label in labels][:_FEW]))
        alike = [
            [labels[0], other]
            for labels in alike
            for other in labels[1:]
            if sum(label in truth for label in labels) == 1 and other not in pred and not are_real(labels)
        ]
    for labels in alike[:_FEW]:
        if any(label in truth or label in pred for label in labels[1:]):
            notes.append(assumed("case_merged", risky=labels[1] in truth, classes=labels[1:], label=labels[0]))
    return {other: labels[0] for labels in alike for other in labels[1:]}


def _boolean_aliases(entrants: Sequence[Entrant], notes: list[Finding]) -> dict[str, str]:
    truth, pred, scored = _seen(entrants)
    labels = truth.keys() | pred.keys() | scored
    if not (labels <= {*_BOOLEANS, "0", "1"} and labels & _BOOLEANS.keys() and labels & {"0", "1"}):
        return {}
    notes.append(assumed("booleans"))
    return {number: word for word, number in _BOOLEANS.items()} if truth.keys() <= _BOOLEANS.keys() else dict(_BOOLEANS)


def _numbers(count: int, first: int = 0) -> list[str]:
    return [str(first + at) for at in range(count)]


def _predictions_agree(entrant: Entrant, order: Sequence[str], aliases: Mapping[str, str]) -> bool | None:
    """Whether each class's column stands out on the rows that are predicted as that class."""
    by_pred = entrant.facts.by_pred
    if len(by_pred) < 2:
        return None
    overall = sum(own.sums for own in by_pred.values()) / sum(own.rows for own in by_pred.values())
    right = sum(
        own.rows
        for label, own in by_pred.items()
        if order[int(np.argmax(own.sums / own.rows - overall))] == aliases.get(label, label)
    )
    return right >= 0.9 * sum(own.rows for own in by_pred.values())


def _numbered_columns(entrant: Entrant, labels: set[str], aliases: Mapping[str, str]) -> list[str]:
    """Columns 0..K-1 for K labels that are something else: in sorted order, if anything bears that out."""
    are_numbers = all(as_number(label) is not None for label in labels)
    order = natural_order(labels) if are_numbers else sorted(labels)
    is_usual = len(order) == 2 and any(
        [no.casefold(), yes.casefold()] == [own.casefold() for own in order] for yes, no in OPPOSITES.items()
    )
    agree = _predictions_agree(entrant, order, aliases)
    if agree or (agree is None and (are_numbers or is_usual or entrant.follows_sklearn)):
        return order
    raise entrant.refusal(
        f"the scores do not say which of the classes {listed(order)} each is for. "
        + (
            "Give `classes` in the order of the columns."
            if entrant.follows_sklearn
            else "Give --names FILE, with one class a line in the order of the scores."
        )
    )


def _match_scores(entrant: Entrant, aliases: dict[str, str], notes: list[Finding]) -> list[str]:
    """The class of each score column. Adds to `aliases` where the columns give names to numbered classes."""
    facts, names = entrant.facts, [aliases.get(name, name) for name in entrant.score_names]
    truth = {aliases.get(label, label) for label in facts.truth}
    labels = truth | {aliases.get(label, label) for label in facts.pred or ()}
    if len(set(names)) < len(names):
        raise entrant.refusal(
            f"two score columns are for the class {quoted(Counter(names).most_common(1)[0][0])}. Keep one."
        )
    if truth <= set(names):
        if entrant.scores and entrant.scores.is_vector and _predictions_agree(entrant, names, aliases) is False:
            raise entrant.refusal(f"the predictions do not fit the scores in the order {listed(names)}. Check --names.")
        return names
    is_doubtful = False
    first = int(truth == set(_numbers(len(names), 1)))
    if list(entrant.score_names) == _numbers(len(names)) and len(labels) == len(names):
        names = _numbered_columns(entrant, labels, aliases)
    elif truth <= set(_numbers(len(names), first)) and not any(as_number(name) is not None for name in names):
        # 1 means yes, wherever that column stands.
        order = (
            sorted(names, key=lambda name: name.casefold() in map(str.casefold, OPPOSITES))
            if _are_opposites(set(names))
            else names
        )
        aliases |= dict(zip(_numbers(len(names), first), order, strict=True))
        agree = _predictions_agree(entrant, names, aliases)
        if order != names and agree is not False:
            notes.append(assumed("by_meaning", classes=order))
            return names
        is_doubtful = agree is None and names != sorted(names)  # Tools number classes in sorted order.
        if agree is False:
            raise entrant.refusal(
                f"the predictions do not fit the score columns {listed(names)} taken in order. Give --names."
            )
    elif set(names) <= labels and entrant.scores and not (entrant.scores.is_vector and names == _numbers(len(names))):
        notes.append(
            assumed("unscored", risky=True, models=[entrant.name], classes=natural_order(truth - set(names))[:_FEW])
        )
        return names
    else:
        raise entrant.refusal(
            f"the {len(names)} scores are for {listed(names)}, but the truth has {listed(natural_order(truth))}. "
            "Say which is which with --names FILE (two columns, from and to). If they are "
            "models, give --score for each."
        )
    notes.append(
        assumed("by_position", risky=is_doubtful, models=[entrant.name], classes=names[:_FEW], count=len(names))
    )
    return names


def _check_labels(entrant: Entrant, aliases: Mapping[str, str], task: str | None, has_sets: bool) -> None:
    facts = entrant.facts
    truth, pred = ({aliases.get(label, label) for label in own or ()} for own in (facts.truth, facts.pred))
    if any(map(is_fraction, pred)) and not any(map(is_fraction, truth)):
        raise entrant.refusal(
            f"the predictions hold numbers such as {quoted(max(sorted(pred), key=is_fraction))}, which look like "
            "scores. Give them as --score."
        )
    for role, labels, others in (("truth", truth, pred), ("pred", pred, truth)):
        if (
            not has_sets
            and len(labels) > max(50, 0.9 * facts.rows)
            and len(labels & others) * 2 < len(labels)
            and entrant.facts.scores is None
        ):
            raise entrant.refusal(
                f"nearly every row has a label of its own ({listed(natural_order(labels), 3)}). These "
                f"look like ids: check --{role}."
            )
    if pred and truth and not truth & pred and (len(truth | pred) > 2 or not _are_opposites(truth | pred)):
        raise entrant.refusal(
            f"the truth has {listed(natural_order(truth), 4)} and the predictions have "
            f"{listed(natural_order(pred), 4)}: "
            "they share no label. Give --names FILE with two columns, from and to; or check --truth and --pred."
        )
    is_recoded = len(truth) == len(pred) and truth != pred and all(as_number(own) is not None for own in truth | pred)
    if task is None and not has_sets and is_recoded and facts.rows >= 10 * len(truth):
        gaps = {
            (as_number(a) or 0) - (as_number(b) or 0)
            for a, b in zip(natural_order(truth), natural_order(pred), strict=True)
        }
        if len(truth) == 2 or len(gaps) == 1:
            raise entrant.refusal(
                f"the truth has {listed(natural_order(truth), 4)} and the predictions have "
                f"{listed(natural_order(pred), 4)}, "
                "which look like two codings of the same classes. Recode one; or, if they do "
                "differ, give --task multiclass."
            )
    if task is None and not has_sets and (evidence := evidence_of_sets(truth | pred)):
        example = min(label for label in truth | pred if evidence.separator in label)
        raise entrant.refusal(
            f"{quoted(example)} could be one label or several. Give --task multiclass or --task multilabel."
        )


def _are_opposites(labels: set[str]) -> bool:
    return any({yes.casefold(), no.casefold()} == set(map(str.casefold, labels)) for yes, no in OPPOSITES.items())


@dataclass(frozen=True)
class Classes:
    names: list[str]
    aliases: dict[str, str]
    scored: dict[str, list[str]]  # for models with a score per class: the class of each of `score_names`

    def spelt(self, label: str) -> str:
        return self.aliases.get(label, label)


def settle_classes(entrants: Sequence[Entrant], task: str | None, has_sets: bool, notes: list[Finding]) -> Classes:
    aliases = _case_aliases(entrants, notes) | _boolean_aliases(entrants, notes)
    with_columns = [
        entrant
        for entrant in entrants
        if entrant.scores and entrant.scores.form == "scores" and len(entrant.score_names) > 1
    ]
    scored = {entrant.name: _match_scores(entrant, aliases, notes) for entrant in with_columns}
    for entrant in entrants:
        _check_labels(entrant, aliases, task, has_sets)
    scored = {model: [aliases.get(name, name) for name in names] for model, names in scored.items()}
    truth, pred, lone = _seen(entrant for entrant in entrants)
    lone = {
        name for entrant in entrants if entrant.name not in scored for name in lone.intersection(entrant.score_names)
    }
    names = {aliases.get(label, label) for label in (*truth, *pred, *lone)}.union(*scored.values())
    return Classes(natural_order(names), aliases, scored)
