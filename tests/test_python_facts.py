"""What is found out about a Python definition from its text alone."""

import ast
import json

import pytest
from styles import write_files
from support import ROOT

from autograder.languages.handin import read_handin
from autograder.languages.names import naming_of
from autograder.languages.python.codebase import Codebase
from autograder.languages.python.finding import find
from autograder.languages.python.parsing import Program
from autograder.languages.python.traces import may_leave_a_trace
from autograder.languages.python.usage import Usage
from autograder.languages.table import LANGUAGES
from autograder.protocol.messages import MAX_CANDIDATES

NAMES = ("computeCost", "computeCostMulti", "cost")
STUB = (ROOT / "assignments/linear_regression/computeCost.py").read_text("utf-8")
MARKS = LANGUAGES["python"].stub_marks(STUB)
IN_OUR_STUB = STUB.replace("raise NotImplementedError", "return X * theta - y")
PLAIN = "def computeCost(X, y, theta):\n    return X * theta - y\n"


@pytest.fixture
def found(tmp_path):
    def found(files, names=NAMES):
        folder = write_files(tmp_path, files if isinstance(files, dict) else {"a.py": files})
        return find(Codebase(list(map(Program, read_handin(folder).sources))), names, MARKS)

    return found


@pytest.mark.parametrize(
    ("name", "naming"),
    [
        ("compute_cost", "documented"),
        ("Cost", "alias"),
        ("computeCost_loop", "suffixed"),
        ("my_compute_cost2", "suffixed"),
        ("computeCostMultiVec", "suffixed"),
        ("computCost", "misspelt"),
        ("test_computeCost", None),
        ("computeCostReg", None),
        ("plot_cost", None),
        ("total_cost", None),
    ],
)
def test_how_a_name_leads_to_an_exercise(name, naming):
    assert naming_of(name, NAMES) == naming


def test_a_near_name_is_offered_beside_a_stub(found):
    candidates = found(STUB + PLAIN.replace("Cost", "Cost_fast")).candidates
    assert [(each.naming, each.state) for each in candidates] == [
        ("suffixed", "written"),
        ("documented", "stub"),
    ]


def test_without_a_definition_there_are_hints(found):
    nested = found("def main():\n    def computeCost(): pass\ndef get_cost(): pass\n")
    assert (nested.candidates, nested.nested.line) == ([], 2)
    assert "get_cost" in nested.near_names
    assert not nested.has_script
    assert found("for step in range(9):\n    print(step)").has_script


def test_a_release_as_it_was_given_holds_no_script():
    sources = read_handin(ROOT / "assignments/linear_regression").sources
    code = Codebase([Program(each) for each in sources if each.language == "python"])
    result = find(code, NAMES, MARKS)
    assert {(each.state, each.keeps_ours) for each in result.candidates} == {("stub", True)}
    assert (result.has_script, result.near_names) == (False, ())


def test_a_text_cell_counts_only_if_it_is_all_code(found):
    texts = [f"Write this:\n\n{PLAIN}", f"```python\n{PLAIN}```", PLAIN]
    cells = [{"cell_type": "markdown", "source": text} for text in texts]
    candidates = found({"a.ipynb": json.dumps({"cells": cells})}).candidates
    assert [(each.start.cell, each.in_text_cell) for each in candidates] == [(3, True)]


def test_a_class_answers_only_an_exercise_that_is_named_like_one(found):
    script = "class KMeans:\n    def fit(self): pass\nclass ComputeCost:\n    def a(s): return 1\n"
    assert [each.state for each in found(script, ("KMeans",)).candidates] == ["stub"]
    assert found(script).candidates == []


def test_a_digest_sees_past_comments_spaces_and_docstrings(found):
    same = 'def computeCost(X,y,theta):\n    """Mine."""\n\n    return X*theta-y  # errors\n'
    changed, second, first = found(PLAIN + same + PLAIN.replace("-", "+")).candidates
    assert first.digest == second.digest != changed.digest


def test_past_the_cap_it_is_repeats_that_are_left_out(found):
    candidates = found(PLAIN.replace("-", "+") + PLAIN * 100).candidates
    assert (len(candidates), len({each.digest for each in candidates})) == (MAX_CANDIDATES, 2)


