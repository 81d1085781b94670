"""Which definition is graded, and what loading it may and may not need."""

import pytest
from styles import STYLES, notebook, write_files


def right(name="rms", parameters="a, b"):
    return f"def {name}({parameters}):\n    return ((a - b) ** 2).mean() ** 0.5\n"


def wrong(name="rms", parameters="a, b"):
    return right(name, parameters).replace(" ** 0.5", "")


STUB = "def rms(a, b):\n    raise NotImplementedError\n"
BROKEN = "def rms(a, b):\n    return (a - b\n"
USES_HALF = right().replace("0.5", "HALF")
# In each, the rule leads to the right definition. The place is where it starts.
WINNERS = {
    "last in a file": ({"a.py": wrong() + right()}, "a.py:3"),
    "last in a notebook": ({"a.ipynb": notebook(wrong(), right())}, "a.ipynb, cell 3, line 1"),
    "written before a later stub": ({"a.py": right() + STUB}, "a.py:1"),
    "written before a broken one": ({"a.py": right() + BROKEN}, "a.py:1"),
    "alias before a stub": ({"rms.py": STUB, "a.py": right("rmse")}, "a.py:1"),
    "alias before zeros": ({"rms.py": "def rms(a, b): return 0", "a.py": right("rmse")}, "a.py:1"),
    "documented name before an alias": ({"a.py": right() + wrong("rmse")}, "a.py:1"),
    "name before file": ({"rms.py": wrong("rmse"), "z.py": right()}, "z.py:1"),
    "file named for it": ({"a.py": wrong(), "deep/rms.py": right()}, "deep/rms.py:1"),
    "original before a copy": ({"rms (1).py": wrong(), "rms.py": right()}, "rms.py:1"),
    "shallower file": ({"old/a.py": wrong(), "z.py": right()}, "z.py:1"),
    "script before notebook": ({"a.ipynb": notebook(wrong()), "z.py": right()}, "z.py:1"),
    "first by name": ({"a.py": right(), "b.py": wrong()}, "a.py:1"),
    "one that takes the arguments": ({"a.py": right("rmse") + wrong("rms", "a")}, "a.py:1"),
    "function before method": ({"a.py": right() + "class M:\n def rms(s, a, b): 1/0"}, "a.py:1"),
    "only function of its file": ({"rms.py": right("error")}, "rms.py:1"),
    "misspelt name": ({"a.py": right("root_mean_sqare")}, "a.py:1"),
    "imported under the name": (
        {"a.py": "from tools import gap as rms", "tools.py": right("gap")},
        "a.py:1",
    ),
    "syntax error elsewhere": ({"a.py": "print 'hi'\ndef f(:\n  1\n" + right()}, "a.py:4"),
    "driver rebinds it": ({"a.py": right() + "rms = rms(1, 2)\nrms = 3"}, "a.py:1"),
    "constant from a data file": (
        {"a.py": "HALF = float(open('half.txt').read())\n" + USES_HALF, "half.txt": "0.5"},
        "a.py:2",
    ),
    "constant set out of sight": ({"a.py": "exec('HALF = 0.5')\n" + USES_HALF}, "a.py:2"),
    "endless driver": ({"a.py": right() + "while True:\n    print(rms(1, 2))"}, "a.py:1"),
}


@pytest.fixture
def mark(grader, tmp_path):
    return lambda files: grader.mark(write_files(tmp_path, files), "rms").exercises[0]


@pytest.mark.parametrize("rule", WINNERS)
def test_the_rule_picks_the_definition(mark, rule):
    files, place = WINNERS[rule]
    result = mark(files)
    assert (result.score, str(result.location)) == (15, place)


def test_the_rule_holds_when_the_loser_is_the_right_one(mark):
    result = mark({"rms.py": wrong(), "backup.py": right()})
    assert result.score == 0
    assert result.notes == ["Graded rms in rms.py. A different version is in backup.py."]


def test_a_failure_names_the_definition_that_was_passed_over(mark):
    result = mark({"a.py": wrong() + right("rmse")})
    assert result.score == 0
    assert result.notes == ["Only the definition at a.py:1 counts, and not rmse (a.py:3)."]


def test_identical_copies_are_not_remarked_on(mark):
    assert mark({"rms.py": right(), "copy/rms.py": right()}).notes == []


@pytest.mark.parametrize(
    ("files", "status", "words"),
    [
        ({"notes.txt": "later"}, "missing", "no .py file or notebook"),
        ({"a.py": right("mae")}, "missing", "No function called rms"),
        ({"a.py": "def main():\n    def rms(a, b): return 1"}, "missing", "inside another"),
        ({"a.ipynb": "{"}, "missing", "not a valid notebook"),
        ({"rms.py": STUB, "a.py": wrong("rmse", "a")}, "not_started", ""),
        ({"rms.py": STUB, "a.py": BROKEN}, "error", "never closed"),
        ({"rms.py": b"\0\1\2"}, "error", "SyntaxError"),
    ],
)
def test_work_that_cannot_be_graded_says_why(mark, files, status, words):
    result = mark(files)
    assert (result.score, result.status) == (0, status)
    assert words in result.first_failed.failure.message


def test_a_later_namesake_with_other_parameters_spoils_no_caller(grader, tmp_path):
    later = "def computeCost(X, y, theta, penalty):\n    return penalty\n"
    work = write_files(tmp_path, {"a.ipynb": notebook(STYLES["columns"], later)})
    assert grader.mark(work).score == 100
