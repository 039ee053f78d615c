import http.server
import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import forked
import pytest
from helpers import snapshot

from reportgen.site import branch
from reportgen.site.scratch import scratch_repository


def git(*arguments, folder="."):
    return subprocess.check_output(
        ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.invalid", *arguments], encoding="utf-8"
    ).strip()


@pytest.fixture(autouse=True)
def remote(git_program, tmp_path, monkeypatch):
    """A bare repository, and a shallow clone of it to work in. No identity is configured, as in CI."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    git("init", "-q", "--bare", "-b", "main", "remote.git")
    git("init", "-q", "-b", "main", "seed")
    for text in ("one", "two"):
        commit(tmp_path, "main", {"README": text})
    git("clone", "-q", "--depth=1", (tmp_path / "remote.git").as_uri(), "clone")
    monkeypatch.chdir("clone")
    return tmp_path / "remote.git"


def commit(root, name, files):
    for path, text in files.items():
        (root / "seed" / path).write_text(text, encoding="utf-8")
    git("add", "-A", folder=root / "seed")
    git("commit", "-qm", "Change", folder=root / "seed")
    git("push", "-q", "../remote.git", f"HEAD:refs/heads/{name}", folder=root / "seed")


def files(remote, name="gh-pages"):
    return git("ls-tree", "-r", "--name-only", name, folder=remote).split()


def runs(remote):
    return json.loads(git("show", "gh-pages:site.json", folder=remote))["runs"]


@pytest.fixture
def publish(run):
    return lambda name, *more: run("publish", name, "--branch", "gh-pages", "--name", name, *more)


def test_first_and_again_from_a_shallow_clone(remote, report, publish, write):
    report("a"), report("b", skill=2)
    write("staged", "README"), git("add", "README"), write("edited", "README")
    before = snapshot(Path())
    assert publish("a", "--dry-run").code == 0
    assert git("branch", "--list", "gh-pages", folder=remote) == ""
    assert publish("a").code == 0
    git("fetch", "-q", "../remote.git", "gh-pages", folder=remote.parent / "seed")
    git("checkout", "-q", "FETCH_HEAD", folder=remote.parent / "seed")
    commit(remote.parent, "gh-pages", {"CNAME": "example.invalid", "about.html": "mine"})
    assert publish("b").code == 0
    assert "Nothing to change" in publish("b").out
    expected = {"CNAME", "about.html", ".nojekyll", "index.html", "runs/a/index.html", "runs/b/metrics.json"}
    assert expected <= set(files(remote))
    assert git("rev-list", "--count", "gh-pages", folder=remote) == "3"
    assert [entry["origin"]["commit"] for entry in runs(remote)] == [git("rev-parse", "HEAD")] * 2
    assert snapshot(Path()) == before


def test_a_rejected_push_is_added_again(remote, report, publish, monkeypatch):
    report("a"), report("b", skill=2)
    make, rivals = branch._commit, ["b"]

    def commit_while_another_lands(*arguments):
        while rivals:
            assert forked.exit_code(forked.start("publish", rivals.pop(), "--branch", "gh-pages", "--name", "b")) == 0
        return make(*arguments)

    monkeypatch.setattr(branch, "_commit", commit_while_another_lands)
    assert publish("a").code == 0
    assert [entry["name"] for entry in runs(remote)] == ["b", "a"]


def test_jobs_at_once_all_land(remote, report):
    saved = [report(name) for name in "abc"]
    jobs = [forked.start("publish", name, "--branch", "gh-pages", "--name", name) for name in saved]
    assert [forked.exit_code(job) for job in jobs] == [0, 0, 0]
    assert sorted(entry["name"] for entry in runs(remote)) == ["a", "b", "c"]


def test_a_branch_that_is_not_ours(remote, report, run):
    assert run("publish", report("a"), "--branch", "main").code == 2
    assert run("publish", "a", "--branch", "main", "--prefix", "README").code == 2
    assert files(remote, "main") == ["README"]
    assert run("publish", "a", "--branch", "main", "--prefix", "docs/eval").code == 0
    assert {"README", "docs/eval/index.html"} <= set(files(remote, "main"))


def test_another_site_on_the_branch_keeps_working(remote, report, publish):
    commit(remote.parent, "gh-pages", {"about.md": "mine"})
    assert publish(report("a"), "--prefix", "eval").code == 0
    assert ".nojekyll" not in files(remote)


def test_a_remote_that_refuses(remote, report, publish):
    git("config", "receive.maxInputSize", "10", folder=remote)
    outcome = publish(report("a"))
    assert (outcome.code, "git push failed" in outcome.err) == (3, True)
    assert publish("a", "--remote", "absent").code == 2


def test_the_checkouts_credentials_are_used_once(tmp_path, write):
    write('[http "https://example.invalid/"]\nextraheader = AUTHORIZATION: basic secret\n', "../token.config")
    git("config", f"includeIf.gitdir:{(Path.cwd() / '.git').as_posix()}.path", str(tmp_path / "token.config"))
    with scratch_repository("origin", to_push=True) as (scratch, _):
        header = scratch.text("config", "--get-all", "http.https://example.invalid/.extraheader")
        assert not any(b"secret" in content for content in snapshot(Path(scratch.environment["GIT_DIR"])).values())
    assert header == "AUTHORIZATION: basic secret"


def test_a_branch_as_the_baseline_and_removing_from_it(remote, report, publish, run, write):
    gate = "--gate", "roc_auc.change>=0", "--baseline", "branch:gh-pages:eval"
    assert "no earlier run" in run("check", report("a"), *gate).out
    publish("a", "--prefix", "eval"), publish(report("b", skill=2), "--prefix", "eval")
    assert run("check", "a", *gate).code == 1
    assert run("publish", "--branch", "gh-pages", "--prefix", "eval", "--remove", "b").code == 0
    assert not any(path.startswith("eval/runs/b/") for path in files(remote))
    write('baseline = "branch:gh-pages"\nprefix = "eval"', "settings/r.toml")
    assert "against “a”" in run("check", "b", *gate[:2], "--config", "settings/r.toml").out


def test_every_push_address_gets_the_same_commit(remote, report, publish):
    publish(report("a")), publish(report("b", skill=2))
    git("init", "-q", "--bare", "../mirror.git")
    for address in (remote, remote.with_name("mirror.git")):
        git("config", "--add", "remote.origin.pushurl", address.as_uri())
    assert publish(report("c", skill=3)).code == 0
    assert len(runs(remote)) == 3
    assert git("rev-parse", "gh-pages", folder="../mirror.git") == git("rev-parse", "gh-pages", folder=remote)


def test_the_users_git_settings(remote, report, publish, write, monkeypatch, tmp_path):
    """An address that would be rewritten twice, a hook that needs a work tree, and signed commits."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    signer = '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo made-up-signature\n'
    for path, text in {"hooks/pre-push": "#!/bin/sh\ngit status\n", "sign": signer}.items():
        Path(write(text, tmp_path / path)).chmod(0o755)
    git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    git("config", "--global", f"url.{remote.as_uri()}.insteadOf", remote.as_uri().removesuffix(".git"))
    git("remote", "set-url", "origin", remote.as_uri().removesuffix(".git"))
    signing = {"commit.gpgsign": "true", "gpg.program": str(tmp_path / "sign")}
    for pair in (signing | {"user.name": "t", "user.email": "t@example.invalid"}).items():
        git("config", *pair)
    assert [publish(report(name)).code for name in "ab"] == [0, 0]
    assert "gpgsig made-up-signature" in git("cat-file", "commit", "gh-pages", folder=remote)
    assert len(runs(remote)) == 2


