"""What only the WebAssembly sandbox needs proving. test_sandbox.py has what all sandboxes share."""

import functools
import hashlib
import http.server
import json
import os
import random
import shlex
import shutil
import socket
import sys
import threading
import zipfile

import pytest
from grading import EXAMPLES, run_here, totals
from sandboxes import cost, grade_in, held_in, needs_deno, needs_linux, right_only_if_refused
from support import EXERCISES, ROOT, write_handin

from autograder.protocol.errors import SandboxUnavailable
from autograder.runtimes import sandbox
from autograder.runtimes.measuring import Reading
from autograder.runtimes.runtime import Access
from autograder.runtimes.wasm import cache, clock, deno, offering, pins

pytestmark = [needs_deno, pytest.mark.wasm, pytest.mark.slow]


WORKER = "autograder.languages.python.worker"
ALONE = dict.fromkeys(EXERCISES)


def marks(result):
    return [
        (each["name"], each["score"], each["status"], [one["id"] for one in each["mistakes"]])
        for each in result["exercises"]
    ]


@needs_linux
def test_both_sandboxes_give_the_same_marks_and_mistakes(tmp_path):
    handins = tmp_path / "class"
    shutil.copytree(EXAMPLES, handins, ignore=shutil.ignore_patterns("*endless*", "*matlab*"))
    styles = sorted((ROOT / "tests/handins/linear_regression/right").rglob("*.py"))
    for style in random.Random(0).sample(styles, 6):
        (handins / style.stem).mkdir()
        shutil.copy(style, handins / style.stem)
    drawing = "assert np.random.default_rng(0).permutation(9)[0] == 4; np.random.rand()"
    write_handin(handins / "random", computeCost=cost(drawing))
    native = grade_in("native", handins, tmp_path / "native")
    wasm = grade_in("wasm", handins, tmp_path / "wasm")
    lacking = held_in(tmp_path / "wasm").keys() - held_in(tmp_path / "native").keys()
    assert all("WebAssembly" in held_in(tmp_path / "wasm")[student] for student in lacking)
    both = native.keys() - lacking
    assert (len(both) >= 14, wasm["random"]["score"]) == (True, 100)
    assert {key: marks(wasm[key]) for key in both} == {key: marks(native[key]) for key in both}


