"""A run in words, for the site's index."""

from reportgen.render.view import Values
from reportgen.render.wording.language import Language, capital
from reportgen.results.records import Change, Estimate
from reportgen.site import layout
from reportgen.site.manifest import Run, Step
from reportgen.words import numbers
from reportgen.words.text import short

_NAME_WIDTH = 24


def outcome_text(say: Language, run: Run) -> str:
    """Say in a word or two how a run compares with the one before; "" if it does not."""
    if run.step is None or run.step.outcome is None:
        return ""
    return say(f"changes.is_{run.step.outcome}")


def failed_gates_text(say: Language, run: Run) -> str:
    """Say how many gates failed; "" if none did."""
    failed, checked = run.gates
    return say("gates.failed", failed=failed, count=checked) if failed else ""


def _change_text(say: Language, run: Run, change: Change) -> str:
    """Give a change's metric and size, and its model if the run has several."""
    metric = say.metric(change.metric, change.label)
    sentence = "site.change" if change.label is None else "site.class_change"
    text = capital(say(sentence, metric=metric, difference=numbers.difference(change.difference)))
    if len(run.models) > 1:
        return say("join.titled", title=short(change.model, _NAME_WIDTH), text=text)
    return text


def _class_change_text(say: Language, label: str, difference: float) -> str:
    """Give a class and its change, set apart so that a class named 0 does not read as a subtraction."""
    return say("script.counted", name=say.quote(short(label, _NAME_WIDTH)), count=numbers.difference(difference))


def _cautions(say: Language, step: Step) -> list[str]:
    """List what weakens the comparison with the run before."""
    cautions = []
    if not step.same_examples:
        cautions.append(say("site.differs"))
    if not step.same_positive:
        cautions.append(say("site.positive_differs"))
    if step.same_examples and step.change is not None and not step.change.paired:
        cautions.append(say("site.unpaired"))
    return cautions


def _since_previous(say: Language, run: Run) -> Values:
    """Describe a run's change since the one before."""
    step = run.step
    if step is None:
        return {"outcome": "", "headline": "", "change": "", "moved": "", "cautions": []}
    moved = [_class_change_text(say, label, difference) for label, difference in step.classes]
    return {
        "outcome": step.outcome or "",
        "headline": say(f"changes.{step.outcome}", name=say.quote(step.run)) if step.outcome else "",
        "change": _change_text(say, run, step.change) if step.change else "",
        "moved": say.series(moved, step.moved),
        "cautions": _cautions(say, step),
    }


def _shown_estimate(run: Run) -> Estimate | None:
    """Find the primary metric's value for the model whose change is shown; else the leader's, or the first model's."""
    if not run.estimates:
        return None
    first = run.estimates[0]
    model = run.step.change.model if run.step and run.step.change else run.leader
    of_model = (each for each in run.estimates if each.metric == first.metric and each.model == model)
    return next(of_model, first)


def _value(say: Language, run: Run) -> Values:
    """Give the one number that stands for a run."""
    estimate = _shown_estimate(run)
    if estimate is None:
        return {"metric": "", "value": numbers.DASH, "model": ""}
    return {
        "metric": say.metric(estimate.metric, estimate.label),
        "value": numbers.decimal(estimate.value),
        "model": short(estimate.model, _NAME_WIDTH) if len(run.models) > 1 else "",
    }


def describe_run(say: Language, run: Run, series_title: str) -> Values:
    """Give all that the index's template shows of a run."""
    return {
        "name": run.name,
        "folder": layout.link_to(layout.run_folder(run.name)),
        "series": series_title,
        "date": run.created.replace("T", " ")[:16],  # to the minute
        "commit": (run.origin.commit or "")[:8],
        "verdict": run.verdict.get(say.code, ""),
        "outcome_text": outcome_text(say, run),
        "failed": failed_gates_text(say, run),
        "gates": run.gates,
        "skipped": say("gates.first", count=run.skipped) if run.skipped else "",
        "accepted": run.origin.accepted,
        "has_pdf": run.has_pdf,
        **_value(say, run),
        **_since_previous(say, run),
    }
