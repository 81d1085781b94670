"""Which hand-ins are listed as similar. All of them are made up."""

import random
import re
from dataclasses import replace

import pytest
from support import REFERENCE, ROOT

from autograder.course.layout import Course
from autograder.gradebook.similarity import Compared, fingerprint
from autograder.gradebook.similarity.course_texts import code_in, solutions
from autograder.gradebook.similarity.groups import compare
from autograder.gradebook.similarity.passages import Kind
from autograder.gradebook.similarity.source import code_passages
from benchmarks.disguises import class_with_copies, in_a_notebook, reformatted, renamed
from benchmarks.handins import make_class
from benchmarks.independent import Work

ASSIGNMENT = Course(ROOT).assignment("linear_regression")
PYTHON_SOLUTION, MATLAB_SOLUTION = (Work(dict(code), {}) for code in solutions(ASSIGNMENT))
CHINESE = (
    "我把学习率从千分之一慢慢调大，发现曲线像滑梯一样越来越陡。"
    "到了零点三以后电脑的风扇都转起来了，代价却变成了无穷大。"
    "室友说这就像下山时步子迈得太大，直接跨到了对面的山坡上。"
    "最后我在草稿纸上画了三条线，挑了中间那条最顺眼的。"
)


def compared(works):
    handins = [
        Compared(tuple(ids.split("+")), fingerprint(work.code.items(), work.answers, None))
        for ids, work in works.items()
    ]
    return compare(ASSIGNMENT, handins)


def groups_of(works):
    return compared(works).groups


def listed(works):
    return [group.students for group in groups_of(works)]


def honest(size=40, seed=52):
    return class_with_copies(size, 0, seed)[0]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [21, 22, 23])
def test_ten_disguised_copies_among_two_hundred_are_found(seed):
    works, sources = class_with_copies(200, 10, seed)
    groups = [set(students) for students in listed(works)]
    assert all(any({*pair} <= group for group in groups) for pair in sources.items())
    assert len(set().union(*groups) - {*sources, *sources.values()}) <= 2


@pytest.mark.slow
def test_the_order_of_the_class_makes_no_difference():
    works = class_with_copies(40, 4, 3)[0]
    assert listed(dict(reversed(works.items()))) == listed(works) != []


@pytest.mark.slow
def test_a_circle_is_one_group_and_a_groups_shared_hand_in_is_none():
    works, rng = honest(), random.Random(1)
    source, other = list(works)[:2]
    works["x+y"] = works.pop(other)
    copies = {f"copy{number}": renamed(works[source], rng) for number in range(4)}
    assert listed(works) == []
    assert listed(works | copies) == [[*copies, source]]


@pytest.mark.slow
@pytest.mark.parametrize(("size", "copies", "with_answers"), [(200, 10, False), (60, 12, True)])
def test_a_file_that_went_round_many_students_is_found(size, copies, with_answers):
    works, rng = honest(size), random.Random(1)
    source = next(iter(works))
    passed_on = works[source] if with_answers else replace(works[source], answers={})
    circle = {f"copy{n:02}": reformatted(renamed(passed_on, rng), rng) for n in range(copies)}
    assert [*circle, source] in listed(works | circle)


@pytest.mark.slow
def test_a_class_that_writes_in_only_a_few_ways_is_not_listed():
    assert listed({s.id: Work({"a.py": s.script}, {}) for s in make_class(200, 7)}) == []


@pytest.mark.parametrize("size", [20, 80])
def test_where_most_follow_a_style_only_what_they_share_beyond_it_counts(size):
    rng, works = random.Random(size), honest(size)
    files = sorted((ROOT / "tests/handins/linear_regression/right").glob("*.py"))
    for student, work in works.items():
        works[student] = Work({"a.py": rng.choice(files).read_text("utf-8")}, work.answers)
    source = next(iter(works))
    works[source] = replace(works[source], answers={"scaling": CHINESE})
    found = compared(works | {"copy": renamed(works[source], rng), "lazy": PYTHON_SOLUTION})
    assert [group.students for group in found.groups] == [["lazy"], ["copy", source]]
    assert found.in_styles > size / 2


def test_what_a_third_of_the_class_shares_is_no_evidence():
    works = honest(60)
    textbook = next(iter(works.values())).code
    for student in list(works)[:20]:
        works[student] = replace(works[student], code=textbook)
    assert listed(works) == []


