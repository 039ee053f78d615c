"""Which class each of a model's score columns is for. This is decided here and nowhere else."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.dataset.classes.aliases import resolved
from reportgen.dataset.classes.labels_seen import MOST_NAMED_IN_NOTE, class_numbers
from reportgen.dataset.profile import Profile
from reportgen.findings.finding import Finding, warning_if
from reportgen.findings.of_predictions import ByMeaning, ByPosition, Unscored
from reportgen.read.cells.spelling import as_number, natural_order
from reportgen.read.vocabulary import POSITIVE_WORDS, are_opposites
from reportgen.words.messages import listed, message, names_remedy, option, quoted

_LEAST_AGREEMENT = 0.9  # the share of rows whose predictions must bear a matching out


@dataclass(frozen=True, kw_only=True)
class ScoreClasses:
    """The class of each score column."""

    classes: list[str]
    aliases: dict[str, str] = field(default_factory=dict)  # where the columns give names to numbered classes
    notes: list[Finding] = field(default_factory=list)


def match_score_columns(profile: Profile, aliases: Mapping[str, str]) -> ScoreClasses:
    """Match a model's score columns to classes: by name where possible, else by position."""
    model = profile.model
    assert model.scores is not None
    columns = resolved(model.score_classes, aliases)
    truth = set(resolved(profile.truth, aliases))
    labels = set(resolved(profile.labels, aliases))
    from_zero = class_numbers(len(columns))

    commonest, times = Counter(columns).most_common(1)[0]
    if times > 1:
        raise profile.error(message("dataset.two_scores_of_class", label=quoted(commonest)))

    if truth.issubset(columns):
        if model.scores.is_vector:
            _check_given_order(profile, columns, aliases)
        return ScoreClasses(classes=columns)

    if list(model.score_classes) == from_zero and len(labels) == len(columns):
        return _match_numbered_columns(profile, labels, aliases)

    from_one = class_numbers(len(columns), first=1)
    numbers = from_one if truth == set(from_one) else from_zero
    if truth.issubset(numbers) and all(as_number(name) is None for name in columns):
        return _match_numbered_labels(profile, columns, numbers, aliases)

    is_unnamed_vector = model.scores.is_vector and columns == from_zero
    if labels.issuperset(columns) and not is_unnamed_vector:
        unscored = natural_order(truth.difference(columns))
        note = Unscored(models=[model.name], classes=unscored[:MOST_NAMED_IN_NOTE])
        return ScoreClasses(classes=columns, notes=[note])

    problem = message(
        "dataset.scores_of_other_classes",
        count=len(columns),
        names=listed(columns),
        truth=listed(natural_order(truth)),
        remedy=names_remedy(),
    )
    raise profile.error(problem)


def _check_given_order(profile: Profile, columns: list[str], aliases: Mapping[str, str]) -> None:
    """Refuse the order in which --names or --classes names a vector's places, if the predictions contradict it."""
    model = profile.model
    if model.spelling.renames:
        naming_option = "names"
    elif model.table.classes and not model.is_from_python:
        naming_option = "classes"
    else:
        return
    if _predictions_agree(profile, columns, aliases) is False:
        raise profile.error(message("dataset.wrong_given_order", names=listed(columns), flag=option(naming_option)))


def _match_numbered_columns(profile: Profile, labels: set[str], aliases: Mapping[str, str]) -> ScoreClasses:
    """Put K labels in the order of the columns 0..K-1, if the predictions or a convention say what that is."""
    orders = _plausible_orders(profile, labels, aliases)
    agreements = [_predictions_agree(profile, order, aliases) for order in orders]
    if True in agreements:
        order = orders[agreements.index(True)]
    elif agreements == [None] and _is_conventional(profile, orders[0]):
        order = orders[0]
    else:
        sentence = "dataset.unnamed_scores_in_python" if profile.model.is_from_python else "dataset.unnamed_scores"
        raise profile.error(message(sentence, classes=listed(orders[0])))
    return ScoreClasses(classes=order, notes=[_by_position(profile, order, is_risky=False)])


def _plausible_orders(profile: Profile, labels: set[str], aliases: Mapping[str, str]) -> list[list[str]]:
    """List the orders that a tool may have given the classes: sorted, and that of a categorical truth."""
    orders = [natural_order(labels) if _are_numbers(labels) else sorted(labels)]
    categories = [name for name in resolved(profile.model.categories, aliases) if name in labels]
    if len(categories) == len(labels) and categories != orders[0]:
        orders.append(categories)
    return orders


def _are_numbers(labels: Iterable[str]) -> bool:
    return all(as_number(label) is not None for label in labels)


def _is_conventional(profile: Profile, sorted_labels: list[str]) -> bool:
    """Tell whether unnamed scores can be trusted to be in sorted order, with no predictions to show it."""
    is_no_then_yes = are_opposites(sorted_labels) and _is_positive_word(sorted_labels[-1])
    return _are_numbers(sorted_labels) or is_no_then_yes or profile.model.is_from_python


def _match_numbered_labels(
    profile: Profile, columns: list[str], numbers: list[str], aliases: Mapping[str, str]
) -> ScoreClasses:
    """Give the labels, which are these numbers, the names of the columns in order."""
    order = columns
    if are_opposites(columns):
        order = sorted(columns, key=_is_positive_word)  # 1 means yes, wherever that column stands.
    name_of_number = dict(zip(numbers, order, strict=True))

    agrees = _predictions_agree(profile, columns, {**aliases, **name_of_number})
    if agrees is False:
        raise profile.error(message("dataset.wrong_column_order", names=listed(columns)))
    note: Finding
    if order != columns:
        note = ByMeaning(classes=order)
    else:
        is_risky = agrees is None and columns != sorted(columns)  # Tools number classes in sorted order.
        note = _by_position(profile, columns, is_risky)
    return ScoreClasses(classes=columns, aliases=name_of_number, notes=[note])


def _is_positive_word(name: str) -> bool:
    return name.casefold() in POSITIVE_WORDS


def _predictions_agree(profile: Profile, columns: Sequence[str], aliases: Mapping[str, str]) -> bool | None:
    """Tell whether each class's column stands out on the rows predicted as that class. None if too few are."""
    by_pred = profile.scores_by_pred
    if len(by_pred) < 2:
        return None
    rows = sum(stats.rows for stats in by_pred.values())
    overall_means = sum(stats.sums for stats in by_pred.values()) / rows
    agreeing_rows = 0
    for label, stats in by_pred.items():
        outstanding = int(np.argmax(stats.sums / stats.rows - overall_means))
        if columns[outstanding] == aliases.get(label, label):
            agreeing_rows += stats.rows
    return agreeing_rows >= _LEAST_AGREEMENT * rows


def _by_position(profile: Profile, classes: list[str], is_risky: bool) -> Finding:
    """Note that the columns were matched to these classes in order."""
    return ByPosition(
        level=warning_if(is_risky),
        models=[profile.model.name],
        classes=classes[:MOST_NAMED_IN_NOTE],
        count=len(classes),
    )
