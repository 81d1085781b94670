"""Results outlast any one download, and so does all that the instructor did in them."""

import random
import re
import shutil
import zipfile

import pytest
from grading import (
    WRONG_RMS,
    add_settings,
    adjust,
    enter,
    feedback,
    grade,
    grades,
    kept,
    refresh,
    refusal,
    run_here,
    totals,
    write_students,
)
from support import REFERENCE, ROOT, write_handin

from autograder.gradebook.markers.records import Decision

pytestmark = pytest.mark.slow

LATE_RULE = "[late]\ndue = 2027-03-01T23:59:00+00:00\npercent_per_day = 10\n"
SETTINGS = "assignments/linear_regression/assignment.toml"


def canvas(folder, *prefixes, rms=None):
    """A Canvas download, with a file for each function."""
    modules = {path.stem: path.read_text("utf-8") for path in REFERENCE.glob("[!t]*.py")}
    folder.mkdir(exist_ok=True)
    for prefix in prefixes:
        for name, source in {**modules, "rms": rms or modules["rms"]}.items():
            (folder / f"{prefix}_{name}.py").write_text(source, "utf-8")
    return folder


def timed(folder, student, time, **changes):
    work = write_handin(folder / "submitted" / student / "linear_regression", **changes)
    (work / "timestamp.txt").write_text(f"2027-{time}:00:00.000000 UTC", "utf-8")
    return folder / "submitted"


def make_rms_worth(course, points):
    text = (course / SETTINGS).read_text("utf-8")
    before, name, after = text.partition('name = "rms"')
    after = re.sub(r"points = \d+", f"points = {points}", after, count=1)
    (course / SETTINGS).write_text(before + name + after, "utf-8")


def test_a_late_student_is_added_and_all_are_regraded_from_the_kept_files(course, tmp_path):
    handins, out = write_students(tmp_path / "in", "a", "b"), tmp_path / "out"
    (handins / "stray.txt").write_text("made up", "utf-8")
    grade(handins, out, "--course", course)
    adjust(out, "student_id,points\na,-3\n")
    shutil.rmtree(handins)
    late = write_handin(tmp_path / "late" / "c", rms=WRONG_RMS).parent
    said = grade(late, out)
    assert totals(out) == {"a": "97", "b": "100", "c": "85"}
    assert "(2 unchanged" in said
    assert "stray.txt" in said

    make_rms_worth(course, 25)
    assert "b: 100 -> 110 (rms 15 -> 25)" in grade(late, out)
    assert "100 → 110" in (out / "index.html").read_text("utf-8")

    next(out.glob("instructor/handins/b-*/rms.py")).write_text("# edited", "utf-8")
    add_settings(course, '[[questions]]\nid = "extra"\ntext = "Why?"')
    assert "b: Not regraded" in grade(late, out)
    assert totals(out)["b"] == "110"
    make_rms_worth(course, 26)
    grade(late, out)
    assert (totals(out)["a"], grades(out)["b"]["status"]) == ("108", "needs_attention")

    grade(write_students(tmp_path / "again", "b"), out, "--replace")
    assert totals(out) == {"b": "111"}
    assert "# edited" in kept(out, "rms.py")


def test_an_older_hand_in_never_replaces_a_newer(tmp_path):
    whole, out = write_students(tmp_path / "in", "a", "b"), tmp_path / "out"
    write_handin(whole / "b", rms=WRONG_RMS)
    grade(whole, out)
    grade(write_students(tmp_path / "again", "b"), out)
    assert "No score changed" in grade(whole, out)
    assert totals(out)["b"] == "100"
    assert (
        "was replaced by another, and is kept in instructor/handins/b-" in grades(out)["b"]["notes"]
    )
    assert WRONG_RMS in kept(out, "rms.py")

    for folder in out.glob("instructor/handins/b-*"):
        if (folder / "rms.py").read_text("utf-8") != WRONG_RMS:
            shutil.rmtree(folder)
    assert "b: 100 -> 85" in grade(whole, out)
    assert grades(out)["b"]["listed"] == ""


