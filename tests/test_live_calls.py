"""What a live check can say and do, and what a student's code cannot. All code here is made up.

One exercise, `act`, does whatever a check names. `build` proves that the reference passes each
check below, so each is a test in itself. The tests then change one action at a time.
"""

import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from authoring import CHECKS_HEAD, built, failures, marked, write
from sandboxes import ISOLATION, WASM

from autograder.checking.marker import GraderFault, Marker
from autograder.feedback.wording import worded
from autograder.publishing.catalogue import handin_of

pytestmark = pytest.mark.slow

CODE = """
import random
import numpy as np

class Stack(list):
    def push(self, item):
        self.append(item)
    def __add__(self, other):
        return Stack([*self, *other])
    def __str__(self):
        return f"{len(self)} deep"

def save(folder):
    (folder / "out.txt").write_text((folder / "in.txt").read_text().upper())
    return folder / "out.txt"

def draw():
    generators = random, random.Random(), np.random, np.random.default_rng()
    return [each.random() for each in generators]

ACTIONS = {
    "echo": lambda *values, **named: (values, named),
    "sort": lambda items: items.sort(),
    "same": lambda thing: thing,
    "sum": lambda numbers: float(np.sum(numbers)),
    "stack": lambda: Stack(),
    "count": lambda n: (i for i in range(n)),
    "disk": lambda: "free",
    "apply": lambda f, x: f(x),
    "with stack": lambda f: f(Stack([1, 2])),
    "predict": lambda model: model.predict(model.offset),
    "read": lambda file: file.read(),
    "text": lambda name: name,
    "save": save,
    "say": print,
    "draw": draw,
    "sample": lambda rng: rng.uniform(),
    "key": lambda: {}["absent"],
}
"""
EXERCISE = """
def act(action, *values, **named):
    ### BEGIN SOLUTION
    return ACTIONS[action](*values, **named)
    ### END SOLUTION
"""
PUBLIC = '''
import errno
import io
from dataclasses import dataclass
from pathlib import Path
from autograder.live.remote import method

SEEN = []
NUMBERS = [3, 1, 2]

@pytest.fixture(scope="session", params=[2, 3])
def size(request):
    yield request.param

@dataclass
class Model:
    offset: int
    _answer = 42
    def predict(self, x):
        return x + self.offset

def test_keywords(student):
    """Values of every plain kind, by position and by keyword."""
    values = (None, "é", 10**30, {"a": [1.5, (2,)]})
    assert student.act("echo", *values, by={1}) == (values, {"by": {1}})

def test_in_place(student):
    """A change to an argument is seen, and a returned argument is that argument."""
    assert NUMBERS == [3, 1, 2] and not SEEN
    SEEN.append(1)
    student.act("sort", NUMBERS)
    array = np.array([2, 1])
    student.act("sort", array)
    assert (NUMBERS, list(array)) == ([1, 2, 3], [1, 2])
    assert student.act("same", array) is array

def test_sum(student):
    """A number, with no message."""
    assert not SEEN
    assert student.act("sum", NUMBERS) == pytest.approx(6)

def test_truth(student):
    """Anything true."""
    assert student.act("same", 1), "It should be true."

def test_handle(student):
    """Methods, attributes and operators of an object."""
    stack = student.act("stack")
    stack.push(5)
    stack.name = "mine"
    assert (len(stack), stack[0], stack.name, 5 in stack) == (1, 5, "mine", True)
    assert str(stack + [6]) == "2 deep"
    assert method(stack, "__eq__")([5]) is True
    assert student.act("same", stack) is stack
    assert not hasattr(stack, "absent")

class TestLoops:
    def test_generator(self, student, size):
        """A generator."""
        assert list(student.act("count", size)) == list(range(size))

def test_disk(student):
    """The body's own disk may be full."""
    if student.act("disk") == "full":
        raise OSError(errno.ENOSPC, "No space left on device")

def test_functions(student):
    """A function, its errors, and an object that it is given."""
    asked = []
    assert student.act("apply", lambda x: asked.append(x) or x * 2, 4) == 8
    assert asked == [4]
    assert student.act("apply", np.sqrt, 4) == 2
    assert student.act("with stack", lambda stack: len(stack)) == 2
    with pytest.raises(pytest.fail.Exception):
        student.act("apply", lambda x: pytest.fail("It was not to be called."), 0)
    with pytest.raises(ZeroDivisionError):
        student.act("apply", lambda x: 1 / x, 0)

def test_own_object(student):
    """An object of the check's."""
    assert student.act("predict", Model(2)) == 4

def test_files(student, tmp_path):
    """A stream, an open file, and a folder that is written to."""
    assert student.act("read", io.StringIO("a")) == "a"
    assert Path("words.txt").read_text() == "some words"
    with (Path(__file__).parent / "words.txt").open() as file:
        assert student.act("read", file) == "some words"
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "in.txt").write_text("hello")
    (tmp_path / "expected.txt").write_text("HELLO")
    assert student.act("save", tmp_path / "work").read_text() == "HELLO"

def test_named_file(student):
    """A path that the student's code names."""
    assert student.act("apply", len, student.act("text", "ab")) == 2

def test_prints(student, capsys):
    """What is printed."""
    student.act("say", "one", 2)
    assert capsys.readouterr().out == "one 2\\n"

def test_error(student):
    """An error and its text."""
    with pytest.raises(LookupError, match="absent"):
        student.act("key")

def test_anything_raised(student):
    """Any error will do."""
    with pytest.raises(BaseException):
        student.act("key")

def test_random(student, rng):
    """Each call draws anew, unless the check seeds."""
    assert not set(student.act("draw")) & set(student.act("draw"))
    assert student.act("sample", rng) != student.act("sample", rng)
    np.random.seed(7)
    assert student.act("draw")[2] == np.random.rand()
'''
HIDDEN = '''
@pytest.mark.points(10)
@pytest.mark.parametrize("secret", [31337, 27182])
def test_secret(student, secret):
    """A secret sum."""
    noise = np.random.rand()
    assert student.act("sum", [secret, noise]) == secret + noise, f"It was {secret}, {noise}."
'''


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
