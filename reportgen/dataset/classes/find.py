"""The classes of all models together: their names, their order, and the labels that stand for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.dataset.classes.aliases import find_aliases, resolved
from reportgen.dataset.classes.checks import check_labels, check_soft_labels
from reportgen.dataset.classes.labels_seen import MOST_NAMED_IN_NOTE, class_numbers
from reportgen.dataset.classes.score_columns import match_score_columns
from reportgen.dataset.profile import Profile
from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.findings.of_cells import NumbersNamed
from reportgen.read.cells.spelling import Spelling, as_number, canonical, in_order, loose, natural_order
from reportgen.tasks import TaskName
from reportgen.words.messages import listed, message, option, quoted, suggestion


@dataclass(frozen=True, kw_only=True)
class Classes:
    """The classes of all models together."""

    names: list[str]
    aliases: dict[str, str]  # other spellings of the names
    scored: dict[str, list[str]]  # for models with a score per class: the class of each score column
    spelling: Spelling
    notes: list[Finding]

    def of(self, label: str) -> str:
        """Return the class of a label."""
        return self.aliases.get(label, label)

    def of_text(self, text: str) -> str:
        """Return the class that a cell with this text would have, after any renaming."""
        return self.of(self.spelling.name(text))

    def named(self, wanted: str, by_option: str) -> str:
        """Return the class that an option names, in any spelling."""
        for name in (self.of(canonical(wanted)), self.of_text(wanted)):
            if name in self.names:
                return name
        alike = [name for name in self.names if loose(name) == loose(canonical(wanted))]
        if len(alike) == 1:
            return alike[0]
        choices = suggestion(wanted, self.names)
        raise InputError(
            message("dataset.no_such_class", flag=option(by_option), wanted=quoted(wanted), choices=choices)
        )


def find_classes(
    profiles: Sequence[Profile], listed_classes: Sequence[str], given_task: TaskName | None, has_sets: bool
) -> Classes:
    """Merge the spellings of each class, and match the score columns to the classes. A list fixes the classes."""
    if given_task is None and listed_classes and not has_sets:
        given_task = "multiclass"  # A list settles what the labels are.
    aliases, notes = find_aliases(profiles)

    scored = {}
    for profile in profiles:
        if not has_sets and given_task != "multiclass":
            notes += check_soft_labels(profile)
        if len(profile.model.score_classes) > 1:
            match = match_score_columns(profile, aliases)
            scored[profile.model.name] = match.classes
            aliases |= match.aliases
            notes += match.notes
    for profile in profiles:
        check_labels(profile, aliases, has_sets=has_sets, is_task_given=given_task is not None)

    classes = Classes(
        names=_class_names(profiles, scored, aliases),
        aliases=aliases,
        scored={model: resolved(names, aliases) for model, names in scored.items()},
        spelling=profiles[0].model.spelling,
        notes=notes,
    )
    return _as_listed(classes, listed_classes, profiles, has_sets) if listed_classes else classes


def _class_names(profiles: Sequence[Profile], scored: Mapping[str, list[str]], aliases: Mapping[str, str]) -> list[str]:
    """List the classes that have rows or a score column, in the truth's order if it is an ordered categorical."""
    labels: set[str] = set()
    for profile in profiles:
        labels.update(profile.labels)
        labels.update(scored.get(profile.model.name, profile.named_by_scores))
    first = profiles[0].model
    order = first.orders.get(first.truth.column, first.from_counts.class_order)
    return in_order(set(resolved(labels, aliases)), resolved(order, aliases))


def _as_listed(found: Classes, wanted: Sequence[str], profiles: Sequence[Profile], has_sets: bool) -> Classes:
    """Put the classes of --classes in place of those that were found. They may be names for numbers."""
    by_spelling = {loose(name): name for name in wanted}
    renamed = {name: name if name in wanted else by_spelling.get(loose(name), name) for name in found.names}
    notes = list(found.notes)
    if _are_names_for_numbers(wanted, found, profiles, has_sets):
        renamed.update(zip(class_numbers(len(wanted)), wanted, strict=True))
        notes.append(NumbersNamed(classes=list(wanted[:MOST_NAMED_IN_NOTE]), count=len(wanted)))

    unlisted = set(resolved(found.names, renamed)).difference(wanted)
    if unlisted:
        raise profiles[0].error(message("dataset.unlisted_classes", labels=listed(natural_order(unlisted))))

    old_aliases = {label: renamed.get(name, name) for label, name in found.aliases.items()}
    return Classes(
        names=list(wanted),
        aliases=old_aliases | renamed,
        scored={model: resolved(names, renamed) for model, names in found.scored.items()},
        spelling=found.spelling,
        notes=notes,
    )


def _are_names_for_numbers(wanted: Sequence[str], found: Classes, profiles: Sequence[Profile], has_sets: bool) -> bool:
    """Tell whether the listed classes are words, where the data has only their positions 0, 1, ..."""
    labels = {name for names in found.scored.values() for name in names}
    for profile in profiles:
        labels.update(map(found.of, profile.labels if has_sets else profile.truth))
    are_words = all(as_number(name) is None for name in wanted)
    return are_words and labels.issubset(class_numbers(len(wanted)))
