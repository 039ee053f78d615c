"""Where the work on pieces of data runs: here, or on a Dask cluster.

Both merge in the same binary tree, so they give the same floating-point sums.
"""

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from reportgen.errors import EnvironmentProblem, option

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")

# The stage's name, steps done, and steps in all (0 if unknown).
Progress = Callable[[str, int, int], None]


def _merge_as_tree(results: Iterator[_Result], merge: Callable[[_Result, _Result], _Result]) -> _Result:
    """Merge results in their order, holding at most log2(n) at a time."""
    stack: list[tuple[int, _Result]] = []
    for result in results:
        height = 0
        while stack and stack[-1][0] == height:
            result, height = merge(stack.pop()[1], result), height + 1
        stack.append((height, result))
    result = stack.pop()[1]
    while stack:
        result = merge(stack.pop()[1], result)
    return result


class Runner:
    """Runs the work in this process."""

    def __init__(self, progress: Progress | None = None) -> None:
        self.progress: Progress = progress or (lambda stage, done, total: None)

    def fold(
        self,
        stage: str,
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
def _work_on(work: Callable[[Any], Any], piece: Any) -> bytes:
    return pickle.dumps(work(piece))


def _merge_pickled(merge: Callable[[Any, Any], Any], a: bytes, b: bytes) -> bytes:
    return pickle.dumps(merge(pickle.loads(a), pickle.loads(b)))


class _ClusterRunner(Runner):
    def __init__(self, client: Any, progress: Progress | None) -> None:
        super().__init__(progress)
        self._client = client

    def fold(
        self,
        stage: str,
        work: Callable[[_Piece], _Result],
        pieces: Sequence[_Piece],
        merge: Callable[[_Result, _Result], _Result],
    ) -> _Result:
        import distributed

        def submit(*call: Any) -> Any:
            return self._client.submit(*call, pure=False)

        with warnings.catch_warnings():
            # `work` can hold score tables. As a task it outlives a lost worker; scattered data would not.
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = submit(pickle.loads, pickle.dumps(work))
        leaves = (submit(_work_on, shared, piece) for piece in pieces)
        root = _merge_as_tree(leaves, lambda a, b: submit(_merge_pickled, merge, a, b))
        self.progress(stage, 0, 0)
        try:
            result: _Result = pickle.loads(root.result())
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise EnvironmentProblem(f"The Dask cluster could not finish: {error}") from error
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
        raise EnvironmentProblem(
            f"{option('scheduler')} needs Dask. Install the extra from reportgen's folder: pip install '.[dask]'",
        ) from error
    try:
        client: Any = distributed.Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise EnvironmentProblem(
            f"No Dask scheduler answers at {scheduler}: {error}. Start one with `dask scheduler`.",
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError as error:
            raise EnvironmentProblem(
                f"The scheduler at {scheduler} has no workers. Start one with `dask worker {scheduler}`.",
            ) from error
        yield _ClusterRunner(client, progress)
