"""Authoring an exercise that calls earlier ones. Every hand-in here is made up."""

import pytest
from authoring import built, edit, marked, write

from autograder.checking.marker import Marker
from autograder.cli import main
from autograder.course.layout import Course
from autograder.publishing.release import release

pytestmark = pytest.mark.slow

HELPERS = {
    "assignments/h/README.md": "# H",
    "solutions/h/seed.txt": "made up",
    "assignments/h/assignment.toml": """
        title = "H"
        [[exercises]]
        name = "middle"
        points = 2
        parameters = ["x"]
        returns = ["middle"]
        [[exercises]]
        name = "Line"
        points = 2
        [[exercises]]
        name = "centred"
        points = 2
        parameters = ["x"]
        returns = ["centred"]
        helpers = ["middle", "Line"]
    """,
    "solutions/h/middle.py": """
        def middle(x):
            ### BEGIN SOLUTION
            return (x.min() + x.max()) / 2
            ### END SOLUTION
    """,
    "solutions/h/Line.py": """
        class Line:
            def __init__(self, offset):
                self.offset = offset
            def __call__(self, x):
                ### BEGIN SOLUTION
                return x + self.offset
                ### END SOLUTION
    """,
    "solutions/h/centred.py": """
        from Line import Line
        from middle import middle
        def centred(x):
            ### BEGIN SOLUTION
            return Line(-middle(x))(x)
            ### END SOLUTION
    """,
}
HELPER_CHECKS = '''
    import pytest
    pytestmark = pytest.mark.points(1)
    def test_middle{n}(student, rng):
        """A middle."""
        student.middle(rng.normal(size=5)).matches_key()
    @pytest.mark.live
    def test_line{n}(student):
        """A line."""
        assert student.Line({n})(2) == {n} + 2
    def test_centred{n}(student, rng):
        """Centred numbers."""
        student.centred(rng.normal(size=5)).matches_key()
    @pytest.mark.live
    def test_both{n}(student, rng):
        """Their middle is 0."""
        assert student.middle(student.centred(rng.normal(size=5))) == pytest.approx(0)
'''


@pytest.fixture
def helpers(tmp_path):
    checks = ("assignments/h/test_public.py", "solutions/h/test_hidden.py")
    write(tmp_path, HELPERS | {name: HELPER_CHECKS.format(n=n) for n, name in enumerate(checks, 1)})
    return tmp_path


def test_a_helper_may_be_a_class_or_a_number_that_is_worked_with(helpers):
    wrong_helpers = """
        def middle(x):
            return x.mean()
        class Line:
            def __init__(self, offset):
                self.offset = -offset
            def __call__(self, x):
                return x + self.offset
        def centred(x):
            return x + Line(-middle(x)).offset
    """
    with Marker(built(helpers), hidden=True) as marker:
        found = marked(marker, work=wrong_helpers)
        also_wrong = marked(marker, work=wrong_helpers.replace("-middle(x)", "-middle(x / 2)"))
    assert [result.score for result in found.values()] == [0, 0, 2]
    assert also_wrong["centred"].score == 0


def test_a_bug_two_helpers_down_is_charged_once(helpers):
    spread = """
        from centred import centred
        def spread(x):
            ### BEGIN SOLUTION
            return abs(centred(x)).max()
            ### END SOLUTION
    """
    write(helpers, {"solutions/h/spread.py": spread})
    check = 'def test_spread(student, rng):\n "It."\n student.spread(rng.rand(4)).matches_key()\n'
    settings = '[[exercises]]\nname = "spread"\npoints = 2\nhelpers = ["centred"]\n'
    settings += 'parameters = ["x"]\nreturns = ["spread"]\n'
    for path in (*helpers.glob("*/h/test_*.py"), *helpers.glob("*/h/*.toml")):
        path.write_text(path.read_text() + (check if path.suffix == ".py" else settings))
    work = {path.stem: path.read_text() for path in helpers.glob("solutions/h/[!t]*.py")}
    work["middle"] = work["middle"].replace("+", "-")
    # The reference would be content with one number from its helper, and this is not.
    work["spread"] = work["spread"].replace("abs(centred(x)).max()", "max(map(abs, centred(x)))")
    with Marker(built(helpers), hidden=True) as marker:
        assert [result.score for result in marked(marker, **work).values()] == [0, 2, 2, 2]
    # A release cannot answer for other arguments, and names the function that is really wrong.
    release(Course(helpers).assignment(), "repo", helpers / "released")
    work["spread"] = work["spread"].replace("centred(x)", "centred(x + 1)")
    work["centred"] = work["centred"].replace("Line(-middle(x))(x)", "x - middle(x)")
    with Marker(Course(helpers / "released").assignment()) as marker:
        assert "Fix middle first" in " ".join(marked(marker, **work)["spread"].notes)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "solutions/h/centred.py",
            "return Line(",
            "class Shift(Line): ...\n    return Shift(",
            "out of the `helpers` of centred",
        ),
        ("assignments/h/assignment.toml", '"middle", "Line"', '"Line"', "List middle in the"),
    ],
)
def test_a_helpers_entry_that_is_at_fault_is_named(helpers, capsys, file, old, new, cause):
    edit(helpers / file, old, new)
    assert main(["build", "--course", str(helpers)]) == 2
    assert cause in capsys.readouterr().err
