"""The classes whose recall or precision has really fallen, however the averages moved."""

from typing import NamedTuple

from reportgen.core.distributions import binomial_half_tail
from reportgen.results.records import Change, Results

_LEAST_FALL = 0.05  # Training again can move a class by less.
_SHARE_OF_LEVEL = {"recall": 1.0, "precision": 0.5}


class _Test(NamedTuple):
    """The evidence for a fall."""

    p: float
    least_p: float  # that these rows could have given


def regressed_classes(results: Results) -> list[Change]:
    """List the falls that matter, and that stand allowing for the number of classes. The largest comes first."""
    falls = []
    for metric, share in _SHARE_OF_LEVEL.items():
        changes = [change for change in results.changes if change.metric == metric and change.label is not None]
        tests = [_test_of_fall(change) for change in changes]
        level = _tarone_level(tests, share * results.settings.alpha)
        falls += [change for change, test in zip(changes, tests, strict=True) if test.p <= level]
    return sorted((fall for fall in falls if fall.difference <= -_LEAST_FALL), key=lambda fall: fall.difference)


def _test_of_fall(change: Change) -> _Test:
    """Run McNemar's exact test, one-sided, where the flipped rows can be counted. Otherwise take the change's own p."""
    if change.flips is None:
        return _Test(p=change.p, least_p=0.0)
    lost, gained = change.flips
    if lost <= gained:
        return _Test(p=1.0, least_p=0.5 ** (lost + gained))
    return _Test(p=binomial_half_tail(gained, lost + gained), least_p=0.5 ** (lost + gained))


def _tarone_level(tests: list[_Test], alpha: float) -> float:
    """Share the level among the tests that could reach it. A class in which few rows flipped then costs nothing."""
    ascending = sorted(test.least_p for test in tests)
    shares = 1
    while shares < len(ascending) and ascending[shares] <= alpha / shares:
        shares += 1
    return alpha / shares
