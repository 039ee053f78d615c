"""Labels that are spellings of one class. Each function maps such labels to the class's name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from reportgen.dataset.classes.labels_seen import MOST_NAMED_IN_NOTE, LabelsSeen, labels_seen
from reportgen.dataset.profile import Profile
from reportgen.findings.finding import Finding, warning_if
from reportgen.findings.of_cells import Booleans, CaseApart, CaseMerged
from reportgen.read.cells.spelling import BOOLEANS

_PIPELINE_LABEL = re.compile(r"LABEL_(\d+)", re.IGNORECASE)


def resolved(labels: Iterable[str], aliases: Mapping[str, str]) -> list[str]:
    """Put each label's class in its place."""
    return [aliases.get(label, label) for label in labels]


def find_aliases(profiles: Sequence[Profile]) -> tuple[dict[str, str], list[Finding]]:
    """Find the other spellings of each class, and note what was merged."""
    seen = labels_seen(profiles)
    score_columns = [set(profile.model.score_classes) for profile in profiles]
    aliases, notes = _case_aliases(seen, score_columns)
    aliases |= _pipeline_aliases(seen, score_columns)
    if booleans := _boolean_aliases(seen):
        aliases |= booleans
        notes.append(Booleans())
    return aliases, notes


def _case_aliases(seen: LabelsSeen, score_columns: list[set[str]]) -> tuple[dict[str, str], list[Finding]]:
    """Merge labels that differ only in case, unless the data tells them apart. `score_columns` is by model."""
    notes: list[Finding] = []
    variants = _case_variants(seen, score_columns)
    if any(_are_told_apart(labels, seen, score_columns) for labels in variants):
        # Where case tells some classes apart, it does so for all: a rare letter may never be predicted.
        all_labels = [label for labels in variants for label in labels]
        notes.append(CaseApart(classes=all_labels[:MOST_NAMED_IN_NOTE]))
        variants = _variants_in_score_columns(variants, seen, score_columns)

    for name, *others in variants[:MOST_NAMED_IN_NOTE]:
        if any(label in seen.truth or label in seen.pred for label in others):
            notes.append(CaseMerged(level=warning_if(others[0] in seen.truth), classes=others, label=name))
    aliases = {other: name for name, *others in variants for other in others}
    return aliases, notes


def _case_variants(seen: LabelsSeen, score_columns: list[set[str]]) -> list[list[str]]:
    """Group the labels that differ only in case. The commonest in the truth, then in the predictions, is first."""
    labels = set().union(seen.truth, seen.pred, *score_columns)
    by_folded = defaultdict(list)
    for label in sorted(labels, key=lambda label: (-seen.truth[label], -seen.pred[label], label)):
        by_folded[label.casefold()].append(label)
    return [variants for variants in by_folded.values() if len(variants) > 1]


def _are_told_apart(labels: list[str], seen: LabelsSeen, score_columns: list[set[str]]) -> bool:
    """Tell whether several of the labels are in both the truth and the predictions, or have a score of one model."""
    in_both = [label for label in labels if label in seen.truth and label in seen.pred]
    return len(in_both) > 1 or any(len(columns.intersection(labels)) > 1 for columns in score_columns)


def _variants_in_score_columns(
    variants: list[list[str]], seen: LabelsSeen, score_columns: list[set[str]]
) -> list[list[str]]:
    """Pair a label of the truth with each spelling of it that only heads a score column."""
    pairs = []
    for labels in variants:
        if len(seen.truth.keys() & labels) == 1 and not _are_told_apart(labels, seen, score_columns):
            name, *others = labels
            pairs += [[name, other] for other in others if other not in seen.pred]
    return pairs


def _pipeline_aliases(seen: LabelsSeen, score_columns: list[set[str]]) -> dict[str, str]:
    """Merge Hugging Face's LABEL_0 with 0, where the truth has the plain numbers."""
    if not all(label.isdecimal() for label in seen.truth):
        return {}
    aliases = {}
    for label in set(seen.pred).union(*score_columns):
        if match := _PIPELINE_LABEL.fullmatch(label):
            aliases[label] = match[1]
    return aliases


def _boolean_aliases(seen: LabelsSeen) -> dict[str, str]:
    """Merge True and False with 1 and 0, under the truth's spelling."""
    labels = seen.truth.keys() | seen.pred.keys() | seen.scored
    words = labels.intersection(BOOLEANS)
    numbers = labels.intersection(BOOLEANS.values())
    if not words or not numbers or labels != words | numbers:
        return {}
    if seen.truth.keys() <= words:
        return {number: word for word, number in BOOLEANS.items()}
    return dict(BOOLEANS)
