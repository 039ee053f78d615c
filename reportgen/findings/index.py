"""Finds the declaration of a finding that a report has saved."""

from collections.abc import Iterator
from functools import cache

# Importing a module of declarations is what lists them.
from reportgen.findings import (  # noqa: F401
    of_cells,
    of_changes,
    of_columns,
    of_entities,
    of_files,
    of_models,
    of_predictions,
    of_raters,
    of_study,
    of_tokens,
    of_uncertainty,
)
from reportgen.findings.finding import Finding
from reportgen.results.records import SavedFinding


def _with_arguments(base: type[Finding]) -> Iterator[type[Finding]]:
    """Yield the declarations under a class. One that has no field only holds what several kinds share."""
    for declaration in base.__subclasses__():
        if declaration.__struct_fields__:
            yield declaration
        yield from _with_arguments(declaration)


@cache
def declarations() -> dict[tuple[str, object], type[Finding]]:
    """Return every declaration, by its code and its kind."""
    return {(each.code, kind): each for each in _with_arguments(Finding) for kind in each.kinds()}


def declaration_of(saved: SavedFinding) -> type[Finding] | None:
    """Find a saved finding's declaration. One from a later release has none."""
    kind = saved.args.get("kind")
    return None if isinstance(kind, list) else declarations().get((saved.code, kind))
