"""All the records together. Only the command, the Python functions and the pipeline hold them all."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, cast

from reportgen.catalogue import Name
from reportgen.errors import InputError
from reportgen.options.analysis import AnalysisOptions, BaselineOptions
from reportgen.options.columns import ColumnOptions
from reportgen.options.declaration import Option, OptionRecord, declared_in
from reportgen.options.inputs import InputOptions
from reportgen.options.output import OutputOptions, PresentationOptions, PublishingOptions
from reportgen.options.reading import FileOptions, ReadingOptions, ScaleOptions
from reportgen.options.site import SiteOptions
from reportgen.words.messages import message


@dataclass(frozen=True, kw_only=True)
class Options:
    """The value of every option. The records come in the order of the help, and of a report's recorded command."""

    columns: ColumnOptions
    reading: ReadingOptions
    file: FileOptions
    analysis: AnalysisOptions
    baseline: BaselineOptions
    presentation: PresentationOptions
    scale: ScaleOptions
    output: OutputOptions
    publishing: PublishingOptions

    def __post_init__(self) -> None:
        if self.analysis.tune_on and self.reading.thresholds.for_others is not None:
            raise InputError(message("options.tuned_and_given"))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Options":
        """Sort checked values into their records. Every other option has its default."""
        records: dict[str, Any] = {}
        for record, attribute in _ATTRIBUTES.items():
            own = {name: value for name, value in values.items() if OPTIONS[name].record is record}
            records[attribute] = record(**own)
        return cls(**records)

    def value(self, option: Option) -> Any:
        """Return one option's value."""
        record = getattr(self, _ATTRIBUTES[option.record])
        return getattr(record, option.name)

    def changed(self, **values: Any) -> "Options":
        """Return these options, but with other values for some."""
        current = {name: self.value(option) for name, option in OPTIONS.items()}
        return Options.of(current | values)

    @property
    def files_read(self) -> list[str]:
        """List the files that options name for reading, which no output may replace."""
        named = (self.presentation.notes, self.reading.names, self.columns.truth_file)
        return [location for location in named if isinstance(location, str)]

    @property
    def inputs(self) -> InputOptions:
        """Return what the stages before the analysis need."""
        return InputOptions(
            columns=self.columns,
            reading=self.reading,
            file=replace(self.file, may_be_matrix=not self.columns.name_labels_or_scores),
            scale=self.scale,
            keeps_features=self.analysis.discover,
            needs_majority=Name("accuracy_majority") in self.analysis.metrics,
        )

    @property
    def site(self) -> SiteOptions:
        """Return what publishing needs."""
        return SiteOptions(
            publishing=self.publishing,
            presentation=self.presentation,
            series=self.baseline.series_name,
            pdf=self.output.pdf,
        )


_ATTRIBUTES = {cast(type[OptionRecord], declared.type): declared.name for declared in fields(Options)}

OPTIONS: dict[str, Option] = {option.name: option for record in _ATTRIBUTES for option in declared_in(record)}


def options_in(*records: type[OptionRecord]) -> list[Option]:
    """List the options of these records."""
    return [option for option in OPTIONS.values() if option.record in records]
