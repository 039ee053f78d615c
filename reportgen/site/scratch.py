"""A temporary repository that reaches a checkout's remote, with its credentials and its author."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import EnvironmentProblem, InputError
from reportgen.site.git import Git, GitFailed
from reportgen.words.messages import message, quoted

# What reaching the remote, naming the author and signing need. CI checkouts keep their token in http.*.extraheader.
_BORROWED = re.compile(
    r"(?:http|credential|user|author|committer|protocol|ssh|gpg)\.|core\.(?:sshcommand|askpass|gitproxy)\n"
    r"|commit\.gpgsign\b",
)
_OF_A_REMOTE = ("proxy", "proxyAuthMethod", "receivepack", "uploadpack")
_OF_THE_CHECKOUT = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_SHALLOW_FILE",
)


def _check_is_repository(checkout: Git) -> None:
    """Refuse to go on outside a git repository."""
    try:
        checkout.text("rev-parse", "--git-dir")
    except GitFailed as error:
        if "safe.directory" in str(error):  # Git's own message has the remedy.
            raise
        raise InputError(message("site.no_repository")) from None


def _addresses(checkout: Git, remote: str, to_push: bool) -> list[str]:
    """List a remote's addresses, as `insteadOf` has rewritten them. A local path is made absolute."""
    which = ["--push", "--all"] if to_push else []
    listing = None if remote.startswith("-") else checkout.maybe("remote", "get-url", *which, remote)
    if listing is None:
        raise InputError(message("site.no_remote", remote=quoted(remote)))
    top = Path(checkout.maybe("rev-parse", "--show-toplevel") or ".")
    addresses = []
    for address in listing.splitlines():
        is_local = "://" not in address and os.path.lexists(top / address)
        addresses.append(str((top / address).resolve()) if is_local else address)
    return addresses


def _config_entries(repository: Git) -> list[str]:
    """List a repository's settings, each as its key, a line break and its value."""
    return repository.text("config", "--list", "-z").split("\0")


def _borrowed_settings(checkout: Git, scratch: Git) -> Iterator[tuple[str, str]]:
    """Yield the checkout's settings that the scratch repository needs, and does not get from the user's own config."""
    inherited = Counter(_config_entries(scratch))
    for entry in filter(_BORROWED.match, _config_entries(checkout)):
        if inherited[entry] > 0:
            inherited[entry] -= 1  # Some keys add up, so a header would be sent twice.
        else:
            key, has_value, value = entry.partition("\n")
            yield key, value if has_value else "true"


def _settings_of_remote(checkout: Git, remote: str, aliases: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the remote's own settings for each alias. Git looks them up by whatever name it is given."""
    for name in _OF_A_REMOTE:
        value = checkout.maybe("config", "--get", f"remote.{remote}.{name}")
        if value is not None:
            yield from ((f"remote.{alias}.{name}", value) for alias in aliases)


def _check_aliases_work(scratch: Git, alias: str) -> None:
    """Refuse a git that ignores settings in the environment. It would take an alias for a host, and call that."""
    if scratch.text("ls-remote", "--get-url", "--", alias) == alias:
        raise EnvironmentProblem(message("site.old_git", version=scratch.text("version")))


@contextmanager
def scratch_repository(remote: str, to_push: bool) -> Iterator[tuple[Git, list[str]]]:
    """Yield the repository, and aliases for the remote's addresses.

    Git rewrites an alias to its address, and an address only once, so the user's `insteadOf` does not apply again.
    """
    checkout = Git()
    _check_is_repository(checkout)
    addresses = _addresses(checkout, remote, to_push)
    aliases = {f"reportgen-remote-{number}:": address for number, address in enumerate(addresses)}
    with TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True) as folder:
        environment = {key: value for key, value in os.environ.items() if key not in _OF_THE_CHECKOUT}
        scratch = Git(environment | {"GIT_DIR": folder})
        object_format = checkout.text("rev-parse", "--show-object-format")
        scratch.text("init", "--bare", "--quiet", "--template=", f"--object-format={object_format}")
        settings = [(f"url.{address}.insteadOf", alias) for alias, address in aliases.items()]
        settings += _borrowed_settings(checkout, scratch)
        settings += _settings_of_remote(checkout, remote, aliases)
        scratch = scratch.with_settings(settings)
        _check_aliases_work(scratch, next(iter(aliases)))
        yield scratch, list(aliases)
