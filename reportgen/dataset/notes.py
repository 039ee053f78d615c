"""What was assumed on the way from the inputs to a `Dataset`."""

from dataclasses import dataclass, field

from reportgen.findings.finding import Finding
from reportgen.findings.merging import merge_alike


@dataclass(frozen=True, kw_only=True)
class Notes:
    """The findings of reading, by subject. A later step replaces a subject's notes, and need not search them."""

    on_truth_file: list[Finding] = field(default_factory=list)
    on_inputs: list[Finding] = field(default_factory=list)  # the files, their columns and their cells
    on_tuning: list[Finding] = field(default_factory=list)
    on_classes: list[Finding] = field(default_factory=list)
    on_scores: dict[str, list[Finding]] = field(default_factory=dict)  # of every model, in their order
    on_predictions: dict[str, Finding] = field(default_factory=dict)  # by model: how its labels were made
    on_study: list[Finding] = field(default_factory=list)

    def in_order(self) -> list[Finding]:
        """List the notes for a report. One that several files or models share is given once."""
        notes = self.on_inputs + self.on_tuning + self.on_classes
        for model, score_notes in self.on_scores.items():
            notes += score_notes
            if model in self.on_predictions:
                notes.append(self.on_predictions[model])
        return self.on_truth_file + merge_alike(notes + self.on_study)
