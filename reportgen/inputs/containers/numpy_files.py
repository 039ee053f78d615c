"""npy and npz. Pickled arrays can run code, so they are never loaded."""

import tokenize
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from reportgen.batch import Array
from reportgen.errors import InputError
from reportgen.inputs.containers.columns import bare_table, from_array, same_length
from reportgen.inputs.limits import MOST_COLUMNS
from reportgen.inputs.table import Table, held_table, numbered
from reportgen.inputs.vocabulary import class_list

_DAMAGE = (ValueError, EOFError, OSError, SyntaxError, MemoryError, RuntimeError, TypeError, OverflowError)


def _load(path: Path, name: str) -> Array | dict[str, Array]:
    try:
        with path.open("rb") as stream:
            loaded = np.load(stream, allow_pickle=False)
            return loaded if isinstance(loaded, np.ndarray) else {key: np.asarray(loaded[key]) for key in loaded.files}
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error, tokenize.TokenError) as error:
        if "allow_pickle" in str(error):
            raise InputError(
                f"{name}: it holds pickled objects, which are never loaded. Save labels as array.astype(str)."
            ) from None
        raise InputError(f"{name}: cannot read this numpy file ({error}). Is it whole? Save it again.") from None


def read_numpy(path: Path, name: str) -> Table:
    loaded, place = _load(path, name), numbered(name, "row")
    if isinstance(loaded, dict) and list(loaded) == ["arr_0"]:
        loaded = loaded["arr_0"]
    if not isinstance(loaded, dict) and loaded.dtype.names:
        loaded = {field: loaded[field] for field in loaded.dtype.names}
    if not isinstance(loaded, dict):
        lines = loaded.T if loaded.ndim == 2 and loaded.shape[1] <= MOST_COLUMNS else [loaded]
        return bare_table(name, "npy", [from_array(line, name) for line in lines], place)
    arrays = {key: array for key, array in loaded.items() if array.ndim in (1, 2)}
    listing = class_list({key: len(array) for key, array in arrays.items()})
    classes = None if listing is None else tuple(map(str, from_array(arrays.pop(listing), name)))
    columns = {key: from_array(array, f"{name}, {key}") for key, array in arrays.items()}
    same_length(name, columns)
    if all(key.startswith("arr_") for key in columns):
        return bare_table(name, "npz", list(columns.values()), place)
    return replace(held_table(name, "npz", columns, place), classes=classes)
