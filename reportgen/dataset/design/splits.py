"""Train, validation and test rows: which split is reported on."""

from collections.abc import Sequence

from reportgen.dataset.profile import Profile
from reportgen.errors import InputError
from reportgen.read.cells.spelling import loose, natural_order
from reportgen.read.vocabulary import split_of
from reportgen.words.messages import listed, message, quoted, suggestion


def split_names(runs: Sequence[Profile]) -> set[str]:
    """Return the splits that any run has."""
    return {run.model.origin.split for run in runs if run.model.origin.split}


def training_splits(runs: Sequence[Profile]) -> frozenset[str]:
    """Return the splits whose names say that the models were trained on them."""
    return frozenset(name for name in split_names(runs) if split_of(name) == "train")


def is_reported(run: Profile, report_on: str | None) -> bool:
    """Tell whether a run is of the split that is reported on, or of a table that has no splits."""
    return run.model.origin.split in (None, report_on)


def choose_split(runs: Sequence[Profile], wanted: str | None) -> str | None:
    """Return the split to report on: the one that is asked for, or else the test part. None if there are no splits."""
    names = natural_order(split_names(runs))
    if not names:
        if wanted is not None:
            raise InputError(message("dataset.no_splits"))
        return None
    chosen = _test_split(names) if wanted is None else _named_split(wanted, names)
    _check_every_model_has(chosen, runs)
    return chosen


def _named_split(wanted: str, names: list[str]) -> str:
    """Find the split that --report-on names, in any letter case."""
    if wanted in names:
        return wanted
    alike = [name for name in names if loose(name) == loose(wanted)]
    if len(alike) != 1:
        raise InputError(message("dataset.no_such_split", wanted=quoted(wanted), choices=suggestion(wanted, names)))
    return alike[0]


def _test_split(names: list[str]) -> str:
    """Find the only split, or else the one whose name says that it is the test part, or the only one not trained on."""
    if len(names) == 1:
        return names[0]
    tests = [name for name in names if split_of(name) == "test"]
    if not tests:
        tests = [name for name in names if name.casefold().startswith("test")]
    if not tests:
        tests = [name for name in names if split_of(name) != "train"]
    if len(tests) != 1:
        raise InputError(message("dataset.which_test_split", names=listed(names)))
    return tests[0]


def _check_every_model_has(split: str, runs: Sequence[Profile]) -> None:
    """Refuse a model that has no rows to report on."""
    models_with_rows = {run.model.name for run in runs if is_reported(run, split)}
    for run in runs:
        if run.model.name not in models_with_rows:
            raise run.error(message("dataset.model_lacks_split", model=quoted(run.model.name), split=quoted(split)))
