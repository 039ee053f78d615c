"""The record of a table's grouping columns, which grows as they are found."""

from collections.abc import Iterable

from reportgen.columns.model_columns import ROW_OPTIONS, Field, FoundBy
from reportgen.columns.sample import ColumnSample, locate
from reportgen.options.columns import ColumnOptions


class RowGroups:
    """The column of each of ROW_OPTIONS that has one so far."""

    def __init__(self, sample: ColumnSample, options: ColumnOptions, roles: Iterable[str] = ROW_OPTIONS) -> None:
        """Start by claiming the columns that the options name for these roles."""
        self.sample = sample
        self.options = options
        self.fields: dict[str, Field] = {}
        for role in roles:
            if wanted := getattr(options, role):
                column = locate(sample.table, wanted, role)
                self.fields[role] = Field.of_labels(column, "given")
                sample.claim([column])

    def __contains__(self, role: str) -> bool:
        return role in self.fields

    def columns(self, *roles: str) -> list[str]:
        """List the columns of those of these roles that have one."""
        return [self.fields[role].column for role in roles if role in self.fields]

    def inferred(self, role: str) -> str | None:
        """Return a role's column, if it was found without an option."""
        field = self.fields.get(role)
        if field is None or field.found_by == "given":
            return None
        return field.column

    def is_open(self, role: str) -> bool:
        """Tell whether a column may still be found for a role. An option that is given as '' says that none may."""
        return getattr(self.options, role) is None and role not in self.fields

    def take_first(self, role: str, columns: Iterable[str], found_by: FoundBy = "name") -> None:
        """Claim the first of these columns for a role, if the role is open."""
        if not self.is_open(role):
            return
        column = next(iter(columns), None)
        if column is not None:
            self.fields[role] = Field.of_labels(column, found_by)
            self.sample.claim([column])

    def release(self, role: str) -> None:
        """Leave a role without a column after all."""
        field = self.fields.pop(role)
        self.sample.release(field.column)
