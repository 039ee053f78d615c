"""A lock on S3, made of conditional writes to one file.

The file is empty while the lock is free. Its holder keeps changing it, so one that has stood still is a killed job's,
and is taken over. No two clocks are compared.
"""

import random
import secrets
import time
from contextlib import suppress
from http import HTTPStatus

from reportgen.errors import EnvironmentProblem
from reportgen.remote.failures import Unreachable, status_of
from reportgen.remote.store import Store
from reportgen.words.messages import message

_RENEW_SECONDS = 10
_ABANDONED_SECONDS = 120
_WAIT_SECONDS = 600
_LONGEST_PAUSE = 1.0
_OVERTAKEN = (HTTPStatus.PRECONDITION_FAILED, HTTPStatus.CONFLICT)


class LeaseLost(Exception):
    """This job stood still for so long that another took the lock."""


class Lease:
    """The lock in one file of a bucket, held within a `with` block."""

    def __init__(self, store: Store, path: str) -> None:
        self._store = store
        self._path = path
        self._holder = secrets.token_hex(16)
        self._tag: str | None = None  # the file's ETag as we last wrote it
        self._renewed = 0.0

    def _look(self) -> tuple[str | None, bool]:
        """Return the file's ETag, and whether the lock can be had."""

        def head(key: str) -> tuple[str, bool]:
            bucket, name, _ = self._store.system.split_path(key)
            about = self._store.system.call_s3("head_object", Bucket=bucket, Key=name)
            # It is ours if a write arrived and its answer was lost.
            is_ours = about.get("Metadata", {}).get("holder") == self._holder
            return about["ETag"], is_ours or about["ContentLength"] == 0

        return self._store.ask(self._path, head) or (None, True)

    def _swap(self, tag: str | None, content: bytes) -> bool:
        """Write the file if it still has this ETag, or for None is still absent. Tell whether it was written."""
        condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
        holder = {"holder": self._holder}

        def put(key: str) -> str | None:
            system = self._store.system
            bucket, name, _ = system.split_path(key)
            try:
                answer = system.call_s3(
                    "put_object", Bucket=bucket, Key=name, Body=content, Metadata=holder, **condition
                )
            except OSError as error:
                if status_of(error) in _OVERTAKEN:
                    return None
                raise
            return str(answer["ETag"])

        self._renewed = time.monotonic()
        self._tag = self._store.ask(self._path, put)
        return self._tag is not None

    def _claim(self, tag: str | None) -> bool:
        return self._swap(tag, secrets.token_hex(16).encode())  # New content makes a new ETag.

    def __enter__(self) -> "Lease":
        started = unchanged_since = time.monotonic()
        seen = None
        while time.monotonic() - started < _WAIT_SECONDS:
            tag, is_free = self._look()
            if tag != seen:
                seen, unchanged_since = tag, time.monotonic()
            is_abandoned = time.monotonic() - unchanged_since > _ABANDONED_SECONDS
            if (is_free or is_abandoned) and self._claim(tag):
                return self
            time.sleep(random.uniform(0, _LONGEST_PAUSE))
        raise EnvironmentProblem(message("site.locked", path=self._store.name, seconds=_WAIT_SECONDS))

    def keep(self) -> None:
        """Renew the lock if that is due. Call it before each request that the lock is to cover."""
        if time.monotonic() - self._renewed >= _RENEW_SECONDS and not self._claim(self._tag):
            raise LeaseLost

    def __exit__(self, *_: object) -> None:
        if self._tag is not None:
            with suppress(Unreachable):  # The next job then finds it abandoned.
                self._swap(self._tag, b"")
