"""When a cloned repository's code was committed."""

import os
import shutil
import subprocess
from datetime import datetime

import pytest
from downloads import ONE, notes_on, take, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("git"), reason="needs git")]

CODE = "def rms(predicted, actual): return {}"


def when(day):
    return f"2027-01-{day:02}T09:00:00+08:00"


def git(folder, *arguments, day=1):
    who = {
        f"GIT_{role}_{what}": "x" for role in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    env = {**os.environ, **who, "GIT_COMMITTER_DATE": when(day), "GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", *arguments], cwd=folder, env=env, check=True, capture_output=True)


def repository(folder, *commits):
    """One commit a day, from the first of January."""
    git(write(folder, {}), "init")
    for day, files in enumerate(commits, 1):
        git(write(folder, files), "add", ".")
        git(folder, "commit", "-m", "Work", day=day)


@pytest.fixture(scope="module")
def clones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clones") / "class"
    first, second = {"week1/rms.py": CODE.format(1)}, {"week1/rms.py": CODE.format(2)}
    repository(folder / "readme", first, {"README.md": "later"})
    repository(folder / "next-week", first, {"week2/other.py": ""})
    repository(folder / "helper", first, {"week1/helper.py": ""})
    repository(folder / "packed", first, {"README.md": ""}, second)
    git(folder / "packed", "gc")
    git(folder, "clone", "--depth=1", (folder / "packed").as_uri(), "shallow")
    repository(folder / "uncommitted")
    write(folder / "uncommitted", ONE)
    repository(folder / "damaged", first)
    (folder / "damaged/.git/HEAD").write_text("1" * 40)
    # Programs that a repository's settings would have git run.
    for setting in ("core.fsmonitor", "core.pager", "diff.external"):
        git(folder / "readme", "config", setting, f"touch {(folder.parent / 'ran').as_posix()}")
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_the_last_commit_that_changed_this_assignments_code(tmp_path, clones, packing):
    download = shutil.make_archive(tmp_path / "class", packing, clones) if packing else clones
    students, _ = take(tmp_path, None, download)
    days = {"readme": 1, "next-week": 1, "helper": 2, "packed": 3, "shallow": 3}
    assert {name: s.committed for name, s in students.items() if s.committed} == {
        name: datetime.fromisoformat(when(day)) for name, day in days.items()
    }
    assert [name for name, s in students.items() if "commits" in notes_on(s)] == ["damaged"]
    assert not any(s.is_held or s.time for s in students.values())
    assert not (clones.parent / "ran").exists()


def test_one_clone_alone(tmp_path, clones):
    (student,) = take(tmp_path, None, clones / "packed")[0].values()
    assert student.committed == datetime.fromisoformat(when(3))
