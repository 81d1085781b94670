"""A made-up exercise that does whatever a check names, and its live checks."""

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
