"""How an option is declared. One field of a record gives the flag, the key in a config file and the Python keyword."""

import re
import types
import typing
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal

_PATH_METAVARS = ("PATH", "FILE", "DIR")


@dataclass(frozen=True, kw_only=True)
class OptionRecord:
    """The values of some related options. A record checks them in `__post_init__`."""

    panel: ClassVar[str]  # the heading in --help
    needs_data: ClassVar[bool] = False  # They change the numbers, so a saved report cannot take them.


def option(
    help: str,
    *,
    metavar: str | None = None,
    default: Any = None,
    short_flag: str | None = None,
    negatable: bool = False,
    takes_pairs: bool = False,
    takes_address: bool = False,
    needs_data: bool | None = None,
) -> Any:
    """Declare an option. The field's annotation gives its type, and a tuple makes it repeatable.

    `metavar` stands for the value in --help; PATH, FILE and DIR also make it a path, which a config file gives
    relative to itself. `negatable` adds a --no- flag, for when a config file switches the option on.
    `takes_pairs` lets Python and TOML give a dict for repeated values KEY=VALUE. `needs_data` overrules the record's.
    `takes_address` lets a path be an address, such as s3://bucket/key.
    """
    about = {
        "help": help,
        "metavar": metavar,
        "short_flag": short_flag,
        "negatable": negatable,
        "takes_pairs": takes_pairs,
        "takes_address": takes_address,
        "needs_data": needs_data,
    }
    return field(default=default, metadata=about)


def _plain_types(annotation: Any) -> Iterator[type]:
    """Yield the built-in types that an annotation is made of, looking inside unions, tuples and literals."""
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is Literal:
        yield from map(type, arguments)
    elif arguments:
        for argument in arguments:
            yield from _plain_types(argument)
    elif annotation not in (types.NoneType, Ellipsis):
        yield annotation


@dataclass(frozen=True, kw_only=True)
class Option:
    """All that is known of one option."""

    name: str
    annotation: Any
    default: Any
    record: type[OptionRecord]
    help: str
    metavar: str | None
    short_flag: str | None
    negatable: bool
    takes_pairs: bool
    takes_address: bool
    needs_data: bool

    @property
    def is_repeatable(self) -> bool:
        """Tell whether it can be given several times."""
        return typing.get_origin(self.annotation) is tuple

    @property
    def value_type(self) -> type:
        """Return the type of one value on the command line: str, int, float or bool."""
        return next(_plain_types(self.annotation))

    @property
    def keyword_help(self) -> str:
        """Return the help as Python needs it: with keywords for flags, and a list for repeats."""
        text = re.sub(r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", self.help)
        text = text.replace("Repeat for each", "Repeatable").replace("Repeat for", "Give a list for")
        return text.replace("Repeatable", "Give one or a list")

    @property
    def is_path(self) -> bool:
        """Tell whether it names a file or a folder."""
        return self.metavar in _PATH_METAVARS


def declared_in(record: type[OptionRecord]) -> Iterator[Option]:
    """List a record's options: the fields that were made with `option`."""
    for declared in fields(record):
        if not declared.metadata:
            continue
        about = dict(declared.metadata)
        if about["needs_data"] is None:
            about["needs_data"] = record.needs_data
        yield Option(name=declared.name, annotation=declared.type, default=declared.default, record=record, **about)
