"""Every task, metric and option gives the same results in memory, in a stream and on a cluster, or a clear refusal."""

import os
import sys
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import polars as pl
import pytest
from dataset.scenarios import SCENARIOS
from helpers import value

import reportgen
from reportgen import evaluate_files
from reportgen.catalogue import METRICS, parse_name
from reportgen.errors import EnvironmentProblem
from reportgen.options.all_options import OPTIONS
from reportgen.options.analysis import BaselineOptions
from reportgen.options.output import OutputOptions, PresentationOptions, PublishingOptions
from reportgen.options.reading import FileOptions
from reportgen.read.open import open_table
from reportgen.read.table import Request
from reportgen.runners import Runner, open_runner
from reportgen.tasks import TASKS

# These act on finished results.
RECORDS_THAT_SEE_NO_ROWS = (BaselineOptions, PresentationOptions, OutputOptions, PublishingOptions)
OPTIONS_WITH_OWN_TESTS = {"stream", "scheduler", "truth_file", "truth_in"}


@pytest.fixture(scope="module")
def shared_client():
    """Start two worker processes, which takes seconds. So all tests that need a cluster are in this file.

    They end with the file's tests, since an idle cluster takes a tenth of a core.
    """
    import dask
    from distributed import Client, LocalCluster

    unwatched = dask.config.set({"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"})
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with unwatched, LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def client(shared_client):
    shared_client.wait_for_workers(2)  # One may be starting again.
    return shared_client


@pytest.fixture
def scheduler(client):
    return client.scheduler.address


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    return cache(lambda name: SCENARIOS[name].save(tmp_path_factory.mktemp("scenario") / "parts"))


@pytest.fixture(scope="module")
def in_memory(folder_of):
    return cache(lambda name: evaluate_files(folder_of(name), **SCENARIOS[name].options))


@pytest.fixture
def piece_counts(monkeypatch):
    """Note how many pieces each pass in this process has."""
    counts, fold = [], Runner.fold

    def counting_fold(runner, stage, work, pieces, merge):
        counts.append(len(pieces))
        return fold(runner, stage, work, pieces, merge)

    monkeypatch.setattr(Runner, "fold", counting_fold)
    return counts


def leaves(content, path=()):
    """Yield each number and text of nested results, with the path to it."""
    if isinstance(content, dict | list):
        for key, child in content.items() if isinstance(content, dict) else enumerate(content):
            yield from leaves(child, (*path, key))
    else:
        yield path, content


def outcome(report):
    """Flatten all that a report holds, but for when and by which command it was made."""
    content = report.to_dict()
    content["provenance"] |= {"created": None, "command": None}
    if content["settings"].get("show"):
        content["errors"] = report.table("errors").to_dicts()
    return dict(leaves(content))


@pytest.mark.parametrize("name", SCENARIOS)
def test_memory_a_stream_and_a_cluster_agree(name, folder_of, in_memory, scheduler, piece_counts):
    scenario = SCENARIOS[name]
    whole = outcome(in_memory(name))
    piece_counts.clear()

    streamed = outcome(evaluate_files(folder_of(name), stream=True, **scenario.options))
    on_cluster = outcome(evaluate_files(folder_of(name), scheduler=scheduler, **scenario.options))

    assert whole["task",] == scenario.task
    assert min(piece_counts) > 1
    assert on_cluster == streamed
    assert streamed.keys() == whole.keys()
    unequal = {path: expected for path, expected in whole.items() if streamed[path] != expected}
    assert {path: streamed[path] for path in unequal} == pytest.approx(unequal, rel=1e-9, abs=1e-12)


def test_every_task_has_a_scenario():
    assert {scenario.task for scenario in SCENARIOS.values()} == set(TASKS)


def test_every_option_that_can_touch_the_rows_has_a_scenario():
    used = {name for scenario in SCENARIOS.values() for name in scenario.options}
    needed = {name for name, option in OPTIONS.items() if option.record not in RECORDS_THAT_SEE_NO_ROWS}
    assert needed - used - OPTIONS_WITH_OWN_TESTS == set()


def test_every_metric_and_average_has_a_value_in_some_scenario(in_memory):
    estimates = [estimate for name in SCENARIOS for estimate in in_memory(name).to_dict()["estimates"]]
    names = {parse_name(estimate["metric"]) for estimate in estimates if estimate["value"] is not None}
    needed = {(base, average) for base, metric in METRICS.items() for average in (None, *metric.averages)}
    assert needed - {(name.base, name.average) for name in names} == set()


