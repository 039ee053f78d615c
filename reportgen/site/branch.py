"""A site on a git branch.

All the work is done in a temporary repository, so the user's tree, index and objects are untouched, and a
shallow clone makes no difference. A push is never forced: if the branch has moved, the run is added again.
"""

import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.options.site import SiteOptions
from reportgen.site.git import Git, GitFailed
from reportgen.site.names import prefix_levels
from reportgen.site.place import Changes, Place
from reportgen.site.plan import Edit, Plan, plan
from reportgen.site.scratch import scratch_repository
from reportgen.words.messages import message, quoted

_ATTEMPTS = 20
_TIP = "refs/site/tip"
_NEXT = "refs/site/next"
_LINK_MODES = ("120000", "160000")  # symbolic, and to a submodule


class _Entry(NamedTuple):
    """A file in a commit."""

    mode: str
    object_id: str


class _Tree:
    """The branch as it is now on the remote, as a `Place`."""

    def __init__(self, git: Git, address: str, branch: str, folder: str | None, with_history: bool = False) -> None:
        """Fetch the branch's last commit. A push to a second address needs the history too, which that may lack."""
        reference = f"refs/heads/{branch}"
        if git.maybe("check-ref-format", reference) is None:
            raise InputError(message("site.bad_branch_name", branch=quoted(branch)))
        self._git = git
        self.prefix = "".join(f"{level}/" for level in prefix_levels(folder))
        sentence = "site.branch_and_folder" if self.prefix else "site.branch"
        self.name = message(sentence, branch=quoted(branch), folder=quoted(self.prefix))
        self.tip: str | None = None
        self.files: dict[str, _Entry] = {}
        if reference in git.text("ls-remote", "--", address, reference).split():
            depth = [] if with_history else ["--depth=1"]
            git.text("fetch", "--quiet", *depth, "--no-tags", "--", address, f"+{reference}:{_TIP}")
            self.tip = git.text("rev-parse", _TIP)
            self.files = dict(self._list_files(self.tip))

    def _list_files(self, commit: str) -> Iterator[tuple[str, _Entry]]:
        """Yield every file of a commit, with its path."""
        for line in self._git.text("ls-tree", "-r", "-z", commit).split("\0"):
            if line:
                about, _, path = line.partition("\t")
                mode, _, object_id = about.split()
                yield path, _Entry(mode, object_id)

    def _is_blocked(self, path: str) -> bool:
        """Tell whether a path is a link or a folder, or lies under a file."""
        if path in self.files:
            return self.files[path].mode in _LINK_MODES
        return any(other.startswith(f"{path}/") or path.startswith(f"{other}/") for other in self.files)

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is absent."""
        path = self.prefix + path
        if self._is_blocked(path):
            raise InputError(message("site.in_the_way", place=self.name, path=path))
        if path not in self.files:
            return None
        return self._git.output("cat-file", "blob", self.files[path].object_id)

    def entries(self, folder: str) -> list[str]:
        """List the names in a folder."""
        start = f"{self.prefix}{folder}/" if folder else self.prefix
        inside = (path.removeprefix(start) for path in self.files if path.startswith(start))
        return sorted({path.partition("/")[0] for path in inside})


@contextmanager
def branch_place(branch: str, folder: str | None, remote: str) -> Iterator[Place]:
    """Yield the site on a branch, to read. A branch that is not there yet is an empty site."""
    with scratch_repository(remote, to_push=False) as (git, (address,)):
        yield _Tree(git, address, branch, folder)


def _commit(git: Git, tip: str | None, changes: Changes, subject: str) -> str:
    """Make a commit of these changes on top of the tip, with no work tree, and return its id."""
    committer = git.maybe("var", "GIT_COMMITTER_IDENT") or f"reportgen <> {int(time.time())} +0000"
    stream = [os.fsencode(f"commit {_NEXT}\ncommitter {committer}\n")]
    stream.append(b"data %d\n%s\n" % (len(subject.encode()), subject.encode()))
    if tip:
        stream.append(f"from {tip}\n".encode())
    for path, content in changes.items():
        if content is None:
            stream.append(b"D %s\n" % path.encode())
        else:
            stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content))
    git.output("fast-import", "--quiet", "--force", data=b"".join(stream))

    if git.maybe("config", "--bool", "commit.gpgsign") == "true":  # which fast-import does not heed
        parent = ["-p", tip] if tip else []
        return git.text("commit-tree", "-S", "-m", subject, *parent, f"{_NEXT}^{{tree}}")
    return git.text("rev-parse", _NEXT)


class _Publisher:
    """One publish to a branch. It is planned on what the remote's first address has, and pushed to all of them."""

    def __init__(self, git: Git, addresses: list[str], branch: str, edit: Edit, options: SiteOptions) -> None:
        self._git = git
        self._address, *self._mirrors = addresses
        self._branch = branch
        self._edit = edit
        self._options = options
        self._tree = self._fetch()
        self._landed: Plan | None = None  # what the first address has accepted

    def _fetch(self) -> _Tree:
        prefix = self._options.publishing.prefix
        return _Tree(self._git, self._address, self._branch, prefix, with_history=bool(self._mirrors))

    def plan(self) -> Plan:
        """Work out the changes to the branch as it was last fetched, with their paths from its root."""
        tree = self._tree
        planned = plan(tree, self._edit, self._options)
        changes: Changes = {tree.prefix + path: content for path, content in planned.changes.items()}
        # In a sub-folder, the site may share the branch with one that needs Jekyll. Ours works either way.
        if not tree.prefix and ".nojekyll" not in tree.files:
            changes[".nojekyll"] = b""
        return planned._replace(changes=changes)

    def _subject(self) -> str:
        """Return the commit's message."""
        if self._edit.addition:
            return f"Publish {self._edit.addition.name}"
        if accepted := self._options.publishing.accept:
            return f"Accept {accepted}"
        removed = self._options.publishing.remove
        return f"Remove {removed}" if removed else "Rebuild the site"

    def _push(self, address: str, commit: str | None) -> None:
        # A pre-push hook is written for the user's work tree, and there is none here.
        self._git.text("push", "--quiet", "--no-verify", "--", address, f"{commit}:refs/heads/{self._branch}")

    def _push_everywhere(self, planned: Plan, commit: str | None) -> None:
        """Push to the first address unless it has the commit, and then to the others."""
        if commit != self._tree.tip:
            self._push(self._address, commit)
            self._landed = planned
        for mirror in self._mirrors:
            self._push(mirror, commit)
            self._landed = planned

    def publish(self) -> Plan:
        """Commit and push. If a push is refused, fetch the branch and try again."""
        attempts = 0
        attempts_in_vain = 0
        while True:
            planned = self._landed or self.plan()
            commit = self._tree.tip
            if planned.changes and self._landed is None:
                commit = _commit(self._git, self._tree.tip, planned.changes, self._subject())
            try:
                self._push_everywhere(planned, commit)
            except GitFailed:
                attempts += 1
                time.sleep(random.uniform(0, min(3.0, 0.3 * attempts)))
                tip_before = self._tree.tip
                self._tree = self._fetch()
                if self._tree.tip == tip_before:  # Another push may hold the lock, but not for long.
                    attempts_in_vain += 1
                if attempts_in_vain > 1 or attempts == _ATTEMPTS:
                    raise
            else:
                return planned


def publish_to_branch(branch: str, edit: Edit, options: SiteOptions) -> Plan:
    """Publish to a branch of the checkout's remote, and return what was changed."""
    with scratch_repository(options.publishing.remote, to_push=True) as (git, addresses):
        publisher = _Publisher(git, addresses, branch, edit, options)
        return publisher.plan() if options.publishing.dry_run else publisher.publish()
