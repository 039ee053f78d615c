"""Tensors of any framework as numpy arrays. None is imported: they are known by their methods."""

from typing import Any

import numpy as np

from reportgen.core.arrays import Array


def is_tensor(value: Any) -> bool:
    """Tell whether this is a framework's array, and not numpy's, pandas' or Polars'."""
    is_foreign = type(value).__module__.partition(".")[0] not in ("builtins", "numpy", "pandas", "polars", "pyarrow")
    return is_foreign and (hasattr(value, "detach") or hasattr(value, "__array__"))


def as_numpy(value: Any) -> Array:
    """Convert an array of any kind. A tensor may carry gradients, lie on a device, or be in bfloat16."""
    for step in ("detach", "cpu"):
        value = getattr(value, step)() if hasattr(value, step) else value
    if hasattr(value, "float") and any(kind in str(getattr(value, "dtype", "")) for kind in ("bfloat", "float8")):
        value = value.float()  # numpy has no such types.
    array = np.asarray(value if hasattr(value, "__array__") else value.tolist())
    return array.astype(np.float32) if "float" in array.dtype.name and array.dtype.kind == "V" else array


def without_tensors(value: Any) -> Any:
    """Convert a tensor, or those in a list. One that holds a single number becomes that number."""
    if is_tensor(value) or (isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray)):
        array = as_numpy(value)
        return array.item() if array.ndim == 0 else array
    if isinstance(value, list | tuple) and value and not isinstance(value[0], str | int | float):
        return list(map(without_tensors, value))
    return value
