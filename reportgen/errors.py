"""The two ways a run can fail that are not bugs, and the pieces that their messages are made of."""

import difflib
import shlex
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from reportgen.shipped import shipped_folder

_python_keywords: ContextVar[Mapping[str, str] | None] = ContextVar("python_keywords", default=None)
_language: ContextVar[str] = ContextVar("language", default="en")


class InputError(ValueError):
    """The data or the options cannot be used. The message names the place and the remedy."""


class EnvironmentProblem(RuntimeError):
    """Something outside the data failed: a missing library, a font, git, a cluster."""


def flag(name: str) -> str:
    """Return an option's command-line flag."""
    return "--" + name.replace("_", "-")


def option(name: str, value: str | None = None) -> str:
    """Spell an option for a message as the caller would write it: `--task binary`, or `task='binary'` in Python."""
    keywords = _python_keywords.get()
    if keywords is None:
        return flag(name) if value is None else f"{flag(name)} {value or repr(value)}"
    keyword = keywords.get(name, name)
    return f"`{keyword}`" if value is None else f"`{keyword}={value!r}`"


class _OptionField:
    """Fills in {option:task}, and {option:task=binary}."""

    def __format__(self, spec: str) -> str:
        return option(*spec.split("=", 1))


@cache
def _translations(lang: str) -> dict[str, str]:
    path = shipped_folder("templates") / "locales" / "messages" / f"{lang}.toml"
    return {} if lang == "en" else tomllib.loads(path.read_text(encoding="utf-8"))


def tr(message: str, /, **values: object) -> str:
    """Translate a message, and fill it in. Its English is its key in `templates/locales/messages`."""
    return _translations(_language.get()).get(message, message).format(option=_OptionField(), **values)


def set_language(lang: str | None) -> None:
    """Choose the language of messages, until the enclosing `options_as_keywords` or context ends."""
    _language.set(lang or "en")


def repeated_option(name: str, values: Iterable[str]) -> str:
    """Spell an option with several values, ready to be pasted."""
    if _python_keywords.get() is None:
        return shlex.join(word for value in values for word in (flag(name), value))
    return f"`{name}={list(values)!r}`"


@contextmanager
def options_as_keywords(**renamed: str) -> Iterator[None]:
    """Make `option` spell Python keywords. `renamed` holds those that differ from the option's name."""
    token, language = _python_keywords.set(renamed), _language.set(_language.get())
    try:
        yield
    finally:
        _python_keywords.reset(token)
        _language.reset(language)


def names_remedy() -> str:
    """Spell the option that renames labels."""
    if _python_keywords.get() is None:
        return tr("{flag} FILE with two columns, from and to", flag=flag("names"))
    return tr("`names`, a dict from each old label to its new one")


def quoted(text: object) -> str:
    """Quote users' text for a message, short and with control characters escaped."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names, and count the rest."""
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else tr("{shown} and {count:,} more", shown=shown, count=len(names) - most)


def suggestion(wanted: str, choices: Iterable[str]) -> str:
    """Return a sentence that points at the nearest choice, followed by the choices."""
    choices = list(choices)
    near = difflib.get_close_matches(wanted[:100], [c for c in choices[:2000] if len(c) < 200], n=1)
    hint = tr("Did you mean {near}? ", near=quoted(near[0])) if near else ""
    return tr("{hint}There are: {choices}.", hint=hint, choices=listed(choices, 12))
