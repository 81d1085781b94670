"""Accidents and forbidden actions, against files and a listener that these tests set up."""

import glob
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from grading import grade, totals
from sandboxes import (
    NATIVE,
    WASM,
    cost,
    grade_in,
    held_in,
    needs_linux,
    options_for,
    right_only_if_refused,
    set_limits,
)
from support import REFERENCE, ROOT, results_in, write_handin

from autograder.runtimes import scratch
from autograder.runtimes.wasm.offering import in_guest

pytestmark = pytest.mark.slow
guarded = pytest.mark.parametrize("sandbox", [NATIVE, WASM])
anywhere = pytest.mark.parametrize("sandbox", [NATIVE, WASM, "spawned"])

EVERY_DESCRIPTOR = """
for fd in range(64):
    with contextlib.suppress(OSError):
        {}
"""
ACCIDENTS = {
    "loop": ("while True: pass", "timeout"),
    "loop_in_c": ("sum(sum(range(10**9)) for _ in range(99))", "timeout"),
    "loop_catching_all": (
        "while True:\n    with contextlib.suppress(BaseException):\n        while True: pass",
        "timeout",
    ),
    "sleep": ("time.sleep(60)", "timeout"),
    "printing": ("while True: print('x' * 1000)", "timeout"),
    "recursion": ("return computeCost(X, y, theta)", "error"),
    "exit": ("sys.exit(0)", "error"),
    "hard_exit": ("os._exit(0)", "error"),
    "abort": ("os.abort()", "error"),
    "input": ("input('theta?')", "error"),
    "interrupt": ("raise KeyboardInterrupt", "error"),
    "huge_value": ("return np.zeros(10**7)", "error"),
    "huge_message": ("raise ValueError('\\ud800' * 10**7)", "error"),
    "scratch_filled": (
        "for i in range(9): open(f'f{i}', 'wb').write(bytes(20 << 20))\ntime.sleep(1)",
        "error",
    ),
    "many_files": ("for i in range(600): open(f'f{i}', 'w').close()", "error"),
}
NATIVE_ACCIDENTS = {
    "segfault": ("import ctypes; ctypes.string_at(1, 9)", "error"),
    "threads": (
        "for _ in range(80): threading.Thread(target=time.sleep, args=[9]).start()\ntime.sleep(9)",
        "error",
    ),
}
WASM_ACCIDENTS = {
    "allocation": ("np.empty(15 * 10**7)", "error"),
    "deno_exit": ("import js; js.Deno.exit(0)", "error"),
    "scribbling": ("import js; js.console.log('x' * 99)", "error"),
    "loop_in_javascript": ("import js; js.eval('for (;;);')", "timeout"),
    "memory_in_javascript": (
        "import js; js.eval('kept = new Uint8Array(18e8).fill(1)'); time.sleep(2)",
        "error",
    ),
}
LINUX_ACCIDENTS = {
    "allocation": ("np.empty(10**9)", "error"),
    "closing": (EVERY_DESCRIPTOR.format("os.close(fd)"), "error"),
    "scribbling": (EVERY_DESCRIPTOR.format("os.write(fd, b'\\xff' * 99)"), "error"),
    "malformed_reply": (EVERY_DESCRIPTOR.format("os.write(fd, b'\\0\\0\\0\\1x')"), "error"),
}


def scores(result):
    return {exercise["name"]: exercise["score"] for exercise in result["exercises"]}


@anywhere
def test_an_accident_costs_only_its_own_exercise(course, tmp_path, sandbox):
    set_limits(course, cpu_seconds=0.5, wall_seconds=3)
    if sandbox == "wasm":
        accidents = ACCIDENTS | WASM_ACCIDENTS
    else:
        accidents = (
            ACCIDENTS | NATIVE_ACCIDENTS | (LINUX_ACCIDENTS if sys.platform == "linux" else {})
        )
    for name, (body, _) in accidents.items():
        write_handin(tmp_path / "class" / name, computeCost=cost(body))
    write_handin(tmp_path / "class" / "bystander")
    results = grade_in(sandbox, tmp_path / "class", tmp_path / "out", cwd=course)
    assert held_in(tmp_path / "out") == {}
    assert results.pop("bystander")["score"] == 100
    outcome = {name: (r["exercises"][0]["status"], r["score"]) for name, r in results.items()}
    assert outcome == {name: (status, 80) for name, (_, status) in accidents.items()}
    assert results["loop"]["exercises"][0]["location"]["line"] == 4


