"""What a library's failure at an address means: that nothing is there, or that we cannot know."""

import os
from collections.abc import Iterator
from http import HTTPStatus

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.words.addresses import public_address
from reportgen.words.messages import message


class NothingThere(InputError):
    """A store answered that it has nothing at an address, which is then probably mistyped."""


class Unreachable(EnvironmentProblem):
    """A store did not answer, or answered with a failure. That says nothing of what it holds."""


class Refused(Unreachable):
    """A store turned a request down. Some say that of every file that they lack."""


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error and those behind it. fsspec wraps a 403, a 500 and a dead host alike in FileNotFoundError."""
    while error is not None:
        yield error
        error = error.__cause__


def _s3_response(error: BaseException) -> dict[str, dict[str, object]]:
    responses = (getattr(cause, "response", None) for cause in _causes(error))
    return next((response for response in responses if isinstance(response, dict)), {})


def status_of(error: BaseException) -> int | None:
    """Return the HTTP status behind an error, if a server answered."""
    statuses = [getattr(cause, "status", None) for cause in _causes(error)]
    statuses.append(_s3_response(error).get("ResponseMetadata", {}).get("HTTPStatusCode"))
    return next((status for status in statuses if isinstance(status, int)), None)


def _is_missing_bucket(error: BaseException) -> bool:
    return _s3_response(error).get("Error", {}).get("Code") == "NoSuchBucket"


def means_absent(error: BaseException) -> bool:
    """Tell whether the store itself said that it has no such file."""
    if not isinstance(error, FileNotFoundError) or _is_missing_bucket(error):
        return False
    if status := status_of(error):
        return status == HTTPStatus.NOT_FOUND
    return all(isinstance(cause, FileNotFoundError | KeyError) for cause in _causes(error))


def _reason(error: BaseException, has_secrets: bool) -> str:
    """Say why a request failed. A library may quote any piece of an address, so with secrets it is not quoted."""
    causes = list(_causes(error))
    for cause in reversed(causes):
        if isinstance(cause, ConnectionError) and cause.errno:
            return os.strerror(cause.errno)
    kind = type(causes[-1]).__name__
    return kind if has_secrets or not str(causes[-1]) else f"{kind}: {str(causes[-1]).rstrip('.')}"


def explained(error: BaseException, address: str) -> Unreachable:
    """Turn a library's failure into ours."""
    shown = public_address(address)
    if _is_missing_bucket(error):
        return Unreachable(message("remote.no_bucket", address=shown))
    status = status_of(error)
    if status is None or status < HTTPStatus.BAD_REQUEST:
        return Unreachable(message("remote.unreachable", address=shown, reason=_reason(error, shown != address)))
    if status < HTTPStatus.INTERNAL_SERVER_ERROR:
        return Refused(message("remote.refused", address=shown, status=status))
    return Unreachable(message("remote.server_failed", address=shown, status=status))
