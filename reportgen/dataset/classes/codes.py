"""The numbers that stand for the classes in a batch."""

from dataclasses import dataclass

from reportgen.dataset.classes.find import Classes


@dataclass(frozen=True, kw_only=True)
class ClassCodes:
    """The classes of the report. A class's code is its place in `names`."""

    names: tuple[str, ...]
    by_label: dict[str, int]  # the code of every label as it was read
    positive: int | None
    rest: int | None  # where one class is judged against the rest, the code of every other label


def assign_codes(classes: Classes, positive: str | None) -> ClassCodes:
    """Number the classes. Where one is judged against the rest, all others become a single class."""
    rest = None
    if positive is not None and len(classes.names) > 2:
        rest = 0
        names = [f"not {positive}", positive]
        by_name = {name: int(name == positive) for name in classes.names}
    else:
        names = classes.names
        by_name = {name: code for code, name in enumerate(names)}
    by_alias = {label: by_name[name] for label, name in classes.aliases.items() if name in by_name}
    by_label = by_name | by_alias
    return ClassCodes(
        names=tuple(names),
        by_label=by_label,
        positive=None if positive is None else by_label[positive],
        rest=rest,
    )
