"""What a live check can say and do, and what a student's code cannot. All code here is made up.

One exercise, `act`, does whatever a check names. `build` proves that the reference passes each
check in live_actions.py, so each is a test in itself. The tests then change one action at a time.
"""

import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from authoring import CHECKS_HEAD, built, failures, marked, write
from live_actions import CODE, EXERCISE, HIDDEN, PUBLIC
from sandboxes import ISOLATION, WASM

from autograder.checking.marker import GraderFault, Marker
from autograder.feedback.wording import worded
from autograder.publishing.catalogue import handin_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def marker(tmp_path_factory):
    root = tmp_path_factory.mktemp("calls")
    settings = (
        'title = "T"\n[[exercises]]\nname = "act"\npoints = 36\n[limits]\ncpu_seconds = 0.3\n'
    )
    files = {
        "assignments/t/assignment.toml": settings,
        "assignments/t/README.md": "# T\n",
        "assignments/t/words.txt": "some words",
        "assignments/t/test_public.py": CHECKS_HEAD + PUBLIC,
        "solutions/t/test_hidden.py": CHECKS_HEAD + HIDDEN,
        "solutions/t/act.py": CODE + EXERCISE,
        "solutions/t/seed.txt": "made up",
    }
    write(root, files)
    with Marker(built(root), hidden=True, sandbox="preferred") as marker:
        yield marker


def source_with(action, code):
    return f"{CODE}\n{textwrap.dedent(code)}\nACTIONS[{action!r}] = changed\n{EXERCISE}"


def failures_with(marker, action, code):
    return failures(marked(marker, act=source_with(action, code))["act"])


def test_the_reference_passes_in_the_sandbox_and_cases_are_named_as_in_pytest(marker):
    result = marked(marker, act=CODE + EXERCISE)["act"]
    assert (result.score, failures(result)) == (36, {})
    names = {check.name for check in result.checks}
    assert {"TestLoops.test_generator[3]", "test_secret[1]", "test_secret[2]"} <= names


@pytest.mark.parametrize("runtime", [WASM, "spawned"])
def test_the_reference_passes_in_the_other_runtimes_too(marker, runtime, monkeypatch):
    if runtime == "spawned":
        monkeypatch.setenv("AUTOGRADER_SPAWN", "1")
    terms = {"sandbox": "required", "choice": "wasm"} if runtime == "wasm" else {}
    with Marker(marker.assignment, hidden=True, **terms) as other:
        assert failures(marked(other, act=CODE + EXERCISE)["act"]) == {}
        assert other.isolation == ISOLATION[runtime]


def test_an_assertion_with_no_message_shows_both_sides(marker):
    failure = failures_with(marker, "sum", "def changed(numbers): return 7")["test_sum"]
    assert failure.message.endswith("assert 7 == 6 ± 6.0e-06")
    assert "[3, 1, 2]" in "".join(failure.inputs.values())
    assert failure.actual == "7"


def test_a_hidden_check_tells_its_student_nothing_of_its_inputs(marker):
    tells = "def changed(numbers):\n    print(numbers)\n    return 6"
    card = marker.mark(handin_of({"act": source_with("sum", tells)}))
    assert "31337" in repr(worded(card))
    assert "31337" not in repr(worded(card.for_student()))


@pytest.mark.parametrize("value", ["np.array([])", "[]", "None", "'6'", "np.nan"])
def test_what_is_no_number_never_passes_for_one(marker, value):
    assert "test_sum" in failures_with(marker, "sum", f"def changed(numbers): return {value}")


def test_an_object_is_not_true(marker):
    found = failures_with(marker, "same", "def changed(thing): return object()")
    assert "plain value" in found["test_truth"].message


def test_an_error_in_the_body_fails_only_that_check(marker):
    found = failures_with(marker, "stack", "def changed(): return 4")
    assert list(found) == ["test_handle"]
    assert "'int' object has no attribute 'push'" in found["test_handle"].message


def test_an_error_in_the_code_is_shown_at_its_line(marker):
    code = "def changed():\n    return 1 / 0"
    failure = failures_with(marker, "stack", code)["test_handle"]
    assert "ZeroDivisionError" in failure.message
    assert source_with("stack", code).split("\n")[failure.location.line - 1] == "    return 1 / 0"


@pytest.mark.parametrize(
    ("action", "code", "check"),
    [
        ("count", "def changed(n): return iter(int, 1)", "TestLoops.test_generator[2]"),
        ("apply", "def changed(f, x):\n    while True: f(x)", "test_functions"),
        ("key", "def changed():\n    while True: pass", "test_error"),
    ],
)
def test_a_loop_that_never_ends_is_stopped_on_either_side(marker, action, code, check):
    assert failures_with(marker, action, code)[check].kind == "timeout"


def test_calls_that_nest_without_end_fail_the_check_and_not_the_grader(marker):
    code = """
        class Deep:
            def __len__(self):
                return self.f(self)
        def changed(f):
            Deep.f = staticmethod(f)
            return f(Deep())
    """
    assert "RecursionError" in failures_with(marker, "with stack", code)["test_functions"].message


def test_a_child_that_dies_raises_nothing_that_a_check_could_accept(marker):
    found = failures_with(marker, "key", "import os\ndef changed(): os._exit(0)")
    assert list(found) == ["test_error", "test_anything_raised"]


def test_a_result_past_the_limit_fails(marker):
    found = failures_with(marker, "sum", "def changed(numbers): return np.zeros(2_000_000)")
    assert "more than 8 MB" in found["test_sum"].message


@pytest.mark.parametrize(
    "reach",
    [
        "model._answer",
        "model._operate('getattr', (model, '__class__'), {})",
        "model._operate('getattr', (model.predict, '__globals__'), {})",
        "model._operate('getattr', (np.zeros(1), 'tofile'), {})",
    ],
)
def test_code_reaches_only_the_public_side_of_what_it_is_lent(marker, reach):
    found = failures_with(marker, "predict", f"def changed(model):\n    {reach}\n    return 4")
    assert found["test_own_object"].kind == "error"


def test_only_the_files_that_are_passed_reach_the_child(marker):
    looks = """
        def changed(folder):
            raise ValueError(sorted(path.name for path in folder.parents[1].rglob("*.txt")))
    """
    assert "['in.txt', 'words.txt']" in failures_with(marker, "save", looks)["test_files"].message


def test_a_path_from_the_student_is_only_text(marker):
    secret = marker.assignment.seed_file
    found = failures_with(marker, "text", f"def changed(name): return {str(secret)!r}")
    assert found["test_named_file"].actual == str(len(str(secret)))


def test_students_marked_at_once_get_what_each_gets_alone(marker):
    code = "def changed(numbers): return draw()"
    before = np.random.get_state()[1].copy()
    alone = failures_with(marker, "sum", code)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda _: failures_with(marker, "sum", code), range(4)))
    assert together == [alone] * 4
    assert alone["test_secret[1]"].actual != alone["test_secret[2]"].actual
    assert (np.random.get_state()[1] == before).all()


def test_a_full_disk_is_the_graders_fault_and_costs_no_marks(marker):
    with pytest.raises(GraderFault, match="disk is full"):
        failures_with(marker, "disk", "def changed(): return 'full'")
