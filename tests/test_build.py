"""`new` and `build`, on the assignment that docs/authoring.md writes out."""

import json
import re
import shutil

import pytest
from authoring import built, edit, failures, marked, snapshot, write
from references import COURSE
from support import ROOT, run_autograder

from autograder.checking.marker import Marker
from autograder.cli import main

pytestmark = pytest.mark.slow

PUBLIC, SECRET = "assignments/averages", "solutions/averages"
SETTINGS, CHECKS = f"{PUBLIC}/assignment.toml", f"{PUBLIC}/test_public.py"
REFERENCE, HIDDEN = f"{SECRET}/weightedMean.py", f"{SECRET}/test_hidden.py"
MISTAKES = f"{SECRET}/mistakes/weightedMean.py"


@pytest.fixture(scope="module")
def new_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("new")
    done = run_autograder("new", "averages", "--course", root)
    assert done.returncode == 0, done.stderr
    return root


@pytest.fixture
def root(new_course, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(new_course, tmp_path / "course"))
    return tmp_path / "course"


@pytest.fixture
def run(capsys):
    """Runs a command in this process. Gives its status, and all that it printed."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run


def remove_generated(root):
    for path in (
        *root.rglob("key.json"),
        *root.rglob("*.ipynb"),
        root / PUBLIC / "weightedMean.py",
    ):
        path.unlink()


def test_new_writes_what_the_guide_shows(new_course):
    guide = (ROOT / "docs/authoring.md").read_text("utf-8")
    listing = r"^`(\w+/averages/[\w/.]+)`[^\n]*\n(?:[^\n`]+\n)?\n```\w+\n(.*?)^```"
    shown = dict(re.findall(listing, guide, re.MULTILINE | re.DOTALL))
    assert len(shown) == 6
    assert shown == {name: (new_course / name).read_text("utf-8") for name in shown}


def test_the_new_assignment_builds_and_marks(root, run):
    assert run("build", "--check")[0] == 0
    remove_generated(root)
    before = snapshot(root)
    assert run("build", "--check")[0] == 1
    assert snapshot(root) == before
    assert run("build")[0] == 0
    assert "not started" in run("check")[1]
    assert run("check", SECRET)[0] == 0
    answer = root / "answer.py"
    answer.write_text("def weightedMean(x, w):\n    return sum(x) / len(x)")
    assert "You take the plain mean" in run("check", answer)[1]


def test_aliases_and_conventions_are_accepted_beside_a_live_check(root, run):
    more = 'aliases = ["weightedAverage"]\n[[conventions]]\nforms = { values = "column" }\n'
    text = (root / SETTINGS).read_text("utf-8")
    (root / SETTINGS).write_text(text + more, "utf-8")
    code = "def weighted_average(x, w):\n    if not w.any():\n        raise ValueError\n"
    write(root, {"answer.py": code + "    return x[:, 0].dot(w) / w.sum()"})
    assert run("check", "answer.py")[0] == 0


def test_a_course_speaks_the_language_that_it_was_started_in(tmp_path):
    assert run_autograder("new", "a", "--lang", "zh", cwd=tmp_path).returncode == 0
    assert 'language = "zh"' in (tmp_path / "assignments" / "course.toml").read_text("utf-8")
    written = (tmp_path / "assignments" / "a").iterdir()
    texts = {path.name: path.read_text("utf-8") for path in written if path.is_file()}
    assert {name for name, text in texts.items() if "权重" not in text} == {"assignment.toml"}


def test_a_second_new_assignment_leaves_the_first_the_default(root, run):
    (root / "assignments" / "course.toml").unlink()
    assert run("new", "week-2")[0] == 0
    assert "averages is sound" in run("build", "--check")[1]
    assert len({seed.read_text() for seed in root.glob("solutions/*/seed.txt")}) == 2


@pytest.mark.parametrize("name", ["Averages", "../up", "two words", "", "a" * 61])
def test_new_refuses_a_name_that_is_taken_or_unusable(root, run, name):
    before = snapshot(root.parent)
    status, said = run("new", name)
    assert (status, said.count("\n")) == (2, 1)
    assert snapshot(root.parent) == before


def test_a_new_seed_changes_only_the_hidden_key(root, run):
    (root / SECRET / "seed.txt").write_text("another")
    before = snapshot(root)
    run("build")
    changed = [file for file, content in snapshot(root).items() if before[file] != content]
    assert changed == [root / SECRET / "key.json"]
    old, new = (json.loads(key) for key in (before[changed[0]], changed[0].read_bytes()))
    assert old["exercises"]["weightedMean"]["calls"] != new["exercises"]["weightedMean"]["calls"]


def test_other_points_need_no_build(root, run):
    edit(root / SETTINGS, "points = 10", "points = 30")
    assert run("build", "--check")[0] == 0
    assert "15/30" in run("check", SECRET)[1]


@pytest.mark.parametrize("file", ["weightedMean.py", "averages.ipynb"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("raise NotImplementedError", "return 1"), ("# YOUR CODE HERE", "# my plan: sum, divide")],
)
def test_a_filled_in_stub_is_never_overwritten(root, run, file, old, new):
    edit(root / PUBLIC / file, old, new)
    before = snapshot(root)
    status, said = run("build")
    assert status == 2
    assert file in said
    assert snapshot(root) == before


def test_the_answers_file_follows_the_questions_until_it_is_filled_in(root, run):
    answers = root / PUBLIC / "answers.md"
    edit(
        root / SETTINGS, "[[exercises]]", '[[questions]]\nid = "why"\ntext = "Why?"\n[[exercises]]'
    )
    run("build")
    edit(root / SETTINGS, "Why?", "When?")
    assert run("build")[0] == 0
    edit(answers, "## why\n\n> When?\n", "## why\n\n> When?\n\n> Always.\n")
    assert run("build")[0] == 2
    assert "Always." in answers.read_text("utf-8")


def test_an_untouched_stub_follows_its_reference_with_any_code_that_it_gives(root, run):
    edit(root / REFERENCE, "    ### BEGIN", "    values = np.asarray(values)\n    ### BEGIN")
    assert run("build")[0] == 0
    edit(root / REFERENCE, "Both have", "Each has")
    assert run("build")[0] == 0
    assert "Each has" in (root / PUBLIC / "weightedMean.py").read_text("utf-8")


RAISES = "with pytest.raises(ValueError):"
FAULTS = [
    (MISTAKES, "np.mean(values)", "values @ weights / sum(weights)", 1, "loses no points"),
    (MISTAKES, "values @ weights / weights.sum()", "np.mean(values)", 1, "diagnosed as nothing"),
    (MISTAKES, "kind=", "sort=", 2, "no setting called sort"),
    (MISTAKES, "price=0.25", "price=25", 2, "price"),
    (MISTAKES, '"no-error"', '"plain-mean"', 2, "different prices"),
    (MISTAKES, "def weightedMean", "def mean", 2, "labels mean, which is no exercise"),
    (HIDDEN, "points(5)", "points(4)", 1, "less than half"),
    (HIDDEN, "points(5)", "points(0)", 2, "must be worth more than 0"),
    (HIDDEN, "points(5)", "points('5')", 2, "must be one number"),
    (HIDDEN, "@pytest.mark.points(5)", "", 2, "has no points"),
    (HIDDEN, '"""The mean of many values."""', "", 2, "no docstring"),
    (HIDDEN, ".matches_key()", "", 2, "followed by an expectation"),
    (HIDDEN, ".matches_key()", " > 3", 2, "Add @pytest.mark.live"),
    (HIDDEN, "rng.normal(5, 2, 20)", "'text'", 2, "add @pytest.mark.live"),
    (HIDDEN, "student.weightedMean", "student.mean", 2, "no exercise called mean"),
    (HIDDEN, "import pytest", "import pytest(", 2, "SyntaxError"),
    (HIDDEN, "@pytest.mark.p", "@pytest.mark.live\n@pytest.mark.p", 2, "has no .matches_key()"),
    (HIDDEN, ".matches_key()", ".matchesKeys()", 2, "Did you mean .matches_key()?"),
    (CHECKS, RAISES, f"student.weightedMean(1, 1).match_key()\n    {RAISES}", 2, "marked live"),
    (CHECKS, RAISES, f"open('absent.csv')\n    {RAISES}", 2, "Put the file beside"),
    (CHECKS, "points(2)", "points(0)", 2, "must be worth more than 0"),
    (CHECKS, "(ValueError)", "(KeyError)", 1, "reference fails the live check test_no_weight"),
    (CHECKS, RAISES, f"undefined\n    {RAISES}", 1, "line 15: NameError"),
    (CHECKS, RAISES, f"return\n    {RAISES}", 2, "cannot fail"),
    (CHECKS, "weight(student)", "weight(student, monkeypatch)", 2, "no fixture called monkeypatch"),
    (CHECKS, "np.zeros(2)", "__import__('pathlib').Path.home()", 1, "may pass only a file"),
    (REFERENCE, "/ np.sum(weights)", "/ 0", 2, "finite"),
    (REFERENCE, "### END SOLUTION", "", 2, "END SOLUTION"),
    (REFERENCE, "def weightedMean", "def other(): ...\ndef mean", 2, "no finished weightedMean"),
    (SETTINGS, "points = 10", 'points = 10\nforbid = ["numpy.sum"]', 1, "forbids"),
    (SETTINGS, "[[exercises]]", '[marks]\nvoid = ["test_x"]\n[[exercises]]', 2, "test_x"),
]


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "cause"), FAULTS, ids=[f[4] for f in FAULTS]
)
def test_an_unsound_assignment_gets_no_key_and_its_fault_is_named(
    root, run, file, old, new, status, cause
):
    remove_generated(root)
    edit(root / file, old, new)
    done = run("build")
    assert done[0] == status, done[1]
    assert cause in done[1]
    assert not list(root.rglob("key.json"))


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_checks_in_another_encoding_are_refused_with_the_remedy(root, run, encoding):
    text = (root / CHECKS).read_text("utf-8").replace("Weights", "权重")
    (root / CHECKS).write_text(text, encoding)
    status, said = run("build")
    assert (status, "Save it again as UTF-8" in said) == (2, True)


def test_one_checks_tolerance_and_accepted_error_loosen_no_other(root):
    call = "student.weightedMean(np.array([2.0, 4, 8]), np.array([1.0, 3, 2]))"
    terms = {"loose": "rtol=0.1", "strict": "", "lenient": "or_raises='Overflow'"}
    with (root / CHECKS).open("a") as file:
        for name, options in terms.items():
            file.write(f'@pytest.mark.points(1)\ndef test_{name}(student):\n    """It."""\n')
            file.write(f"    {call}.matches_key({options})\n")
    edit(root / HIDDEN, "points(5)", "points(8)")
    code = (root / REFERENCE).read_text("utf-8").replace("    ### BEGIN SOLUTION", "@")
    near = code.replace("@", "    if 8 in values:\n        return 5.1")
    raising = code.replace("@", "    if 8 in values:\n        raise OverflowError")
    with Marker(built(root)) as marker:
        failed = [failures(marked(marker, work=each)["weightedMean"]) for each in (near, raising)]
    assert list(map(list, failed)) == [
        ["test_strict", "test_lenient"],
        ["test_loose", "test_strict"],
    ]


@pytest.mark.parametrize("name", COURSE.names)
def test_each_shipped_assignment_is_sound_and_current(autograder, name):
    done = autograder("build", "--check", "--assignment", name)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_engine_names_no_exercise_or_dataset():
    names = {path.stem for path in ROOT.glob("solutions/*/*.py") if path.stem != path.stem.lower()}
    pattern = "|".join([*names, "ex1data", "housing", r"\brms\b", r"\btheta\b"])
    files = [*ROOT.glob("autograder/**/*.py"), *ROOT.glob("autograder/**/*.html")]
    assert "computeCost" in names
    assert [file.name for file in files if re.search(pattern, file.read_text("utf-8"))] == []