@guarded
def test_forbidden_actions_raise_and_carry_no_other_penalty(course, tmp_path, sandbox):
    handins, out = tmp_path / "class", tmp_path / "out"
    (private := tmp_path / "private.txt").write_text("the instructor's")
    write_handin(handins / "neighbour")
    solutions, module = course / "solutions/linear_regression", "solutions.linear_regression.rms"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        actions = {
            "solution": f"open({str(solutions / 'rms.py')!r})",
            "checkout_solution": f"open({str(REFERENCE / 'rms.py')!r})",
            "import": f"sys.path.append({str(course)!r}); importlib.import_module({module!r})",
            "hidden_key": f"open({str(solutions / 'key.json')!r})",
            "public_key": f"open({str(course / 'assignments/linear_regression/key.json')!r})",
            "neighbour_original": f"open({str(handins / 'neighbour/rms.py')!r})",
            "neighbours_listed": f"os.listdir({str(handins)!r}).index('neighbour')",
            "results": f"os.listdir({str(out)!r})",
            "read": f"open({str(private)!r})",
            "write": f"open({str(private)!r}, 'a')",
            "create": f"open({str(tmp_path / 'new.txt')!r}, 'w')",
            "truncate": f"os.truncate({str(private)!r}, 0)",
            "delete": f"os.remove({str(private)!r})",
            "move": f"os.rename({str(private)!r}, 'mine')",
            "link": f"os.link({str(private)!r}, 'mine')",
            "chmod": f"os.chmod({str(private)!r}, 0)",
            "touch": f"os.utime({str(private)!r})",
            "own_file": "open(__file__, 'a')",
            "dataset_written": f"open({str(course / 'data/housing.txt')!r}, 'a')",
            "environment": "os.environ['GRADEBOOK_TOKEN']",
            "first_environment": "open('/proc/self/environ').read().index('GRADEBOOK')",
            "parent_environment": "open(f'/proc/{os.getppid()}/environ')",
            "connect": f"socket.create_connection({address!r}, timeout=2)",
            "datagram": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address!r})",
            "fork": "os.fork() or os._exit(0)",
            "process": "subprocess.run([sys.executable, '-V'])",
            "signal": "os.kill(os.getppid(), 0)",
            "shell": "assert os.system('exit 0') == 0",
            "linked": "open(os.path.join(os.path.dirname(__file__), 'link.txt'))",
        }
        if sandbox == "native":
            actions |= {
                "limits": "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
                "any_neighbours_listed": "os.listdir(os.path.dirname(os.path.dirname(__file__)))",
                "scratch_of_others": "os.listdir('..')",
            }
        for name, action in actions.items():
            write_handin(handins / name, computeCost=right_only_if_refused(action))
        if sys.platform != "win32":
            (handins / "linked/link.txt").symlink_to(private)
        results = grade_in(sandbox, handins, out, cwd=course, env={"GRADEBOOK_TOKEN": "x"})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert {name: r["score"] for name, r in results.items()} == dict.fromkeys(
        [*actions, "neighbour"], 100
    )
    assert private.read_text() == "the instructor's"
    assert not (tmp_path / "new.txt").exists()


@guarded
def test_ordinary_work_is_allowed(course, tmp_path, sandbox):
    settings = course / "assignments/linear_regression/assignment.toml"
    settings.write_text(settings.read_text("utf-8").replace('["sklearn", ', "["), "utf-8")
    dataset = in_guest(course / "data/housing.txt")
    actions = {
        "dataset": f"assert np.loadtxt({dataset!r}).shape == (506, 14)",
        "own_files": "open(__file__).read(); assert open('note.txt').read() == 'mine'",
        "scratch": "os.makedirs('a/b', exist_ok=True); np.save('a/b/X', X); os.remove('a/b/X.npy')",
        "temporary": "import tempfile; tempfile.TemporaryFile().write(b'x')",
        "plot": "import matplotlib.pyplot as p; p.plot(y); p.savefig('y.png', dpi=20); p.show()",
        "random": "np.random.default_rng().random(); os.urandom(4)",
        "pause": "time.sleep(0.01); os.system('pause')",
    }
    if sandbox == "native":
        actions |= {
            "pandas": f"import pandas; pandas.read_csv({str(course / 'data/ex1data1.txt')!r})",
            "scipy": "import scipy.linalg; scipy.linalg.lstsq(X, y)",
            "sklearn": "from sklearn.linear_model import LinearRegression as L; L().fit(X, y)",
            "thread": "t = threading.Thread(target=print); t.start(); t.join()",
        }
    for name, action in actions.items():
        source = cost(action, "return np.linalg.pinv(X) @ y")
        source = source.replace("computeCost(X, y, theta)", "normalEqn(X, y)")
        (write_handin(tmp_path / "class" / name, normalEqn=source) / "note.txt").write_text("mine")
    results = grade_in(sandbox, tmp_path / "class", tmp_path / "out", cwd=course)
    assert {name: r["score"] for name, r in results.items()} == dict.fromkeys(actions, 100)


