"""Tensors of any framework as numpy arrays. No framework is imported: tensors are known by their methods."""

from typing import Any

import numpy as np

from reportgen.core.arrays import Array

_PACKAGES_WITHOUT_TENSORS = ("builtins", "numpy", "pandas", "polars", "pyarrow")


def _is_tensor(value: Any) -> bool:
    """Tell whether this is a framework's array, and not numpy's, pandas' or Polars'."""
    package = type(value).__module__.partition(".")[0]
    if package in _PACKAGES_WITHOUT_TENSORS:
        return False
    return hasattr(value, "detach") or hasattr(value, "__array__")


def _has_type_that_numpy_lacks(tensor: Any) -> bool:
    type_name = str(getattr(tensor, "dtype", ""))
    return "bfloat" in type_name or "float8" in type_name


def _as_numpy(value: Any) -> Array:
    """Convert an array of any kind. A tensor may carry gradients, lie on a device, or be in bfloat16."""
    if hasattr(value, "detach"):
        value = value.detach()
    if hasattr(value, "cpu"):
        value = value.cpu()
    if hasattr(value, "float") and _has_type_that_numpy_lacks(value):
        value = value.float()
    array = np.asarray(value if hasattr(value, "__array__") else value.tolist())
    is_extension_float = "float" in array.dtype.name and array.dtype.kind == "V"
    return array.astype(np.float32) if is_extension_float else array


def _is_list_of_text(value: Any) -> bool:
    """Tell a sentence's tags at a glance, since there can be millions of sentences."""
    return type(value) is list and bool(value) and type(value[0]) is str


def without_tensors(value: Any) -> Any:
    """Convert a tensor, or those in a list. One that holds a single number becomes that number."""
    is_plain_array = isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray)
    if is_plain_array or _is_tensor(value):
        array = _as_numpy(value)
        return array.item() if array.ndim == 0 else array
    if isinstance(value, list | tuple) and value and not isinstance(value[0], str | int | float):
        return [item if _is_list_of_text(item) else without_tensors(item) for item in value]
    return value