def test_files_that_change_back_in_the_same_place_count(tmp_path):
    handins, out = write_students(tmp_path / "in", "a", "b"), tmp_path / "out"
    for changes, total in (({}, "100"), ({"rms": WRONG_RMS}, "85"), ({}, "100")):
        write_handin(handins / "b", **changes)
        grade(handins, out)
        assert totals(out)["b"] == total


def test_times_decide_whatever_the_order_and_known_lateness_stays(course, tmp_path):
    add_settings(course, LATE_RULE)
    out = tmp_path / "out"
    grade(timed(tmp_path / "new", "a", "03-03 12"), out, "--course", course)
    grade(timed(tmp_path / "old", "a", "03-01 12", rms=WRONG_RMS), out)
    assert totals(out) == {"a": "80"}
    assert WRONG_RMS in kept(out, "rms.py")
    write_handin(tmp_path / "by mail" / "a", rms=WRONG_RMS, extra="# made up")
    grade(tmp_path / "by mail", out)
    assert totals(out) == {"a": "68"}
    assert "lateness is that of an earlier download" in grades(out)["a"]["notes"]


def test_the_wrong_download_is_refused_or_can_be_undone(course, tmp_path):
    add_settings(course, LATE_RULE)
    right, out = canvas(tmp_path / "right", "one_11_901"), tmp_path / "out"
    grade(right, out, "--course", course)
    (next_week := tmp_path / "next week").mkdir()
    for prefix in ("one_11_951", "two_12_952", "three_13_953"):
        (next_week / f"{prefix}_lab.py").write_text("def sigmoid(terms): ...", "utf-8")
    assert "mentions an exercise of linear_regression" in refusal(next_week, out)
    assert totals(out) == {"11": "100"}

    grade(canvas(tmp_path / "last year", "one_LATE_11_961", "two_12_962", rms=WRONG_RMS), out)
    assert totals(out) == {"11": "76.5", "12": "85"}
    grade(right, out, "--replace")
    assert totals(out) == {"11": "100"}
    assert WRONG_RMS in kept(out, "rms.py")


def test_one_person_is_one_row_when_a_roster_comes_later(course, tmp_path):
    add_settings(course, LATE_RULE)
    first, out = canvas(tmp_path / "in", "one_11_901", "two_LATE_12_902"), tmp_path / "out"
    (first / "one_11_903_lab.pdf").write_bytes(b"%PDF made up")
    grade(first, out, "--course", course)
    (out / "students" / "11" / "documents" / "lab.pdf").write_bytes(b"annotated")
    adjust(out, "student_id,points\n11,-3\n")
    enter(out, Decision("12", "correction", -10))
    roster = tmp_path / "roster.csv"
    people = ["One,11,s1,A", "Two,12,s2,B", "Three,13,s3,B", "Four,14,s4,B"]
    roster.write_text("\n".join(["Student,ID,SIS User ID,Section", *people]), "utf-8")
    said = grade(canvas(tmp_path / "late", "three_13_904"), out, "--roster", roster)
    expected = {"s1": "97", "s2": "81", "s3": "100", "s4": ""}
    assert totals(out) == expected
    assert "(2 unchanged" in said
    assert [row["section"] for row in grades(out).values()] == list("ABBB")
    assert (out / "students" / "s1" / "documents" / "lab.pdf").read_bytes() == b"annotated"
    assert sorted(path.name for path in (out / "students").iterdir()) == ["s1", "s2", "s3"]
    assert "s1" in feedback(out, "s1")

    assert "No score changed" in grade(first, out)
    grade(canvas(tmp_path / "later", "four_14_905"), out)
    assert totals(out) == expected | {"s4": "100"}

    grade(tmp_path / "later", out, "--roster", roster, "--replace")
    statuses = [row["status"] for row in grades(out).values()]
    assert statuses == ["needs_attention", "needs_attention", "not_handed_in", "graded"]


