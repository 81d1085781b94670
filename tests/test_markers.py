"""The store of markers' entries, with no page and no graded class."""

from datetime import UTC, datetime

import pytest
from markers import CLASS, QUESTION, RUBRIC, WORK, Marker, held_for, result, warnings

from autograder.course.errors import UserError
from autograder.course.writeup import Question, RubricItem
from autograder.gradebook.markers import digest_work, read_entries


@pytest.mark.parametrize(
    ("items", "extra", "points"),
    [
        (["Right"], None, 5),
        (["Half right", "No plot"], None, 1),
        (["No plot"], None, 4),
        (["Half right"], 0.5, 2.5),
        ([], 0, 0),
        ([], None, None),
    ],
)
def test_items_add_up_and_deductions_alone_come_off_full_marks(tmp_path, items, extra, points):
    Marker(tmp_path, "one").mark("a", *items, extra=extra)
    assert result(tmp_path).written == points


@pytest.mark.parametrize(("items", "extra"), [(["Right", "Half right"], None), ([], 55), ([], -1)])
def test_a_mark_outside_the_range_is_refused(tmp_path, items, extra):
    marker = Marker(tmp_path, "one").mark("a", "Half right")
    with pytest.raises(UserError, match="from 0 to 5"):
        marker.mark("a", *items, extra=extra)
    assert result(tmp_path).written == 2


def test_an_items_new_points_reach_all_who_have_it_unless_one_would_leave_the_range(tmp_path):
    marker = Marker(tmp_path, "one").mark("a", "Half right").mark("b", "Half right", extra=1)
    marker.edit("Half right", points=3)
    assert [result(tmp_path, student).written for student in "ab"] == [3, 4]
    with pytest.raises(UserError, match=r"students: 1"):
        marker.edit("Half right", points=5)
    assert result(tmp_path).written == 3


def test_a_deduction_that_is_lowered_to_nothing_gives_full_marks(tmp_path):
    Marker(tmp_path / "page", "one").mark("a", "No plot").edit("No plot", points=0)
    assert result(tmp_path / "page").written == 5
    Marker(tmp_path / "toml", "one").mark("a", "No plot")
    forgiving = Question("q", "Why?", points=5, rubric=(*RUBRIC[:2], RubricItem("No plot", 0)))
    assert result(tmp_path / "toml", question=forgiving).written == 5


def test_assignment_toml_may_reorder_reprice_and_reword_its_items(tmp_path):
    Marker(tmp_path, "one").mark("a", "Half right").edit("Half right", points=3)
    reordered = Question("q", "Why?", points=5, rubric=RUBRIC[::-1])
    assert result(tmp_path, question=reordered).written == 3
    repriced = Question("q", "Why?", points=5, rubric=(RubricItem("Half right", 2.5),))
    assert result(tmp_path, question=repriced).written == 2.5
    reworded = Question("q", "Why?", points=5, rubric=(RubricItem("Partly right", 2),))
    assert result(tmp_path, question=reworded).written == 3
    assert "“Half right” of q is no longer in assignment.toml" in warnings(tmp_path, reworded)
    Marker(tmp_path, "one", reworded).edit("Half right")
    assert warnings(tmp_path, reworded) == ""


def test_a_mark_is_held_when_its_question_shrinks_or_its_item_is_deleted(tmp_path):
    marker = Marker(tmp_path, "one").mark("a", "Right")
    smaller = Question("q", "Why?", points=4, rubric=RUBRIC)
    assert "outside 0 to 4" in held_for(result(tmp_path, question=smaller))
    marker.edit("Right", deleted=True)
    assert "was deleted" in held_for(result(tmp_path))
    marker.undo()
    assert result(tmp_path).written == 5


def test_a_typed_mark_is_held_when_its_question_gains_points(tmp_path):
    Marker(tmp_path, "one").mark("a", extra=5).mark("b", "No plot")
    larger = Question("q", "Why?", points=10, rubric=RUBRIC)
    assert "given out of 5" in held_for(result(tmp_path, question=larger))
    assert result(tmp_path, "b", question=larger).written == 9


def test_a_file_that_stops_a_reading_hides_no_marks_once_it_is_removed(tmp_path):
    watcher = Marker(tmp_path, "one")
    Marker(tmp_path, "two").mark("a", "Right")
    (tmp_path / "marks/z.jsonl").write_text('{"format": 2}')
    for _ in range(2):
        with pytest.raises(UserError, match="later autograder"):
            watcher.look()
    (tmp_path / "marks/z.jsonl").unlink()
    assert watcher.look().entries.student("a", WORK).written == 5


@pytest.mark.parametrize("sees_the_first", [True, False])
def test_a_disagreement_stands_until_it_is_settled(tmp_path, sees_the_first):
    one, two = Marker(tmp_path, "one"), Marker(tmp_path, "two")
    one.mark("a", "Right")
    (two.look() if sees_the_first else two).mark("a", "Half right")
    assert "disagree about q (one: 5, two: 2)" in held_for(result(tmp_path))
    two.mark("a", "Half right", settles=True)
    assert result(tmp_path).written == 2
    two.undo()
    assert "disagree" in held_for(result(tmp_path))


