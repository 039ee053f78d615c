"""`--names`: one name a line for classes 0, 1, 2..., or two columns, from and to. JSON will do too."""

import json
from contextlib import ExitStack
from pathlib import Path

from reportgen.errors import InputError
from reportgen.read.cells.spelling import canonical
from reportgen.read.formats.decoding import as_utf8
from reportgen.read.formats.text_rows import records, split_lines
from reportgen.read.limits import LONGEST_LINE
from reportgen.read.vocabulary import plain
from reportgen.words.messages import option, quoted, tr

_HEADERS = ("from", "old", "id", "index", "idx", "code", "label", "class", "classid", "labelid", "编号", "从")


def _from_json(text: str) -> list[tuple[str, str]] | None:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return None
    content = content.get("id2label", content) if isinstance(content, dict) else content  # a Hugging Face config
    if not isinstance(content, dict | list):
        return None
    pairs = list(content.items() if isinstance(content, dict) else enumerate(content))
    if isinstance(content, dict) and all(isinstance(value, int) for value in content.values()):
        pairs = [(number, name) for name, number in pairs]  # label2id
    return [(str(old), str(new).encode(errors="replace").decode()) for old, new in pairs]


def _from_lines(text: str, path: Path) -> list[tuple[str, str]]:
    lines = split_lines(text.strip())
    for delimiter in "\t,;":
        rows = [cells for _, cells in records(lines, delimiter) if any(cells)]
        if rows and all(len(row) == 2 for row in rows):
            return [(old, new) for old, new in rows[plain(rows[0][0]) in _HEADERS :]]
    if blank := next((at for at, line in enumerate(lines, 1) if not line.strip()), None):
        raise InputError(
            tr(
                "{path}, line {blank}: the line is blank, so the numbering is unclear. Give a name a line.",
                path=path,
                blank=blank,
            ),
        )
    numbered = [line.strip().partition(" ") for line in lines]
    if all(number.isdecimal() and name for number, _, name in numbered):
        return [(number, name) for number, _, name in numbered]
    return [(str(at), line) for at, line in enumerate(lines)]


def _pairs(location: str) -> list[tuple[str, str]]:
    path = Path(location)
    if not path.is_file() or path.stat().st_size > LONGEST_LINE:
        raise InputError(
            tr(
                "{option:names} {location}: there is no such file, or it is over 16 MB. Check the path.",
                location=location,
            ),
        )
    with ExitStack() as cleanup:
        text = as_utf8(path, location, None, cleanup)[0].read_bytes().decode("utf-8-sig")
    return _from_json(text) or _from_lines(text, path)


def read_names(given: str | dict[str, str]) -> dict[str, str]:
    """Return the new name of each label that a file, or a dict, renames."""
    location = given if isinstance(given, str) else option("names")
    renames: dict[str, str] = {}
    for old, new in _pairs(given) if isinstance(given, str) else given.items():
        if not new.strip() or renames.setdefault(canonical(old), canonical(new)) != canonical(new):
            raise InputError(
                tr("{location}: {old} needs exactly one new name. Mend its line.", location=location, old=quoted(old)),
            )
    if "0" in renames:
        return {f"LABEL_{old}": new for old, new in renames.items() if old.isdecimal()} | renames
    return renames
