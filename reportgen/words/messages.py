"""Errors, warnings and progress: what is said to the caller, in their language and with options as they write them."""

import difflib
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache

from reportgen.words.addresses import without_secrets
from reportgen.words.sentences import LANGUAGES, Sentences

_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Caller:
    """Whom messages are for."""

    language: str = "en"
    # None on the command line. In Python, the keywords that differ from their options' names.
    keywords: Mapping[str, str] | None = None


_caller: ContextVar[Caller] = ContextVar("caller", default=Caller())  # noqa: B039 - It is frozen.


def current_caller() -> Caller:
    """Return whom messages are for, to hand to another process."""
    return _caller.get()


@contextmanager
def speaking_to(caller: Caller) -> Iterator[None]:
    """Word messages for this caller, until the block ends."""
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


@contextmanager
def options_as_keywords(**renamed: str) -> Iterator[None]:
    """Spell options as Python keywords. `renamed` holds those that differ from the option's name."""
    with speaking_to(replace(_caller.get(), keywords=renamed)):
        yield


def set_language(wanted: object) -> None:
    """Choose the language of messages, until the enclosing `options_as_keywords` or context ends.

    It is set before the options are checked, so that their errors are in it. An unknown one leaves English.
    """
    language = wanted if isinstance(wanted, str) and wanted in LANGUAGES else "en"
    _caller.set(replace(_caller.get(), language=language))


def flag(name: str) -> str:
    """Return an option's command-line flag."""
    return "--" + name.replace("_", "-")


def option(name: str, value: str | None = None) -> str:
    """Spell an option as the caller would write it: `--task binary`, or `task='binary'` in Python."""
    keywords = _caller.get().keywords
    if keywords is not None:
        keyword = keywords.get(name, name)
        return f"`{keyword}`" if value is None else f"`{keyword}={value!r}`"
    if value is None:
        return flag(name)
    return f"{flag(name)} {value or repr(value)}"


def repeated_option(name: str, values: Iterable[str]) -> str:
    """Spell an option with several values, ready to be pasted."""
    if _caller.get().keywords is None:
        return shlex.join(word for value in values for word in (flag(name), value))
    return f"`{name}={list(values)!r}`"


class _OptionField:
    """Fills in {option:task}, and {option:task=binary}."""

    def __format__(self, spec: str) -> str:
        return option(*spec.split("=", 1))


@cache
def _messages(language: str, subject: str) -> Sentences:
    return Sentences(language, f"messages/{subject}")


def _shown(value: object) -> object:
    """Take the secrets out of a value that holds an address."""
    text = str(value)
    return without_secrets(text) if ":/" in text else value


def message(key: str, /, **values: object) -> str:
    """Fill in a message. The key `read.empty_file` is `empty_file` in each language's `messages/read.toml`."""
    subject, _, name = key.partition(".")
    sentences = _messages(_caller.get().language, subject)
    shown = {field: _shown(value) for field, value in values.items()}
    return sentences(name, option=_OptionField(), **shown)


def joined(*sentences: str) -> str:
    """Join whole sentences into one message, skipping empty ones."""
    return message("common.between_sentences").join(sentence for sentence in sentences if sentence)


def names_remedy() -> str:
    """Spell the option that renames labels."""
    in_python = _caller.get().keywords is not None
    return message("common.names_keyword" if in_python else "common.names_flag")


def folder_option() -> str:
    """Spell what chooses a report's folder: the command's flag, or the argument of `Report.save`."""
    in_python = _caller.get().keywords is not None
    return option("folder") if in_python else "-o"


def quoted(text: object) -> str:
    """Quote users' text for a message, short and with control characters escaped."""
    text = str(_shown(text))  # before it is cut, which could leave a password looking like a host
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 3] + "..."
    return repr(text)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names, and count the rest."""
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:most])
    if len(names) <= most:
        return shown
    return message("common.and_more", shown=shown, count=len(names) - most)


def suggestion(wanted: str, choices: Iterable[str]) -> str:
    """Return a sentence that points at the nearest choice, followed by the choices."""
    choices = list(choices)
    comparable = [choice for choice in choices[:2000] if len(choice) < 200]  # difflib takes quadratic time.
    nearest = difflib.get_close_matches(wanted[:100], comparable, n=1)
    if nearest:
        return message("common.did_you_mean", nearest=quoted(nearest[0]), choices=listed(choices, 12))
    return message("common.choices", choices=listed(choices, 12))