def test_markers_who_agree_on_the_points_both_have_their_comments_shown(tmp_path):
    one, two = Marker(tmp_path, "one"), Marker(tmp_path, "two")
    one.mark("a", "Right", comment="Clear.")
    two.mark("a", extra=5, comment="Short.")
    assert result(tmp_path).written == 5
    assert result(tmp_path).questions["q"].comment == "Clear.\n\nShort."


def test_different_points_for_one_item_hold_those_who_have_it(tmp_path):
    one = Marker(tmp_path, "one").mark("a", "Half right").mark("b", "Right")
    two = Marker(tmp_path, "two")
    one.edit("Half right", points=3)
    two.edit("Half right", points=1)
    assert "disagree about the rubric item" in held_for(result(tmp_path))
    assert result(tmp_path, "b").written == 5


def work_of(tmp_path, text, report, files):
    paths = [tmp_path / "report.pdf"] if report else []
    for path in paths:
        path.write_bytes(report)
    return digest_work({"q": text}, paths, files)


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        (("Because.", b"", "1"), ("Because not.", b"", "2"), True),
        (("It is so.", b"", "1"), ("It is\nso.\n", b"", "2"), False),
        (("", b"one", "1"), ("", b"two", "2"), True),
        (("", b"one", "1"), ("", b"one", "2"), False),
        (("", b"one", "1"), ("", b"", "2"), True),
        (("See the report.", b"one", "1"), ("See the report.", b"two", "2"), True),
        (("![plot](a.png)", b"", "1"), ("![plot](a.png)", b"", "2"), True),
        (("", b"", "1"), ("", b"", "2"), True),
        (("", b"", ""), ("", b"", "2"), False),
    ],
)
def test_an_answer_that_changed_is_held_until_it_is_marked_again(tmp_path, before, after, changed):
    Marker(tmp_path, "one").mark("a", "Right", work=work_of(tmp_path, *before))
    now = work_of(tmp_path, *after)
    if changed:
        assert "changed after it was marked" in held_for(result(tmp_path, work=now))
        Marker(tmp_path, "two").mark("a", "Right", work=now)
    assert result(tmp_path, work=now).written == 5


def test_an_override_is_held_when_disputed_or_given_for_another_hand_in(tmp_path):
    Marker(tmp_path, "one").decide("override", 70)
    later = result(tmp_path, work=digest_work({}, [], "files-2"))
    assert later.override is None
    assert "changed after its override" in held_for(later)
    two = Marker(tmp_path, "two").decide("override", 60)
    assert result(tmp_path).override is None
    assert "(one: 70, two: 60)" in held_for(result(tmp_path))
    two.decide("override", 60, settles=True)
    assert (result(tmp_path).override, result(tmp_path).holds) == (60, ())


def test_undo_goes_back_through_ones_own_actions_even_after_a_restart(tmp_path):
    Marker(tmp_path, "one").mark("a", "Right").mark("a", "Half right")
    Marker(tmp_path, "two").mark("b", "Right")
    one = Marker(tmp_path, "one").undo()
    assert result(tmp_path).written == 5
    one.undo()
    assert [result(tmp_path, student).written for student in "ab"] == [None, 5]
    with pytest.raises(UserError, match="nothing to undo"):
        one.undo()


def test_an_item_that_another_marker_has_used_cannot_be_undone(tmp_path):
    one = Marker(tmp_path, "one").add("Neat", 1)
    Marker(tmp_path, "two").mark("a", "Neat")
    with pytest.raises(UserError, match="two has since built on"):
        one.look().undo()


def test_entries_follow_a_student_to_a_new_id_and_never_to_somebody_else(tmp_path):
    Marker(tmp_path, "one").mark("a", "Right")
    assert result(tmp_path, "1001", students={"1001": ("a",)}).written == 5
    assert result(tmp_path, "b", students={"a": (), "b": ("a",)}).written is None
    gone = read_entries(tmp_path, "hw", [QUESTION], {"x": ("a",), "y": ("a",)})
    assert gone.student("x", WORK).written is None
    assert "match nobody, and keeps them: a" in str(gone.warnings[0])


def test_entries_stay_with_a_group_whose_id_a_roster_gives_to_somebody_else(tmp_path):
    Marker(tmp_path, "one").mark("a", "Right")
    lost = datetime.now(UTC)
    former = {student: {"a": lost} for student in "bc"}

    def written():
        entries = read_entries(tmp_path, "hw", [QUESTION], CLASS, former)
        return [entries.student(student, WORK).written for student in "abc"]

    assert written() == [None, 5, 5]
    Marker(tmp_path, "one").mark("a", "Half right")
    assert written() == [2, 5, 5]
