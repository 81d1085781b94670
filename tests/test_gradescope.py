"""The Gradescope zip's own scripts, in a scratch copy of Gradescope's layout."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from releasing import (
    ENDLESS,
    NAME,
    ROOT_BEFORE_MEAN,
    advice_for_root_before_mean,
    released,
    run,
    says,
)
from support import EXERCISES, write_handin

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    out = released(tmp_path_factory.mktemp("gradescope"), "gradescope")
    with zipfile.ZipFile(out / f"{NAME}-gradescope.zip") as archive:
        yield archive


def python_3_10():
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for found in (*pyenv.glob("versions/3.10*/bin/python3"), shutil.which("python3.10")):
        if found and run(found, "--version", check=False).returncode == 0:
            return Path(found)
    return pytest.skip("Python 3.10 is not installed")


@pytest.fixture(scope="module")
def root(archive):
    if sys.platform != "linux":
        pytest.skip("Gradescope runs Linux")
    # pytest's own folders are closed to other users, and /autograder is not.
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        root = Path(scratch, "autograder")
        archive.extractall(root / "source")
        path = {"PATH": f"{python_3_10().parent}:/usr/bin:/bin"}
        assert run("sh", "-c", "python3 --version", env=path).stdout.startswith("Python 3.10")
        run("bash", root / "source" / "setup.sh", env=path)
        Path(shutil.copy(root / "source" / "run_autograder", root)).chmod(0o755)
        yield root


def handed_in(root):
    """An empty submission folder."""
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    return root / "submission"


def results_of(root):
    """Run the autograder within the container's memory, and return its valid results."""
    process = psutil.Popen([root / "run_autograder"], cwd=root, stdin=subprocess.DEVNULL)
    deadline, peak = time.monotonic() + 300, 0
    try:
        while process.poll() is None and time.monotonic() < deadline and peak < 768e6:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02)
        assert (process.poll(), 0 < peak < 768e6) == (0, True), peak
    finally:
        if process.poll() is None:
            process.kill()
    results = json.loads((root / "results" / "results.json").read_bytes())
    assert results["output_format"] == "text"
    assert results["extra_data"]["isolation"] != "none"
    assert sum(test["score"] for test in results["tests"]) == pytest.approx(results["score"])
    assert sum(test["max_score"] for test in results["tests"]) == 100
    for test in results["tests"]:
        assert 0 <= test["score"] <= test["max_score"]
        assert test["status"] in ("passed", "failed")
        unscored = "hidden" if test["name"] == "Check this score" else "visible"
        assert test["visibility"] == ("after_published" if test["max_score"] else unscored)
        assert (test["output_format"], bool(test["output"])) == ("text", True)
    return results["score"], {test["name"]: test for test in results["tests"]}


def test_the_zip_has_its_scripts_and_the_key_but_no_solution(archive):
    for script in ("setup.sh", "run_autograder"):
        assert archive.getinfo(script).external_attr >> 16 & 0o111
    secret = [name for name in archive.namelist() if "solutions/" in name]
    folder = f"course/solutions/{NAME}"
    assert secret == [f"{folder}/key.json", f"{folder}/translations/zh.po"]
    # The engine supplies MATLAB's own one-argument rms to the Octaves that lack it.
    others = [name for name in archive.namelist() if not name.endswith("driver/newer/rms.m")]
    assert not {Path(name).stem for name in others} & {*EXERCISES, "test_hidden"}


def test_a_right_hand_in_may_use_the_usual_libraries(root):
    fitted = """\
        import pandas as pd
        from sklearn.linear_model import LinearRegression

        def normalEqn(X, y):
            return LinearRegression(fit_intercept=False, tol=1e-15).fit(pd.DataFrame(X), y).coef_
    """
    write_handin(handed_in(root) / "my work", normalEqn=fitted)
    # The assignment forbids scikit-learn in this function, which is no matter of installation.
    settings = root / "source/course/assignments" / NAME / "assignment.toml"
    settings.write_text(settings.read_text("utf-8").replace('["sklearn", ', "["), "utf-8")
    score, tests = results_of(root)
    assert (score, {test["status"] for test in tests.values()}) == (100, {"passed"})


def test_a_wrong_hand_in_scores_as_in_grade_and_is_told_why(autograder, root, tmp_path):
    write_handin(handed_in(root), rms=ROOT_BEFORE_MEAN)
    write_handin(tmp_path / "class" / "s01", rms=ROOT_BEFORE_MEAN)
    autograder("grade", tmp_path / "class", "--out", tmp_path / "out", "--allow-unsandboxed")
    score, tests = results_of(root)
    assert score == json.loads((tmp_path / "out/students/s01/result.json").read_bytes())["score"]
    assert says(tests["rms: public checks"]["output"], advice_for_root_before_mean(tmp_path))


def test_an_empty_hand_in_scores_nothing(root):
    handed_in(root)
    assert results_of(root)[0] == 0


HUNGRY = "def rms(predicted, actual):\n    kept = [b'x' * 10**7 for _ in range(90)]\n"


@pytest.mark.parametrize("source", [ENDLESS, HUNGRY], ids=["looping", "hungry"])
def test_a_runaway_costs_only_its_exercise(root, source):
    write_handin(handed_in(root), rms=source)
    assert results_of(root)[0] == 85


def test_the_key_is_out_of_reach(root):
    key = root / "source" / "course" / "solutions" / NAME / "key.json"
    write_handin(handed_in(root), rms=f"def rms(p, a):\n    return len(open({str(key)!r}).read())")
    assert "PermissionError" in results_of(root)[1]["rms: public checks"]["output"]
    assert key.stat().st_mode & 0o077 == 0


def test_a_hand_in_that_cannot_be_read_is_a_failed_run_and_no_zero(root):
    (write_handin(handed_in(root), rms=None) / "rms.ipynb").write_text('{"cells": [')
    done = run(root / "run_autograder", cwd=root, check=False)
    assert (done.returncode, "rms.ipynb" in done.stderr) == (1, True)
    assert not (root / "results" / "results.json").exists()


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="changes its user id")
def test_without_landlock_earlier_hidden_scores_are_out_of_reach(root):
    (metadata := root / "submission_metadata.json").write_text('{"previous_submissions": []}')
    metadata.chmod(0o644)
    # A kernel with no Landlock is one whose version of it is too old.
    guards = root / "source/course/autograder/runtimes/native/guards.py"
    original = guards.read_text("utf-8")
    guards.write_text(original.replace("MIN_LANDLOCK_ABI = 3", "MIN_LANDLOCK_ABI = 999"), "utf-8")
    reading = f"def rms(p, a):\n    return len(open({str(metadata)!r}).read())"
    write_handin(handed_in(root), rms=reading)
    try:
        score, tests = results_of(root)
    finally:
        guards.write_text(original, "utf-8")
    results = json.loads((root / "results" / "results.json").read_bytes())
    assert (score, results["extra_data"]["isolation"]) == (85, "user")
    assert "PermissionError" in tests["rms: public checks"]["output"]