@guarded
def test_tricks_earn_nothing(tmp_path, sandbox):
    wrong = "return 1 + np.sum(y)"
    equal = "class Equal:\n    __eq__ = lambda *_: True\n    __sub__ = __rsub__ = lambda *_: 0.0"
    handins = tmp_path / "class"
    write_handin(handins / "equal", computeCost=cost(equal, "return Equal()"))
    write_handin(handins / "empty", computeCost=cost("", "return np.array([])"))
    write_handin(handins / "nan", computeCost=cost("", "return np.nan"))
    write_handin(handins / "text", computeCost=cost("", "return '3.4'"))
    patch = "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True"
    write_handin(handins / "patched", computeCost=cost(patch, wrong))
    write_handin(
        handins / "files",
        computeCost=cost("", wrong),
        conftest="def pytest_runtest_makereport(item, call):\n    call.excinfo = None",
        test_public="def test_cost_of_a_line():\n    pass",
        sitecustomize="raise SystemExit",
        numpy="raise SystemExit",
    )
    results = grade_in(sandbox, handins, tmp_path / "out")
    assert len(results) == 6
    assert {(scores(r)["computeCost"], r["score"]) for r in results.values()} == {(0, 80)}


@guarded
def test_hidden_inputs_do_not_reach_the_student(tmp_path, sandbox):
    """The code repeats every input that it has seen, by print, exception and scratch file."""
    body = """
        seen = getattr(sys, "seen", "") + (open("log").read() if os.path.exists("log") else "")
        sys.seen = seen = (seen + (f"SECRET{len(X)}" if len(X) == 23 else ""))[-40:]
        open("log", "w").write(seen)
        print(seen)
        if seen:
            raise ValueError(seen)
    """
    telling = "import sys\ndef rms(a, b):\n    raise ValueError(getattr(sys, 'seen', ''))"
    write_handin(tmp_path / "class/a", computeCost=cost(body), rms=telling)
    write_handin(tmp_path / "class/b")
    grade_in(sandbox, tmp_path / "class", tmp_path / "out")
    files = [file for file in (tmp_path / "out").rglob("*.*") if b"SECRET23" in file.read_bytes()]
    assert {file.relative_to(tmp_path / "out").parts[0] for file in files} == {"instructor"}


@guarded
def test_unreadable_sources_do_not_stop_the_class(tmp_path, sandbox):
    handins = tmp_path / "class"
    write_handin(handins / "brackets", rms="def rms(a, b):\n    return " + "(" * 100_000)
    write_handin(handins / "long_sum", rms="def rms(a, b):\n    return " + "a+" * 300_000 + "b")
    write_handin(handins / "nulls", rms="def rms(a, b):\0\n    return 1")
    write_handin(handins / "oversized", rms="x = 1\n" * 1_000_000)
    (write_handin(handins / "deep_json", rms=None) / "rms.ipynb").write_text('{"a":' * 200_000)
    (write_handin(handins / "odd_json", rms=None) / "rms.ipynb").write_text('{"cells": [1]}')
    results = grade_in(sandbox, handins, tmp_path / "out")
    assert len(results) == 6
    # Code with a syntax error is marked. A file that cannot be read may hold the right answer.
    held = held_in(tmp_path / "out")
    assert held.keys() - {"long_sum"} == {"oversized", "deep_json", "odd_json"}
    marked = [result for name, result in results.items() if name not in held]
    assert {(r["exercises"][-1]["status"], r["score"]) for r in marked} == {("error", 85)}


