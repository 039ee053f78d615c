"""Labels that are no classes: words such as NA, and the ignore index -100."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.dataset.classes.labels_seen import LabelsSeen, labels_seen
from reportgen.dataset.profile import Profile
from reportgen.findings.finding import Finding
from reportgen.findings.of_cells import WordIsClass
from reportgen.findings.of_raters import WordsAreSkips
from reportgen.read.cells.spelling import BOOLEANS, as_number
from reportgen.read.vocabulary import IGNORE_INDEX, MISSING_WORDS

_LEAST_STEP_OF_SCALE = 50  # Class numbers that start this far from 0 are points on a scale.


@dataclass(frozen=True, kw_only=True)
class MissingLabels:
    """Which of the labels that were read mean that a row has none."""

    words: frozenset[str]
    has_ignore_index: bool
    notes: list[Finding]  # on such words that are classes here

    def removed_from(self, labels: Sequence[str]) -> tuple[str, ...]:
        """Return those of the labels that are classes."""
        no_classes = self.words | {IGNORE_INDEX} if self.has_ignore_index else self.words
        return tuple(label for label in labels if label not in no_classes)


def find_missing_labels(runs: Sequence[Profile], listed_classes: Sequence[str], has_responses: bool) -> MissingLabels:
    """Decide, from all rows, whether words such as NA and the number -100 are classes."""
    seen = labels_seen(runs)
    first = runs[0].model
    if first.truth.holds_entities:  # The labels are types, and padding was skipped as the tags were read.
        return MissingLabels(words=frozenset(), has_ignore_index=False, notes=[])
    rated = {label for run in runs for labels in run.ratings.values() for label in labels}
    words = {label for label in seen.truth.keys() | seen.pred.keys() | rated if label.casefold() in MISSING_WORDS}
    if has_responses:  # One that says N/A is no valid answer.
        words &= seen.truth.keys() | rated
    if listed_classes:
        # A prediction that is not on the list is a wrong answer, so only the truth can be missing.
        classes = set()
        missing = words.intersection(seen.truth.keys() | rated).difference(listed_classes)
    else:
        words -= set(first.spelling.renames.values())
        classes = _words_that_are_classes(words, seen)
        missing = words - classes

    on_skips = [WordsAreSkips(words=sorted(missing & rated))] if missing & rated else []
    can_ignore = IGNORE_INDEX not in listed_classes and not first.truth.holds_sets
    return MissingLabels(
        words=frozenset(missing),
        has_ignore_index=can_ignore and _has_ignore_index(seen, missing),
        notes=[*(WordIsClass(label=word) for word in sorted(classes)), *on_skips],
    )


def _words_that_are_classes(words: set[str], seen: LabelsSeen) -> set[str]:
    """Keep the words that have a score column, or that truth and predictions both use among labels that are text."""
    classes = words & seen.scored
    other_labels = seen.truth.keys() - words
    if any(as_number(label) is None and label not in BOOLEANS for label in other_labels):
        classes |= words.intersection(seen.truth, seen.pred) - {"nan", "NaN"}
    return classes


def _has_ignore_index(seen: LabelsSeen, missing_words: set[str]) -> bool:
    """Tell whether the truth has -100 beside class numbers or names. On a scale, as with 0 and 100, it is a class."""
    if IGNORE_INDEX not in seen.truth or IGNORE_INDEX in seen.scored:
        return False
    other_labels = seen.truth.keys() - missing_words - {IGNORE_INDEX}
    return bool(other_labels) and not _is_scale(other_labels)


def _is_scale(labels: set[str]) -> bool:
    """Tell whether the numbers among the labels go below -1, or are all far from 0 but for 0 itself."""
    nonzero = [number for number in map(as_number, labels) if number]
    if not nonzero:
        return False
    return min(nonzero) < -1 or min(map(abs, nonzero)) >= _LEAST_STEP_OF_SCALE
