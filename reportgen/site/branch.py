"""A site on a git branch.

All the work is done in a temporary repository, so the user's tree, index and objects are untouched, and a
shallow clone makes no difference. A push is never forced: if the branch has moved, the run is added again.
"""

import os
import random
import re
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import InputError, quoted
from reportgen.options import Options
from reportgen.site.changes import Addition, Changes, plan
from reportgen.site.git import Git, GitFailed, without_credentials

_ATTEMPTS = 20
_TIP = "refs/site/tip"
# What reaching the remote and naming the author need. CI checkouts keep their token in http.*.extraheader.
_BORROWED = re.compile(
    r"(?:http|credential|url|user|author|committer|protocol|ssh)\.|core\.(?:sshcommand|askpass|gitproxy)\n"
)
_OF_THE_CHECKOUT = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_SHALLOW_FILE",
)


def _address(checkout: Git, remote: str) -> str:
    if checkout.maybe("rev-parse", "--git-dir") is None:
        raise InputError("--branch works inside a git repository. Run it there, or publish to a folder with --to.")
    address = None if remote.startswith("-") else checkout.maybe("remote", "get-url", "--push", remote)
    if address is None:
        name = quoted(without_credentials(remote))
        raise InputError(f"The repository has no remote {name}. Add one, or give --remote.")
    local = Path(checkout.maybe("rev-parse", "--show-toplevel") or ".", address)
    return str(local.resolve()) if "://" not in address and os.path.lexists(local) else address


def _scratch_repository(checkout: Git, folder: str) -> Git:
    environment = {key: value for key, value in os.environ.items() if key not in _OF_THE_CHECKOUT} | {"GIT_DIR": folder}
    git = Git(environment)
    object_format = checkout.text("rev-parse", "--show-object-format")
    git.text("init", "--bare", "--quiet", "--template=", f"--object-format={object_format}")
    theirs, ours = (repository.text("config", "--list", "-z").split("\0") for repository in (checkout, git))
    inherited = Counter(ours)
    # Passed in the environment, so that no secret is written to disk or shown in a list of processes.
    count = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for entry in filter(_BORROWED.match, theirs):
        inherited[entry] -= 1
        if inherited[entry] < 0:
            key, has_value, value = entry.partition("\n")
            environment |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value if has_value else "true"}
            count += 1
    return Git(environment | {"GIT_CONFIG_COUNT": str(count)})


class _Tree:
    """The branch as it is now on the remote, as a `Place`."""

    def __init__(self, git: Git, address: str, branch: str, prefix: str) -> None:
        self._git, self._prefix = git, prefix
        self.name = f"The branch {quoted(branch)}" + (f", folder {quoted(prefix)}," if prefix else "")
        self.tip: str | None = None
        self.blobs: dict[str, tuple[str, str]] = {}
        if f"refs/heads/{branch}" in git.text("ls-remote", "--", address, f"refs/heads/{branch}").split():
            git.text("fetch", "--quiet", "--depth=1", "--no-tags", "--", address, f"+refs/heads/{branch}:{_TIP}")
            self.tip = git.text("rev-parse", _TIP)
            for line in filter(None, git.text("ls-tree", "-r", "-z", self.tip).split("\0")):
                about, _, path = line.partition("\t")
                mode, _, identifier = about.split()
                self.blobs[path] = mode, identifier

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""
        path = self._prefix + path
        mode, identifier = self.blobs.get(path, ("", ""))
        parents = ["/".join(path.split("/")[:depth]) for depth in range(1, path.count("/") + 1)]
        is_link = mode[:2] in ("12", "16")  # symbolic, or to a submodule
        is_folder = any(blob.startswith(f"{path}/") for blob in self.blobs)
        if is_link or is_folder or any(parent in self.blobs for parent in parents):
            remedy = "Choose another --prefix or --name."
            raise InputError(f"{self.name} has a file, folder or link in the way of {path}. {remedy}")
        return self._git.output("cat-file", "blob", identifier) if identifier else None

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder."""
        start = f"{self._prefix}{folder}/" if folder else self._prefix
        return sorted({path.removeprefix(start).partition("/")[0] for path in self.blobs if path.startswith(start)})

    @property
    def uses_jekyll(self) -> bool:
        """Tell whether a Jekyll site shares the branch, which `.nojekyll` would break. Ours works either way."""
        others = (path for path in self.blobs if self._prefix and not path.startswith(self._prefix))
        return any(path in ("_config.yml", "index.md") for path in others)


def _commit(git: Git, tip: str | None, changes: Changes, message: str) -> str:
    committer = git.maybe("var", "GIT_COMMITTER_IDENT") or f"reportgen <> {int(time.time())} +0000"
    stream = [os.fsencode(f"commit refs/site/next\ncommitter {committer}\n")]
    stream.append(b"data %d\n%s\n" % (len(message.encode()), message.encode()))
    if tip:
        stream.append(f"from {tip}\n".encode())
    for path, content in changes.items():
        if content is None:
            stream.append(b"D %s\n" % path.encode())
        else:
            stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content))
    git.output("fast-import", "--quiet", "--force", data=b"".join(stream))
    return git.text("rev-parse", "refs/site/next")


def publish_to_branch(branch: str, prefix: str, addition: Addition | None, options: Options) -> Changes:
    """Plan a publish and push it. `prefix` is empty, or ends with a slash."""
    checkout = Git()
    if checkout.maybe("check-ref-format", f"refs/heads/{branch}") is None:
        raise InputError(f"--branch {quoted(branch)} is not a valid branch name. Try gh-pages.")
    address = _address(checkout, options.remote)
    message = f"Publish {addition.name}" if addition else "Rebuild the site"
    with TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True) as folder:
        git = _scratch_repository(checkout, folder)
        tree = _Tree(git, address, branch, prefix)
        idle = 0
        for attempt in range(1, _ATTEMPTS + 1):
            changes: Changes = {prefix + path: content for path, content in plan(tree, addition, options).items()}
            switch = f"{prefix}.nojekyll" if tree.uses_jekyll else ".nojekyll"
            if switch not in tree.blobs:
                changes[switch] = b""
            if options.dry_run or not changes:
                break
            try:
                commit = _commit(git, tree.tip, changes, message)
                git.text("push", "--quiet", "--", address, f"{commit}:refs/heads/{branch}")
                break
            except GitFailed:
                time.sleep(random.uniform(0, min(3.0, 0.3 * attempt)))
                before = tree.tip
                tree = _Tree(git, address, branch, prefix)
                idle += tree.tip == before  # Another push may hold the lock, but not for long.
                if idle > 1 or attempt == _ATTEMPTS:
                    raise
    return changes
