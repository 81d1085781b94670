"""`grade --scheduler`, on a real scheduler and two workers, all on loopback."""

import json
import os
import socket
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from grading import (
    alive,
    grade,
    grading,
    pages_written,
    refusal,
    running,
    totals,
    wait_until,
    write_class,
    write_students,
)

pytest.importorskip("distributed")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux's sandbox"),
]

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        (home := tmp_path / "cluster").mkdir()
        log = stack.enter_context((tmp_path / "cluster.log").open("w", encoding="utf-8"))
        contact = tmp_path / "scheduler.json"

        def start(*arguments, **variables):
            env = {**os.environ, "TMPDIR": str(home), **variables}
            command = ("-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", contact)
            return stack.enter_context(running(*command, cwd=home, env=env, stdout=log))

        def add_worker(**variables):
            return start("worker", "--nthreads", 1, "--no-nanny", **variables)

        scheduler = start("scheduler", "--port", 0)
        wait_until(lambda: contact.exists() and contact.read_text("utf-8").endswith("}"))
        address = json.loads(contact.read_text("utf-8"))["address"]
        yield SimpleNamespace(
            option=("--scheduler", address), scheduler=scheduler, add_worker=add_worker, home=home
        )


def test_grades_equal_a_local_run_though_a_worker_is_killed(cluster, tmp_path):
    workers = [psutil.Process(cluster.add_worker().pid) for _ in range(2)]
    handins, local, out = write_class(tmp_path / "in", 80), tmp_path / "local", tmp_path / "out"
    grade(handins, local)
    with grading(handins, out, *cluster.option) as process:
        wait_until(lambda: pages_written(out) and all(worker.children() for worker in workers))
        orphans = workers[0].children(recursive=True)
        workers[0].kill()
        assert pages_written(out) < 80
        said, _ = process.communicate(timeout=300)
    assert process.returncode == 0, said
    assert (out / "grades.csv").read_bytes() == (local / "grades.csv").read_bytes()
    for path in local.glob("students/*/result.json"):
        assert (out / path.relative_to(local)).read_bytes() == path.read_bytes()
        assert json.loads(path.read_bytes())["isolation"] == "landlock"
    wait_until(lambda: not alive(orphans) and not alive(workers[1].children()), 30)


def test_reports_come_back_and_the_key_does_not_stay(cluster, tmp_path):
    cluster.add_worker()
    handins, out = write_students(tmp_path / "in", "a", "b"), tmp_path / "out"
    with grading(handins, out, "--reports", *cluster.option) as process:
        wait_until(lambda: pages_written(out))
        sent = {path.name for path in cluster.home.glob("*/solutions/*/*")}
        said, _ = process.communicate(timeout=300)
    assert process.returncode == 0, said
    assert sent == {"key.json", "translations"}
    assert "32.07" in (out / "students" / "b" / "report" / "report.html").read_text("utf-8")
    wait_until(lambda: not list(cluster.home.glob("*/solutions")), 30)


def test_a_worker_with_no_sandbox_stops_the_run(autograder, cluster, tmp_path):
    cluster.add_worker(AUTOGRADER_SPAWN="1")
    handins, out = write_students(tmp_path / "in", "a", "b"), tmp_path / "out"
    done = autograder("grade", handins, "--out", out, *cluster.option)
    assert (done.returncode, pages_written(out)) == (2, 0)
    assert "A worker cannot grade" in done.stderr
    grade(handins, out, *cluster.option)
    assert totals(out) == {"a": "100", "b": "100"}


def test_a_lost_scheduler_stops_the_run_which_then_resumes(cluster, tmp_path):
    cluster.add_worker()
    handins, out = write_class(tmp_path / "in", 40), tmp_path / "out"
    with grading(handins, out, *cluster.option) as process:
        wait_until(lambda: pages_written(out))
        cluster.scheduler.kill()
        said, _ = process.communicate(timeout=120)
    assert process.returncode == 2
    assert "The scheduler has gone" in said
    assert "Traceback" not in said
    assert "unchanged" in grade(handins, out)
    assert all(totals(out).values())


def test_no_scheduler_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.gradebook.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        option = ("--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
        handins = write_students(tmp_path / "in", "a", "b")
        assert "No Dask scheduler answers" in refusal(handins, tmp_path / "out", *option)
