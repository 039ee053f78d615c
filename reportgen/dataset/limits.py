"""Refuses data with more models, classes, groups or curves than a report can hold."""

from collections.abc import Collection, Mapping, Sequence

from reportgen.columns.model_columns import Run
from reportgen.dataset.batch import Model
from reportgen.dataset.profile import Profile
from reportgen.errors import InputError
from reportgen.read.limits import MOST_CLASSES, MOST_GROUP_CURVES, MOST_GROUPS, MOST_MODELS, MOST_RUNS
from reportgen.study import GroupKind, Study
from reportgen.words.messages import listed, message, option, quoted

_EXAMPLES = 4
_TOO_MANY_OF_KIND: dict[GroupKind, str] = {"fold": "dataset.too_many_folds", "dataset": "dataset.too_many_datasets"}


def check_limit(names: Collection[str], most: int, sentence: str, **fields: str) -> None:
    """Refuse more than `most` names. `sentence` is the message's key, and `fields` are any more that it needs."""
    if len(names) > most:
        examples = listed(sorted(names)[:_EXAMPLES])
        raise InputError(message(sentence, most=most, examples=examples, **fields))


def check_limits(profiles: Mapping[Run, Profile]) -> None:
    """Refuse too many models, runs, classes or groups. A stream does so as it goes, before they fill the memory."""
    models = {run.model for run in profiles}
    check_limit(models, MOST_MODELS, "dataset.too_many_models")

    runs = ["/".join(filter(None, run)) for run in profiles]
    check_limit(runs, MOST_RUNS, "dataset.too_many_runs")

    labels = {label for profile in profiles.values() for label in profile.labels}
    check_limit(labels, MOST_CLASSES, "dataset.too_many_labels")

    keys = {key for profile in profiles.values() for key in profile.groups}
    for key in keys:
        groups = {name for profile in profiles.values() for name in profile.groups.get(key, ())}
        sentence = _TOO_MANY_OF_KIND.get(key.kind, "dataset.too_many_groups")
        check_limit(groups, MOST_GROUPS, sentence, column=quoted(key.name), flag=option(key.kind))


def check_group_curves(study: Study, models: Sequence[Model]) -> None:
    """Refuse too many curves. Each group has one for each score column of each model."""
    groups = sum(len(grouping.names) for grouping in study.groupings)
    score_columns = sum(len(model.scored) for model in models)
    if groups * score_columns > MOST_GROUP_CURVES:
        raise InputError(message("dataset.too_many_curves", most=MOST_GROUP_CURVES))
