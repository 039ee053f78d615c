"""Which series of a site a report belongs to. `--baseline` and `publish` both ask here."""

from collections.abc import Collection, Mapping

from reportgen.changes.matching import same_examples
from reportgen.errors import InputError
from reportgen.results.records import Results
from reportgen.site.entries import task_of, true_classes
from reportgen.site.manifest import Run
from reportgen.site.place import Place
from reportgen.site.runs import read_results
from reportgen.words.messages import listed, message

Series = Mapping[str, list[Run]]  # by name, each oldest first

_ONE_LABEL_A_ROW = {"binary", "multiclass"}  # A test set that lacks a class may turn one into the other.
_FEWEST_TELLING_CLASSES = 3
_WORDS_OF_ANY_PROJECT = frozenset(
    ["positive", "negative", "neutral", "pos", "neg", "neu", "yes", "no", "true", "false", "low", "medium", "high"]
)


def _tell_a_project(classes: Collection[str]) -> bool:
    """Tell whether classes are enough to know a project by. Numbers, letters, a scale or a mere pair are not."""
    words = [name for name in classes if not (len(name) == 1 and name.isascii())]
    words = [name for name in words if not any(map(str.isdigit, name))]
    telling = [name for name in words if name.casefold() not in _WORDS_OF_ANY_PROJECT]
    return len(telling) >= _FEWEST_TELLING_CLASSES


class _Likeness:
    """How a report resembles a series."""

    def __init__(self, place: Place, runs: list[Run], results: Results) -> None:
        test_set = results.provenance.test_set
        run = next((run for run in reversed(runs) if run.test_set == test_set), runs[-1])
        task = task_of(results)
        classes = set(true_classes(results))
        try:
            earlier = read_results(place, run.name)
        except InputError:
            earlier = None

        if earlier is None:  # A damaged run does not hold up the others, so the manifest must do.
            self.is_same_task = run.task is not None and run.task.key == task.key
            self.is_same_test = self.is_same_task and run.test_set == test_set
        else:
            kinds = {task.kind, task_of(earlier).kind}
            earlier_classes = set(true_classes(earlier))
            shares_half = 2 * len(classes & earlier_classes) >= len(classes | earlier_classes)
            self.is_same_task = shares_half and (len(kinds) == 1 or kinds == _ONE_LABEL_A_ROW)
            self.is_same_test = self.is_same_task and same_examples(results, earlier)
            # One of the two may lack a class. If each has classes of its own, they may well be two projects.
            is_nested = classes <= earlier_classes or earlier_classes <= classes
            classes = classes | earlier_classes if is_nested else set()
        self.is_known_by_classes = self.is_same_task and _tell_a_project(classes)


def as_the_site_spells(series: Series, name: str) -> str:
    """Spell a series as the site does, since its folder's name may not tell case."""
    return next((each for each in series if each.casefold() == name.casefold()), name)


def series_of(place: Place, series: Series, results: Results, name: str | None) -> str:
    """Return the name of a report's series, which the site may not have yet.

    Without a `name`, it is the series with the same test set, or else the one that the classes point to. A report
    that could as well be of another project as of one on the site is refused.
    """
    if name:
        return as_the_site_spells(series, name)
    likeness = {each: _Likeness(place, runs, results) for each, runs in series.items()}
    of_task = [each for each in series if likeness[each].is_same_task]
    if not of_task:
        return task_of(results).key

    fitting = [each for each in of_task if likeness[each].is_same_test]
    fitting = fitting or [each for each in of_task if likeness[each].is_known_by_classes]
    if not fitting:
        raise InputError(message("site.other_test_set", place=place.name, series=listed(of_task), first=of_task[0]))
    # A report that names no series is at home in one that has no name.
    fitting = [each for each in fitting if not series[each][-1].has_named_series] or fitting
    if len(fitting) > 1:
        raise InputError(message("site.which_series", place=place.name, series=listed(fitting)))
    return fitting[0]
