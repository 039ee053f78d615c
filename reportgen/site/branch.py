"""A site on a git branch.

All the work is done in a temporary repository, so the user's tree, index and objects are untouched, and a
shallow clone makes no difference. A push is never forced: if the branch has moved, the run is added again.
"""

import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.errors import InputError
from reportgen.options.site import SiteOptions
from reportgen.site.git import Git, GitFailed
from reportgen.site.manifest import prefix_levels
from reportgen.site.place import Changes, Place
from reportgen.site.plan import Edit, Plan, plan
from reportgen.site.scratch import scratch_repository
from reportgen.words.messages import quoted

_ATTEMPTS = 20
_TIP = "refs/site/tip"


class _Tree:
    """The branch as it is now on the remote, as a `Place`."""

    def __init__(self, git: Git, address: str, branch: str, folder: str | None, is_whole: bool = False) -> None:
        """`is_whole` fetches the history too, which a second address may lack."""
        if git.maybe("check-ref-format", f"refs/heads/{branch}") is None:
            raise InputError(f"{quoted(branch)} is not a valid branch name. Try gh-pages.")
        self._git = git
        prefix = self.prefix = "".join(f"{level}/" for level in prefix_levels(folder))
        self.name = f"The branch {quoted(branch)}" + (f", folder {quoted(prefix)}," if prefix else "")
        self.tip: str | None = None
        self.blobs: dict[str, tuple[str, str]] = {}
        if f"refs/heads/{branch}" in git.text("ls-remote", "--", address, f"refs/heads/{branch}").split():
            depth = [] if is_whole else ["--depth=1"]
            git.text("fetch", "--quiet", *depth, "--no-tags", "--", address, f"+refs/heads/{branch}:{_TIP}")
            self.tip = git.text("rev-parse", _TIP)
            for line in filter(None, git.text("ls-tree", "-r", "-z", self.tip).split("\0")):
                about, _, path = line.partition("\t")
                mode, _, identifier = about.split()
                self.blobs[path] = mode, identifier

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""
        path = self.prefix + path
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
        start = f"{self.prefix}{folder}/" if folder else self.prefix
        return sorted({path.removeprefix(start).partition("/")[0] for path in self.blobs if path.startswith(start)})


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
    if git.maybe("config", "--bool", "commit.gpgsign") == "true":  # which fast-import does not heed
        return git.text("commit-tree", "-S", "-m", message, *(["-p", tip] if tip else []), "refs/site/next^{tree}")
    return git.text("rev-parse", "refs/site/next")


@contextmanager
def branch_place(branch: str, folder: str | None, remote: str) -> Iterator[Place]:
    """Yield the site on a branch, to read. A branch that is not there yet is an empty site."""
    with scratch_repository(remote, to_push=False) as (git, (address,)):
        yield _Tree(git, address, branch, folder)


def _message(edit: Edit, options: SiteOptions) -> str:
    if edit.addition:
        return f"Publish {edit.addition.name}"
    return f"Remove {options.publishing.remove}" if options.publishing.remove else "Rebuild the site"


def publish_to_branch(branch: str, edit: Edit, options: SiteOptions) -> Plan:
    """Plan a publish on what the remote's first address has, and push it to all of them."""
    with scratch_repository(options.publishing.remote, to_push=True) as (git, (address, *mirrors)):
        tree, idle, landed = _Tree(git, address, branch, options.publishing.prefix, bool(mirrors)), 0, None
        for attempt in range(1, _ATTEMPTS + 1):
            planned = landed or plan(tree, edit, options)
            changes: Changes = {} if landed else {tree.prefix + path: data for path, data in planned.changes.items()}
            # In a sub-folder, the site may share the branch with one that needs Jekyll. Ours works either way.
            if not (tree.prefix or landed or ".nojekyll" in tree.blobs):
                changes[".nojekyll"] = b""
            planned = landed or planned._replace(changes=changes)
            if options.publishing.dry_run:
                break
            commit = _commit(git, tree.tip, changes, _message(edit, options)) if changes else tree.tip
            try:
                for each in [address, *mirrors] if changes else mirrors:
                    # A pre-push hook is written for the user's work tree, and there is none here.
                    git.text("push", "--quiet", "--no-verify", "--", each, f"{commit}:refs/heads/{branch}")
                    landed = planned
                break
            except GitFailed:
                time.sleep(random.uniform(0, min(3.0, 0.3 * attempt)))
                before, tree = tree.tip, _Tree(git, address, branch, options.publishing.prefix, bool(mirrors))
                idle += tree.tip == before  # Another push may hold the lock, but not for long.
                if idle > 1 or attempt == _ATTEMPTS:
                    raise
    return planned