def test_dubious_ownership_is_passed_on(report, publish, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    outcome = publish(report("a"))
    assert (outcome.code, "dubious ownership" in outcome.err) == (3, True)


def test_the_remotes_own_settings_are_used(remote, report, publish, write, tmp_path):
    report("a")
    wrapper = Path(write(f'#!/bin/sh\ntouch "{tmp_path}/used"\nexec git receive-pack "$@"\n', "receive")).resolve()
    wrapper.chmod(0o755)
    git("config", "remote.origin.receivepack", str(wrapper))

    assert publish("a").code == 0
    assert (tmp_path / "used").exists()


def test_the_remotes_proxy_is_used(report, publish, monkeypatch):
    asked = []

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(403)

    report("a")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with http.server.HTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        git("config", "remote.origin.url", f"{address}/project.git")
        git("config", "remote.origin.proxy", address)
        assert publish("a").code == 3
        server.shutdown()

    assert asked[0].startswith(address)  # Only a proxy is asked for the whole address.


def test_a_git_that_ignores_our_settings_calls_no_host(report, publish, write, monkeypatch, tmp_path):
    report("a")
    old_git = f'#!/bin/sh\nunset GIT_CONFIG_COUNT\nexec "{shutil.which("git")}" "$@"\n'
    Path(write(old_git, tmp_path / "bin" / "git")).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("GIT_SSH_COMMAND", "false")

    outcome = publish("a")

    assert (outcome.code, "git 2.31" in outcome.err) == (3, True)


def test_a_mistyped_branch_is_no_first_run(remote, report, run, refusal):
    gate = report("a"), "--gate", "roc_auc.change>=0", "--baseline"
    assert run("check", *gate, "branch:reports").code == 0
    assert run("publish", "a", "--branch", "reports", "--prefix", "eval").code == 0
    for slip in ("branch:reprots:eval", "branch:reports:evl"):
        assert "branch:reports:eval" in refusal(*gate, slip, command="check")
    assert run("check", *gate, "branch:other", "--series", "new:other").code == 0
