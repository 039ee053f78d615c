"""Writing files so that nothing is lost: all are staged, and then moved into place."""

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
from reportgen.words.messages import message

STAGING_SUFFIX = ".reportgen-tmp"
_ABANDONED_AFTER = 3600  # seconds


def check_no_loop(path: Path, flag: str) -> None:
    """Refuse a path with a link that leads round in a circle. `flag` is the one that chooses the path."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InputError(message("files.link_loop", path=path, flag=flag)) from None


def _lock(folder: Path, stack: ExitStack) -> None:
    """Wait for the lock on a folder, and hold it until the stack is closed."""
    if sys.platform == "win32":
        from filelock import FileLock

        stack.enter_context(FileLock(folder / ".reportgen-writing"))
    else:
        import fcntl

        handle = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, handle)
        fcntl.flock(handle, fcntl.LOCK_EX)  # On the folder itself, which leaves no file behind.


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs from writing to a folder. It is made if it is missing, and removed again if it stays empty."""
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    with ExitStack() as stack:
        stack.callback(_remove_empty, missing)
        with suppress(OSError):  # Writing then says what is wrong; or this file system has no locks.
            folder.mkdir(parents=True, exist_ok=True)
            _lock(folder, stack)
        yield


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def _defer_signals() -> Iterator[None]:
    """Hold back Ctrl-C and a polite kill until the block is done. Only the main thread can, or needs to."""
    caught: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            handlers[number] = signal.signal(number, lambda received, _: caught.append(received))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if caught:
            signal.raise_signal(caught[0])


def _move(staged: Path, path: Path) -> None:
    """Move a staged file into place. On Windows, a virus scanner holds a new file for a moment, so try again."""
    for pause in (0.1, 0.5):
        try:
            staged.replace(path)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    staged.replace(path)


def _remove_abandoned(folder: Path) -> None:
    """Remove what a killed run had staged."""
    for path in folder.glob(f".*{STAGING_SUFFIX}"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
                path.unlink()


@contextmanager
def _failures_explained(path: Path) -> Iterator[None]:
    """Turn a failure to write this path into an error that says what to do."""
    try:
        yield
    except (FileExistsError, NotADirectoryError):
        raise InputError(message("files.file_for_folder", path=path)) from None
    except OSError as error:
        raise EnvironmentProblem(message("files.cannot_write", path=path, cause=error.strerror or error)) from error


def _remove_if_there(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _stage(path: Path, content: bytes | Iterable[bytes], cleanup: ExitStack) -> Path:
    """Write content to a new file beside its path, and return that. `cleanup` removes whatever is left unused."""
    cleanup.callback(_remove_empty, [folder for folder in path.parents if not folder.exists()])
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".{secrets.token_hex(6)}{STAGING_SUFFIX}")
    cleanup.callback(_remove_if_there, staged)
    with staged.open("xb") as stream:
        stream.writelines([content] if isinstance(content, bytes) else content)
        stream.flush()
        os.fsync(stream.fileno())
    return staged


def write_all(contents: Mapping[Path, bytes | Iterable[bytes] | None]) -> None:
    """Write files, or for None delete them, in this order. Until every file is staged, none is touched."""
    staged = {}
    with ExitStack() as cleanup:
        for path, content in contents.items():
            if content is not None:
                with _failures_explained(path):
                    staged[path] = _stage(path, content, cleanup)
        with _defer_signals():
            for path in contents:
                with _failures_explained(path):
                    if path in staged:
                        _move(staged[path], path)
                    else:
                        path.unlink(missing_ok=True)
    for folder in {path.parent for path in staged}:
        _remove_abandoned(folder)
