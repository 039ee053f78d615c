"""Whole sentences, from `templates/locales`."""

from collections.abc import Iterable
from functools import cache

from reportgen.catalogue import parse_name
from reportgen.words import numbers
from reportgen.words.sentences import Sentences
from reportgen.words.text import short


class Language(Sentences):
    """One language's sentences for reports, and the ways to put them together."""

    def __init__(self, code: str, wording: str | None = None) -> None:
        super().__init__(code, "report", "findings", *([wording] if wording else []))

    def each(self, *keys: str, **values: object) -> list[str]:
        """Fill in several sentences."""
        return [self(key, **values) for key in keys]

    def term(self, group: str, key: str) -> str:
        """Translate a word, or keep it if it is unknown."""
        return self.sentences.get(f"{group}.{key}", key)

    def showing(self, key: str, shown: int, count: int) -> str:
        """Remark that only some of `count` things are shown; "" if all are. For one, `<key>_alone` is preferred."""
        if shown >= count:
            return ""
        if shown == 1 and f"{key}_alone" in self.sentences:
            key = f"{key}_alone"
        return self(key, shown=shown, count=numbers.whole(count))

    def join(self, *sentences: str) -> str:
        """Join sentences, skipping empty ones."""
        return self("join.sentences").join(sentence for sentence in sentences if sentence)

    def series(self, items: Iterable[str], count: int = 0) -> str:
        """Join items as "a, b and c". `count` is how many there are in all, if these are only the first."""
        items = list(items)
        comma = self("join.comma")
        if count > len(items):
            return self("join.more", items=comma.join(items), count=numbers.whole(count - len(items)))
        if len(items) > 1:
            return self("join.last", items=comma.join(items[:-1]), last=items[-1])
        return items[0] if items else ""

    def quote(self, name: str) -> str:
        """Put a name in quotation marks."""
        return self("join.quoted", name=short(name))

    def metric(self, name: str, label: str | None = None) -> str:
        """Name a metric as it reads inside a sentence."""
        parsed = parse_name(name)
        text = self(
            f"metric.{parsed.base}",
            parameter=parsed.parameter_text,
            percent=numbers.significant_percent(parsed.parameter or 0),
        )
        if parsed.average:
            text = self(f"average.{parsed.average}", metric=text)
        if label is not None:
            text = self("metric.of_class", metric=text, label=self.quote(label))
        return text


_load = cache(Language)


def language(code: str, wording: str | None = None) -> Language:
    """Load a locale, once. `wording` is that of a task, where it has its own."""
    return _load(code, wording)


def capital(text: str) -> str:
    """Capitalise the first letter only."""
    return text[:1].upper() + text[1:]
