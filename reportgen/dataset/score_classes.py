"""Which class each of a model's score columns is for. This is decided here and nowhere else."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.dataset.profile import Profile
from reportgen.findings import of_predictions
from reportgen.findings.finding import Finding, warning_if
from reportgen.read.cells.spelling import as_number, natural_order
from reportgen.read.vocabulary import POSITIVE_WORDS, are_opposites
from reportgen.words.messages import listed, names_remedy, option, quoted, tr


class ScoreClasses(NamedTuple):
    """The class of each score column."""

    classes: list[str]
    aliases: Mapping[str, str] = {}  # where the columns give names to numbered classes
    note: Finding | None = None


def _numbers(count: int, first: int = 0) -> list[str]:
    return [str(first + at) for at in range(count)]


def _predictions_agree(profile: Profile, order: Sequence[str], aliases: Mapping[str, str]) -> bool | None:
    """Tell whether each class's column stands out on the rows predicted as that class. None if too few are."""
    if len(profile.by_pred) < 2:
        return None
    rows = sum(stats.rows for stats in profile.by_pred.values())
    overall = sum(stats.sums for stats in profile.by_pred.values()) / rows
    agreeing = sum(
        stats.rows
        for label, stats in profile.by_pred.items()
        if order[int(np.argmax(stats.sums / stats.rows - overall))] == aliases.get(label, label)
    )
    return agreeing >= 0.9 * rows


def _by_position(profile: Profile, classes: list[str], risky: bool = False) -> Finding:
    return of_predictions.ByPosition(
        level=warning_if(risky), models=[profile.model.name], classes=classes[:10], count=len(classes)
    )


def _numbered_columns(profile: Profile, labels: set[str], aliases: Mapping[str, str]) -> ScoreClasses:
    """Take columns 0..K-1 for K labels in sorted order, if anything bears that out."""
    are_numbers = all(as_number(label) is not None for label in labels)
    order = natural_order(labels) if are_numbers else sorted(labels)
    is_usual = are_numbers or (are_opposites(order) and order[-1].casefold() in POSITIVE_WORDS)
    agree = _predictions_agree(profile, order, aliases)
    if agree or (agree is None and (is_usual or profile.model.is_from_python)):
        return ScoreClasses(order, note=_by_position(profile, order))
    remedy = tr("Give {option:names} FILE, with one class a line in the order of the scores.")
    if profile.model.is_from_python:
        remedy = tr("Give `classes` in the order of the columns.")
    raise profile.error(
        tr(
            "the scores do not say which of the classes {order} each is for. {remedy}",
            order=listed(order),
            remedy=remedy,
        ),
    )


def _numbered_labels(profile: Profile, names: list[str], first: int, aliases: Mapping[str, str]) -> ScoreClasses:
    """Give labels that are numbered from `first` the names of the columns, in order."""
    # 1 means yes, wherever that column stands.
    order = sorted(names, key=lambda name: name.casefold() in POSITIVE_WORDS) if are_opposites(names) else names
    numbered = dict(zip(_numbers(len(names), first), order, strict=True))
    agree = _predictions_agree(profile, names, {**aliases, **numbered})
    if agree is False:
        problem = tr("the predictions do not fit the score columns {names} taken in order.", names=listed(names))
        raise profile.error(tr("{problem} Give {option:names}.", problem=problem))
    if order != names:
        return ScoreClasses(names, numbered, of_predictions.ByMeaning(classes=order))
    is_doubtful = agree is None and names != sorted(names)  # Tools number classes in sorted order.
    return ScoreClasses(names, numbered, _by_position(profile, names, is_doubtful))


def match_scores(profile: Profile, aliases: Mapping[str, str]) -> ScoreClasses:
    """Match a model's score columns to classes: by name where possible, else by position."""
    model, written = profile.model, list(profile.model.score_classes)
    names, is_vector = [aliases.get(name, name) for name in written], bool(model.scores and model.scores.is_vector)
    truth, labels = ({aliases.get(label, label) for label in seen} for seen in (profile.truth, profile.labels))
    if len(set(names)) < len(names):
        twice = quoted(Counter(names).most_common(1)[0][0])
        raise profile.error(tr("two score columns are for the class {twice}. Keep one.", twice=twice))
    if truth <= set(names):
        is_named_by_option = model.spelling.renames or (model.table.classes and not model.is_from_python)
        if is_vector and is_named_by_option and _predictions_agree(profile, names, aliases) is False:
            problem = tr("the predictions do not fit the scores in the order {names}.", names=listed(names))
            raise profile.error(
                tr(
                    "{problem} Check {flag}.",
                    problem=problem,
                    flag=option("names" if model.spelling.renames else "classes"),
                ),
            )
        return ScoreClasses(names)
    if written == _numbers(len(names)) and len(labels) == len(names):
        return _numbered_columns(profile, labels, aliases)
    first = int(truth == set(_numbers(len(names), 1)))
    if truth <= set(_numbers(len(names), first)) and all(as_number(name) is None for name in names):
        return _numbered_labels(profile, names, first, aliases)
    if set(names) <= labels and not (is_vector and names == _numbers(len(names))):
        unscored = natural_order(truth - set(names))[:10]
        return ScoreClasses(names, note=of_predictions.Unscored(models=[model.name], classes=unscored))
    raise profile.error(
        tr(
            "the {count} scores are for {names}, but the truth has {truth}. Say which is which with {remedy}. "
            "If they are models, give {option:score} for each.",
            count=len(names),
            names=listed(names),
            truth=listed(natural_order(truth)),
            remedy=names_remedy(),
        ),
    )