def test_stubs_notebooks_and_questions_are_no_evidence_even_if_only_two_have_them():
    given = dict(code_in(ASSIGNMENT.folder))
    translated = {
        name: re.sub(r'(?s)""".*?>>>', f'"""{CHINESE}{name}\n    >>>', text)
        for name, text in given.items()
        if name.endswith(".py")
    }
    questions = {q.id: f"{q.text}\n{q.text_zh}" for q in ASSIGNMENT.settings.questions}
    stubs = {"a": Work(given, questions), "b": Work(given, questions)}
    assert listed(honest() | stubs | {"c": Work(translated, {}), "d": Work(translated, {})}) == []


@pytest.mark.slow
@pytest.mark.parametrize("where", ["answers", "comments"])
def test_chinese_prose_is_compared_whatever_its_punctuation(where):
    works = honest()
    one, other = list(works)[:2]
    for student, text in (
        (one, CHINESE),
        (other, CHINESE.replace("，", ", ").replace("越来越", "更")),
    ):
        if where == "answers":
            works[student] = replace(works[student], answers={"scaling": text})
        else:
            comments = "".join(f"# {part}\n" for part in re.split("[，,。]", text))
            works[student] = replace(works[student], code=works[student].code | {"n.py": comments})
    (group,) = groups_of(works)
    assert set(group.students) == {one, other}
    assert f"{where} share wording" in group.reason


@pytest.mark.slow
@pytest.mark.parametrize(("others", "copies"), [(0, 1), (40, 1), (40, 30)])
def test_the_published_solutions_are_found_in_disguise_and_however_many_copy_them(others, copies):
    rng, disguised = random.Random(2), {}
    for number in range(copies):
        disguised[f"copy{number:02}"] = PYTHON_SOLUTION
        for disguise in (renamed, reformatted, in_a_notebook):
            disguised[f"copy{number:02}"] = disguise(disguised[f"copy{number:02}"], rng)
    (group,) = groups_of(honest(others) | disguised)
    assert (group.students, group.solutions) == (list(disguised), True)


def test_writing_two_functions_as_the_solutions_do_is_not_listed():
    works = honest()
    student = next(iter(works))
    same = {
        f"{name}.py": (REFERENCE / f"{name}.py").read_text("utf-8") for name in ("rms", "normalEqn")
    }
    bare = reformatted(Work(same, {}), random.Random(0)).code
    works[student] = replace(works[student], code=works[student].code | bare)
    assert listed(works) == []


def test_matlab_is_compared_too():
    def disguised(code):
        plain = {name: re.sub("%.*", "", text) for name, text in code.items()}
        return {n: re.sub(r"\b(theta|m|X)\b", r"my_\1", text) for n, text in plain.items()}

    assert listed(honest() | {"m": Work(disguised(MATLAB_SOLUTION.code), {})}) == [["m"]]


def shape(text, name="a.py"):
    return [each.whole for each in code_passages(name, text, set()) if each.kind == Kind.CODE]


ORIGINAL = "def f(X, y):\n    a = X.T @ y\n    b = len(y)\n    return a / (2 * b), 1.0\n"


@pytest.mark.parametrize(
    "same",
    [
        "def g(A: list, t=None) -> tuple:\n\tn=len(t);p=A.T@t\n\treturn (p/(2*n),1)",
        "def f(X,\n      y):\n  '''Doc.'''\n  a = (X.T\n    @ y)  # c\n  b = len(y)\n"
        "  r = a / (2. * b), 1\n  return r",
        ORIGINAL.replace("    b =", "    z = 0\n    z = z + 1\n    print('#', a)\n    b ="),
    ],
)
def test_names_layout_order_and_idle_statements_leave_a_function_the_same(same):
    assert shape(same) == shape(ORIGINAL)


@pytest.mark.parametrize(("old", "new"), [("X.T @ y", "y.T @ X"), ("2 *", "3 *"), ("len", "sum")])
def test_other_mathematics_is_another_function(old, new):
    assert shape(ORIGINAL.replace(old, new)) != shape(ORIGINAL)


def test_a_transpose_in_matlab_opens_no_string():
    one = "function t = f(X, y)\nt = X' * X; % it's\nt = t \\ (X' * y);\nend"
    assert shape(one, "f.m") == shape(one.replace("% it's", ""), "f.m")
    assert shape(one, "f.m") != shape(one.replace("X' * y", "X' + y"), "f.m")


def test_any_text_at_all_can_be_compared():
    rng = random.Random(4)
    scraps = ["def f(", "function ", '"""', "'", "#", "%{", "\n", "    ", "(", "]", "1e", "9" * 400]
    scraps += ["x = ", ";", "...", "\\", "\ud800", "学", "٣", "²", ".5", "\0", "return", ">> "]
    works = {"empty": Work({}, {})}
    for number in range(60):
        text = "".join(rng.choices(scraps, k=40))
        works[str(number)] = Work({"a.py": text, "a.m": text}, {"q": text})
    assert all("empty" not in students for students in listed(works))
