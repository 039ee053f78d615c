"""What the manifest says of a run, made from the run's results."""

import hashlib

import msgspec
from msgspec.structs import replace

from reportgen.changes.matching import positive_differs, same_examples
from reportgen.changes.outcome import classes_that_moved, what_moved
from reportgen.changes.regressions import regressed_classes
from reportgen.render.view import View
from reportgen.render.wording.headlines import headline_metrics
from reportgen.render.wording.verdict import describe_verdict, is_settled
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate, Presentation, Results
from reportgen.site.manifest import Origin, Run, RunTask, Step
from reportgen.tasks import TASKS, TaskName
from reportgen.words.sentences import LANGUAGES

_CLASSES_NAMED = 3
_MOST_FALLS = 100


def digest(results: Results) -> str:
    """Hash the results, ignoring when they were made and how they are presented."""
    provenance = replace(results.provenance, created="", command=[])
    bare = replace(results, provenance=provenance, presentation=Presentation())
    return hashlib.sha256(msgspec.json.encode(bare)).hexdigest()[:16]


def true_classes(results: Results) -> list[str]:
    """List a report's classes, without those that are only a stray prediction."""
    task = TASKS[results.task]
    if not (task.has_rival_scores or task.has_spans):
        return results.classes
    estimates = Estimates(results)
    return [name for name in results.classes if estimates.pooled_value(results.models[0], "support", name) != 0]


def task_of(results: Results) -> RunTask:
    """Describe a report's task by its true classes, so that a stray prediction starts no new series."""
    kind: TaskName = results.task
    classes = true_classes(results)
    if TASKS[kind].has_rival_scores and len(classes) == 2:  # Only the stray prediction kept it from being binary.
        kind = "binary"
    hash_of_classes = hashlib.sha256(ascii(sorted(classes)).encode()).hexdigest()[:8]
    return RunTask(
        key=f"{kind}-{hash_of_classes}",
        kind=kind,
        classes=len(classes),
        first_classes=classes[:_CLASSES_NAMED],
    )


def _headline_estimates(view: View) -> list[Estimate]:
    """List the summary's numbers, with only the fields that the index shows."""
    metrics = headline_metrics(view)
    estimates = []
    for model in view.results.models:
        for metric in metrics:
            if estimate := view.estimates.summary(model, *metric):
                estimates.append(replace(estimate, by=None, across=None, se=None, sd=None, method=None))
    return estimates


def summarise_run(name: str, results: Results, origin: Origin, has_pdf: bool) -> Run:
    """Make a run's entry. It has the verdict in every language, since the index may come to be in another."""
    views = {lang: View(replace(results, presentation=Presentation(lang=lang))) for lang in LANGUAGES}
    failed = [gate for gate in results.gates if not gate.passed]
    checked = [gate for gate in results.gates if not gate.skipped]
    return Run(
        name=name,
        origin=origin,
        created=results.provenance.created,
        digest=digest(results),
        rows=results.rows,
        test_set=results.provenance.test_set,
        decided=is_settled(views["en"]),
        verdict={lang: describe_verdict(view).headline for lang, view in views.items()},
        estimates=_headline_estimates(views["en"]),
        has_pdf=has_pdf,
        gates=(len(failed), len(checked)),
        task=task_of(results),
        leader=results.verdict.leader,
        failed=tuple(dict.fromkeys(gate.model for gate in failed)),
        skipped=len(results.gates) - len(checked),
        built_against=results.since,
    )


def summarise_step(results: Results, earlier: Results, previous: Run) -> Step:
    """Sum up the changes of results that have been compared with `earlier`, those of the baseline."""
    moved = what_moved(results)
    largest_by_class: dict[str, float] = {}
    for change in classes_that_moved(results):
        if moved is None or change.model == moved.change.model:  # A row of the index is of one model.
            largest_by_class.setdefault(change.label or "", round(change.difference, 6))
    return Step(
        run=previous.name,
        digest=previous.digest,
        same_examples=same_examples(results, earlier),
        same_positive=not positive_differs(results, earlier),
        outcome=moved.outcome if moved else None,
        change=moved.change if moved else None,
        moved=len(largest_by_class),
        classes=tuple(largest_by_class.items())[:_CLASSES_NAMED],
        fallen=tuple((fall.model, fall.metric, fall.label or "") for fall in regressed_classes(results)[:_MOST_FALLS]),
    )
