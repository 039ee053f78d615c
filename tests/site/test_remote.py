"""Data and sites at an address, on a web server and an S3 server that these tests start on this machine."""

import json
import logging
import socket
import sys
import threading
import traceback
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

import pytest
from helpers import snapshot

import reportgen
from reportgen.errors import EnvironmentProblem
from reportgen.options.all_options import Options
from reportgen.pipeline.publishing import publish_report
from reportgen.remote import lease
from reportgen.remote.store import Store

DATA = "y_true,y_pred\n" + "cat,cat\ndog,dog\ncat,dog\ncat,cat\n" * 3
SIGNATURE = "sig=SECRET%2Fa%3D&by=" + "SECRET" * 50  # longer than a file's name can be
NO_DROP = ("--gate", "roc_auc.change>=-0.01")


class Handler(SimpleHTTPRequestHandler):
    """Serves the working folder, without listings. A first level can ask for a status, a signature or a fussy host."""

    def send_head(self):
        _, first, rest = self.path.split("/", 2) if self.path.count("/") > 1 else ("", "", "")
        self.hides_absence = first == "fussy"
        if first.isdecimal():
            return self.send_error(int(first))
        if first == "signed" and not (rest.endswith(f"?{SIGNATURE}") and self.headers["Authorization"]):
            return self.send_error(403)
        if first in ("signed", "fussy"):
            self.path = f"/{rest}"
        return super().send_head()

    def send_error(self, code, *_):
        super().send_error(403 if code == 404 and self.hides_absence else code)

    def list_directory(self, path):
        self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def web():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def closed():
    """The address of a port that was just opened and closed."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module", autouse=True)
def s3(tmp_path_factory):
    """Start S3, and point every client at it and at nothing else."""
    absent = str(tmp_path_factory.mktemp("aws") / "absent")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3", "FSSPEC_S3_ENDPOINT_URL"):
            patch.delenv(name, raising=False)
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "NETRC"):
            patch.setenv(name, absent)
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_MAX_ATTEMPTS", "1")
        patch.setenv("no_proxy", "127.0.0.1")
        import boto3
        from moto.moto_server.werkzeug_app import create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        # One request at a time, since moto checks a write's condition and then writes, with no lock.
        server = make_server("127.0.0.1", 0, create_backend_app("s3"))
        endpoint = f"http://127.0.0.1:{server.server_port}"
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield boto3.client("s3", endpoint_url=endpoint)
        server.shutdown()


@pytest.fixture
def bucket(s3):
    name = f"b{uuid4().hex}"
    s3.create_bucket(Bucket=name)
    return name


def stored(s3, bucket, prefix=""):
    keys = [item["Key"] for item in s3.list_objects_v2(Bucket=bucket, Prefix=prefix).get("Contents", [])]
    return {key.removeprefix(prefix): s3.get_object(Bucket=bucket, Key=key)["Body"].read() for key in keys}


def signed(web, path):
    return f"{web.replace('://', '://me:SECRET@')}/signed/{path}?{SIGNATURE}"


def test_data_on_the_web_gives_the_numbers_of_the_file(web, write, metrics):
    write(DATA.replace("cat,dog", "dog,dog"), "r1 猫.csv")  # which the name would match, as a pattern
    expected = metrics(write(DATA, "r[1] 猫.csv"))["estimates"]
    assert metrics(f"{web}/r[1] 猫.csv")["estimates"] == expected
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.write("r[1] 猫.csv", "inner.csv")
    chained = metrics(f"r[1] 猫=zip://inner.csv::simplecache::{web}/all.zip?sig=SECRET")
    assert chained["estimates"] == expected
    assert "SECRET" not in json.dumps(chained)


def test_a_folder_of_parts_in_a_bucket(s3, bucket, write, metrics):
    for key in ("parts/fold=1/part-0.csv", "parts/fold=2/part-0.csv", "parts/_SUCCESS", "parts/model.bin"):
        s3.put_object(Bucket=bucket, Key=key, Body=DATA)
        write(DATA, key)
    assert metrics(f"s3://{bucket}/parts")["estimates"] == metrics("parts")["estimates"]


def test_no_secret_reaches_a_report_a_site_or_the_terminal(web, write, run, publish):
    write("y_pred\n" + "cat\ndog\ndog\n" * 4, "forest.csv")
    write("y_true\n" + "cat\ndog\ncat\n" * 4, "truth.csv")
    write(f'truth_file = "{signed(web, "truth.csv")}"', "settings/ci.toml")
    given = (signed(web, "forest.csv"), "--config", "settings/ci.toml")
    outcomes = [
        run("build", *given, "-o", "first"),
        run("build", *given, "--baseline", signed(web, "first"), "-o", "second"),
        run("inspect", *given),
        run("publish", signed(web, "second"), "--to", "site"),
    ]
    assert [outcome.code for outcome in outcomes] == [0] * 4, outcomes
    assert "SECRET" not in str(outcomes)
    assert not [
        file for folder in ("second", "site") for file in Path(folder).rglob("*.*") if b"SECRET" in file.read_bytes()
    ]
    content = json.loads(Path("second/metrics.json").read_text())
    assert (content["models"], content["since"]["name"]) == (["forest"], "first")
    assert content["provenance"]["command"][2] == f"{web}/signed/forest.csv"


def test_a_saved_report_is_loaded_from_an_address_with_its_wrong_rows(web, write, run):
    write("id,y_true,y_pred\n" + "".join(f"r{n},cat,{'dog' if n % 3 else 'cat'}\nq{n},dog,dog\n" for n in range(6)))
    assert run("build", "data.csv", "--show", "id", "-o", "first").code == 0
    for path in ("first", "first/metrics.json", "first/index.html", "fussy/first/"):
        assert reportgen.load(f"{web}/{path}").value("accuracy") == pytest.approx(8 / 12)
    assert run("build", f"{web}/first/metrics.json", "-o", "again").code == 0
    assert Path("again/errors.csv").read_bytes() == Path("first/errors.csv").read_bytes()


def test_a_drop_fails_against_every_kind_of_baseline_on_the_web(web, report, publish, run):
    publish(report("good", skill=2), "--name", "v1")
    report("bad", skill=0.2, day=2)
    for path in ("good", "good/metrics.json", "site", "site/index.html", "site/runs/v1/", "fussy/site"):
        assert run("check", "bad", *NO_DROP, "--baseline", f"{web}/{path}").code == 1, path
    assert run("check", "bad", *NO_DROP, "--baseline", signed(web, "site")).code == 1
    Path("site/site.json").write_text('{"format":"reportgen-site",')
    outcome = run("check", "bad", *NO_DROP, "--baseline", f"{web}/site")
    assert (outcome.code, "damaged" in outcome.err) == (2, True)


def test_an_address_that_fails_is_never_a_first_run(web, closed, report, run):
    report("new")
    for base, code in ((f"{web}/403", 3), (f"{web}/500", 3), (closed, 3), (f"{web}/mistyped", 2)):
        base = base.replace("://", "://me:SECRET@")
        for arguments in (
            ("new", "--baseline", f"{base}/site?sig=SECRET"),
            ("new", *NO_DROP, "--baseline", f"{base}/metrics.json?sig=SECRET"),
            (f"{base}/data.csv?sig=SECRET",),
            (f"zip://data.csv::{base}/all.zip?sig=SECRET",),
        ):
            outcome = run("metrics", *arguments, "--debug")
            assert (outcome.code, "SECRET" in str(outcome)) == (code, False), outcome.err
    address = f"{web}/403/first?sig=SECRET"
    with pytest.raises(EnvironmentProblem, match="403") as raised:
        reportgen.load(address)
    assert "SECRET" not in "".join(traceback.format_exception(raised.value))


def test_a_first_run_in_a_bucket_needs_proof(s3, bucket, closed, report, run, monkeypatch):
    def check(address, *options):
        return run("check", "new", *NO_DROP, "--baseline", address, *options)

    report("new")
    assert check(f"s3://{bucket}/site").code == 0
    assert check(f"s3://{bucket}/site/metrics.json").code == 2
    assert check(f"s3://{bucket}x/site", "--series", "new:cats").code == 3
    assert run("publish", "new", "--to", f"s3://{bucket}x/site").code == 3
    s3.put_object(Bucket=bucket, Key="site/.gitkeep", Body=b"")
    assert check(f"s3://{bucket}/site").code == 0
    mistyped = check(f"s3://{bucket}/stie")
    assert (mistyped.code, ".gitkeep" in mistyped.err) == (2, True)
    assert check(f"s3://{bucket}/other", "--series", "new:cats").code == 0
    monkeypatch.setenv("AWS_ENDPOINT_URL", closed)
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    assert check(f"s3://{bucket}/site").code == 3


def test_a_site_in_a_bucket_is_that_in_a_folder(s3, bucket, report, run, monkeypatch):
    written = []
    write = Store.write
    monkeypatch.setattr(Store, "write", lambda *given: (written.append(given[1]), write(*given)))
    report("good", skill=2)
    report("bad", skill=0.2, day=2)
    assert run("publish", "good", "--to", f"s3://{bucket}", "--dry-run").code == 0
    assert stored(s3, bucket) == {}
    for edit in (
        ("good", "--name", "v1"),
        ("good", "--name", "v2"),
        ("bad", "--name", "v2", "--replace"),
        ("--remove", "v2"),
        ("--rebuild", "--title", "Nightly"),
    ):
        for place in ("folder", f"s3://{bucket}"):
            outcome = run("publish", *edit, "--to", place, "--prefix", "team/eval")
            assert outcome.code == 0, outcome.err
        assert written.pop() == "index.html"
    root = Path("folder/team/eval")
    on_disk = {file.relative_to(root).as_posix(): file.read_bytes() for file in root.rglob("*") if file.is_file()}
    assert stored(s3, bucket, "team/eval/") == on_disk

    types = {Path(key).suffix: s3.head_object(Bucket=bucket, Key=key)["ContentType"] for key in stored(s3, bucket)}
    expected = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".json": "application/json"}
    assert {suffix: types[suffix].partition(";")[0] for suffix in expected} == expected
    assert run("check", "bad", *NO_DROP, "--baseline", f"s3://{bucket}/team/eval").code == 1
    assert run("publish", "good", "--to", f"s3://{bucket}/team").code == 2  # It holds other things.
    assert "team/.reportgen.lock" not in stored(s3, bucket)


def publish_run(name, bucket):
    publish_report([name], Options.of({"to": f"s3://{bucket}", "name": name}).site, [])


def numbered_runs(s3, bucket):
    files = stored(s3, bucket)
    runs = json.loads(files["site.json"])["runs"]
    assert all(f"runs/{run['name']}/".encode() in files["index.html"] for run in runs)
    return {run["name"]: run["origin"]["number"] for run in runs}


def test_jobs_that_publish_at_once_both_land(s3, bucket, report, monkeypatch):
    both_saw_it_free = threading.Barrier(2, timeout=60)
    look = lease.Lease._look

    def look_together(self):
        seen = look(self)
        if seen[0] is None:
            both_saw_it_free.wait()
        return seen

    monkeypatch.setattr(lease.Lease, "_look", look_together)
    monkeypatch.setattr(lease, "_LONGEST_PAUSE", 0.2)
    with ThreadPoolExecutor() as pool:
        list(pool.map(publish_run, [report("a"), report("b", skill=2)], [bucket] * 2))
    assert sorted(numbered_runs(s3, bucket).values()) == [1, 2]


def test_a_job_that_stalls_loses_the_lock_and_plans_again(s3, bucket, report, monkeypatch):
    from reportgen.site import remote

    plan = remote.plan

    def stall(*given):
        planned = plan(*given)
        monkeypatch.setattr(remote, "plan", plan)
        publish_run("quick", bucket)
        monkeypatch.setattr(lease, "_RENEW_SECONDS", 0)
        return planned

    report("quick", skill=2)
    monkeypatch.setattr(remote, "plan", stall)
    monkeypatch.setattr(lease, "_ABANDONED_SECONDS", 0)
    publish_run(report("slow"), bucket)
    assert numbered_runs(s3, bucket) == {"quick": 1, "slow": 2}


def test_other_stores_take_a_site_too(report, run):
    report("first", skill=2)
    report("bad", skill=0.2, day=2)
    for address in (f"memory://{uuid4().hex}/site", Path("site").absolute().as_uri()):
        assert run("publish", "first", "--to", address, "--name", "v1").code == 0
        assert run("check", "bad", *NO_DROP, "--baseline", address).code == 1
        assert run("publish", "--remove", "v1", "--to", address).code == 0
        assert Store(address).listing("runs") == {}


def test_what_an_address_cannot_do_is_refused(web, report, refusal, run, monkeypatch):
    report("first")
    before = snapshot(Path())
    assert "can only be read" in refusal("first", "--to", f"{web}/site", command="publish")
    assert "takes a path" in refusal("first", "-o", "s3://bucket/report", command="build")
    assert "no kind of store" in refusal("s4://bucket/data.csv")
    assert "hush" not in refusal("s3://KEY:hush/hush@bucket/data.csv")
    assert snapshot(Path()) == before
    monkeypatch.setitem(sys.modules, "fsspec", None)
    outcome = run("metrics", f"{web}/data.csv")
    assert (outcome.code, "pip install '.[remote]'" in outcome.err) == (3, True)