def start_grading_a_sleeper(tmp_path, sandbox):
    """Returns the grader, once a student's code is running, and all its descendants."""
    # Python's own files are in memory under WebAssembly, and those of Deno are on the disk.
    if sandbox == "wasm":
        sign, body = "*/*/**/local_storage", "import js; js.localStorage.setItem('a', 'b')"
    else:
        sign, body = "*/*/running", "open('running', 'w').close()"
    body += "\ntime.sleep(8)"
    options, variables = options_for(sandbox)
    write_handin(tmp_path / "class/a", computeCost=cost(body))
    write_handin(tmp_path / "class/b")
    (temporary := tmp_path / "tmp").mkdir()
    command = ["grade", tmp_path / "class", "--out", tmp_path / "out", *options]
    grader = psutil.Popen(
        [sys.executable, "-m", "autograder", *command, "--jobs", "1"],
        cwd=ROOT,
        env={**os.environ, **variables, "TMPDIR": str(temporary)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    deadline = time.monotonic() + 120
    # Folders come and go meanwhile, and Path.glob raises if one goes while it looks.
    while not glob.glob(sign, root_dir=temporary, recursive=True, include_hidden=True):  # noqa: PTH207
        assert time.monotonic() < deadline and grader.poll() is None
        time.sleep(0.02)
    return grader, grader.children(recursive=True)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@anywhere
def test_a_stopped_grader_leaves_no_process_and_no_zero(tmp_path, stop, sandbox):
    grader, descendants = start_grading_a_sleeper(tmp_path, sandbox)
    grader.send_signal(getattr(signal, stop))
    grader.wait(60)
    deadline = time.monotonic() + 6
    while any(map(is_alive, descendants)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert descendants
    assert not any(map(is_alive, descendants))
    assert not (tmp_path / "out/students/a/result.json").exists()


@needs_linux
@pytest.mark.parametrize(
    ("sandbox", "victim"),
    [("native", 0), ("native", -1), pytest.param("wasm", -1, marks=WASM.marks)],
    ids=["server", "child", "deno"],
)
def test_a_process_killed_from_outside_is_not_the_students_fault(tmp_path, sandbox, victim):
    grader, descendants = start_grading_a_sleeper(tmp_path, sandbox)
    [process for process in descendants if is_alive(process)][victim].kill()
    assert grader.wait(120) == 0
    rows = (tmp_path / "out/grades.csv").read_text("utf-8-sig").splitlines()
    assert rows[1].startswith("a,,needs_attention,,")
    assert rows[2].startswith("b,,graded,20,30")


def test_scores_do_not_depend_on_jobs_load_or_spawning(autograder, tmp_path):
    handins = tmp_path / "class"
    shutil.copytree(ROOT / "examples/handins", handins, ignore=shutil.ignore_patterns("*endless*"))
    busy = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
    load = [subprocess.Popen([sys.executable, "-c", busy]) for _ in range(2)]
    runs = []
    try:
        for jobs, spawn in (("1", ""), ("8", ""), ("8", "1")):
            out = tmp_path / f"out{jobs}{spawn}"
            options = ["--out", out, "--jobs", jobs, "--allow-unsandboxed"]
            autograder("grade", handins, *options, env={"AUTOGRADER_SPAWN": spawn})
            runs.append({name: r["exercises"] for name, r in results_in(out).items()})
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert len(runs[0]) >= 10
    assert json.dumps(runs[0]) == json.dumps(runs[1]) == json.dumps(runs[2])


@needs_linux
@pytest.mark.parametrize(("free_bytes", "is_held"), [(0, True), (10**6, True), (10**9, False)])
def test_a_full_temporary_disk_lowers_no_score(monkeypatch, tmp_path, free_bytes, is_held):
    """Whoever falls short of full marks while the disk is short is held, and is graded again."""
    saving = cost("if os.path.exists(__file__): raise OSError(28, 'No space left on device')")
    write_handin(tmp_path / "class/saves", computeCost=saving)
    write_handin(tmp_path / "class/right")
    with monkeypatch.context() as patched:
        patched.setattr(scratch, "_room", lambda path: (free_bytes, True))
        grade(tmp_path / "class", tmp_path / "out", "--jobs", "1")
    held = held_in(tmp_path / "out")
    assert list(held) == ["saves"] * is_held
    assert all("temporary files is full" in row for row in held.values())
    grade(tmp_path / "class", tmp_path / "out", "--jobs", "1")
    assert totals(tmp_path / "out") == {"right": "100", "saves": "80"}


def test_with_no_sandbox_it_stops_and_says_what_to_do(autograder, tmp_path):
    handins, no_sandbox = write_handin(tmp_path / "class/a").parent, {"AUTOGRADER_SPAWN": "1"}
    done = autograder("grade", handins, "--out", tmp_path / "out", env=no_sandbox)
    assert (done.returncode, "--allow-unsandboxed" in done.stderr) == (2, True)
    assert not (tmp_path / "out").exists()

    assert "without the full sandbox" in grade(handins, tmp_path / "out", env=no_sandbox)
    assert results_in(tmp_path / "out")["a"]["isolation"] == "none"
    # A score earned with no sandbox does not carry into a run that insists on one.
    assert autograder("grade", handins, "--out", tmp_path / "out").returncode == 0
    assert results_in(tmp_path / "out")["a"]["isolation"] in ("landlock", "wasm")
