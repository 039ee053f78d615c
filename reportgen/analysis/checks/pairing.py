"""Models, or seeds of one model, that cannot be shown to share their rows."""

from collections.abc import Iterator

from reportgen.analysis.checks.evidence import Evidence
from reportgen.analysis.compare.identical import identical_models
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import IdenticalModels
from reportgen.findings.of_study import SeedsDiffer, Unpaired, UnpairedOnDatasets


def unpaired_models(evidence: Evidence) -> Iterator[Finding]:
    """Report the models that are not paired with the first."""
    with_first, *other_groups = evidence.analysis.paired_models
    others = [model for group in other_groups for model in group]
    if not others:
        return
    if evidence.standings.ranks:
        yield UnpairedOnDatasets(models=with_first, others=others)
    else:
        yield Unpaired(models=with_first, others=others)


def seeds_differ(evidence: Evidence) -> Iterator[Finding]:
    """Report the models whose seeds were not provably tested on the same rows."""
    models = []
    for model, metrics in evidence.analysis.models.items():
        test_sets = {run.summary.identity.alignment for run in metrics.runs}
        if len(test_sets) > 1:
            models.append(model)
    if models:
        yield SeedsDiffer(models=models)


def identical(evidence: Evidence) -> Iterator[Finding]:
    """Report identical models, unless they are all that the verdict names and so it says that itself."""
    verdict = evidence.verdict
    for models in identical_models(evidence.analysis):
        is_the_verdict = set(models) == {verdict.leader, *verdict.undecided} and verdict.decision is None
        if not is_the_verdict:
            yield IdenticalModels(models=models)
