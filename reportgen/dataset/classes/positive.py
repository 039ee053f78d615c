"""Which class is the positive one. The scores' AUC never has a say."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.dataset.classes.find import Classes
from reportgen.dataset.profile import Profile
from reportgen.dataset.scoring.lone_score import PREDICTED, LoneScores, class_of_higher_scores, is_numbered_from_one
from reportgen.errors import InputError
from reportgen.findings.finding import Finding, warning_if
from reportgen.findings.of_cells import PositiveClass, PositiveClue
from reportgen.read.vocabulary import POSITIVE_WORDS
from reportgen.tasks import Task
from reportgen.words.messages import joined, listed, message, quoted


@dataclass(frozen=True)
class Positive:
    """The positive class, and the clue that chose it."""

    name: str | None  # None where the task has none
    clue: PositiveClue | None = None  # None unless it was inferred

    @property
    def is_only_the_rarer(self) -> bool:
        """Tell whether it was chosen for being rare, for want of any better clue."""
        return self.clue == "positive_rarer"

    @property
    def notes(self) -> list[Finding]:
        """Say how it was inferred, if it was."""
        if self.name is None or self.clue is None:
            return []
        return [PositiveClass(level=warning_if(self.clue == "positive_one"), kind=self.clue, label=self.name)]


def decide_positive(
    profiles: Sequence[Profile], classes: Classes, task: Task, lone_scores: LoneScores, given: str | None
) -> Positive:
    """Return the class that --positive names, or else infer one if the task needs it."""
    if not given:
        return _infer_positive(profiles, classes, lone_scores) if task.has_positive_class else Positive(None)

    name = classes.named(given, "positive")
    if not task.has_positive_class:
        problem = message("dataset.task_has_no_positive", positive=quoted(name), task=task.name)
        remedy = message("dataset.judge_against_rest") if task.has_one_label else ""
        raise InputError(joined(problem, remedy))
    return Positive(name)


def _infer_positive(profiles: Sequence[Profile], classes: Classes, lone_scores: LoneScores) -> Positive:
    """Try the clues to the positive class, from the strongest to the weakest."""
    for scored_class in lone_scores.values():
        if scored_class and scored_class != PREDICTED:
            return Positive(scored_class, "positive_named")

    unexplained = {model for model, scored_class in lone_scores.items() if scored_class is None}
    with_unexplained_score = [profile for profile in profiles if profile.model.name in unexplained]
    conventional = _conventional_positive(classes)
    # Of the classes 1 and 2, a lone score may well be for the second.
    is_convention_weak = bool(unexplained) and is_numbered_from_one(classes)
    if conventional and not is_convention_weak:
        return Positive(conventional, "positive_usual")

    for profile in with_unexplained_score:
        if higher := class_of_higher_scores(profile, classes):
            return Positive(higher, "positive_rises")
    if conventional:
        return Positive(conventional, "positive_one")

    if with_unexplained_score:
        profile = with_unexplained_score[0]
        column = quoted(profile.model.truth.column)
        raise profile.error(message("dataset.score_of_unknown_class", column=column, classes=listed(classes.names)))
    return Positive(_rarer_class(profiles[0], classes), "positive_rarer")


def _conventional_positive(classes: Classes) -> str | None:
    """Find the class called 1, True or yes. One that --names or a score column renamed still counts."""
    by_word = [name for name in classes.names if name.casefold() in POSITIVE_WORDS]
    if len(by_word) == 1:
        return by_word[0]
    renamed = {classes.of_text("1"), classes.of_text("True")}.intersection(classes.names)
    return renamed.pop() if len(renamed) == 1 else None


def _rarer_class(profile: Profile, classes: Classes) -> str:
    """Find the class with the fewest examples; the last of equals."""
    support: Counter[str] = Counter()
    for label, examples in profile.truth.items():
        support[classes.of(label)] += examples
    return min(reversed(classes.names), key=lambda name: support[name])