def test_a_matrix_is_read_by_its_axes_everywhere(write, metrics, scheduler):
    arguments = [write(",cat,dog\ncat,30,10\ndog,5,55\n"), "--truth-in", "columns"]
    for way in ([], ["--stream"], ["--scheduler", scheduler]):
        assert value(metrics(*arguments, *way), "recall", label="cat") == pytest.approx(30 / 35)


def test_a_truth_file_is_refused_with_the_option_to_leave_out(write, refusal, scheduler):
    arguments = [write("y_pred\n1\n"), "--truth-file", write("y_true\n1\n", "truth.csv")]
    for way in (["--stream"], ["--scheduler", scheduler]):
        refused = " ".join(refusal(*arguments, *way).split())
        assert "--truth-file needs whole tables" in refused
        assert f"leave out {way[0]}." in refused


def test_a_bad_cell_on_a_worker_is_refused_as_in_memory(write, refusal, scheduler):
    path = write({"y_true": [0, 1] * 2500, "y_score": [0.5] * 4999 + ["oops"]})
    arguments = [path, "--lang", "zh"]
    assert "5001" in refusal(*arguments)
    assert refusal(*arguments, "--scheduler", scheduler) == refusal(*arguments)


def test_closures_travel_to_the_workers_and_back(scheduler):
    with open_runner(scheduler, None) as runner:
        adders = runner.fold("counting", lambda n: [lambda x: x + n], [1, 2, 3], lambda a, b: a + b)
    assert [add(10) for add in adders] == [11, 12, 13]


@contextmanager
def one_worker_with(client, change, undo):
    """Run a statement on one worker, and another when the block ends. Yield the worker's address."""
    worker = min(client.nthreads())
    client.run(lambda: exec(f"import reportgen, sys; {change}"), workers=[worker])
    try:
        yield worker
    finally:
        client.run(lambda: exec(f"import sys; {undo}"), workers=[worker])


FAULTS = {
    "cannot import reportgen": (
        "sys.modules['hidden'], sys.modules['reportgen'] = reportgen, None",
        "sys.modules['reportgen'] = sys.modules.pop('hidden')",
    ),
    f"has reportgen 0.1, and this is {reportgen.__version__}": (
        "reportgen.__version__ = '0.1'",
        f"sys.modules['reportgen'].__version__ = {reportgen.__version__!r}",
    ),
    "runs Python 3.99": ("sys.hexversion = 0x036300F0", f"sys.hexversion = {sys.hexversion}"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_worker_with_other_code_is_named(fault, client, scheduler, folder_of):
    with one_worker_with(client, *FAULTS[fault]) as worker, pytest.raises(EnvironmentProblem) as refused:
        evaluate_files(folder_of("multilabel"), scheduler=scheduler)
    assert f"worker at {worker} {fault}" in str(refused.value)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_that_a_worker_lacks_is_named(suffix, scheduler):
    path = Path(f"gone.{suffix}")
    getattr(pl.DataFrame({"y_true": [0, 1], "y_pred": [1, 1]}), f"write_{suffix}")(path)
    parts = open_table(path.name, FileOptions(), ExitStack()).parts()
    path.unlink()

    with open_runner(scheduler, None) as runner, pytest.raises(EnvironmentProblem) as refused:
        runner.fold("reading", lambda part: part.read(Request(("y_true",))).frame.height, parts, max)

    assert "worker cannot read a file" in str(refused.value)
    assert path.name in str(refused.value)


def test_the_share_of_a_worker_that_dies_is_done_again(client, scheduler, folder_of):
    deaths = Path("deaths").absolute()

    class DiesWithAResult:
        """A worker's plugin, which ends the first process that has worked on a piece."""

        def transition(self, key, start, finish, **details):
            if finish == "memory" and key.startswith("call") and not deaths.exists():
                deaths.touch()
                os._exit(1)

    expected = outcome(evaluate_files(folder_of("multilabel"), stream=True, weight="w"))
    client.run(lambda dask_worker: dask_worker.plugins.update(dies=DiesWithAResult()))
    shaken = outcome(evaluate_files(folder_of("multilabel"), scheduler=scheduler, weight="w"))

    assert deaths.exists()
    assert shaken == expected
