"""Where scores are cut when nobody gives a threshold. Their values must say what kind of score they are."""

from reportgen.dataset.profile import Profile

# Where both classes are as likely.
EVEN_PROBABILITY = 0.5
EVEN_MARGIN = 0.0

# Probabilities can stray from their range: a few by any distance, or many by a little.
_STRAY_SHARE = 0.05
_STRAY_DISTANCE = 0.05
# A regression on the labels 0 and 1 stays within this range, and reaches this many times as far above 0 as below.
_REGRESSION_RANGE = (-1.0, 2.0)
_REGRESSION_LEAN = 1.5


def natural_threshold(profile: Profile) -> float | None:
    """Return 0.5 for scores on the scale from 0 to 1, and 0 for margins. Return None if they could be anything."""
    assert profile.scores is not None
    if is_on_unit_scale(profile):
        return EVEN_PROBABILITY
    low = profile.scores.low
    high = profile.scores.high
    if low < 0 < high and not _could_be_regression(low, high):
        return EVEN_MARGIN
    return None


def is_on_unit_scale(profile: Profile) -> bool:
    """Tell whether the scores lie from 0 to 1, but for strays."""
    scores = profile.scores
    scale = profile.score_scale
    assert scores is not None and scale is not None
    are_few = scale.outside_unit <= _STRAY_SHARE * scale.count
    are_near = scores.low >= -_STRAY_DISTANCE and EVEN_PROBABILITY < scores.high <= 1 + _STRAY_DISTANCE
    return are_few or are_near


def _could_be_regression(low: float, high: float) -> bool:
    """Tell whether scores of both signs could be a regression's or similarities, for which 0 is a poor cut."""
    lowest, highest = _REGRESSION_RANGE
    return lowest < low and high < highest and high > _REGRESSION_LEAN * -low
