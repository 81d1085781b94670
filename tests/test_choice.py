"""Which definition is graded, and what loading it may and may not need."""

import json
import random
import string

import pytest
from styles import STYLES, edited, listed, named, notebook, pieces, stub_with, text_of, write_files
from support import EXERCISES

from autograder.feedback.wording import hold_reasons, worded_exercise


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
    "best where name and file disagree": ({"rms.py": wrong("rmse"), "z.py": right()}, "z.py:1"),
    "file named for it": ({"a.py": wrong(), "deep/rms.py": right()}, "deep/rms.py:1"),
    "original before a copy": ({"rms (1).py": wrong(), "rms.py": right()}, "rms.py:1"),
    "not in a folder of drafts": ({"old/a.py": wrong(), "z.py": right()}, "z.py:1"),
    "best of a script and a notebook": ({"a.ipynb": notebook(wrong()), "z.py": right()}, "z.py:1"),
    "best of equals, first by name": ({"a.py": right(), "b.py": wrong()}, "a.py:1"),
    "best of equals, last by name": ({"a.py": wrong(), "b.py": right()}, "b.py:1"),
    "best of equals in a file": ({"a.py": right() + wrong()}, "a.py:1"),
    "last of two right ones": ({"a.py": right() + right(parameters="b, a")}, "a.py:3"),
    "name with a suffix": ({"rms.py": STUB + wrong("rms_loop") + right("rms_fast")}, "rms.py:5"),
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
    return lambda files: worded_exercise(
        grader.mark(write_files(tmp_path, files), "rms").exercises[0]
    )


@pytest.mark.parametrize("rule", WINNERS)
def test_the_rule_picks_the_definition(mark, rule):
    files, place = WINNERS[rule]
    result = mark(files)
    assert (result.score, str(result.location)) == (15, place)


def test_the_rule_holds_when_the_loser_is_the_right_one(mark):
    result = mark({"rms.py": wrong(), "backup.py": right()})
    assert result.score == 7.5
    assert result.notes[0] == "Graded rms in rms.py. A different version is in backup.py."
    assert "The one at backup.py:1 would earn 7." in result.for_instructor[0]


def test_a_failure_names_the_definition_that_was_passed_over(mark):
    result = mark({"a.py": wrong() + right("rmse")})
    assert result.score == 7.5
    assert result.notes[0] == "Only the definition at a.py:1 counts, and not that at a.py:3."


def test_identical_copies_are_not_remarked_on(mark):
    assert mark({"rms.py": right(), "copy/rms.py": right()}).notes == []


@pytest.mark.parametrize(
    ("files", "status", "words"),
    [
        ({"notes.txt": "later"}, "missing", "no code file or notebook"),
        ({"a.py": right("mae")}, "missing", "No function called rms"),
        ({"a.py": "def main():\n    def rms(a, b): return 1"}, "missing", "inside another"),
        ({"rms.py": STUB, "a.py": wrong("rmse", "a")}, "not_started", ""),
        ({"rms.py": STUB, "a.py": BROKEN}, "error", "never closed"),
        ({"rms.py": b"\0\1\2"}, "error", "SyntaxError"),
    ],
)
def test_work_that_cannot_be_graded_says_why(mark, files, status, words):
    result = mark(files)
    assert (result.score, result.status) == (0, status)
    assert words in text_of(result)


def test_a_later_namesake_with_other_parameters_spoils_no_caller(grader, tmp_path):
    later = "def computeCost(X, y, theta, penalty):\n    return penalty\n"
    work = write_files(tmp_path, {"a.ipynb": notebook(STYLES["columns"], later)})
    assert grader.mark(work).score == 100


IMPORTS, FUNCTIONS = pieces("loops")
CELLS = [IMPORTS, *FUNCTIONS.values()]
DRAFTS = {
    "computeCost": FUNCTIONS["computeCost"].replace("(2 * m)", "m"),
    "gradientDescent": FUNCTIONS["gradientDescent"].replace("new = list(w)", "new = w"),
    "featureNormalize": FUNCTIONS["featureNormalize"].replace("math.sqrt", ""),
    "normalEqn": "def normalEqn(X, y):\n    return X.T @ y\n",
    "rms": wrong(),
}
LOGISTIC = """
import numpy as np
def computeCost(X, y, theta):
    p = 1 / (1 + np.exp(-X @ theta))
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
def gradientDescent(X, y, theta, alpha, num_iters):
    costs = []
    for _ in range(num_iters):
        theta = theta - alpha * (1 / (1 + np.exp(-X @ theta)) - y) @ X / len(y)
        costs.append(computeCost(X, y, theta))
    return theta, costs
"""
SUPPLIED = "def featureNormalize(X):\n    return (X - X.mean(0)) / X.std(0), X.mean(0), X.std(0)\n"
TEMPLATES = {
    "logs the cost": """
def gradientDescent(X, y, theta, alpha, num_iters):
    costs = []
    for i in range(num_iters):
        costs.append(((X @ theta - y) ** 2).mean() / 2)
    return theta, costs
""",
    "calls a missing helper": """
def gradientDescent(X, y, theta, alpha, num_iters):
    return theta.copy(), [computeCost(X, y, theta) for _ in range(num_iters)]
""",
    "holds None": "def gradientDescent(X, y, w, a, n):\n    w = J = None\n    return w, J\n",
    "holds []": "def gradientDescent(X, y, w, a, n):\n    m = len(y)\n    return [], []\n",
}


