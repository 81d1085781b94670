"""Markers' files, as they are copied between laptops, cut short or left behind."""

import random
import shutil

import pytest
from markers import WORK, Marker, held_for, result, warnings

from autograder.course.errors import UserError


@pytest.mark.parametrize(
    ("name", "resave"),
    [
        ("marks/theirs (1).jsonl", bytes),
        ("marks/marks/theirs.txt", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
        ("theirs.jsonl", bytes.rstrip),
    ],
)
def test_a_file_merges_however_it_was_copied_in(tmp_path, name, resave):
    away = Marker(tmp_path / "laptop", "two").add("Neat", 1).mark("a", "Neat", comment="很好")
    (tmp_path / "home" / name).parent.mkdir(parents=True)
    (tmp_path / "home" / name).write_bytes(resave(away.file.read_bytes()))
    assert result(tmp_path / "home") == result(tmp_path / "laptop")
    assert result(tmp_path / "home").questions["q"].comment == "很好"
    assert warnings(tmp_path / "home") == ""


def test_copying_a_stale_marks_folder_back_loses_nothing(tmp_path):
    home = Marker(tmp_path / "home", "one").mark("a", "Right")
    shutil.copytree(tmp_path / "home", tmp_path / "laptop")
    home.mark("b", "Half right")
    Marker(tmp_path / "laptop", "one").mark("c", "No plot")
    shutil.copytree(tmp_path / "laptop/marks", tmp_path / "home/marks", dirs_exist_ok=True)
    assert [result(tmp_path / "home", student).written for student in "abc"] == [5, 2, 4]
    home.look().mark("a", "Right", comment="Good.")
    assert len(home.file.read_bytes().splitlines()) == 3


def test_a_mark_whose_item_is_in_a_file_not_copied_is_held(tmp_path):
    Marker(tmp_path / "laptop", "two").add("Neat", 1)
    three = Marker(tmp_path / "laptop", "three").mark("a", "Neat")
    (tmp_path / "home/marks").mkdir(parents=True)
    shutil.copy(three.file, tmp_path / "home/marks")
    assert "rubric item that is not here" in held_for(result(tmp_path / "home"))


def test_a_line_cut_short_costs_only_itself_and_is_reported(tmp_path):
    marker = Marker(tmp_path, "one").mark("a", "Right").mark("b", "Right")
    for path in tmp_path.rglob("*.jsonl"):
        path.write_bytes(path.read_bytes()[:-30])
    Marker(tmp_path, "one").mark("c", "Right")
    assert [result(tmp_path, student).written for student in "abc"] == [5, None, 5]
    assert f"{marker.file.name} has lines that cannot be read" in warnings(tmp_path)


def test_files_of_another_assignment_or_a_later_version_are_not_used(tmp_path):
    line = Marker(tmp_path / "other", "one").decide("override", 70).file.read_bytes()
    (tmp_path / "marks").mkdir()
    (tmp_path / "marks/x.jsonl").write_bytes(line.replace(b'"hw"', b'"hw2"'))
    assert result(tmp_path).override is None
    assert "for the assignment hw2" in warnings(tmp_path)
    (tmp_path / "marks/x.jsonl").write_bytes(line.replace(b'"format":1', b'"format":2'))
    with pytest.raises(UserError, match="later autograder"):
        result(tmp_path)


@pytest.mark.parametrize("seed", range(8))
def test_laptops_that_swap_files_agree_and_drop_nobodys_last_word(tmp_path, seed):
    rng, names = random.Random(seed), ["one", "two", "three"]
    markers = {name: Marker(tmp_path / name, name) for name in names}
    last_words = {}

    def send(source, target):
        if source != target and markers[source].file.exists():
            shutil.copytree(
                tmp_path / source / "marks", tmp_path / target / f"marks/{rng.random()}"
            )
            markers[target].look()

    for _ in range(14):
        name, student, points = rng.choice(names), rng.choice("abc"), rng.randrange(3)
        markers[name].mark(student, extra=points)
        last_words[student, name] = points
        if rng.random() < 0.3:
            send(*rng.sample(names, 2))
    for source in names:
        for target in names:
            send(source, target)
    for student in "abc":
        found = [result(tmp_path / name, student) for name in names]
        assert found[0] == found[1] == found[2]
        assert found[0] == markers["one"].entries.student(student, WORK)
        words = {points for (whose, _), points in last_words.items() if whose == student}
        assert bool(found[0].holds) == (len(words) > 1)
        assert found[0].written == (words.pop() if len(words) == 1 else None)
