import pytest
from helpers import binary

import reportgen


@pytest.fixture
def report(monkeypatch):
    """Save a report in a folder of this name. The same seed is the same test set."""

    def report(name, skill=1.0, seed=0, day=1):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_700_000_000 + 86_400 * day))
        truth, score = binary(seed, skill=skill)
        reportgen.evaluate(truth, y_score=score).save(name)
        return name

    return report


@pytest.fixture
def publish(run):
    def publish(*arguments):
        outcome = run("publish", *arguments, "--to", "site", "--debug")
        assert outcome.code == 0, outcome.err
        return outcome.out

    return publish
