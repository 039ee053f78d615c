"""The stage between reading and analysis. It takes a `Dataset`, and gives one."""

from reportgen.dataset.batch import Dataset
from reportgen.errors import InputError
from reportgen.operating.prevalence import at_prevalence
from reportgen.operating.tuning import with_tuned_thresholds
from reportgen.options.analysis import AnalysisOptions
from reportgen.runners import Runner
from reportgen.words.messages import joined, message, option


def _check_has_positive_class(dataset: Dataset, option_name: str) -> None:
    """Refuse an option that means nothing without a positive class."""
    task = dataset.setup.task
    if not task.has_positive_class:
        problem = message("operating.binary_only", flag=option(option_name), task=task.name)
        raise InputError(joined(problem, message("operating.judge_one_class") if task.has_one_label else ""))


def under_operating_conditions(dataset: Dataset, options: AnalysisOptions, runner: Runner) -> Dataset:
    """Apply --prevalence, and then --tune-on, so that thresholds are chosen for the prevalence that they will meet."""
    if options.prevalence is not None:
        _check_has_positive_class(dataset, "prevalence")
        if dataset.setup.raters:
            raise InputError(message("raters.prevalence"))
        dataset = at_prevalence(dataset, options.prevalence, runner)
    if options.tune_on is not None:
        if dataset.setup.task.has_spans:
            raise InputError(message("entities.tune_on", flag=option("tune_on")))
        _check_has_positive_class(dataset, "tune_on")
        dataset = with_tuned_thresholds(dataset, options.tune_on, options, runner)
    return dataset
