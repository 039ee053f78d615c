"""Writing files so that nothing is lost: all are staged, then moved into place, and only over ours."""

import errno
import os
import secrets
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from reportgen.errors import EnvironmentProblem, InputError

STAGING_SUFFIX = ".reportgen-tmp"
_END_BYTES = 1 << 17
_ABANDONED_AFTER = 3600  # seconds

# Each output says that it is ours, so no list of files can go out of step with a folder.
PAGE_MARK = b"<!-- a reportgen report -->"
SITE_MARK = b"<!-- a reportgen site -->"
PDF_ID = b"reportgen"
PDF_MARK = b"/ID [(" + PDF_ID
JSON_MARK = b'"format":"reportgen"'
CSV_HEADER = "model,metric,class,by,group,across,value,se,low,high,method,reason"


def has_mark(content: bytes, mark: bytes) -> bool:
    """Look for a mark near either end of a file. Spaces do not count, since tools reformat."""
    return b"".join(mark.split()) in b"".join((content[:_END_BYTES] + content[-_END_BYTES:]).split())


def is_ours(path: Path, mark: bytes) -> bool:
    """Tell whether a plain file bears our mark."""
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as stream:
        head = stream.read(_END_BYTES)
        stream.seek(max(len(head), path.stat().st_size - _END_BYTES))
        return has_mark(head + stream.read(), mark)


def check_no_loop(path: Path, remedy: str) -> None:
    """Refuse a path with a link that leads round in a circle."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InputError(f"{path}: a link on this path leads round in a circle. Mend it, or {remedy}.") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs from writing to a folder. It is made if it is missing, and removed again if it stays empty."""
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    with ExitStack() as stack:
        stack.callback(_remove_empty, made)
        with suppress(OSError):  # Writing then says what is wrong; or this file system has no locks.
            folder.mkdir(parents=True, exist_ok=True)
            if sys.platform == "win32":
                from filelock import FileLock

                stack.enter_context(FileLock(folder / ".reportgen-writing"))
            else:
                import fcntl

                stack.callback(os.close, handle := os.open(folder, os.O_RDONLY))
                fcntl.flock(handle, fcntl.LOCK_EX)  # On the folder itself, which leaves no file behind.
        yield


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def check_is_ours(path: Path, mark: bytes, remedy: str) -> None:
    """Refuse a path that holds what we did not write."""
    check_no_loop(path, remedy)
    if os.path.lexists(path) and not is_ours(path, mark):
        raise InputError(f"{path} is there already, and reportgen did not write it. Move it away, or {remedy}.")


@contextmanager
def _defer_signals() -> Iterator[None]:
    """Hold back Ctrl-C and a polite kill until the block is done."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda received, _: caught.append(received)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if caught:
            signal.raise_signal(caught[0])


def _move(staged: Path, path: Path) -> None:
    for pause in (0.1, 0.5, None):
        try:
            staged.replace(path)
            return
        except PermissionError:  # On Windows, a virus scanner holds a new file for a moment.
            if pause is None:
                raise
            time.sleep(pause)


def _remove_abandoned(folder: Path) -> None:
    """Remove what a killed run had staged."""
    for path in folder.glob(f".*{STAGING_SUFFIX}"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
                path.unlink()


def write_all(contents: Mapping[Path, bytes | Iterable[bytes] | None]) -> None:
    """Write files, or for None delete them, in this order. Until every file is staged, none is touched."""
    staged: dict[Path, Path] = {}
    made: list[Path] = []
    path = Path()
    try:
        for path, content in contents.items():
            if content is not None:
                made += [folder for folder in reversed(path.parents) if not folder.exists()]
                path.parent.mkdir(parents=True, exist_ok=True)
                staged[path] = path.with_name(f".{secrets.token_hex(6)}{STAGING_SUFFIX}")
                with staged[path].open("xb") as stream:
                    stream.writelines([content] if isinstance(content, bytes) else content)
                    stream.flush()
                    os.fsync(stream.fileno())
        with _defer_signals():
            for path in contents:
                if path in staged:
                    _move(staged[path], path)
                else:
                    path.unlink(missing_ok=True)
    except (FileExistsError, NotADirectoryError):
        problem = "a file stands where its folder should be"
        raise InputError(f"Cannot write {path}: {problem}. Choose another place.") from None
    except OSError as error:
        remedy = "Free some space, close the file, or choose another place."
        raise EnvironmentProblem(f"Cannot write {path}: {error.strerror or error}. {remedy}") from error
    finally:
        for leftover in staged.values():
            with suppress(OSError):
                leftover.unlink()
        _remove_empty(reversed(made))
    for folder in {path.parent for path in staged}:
        _remove_abandoned(folder)
