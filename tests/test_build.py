"""`build`, on the assignment that docs/authoring.md writes out."""

import json
import re

import pytest
from references import COURSE
from support import ROOT

PUBLIC, SECRET = "assignments/averages", "solutions/averages"
MISTAKES = "mistakes/weightedMean.py"


@pytest.fixture
def authored(tmp_path):
    guide = (ROOT / "docs/authoring.md").read_text("utf-8")
    listing = r"^`(\w+/averages/[\w/.]+)`[^\n]*\n\n```\w+\n(.*?)^```"
    for name, text in re.findall(listing, guide, re.MULTILINE | re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_guide_makes_a_working_assignment(autograder, authored):
    before = snapshot(authored)
    assert autograder("build", "--check", cwd=authored).returncode == 1
    assert snapshot(authored) == before
    assert autograder("build", cwd=authored).returncode == 0
    assert autograder("build", "--check", cwd=authored).returncode == 0
    assert "not started" in autograder("check", cwd=authored).stdout
    answer = authored / "answer.py"
    answer.write_text("def weighted_average(x, w):\n    return x.T.dot(w)[0, 0] / w.sum()")
    assert autograder("check", answer, cwd=authored).returncode == 0
    answer.write_text("def weightedMean(x, w):\n    return sum(x) / len(x)")
    assert "You take the plain mean" in autograder("check", answer, cwd=authored).stdout


def test_a_new_seed_changes_only_the_hidden_key(autograder, authored):
    autograder("build", cwd=authored)
    (authored / SECRET / "seed.txt").write_text("another")
    before = snapshot(authored)
    autograder("build", cwd=authored)
    changed = [file for file, content in snapshot(authored).items() if before[file] != content]
    assert changed == [authored / SECRET / "key.json"]
    old, new = (json.loads(key) for key in (before[changed[0]], changed[0].read_bytes()))
    assert old["exercises"]["weightedMean"]["calls"] != new["exercises"]["weightedMean"]["calls"]


@pytest.mark.parametrize("file", ["weightedMean.py", "averages.ipynb"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("raise NotImplementedError", "return 1"), ("# YOUR CODE HERE", "# my plan: sum, divide")],
)
def test_a_filled_in_stub_is_never_overwritten(autograder, authored, file, old, new):
    autograder("build", cwd=authored)
    edit(authored / PUBLIC / file, old, new)
    before = snapshot(authored)
    done = autograder("build", cwd=authored)
    assert done.returncode == 2
    assert file in done.stderr
    assert snapshot(authored) == before


def test_the_answers_file_follows_the_questions_until_it_is_filled_in(autograder, authored):
    settings, answers = authored / PUBLIC / "assignment.toml", authored / PUBLIC / "answers.md"
    edit(settings, "[[conventions]]", '[[questions]]\nid = "why"\ntext = "Why?"\n[[conventions]]')
    autograder("build", cwd=authored)
    edit(settings, "Why?", "When?")
    assert autograder("build", cwd=authored).returncode == 0
    edit(answers, "## why\n\n> When?\n", "## why\n\n> When?\n\n> Always.\n")
    assert autograder("build", cwd=authored).returncode == 2
    assert "Always." in answers.read_text("utf-8")


def test_an_untouched_stub_follows_its_reference(autograder, authored):
    autograder("build", cwd=authored)
    edit(authored / SECRET / "weightedMean.py", "Both have", "Each has")
    assert autograder("build", cwd=authored).returncode == 0
    assert "Each has" in (authored / PUBLIC / "weightedMean.py").read_text("utf-8")


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "cause"),
    [
        (MISTAKES, "np.mean(values)", "values @ weights / sum(weights)", 1, "loses no points"),
        (MISTAKES, "return round(", "return np.mean(values) or round(", 1, "diagnosed as nothing"),
        (MISTAKES, "kind=", "sort=", 2, "no setting called sort"),
        ("test_hidden.py", "points(5)", "points(4)", 1, "carry 9 points"),
        ("test_hidden.py", ".matches_key()", "", 2, "followed by an expectation"),
        ("test_hidden.py", "student.weightedMean", "student.mean", 2, "no exercise called mean"),
        ("test_hidden.py", "import pytest", "import pytest(", 2, "SyntaxError"),
        ("weightedMean.py", "/ np.sum(weights)", "/ 0", 2, "finite"),
        ("weightedMean.py", "### END SOLUTION", "", 2, "END SOLUTION"),
    ],
)
def test_an_unsound_assignment_gets_no_key(autograder, authored, file, old, new, status, cause):
    edit(authored / SECRET / file, old, new)
    done = autograder("build", cwd=authored)
    assert done.returncode == status
    assert cause in done.stdout + done.stderr
    assert not list(authored.rglob("key.json"))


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
