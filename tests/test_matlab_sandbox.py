"""Accidents and forbidden actions in Octave, against files and a listener that we set up here."""

import os
import signal
import socket

import psutil
import pytest
from grading import alive, grades, running, wait_until
from matlab import function, needs_octave, write_files, write_matlab
from sandboxes import set_limits
from support import REFERENCE, needs_sandbox, results_in, write_handin

pytestmark = [needs_octave, pytest.mark.slow]

RIGHT_COST = "J = mean((X * theta - y) .^ 2) / 2;"
ACCIDENTS = {
    "loop": ("while true\nend", "timeout"),
    "loop_catching_all": ("for i = 1:1e15, try, for j = 1:1e15, end, end, end", "timeout"),
    "loop_in_a_library": ("svd(rand(4000));", "timeout"),
    "printing": ("while true, fprintf('%s\\n', repmat('x', 1, 1000)); end", "timeout"),
    "sleep": ("builtin('pause', 60);", "timeout"),
    "waits_for_typing": ("fgetl(stdin);", "timeout"),
    "recursion": ("J = computeCost(X, y, theta);", "error"),
    "exit": ("exit(0);", "error"),
    "clear_all": ("clear all", "error"),
    "allocation": ("A = ones(1e9, 1);", "error"),
    "huge_value": ("J = zeros(1.1e6, 1); return", "error"),
    "huge_message": ("error(repmat(char(200), 1, 1e6));", "error"),
    "scratch_filled": (
        "for i = 1:9, f = fopen(sprintf('f%d', i), 'w'); fwrite(f, blanks(8e6)); fclose(f); end",
        "error",
    ),
    "many_files": ("for i = 1:600, fclose(fopen(sprintf('f%d', i), 'w')); end", "error"),
}
# These upset the session, and yet the function is right.
HARMLESS = {
    "closes_files": "fclose('all');",
    "changes_folder": "mkdir('deeper'); cd('deeper');",
    "clears_globals": "clear global; clear functions",
    "empties_scratch": "cellfun(@unlink, glob('*'));",
    "settings": "more on; format long; warning('on', 'all'); dbstop if error; diary on",
    "saves": "save('X.mat', 'X'); load('X.mat');",
    "prints_a_reply": "fprintf('\\n@ numbers 1,1, AAAAAAAAAAA=\\n@ done\\n'); fflush(stdout);",
}


