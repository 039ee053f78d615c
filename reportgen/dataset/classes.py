"""The classes: which labels are the same one, and which are none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.columns.label_sets import likely_separator, one_or_several
from reportgen.dataset.profile import Profile
from reportgen.dataset.score_classes import match_scores
from reportgen.errors import InputError
from reportgen.findings import of_cells
from reportgen.findings.finding import Finding, warning_if
from reportgen.read.cells.spelling import (
    BOOLEANS,
    Spelling,
    as_number,
    canonical,
    in_order,
    is_fraction,
    loose,
    natural_order,
)
from reportgen.read.vocabulary import IGNORE_INDEX, MISSING_WORDS, are_opposites
from reportgen.words.messages import listed, names_remedy, option, quoted, repeated_option, suggestion, tr

_FEW = 10


@dataclass(frozen=True)
class Classes:
    """The classes of all models together."""

    names: list[str]
    aliases: dict[str, str]  # other spellings of the names
    scored: dict[str, list[str]]  # for models with a score per class: the class of each score column
    spelling: Spelling
    notes: list[Finding]

    def of(self, label: str) -> str:
        """Return the class of a label."""
        return self.aliases.get(label, label)

    def named(self, wanted: str, role: str) -> str:
        """Return the class that an option names, in any spelling."""
        for label in (canonical(wanted), self.spelling.name(wanted)):
            if self.of(label) in self.names:
                return self.of(label)
        alike = [name for name in self.names if loose(name) == loose(canonical(wanted))]
        if len(alike) != 1:
            choices = suggestion(wanted, self.names)
            raise InputError(
                tr(
                    "{flag} {wanted} is not one of the classes. {choices}",
                    flag=option(role),
                    wanted=quoted(wanted),
                    choices=choices,
                ),
            )
        return alike[0]


def _seen(profiles: Iterable[Profile]) -> tuple[Counter[str], Counter[str], set[str]]:
    """Gather the labels of the truth, of the predictions, and in the names of score columns."""
    truth, pred, scored = Counter[str](), Counter[str](), set[str]()
    for profile in profiles:
        truth.update(profile.truth)
        pred.update(profile.pred or {})
        scored.update(profile.named_by_scores)
    return truth, pred, scored


def missing_words(profiles: Sequence[Profile], listed: Sequence[str]) -> tuple[frozenset[str], list[Finding]]:
    """Find the words such as NA that mean a missing label, and note those that are classes.

    They are classes where the truth and the predictions both use them, among labels that are text.
    """
    truth, pred, scored = _seen(profiles)
    words = {label for label in truth.keys() | pred.keys() if label.casefold() in MISSING_WORDS}
    if listed:
        return frozenset(words.intersection(truth).difference(listed)), []
    words -= set(profiles[0].model.spelling.renames.values())
    classes = words & scored
    if any(as_number(label) is None and label not in BOOLEANS for label in truth.keys() - words):
        classes |= words.intersection(truth, pred) - {"nan", "NaN"}
    return frozenset(words - classes), [of_cells.WordIsClass(label=word) for word in sorted(classes)]


def has_ignore_index(profiles: Sequence[Profile], missing: frozenset[str], listed: Sequence[str]) -> bool:
    """Tell whether the truth has -100 beside class numbers or names. On a scale, as with 0 and 100, it is a class."""
    truth, _, scored = _seen(profiles)
    others = truth.keys() - missing - {IGNORE_INDEX}
    numbers = [number for label in others if (number := as_number(label)) is not None]
    is_scale = bool(numbers) and (min(numbers) < -1 or min(filter(None, map(abs, numbers)), default=0) >= 50)
    is_meant = IGNORE_INDEX in {*scored, *listed} or profiles[0].model.truth.holds_sets
    return IGNORE_INDEX in truth and bool(others) and not (is_scale or is_meant)


def _case_aliases(profiles: Sequence[Profile]) -> tuple[dict[str, str], list[Finding]]:
    """Merge labels that differ only in case, unless both the truth and the predictions tell them apart."""
    truth, pred, _ = _seen(profiles)
    scored = [set(profile.model.score_classes) for profile in profiles]
    spellings, notes = defaultdict(list), list[Finding]()
    for label in sorted(set().union(truth, pred, *scored), key=lambda label: (-truth[label], -pred[label], label)):
        spellings[label.casefold()].append(label)
    alike = [labels for labels in spellings.values() if len(labels) > 1]

    def are_told_apart(labels: list[str]) -> bool:
        in_both = sum(label in truth and label in pred for label in labels)
        return in_both > 1 or any(len(names.intersection(labels)) > 1 for names in scored)

    if any(map(are_told_apart, alike)):
        # Where case tells some classes apart, it does so for all: a rare letter may never be predicted.
        notes.append(of_cells.CaseApart(classes=[label for labels in alike for label in labels][:_FEW]))
        alike = [labels for labels in alike if len(truth.keys() & labels) == 1 and not are_told_apart(labels)]
        alike = [[first, other] for first, *others in alike for other in others if other not in pred]
    for first, *others in alike[:_FEW]:
        if any(label in truth or label in pred for label in others):
            notes.append(of_cells.CaseMerged(level=warning_if(others[0] in truth), classes=others, label=first))
    return {other: first for first, *others in alike for other in others}, notes


def _boolean_aliases(profiles: Sequence[Profile]) -> dict[str, str]:
    """Merge True and False with 1 and 0, under the truth's spelling."""
    truth, pred, scored = _seen(profiles)
    labels = truth.keys() | pred.keys() | scored
    if not (labels <= {*BOOLEANS, "0", "1"} and labels & BOOLEANS.keys() and labels & {"0", "1"}):
        return {}
    return {number: word for word, number in BOOLEANS.items()} if truth.keys() <= BOOLEANS.keys() else dict(BOOLEANS)


