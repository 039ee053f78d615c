"""Whole sentences, from `templates/locales`."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from string import Formatter
from typing import Any

from reportgen.catalogue import f_name, parse_name
from reportgen.files import shipped
from reportgen.render.text import short

_WIDE = re.compile("[\u3000-\u303f\u3400-\u9fff\uff00-\uffef“”]")


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        yield from (_flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)])


@cache
def _parts(sentence: str) -> list[tuple[str, str | None]]:
    return [(literal, name) for literal, name, _, _ in Formatter().parse(sentence)]


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        text = (shipped("templates") / "locales" / f"{code}.toml").read_text(encoding="utf-8")
        self.sentences = dict(_flattened(tomllib.loads(text)))

    def __call__(self, key: str, /, **values: object) -> str:
        """Where `count` is 1, a sentence named `<key>_one` is used if the language has it."""
        sentence = self.sentences.get(f"{key}_one") if str(values.get("count")) == "1" else None
        pieces = [
            piece
            for literal, name in _parts(sentence or self.sentences[key])
            for piece in (literal, str(values[name]) if name else "")
        ]
        if self.code == "zh":
            # Chinese sentences leave a space around each value, which is right only if the value is Latin.
            for at in range(1, len(pieces), 2):
                if _WIDE.match(pieces[at][:1]):
                    pieces[at - 1] = pieces[at - 1].removesuffix(" ")
                if _WIDE.match(pieces[at][-1:]) and at + 1 < len(pieces):
                    pieces[at + 1] = pieces[at + 1].removeprefix(" ")
        return "".join(pieces)

    def together(self, sentences: Iterable[str]) -> str:
        return self("join.sentences").join(sentence for sentence in sentences if sentence)

    def series(self, items: Iterable[str], count: int = 0) -> str:
        """`count` is how many there are in all, if these are only the first."""
        items = list(items)
        if count > len(items):
            return self("join.more", items=self("join.comma").join(items), count=f"{count - len(items):,}")
        return (
            self("join.last", items=self("join.comma").join(items[:-1]), last=items[-1])
            if items[1:]
            else "".join(items)
        )

    def quoted(self, name: str) -> str:
        return self("join.quoted", name=short(name))

    def metric(self, name: str, label: str | None = None) -> str:
        """As it reads inside a sentence."""
        parsed = parse_name(name)
        text = self(f"metric.{parsed.base}") if parsed.beta is None else f_name(parsed.beta).upper()
        text = self(f"average.{parsed.average}", metric=text) if parsed.average else text
        return text if label is None else self("metric.of_class", metric=text, label=self.quoted(label))


@cache
def language(code: str) -> Language:
    return Language(code)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
