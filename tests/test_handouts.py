"""Each handout's code runs, prints the numbers that it promises, and gives no solution away."""

import re
import runpy

import pytest
from references import COURSE, importable

drawing = runpy.run_path(str(COURSE.solutions / "draw_figures.py"))


@pytest.fixture(params=COURSE.names)
def assignment(request):
    return COURSE.assignment(request.param)


@pytest.fixture
def handout(assignment):
    return (assignment.folder / "README.md").read_text("utf-8")


def solution_lines(assignment):
    """The lines of the references that a student has to think of."""
    for exercise in assignment.settings.exercises:
        source = (assignment.solutions / f"{exercise.name}.py").read_text("utf-8")
        for line in source.split("### BEGIN SOLUTION")[1].splitlines():
            expression = re.sub(r"^\s*(return |[\w\[\], ]+ = )", "", line).strip()
            if len(expression) > 12 and not expression.startswith(("#", "for ")):
                yield expression


def test_every_block_prints_and_plots_what_the_handout_shows(assignment, handout):
    compared, drawn = 0, set()
    with importable(assignment.name):
        for block in drawing["run_handout"](assignment):
            if shown := re.search(r"^```text\n(.*?)^```", block.text_after, re.M | re.S):
                assert block.printed == shown[1]
                compared += 1
            images = drawing["IMAGE"].findall(block.text_after)
            assert len(images) == (block.figure is not None)
            drawn.update(assignment.folder / image for image in images)
    assert compared == handout.count("```text")
    assert drawn == set((assignment.folder / "figures").iterdir())


def test_every_exercise_has_its_place_and_its_points(assignment, handout):
    exercises = assignment.settings.exercises
    assert re.findall(r"<!-- exercise: (\w+) -->", handout) == [each.name for each in exercises]
    for exercise in exercises:
        assert f"| `{exercise.name}` | {exercise.points:g} |" in handout


def test_every_link_leads_to_a_file(assignment, handout):
    links = re.findall(r"\]\(([\w./-]+)\)", handout)
    assert links and [link for link in links if not (assignment.folder / link).is_file()] == []


def test_no_line_of_any_solution_is_shown(handout):
    lines = [line for name in COURSE.names for line in solution_lines(COURSE.assignment(name))]
    assert lines and [line for line in lines if line in handout] == []
