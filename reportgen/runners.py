"""Where the work on pieces of data runs: here, or on a Dask cluster.

Both merge in the same binary tree, so they give the same floating-point sums.
"""

import operator
import pickle
import pkgutil
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, Literal, TypeVar

from reportgen.errors import EnvironmentProblem
from reportgen.version import __version__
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

_PIECES_AT_ONCE = 2  # Each takes its share of memory, and the merges keep one more core busy.


@contextmanager
def in_threads(
    work: Callable[[_Piece], _Result], pieces: Sequence[_Piece], threads: int
) -> Iterator[Iterator[_Result]]:
    """Give the results in order, while threads work on the next few pieces. Errors come in order too."""
    if len(pieces) == 1:
        yield map(work, pieces)
        return

    def results(pool: ThreadPoolExecutor) -> Iterator[_Result]:
        ahead: deque[Future[_Result]] = deque()
        for piece in pieces:
            # The context says how messages spell options, and threads do not inherit it.
            ahead.append(pool.submit(copy_context().run, work, piece))
            if len(ahead) == threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()

    with ThreadPoolExecutor(threads) as pool:
        yield results(pool)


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

    is_local = True  # The work sees this process's objects and temporary files.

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

        total = len(pieces) if len(pieces) > 1 else 0

        def with_progress(results: Iterator[_Result]) -> Iterator[_Result]:
            for done in range(len(pieces)):
                self.progress(stage, done, total)
                yield next(results)

        with in_threads(work, pieces, _PIECES_AT_ONCE) as results:
            return _merge_as_tree(with_progress(results), merge)


def _packed(value: Any) -> bytes:
    """Pickle anything, closures and lambdas too, so that no metric has to be written with a cluster in mind.

    All that travels is packed. Dask's own encoding would turn a dict's named-tuple keys into plain tuples.
    """
    import cloudpickle

    packed: bytes = cloudpickle.dumps(value)
    return packed


def _call_packed(caller: Caller, function: Callable[..., Any], *arguments: bytes) -> bytes:
    """Call a function on a worker, and word its errors for the caller."""
    with speaking_to(caller):
        return _packed(function(*map(pickle.loads, arguments)))


class _ClusterRunner(Runner):
    """Runs the work on a Dask cluster. The scheduler sees only bytes and built-ins, so it needs no reportgen."""

    is_local = False

    def __init__(self, client: Any, progress: Progress | None) -> None:
        super().__init__(progress)
        self._client = client

    def _on_workers(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Send a function to the cluster once. Return what calls it there, on packed arguments or on their futures."""
        submit = partial(self._client.submit, pure=False)
        # It can hold score tables. As a task it outlives a lost worker; scattered data would not.
        sent = submit(pickle.loads, _packed(partial(_call_packed, current_caller(), function)))
        return partial(submit, operator.call, sent)

    def fold(
        self,
        stage: Step,
        work: Callable[[_Piece], _Result],
        pieces: Sequence[_Piece],
        merge: Callable[[_Result, _Result], _Result],
    ) -> _Result:
        """Do the work on each piece and merge the results, all on the cluster."""
        import distributed

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            leaves = map(self._on_workers(work), map(_packed, pieces))
            root = _merge_as_tree(leaves, self._on_workers(merge))
        self.progress(stage, 0, 0)
        try:
            result: _Result = pickle.loads(root.result())
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise EnvironmentProblem(message("cluster.failed", error=error)) from error
        except (FileNotFoundError, PermissionError) as error:
            raise EnvironmentProblem(message("cluster.cannot_read", error=error)) from error
        return result


def _ask_workers(client: Any, name: str) -> dict[str, Any]:
    """Look up `module:attribute` on each worker, by its address. One that lacks it answers with its error.

    A worker that has just been lost is left out.
    """
    answers = client.run(pkgutil.resolve_name, name, on_error="return")
    return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}


def _minor_version(hexversion: int) -> str:
    return f"{hexversion >> 24}.{hexversion >> 16 & 0xFF}"


def _check_workers(client: Any) -> None:
    """Refuse a cluster with a worker that would run other code than ours, or none."""
    for worker, version in _ask_workers(client, "reportgen:__version__").items():
        if isinstance(version, Exception):
            raise EnvironmentProblem(message("cluster.no_reportgen", worker=worker, ours=__version__, error=version))
        if version != __version__:
            raise EnvironmentProblem(message("cluster.other_version", worker=worker, theirs=version, ours=__version__))

    # Closures travel as bytecode, which changes with each minor version.
    ours = _minor_version(sys.hexversion)
    for worker, hexversion in _ask_workers(client, "sys:hexversion").items():
        theirs = _minor_version(hexversion)
        if theirs != ours:
            raise EnvironmentProblem(message("cluster.other_python", worker=worker, theirs=theirs, ours=ours))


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
        _check_workers(client)
        try:
            yield _ClusterRunner(client, progress)
        except Exception:
            _check_workers(client)  # One that joined meanwhile may be the cause.
            raise
        _check_workers(client)  # Or it may have counted in its own way.
