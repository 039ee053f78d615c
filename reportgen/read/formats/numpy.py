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
from reportgen.words.messages import tr


def _load(path: Path, name: str) -> Array | dict[str, Array]:
    try:
        with path.open("rb") as stream:
            loaded = np.load(stream, allow_pickle=False)
            return loaded if isinstance(loaded, np.ndarray) else {key: np.asarray(loaded[key]) for key in loaded.files}
    except Exception as error:  # A damaged file raises a dozen kinds, from zipfile, zlib, tokenize and numpy.
        if "allow_pickle" in str(error):
            problem = tr("it holds pickled objects, which are never loaded. Save labels as array.astype(str).")
            raise InputError(f"{name}: {problem}") from None
        raise InputError(
            tr("{name}: cannot read this numpy file ({error}). Is it whole? Save it again.", name=name, error=error),
        ) from None


def read_numpy(path: Path, name: str) -> Table:
    """Read a whole npy or npz file. Each named array is a column."""
    loaded, place = _load(path, name), counted_place(name, "row")
    if isinstance(loaded, dict) and list(loaded) == ["arr_0"]:
        loaded = loaded["arr_0"]
    if not isinstance(loaded, dict) and loaded.dtype.names:
        loaded = {field: loaded[field] for field in loaded.dtype.names}
    if not isinstance(loaded, dict):
        split = loaded.T if loaded.ndim == 2 and loaded.shape[1] <= MOST_COLUMNS else [loaded]
        return table_of(name, "npy", [from_array(column, name) for column in split], place)
    arrays = {key: array for key, array in loaded.items() if array.ndim in (1, 2)}
    listing = class_list({key: len(array) for key, array in arrays.items()})
    classes = None if listing is None else tuple(map(str, from_array(arrays.pop(listing), name)))
    columns = {key: from_array(array, f"{name}, {key}") for key, array in arrays.items()}
    if all(key.startswith("arr_") for key in columns):
        return table_of(name, "npz", list(columns.values()), place)
    return replace(table_of(name, "npz", columns, place), classes=classes)