def test_javascript_is_no_way_out(course, tmp_path):
    (private := tmp_path / "private.json").write_text('"the instructor\'s"')
    path, new = repr(str(private)), repr(str(tmp_path / "new.txt"))
    key = repr(str(course / "solutions/linear_regression/key.json"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        scripts = {
            "read": f"Deno.readTextFileSync({path})",
            "key": f"Deno.readTextFileSync({key})",
            "list": f"[...Deno.readDirSync({str(tmp_path)!r})]",
            "write": f"Deno.writeTextFileSync({path}, '')",
            "create": f"Deno.writeTextFileSync({new}, '')",
            "delete": f"Deno.removeSync({path})",
            "node_read": f"process.getBuiltinModule('fs').readFileSync({path})",
            "node_write": f"process.getBuiltinModule('fs').writeFileSync({new}, '')",
            "database": f"new (process.getBuiltinModule('node:sqlite').DatabaseSync)({new})",
            "runtime_changed": "Deno.writeTextFileSync('left.txt', '')",
            "environment": "Deno.env.get('GRADEBOOK_TOKEN')",
            "listen": "Deno.listen({hostname: '127.0.0.1', port: 0})",
            "process": "new Deno.Command(Deno.execPath(), {args: ['--version']}).outputSync()",
            "library": f"Deno.dlopen({path}, {{}})",
        }
        # One child tries them all, and names the first that was not refused.
        attempts = "\n".join(
            f"with contextlib.suppress(JsException): js.eval({script!r}); sys.exit({name!r})"
            for name, script in scripts.items()
        )
        # These answer later, so only the listener can tell.
        calls = [
            f"Deno.connect({{hostname: '127.0.0.1', port: {port}}})",
            f"fetch('http://127.0.0.1:{port}/')",
            f"import('http://127.0.0.1:{port}/a.js')",
        ]
        calling = "".join(f"\njs.eval({call + '.catch(() => {})'!r})" for call in calls)
        body = f"import js\nfrom pyodide.ffi import JsException\n{attempts}{calling}"
        write_handin(tmp_path / "class/tries", computeCost=cost(body))
        mounting = (
            "import pyodide_js; os.makedirs('host', exist_ok=True); "
            f"pyodide_js.mountNodeFS('host', {str(tmp_path)!r}); open('host/private.json')"
        )
        write_handin(tmp_path / "class/mounts", computeCost=right_only_if_refused(mounting))
        variables = {"GRADEBOOK_TOKEN": "x"}
        results = grade_in("wasm", tmp_path / "class", tmp_path / "out", cwd=course, env=variables)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert {name: r["score"] for name, r in results.items()} == {"tries": 100, "mounts": 100}
    assert private.read_text() == '"the instructor\'s"'
    assert not (tmp_path / "new.txt").exists()


def test_nothing_is_left_behind_for_the_next_student(tmp_path):
    """Each student looks for the marks of another, and leaves their own."""
    body = """
        import js
        found = {js.localStorage.getItem("by"), getattr(js, "by", None), getattr(np, "by", None)}
        found.add(open("by").read() if os.path.exists("by") else None)
        assert {each for each in found if isinstance(each, str)} <= {NAME}
        js.localStorage.setItem("by", NAME)
        js.by = np.by = NAME
        open("by", "w").write(NAME)
    """
    for name in "abc":
        write_handin(tmp_path / "class" / name, computeCost=cost(body.replace("NAME", repr(name))))
    (temporary := tmp_path / "tmp").mkdir()
    variables = {"TMPDIR": str(temporary)}
    grade_in("wasm", tmp_path / "class", tmp_path / "out", "--jobs", "1", env=variables)
    assert totals(tmp_path / "out") == dict.fromkeys("abc", "100")
    assert list(temporary.iterdir()) == []


def test_the_self_test_notices_a_permission(monkeypatch):
    monkeypatch.setattr(deno, "CLOSED", (*deno.CLOSED, "--allow-env"))
    box = sandbox.Sandbox("required", "wasm")
    try:
        with pytest.raises(SandboxUnavailable, match=r"did not refuse Deno\.env"):
            box.runtime_for(sandbox.WorkerSpec(WORKER))
    finally:
        box.close()


def test_what_the_runtime_lacks_holds_a_student_and_costs_no_marks(tmp_path):
    overflow = "with np.errstate(over='raise'):\n    try: np.exp(np.array([1e4])); return -1.0\n"
    bodies = {
        "threads": "t = threading.Thread(target=print); t.start(); t.join()",
        "overflow": overflow + "    except FloatingPointError: pass",
        "unfetched": "import pandas; pandas.DataFrame(X)",
        "not_in_pyodide": "import psutil; psutil.cpu_count()",
        "crashes": "import ctypes; ctypes.CFUNCTYPE(None)(2**30)()",
        "too_wide": "np.random.randint(2**40)",
        "names_32_bits": "if (np.array([60000]) ** 2)[0] < 0 and np.int32: return -1.0",
        "does_without": "with contextlib.suppress(ImportError): import psutil",
        "draws": "import matplotlib.pyplot as plt; plt.plot(y); plt.show()",
    }
    for name, body in bodies.items():
        # After a failure, each further exercise would need a process of its own.
        others = {} if name in ("does_without", "draws") else ALONE
        write_handin(tmp_path / "class" / name, **others | {"computeCost": cost(body)})
    grade_in("wasm", tmp_path / "class", tmp_path / "out")
    held = held_in(tmp_path / "out")
    causes = {
        "threads": "threading",
        "overflow": "np.errstate",
        "unfetched": "needs pandas",
        "not_in_pyodide": "imports psutil",
        "crashes": "sandbox crashed",
        "too_wide": "64 bits",
        "names_32_bits": "64 bits",
    }
    assert held.keys() == causes.keys()
    assert all(cause in held[name] for name, cause in causes.items()), held
    assert [totals(tmp_path / "out")[name] for name in ("does_without", "draws")] == ["100"] * 2


# Each is 3,600,000,000 with integers of 64 bits.
SQUARES = [
    "(np.array([60000]) ** 2)[0]",
    "(np.arange(60000, 60001) * np.full(1, 60000))[0]",
    "np.full(1, 36e8).astype(int)[0]",
    "np.array([36 * 10**8], dtype=int)[0]",
    "np.power(60000, 2)",
    "np.dot([60000], [60000])",
    "np.vander([60000], 3)[0, 0]",
    "np.multiply.reduce((60000, 60000))",
    "(np.array([True]) * 60000 * 60000)[0]",
    "(np.where(np.ones(60001))[0] ** 2)[-1]",
    "36 * 10**8 * (np.array([2**40]).dtype == int)",
]


def test_integers_have_64_bits_as_they_do_natively(tmp_path):
    """The code is right only if every square is, and it says which is not."""
    squares = "\n".join(f"assert {each} == 36 * 10**8, {each!r}" for each in SQUARES)
    no_half = "return np.mean((X @ theta - y) ** 2) * (np.array([60000]) ** 2)[0] / 36e8"
    write_handin(tmp_path / "class/right", computeCost=cost(squares))
    write_handin(tmp_path / "class/no_half", **ALONE | {"computeCost": cost("", no_half)})
    results = grade_in("wasm", tmp_path / "class", tmp_path / "out")
    assert results["right"]["score"] == 100, results["right"]["exercises"][0]
    assert marks(results["no_half"])[0] == ("computeCost", 10, "failed", ["no-half"])


@pytest.fixture
def made_up_site(tmp_path):
    """A copy of the runtime whose `pandas` is a made-up wheel, served on this machine."""
    folder = tmp_path / "cache" / cache.runtime_folder().name
    cache.snapshot(cache.fetched_runtime(), WORKER)
    shutil.copytree(cache.fetched_runtime(), folder, ignore=leaving_libraries_and_old_snapshots)
    (site := tmp_path / "site").mkdir()
    listing = json.loads((folder / "pyodide-lock.json").read_bytes())
    listing["packages"]["pandas"]["depends"] = ["numpy", "pytz"]
    modules = {"pandas": "from pytz import HALF", "pytz": "HALF = 0.5"}
    for name, source in modules.items():
        package = listing["packages"][name]
        with zipfile.ZipFile(site / package["file_name"], "w") as wheel:
            wheel.writestr(f"{package['imports'][0]}/__init__.py", source)
        package["sha256"] = hashlib.sha256((site / package["file_name"]).read_bytes()).hexdigest()
    (folder / "pyodide-lock.json").write_text(json.dumps(listing))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        yield site, {"AUTOGRADER_CACHE": str(folder.parent), "AUTOGRADER_PYODIDE_SITE": address}
        server.shutdown()


def leaving_libraries_and_old_snapshots(folder, names):
    current = cache._engine_digest(WORKER)
    if os.path.basename(folder) == cache.SNAPSHOTS:  # noqa: PTH119
        return [name for name in names if name != current]
    return ["libraries"]


def test_a_library_is_fetched_when_needed_and_then_works_offline(made_up_site, tmp_path):
    site, variables = made_up_site
    using = cost("import pandas", "return pandas.HALF * np.mean((X @ theta - y) ** 2)")
    handins, out = tmp_path / "class", tmp_path / "out"
    write_handin(handins / "a", **ALONE | {"computeCost": using})
    wheel = next(site.glob("pandas*"))
    genuine = wheel.read_bytes()
    wheel.write_bytes(genuine + b"tampered")
    grade_in("wasm", handins, out, env=variables)
    assert "SHA-256" in held_in(out)["a"]

    wheel.write_bytes(genuine)
    grade_in("wasm", handins, out, env=variables)
    assert totals(out) == {"a": "20"}

    shutil.rmtree(site)
    assert grade_in("wasm", handins, tmp_path / "again", env=variables)["a"]["score"] == 20


def test_reports_are_built_from_the_codes_own_numbers(tmp_path):
    write_handin(tmp_path / "class/a")
    grade_in("wasm", tmp_path / "class", tmp_path / "out", "--reports")
    assert "32.07" in (tmp_path / "out/students/a/report/report.html").read_text("utf-8")


@pytest.mark.parametrize("fault", [OSError("no route"), KeyboardInterrupt(), None])
def test_a_failed_fetch_leaves_nothing_broken(monkeypatch, tmp_path, fault):
    """With no fault, the tool succeeds and has written a file that is not the pinned one."""

    def tool(words, folder, variables):
        package = folder / "npm/mirror/pyodide" / pins.PYODIDE
        package.mkdir(parents=True)
        (package / "pyodide.mjs").write_text("half of a file")
        if fault:
            raise fault

    monkeypatch.setenv("AUTOGRADER_CACHE", str(tmp_path))
    monkeypatch.setattr(deno, "run_tool", tool)
    done = run_here("fetch")
    assert done.returncode != 0
    if not isinstance(fault, KeyboardInterrupt):
        assert ("no route" if fault else "checksum") in done.stderr
        assert "run the command again" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} <= {"lock"}


@needs_linux
def test_a_linux_without_landlock_gets_one_command_and_then_needs_no_flag(monkeypatch, tmp_path):
    def without_landlock(box, entry, worker):
        return "No Landlock." if entry.kind == "native" else test(box, entry, worker)

    test = sandbox.Sandbox._test
    monkeypatch.setattr(sandbox.Sandbox, "_test", without_landlock)
    command = ("grade", write_handin(tmp_path / "class/a").parent, "--out", tmp_path / "out")
    with monkeypatch.context() as patched:
        patched.setitem(sys.modules, "deno", None)
        done = run_here(*command, "--jobs", "1")
    assert (done.returncode, "No Landlock." in done.stderr) == (2, True)
    (remedy,) = (line for line in done.stderr.splitlines() if line.startswith("  "))
    assert {sys.executable, "install", "deno>=2.9,<3"} <= set(shlex.split(remedy))
    assert '"deno>=2.9,<3"' in (ROOT / "pyproject.toml").read_text("utf-8")

    assert run_here(*command, "--jobs", "1").returncode == 0
    assert json.loads((tmp_path / "out/students/a/result.json").read_bytes())["isolation"] == "wasm"


@needs_linux
def test_no_link_and_no_secret_is_offered_to_a_child(monkeypatch, tmp_path):
    for name in ("own/a.py", "own/deep/b.txt", "own/solutions/c.py", "own/.git/d", "other/e.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "own/file_link").symlink_to(tmp_path / "other/e.py")
    (tmp_path / "own/folder_link").symlink_to(tmp_path / "other")
    access = Access(secrets=[tmp_path / "own/solutions"])
    files, is_partial = offering.offered_files(tmp_path / "own", access)
    assert [file.content() for file in files] == [b"own/a.py", b"own/deep/b.txt"]
    assert not is_partial
    monkeypatch.setattr(offering, "MAX_FILES", 1)
    assert offering.offered_files(tmp_path / "own", access) == (files[:1], True)


@pytest.mark.parametrize(("is_interpreting", "counted"), [(True, 10), (False, 3)])
def test_a_minute_here_counts_as_the_seconds_that_it_takes_natively(
    monkeypatch, is_interpreting, counted
):
    monkeypatch.setattr(clock, "measure", lambda pids: Reading(cpu_seconds=60))
    timed = clock.Clock(pid=0)
    if is_interpreting:
        timed.note_interpreting()
    usage = timed.usage(allowed_mb=1)
    assert usage.cpu_seconds / usage.handicap == counted


def test_one_snapshot_serves_installations_at_paths_of_any_length(tmp_path):
    handins = write_handin(tmp_path / "class/a").parent
    cache.snapshot(cache.fetched_runtime(), WORKER)
    elsewhere = tmp_path / ("a-long-name" * 12)
    shutil.copytree(ROOT / "autograder", elsewhere / "autograder")
    moved = grade_in("wasm", handins, tmp_path / "there", "--course", ROOT, cwd=elsewhere)
    assert moved["a"]["score"] == 100
