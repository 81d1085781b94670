"""MATLAB hand-ins get the marks and the diagnoses that Python ones do."""

import re

import pytest
from matlab import (
    RIGHT,
    files_of,
    function,
    needs_octave,
    octave,
    reference,
    write_files,
    write_matlab,
)
from matlab_mistakes import MISTAKES, PYTHON_ONLY, STEP, descent
from styles import ASSIGNMENT, listed
from support import EXERCISES, ROOT, write_handin
from test_matlab_reading import live_script

from autograder.checking.dialect import in_dialect
from autograder.checking.keys import load_keys
from autograder.checking.marker import Marker
from autograder.course.layout import Course
from autograder.feedback.wording import hold_reasons, worded
from autograder.languages.handin import read_handin
from autograder.languages.octave.definitions import File
from autograder.languages.octave.finding import find
from autograder.languages.octave.language import Matlab
from autograder.protocol.messages import Setup
from autograder.protocol.values import pack_argument
from autograder.publishing.matlab import matlab_files

pytestmark = [needs_octave, pytest.mark.slow]

PYTHON_WORDS = re.compile(
    r"Python|(?i:numpy)|pandas|\bnp\.|axis|ddof|None|docstring|indent|range\(|A range"
    r"|\*\*|//|\w\[\w"
)


def keys_of(assignment):
    return in_dialect(load_keys(assignment, hidden=True).exercises, assignment, "matlab")


def marked(grader, folder, name, body, **others):
    """One exercise's result, in words."""
    return worded(grader.mark(write_matlab(folder, **{name: body}, **others), name)).exercises[0]


def scores(card):
    return {exercise.name: exercise.score for exercise in card.exercises}


@pytest.mark.parametrize("path", RIGHT, ids=lambda path: path.stem)
def test_a_right_hand_in_scores_100(grader, tmp_path, path):
    card = grader.mark(write_files(tmp_path, files_of(path)))
    assert (card.score, card.holds) == (100, []), [e.first_failed for e in worded(card).exercises]
    assert {exercise.language for exercise in card.exercises} == {"matlab"}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("gbk", "\r\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n")]
)
def test_any_encoding_and_line_ending_scores_100(grader, tmp_path, encoding, newline):
    files = files_of(next(path for path in RIGHT if path.stem == "chinese"))
    assert grader.mark(write_files(tmp_path, files, encoding, newline)).score == 100


def test_a_live_script_scores_100(grader, tmp_path):
    code = [("code", reference(name)) for name in EXERCISES]
    (tmp_path / "lab.mlx").write_bytes(live_script(("code", "pause"), ("text", "end"), *code))
    assert grader.mark(tmp_path).score == 100


@pytest.mark.parametrize(
    ("name", "mistake", "body"), MISTAKES, ids=[f"{name}.{id}" for name, id, _ in MISTAKES]
)
def test_a_known_mistake_is_named(grader, tmp_path, name, mistake, body):
    result = marked(grader, tmp_path, name, body)
    assert [each.id for each in result.mistakes] == [mistake]
    assert result.score < result.max_score
    assert not PYTHON_WORDS.search(" ".join([*result.observations, *result.notes]))


def test_every_mistake_that_matlab_can_express_is_tried():
    known = {mistake.id for key in keys_of(ASSIGNMENT).values() for mistake in key.mistakes}
    assert known - PYTHON_ONLY == {mistake for _, mistake, _ in MISTAKES}


@pytest.mark.parametrize("name", Course(ROOT).names)
def test_no_advice_speaks_python(name):
    impossible = PYTHON_ONLY | {"shared-temp", "caret-for-power", "integer-overflow"}
    for key in keys_of(Course(ROOT).assignment(name)).values():
        texts = [mistake.advice for mistake in key.mistakes if mistake.id not in impossible]
        texts += [check.sentence for check in key.checks]
        assert [text for text in texts if PYTHON_WORDS.search(text)] == []


def test_a_mistake_costs_the_same_in_both_languages(grader, tmp_path):
    in_python = write_handin(
        tmp_path / "python",
        computeCost="def computeCost(X, y, t):\n    return ((X @ t - y) ** 2).mean()",
        rms="def rms(p, a):\n    return abs(p - a).mean()",
    )
    in_matlab = write_matlab(
        tmp_path / "matlab", computeCost="J = mean((X*theta - y).^2);", rms="r = mean(abs(p - a));"
    )
    assert scores(grader.mark(in_matlab)) == scores(grader.mark(in_python))
    assert grader.mark(in_matlab).score == 65 + 20 * 0.5 + 15 * 0.25


@pytest.mark.parametrize(
    "cost", ["J = sum(X * theta - y);", "J = 0;", "J = X(0);", "J = (1 + ;", None], ids=str
)
def test_a_failed_helper_is_charged_once(grader, tmp_path, cost):
    assert marked(grader, tmp_path, "gradientDescent", descent(STEP), computeCost=cost).score == 30