def test_an_entry_follows_its_student_when_a_roster_gives_their_id_to_another(tmp_path):
    handins, out = canvas(tmp_path / "in", "oneab_11_901"), tmp_path / "out"
    canvas(handins, "twocd_12_902", rms=WRONG_RMS)
    grade(handins, out)
    adjust(out, "student_id,points,name\n11,-3,oneab\n")
    enter(out, Decision("11", "comment", "For the first."))
    roster = tmp_path / "roster.csv"
    roster.write_text("Student,ID,SIS User ID,Section\nOne Ab,11,12,A\nTwo Cd,12,11,A\n", "utf-8")
    assert "No score changed" in grade(handins, out, "--roster", roster)
    assert totals(out) == {"11": "85", "12": "97"}
    assert "np.sin" in feedback(out, "11")
    assert [row["comment"] for row in grades(out).values()] == ["", "For the first."]
    adjust(out, "student_id,points,name\n11,-3,\n")
    assert totals(out) == {"11": "", "12": ""}
    adjust(out, "student_id,points,name\n11,-3,Cd Two\n")
    assert totals(out) == {"11": "82", "12": "100"}


def test_every_member_gets_the_entries_of_a_row_that_a_roster_shows_to_be_a_group(tmp_path):
    handins, out = write_students(tmp_path / "in", "Team Red", "20270003"), tmp_path / "out"
    write_handin(handins / "20270003", own="# made up")
    grade(handins, out)
    adjust(out, "student_id,points\nTeam Red,-3\n")
    enter(out, Decision("Team Red", "correction", -10))
    roster = tmp_path / "roster.csv"
    people = ["20270001,One,Team Red", "20270002,Two,Team Red", "20270003,Three,Team Red"]
    roster.write_text("\n".join(["id,name,group", *people]), "utf-8")
    grade(handins, out, "--roster", roster)
    assert totals(out) == {"20270001": "87", "20270002": "87", "20270003": "100"}


def test_an_annotated_document_outlasts_regrading_and_replacement(course, tmp_path):
    handins, out = write_students(tmp_path / "in", "a", "b"), tmp_path / "out"
    for student in "ab":
        (handins / student / "lab.pdf").write_bytes(b"first")
    grade(handins, out, "--course", course)

    def documents(student):
        found = out.glob(f"students/{student}/documents/*")
        return {path.name: path.read_bytes() for path in found}

    (out / "students" / "a" / "documents" / "lab.pdf").write_bytes(b"annotated")
    make_rms_worth(course, 25)
    grade(handins, out)
    assert documents("a") == {"lab.pdf": b"annotated"}

    for student in "ab":
        (handins / student / "lab.pdf").write_bytes(b"second")
    assert "Your edited documents/lab.pdf" in grade(handins, out)
    assert documents("a") == {"lab.pdf": b"annotated", "lab (2).pdf": b"second"}
    assert documents("b") == {"lab.pdf": b"second"}

    grade(write_students(tmp_path / "others", "c"), out, "--replace")
    assert (documents("a"), documents("b")) == ({"lab.pdf": b"annotated"}, {})


def test_results_know_their_course(course, tmp_path):
    add_settings(course, LATE_RULE)
    handins, out = timed(tmp_path, "a", "03-02 12"), course / "results"
    assert str(course) in grade(handins, out, cwd=course)
    for elsewhere in (tmp_path, ROOT):
        assert str(course) in grade(handins, out, cwd=elsewhere)
        assert totals(out) == {"a": "90"}

    copy = shutil.copytree(course, tmp_path / "copy")
    assert str(copy) in grade(handins, copy / "results", cwd=tmp_path)

    alone = out.rename(tmp_path / "alone")
    moved = course.rename(tmp_path / "moved")
    assert "Name the course with --course" in refusal(handins, alone, cwd=tmp_path)
    assert str(moved) in grade(handins, alone, cwd=moved)
    grade(handins, alone, "--course", ROOT)
    assert totals(alone) == {"a": "100"}
    assert "Choose with --course" in refusal(handins, alone, cwd=moved)


