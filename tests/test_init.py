"""`autograder init`."""

import pytest
from releasing import files_in
from support import ROOT

from autograder.course.layout import Course


@pytest.mark.slow
def test_a_new_course_differs_only_in_its_seeds_and_keys(autograder, tmp_path):
    (tmp_path / ".git").mkdir()
    done = autograder("init", ".", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    copied = {name: content for name, content in files_in(tmp_path).items() if "/" in name}
    changed = {name for name, content in copied.items() if content != (ROOT / name).read_bytes()}
    names = Course(ROOT).names
    secret = {f"solutions/{name}/{file}" for name in names for file in ("seed.txt", "key.json")}
    assert changed == secret
    assert any(name.startswith("examples/handins/") for name in copied)
    assert autograder("build", "--check", cwd=tmp_path).returncode == 0
    for name in names:
        work = tmp_path / "solutions" / name
        done = autograder(
            "grade",
            work,
            "--out",
            f"out-{name}",
            "--allow-unsandboxed",
            "--assignment",
            name,
            cwd=tmp_path,
        )
        assert "mean score is 100 of 100" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("name", [".", "thesis.tex"])
def test_what_is_already_there_is_left_alone(autograder, tmp_path, name):
    (tmp_path / "thesis.tex").write_text("mine")
    done = autograder("init", tmp_path / name)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert files_in(tmp_path) == {"thesis.tex": b"mine"}