def one_file_each(folder, functions):
    head = f"{IMPORTS}\nfrom computeCost import computeCost\n"
    return {
        f"{folder}{name}.py": (IMPORTS if name == "computeCost" else head) + text
        for name, text in functions.items()
    }


@pytest.fixture
def mark_all(grader, tmp_path):
    return lambda files: grader.mark(write_files(tmp_path, files))


WHOLE = {"linear_regression.ipynb": notebook(*CELLS)}
BY_EVIDENCE = {
    "copy": {**WHOLE, "linear_regression-Copy1.ipynb": notebook(IMPORTS, *DRAFTS.values())},
    "backup": one_file_each("src/", FUNCTIONS) | one_file_each("backup/", DRAFTS),
    "scratch": {**WHOLE, "a.py": wrong()},
    "next week": {"week1/lab.py": STYLES["loops"], "week2/lab.py": LOGISTIC},
}


@pytest.mark.parametrize("kind", BY_EVIDENCE)
def test_where_the_evidence_is_clear_nobody_is_listed(mark_all, kind):
    card = mark_all(BY_EVIDENCE[kind])
    assert (card.score, listed(card)) == (100, "")


def test_next_weeks_work_in_a_later_cell_costs_nothing_and_is_listed(mark_all):
    card = mark_all({"lab.ipynb": notebook(*CELLS, LOGISTIC)})
    assert card.score == 100
    assert "would earn 0" in listed(card)


def test_a_constant_that_a_later_cell_reuses_costs_nothing(mark):
    result = mark({"a.ipynb": notebook("HALF = 0.5", USES_HALF, "HALF = 1")})
    assert (result.score, result.mistakes) == (15, [])
    assert "as things stood" in result.notes[0]


@pytest.mark.parametrize("own", ["def featureNormalize(X):\n    return X, 0, 0\n", "DRAFT"])
def test_what_another_week_supplies_is_not_credited(mark_all, own):
    own = own.replace("DRAFT", DRAFTS["featureNormalize"])
    week = one_file_each("ex1/", {"computeCost": FUNCTIONS["computeCost"], "featureNormalize": own})
    card = mark_all({**week, "ex5/featureNormalize.py": SUPPLIED})
    assert card.exercises[2].location.file == "ex1/featureNormalize.py"
    assert "ex5/featureNormalize.py:1 was not graded" in listed(card)


@pytest.mark.parametrize(("beside", "score"), [({"pca/pca.py": "k = 2"}, 80), ({}, 100)])
def test_a_folder_with_other_code_is_another_weeks_under_any_name(mark_all, beside, score):
    stub = {"featureNormalize": "def featureNormalize(X):\n    pass\n"}
    week = one_file_each("regression/", FUNCTIONS | stub)
    card = mark_all({**week, "pca/featureNormalize.py": SUPPLIED, **beside})
    assert card.score == score
    assert "pca/featureNormalize.py:1" in listed(card)


@pytest.mark.parametrize(
    "body", ["print(a.shape, b.shape)", "assert len(a) == len(b)\n    RMS = None\n    return RMS"]
)
def test_a_template_that_reads_every_argument_is_not_started(mark, body):
    result = mark({"rms.py": f"def rms(a, b):\n    {body}\n"})
    assert (result.status, result.mistakes) == ("not_started", [])


def test_points_from_outside_the_main_work_are_listed(mark_all):
    others = {name: text for name, text in FUNCTIONS.items() if name != "featureNormalize"}
    card = mark_all({**one_file_each("ex1/", others), "ex5/tools.py": SUPPLIED})
    assert card.score == 100
    assert "ex5/tools.py:1, which lies apart" in listed(card)