def test_the_class_is_rebuilt_if_either_its_book_or_its_records_are_lost(tmp_path):
    out, late = tmp_path / "out", write_students(tmp_path / "late", "c")
    grade(write_students(tmp_path / "in", "a", "b"), out)
    (out / "instructor" / "gradebook.json").unlink()
    grade(late, out)
    shutil.rmtree(out / "instructor" / "students")
    assert "unchanged" not in grade(late, out)
    assert totals(out) == dict.fromkeys("abc", "100")


class Term:
    """Random doings of an instructor, and the totals that they should come to."""

    def __init__(self, home, seed):
        self.home, self.out, self.draw = home, home / "out", random.Random(seed)
        self.ids = [f"20270{number}" for number in range(5)]
        self.roster = home / "roster.csv"
        self.roster.write_text("\n".join(["id,name", *(f"{id},N{id}" for id in self.ids)]), "utf-8")
        # Each student's scores in the order that they handed in, and the latest that was graded.
        self.versions = {id: [] for id in self.ids}
        self.graded, self.points, self.downloads = {}, {}, []
        self.download(self.ids[:4])

    def download(self, ids):
        folder = self.home / f"download{len(self.downloads)}"
        for id in ids:
            if not self.versions[id] or self.draw.random() < 0.4:
                self.versions[id].append(self.draw.choice([85, 100]))
            changes = {"rms": WRONG_RMS} if self.versions[id][-1] == 85 else {}
            write_handin(folder / id, **changes, version=f"# {id} {len(self.versions[id])}")
        self.downloads.append((folder, {id: len(self.versions[id]) - 1 for id in ids}))
        self.grade(*self.downloads[-1])

    def grade(self, folder, versions):
        grade(folder, self.out, *self.draw.choice([(), (), ("--roster", self.roster)]))
        for id, version in versions.items():
            self.graded[id] = max(version, self.graded.get(id, 0))

    def grade_the_whole_class(self):
        self.download(self.ids)

    def grade_a_part(self):
        self.download(self.draw.sample(self.ids, self.draw.randint(1, 2)))

    def grade_again(self):
        self.grade(*self.draw.choice(self.downloads))

    def edit_adjustments(self):
        self.points[self.draw.choice(sorted(self.graded))] = self.draw.choice(["", -3, -0.5])
        lines = [f"{id},{points}" for id, points in self.points.items()]
        adjust(self.out, "\n".join(["student_id,points", *lines]))

    def lose_adjustments(self):
        (self.out / "adjustments.csv").unlink()
        refresh(self.out)

    def export(self):
        done = run_here("export", "feedback", self.out, "--out", self.home / "feedback.zip")
        assert done.returncode == 0, done.stderr
        with zipfile.ZipFile(self.home / "feedback.zip") as archive:
            for id, total in self.totals().items():
                assert f'class="total">{total:g}<' in archive.read(f"{id}.html").decode()

    def totals(self):
        scores = {id: self.versions[id][version] for id, version in self.graded.items()}
        return {id: score + (self.points.get(id) or 0) for id, score in scores.items()}


@pytest.mark.parametrize("seed", range(3))
def test_no_total_changes_unless_its_files_or_its_entries_do(tmp_path, seed):
    term = Term(tmp_path, seed)
    steps = [term.grade_the_whole_class, term.lose_adjustments]
    steps += [term.grade_a_part, term.grade_again, term.edit_adjustments, term.export] * 3
    term.draw.shuffle(steps)
    for step in steps:
        step()
        found = {id: float(total) for id, total in totals(term.out).items() if total}
        assert found == term.totals(), step.__name__