def test_a_wrong_history_is_still_seen_beside_a_failed_helper(grader, tmp_path):
    body = descent("J(k) = computeCost(X, y, theta);", record=STEP)
    result = marked(grader, tmp_path, "gradientDescent", body, computeCost="J = 0;")
    assert [each.id for each in result.mistakes] == ["history-before-update"]


def test_another_courses_templates_are_not_started(grader, tmp_path):
    write_matlab(
        tmp_path,
        computeCost="m = length(y);\nJ = 0;",
        gradientDescent="J = zeros(num_iters, 1);\nfor k = 1:num_iters\n"
        "J(k) = computeCost(X, y, theta);\nend",
        featureNormalize="Z = X;\nmu = zeros(1, size(X, 2));\nsigma = zeros(1, size(X, 2));",
        normalEqn="theta = zeros(size(X, 2), 1);",
        rms="r = 0;",
    )
    results = grader.mark(tmp_path).exercises
    assert [(each.status, each.score, each.mistakes) for each in results] == [
        ("not_started", 0, [])
    ] * 5


def test_matlab_work_beside_untouched_python_stubs_is_marked(grader, tmp_path):
    stubs = {f"{n}.py": (ASSIGNMENT.folder / f"{n}.py").read_text("utf-8") for n in EXERCISES}
    card = grader.mark(write_files(tmp_path, stubs | {"computeCost.m": reference("computeCost")}))
    assert (card.score, card.holds) == (20, [])
    assert [each.status for each in card.exercises] == ["passed", *["not_started"] * 4]


@pytest.mark.parametrize(
    ("files", "place", "words"),
    [
        ({"rms.m": function("rms", "e = p - a;\n\nr = e(99);")}, "rms.m:4", "out of bound"),
        ({"rms.m": function("rms", "e = p - a;\nr = mean(e, 1, 2, 3, 4);")}, "rms.m:3", "mean"),
        ({"a/lab.m": "x = 1;\n\n" + function("rms", "r = sqrt(p) +* 2;")}, "a/lab.m:4", "parse"),
        ({"rms.m": function("rms", "r = sqrt(mean((p - a) .^ 2))；")}, "rms.m:2", "keyboard"),
        (
            {"rms.m": function("rms", "r = f(p);"), "f.m": "function r = f(p)\n\nr = -q;\n"},
            "f.m:3",
            "'q' undefined",
        ),
        (
            {"rms.m": function("rms", "r = f(p);"), "f.m": "function r = f(p)\n\nr = (p;\n"},
            "f.m:3",
            "parse error",
        ),
    ],
)
def test_an_error_gives_the_students_file_and_line(grader, tmp_path, files, place, words):
    (result,) = worded(grader.mark(write_files(tmp_path, files), "rms")).exercises
    said = " ".join([result.first_failed.failure.message, *result.observations])
    assert (result.status, str(result.location)) == ("error", place)
    assert words in said
    assert "autograder" not in said and "near line" not in said


def test_the_start_of_what_it_printed_is_shown(grader, tmp_path):
    result = marked(
        grader, tmp_path, "rms", "m = numel(p)\nfor i = 1:999, disp('误差'), end\nr = -m;"
    )
    assert result.first_failed.failure.printed.startswith("m = 3\n误差\n")


@pytest.mark.parametrize(
    ("body", "lacking"),
    [
        ("model = fitlm(X, y, 'Intercept', false);\ntheta = model.Coefficients;", "fitlm"),
        ("pkg load statistics\ntheta = regress(y, X);", "regress"),
        ("T = array2table(X);\ntheta = T{:, :} \\ y;", "array2table"),
        ('label = "rows: " + numel(y) + "!!";\ntheta = X \\ y;', '"..." + "..."'),
    ],
)
def test_code_that_needs_what_octave_lacks_is_held(grader, tmp_path, body, lacking):
    (reason,) = hold_reasons(grader.mark(write_matlab(tmp_path, normalEqn=body), "normalEqn"))
    assert lacking in str(reason) and "MATLAB" in str(reason)


@pytest.mark.parametrize(
    ("body", "why_listed"),
    [
        ("theta = X \\ table;", ""),
        ("theta = X \\ b(:);", ""),
        ("rhs = y;\ntheta = X \\ Rhs(:);", ""),
        ("theta = invv(X' * X) * X' * y;", "It calls invv"),
        ("theta = mvregress_of_some_toolbox(X, y);", "It calls mvregress_of_some_toolbox"),
        ("symbols_of_some_toolbox a b\ntheta = X \\ y;", "It calls symbols_of_some_toolbox"),
        ("theta = X \\ y + 0 * cumsum(1, 'some_option');", "Octave refuses this use"),
        ("[theta, more] = median(y);", "Octave refuses this use"),
    ],
)
def test_what_matlab_may_know_is_listed_and_not_held(grader, tmp_path, body, why_listed):
    card = grader.mark(write_matlab(tmp_path, normalEqn=body), "normalEqn")
    assert (card.holds, card.exercises[0].status) == ([], "error")
    assert why_listed in listed(card) and bool(why_listed) == bool(listed(card))