def _are_two_codings(truth: set[str], pred: set[str]) -> bool:
    """Tell whether numbered classes were shifted, as 1 and 2 against 0 and 1."""
    numbers = [[as_number(label) for label in natural_order(labels)] for labels in (truth, pred)]
    if len(truth) != len(pred) or truth == pred or None in numbers[0] + numbers[1]:
        return False
    return len(truth) == 2 or len({(a or 0) - (b or 0) for a, b in zip(*numbers, strict=True)}) == 1


def _as_option(classes: set[str]) -> str:
    return repeated_option("classes", natural_order(classes)) if len(classes) <= 30 else option("classes")


def _numbered_aliases(profiles: Sequence[Profile]) -> dict[str, str]:
    """Merge Hugging Face's LABEL_0 with 0, where the truth has the plain numbers."""
    truth, pred, _ = _seen(profiles)
    outputs = pred.keys() | {name for profile in profiles for name in profile.model.score_classes}
    numbered = {label: label[6:] for label in outputs if re.fullmatch(r"(?i)LABEL_\d+", label)}
    return numbered if all(label.isdecimal() for label in truth) else {}


def _as_listed(profiles: Sequence[Profile], classes: Classes, wanted: Sequence[str], has_sets: bool) -> Classes:
    """Put the classes of --classes in place of those that were found. They may be names for numbers."""
    labels = {classes.of(label) for p in profiles for label in (p.labels if has_sets else p.truth)}
    labels |= {name for names in classes.scored.values() for name in names}
    by_spelling, notes = {loose(name): name for name in wanted}, classes.notes
    renamed = {name: name if name in wanted else by_spelling.get(loose(name), name) for name in classes.names}
    numbers = dict(zip(map(str, range(len(wanted))), wanted, strict=True))
    if labels <= numbers.keys() and all(as_number(name) is None for name in wanted):
        renamed |= numbers
        notes = [*notes, of_cells.NumbersNamed(classes=list(wanted[:_FEW]), count=len(wanted))]
    if others := natural_order({renamed[name] for name in classes.names}.difference(wanted)):
        raise profiles[0].error(
            tr(
                "the data has {others}, which {option:classes} does not list. Give it for each class; or name what "
                "is no class with {option:missing}, and add {option:drop_missing}.",
                others=listed(others),
            ),
        )
    aliases = {label: renamed.get(name, name) for label, name in classes.aliases.items()} | renamed
    scored = {model: [renamed[name] for name in names] for model, names in classes.scored.items()}
    return Classes(list(wanted), aliases, scored, classes.spelling, notes)


