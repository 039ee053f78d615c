import shutil

import pytest
from helpers import binary

import reportgen


@pytest.fixture(scope="session")
def saved_reports(tmp_path_factory):
    return tmp_path_factory.mktemp("reports")


@pytest.fixture
def report(saved_reports, monkeypatch):
    """Put a saved report into a folder of this name. The same seed is the same test set. Each is made only once."""

    def report(name, skill=1.0, seed=0, day=1):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_700_000_000 + 86_400 * day))
        saved = saved_reports / f"{skill}-{seed}-{day}"
        if not saved.exists():
            truth, score = binary(seed, skill=skill)
            reportgen.evaluate(truth, y_score=score).save(saved)
        shutil.copytree(saved, name, dirs_exist_ok=True)
        return name

    return report


@pytest.fixture
def publish(run):
    def publish(*arguments):
        outcome = run("publish", *arguments, "--to", "site", "--debug")
        assert outcome.code == 0, outcome.err
        return outcome.out

    return publish
