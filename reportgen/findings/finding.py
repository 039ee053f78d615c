"""How a finding is declared.

A finding is a subclass of `Finding`, with its code, its level, the section that bears it out, and a typed field for
each argument of its sentence. Where a code has several sentences, a field `kind` says which.

The sentences are in each language's `findings.toml`, under `[finding.CODE]`:

    title            the finding's heading
    text, or KIND    the sentence, with the fields in braces
    advice           optional; said once, however many models the finding holds for
    flags            optional; advice that names options, for the terminal. KIND_flags is for one kind
    KIND_numbers     optional; the numbers alone, for further models of which the sentence holds
    KIND_private     the one sentence that has the private fields; text_private goes with text

A field is private by its type, such as `DataTexts`. The report then lacks it, and the terminal says that sentence.
"""

import typing
from collections.abc import Iterable
from enum import Enum
from functools import cache
from typing import ClassVar, Self

import msgspec

from reportgen.findings.arguments import Private, Style
from reportgen.results.records import Argument, SavedFinding


class Level(Enum):
    """How much a finding should worry the reader."""

    WARNING = "warning"
    NOTE = "note"


def warning_if(is_grave: bool) -> Level:
    """Return the level of a finding that is a warning only in some cases."""
    return Level.WARNING if is_grave else Level.NOTE


class Finding(msgspec.Struct):
    """Something that a reader should know. It is only ever shown: no later step decides anything by it."""

    code: ClassVar[str]
    section: ClassVar[str] = "method"  # where the reader can see the evidence
    is_summarised: ClassVar[bool] = True  # If not, a note of this code is left out of the summary's list.
    doubts_input: ClassVar[bool] = False  # Though it is on a model, the likely cause is the data or how it was read.
    counts_undecided: ClassVar[bool] = False  # It counts rows as read, with those whose raters have no majority.

    @property
    def level(self) -> Level:
        """Return the level. A declaration sets it as a constant, or makes it a field if it varies."""
        raise NotImplementedError

    def arguments(self) -> dict[str, Argument]:
        """Return the fields that a report stores."""
        fields = msgspec.structs.asdict(self)
        fields.pop("level", None)
        kind = fields.pop("kind", None)
        return fields if kind is None else {"kind": kind, **fields}

    def saved(self) -> SavedFinding:
        """Return the finding as `metrics.json` holds it."""
        return SavedFinding(self.code, self.level.value, self.arguments())

    @classmethod
    def kinds(cls) -> tuple[str | None, ...]:
        """List the kinds that this declaration covers. None is the code's plain sentence."""
        for field in msgspec.structs.fields(cls):
            if field.name == "kind":
                return typing.get_args(field.type) or (field.default,)
        return (None,)

    @classmethod
    def styles(cls) -> dict[str, Style]:
        """Return how each field is shown."""
        return _styles(cls)

    @classmethod
    def private_fields(cls) -> dict[str, Private]:
        """Return the fields that a report does not hold, each with how private it is."""
        return {
            field.name: mark
            for field in msgspec.structs.fields(cls)
            for mark in getattr(field.type, "__metadata__", ())
            if isinstance(mark, Private)
        }

    @classmethod
    def among(cls, saved: Iterable[SavedFinding]) -> list[Self]:
        """Read back a report's findings of this declaration. Those of an edited file that do not fit are left out."""
        found = []
        for finding in saved:
            if finding.code == cls.code and finding.args.get("kind") in cls.kinds():
                try:
                    found.append(msgspec.convert({**finding.args, "level": finding.level}, cls))
                except msgspec.ValidationError:
                    continue
        return found


@cache
def _styles(declaration: type[Finding]) -> dict[str, Style]:
    fields = msgspec.structs.fields(declaration)
    return {field.name: field.type.__metadata__[0] for field in fields if hasattr(field.type, "__metadata__")}


class Assumption(Finding):
    """Something that was inferred in reading the data. All share one code, and each has its own kind."""

    code = "assumed"
    is_summarised = False

    @property
    def level(self) -> Level:
        """Return the usual level. One that may well be wrong, and would then change the numbers, is a warning."""
        return Level.NOTE

    @property
    def pin(self) -> list[str]:
        """List the words of a command that would state the assumption outright."""
        return []

    def arguments(self) -> dict[str, Argument]:
        """Return the fields that a report stores, and the pin if there is one."""
        fields = super().arguments()
        if self.pin:
            fields["pin"] = self.pin
        return fields


class Pin(msgspec.Struct):
    """What a saved assumption says about stating it outright."""

    words: list[str] = msgspec.field(name="pin", default_factory=list)
    why: list[str] = []  # for detected columns: how each was found
    files: list[str] | None = None  # that it holds for, if not all
    models: list[str] | None = None


def pins_of(saved: Iterable[SavedFinding]) -> list[Pin]:
    """Read back how a report's assumptions could be stated outright."""
    return [msgspec.convert(finding.args, Pin) for finding in saved if finding.code == Assumption.code]
