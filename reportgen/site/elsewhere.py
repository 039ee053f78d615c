"""The sites on all of a remote's branches. They tell a mistyped branch from a first run."""

from pathlib import PurePosixPath

from reportgen.options.analysis import BRANCH_MARK
from reportgen.site import layout, manifest
from reportgen.site.scratch import scratch_repository

_HEADS = "refs/others/"


def _site_folders(paths: list[str]) -> list[str]:
    """List the folders that hold a manifest and a run, given all the files of a commit."""
    files = set(paths)
    folders = set()
    for path in paths:
        parts = PurePosixPath(path).parts
        if parts[-1:] == (layout.ORIGIN,) and parts[-3:-2] == (layout.RUNS,):
            folder = parts[:-3]
            if "/".join([*folder, manifest.FILE_NAME]) in files:
                folders.add("/".join(folder))
    return sorted(folders)


def sites_on_branches(remote: str) -> list[str]:
    """List the sites of a remote that have runs, each as `--baseline` would name it."""
    with scratch_repository(remote, to_push=False) as (git, (address,)):
        if not git.text("ls-remote", "--heads", "--", address):
            return []
        fetch = ["fetch", "--quiet", "--depth=1", "--no-tags"]
        every_branch = ["--", address, f"+refs/heads/*:{_HEADS}*"]
        # The names of the files are enough, but not every server can leave out their content.
        if git.maybe(*fetch, "--filter=blob:none", *every_branch) is None:
            git.text(*fetch, *every_branch)

        sites = []
        for reference in git.text("for-each-ref", "--format=%(refname)", _HEADS).split("\n"):
            location = BRANCH_MARK + reference.removeprefix(_HEADS)
            paths = git.text("ls-tree", "-r", "-z", "--name-only", reference).split("\0")
            sites += [f"{location}:{folder}" if folder else location for folder in _site_folders(paths)]
        return sites
