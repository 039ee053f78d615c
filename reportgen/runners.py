"""Where the work on pieces of data runs: here, or on a Dask cluster.

Both merge in the same binary tree, so they give the same floating-point sums.
"""

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

from reportgen.errors import EnvironmentProblem
from reportgen.words.messages import Caller, current_caller, message, speaking_to

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")

# Each has its words in `messages/progress.toml`.
Step = Literal[
    "opening",
    "reading",
    "counting",
    "tuning",
    "measuring",
    "estimating",
    "comparing",
    "searching",
    "testing",
    "checking_labels",
    "listing",
    "writing",
    "typesetting",
]
# The step, the pieces done, and the pieces in all (0 if unknown).
Progress = Callable[[Step, int, int], None]


def _merge_as_tree(results: Iterator[_Result], merge: Callable[[_Result, _Result], _Result]) -> _Result:
    """Merge results in their order, holding at most log2(n) at a time."""
    subtrees: list[tuple[int, _Result]] = []  # each with its height, the tallest first
    for result in results:
        height = 0
        while subtrees and subtrees[-1][0] == height:
            _, earlier = subtrees.pop()
            result = merge(earlier, result)
            height += 1
        subtrees.append((height, result))
    _, result = subtrees.pop()
    while subtrees:
        _, earlier = subtrees.pop()
        result = merge(earlier, result)
    return result


class Runner:
    """Runs the work in this process."""

    def __init__(self, progress: Progress | None = None) -> None:
        self.progress: Progress = progress or (lambda stage, done, total: None)

    def fold(
        self,
        stage: Step,
        work: Callable[[_Piece], _Result],
        pieces: Sequence[_Piece],
        merge: Callable[[_Result, _Result], _Result],
    ) -> _Result:
        """Do the work on each piece, and merge the results."""

        def results() -> Iterator[_Result]:
            for done, piece in enumerate(pieces):
                self.progress(stage, done, len(pieces) if len(pieces) > 1 else 0)
                yield work(piece)

        return _merge_as_tree(results(), merge)


# Results travel pickled. Dask's encoding of a dict would turn its named-tuple keys into plain tuples.
def _work_on(caller: Caller, work: Callable[[Any], Any], piece: Any) -> bytes:
    with speaking_to(caller):
        return pickle.dumps(work(piece))


def _merge_pickled(caller: Caller, merge: Callable[[Any, Any], Any], a: bytes, b: bytes) -> bytes:
    with speaking_to(caller):
        return pickle.dumps(merge(pickle.loads(a), pickle.loads(b)))


class _ClusterRunner(Runner):
    """Runs the work on a Dask cluster. Its workers word their errors for this process's caller."""

    def __init__(self, client: Any, progress: Progress | None) -> None:
        super().__init__(progress)
        self._client = client

    def fold(
        self,
        stage: Step,
        work: Callable[[_Piece], _Result],
        pieces: Sequence[_Piece],
        merge: Callable[[_Result, _Result], _Result],
    ) -> _Result:
        """Do the work on each piece and merge the results, all on the cluster."""
        import distributed

        def submit(*call: Any) -> Any:
            return self._client.submit(*call, pure=False)

        with warnings.catch_warnings():
            # `work` can hold score tables. As a task it outlives a lost worker; scattered data would not.
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = submit(pickle.loads, pickle.dumps(work))
        caller = current_caller()
        leaves = (submit(_work_on, caller, shared, piece) for piece in pieces)
        root = _merge_as_tree(leaves, lambda a, b: submit(_merge_pickled, caller, merge, a, b))
        self.progress(stage, 0, 0)
        try:
            result: _Result = pickle.loads(root.result())
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise EnvironmentProblem(message("cluster.failed", error=error)) from error
        return result


@contextmanager
def open_runner(scheduler: str | None, progress: Progress | None) -> Iterator[Runner]:
    """Connect to the scheduler's cluster, or else run here."""
    if scheduler is None:
        yield Runner(progress)
        return
    try:
        import distributed
    except ImportError as error:
        raise EnvironmentProblem(message("cluster.needs_dask")) from error
    try:
        client: Any = distributed.Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise EnvironmentProblem(message("cluster.no_scheduler", address=scheduler, error=error)) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError as error:
            raise EnvironmentProblem(message("cluster.no_workers", address=scheduler)) from error
        yield _ClusterRunner(client, progress)