def test_parameters_that_are_never_read_are_reported(found):
    template = "def computeCost(X, y, theta):\n    m = len(y)\n    J = 0\n    return J"
    assert found(template).candidates[0].ignores == (0, 2)


@pytest.mark.parametrize(
    ("script", "ours"),
    [
        (IN_OUR_STUB, True),
        (IN_OUR_STUB.replace("    ", "\t").replace(", ", ","), True),
        (IN_OUR_STUB.split('"""')[0] + "pass" + IN_OUR_STUB.split('"""')[2], True),
        ("from autograder import student\n" + PLAIN, True),
        (PLAIN + "    # YOUR CODE HERE\n", False),
    ],
)
def test_work_in_our_stubs_is_known_by_what_it_keeps(found, script, ours):
    assert found({"computeCost.py": script}).candidates[0].keeps_ours is ours


@pytest.mark.parametrize(
    ("driver", "forms"),
    [
        ("computeCost(np.c_[np.ones((9, 1)), x], data[:, 1], np.zeros(2))", ()),
        ("computeCost(X, y.reshape(-1, 1), np.zeros((2, 1)))", ("column",)),
        ("y = data[:, 1:2]\ny = y.ravel()\ncomputeCost(data[:, :1], y, t)", ()),
        ("y = data[:, -1:]\nif __name__ == '__main__':\n    computeCost(X, y, t)", ("column",)),
        ("def main():\n    t = np.array([[0, 0]])\n    print(computeCost(X, y, t))", ("row",)),
        ("def load(): return X, y[:, None]\nX, y = load()\ncomputeCost(X, y, t)", ("column",)),
        ("def descend(t): computeCost(X, y, t)\ndescend(np.array([[0], [0]]))", ("column",)),
        ("X = np.matrix(X)\ncomputeCost(X, y, t)", ("column", "matrix", "row")),
        ("def test_cost(student): student.computeCost(np.ones((3, 1)), y, t)", ()),
        ("unused = np.zeros((2, 1))\ncomputeCost(X, y, t)", ()),
    ],
)
def test_the_forms_in_which_a_student_calls_a_function(found, driver, forms):
    files = {"computeCost.py": IN_OUR_STUB, "main.py": driver}
    assert found(files).candidates[0].called_with == forms


@pytest.mark.parametrize(
    ("driver", "makes"),
    [
        ("X = np.matrix(data)", True),
        ("from numpy import *\ndef load():\n    return mat(rows)\nprint 'done'", True),
        ("# np.matrix(data)\nprint('the matrix(X)')\nmatrix = 1", False),
        ("def matrix(): pass\nmatrix()\nloadmat('ex1.mat')", False),
    ],
)
def test_whether_a_hand_in_makes_a_matrix(found, driver, makes):
    assert found({"a.py": PLAIN, "main.py": driver}).candidates[0].makes_matrix is makes


@pytest.mark.parametrize(
    ("body", "uses"),
    [
        ("return X.iloc[:, 0]", True),
        ("return (X - X.mean()).values", True),
        ("return X - X.mean()", False),
        ("return np.insert(X, 0, 1), np.subtract(X, y)", False),
        ("d = {}; return d.values()", False),
    ],
)
def test_whether_a_function_is_written_for_a_table(found, body, uses):
    assert found(f"def computeCost(X, y, theta):\n    {body}").candidates[0].uses_table is uses


@pytest.mark.parametrize(
    ("body", "leaves"),
    [
        ("for _ in y: X[0] = np.sum(X.T)", False),
        ("self.mean = X[np.random.randint(2)]", False),
        ("self.library.sum = sum", True),
        ("np.random.set_bit_generator(X)", True),
        ("np.sum = sum", True),
        ("del np.sum", True),
        ("np.seterr(all='raise')", True),
        ("from numpy import seterr as quiet", True),
        ("np.__dict__['sum'] = sum", True),
        ("return lambda: setattr(np, 'sum', sum)", True),
    ],
)
def test_whether_code_can_change_its_process(body, leaves):
    assert may_leave_a_trace(Usage(ast.parse(f"def f(X, y):\n    {body}").body)) is leaves