def test_a_folder_for_each_part_is_one_piece_of_work(mark_all):
    parts = {"part1/a.py": "".join(CELLS[:4]), "part2/a.py": "".join([IMPORTS, *CELLS[4:]])}
    card = mark_all(parts)
    assert (card.score, listed(card)) == (100, "")


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_is_not_started_and_hides_no_work(grader, tmp_path, template):
    def descent(folder, files):
        work = write_files(tmp_path / folder, {"gradientDescent.py": TEMPLATES[template], **files})
        return grader.mark(work, "gradientDescent").exercises[0]

    alone = descent("alone", {})
    assert (alone.status, alone.score, named(alone)) == ("not_started", 0, [])
    assert descent("beside", {"mine/all.py": STYLES["loops"]}).score == 30
    broken = descent("broken", {"a.py": "def gradientDescentMulti(X, y, t, a, n):\n  print t\n"})
    assert (broken.status, "SyntaxError" in text_of(broken)) == ("error", True)


def test_a_descent_that_never_moves_hides_no_work(mark_all):
    idle = edited("loops", "gradientDescent", {"w = new": "pass"})
    card = mark_all({"lab.py": idle, "new/gradientDescent.py": IMPORTS + "".join(CELLS[1:3])})
    assert card.score == 100


def test_a_general_twin_beats_a_version_for_two_parameters(mark_all):
    narrow = edited("loops", "computeCost", {"range(len(theta))": "(0, 1)"})
    twin = FUNCTIONS["computeCost"].replace("computeCost", "computeCostMulti")
    cost = mark_all({"lab.py": narrow, "computeCostMulti.py": twin}).exercises[0]
    assert (cost.score, cost.definition.name) == (20, "computeCostMulti")


def test_a_definition_in_a_text_cell_is_graded_and_listed(mark):
    cells = [{"cell_type": "markdown", "source": right()}]
    result = mark({"rms.py": stub_with("rms", "pass"), "a.ipynb": json.dumps({"cells": cells})})
    assert result.score == 15
    assert "It is in a text cell" in result.for_instructor[0]


def test_what_submit_recorded_is_read_from_an_unpacked_archive(mark):
    definitions = {"rms": {"name": "rms", "file": "old.py", "line": 1}}
    manifest = {
        "assignment": "linear_regression",
        "id": "1",
        "name": "-",
        "definitions": definitions,
    }
    files = {
        "autograder-submission.json": json.dumps(manifest),
        "old.py": right(),
        "rms.py": wrong(),
    }
    assert mark({f"1/{name}": text for name, text in files.items()}).score == 15


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.ipynb": "{"}, "a.ipynb is not a valid notebook"),
        ({"lab.py": "total = sum(range(9))\nprint(total)\n"}, "None of the assignment's functions"),
        (
            {"lab.py": "print(sum(range(9)))\n", "rms.py": STUB},
            "None of the assignment's functions",
        ),
    ],
)
def test_work_that_may_hold_an_answer_is_held(mark_all, files, reason):
    (hold,) = hold_reasons(mark_all(files))
    assert reason in str(hold)


def test_untouched_stubs_and_a_spoilt_file_beside_full_marks_are_not_held(grader, mark_all):
    assert grader.mark(grader.assignment.folder).holds == []
    assert mark_all({**WHOLE, "notes.ipynb": "{"}).holds == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_drafts_copies_and_other_weeks_under_random_names_cost_nothing(mark_all, seed):
    rng = random.Random(seed)

    def name():
        return "".join(rng.choices(string.ascii_lowercase + string.digits, k=rng.randint(3, 8)))

    def somewhere(*cells):
        place = rng.choice(["", home, f"{name()}/", f"{home}{name()}/"]) + name()
        return rng.choice([{f"{place}.py": "\n".join(cells)}, {f"{place}.ipynb": notebook(*cells)}])

    def drafts():
        return [DRAFTS[each] for each in rng.sample(EXERCISES, rng.randint(1, 5))]

    home = rng.choice(["", f"{name()}/"])
    own = rng.choice([{f"{home}{name()}.py": STYLES["loops"]}, one_file_each(home, FUNCTIONS)])
    clutter = [
        somewhere(IMPORTS, *drafts()),
        somewhere(IMPORTS, *drafts()),
        somewhere(*CELLS),
        somewhere(LOGISTIC),
        somewhere(SUPPLIED),
        somewhere(rng.choice(list(TEMPLATES.values()))),
        one_file_each(rng.choice([home, ""]) + f"{name()}/", DRAFTS),
    ]
    files = {file: text for each in (*rng.sample(clutter, 4), own) for file, text in each.items()}
    assert mark_all(files).score == 100, sorted(files)
