"""The catalogue of whole sentences, in `templates/locales`. Each language has the same files and the same keys."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from string import Formatter
from typing import Any, Literal, get_args

from reportgen.shipped import shipped_folder

LanguageCode = Literal["en", "zh"]
LANGUAGES: tuple[LanguageCode, ...] = get_args(LanguageCode)

_WIDE = re.compile("[\u3000-\u303f\u3400-\u9fff\uff00-\uffef“”]")


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the sentences of nested tables, each with its dotted key."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@cache
def _parts(sentence: str) -> list[tuple[str, str | None, str]]:
    """Cut a sentence into its texts, each with the name and the format of the field that follows it."""
    return [(text, name, spec or "") for text, name, spec, _ in Formatter().parse(sentence)]


def _close_up_wide_values(pieces: list[str]) -> None:
    """Remove the spaces round Chinese values. A Chinese sentence has them for the values that are Latin.

    The pieces are texts and values in turn.
    """
    for at in range(1, len(pieces), 2):
        value = pieces[at]
        if _WIDE.match(value[:1]):
            pieces[at - 1] = pieces[at - 1].removesuffix(" ")
        if _WIDE.match(value[-1:]) and at + 1 < len(pieces):
            pieces[at + 1] = pieces[at + 1].removeprefix(" ")


class Sentences:
    """The sentences of some of one language's files."""

    def __init__(self, code: str, *files: str) -> None:
        self.code = code
        self.sentences: dict[str, str] = {}
        for name in files:
            path = shipped_folder("templates") / "locales" / code / f"{name}.toml"
            self.sentences.update(_flatten(tomllib.loads(path.read_text(encoding="utf-8"))))

    def __call__(self, key: str, /, **values: object) -> str:
        """Fill in a sentence. Where `count` is 1, `<key>_one` is used if the language has it."""
        if str(values.get("count")) == "1" and f"{key}_one" in self.sentences:
            key = f"{key}_one"
        pieces = []
        for text, name, spec in _parts(self.sentences[key]):
            pieces.append(text)
            pieces.append(format(values[name], spec) if name else "")
        if self.code == "zh":
            _close_up_wide_values(pieces)
        return "".join(pieces)
