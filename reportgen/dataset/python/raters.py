"""The shapes in which `evaluate` takes its raters."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.dataset.python.arguments import Arguments, is_multidimensional, named_arrays
from reportgen.errors import InputError
from reportgen.read.formats.tensors import without_tensors
from reportgen.words.messages import message


def with_raters_named(arguments: Mapping[str, Any]) -> Arguments:
    """Make `rater` a dict of arrays. Without `y_true`, one of them stands in for it, to show what labels look like."""
    if arguments.get("rater") is None:
        return dict(arguments)
    raters = _by_name(arguments["rater"])
    if len(raters) < 2:
        raise InputError(message("raters.only_one_array"))
    is_majority = arguments["y_true"] is None
    y_true = next(iter(raters.values())) if is_majority else arguments["y_true"]
    return {**arguments, "rater": raters, "y_true": y_true, "truth_is_majority": is_majority}


def _by_name(raters: Any) -> dict[str, Any]:
    """Split a dict, a data frame, an array with a column for each rater, or a list with an array for each."""
    if hasattr(raters, "columns") or isinstance(raters, Mapping):
        return named_arrays(raters, "rater")
    if is_multidimensional(raters):
        raters = list(np.asarray(raters).T)
    if not isinstance(raters, list | tuple) or any(
        isinstance(each, str) or not hasattr(each, "__len__") for each in raters
    ):
        return {}
    return {str(number): without_tensors(labels) for number, labels in enumerate(raters, 1)}
