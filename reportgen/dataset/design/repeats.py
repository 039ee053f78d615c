"""Repeated cross-validation whose folds are numbered straight through, as 0 to 24 for five times five folds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from reportgen.dataset.profile import Profile
from reportgen.errors import InputError
from reportgen.identity import RowIdentity, could_be_repeated, followed_by
from reportgen.study import Grouping
from reportgen.words.messages import message, quoted

_USUAL_FOLDS = 10  # A single cross-validation seldom has more.


def with_hidden_repeats(folds: Grouping, runs: Sequence[Profile], is_stated_single: bool) -> Grouping:
    """Number the repeats that the ids prove. Without ids, refuse many folds that could as well be repeats."""
    identities = _identities_of_folds(folds, runs)
    if is_stated_single or len(set(folds.repeats)) > 1 or not identities:
        return folds

    count = len(identities)
    for size in range(2, count // 2 + 1):
        if count % size:
            continue
        repeats = [reduce(followed_by, identities[start : start + size]) for start in range(0, count, size)]
        if not could_be_repeated(repeats):
            continue
        examples = {repeat.examples for repeat in repeats}
        if examples == {None} and count > _USUAL_FOLDS:
            raise InputError(message("dataset.folds_or_repeats", column=quoted(folds.column), count=count))
        if examples != {None} and len(examples) == 1:
            return replace(folds, repeats=tuple(fold // size for fold in range(count)))
    return folds


def _identities_of_folds(folds: Grouping, runs: Sequence[Profile]) -> list[RowIdentity]:
    """List what is known of each fold's rows, in the first run that has every fold."""
    for run in runs:
        identities = [run.group_identities.get(("fold", name)) for name in folds.names]
        if None not in identities:
            return [identity for identity in identities if identity is not None]
    return []
