"""A temporary repository that reaches a checkout's remote, with its credentials and its author."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import InputError
from reportgen.site.git import Git, GitFailed, without_credentials
from reportgen.words.messages import quoted

# What reaching the remote, naming the author and signing need. CI checkouts keep their token in http.*.extraheader.
_BORROWED = re.compile(
    r"(?:http|credential|user|author|committer|protocol|ssh|gpg)\.|core\.(?:sshcommand|askpass|gitproxy)\n"
    r"|commit\.gpgsign\b",
)
_OF_THE_CHECKOUT = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_SHALLOW_FILE",
)


def _addresses(checkout: Git, remote: str, to_push: bool) -> list[str]:
    """List a remote's addresses, as `insteadOf` has rewritten them."""
    try:
        checkout.text("rev-parse", "--git-dir")
    except GitFailed as error:
        if "safe.directory" in str(error):  # Git's own message has the remedy.
            raise
        raise InputError("A branch works inside a git repository. Run it there, or use a folder.") from None
    which = ["--push", "--all"] if to_push else []
    found = None if remote.startswith("-") else checkout.maybe("remote", "get-url", *which, remote)
    if found is None:
        name = quoted(without_credentials(remote))
        raise InputError(f"The repository has no remote {name}. Add one, or give --remote.")
    top = Path(checkout.maybe("rev-parse", "--show-toplevel") or ".")
    return [
        str((top / address).resolve()) if "://" not in address and os.path.lexists(top / address) else address
        for address in found.splitlines()
    ]


@contextmanager
def scratch_repository(remote: str, to_push: bool) -> Iterator[tuple[Git, list[str]]]:
    """Yield the repository, and names for the remote's addresses.

    Git rewrites such a name to its address, and an address only once, so the user's `insteadOf` does not apply again.
    """
    checkout = Git()
    names = {f"reportgen-remote-{at}:": address for at, address in enumerate(_addresses(checkout, remote, to_push))}
    with TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True) as folder:
        environment = {key: value for key, value in os.environ.items() if key not in _OF_THE_CHECKOUT}
        git = Git(environment | {"GIT_DIR": folder})
        object_format = checkout.text("rev-parse", "--show-object-format")
        git.text("init", "--bare", "--quiet", "--template=", f"--object-format={object_format}")
        theirs, ours = (repository.text("config", "--list", "-z").split("\0") for repository in (checkout, git))
        inherited, settings = Counter(ours), [(f"url.{address}.insteadOf", name) for name, address in names.items()]
        for entry in filter(_BORROWED.match, theirs):
            inherited[entry] -= 1
            if inherited[entry] < 0:
                key, has_value, value = entry.partition("\n")
                settings.append((key, value if has_value else "true"))
        yield git.with_settings(settings), list(names)
