"""`--names`: one name a line for classes 0, 1, 2..., or two columns, from and to. JSON will do too."""

import json
from contextlib import ExitStack
from pathlib import Path

from reportgen.errors import InputError
from reportgen.read.cells.spelling import canonical, without_surrogates
from reportgen.read.formats.decoding import as_utf8
from reportgen.read.formats.text_rows import records, split_lines
from reportgen.read.limits import LONGEST_LINE
from reportgen.read.vocabulary import plain
from reportgen.words.messages import message, option, quoted

_Pairs = list[tuple[str, str]]  # each label, and its new name
# What a header may call the first of two columns.
_HEADERS = ("from", "old", "id", "index", "idx", "code", "label", "class", "classid", "labelid", "编号", "从")


def read_names(given: str | dict[str, str]) -> dict[str, str]:
    """Return the new name of each label that a file, or a dict, renames."""
    if isinstance(given, str):
        location = given
        pairs = _pairs_in_file(given)
    else:
        location = option("names")
        pairs = list(given.items())

    renames: dict[str, str] = {}
    for old, new in pairs:
        first_name = renames.setdefault(canonical(old), canonical(new))
        if not new.strip() or first_name != canonical(new):
            raise InputError(message("read.needs_one_name", location=location, old=quoted(old)))
    if "0" not in renames:
        return renames
    hugging_face_renames = {f"LABEL_{old}": new for old, new in renames.items() if old.isdecimal()}
    return hugging_face_renames | renames


def _pairs_in_file(location: str) -> _Pairs:
    """Read a file of names in any encoding, in the first of its forms that fits."""
    path = Path(location)
    if not path.is_file() or path.stat().st_size > LONGEST_LINE:
        raise InputError(message("read.no_names_file", location=location))
    with ExitStack() as cleanup:
        utf8_file = as_utf8(path, location, None, cleanup)
        text = utf8_file.path.read_bytes().decode("utf-8-sig")
    if pairs := _from_json(text):
        return pairs
    lines = split_lines(text.strip())
    pairs_in_columns = _from_two_columns(lines)
    return _from_name_a_line(lines, path) if pairs_in_columns is None else pairs_in_columns


def _from_json(text: str) -> _Pairs:
    """Read a list of names, an object, or a Hugging Face config. Any other text gives nothing."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return []
    if isinstance(content, dict):
        content = content.get("id2label", content)
    if isinstance(content, list):
        content = {str(number): name for number, name in enumerate(content)}
    elif not isinstance(content, dict):
        return []
    elif all(isinstance(value, int) for value in content.values()):  # label2id
        return [(str(number), without_surrogates(name)) for name, number in content.items()]
    return [(old, without_surrogates(str(new))) for old, new in content.items()]


def _from_two_columns(lines: list[str]) -> _Pairs | None:
    """Read two columns, with or without a header. Return None if no delimiter gives every line two cells."""
    for delimiter in "\t,;":
        rows = [cells for _, cells in records(lines, delimiter) if any(cells)]
        if rows and all(len(row) == 2 for row in rows):
            if plain(rows[0][0]) in _HEADERS:
                rows = rows[1:]
            return [(old, new) for old, new in rows]
    return None


def _from_name_a_line(lines: list[str], path: Path) -> _Pairs:
    """Read the names of classes 0, 1, 2..., or of the number that each line starts with.

    In `2 stars` and `3 stars` the number is part of the name, since the rest would not tell them apart.
    """
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            raise InputError(message("read.blank_name", path=path, line=line_number))
    split_at_first_space = [line.strip().partition(" ") for line in lines]
    numbered = [(number, name) for number, _, name in split_at_first_space if number.isdecimal() and name]
    if len({name for _, name in numbered}) == len(lines):
        return numbered
    return [(str(number), line) for number, line in enumerate(lines)]