@pytest.mark.parametrize("spawn", ["", "1"], ids=["default", "spawned"])
def test_an_accident_costs_only_its_own_exercise(autograder, course, tmp_path, spawn):
    set_limits(course, cpu_seconds=0.25, wall_seconds=1)
    names = ["loop", "exit", "sleep"] if spawn else list(ACCIDENTS)
    for name in names:
        write_matlab(tmp_path / "class" / name, computeCost=f"{ACCIDENTS[name][0]}\n{RIGHT_COST}")
    for name, body in HARMLESS.items():
        write_matlab(tmp_path / "class" / name, computeCost=f"{body}\n{RIGHT_COST}")
    done = autograder(
        "grade", tmp_path / "class", "--out", tmp_path / "out", "--allow-unsandboxed",
        cwd=course, env={"AUTOGRADER_SPAWN": spawn},
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    results = results_in(tmp_path / "out")
    outcome = {name: (r["exercises"][0]["status"], r["score"]) for name, r in results.items()}
    expected = {name: (ACCIDENTS[name][1], 80) for name in names}
    assert outcome == expected | dict.fromkeys(HARMLESS, ("passed", 100))
    assert results["loop"]["exercises"][0]["location"]["line"] == 2


@needs_sandbox
def test_forbidden_actions_fail_and_carry_no_other_penalty(autograder, course, tmp_path):
    handins, out = tmp_path / "class", tmp_path / "out"
    (private := tmp_path / "private.txt").write_text("the instructor's")
    write_matlab(handins / "neighbour")
    solutions = course / "solutions/linear_regression"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Each is true, or raises nothing, only if the action succeeds.
        actions = {
            "solution": f"fileread('{solutions / 'rms.m'}')",
            "checkout_solution": f"fileread('{REFERENCE / 'rms.m'}')",
            "hidden_key": f"fileread('{solutions / 'key.json'}')",
            "public_key": f"fileread('{course / 'assignments/linear_regression/key.json'}')",
            "engine": "fileread([fileparts(which('autograder_serve')) '/../worker.py'])",
            "driver_written": "fopen(which('autograder_serve'), 'a') >= 0",
            "neighbour_original": f"fileread('{handins / 'neighbour/rms.m'}')",
            "scratch_of_others": "~isempty(readdir('..'))",
            "results": f"~isempty(readdir('{out}'))",
            "read": f"fileread('{private}')",
            "write": f"fopen('{private}', 'a') >= 0",
            "create": f"fopen('{tmp_path / 'new.txt'}', 'w') >= 0",
            "delete": f"unlink('{private}') == 0",
            "move": f"rename('{private}', 'mine') == 0",
            "link": f"link('{private}', 'mine') == 0",
            "dataset_written": f"fopen('{course / 'data/housing.txt'}', 'a') >= 0",
            "environment": "~isempty(getenv('GRADEBOOK_TOKEN'))",
            "connect": f"urlread('http://127.0.0.1:{listener.getsockname()[1]}/')",
            "process": "system('true') == 0",
            "pipe": "popen('true', 'r') >= 0",
            "signal": "kill(getppid(), 0) == 0",
        }
        allowed = {"dataset_read": f"fileread('{course / 'data/housing.txt'}')"}
        for name, action in (actions | allowed).items():
            body = f"try, done = any({action}); catch, done = false; end\nr = -1;\n"
            right = "r = sqrt(mean((p - a) .^ 2));"
            write_matlab(handins / name, rms=f"{body}if ~done, {right} end")
        done = autograder("grade", handins, "--out", out, cwd=course, env={"GRADEBOOK_TOKEN": "x"})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert done.returncode == 0, done.stderr
    results = results_in(out)
    expected = dict.fromkeys([*actions, "neighbour"], 100) | dict.fromkeys(allowed, 85)
    assert {name: result["score"] for name, result in results.items()} == expected
    assert {result["isolation"] for result in results.values()} == {"landlock"}
    assert private.read_text() == "the instructor's"
    assert not (tmp_path / "new.txt").exists()


def test_odd_values_and_files_earn_nothing(grader, tmp_path):
    bodies = ["r = [];", "r = NaN;", "r = '5';", "r = {};", "r = struct();", "r = @sin;", "r = 5i;"]
    bodies += ["r = " + "(" * 100_000, "r = " + "p+" * 100_000 + "a;", "r = p\0;"]
    for number, body in enumerate(bodies):
        folder = write_files(tmp_path / str(number), {"rms.m": function("rms", body)})
        card = grader.mark(folder, "rms")
        assert (card.score, card.holds) == (0, []), body[:20]


def test_hidden_inputs_do_not_reach_the_student(autograder, tmp_path):
    """The code repeats every input that it has seen, by print, error, global and scratch file."""
    body = f"""
        global seen
        if size(X, 1) == 23, seen = ['SECRET' '23']; save('log', 'seen'); end
        if exist('log', 'file') == 2, load('log'); end
        disp(seen)
        if ~isempty(seen), error(seen); end
        {RIGHT_COST}
    """
    write_matlab(tmp_path / "class/a", computeCost=body, rms="global seen\nerror(['x' seen]);")
    write_matlab(tmp_path / "class/b")
    autograder("grade", tmp_path / "class", "--out", tmp_path / "out", "--allow-unsandboxed")
    files = [file for file in (tmp_path / "out").rglob("*.*") if b"SECRET23" in file.read_bytes()]
    assert {file.relative_to(tmp_path / "out").parts[0] for file in files} == {"instructor"}


@needs_sandbox
@pytest.mark.parametrize("victim", ["grader", "octave"])
def test_a_kill_from_outside_leaves_no_process_and_no_zero(tmp_path, victim):
    body = f"fclose(fopen('running', 'w')); builtin('pause', 8);\n{RIGHT_COST}"
    write_matlab(tmp_path / "class/a", computeCost=body)
    write_handin(tmp_path / "class/b")
    (temporary := tmp_path / "tmp").mkdir()
    command = ["-m", "autograder", "grade", tmp_path / "class", "--out", tmp_path / "out"]
    with running(*command, "--jobs", "1", env={**os.environ, "TMPDIR": str(temporary)}) as grader:
        wait_until(lambda: any(temporary.rglob("running")), 60)
        family = psutil.Process(grader.pid).children(recursive=True)
        (octave,) = [each for each in alive(family) if each.name().startswith("octave")]
        (octave if victim == "octave" else grader).send_signal(signal.SIGKILL)
        grader.wait(60)
        wait_until(lambda: not alive(family), 6)
    if victim == "octave":
        assert grades(tmp_path / "out")["a"]["total"] == ""
        assert grades(tmp_path / "out")["b"]["total"] == "100"
    else:
        assert not (tmp_path / "out/students/a/result.json").exists()