def _soft_labels(profile: Profile, task: str | None) -> Finding | None:
    """Refuse a truth with values between 0 and 1, or warn if the model predicts them too."""
    truth = [as_number(label) for label in profile.truth]
    soft = natural_order(filter(is_fraction, profile.truth))
    if task == "multiclass" or not soft or not all(number is not None and 0 <= number <= 1 for number in truth):
        return None
    if set(soft) & {*(profile.pred or ()), *profile.model.score_classes}:
        return of_cells.SoftLabels(classes=soft[:_FEW])
    raise profile.error(
        tr(
            "the truth has {soft}, which looks like a soft label. Round such labels to 0 or 1, or delete their "
            "rows; or, if they are classes, give {option:task=multiclass}.",
            soft=listed(soft, 3),
        ),
    )


def _check_labels(profile: Profile, aliases: Mapping[str, str], task: str | None, has_sets: bool) -> None:
    """Refuse labels that look like something else."""
    truth, pred = ({aliases.get(label, label) for label in seen or ()} for seen in (profile.truth, profile.pred))
    if any(map(is_fraction, pred)) and not any(map(is_fraction, truth)):
        problem = tr("the predictions hold numbers such as {pred}", pred=quoted(max(sorted(pred), key=is_fraction)))
        raise profile.error(tr("{problem}, which look like scores. Give them as {option:score}.", problem=problem))
    for role, labels, others in (("truth", truth, pred), ("pred", pred, truth)):
        are_ids = len(labels) > max(50, 0.9 * profile.rows) and len(labels & others) * 2 < len(labels)
        if are_ids and not has_sets and profile.scores is None:
            problem = tr("nearly every row has a different label ({labels}).", labels=listed(natural_order(labels), 3))
            answers = (
                tr(" If they are a model's own words, give {flags}.", flags=_as_option(truth)) if role == "pred" else ""
            )
            raise profile.error(
                tr(
                    "{problem} These look like ids: check {flag}.{answers}",
                    problem=problem,
                    flag=option(role),
                    answers=answers,
                ),
            )
    both = tr(
        "the truth has {truth} and the predictions have {pred}",
        truth=listed(natural_order(truth), 4),
        pred=listed(natural_order(pred), 4),
    )
    if pred and truth and not truth & pred and (len(truth | pred) > 2 or not are_opposites(truth | pred)):
        raise profile.error(
            tr(
                "{both}: they share no label. Give {remedy}; or check {option:truth} and {option:pred}.",
                both=both,
                remedy=names_remedy(),
            ),
        )
    if task is not None or has_sets:
        return
    if profile.rows >= 10 * len(truth) and _are_two_codings(truth, pred):
        raise profile.error(
            tr(
                "{both}, which look like two codings of the same classes. Recode one; or, if they do differ, give "
                "{option:task=multiclass}.",
                both=both,
            ),
        )
    if separator := likely_separator(truth | pred)[0]:
        answers = (
            ""
            if likely_separator(truth)[0]
            else tr(" If it is no valid answer, give {flags}.", flags=_as_option(truth))
        )
        raise profile.error(one_or_several(truth | pred, separator) + answers)


def find_classes(profiles: Sequence[Profile], wanted: Sequence[str], task: str | None, has_sets: bool) -> Classes:
    """Merge the spellings of each class, and match the score columns to the classes. `wanted` fixes the classes."""
    aliases, notes = _case_aliases(profiles)
    aliases |= _numbered_aliases(profiles)
    task = task or ("multiclass" if wanted and not has_sets else None)  # A list settles what the labels are.
    if booleans := _boolean_aliases(profiles):
        aliases |= booleans
        notes.append(of_cells.Booleans())
    scored, labels = dict[str, list[str]](), set[str]()
    for profile in profiles:
        notes += filter(None, [None if has_sets else _soft_labels(profile, task)])
        if len(profile.model.score_classes) > 1:
            match = match_scores(profile, aliases)
            scored[profile.model.name] = match.classes
            aliases |= match.aliases
            notes += filter(None, [match.note])
        labels.update(profile.labels, scored.get(profile.model.name, profile.named_by_scores))
    for profile in profiles:
        _check_labels(profile, aliases, task, has_sets)
    scored = {model: [aliases.get(name, name) for name in names] for model, names in scored.items()}
    first = profiles[0].model
    order = (aliases.get(label, label) for label in first.orders.get(first.truth.column, ()))
    names = in_order({aliases.get(label, label) for label in labels}, order)
    classes = Classes(names, aliases, scored, first.spelling, notes)
    return _as_listed(profiles, classes, wanted, has_sets) if wanted else classes
