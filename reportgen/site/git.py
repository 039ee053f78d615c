"""Running git."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.errors import EnvironmentProblem
from reportgen.words.messages import message


class GitFailed(EnvironmentProblem):
    """Git ran, and refused."""


@dataclass(frozen=True)
class Git:
    """Git, run in a given environment."""

    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))

    def with_settings(self, settings: Sequence[tuple[str, str]]) -> "Git":
        """Add to the config. It goes in the environment, so no secret is written to disk or shown with the process."""
        environment = dict(self.environment)
        count = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for key, value in settings:
            environment[f"GIT_CONFIG_KEY_{count}"] = key
            environment[f"GIT_CONFIG_VALUE_{count}"] = value
            count += 1
        environment["GIT_CONFIG_COUNT"] = str(count)
        return Git(environment)

    def output(self, *arguments: str, data: bytes = b"") -> bytes:
        """Run a command, and return its bytes."""
        command = ["git", *arguments]
        try:
            done = subprocess.run(command, input=data, capture_output=True, env=self.environment, check=False)
        except OSError as error:
            raise EnvironmentProblem(message("site.no_git", cause=error.strerror)) from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise GitFailed(message("site.git_failed", command=arguments[0], said=said))
        return done.stdout

    def text(self, *arguments: str) -> str:
        """Run a command, and return its text."""
        return os.fsdecode(self.output(*arguments)).rstrip("\n")

    def maybe(self, *arguments: str) -> str | None:
        """Return a command's text, or None if git refuses."""
        try:
            return self.text(*arguments)
        except GitFailed:
            return None


def current_commit() -> str | None:
    """Return the checkout's commit, else the one that CI names."""
    try:
        commit = Git().text("rev-parse", "HEAD")
    except EnvironmentProblem:
        commit = None
    return commit or os.environ.get("GITHUB_SHA") or os.environ.get("CI_COMMIT_SHA")
