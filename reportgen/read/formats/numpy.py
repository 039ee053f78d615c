"""npy and npz. Pickled arrays can run code, so they are never loaded."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.read.formats.values import from_array
from reportgen.read.limits import MOST_COLUMNS
from reportgen.read.table import Table, counted_place, table_of
from reportgen.read.vocabulary import class_list
from reportgen.words.messages import message

_UNNAMED_PREFIX = "arr_"  # numpy.savez calls arrays without a name arr_0, arr_1...


def read_numpy(path: Path, name: str) -> Table:
    """Read a whole npy or npz file. Each named array is a column, and so is each field of a structured array."""
    loaded = _load(path, name)
    if isinstance(loaded, dict):
        return _from_named_arrays(name, loaded)
    if loaded.dtype.names:
        return _from_named_arrays(name, {field: loaded[field] for field in loaded.dtype.names})
    is_grid = loaded.ndim == 2 and loaded.shape[1] <= MOST_COLUMNS
    columns = loaded.T if is_grid else [loaded]
    return table_of(name, "npy", [from_array(column, name) for column in columns], counted_place(name, "row"))


def _load(path: Path, name: str) -> Array | dict[str, Array]:
    """Load a file's arrays by name, or its one array that has no name."""
    try:
        with path.open("rb") as stream:
            loaded = np.load(stream, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return loaded
            arrays = {key: np.asarray(loaded[key]) for key in loaded.files}
    except Exception as error:  # A damaged file raises a dozen kinds, from zipfile, zlib, tokenize and numpy.
        if "allow_pickle" in str(error):
            raise InputError(message("read.pickled_arrays", name=name)) from None
        raise InputError(message("read.damaged_numpy", name=name, error=error)) from None
    return arrays["arr_0"] if list(arrays) == ["arr_0"] else arrays


def _from_named_arrays(name: str, arrays: dict[str, Array]) -> Table:
    """Make a column of each array of one or two dimensions, but for one that names the classes."""
    unread = tuple(key for key, array in arrays.items() if array.ndim > 2)
    arrays = {key: array for key, array in arrays.items() if array.ndim in (1, 2)}
    classes = None
    class_key = class_list({key: len(array) for key, array in arrays.items()})
    if class_key is not None:
        classes = tuple(map(str, from_array(arrays.pop(class_key), name)))

    columns = [from_array(array, f"{name}, {key}") for key, array in arrays.items()]
    place = counted_place(name, "row")
    if all(key.startswith(_UNNAMED_PREFIX) for key in arrays):
        return replace(table_of(name, "npz", columns, place), unread=unread)
    return replace(table_of(name, "npz", columns, place, header=arrays), classes=classes, unread=unread)