def test_std_gives_the_mean_too_as_in_newer_matlab(grader, tmp_path):
    body = "[sigma, mu] = std(X);\nZ = (X - mu) ./ sigma;"
    assert marked(grader, tmp_path, "featureNormalize", body).score == 20


@pytest.mark.parametrize("rows", ["order", "order + 1"])
def test_row_numbers_may_count_from_0_or_from_1(tmp_path, rows):
    code = f"""function [A, a, B, b] = trainTestSplit(X, y, order, m)
        X = X({rows}, :); y = y({rows});
        A = X(1:m, :); a = y(1:m); B = X(m + 1:end, :); b = y(m + 1:end);"""
    with Marker(Course(ROOT).assignment("regression_in_practice"), hidden=True) as marker:
        card = marker.mark(write_files(tmp_path, {"trainTestSplit.m": code}), "trainTestSplit")
    assert card.score == 8


def test_a_function_may_call_a_script_and_load_a_file(grader, tmp_path):
    body = "constants\nload two.txt\nr = mean((p - a) .^ two) ^ (half * load('in/one.txt'));"
    files = {"rms.m": function("rms", body), "constants.m": "half = 0.5;\nplot(1)"}
    write_files(tmp_path / "lab", files | {"two.txt": "2", "in/one.txt": "1"})
    assert grader.mark(tmp_path, "rms").score == 15


@pytest.mark.parametrize(
    ("body", "line", "meaning"),
    [
        ("for i = 1:2\nif i\nr = 1;", 2, "has no `end`"),
        ("r = 1;\nend", 4, "closes nothing"),
        ("function r = (p, a)\nr = 1;", 1, "has no name"),
    ],
)
def test_a_syntax_error_that_we_find_is_put_into_words(grader, tmp_path, body, line, meaning):
    result = marked(grader, tmp_path, "rms", body)
    assert (result.location.line, meaning in result.observations[0]) == (line, True)


@pytest.mark.parametrize(
    "body",
    [
        "J = sum((X * theta - y) .^ 2) / (2 * m);",
        "global m\nJ = sum((X * theta - y) .^ 2) / (2 * m);",
        "function J = computeCost(X, y, theta, m)\nJ = sum((X * theta - y) .^ 2) / (2 * m);",
        "function J = computeCost(theta, X, y)\nJ = mean((X * theta - y) .^ 2) / 2;",
    ],
)
def test_right_mathematics_under_another_contract_is_a_slip(grader, tmp_path, body):
    assert 12 <= marked(grader, tmp_path, "computeCost", body).score < 20


def test_a_forbidden_function_counts_only_if_it_runs(course, tmp_path):
    settings = course / "assignments" / ASSIGNMENT.name / "assignment.toml"
    text = settings.read_text("utf-8")
    settings.write_text(text.replace('forbid = ["', 'forbid = ["rmse", "'), "utf-8")
    bodies = {
        "r = feval('rmse', p, a);": 3.75,
        "r = norm(p - a) / sqrt(numel(a)); if 0, rmse, end": 15,
    }
    with Marker(Course(course).assignment(ASSIGNMENT.name), hidden=True) as marker:
        assert {body: marked(marker, tmp_path, "rms", body).score for body in bodies} == bodies


def test_the_instructors_snippet_repeats_the_call(tmp_path):
    write_files(tmp_path, {"it's mine/rms.m": function("rms", "r = p(3) / a(end);")})
    (candidate,) = find([File(read_handin(tmp_path).sources[0])], ("rms",)).candidates
    arguments = [pack_argument([5, 3, 10.5]), pack_argument([3, 4, 6])]
    snippet = Matlab().snippet(Setup(candidate), ["predicted", "actual"], arguments)
    assert "1.75" in octave(snippet, tmp_path)


@pytest.mark.parametrize(
    ("start", "score"), [("zeros(2, 1)", 0), ("[0 0]'", 0), ("zeros(1, 2)", 20), ("[0, 0]", 20)]
)
def test_our_stubs_mean_columns_unless_the_script_passes_a_row(grader, tmp_path, start, score):
    stub = matlab_files(ASSIGNMENT)["computeCost.m"].decode()
    work = re.sub(r"error\(.*", "J = mean((X * theta' - y) .^ 2) / 2;", stub)
    script = f"theta = {start};\ncomputeCost(X, y, theta)"
    write_files(tmp_path, {"computeCost.m": work, "main.m": script})
    assert grader.mark(tmp_path, "computeCost").score == score
