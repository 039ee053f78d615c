"""The example pipelines' own steps, for several nights, against a git server that asks for a password."""

import base64
import http.server
import os
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import parse_qs
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from helpers import EXAMPLES, csv_text, snapshot
from playwright.sync_api import expect

TOKEN = "made-up-token"
AUTHORIZATION = "Basic " + base64.b64encode(f"ci:{TOKEN}".encode()).decode()


class GitServer(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, head, body = 401, b'WWW-Authenticate: Basic realm="git"', b""
        if self.path == "/api/projects/1/merge_requests/2/notes" and self.headers.get("PRIVATE-TOKEN") == TOKEN:
            Path(self.server.root, "comment.md").write_text(parse_qs(content.decode())["body"][0], encoding="utf-8")
            status, head = 201, b"Content-Type: application/json"
        elif self.headers.get("Authorization") == AUTHORIZATION:
            path, _, query = self.path.partition("?")
            request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command, "REMOTE_USER": "ci"}
            request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "GIT_HTTP_EXPORT_ALL": "1"}
            request |= {"GIT_PROJECT_ROOT": self.server.root, "CONTENT_LENGTH": str(len(content))}
            answer = subprocess.check_output(["git", "http-backend"], input=content, env=os.environ | request)
            status, (head, _, body) = 200, answer.partition(b"\r\n\r\n")
        self.wfile.write(b"HTTP/1.0 %d -\r\n%s\r\nContent-Length: %d\r\n\r\n%s" % (status, head, len(body), body))

    do_POST = do_GET


@pytest.fixture
def port(git_program, tmp_path, monkeypatch, write):
    write("[http]\npostBuffer = 50m\n[user]\nname = t\nemail = t@example.invalid\n", "gitconfig")
    settings = {"GIT_CONFIG_GLOBAL": tmp_path / "gitconfig", "GIT_CONFIG_NOSYSTEM": 1, "GIT_TERMINAL_PROMPT": 0}
    for name, value in (settings | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    setup = "git init -qb main seed; git -C seed commit -q --allow-empty -m First; git clone -q --bare seed project.git"
    subprocess.run(["bash", "-ec", setup], check=True)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), GitServer) as server:
        server.root = str(tmp_path)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def predictions(night):
    """A steady model, whose class b gets worse on the third night."""
    truth = np.arange(1500) % 3
    wrong = (np.random.default_rng(0).random(1500) < 0.05) ^ (np.random.default_rng(night).random(1500) < 0.002)
    wrong |= (night == 3) & (truth == 1) & (np.arange(1500) < 240)
    return csv_text({"y_true": np.array(list("abc"))[truth], "y_pred": np.array(list("abc"))[(truth + wrong) % 3]})


def github(folder, port, night):
    """Check out as the action does, and list the steps."""
    header = f"http.extraheader=Authorization: {AUTHORIZATION}"
    address = f"http://127.0.0.1:{port}/project.git"
    subprocess.run(["git", "clone", "-q", "--depth=1", "-c", header, address, folder], check=True)
    steps = yaml.safe_load((EXAMPLES / "github-actions.yml").read_bytes())["jobs"]["report"]["steps"]
    variables = {"GITHUB_STEP_SUMMARY": "summary.md", "GITHUB_RUN_NUMBER": night, "GITHUB_RUN_ATTEMPT": 1}
    stand_in_for_gh = 'gh() { [ "$1 $2 $3 $4" = "pr comment 2 --body-file" ] && cp "$5" ../comment.md; }\n'
    return [stand_in_for_gh + step["run"] for step in steps if "run" in step][1:], variables | {"NUMBER": 2}


def gitlab(folder, port, night):
    """The checkout can only be read; publishing has to use the token."""
    subprocess.run(["git", "clone", "-q", "project.git", folder], check=True)
    subprocess.run(["git", "-C", folder, "config", "remote.origin.pushurl", "nowhere"], check=True)
    jobs = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_bytes())
    variables = {"CI_SERVER_PROTOCOL": "http", "CI_SERVER_HOST": "127.0.0.1", "CI_SERVER_PORT": port}
    variables |= {"CI_PROJECT_PATH": "project", "CI_PIPELINE_IID": night, "SITE_TOKEN": TOKEN}
    variables |= {"CI_API_V4_URL": f"http://127.0.0.1:{port}/api", "COMMENT_TOKEN": TOKEN}
    variables |= {"CI_MERGE_REQUEST_PROJECT_ID": 1, "CI_MERGE_REQUEST_IID": 2}
    return ["\n".join(jobs[name]["script"]) for name in ("report", "comment", "site", "gate")], variables


@pytest.mark.parametrize("host", [github, gitlab])
def test_a_failing_night_is_published_and_then_fails(host, port, write, visit):
    for night in (1, 2, 3):
        folder = Path(f"night-{night}")
        steps, variables = host(folder, port, night)
        write(f"print({predictions(night)!r}, end='')", folder / "evaluate.py")
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        done = [
            subprocess.run(
                ["bash", "-ec", step], cwd=folder, env=environment, capture_output=True, text=True, check=False
            )
            for step in steps
        ]
        assert [each.returncode for each in done] == [*[0] * (len(steps) - 1), night == 3], [e.stderr for e in done]
        assert ("no earlier run" in done[-1].stdout) == (night == 1)
    assert not any(TOKEN.encode() in content for content in snapshot(folder).values())
    assert "**1 of 2 gates failed. Worse than" in Path("comment.md").read_text(encoding="utf-8")
    if host is gitlab:
        assert "against pipeline-2" in ElementTree.parse(folder / "gates.xml").find(".//failure").text

    site = (folder / "public").resolve()
    page = visit(site / "index.html", allowed=site.as_uri())
    expect(page.locator(".verdict.failed")).to_contain_text("Worse than")
    expect(page.locator(".run")).to_contain_text(["FAIL", "Within chance", "skipped"])
    page.get_by_role("link", name="Latest run").click()
    expect(page.locator("#summary")).to_contain_text("F1 moved on “b”")
