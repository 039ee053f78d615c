"""Whole sentences, from `templates/locales`."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from string import Formatter
from typing import Any

from reportgen.catalogue import parse_name
from reportgen.render.text import short
from reportgen.shipped import shipped_folder

_WIDE = re.compile("[\u3000-\u303f\u3400-\u9fff\uff00-\uffef“”]")


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        yield from (_flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)])


@cache
def _parts(sentence: str) -> list[tuple[str, str | None]]:
    return [(literal, name) for literal, name, _, _ in Formatter().parse(sentence)]


class Language:
    """One locale's sentences."""

    def __init__(self, code: str) -> None:
        self.code = code
        text = (shipped_folder("templates") / "locales" / f"{code}.toml").read_text(encoding="utf-8")
        self.sentences = dict(_flatten(tomllib.loads(text)))

    def __call__(self, key: str, /, **values: object) -> str:
        """Fill in a sentence. Where `count` is 1, `<key>_one` is used if the language has it."""
        sentence = self.sentences.get(f"{key}_one") if str(values.get("count")) == "1" else None
        pieces = []
        for literal, name in _parts(sentence or self.sentences[key]):
            pieces += [literal, str(values[name]) if name else ""]
        if self.code == "zh":
            # Chinese sentences leave a space around each value, which is right only if the value is Latin.
            for at in range(1, len(pieces), 2):
                if _WIDE.match(pieces[at][:1]):
                    pieces[at - 1] = pieces[at - 1].removesuffix(" ")
                if _WIDE.match(pieces[at][-1:]) and at + 1 < len(pieces):
                    pieces[at + 1] = pieces[at + 1].removeprefix(" ")
        return "".join(pieces)

    def each(self, *keys: str, **values: object) -> list[str]:
        """Fill in several sentences."""
        return [self(key, **values) for key in keys]

    def term(self, group: str, key: str) -> str:
        """Translate a word, or keep it if it is unknown."""
        return self.sentences.get(f"{group}.{key}", key)

    def showing(self, key: str, shown: int, count: int) -> str:
        """Remark that only some of `count` things are shown, if that is so."""
        key = f"{key}_alone" if shown == 1 and f"{key}_alone" in self.sentences else key
        return self(key, shown=shown, count=f"{count:,}") if shown < count else ""

    def join(self, *sentences: str) -> str:
        """Join sentences, skipping empty ones."""
        return self("join.sentences").join(filter(None, sentences))

    def series(self, items: Iterable[str], count: int = 0) -> str:
        """Join items as "a, b and c". `count` is how many there are in all, if these are only the first."""
        items = list(items)
        comma = self("join.comma")
        if count > len(items):
            return self("join.more", items=comma.join(items), count=f"{count - len(items):,}")
        return self("join.last", items=comma.join(items[:-1]), last=items[-1]) if items[1:] else "".join(items)

    def quote(self, name: str) -> str:
        """Put a name in quotation marks."""
        return self("join.quoted", name=short(name))

    def metric(self, name: str, label: str | None = None) -> str:
        """Name a metric as it reads inside a sentence."""
        parsed = parse_name(name)
        text = self(
            f"metric.{parsed.base}",
            parameter=parsed.parameter_text,
            percent=f"{100 * (parsed.parameter or 0):.6g}%",
        )
        text = self(f"average.{parsed.average}", metric=text) if parsed.average else text
        return text if label is None else self("metric.of_class", metric=text, label=self.quote(label))


@cache
def language(code: str) -> Language:
    """Load a locale, once."""
    return Language(code)


def capital(text: str) -> str:
    """Capitalise the first letter only."""
    return text[:1].upper() + text[1:]
